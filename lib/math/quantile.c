/* Hoare, "Algorithm 65: Find" (1961), with a partition that has no branch to mispredict. */
#include "math/quantile.h"

#include <assert.h>
#include <stdbool.h>

#include "core/random.h"

/* Moves the values below the pivot to the front, or all that are not above it, and counts them. */
static inline int partition(float *values, int count, float pivot, bool with_equals)
{
    int front = 0;
    for (int i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += with_equals ? !(value > pivot) : value < pivot;
    }
    return front;
}

float calo_select_quantile(float *values, int count, float share)
{
    assert(count > 0 && share >= 0 && share <= 1);
    for (int rank = (int)((double)share * (count - 1) + 0.5);;) {
        const float pivot = values[calo_random_below(0, count, count)];
        const int below = partition(values, count, pivot, false);
        if (rank < below) {
            count = below;
            continue;
        }
        const int passed = below > 0 ? below : partition(values, count, pivot, true);
        if (rank < passed)
            return pivot;
        values += passed;
        count -= passed;
        rank -= passed;
    }
}
