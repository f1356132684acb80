/* Planes that last until the test ends. Their padding is NaN, which must not spread. */
#ifndef CALO_TESTS_PLANES_H
#define CALO_TESTS_PLANES_H

#include "core/plane.h"
#include "support/test.h"

/* Its samples are NaN too, until they are set. */
static inline calo_plane unset_plane(int width, int height)
{
    calo_plane plane;
    OK(calo_plane_new(ctx, width, height, &plane));
    memset(keep(plane.storage), 0xff, calo_plane_footprint(width, height) * sizeof(float));
    return plane;
}

static inline calo_plane noise_plane(int width, int height, uint64_t seed)
{
    const calo_plane plane = unset_plane(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            calo_row(plane, y)[x] = (float)random_unit(&seed);
    return plane;
}

/* The worst error so far, after one more difference. Unlike fmax, it does not pass over NaN. */
static inline double worse(double worst, double difference)
{
    return isnan(difference) ? INFINITY : fmax(worst, fabs(difference));
}

#endif
