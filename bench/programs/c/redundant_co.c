#include "common.h"

atomic_int x;

PROCESS(writer) {
    for (int k = 0; k < N; k++) store(x, INDEX);
    return 0;
}

PROCESS(reader) {
    int first = load(x), second = load(x);
    assert(first == 0 || second != 0);
    return 0;
}

int main(void) { START_ALL(2, writer, i + 1); start(2, reader, 0); }
