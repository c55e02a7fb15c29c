#include "common.h"

atomic_int x, y, z;

PROCESS(reader) { assert(load(x) <= 1); return 0; }
PROCESS(writer) { store(y, 1); return 0; }
PROCESS(first) { if (load(y) == 0) store(z, 1); return 0; }
PROCESS(second) { if (load(z) == 1 && load(y) == 0) store(x, 1); return 0; }

int main(void) {
    for (int i = 0; i < N; i++) {
        start(2 * i, reader, 0);
        start(2 * i + 1, writer, 0);
    }
    start(2 * N, first, 0);
    start(2 * N + 1, second, 0);
}
