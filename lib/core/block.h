/* Blocks: an area of a picture as planar floats, in the encoding that an operation works in. */
#ifndef CALO_CORE_BLOCK_H
#define CALO_CORE_BLOCK_H

#include "core/cpu.h"
#include "core/image.h"
#include "core/space.h"
#include "core/tiles.h"

typedef enum calo_encoding {
    CALO_STORED,        /* the picture's own values, 0 to 1 */
    CALO_LINEAR,        /* light, in the picture's own primaries */
    CALO_PREMULTIPLIED, /* light times alpha, for filters that mix pixels */
} calo_encoding;

/* A picture as an operation wants to see it. */
typedef struct calo_view {
    const calo_image *image;
    calo_encoding encoding;
    calo_edge edge;
} calo_view;

typedef struct calo_block {
    calo_rect area; /* in the picture; sample (0, 0) of each plane is its top left */
    int colours;    /* 1 or 3 */
    calo_plane colour[3];
    calo_plane alpha; /* `data` is NULL where there is none */
} calo_block;

/* A block's planes in the order of its picture's channels: the colours, then alpha. */
static inline calo_plane *calo_block_channel(const calo_block *block, int index)
{
    return (calo_plane *)(index < block->colours ? &block->colour[index] : &block->alpha);
}

/* Float samples beyond this, infinities too, are loaded as this: its square is still finite. */
#define CALO_HUGE 1e18f

/* A block with undefined samples. */
calo_block calo_block_new(calo_tile *tile, calo_rect area, int colours, bool alpha)
    CALO_PER_ISA(calo_block_new);

/* Loads any area, even one that overhangs the picture. NaN is loaded as 0. */
calo_block calo_block_load(calo_tile *tile, calo_view view, calo_rect area)
    CALO_PER_ISA(calo_block_load);

/* Stores the tile's area from a block that covers it, rounded and clipped to the picture's type.
 * Grey is repeated into RGB; missing alpha is opaque; NaN is stored as 0. */
void calo_block_store(calo_tile *tile, calo_view view, const calo_block *block)
    CALO_PER_ISA(calo_block_store);

/* The weighted sum of a block's colours: luminance if it is linear. Grey is its own. */
void calo_block_luminance(const calo_block *block, calo_luminance weights, calo_plane luminance)
    CALO_PER_ISA(calo_block_luminance);

/* Multiplies each pixel of an RGB block by a matrix. */
void calo_block_transform(calo_block *block, const calo_matrix *matrix)
    CALO_PER_ISA(calo_block_transform);

/* Stored values to light, and back, in place. */
void calo_plane_decode(calo_plane plane, const calo_curve *curve) CALO_PER_ISA(calo_plane_decode);
void calo_plane_encode(calo_plane plane, const calo_curve *curve) CALO_PER_ISA(calo_plane_encode);

#endif
