#include "common.h"

atomic_int x[N];

PROCESS(member) {
    store(x[INDEX], 1);
    assert(load(x[(INDEX + 1) % N]) <= 1);
    return 0;
}

int main(void) { START_ALL(N, member, i); }
