#include "common.h"

#define THREADS (N < 100 ? 2 : 3)

atomic_int value[3], next[3] = {1, 2, -1}, head, size = 3;

static int pop(void) {
    for (;;) {
        __VERIFIER_assume(load(size) > 1);
        int h = load(head), n = xchg(next[h], -1), expected = h;
        __VERIFIER_assume(n != -1);
        if (cas(head, expected, n)) {
            add(size, -1);
            return h;
        }
        xchg(next[h], n);
    }
}

static void push(int i) {
    int h = load(head);
    do store(next[i], h);
    while (!cas(head, h, i));
    add(size, 1);
}

PROCESS(worker) {
    int operations = N, e = 0;
    for (int k = INDEX; k < THREADS - 1; k++) operations /= 10;
    for (int k = 0; k < operations % 10; k++) {
        if (k % 2 == 1) {
            push(e);
            continue;
        }
        e = pop();
        store(value[e], INDEX);
        assert(load(value[e]) == INDEX);
    }
    return 0;
}

int main(void) { START_ALL(THREADS, worker, i); }
