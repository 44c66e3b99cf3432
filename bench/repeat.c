/* The timing loop for C functions, so that Python's cost of a call is not in the figures. */
#include <stdint.h>
#include <time.h>

enum { WORDS = 24 };

/* On x86-64 and AArch64 Linux, floats and integers take registers independently and spare arguments are
 * ignored. So this one type can call every function that is timed. */
#define SIX_WORDS uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t
#define SIX_FROM(w) *(w)[0], *(w)[1], *(w)[2], *(w)[3], *(w)[4], *(w)[5]
typedef int32_t (*any_function)(float, float, SIX_WORDS, SIX_WORDS, SIX_WORDS, SIX_WORDS);

typedef struct {
    any_function function;
    float floats[2];
    const uint64_t *words[WORDS]; /* Read at each call, so that one call can feed the next. */
} call;

/* Makes the calls in order, `times` over. Returns the seconds taken; `status` is nonzero if any result was.
 */
double repeat(const call *calls, int count, long times, int32_t *status) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    while (times-- > 0) {
        for (const call *c = calls; c < calls + count; c++) {
            const uint64_t *const *w = c->words;
            int32_t result = c->function(c->floats[0], c->floats[1], SIX_FROM(w), SIX_FROM(w + 6),
                                         SIX_FROM(w + 12), SIX_FROM(w + 18));
            if (result != 0) *status = result;
        }
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) * 1e-9;
}

/* A copy by vector loads and stores, which within the caches can be twice as fast as memcpy. */
int32_t copy_vectors(void *target, const void *source, uint64_t bytes) {
    typedef uint8_t vector __attribute__((vector_size(64)));
    for (uint64_t i = 0; i < bytes / sizeof(vector); i++) ((vector *)target)[i] = ((const vector *)source)[i];
    return 0;
}
