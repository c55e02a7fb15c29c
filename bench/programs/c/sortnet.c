#include "common.h"

atomic_int v[N], done[N - 1];

PROCESS(comparator) {
    int i = INDEX, k = 0;
    for (int round = i % 2; round < N; round += 2) {
        int need = (round + i % 2) / 2;
        if (i > 0) while (load(done[i - 1]) < need) {}
        if (i < N - 2) while (load(done[i + 1]) < need) {}
        int a = load(v[i]), b = load(v[i + 1]);
        if (a > b) {
            store(v[i], b);
            store(v[i + 1], a);
        }
        store(done[i], ++k);
    }
    return 0;
}

int main(void) {
    for (int i = 0; i < N; i++) store(v[i], N - i);
    START_ALL(N - 1, comparator, i);
    JOIN_ALL(N - 1);
    for (int i = 0; i < N; i++) assert(load(v[i]) == i + 1);
}
