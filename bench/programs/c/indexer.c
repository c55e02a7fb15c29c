#include "common.h"

atomic_int table[128];

PROCESS(insert) {
    for (int i = 0; i < 4; i++) {
        int w = 11 * i + INDEX;
        for (int h = 7 * w % 128;; h = (h + 1) % 128) {
            int empty = 0;
            if (cas(table[h], empty, w)) break;
        }
    }
    return 0;
}

int main(void) { START_ALL(N, insert, i); }
