#include "common.h"

atomic_int x;

PROCESS(adder) { add(x, 1); return 0; }

int main(void) { START_COPIES(N, adder); }
