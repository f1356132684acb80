/* The steps of putting a background behind a cut-out. */
#ifndef CALO_OPS_LAYER_BACKGROUND_PARTS_H
#define CALO_OPS_LAYER_BACKGROUND_PARTS_H

#include "ops/layer/unmix.h"

/* How a photograph relates to a cut-out of its size. */
typedef struct calo_kinship {
    bool shows_subject;    /* it has the cut-out's colours where that is opaque */
    bool shows_background; /* it has more than one colour where that is clear */
} calo_kinship;

calo_status calo_compare_with_cutout(calo_context *ctx, const calo_image *photograph,
                                     const calo_image *cutout, calo_kinship *kinship)
    CALO_PER_ISA(calo_compare_with_cutout);

/* The colour and strength of the light on a picture's visible pixels; zero if there are none. */
calo_status calo_find_light(calo_context *ctx, const calo_image *picture, float light[3])
    CALO_PER_ISA(calo_find_light);

/* A new picture: the photograph, with the cut-out's place filled in from around it. It is
 * `factor` times smaller, as from calo_shrink, and holds light. It is opaque, unless `has_gaps`:
 * then it has the photograph's alpha, and owes nothing to the colours that this hides. */
calo_status calo_clean_plate(calo_context *ctx, const calo_image *photograph,
                             const calo_image *cutout, int factor, bool has_gaps,
                             calo_image **plate) CALO_PER_ISA(calo_clean_plate);

/* The layers, from the front. */
typedef struct calo_composition {
    const calo_image *subject;   /* with alpha, unless it is yet to be cut out */
    const calo_unmixed *unmixed; /* the way to do that, or NULL */
    int x, y;                    /* of its top left corner */
    float gain[3];               /* on its light */
    /* May be NULL. It is `factor` times smaller than the result. */
    const calo_image *picture;
    int factor;
    float blur; /* a sigma, in the picture's pixels */
    bool coloured;
    float colour[3]; /* light */
} calo_composition;

calo_status calo_compose(calo_context *ctx, const calo_composition *layers,
                         const calo_image *result) CALO_PER_ISA(calo_compose);

#endif
