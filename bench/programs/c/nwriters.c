#include "common.h"

atomic_int x;

PROCESS(writer) { store(x, 1); return 0; }
PROCESS(reader) { assert(load(x) <= 1); return 0; }

int main(void) { START_ALL(N, writer, 0); start(N, reader, 0); }
