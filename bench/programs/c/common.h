/* The C versions of the programs one folder up, for other checkers. Build them with -DN=size. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

void __VERIFIER_assume(_Bool);

#define load(x) atomic_load_explicit(&(x), memory_order_acquire)
#define store(x, v) atomic_store_explicit(&(x), v, memory_order_release)
#define add(x, v) atomic_fetch_add_explicit(&(x), v, memory_order_acq_rel)
#define xchg(x, v) atomic_exchange_explicit(&(x), v, memory_order_acq_rel)
#define cas(x, old, v) atomic_compare_exchange_strong_explicit(&(x), &(old), v, memory_order_acq_rel, memory_order_acquire)

#define PROCESS(name) static void *name(void *argument)
#define INDEX ((int)(intptr_t)argument)

static pthread_t threads[2 * N + 3];

#define start(slot, function, index) pthread_create(&threads[slot], 0, function, (void *)(intptr_t)(index))
#define START_ALL(count, function, index) for (int i = 0; i < (count); i++) start(i, function, index)
#define JOIN_ALL(count) for (int i = 0; i < (count); i++) pthread_join(threads[i], 0)

/* GenMC has to be told which threads are symmetric. */
#if DECLARE_SYMMETRY
#include <genmc.h>
#define START_COPIES(count, function) \
    for (__VERIFIER_thread_t i = 1, last = __VERIFIER_spawn(function, 0); i < (count); i++) \
        last = __VERIFIER_spawn_symmetric(function, 0, last)
#else
#define START_COPIES(count, function) START_ALL(count, function, 0)
#endif
