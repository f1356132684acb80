/* The chroma key: a trimap from a coloured screen, and the removal of its tint. */
#ifndef CALO_OPS_LAYER_MATTE_KEY_H
#define CALO_OPS_LAYER_MATTE_KEY_H

#include "core/block.h"

typedef struct calo_screen {
    float hue[3];     /* a unit vector at right angles to grey */
    float saturation; /* chroma over brightness */
    float tolerance;  /* how far its pixels stray from that, where grey lies at 1 */
    float share;      /* of the picture, with the border counted more; zero if there is none */
    bool uneven;      /* its colour varies more than the tolerance can allow for */
} calo_screen;

/* Measures the screen whose hue is near that of `colour`, which is not grey. */
calo_status calo_find_screen(calo_context *ctx, const calo_image *guide, const float colour[3],
                             calo_screen *screen) CALO_PER_ISA(calo_find_screen);

calo_status calo_trimap_from_screen(calo_context *ctx, const calo_image *guide,
                                    const calo_screen *screen, const calo_image *trimap)
    CALO_PER_ISA(calo_trimap_from_screen);

/* Works in place, on a colour picture. `amount` is from 0 to 1. */
calo_status calo_remove_spill(calo_context *ctx, const calo_screen *screen, float amount,
                              const calo_image *cutout) CALO_PER_ISA(calo_remove_spill);

#endif
