/* Demosaicing one tile, for any job that has a Bayer mosaic in hand. */
#ifndef CALO_OPS_CAMERA_DEMOSAIC_BAYER_H
#define CALO_OPS_CAMERA_DEMOSAIC_BAYER_H

#include <calotype/demosaic.h>

#include "core/block.h"
#include "math/network.h"

/* For the "method" row of a parameter table. */
extern const calo_choice calo_demosaic_methods[];

/* Any area may be asked for, but tiles of this size waste the least. */
enum {
    CALO_DEMOSAIC_TILE_WIDTH = 224
};

/* Low enough for a method's fields to fit the L2 cache, unless its halo would then cost more. */
static inline int calo_demosaic_tile_height(calo_demosaic_method method)
{
    return method == CALO_DEMOSAIC_LEARNED ? 384 : method == CALO_DEMOSAIC_REFINED ? 96 : 48;
}

typedef struct calo_bayer {
    calo_bayer_pattern pattern; /* at the picture's top left, wherever the area lies */
    calo_demosaic_method method;
    bool linear; /* the samples are light, with white near 1 */
    const calo_network *network;
} calo_bayer;

/* Loads the network that a method needs, if any, for the caller to release. */
calo_status calo_demosaic_network(calo_context *ctx, calo_demosaic_method method,
                                  calo_network **network) CALO_PER_ISA(calo_demosaic_network);

/* How far beyond an area the method looks. */
int calo_demosaic_halo(calo_demosaic_method method) CALO_PER_ISA(calo_demosaic_halo);

/* The colours of `area`, from a `mosaic` that covers it and its halo. Beyond the picture's edge
 * that should be CALO_MIRROR, which keeps the pattern. The measured samples come back unchanged;
 * the others are not clipped. */
calo_block calo_demosaic_tile(calo_tile *tile, calo_plane mosaic, calo_bayer bayer, calo_rect area)
    CALO_PER_ISA(calo_demosaic_tile);

#endif
