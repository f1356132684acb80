/* Palettes: the colours that the subject and the background are likely to have at each place. */
#ifndef CALO_OPS_LAYER_MATTE_PALETTE_H
#define CALO_OPS_LAYER_MATTE_PALETTE_H

#include "ops/layer/matte/level.h"

enum {
    CALO_SWATCHES = 24
};

/* A cluster of colours, in the space of calo_palette_colours. */
typedef struct calo_swatch {
    float colour[3];
    float variance; /* summed over the channels */
    float weight;
} calo_swatch;

typedef struct calo_palette {
    int count;
    calo_swatch swatches[CALO_SWATCHES];
} calo_palette;

typedef enum calo_side {
    CALO_BACK,
    CALO_FRONT,
    CALO_SIDES
} calo_side;

/* A block, for CALO_SCOPED. */
typedef struct calo_palettes calo_palettes;

calo_status calo_palettes_new(calo_context *ctx, const calo_matte_level *level,
                              calo_palettes **palettes) CALO_PER_ISA(calo_palettes_new);

/* The palette of one side around a cell. Its weights sum to 1, unless it is empty. */
calo_palette calo_palette_at(const calo_palettes *palettes, calo_side side, const calo_cell *cell)
    CALO_PER_ISA(calo_palette_at);

/* An area of the picture, in the space that colours are compared in. */
calo_block calo_palette_colours(calo_tile *tile, const calo_image *picture, calo_rect area)
    CALO_PER_ISA(calo_palette_colours);

/* What the palettes say of a cell's pixels: the likeliest alpha, and how firmly to hold it. */
typedef struct calo_opinion {
    float alpha[CALO_CELL][CALO_CELL], trust[CALO_CELL][CALO_CELL];
} calo_opinion;

/* Sets the cell's rows of `opinion`. */
void calo_sample_cell(calo_tile *tile, const calo_matte_level *level, const calo_palettes *palettes,
                      const calo_cell *cell, calo_opinion *opinion) CALO_PER_ISA(calo_sample_cell);

#endif
