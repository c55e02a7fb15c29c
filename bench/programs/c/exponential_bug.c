#include "common.h"

atomic_int x, y;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

PROCESS(a) {
    for (int round = 0; round < 2; round++) {
        pthread_mutex_lock(&mutex);
        store(x, 1);
        for (int k = 0; k < N; k++) store(y, 1);
        pthread_mutex_unlock(&mutex);
    }
    return 0;
}

PROCESS(b) {
    for (int round = 0; round < 2; round++) {
        pthread_mutex_lock(&mutex);
        store(x, 0);
        pthread_mutex_unlock(&mutex);
        if (load(x) > 0) {
            store(y, load(y) + 1);
            store(x, 2);
        }
    }
    return 0;
}

PROCESS(c) {
    for (int round = 0; round < 2; round++) {
        if (load(x) <= 1) continue;
        if (load(y) == 3) break;
        store(y, 2);
    }
    return 0;
}

int main(void) { start(0, a, 0); start(1, b, 0); start(2, c, 0); }
