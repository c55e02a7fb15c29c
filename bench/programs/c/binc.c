#include "common.h"

atomic_int x, y;

PROCESS(adder) { add(x, 1); add(y, 1); return 0; }

int main(void) { START_COPIES(N, adder); }
