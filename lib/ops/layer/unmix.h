/* From a photograph and its alpha to a cut-out in the subject's own colours. */
#ifndef CALO_OPS_LAYER_UNMIX_H
#define CALO_OPS_LAYER_UNMIX_H

#include "core/block.h"

/* Fills `cutout`, which has the picture's colours and alpha, or else one channel for alpha alone.
 * Opaque pixels keep their values. Those too faint for 8 bits become clear, and black. */
calo_status calo_unmix(calo_context *ctx, const calo_image *picture, const calo_image *alpha,
                       const calo_image *cutout) CALO_PER_ISA(calo_unmix);

/* The same cut-out, never held whole: tiles ask it for the areas that they need. It keeps both
 * pictures alive, and is a block for CALO_SCOPED. */
typedef struct calo_unmixed calo_unmixed;

calo_status calo_unmixed_new(calo_context *ctx, const calo_image *picture, const calo_image *alpha,
                             calo_unmixed **unmixed) CALO_PER_ISA(calo_unmixed_new);

/* The stored values and the alpha of an area within the picture. Where all is clear, its planes
 * are one and the same. */
calo_block calo_unmixed_load(calo_tile *tile, const calo_unmixed *unmixed, calo_rect area)
    CALO_PER_ISA(calo_unmixed_load);

/* Tiles that suit it. */
enum {
    CALO_UNMIX_TILE_WIDTH = 240,
    CALO_UNMIX_TILE_HEIGHT = 32,
};

#endif
