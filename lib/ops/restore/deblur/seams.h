/* Neighbouring tiles do not quite agree, because each guesses at what lies beyond its block. So a
 * tile is solved a little way into the next ones, right and down, and fades into them there. */
#ifndef CALO_OPS_DEBLUR_SEAMS_H
#define CALO_OPS_DEBLUR_SEAMS_H

#include "core/block.h"

/* Along one side of the picture. */
typedef struct calo_overlap {
    int tile, count; /* the tiles' length and number */
    int width;       /* no more than `tile`, and a whole number of vectors */
} calo_overlap;

/* A block for CALO_SCOPED. */
typedef struct calo_seams calo_seams;

calo_status calo_seams_new(calo_context *ctx, calo_image *to, calo_overlap across,
                           calo_overlap down, calo_seams **seams) CALO_PER_ISA(calo_seams_new);

/* Stores a tile's linear light, from a block that covers its overlaps too. */
void calo_seams_store(calo_tile *tile, const calo_seams *seams, const calo_block *block)
    CALO_PER_ISA(calo_seams_store);

/* When all tiles are stored. */
calo_status calo_seams_close(calo_context *ctx, const calo_seams *seams)
    CALO_PER_ISA(calo_seams_close);

#endif
