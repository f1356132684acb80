/* The parts of quilting. */
#ifndef CALO_OPS_QUILT_PARTS_H
#define CALO_OPS_QUILT_PARTS_H

#include <calotype/quilt.h>

#include "math/pyramid.h"

enum {
    CALO_QUILT_MAX_FEATURES = 5,
    CALO_QUILT_LEAST_SIDE = 5, /* of a block on a reduced level; less cannot tell places apart */
};

/* What blocks are compared by: the texture's channels and then, for a target, its tone. */
typedef struct calo_quilt_features {
    int channels, count;
    calo_pyramid pyramid[CALO_QUILT_MAX_FEATURES];
    calo_plane target; /* the tone wanted at each pixel of the result */
    float tone_weight; /* makes up for the contrast that blurring takes from the tone */
} calo_quilt_features;

/* `block` is the largest that will be asked for. The target may be NULL. The features start zeroed,
 * and are cleared even after a failure. */
calo_status calo_quilt_describe(calo_context *ctx, const calo_image *texture,
                                const calo_image *target, const calo_image *result, int block,
                                calo_quilt_features *features) CALO_PER_ISA(calo_quilt_describe);

static inline void calo_quilt_features_clear(const calo_quilt_features *features)
{
    for (int i = 0; i < CALO_QUILT_MAX_FEATURES; i++)
        calo_release(features->pyramid[i].storage);
    calo_release(features->target.storage);
}

/* What a block should look like. Its error is the weighted sum of squared differences. */
typedef struct calo_quilt_wish {
    calo_plane value[CALO_QUILT_MAX_FEATURES]; /* zero where a channel is not known */
    calo_plane known;                          /* 1 where the channels count, else 0 */
    float channel_weight, tone_weight;
} calo_quilt_wish;

/* Where in the texture a block lies, drawn from those that fit within `tolerance` of the best. */
calo_rect calo_quilt_search(calo_tile *tile, const calo_quilt_features *features,
                            const calo_quilt_wish *wish, float tolerance, uint64_t seed)
    CALO_PER_ISA(calo_quilt_search);

/* How deep a block overlaps what is already there, on each side. */
typedef struct calo_quilt_overlaps {
    int left, top, right, bottom;
} calo_quilt_overlaps;

/* For each pixel of a block, laid out as `error` is: does it lie within all the seams? Each seam is
 * the path of least `error` along its overlap or, unless `bend`, the overlap's middle line. */
const bool *calo_quilt_cut(calo_tile *tile, calo_plane error, calo_quilt_overlaps overlaps,
                           bool bend);

/* Fills `result`. The block's size is given, not CALO_AUTO. */
calo_status calo_quilt_sew(calo_context *ctx, const calo_image *texture,
                           const calo_quilt_params *params, calo_image *result)
    CALO_PER_ISA(calo_quilt_sew);

#endif
