#include "common.h"

atomic_int held, data;

#define take() ({ int open = 0; cas(held, open, 1); })

#include "ttas.h"
