/* BM3D's grouping: finds the blocks that most resemble each reference block. */
#ifndef CALO_OPS_DENOISE_BM3D_MATCH_H
#define CALO_OPS_DENOISE_BM3D_MATCH_H

#include <stdint.h>

#include "core/cpu.h"
#include "core/tiles.h"

enum {
    CALO_BM3D_SIDE = 8, /* of a block, which is known by its top left pixel */
    CALO_BM3D_LARGEST_GROUP = 32,
};

typedef struct calo_bm3d_search {
    int step;    /* between reference blocks, up to CALO_BM3D_SIDE */
    int radius;  /* how far a block may lie from its reference, across and down: 3, 7, 11 ... 31 */
    int largest; /* group: 16 or 32 */
    float limit; /* of a block's distance: its mean squared difference from the reference */
} calo_bm3d_search;

/* Blocks, the most alike first: so the first is the reference. */
typedef struct calo_bm3d_group {
    int16_t
        offset[CALO_BM3D_LARGEST_GROUP]; /* from the reference, in planes of the guide's stride */
    int size;                            /* a power of two */
} calo_bm3d_group;

/* Groups a row of `count` reference blocks, the first at (x, y) of the guide. The guide holds every
 * block within the radius, and one row more. Reference i's closest neighbours have handicaps[i]
 * added to their distance; it halves at a shift of three pixels. */
void calo_bm3d_match(calo_tile *tile, calo_plane guide, calo_bm3d_search search, int x, int y,
                     const float *handicaps, int count, calo_bm3d_group *groups)
    CALO_PER_ISA(calo_bm3d_match);

#endif
