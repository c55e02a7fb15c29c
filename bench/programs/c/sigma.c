#include "common.h"

atomic_int a[N], k = -1;

PROCESS(worker) {
    int i = load(k);
    assert(i >= INDEX);
    store(a[i], 1);
    return 0;
}

int main(void) {
    for (int j = 0; j < N; j++) {
        store(k, load(k) + 1);
        start(j, worker, j);
    }
    JOIN_ALL(N);
}
