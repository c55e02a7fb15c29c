#include "common.h"

atomic_int x = 1, y = 1;

PROCESS(a) {
    for (int k = 0; k < N; k++) { int u = load(x), v = load(y); store(x, u + v); }
    return 0;
}

PROCESS(b) {
    for (int k = 0; k < N; k++) { int u = load(x), v = load(y); store(y, u + v); }
    return 0;
}

PROCESS(check) {
    assert(load(x) <= INDEX);
    assert(load(y) <= INDEX);
    return 0;
}

/* The bound is a constant, so that a checker does not work it out again in each execution. */
int main(void) { start(0, a, 0); start(1, b, 0); start(2, check, N <= 4 ? 55 : N == 5 ? 144 : N == 6 ? 377 : INT32_MAX); }
