#include "common.h"

atomic_int x;

PROCESS(writer) { store(x, 42); return 0; }
PROCESS(reader) { assert(load(x) % 42 == 0); return 0; }

int main(void) { start(N, writer, 0); START_COPIES(N, reader); }
