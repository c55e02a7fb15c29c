#include "common.h"

atomic_int held, data;

#define take() (xchg(held, 1) == 0)

#include "ttas.h"
