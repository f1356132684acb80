/* Between the files that prepare a burst, all of which are in `simd_sources`. */
#ifndef CALO_OPS_RESTORE_BURST_PARTS_H
#define CALO_OPS_RESTORE_BURST_PARTS_H

#include "math/nine.h"
#include "math/pyramid.h"
#include "ops/restore/burst/burst.h"

/* Frames are compared through calo_softened, which hides most of their aliasing. This is the
 * variance of the softened difference between two frames, for white noise of variance 1. */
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
