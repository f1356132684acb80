/* From what the user gives to what the solver takes: a guide picture and a trimap. */
#ifndef CALO_OPS_LAYER_MATTE_HINTS_H
#define CALO_OPS_LAYER_MATTE_HINTS_H

#include "ops/layer/matte/level.h"

/* The picture as encoded values from 0 to 1. One with integer samples is its own. */
calo_status calo_matte_guide(calo_context *ctx, const calo_image *picture, calo_image **guide)
    CALO_PER_ISA(calo_matte_guide);

/* Each of these fills an 8-bit trimap, with 0 and 1 where alpha is known. All are of one size. */

calo_status calo_trimap_from_greys(calo_context *ctx, const calo_image *greys,
                                   const calo_image *trimap) CALO_PER_ISA(calo_trimap_from_greys);

calo_status calo_trimap_from_scribbles(calo_context *ctx, const calo_image *scribbles,
                                       const calo_image *picture, const calo_image *trimap)
    CALO_PER_ISA(calo_trimap_from_scribbles);

/* The unknown region reaches `band` pixels to either side of the half-grey outline. */
calo_status calo_trimap_from_mask(calo_context *ctx, const calo_image *mask, float band,
                                  const calo_image *trimap) CALO_PER_ISA(calo_trimap_from_mask);

/* Grows the level's unknown region, by about `band` pixels at a time, where there is hair. */
calo_status calo_trimap_widen(calo_context *ctx, calo_matte_level level, float band)
    CALO_PER_ISA(calo_trimap_widen);

/* Copies the known pixels of `strokes` into `trimap`. */
calo_status calo_trimap_overlay(calo_context *ctx, const calo_image *strokes,
                                const calo_image *trimap) CALO_PER_ISA(calo_trimap_overlay);

typedef struct calo_trimap_counts {
    double back, front, unknown;
} calo_trimap_counts;

calo_status calo_trimap_count(calo_context *ctx, const calo_image *trimap,
                              calo_trimap_counts *counts) CALO_PER_ISA(calo_trimap_count);

#endif
