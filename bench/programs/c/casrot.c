#include "common.h"

atomic_int x;

PROCESS(mover) {
    int old = INDEX - 1;
    cas(x, old, INDEX);
    return 0;
}

int main(void) { START_ALL(N, mover, i + 1); }
