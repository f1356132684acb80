/* Hoare, "Algorithm 65: Find" (1961). */
#include "math/quantile.h"

#include <assert.h>

float calo_select_quantile(float *values, int count, float share)
{
    assert(count > 0 && share >= 0 && share <= 1);
    const int rank = (int)((double)share * (count - 1) + 0.5);
    for (int first = 0, last = count - 1; first < last;) {
        const float pivot = values[rank];
        int up = first, down = last;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                const float high = values[up];
                values[up++] = values[down];
                values[down--] = high;
            }
        }
        first = down < rank ? up : first;
        last = up > rank ? down : last;
    }
    return values[rank];
}
