/* A test-and-test-and-set lock around take(), which reports whether it has got the lock. */
PROCESS(worker) {
    do {
        while (load(held)) {}
    } while (!take());
    store(data, INDEX);
    assert(load(data) == INDEX);
    store(held, 0);
    return 0;
}

int main(void) { START_ALL(N, worker, i); }
