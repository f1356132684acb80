/* Between the files that prepare a burst, all of which are in `simd_sources`. */
#ifndef CALO_OPS_RESTORE_BURST_PARTS_H
#define CALO_OPS_RESTORE_BURST_PARTS_H

#include "core/simd.h"
#include "math/pyramid.h"
#include "ops/restore/burst/burst.h"

/* Frames are compared through a binomial filter of 3 by 3, which hides most of their aliasing. */
VF_INLINE vf calo_softened(calo_plane plane, int x, int y)
{
    vf rows[3];
    for (int j = 0; j < 3; j++)
        rows[j] =
            vf_at(plane, x, y + j) + 2 * vf_at(plane, x + 1, y + j) + vf_at(plane, x + 2, y + j);
    return (rows[0] + 2 * rows[1] + rows[2]) * (1.f / 16);
}

/* The variance of the softened difference between two frames, for white noise of variance 1. */
#define CALO_SOFTENED_VARIANCE (2 * 0.375f * 0.375f)

/* Sets each frame's gain and merit, and the burst's white and noise, by the motions so far. */
calo_status calo_burst_measure(calo_context *ctx, calo_burst *burst)
    CALO_PER_ISA(calo_burst_measure);

/* The softened luma of the first frame and of another. */
typedef struct calo_frame_pair {
    calo_pyramid first, other;
    float variance; /* of their difference at the finest level, from noise alone */
} calo_frame_pair;

/* Makes the frame's `drift`. */
calo_status calo_find_drift(calo_context *ctx, const calo_frame_pair *pair, calo_burst_frame *frame)
    CALO_PER_ISA(calo_find_drift);

/* Moves positions by a drift, which has a sample for each cell of their level. */
void calo_add_drift(calo_tile *tile, const calo_plane drift[2], const calo_positions *positions)
    CALO_PER_ISA(calo_add_drift);

#endif
