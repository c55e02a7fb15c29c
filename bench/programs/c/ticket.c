#include "common.h"

atomic_int next, owner, data;

PROCESS(worker) {
    int ticket = add(next, 1);
    while (load(owner) != ticket) {}
    store(data, INDEX);
    assert(load(data) == INDEX);
    store(owner, load(owner) + 1);
    return 0;
}

int main(void) { START_ALL(N, worker, i); }
