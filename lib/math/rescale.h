/* Resampling along the axes: a new size, at any ratio. */
#ifndef CALO_MATH_RESCALE_H
#define CALO_MATH_RESCALE_H

#include <calotype/geometry.h>

#include "core/block.h"

/* Along one axis, new sample i lies at `start + i step` among the old, of which there are `size`.
 * Beyond its ends the old line is reflected: 1 0 0 1. */
typedef struct calo_axis {
    double start, step;
    int size;
} calo_axis;

/* The axis on which `count` new samples span `length` old ones, from the edge at `from`. */
static inline calo_axis calo_axis_spanning(double from, double length, int count, int size)
{
    const double step = length / count;
    return (calo_axis){from + step / 2 - 0.5, step, size};
}

/* The same where they span all `size` of them. */
static inline calo_axis calo_axis_whole(int size, int count)
{
    return calo_axis_spanning(0, size, count, size);
}

/* Fills all of `to`, which has the channels of `from`. The views' edges are not used. */
calo_status calo_rescale(calo_context *ctx, calo_view from, calo_axis across, calo_axis down,
                         calo_filter filter, calo_view to) CALO_PER_ISA(calo_rescale);

/* The same into a new float picture of kind CALO_DATA, with samples in the view's encoding. */
calo_status calo_rescaled(calo_context *ctx, calo_view from, calo_axis across, calo_axis down,
                          calo_filter filter, int width, int height, calo_image **rescaled)
    CALO_PER_ISA(calo_rescaled);

/* Within a tile: a run of new samples as sums of old ones. */
typedef struct calo_weights {
    int count;
    int source, source_count; /* the old samples that they read */
    /* Private. */
    int taps;
    calo_plane table; /* a row for each tap */
    const int *first; /* for each new sample, an index into `folded` */
    const int *folded;
    int near_taps; /* how many taps in the middle bound the sum; 0: it is unbounded */
} calo_weights;

/* For new samples from `first` on. The step may be at most a few dozen. */
calo_weights calo_weights_of(calo_tile *tile, calo_filter filter, calo_axis axis, int first,
                             int count) CALO_PER_ISA(calo_weights_of);

/* Runs down the columns: `from` has a row for each old sample read, and `to` for each new one. */
void calo_weights_apply(const calo_weights *weights, calo_plane from, calo_plane to)
    CALO_PER_ISA(calo_weights_apply);

/* Brings alpha that a filter has overshot back into 0..1, without changing the colours. */
void calo_block_settle_alpha(calo_block *premultiplied) CALO_PER_ISA(calo_block_settle_alpha);

#endif
