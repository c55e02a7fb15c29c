#include "common.h"

atomic_int inode[32], busy[26];
pthread_mutex_t inode_lock[32], block_lock[26];

PROCESS(allocate) {
    int i = INDEX % 32;
    pthread_mutex_lock(&inode_lock[i]);
    if (load(inode[i]) == 0) {
        for (int attempt = 0, b = 2 * i % 26; attempt < 10; attempt++, b = (b + 1) % 26) {
            pthread_mutex_lock(&block_lock[b]);
            int free = load(busy[b]) == 0;
            if (free) {
                store(busy[b], 1);
                store(inode[i], b + 1);
            }
            pthread_mutex_unlock(&block_lock[b]);
            if (free) break;
        }
    }
    pthread_mutex_unlock(&inode_lock[i]);
    return 0;
}

int main(void) { START_ALL(N, allocate, i); }
