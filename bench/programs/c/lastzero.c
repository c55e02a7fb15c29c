#include "common.h"

atomic_int a[N + 1];

PROCESS(seeker) {
    int i = N;
    while (load(a[i]) != 0) i--;
    assert(i >= 0);
    return 0;
}

PROCESS(filler) { store(a[INDEX], load(a[INDEX - 1]) + 1); return 0; }

int main(void) { start(N, seeker, 0); START_ALL(N, filler, i + 1); }
