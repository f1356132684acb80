/* A lens, and the steps of looking through it. */
#ifndef CALO_OPS_DEPTH_DEFOCUS_LENS_H
#define CALO_OPS_DEPTH_DEFOCUS_LENS_H

#include "ops/depth/map.h"

enum {
    CALO_MAX_BLADES = 16,
    CALO_MAX_BLUR = 1000, /* pixels of radius */
};

typedef struct calo_aperture {
    int blades;     /* 0: a disc */
    float rotation; /* radians */
} calo_aperture;

typedef struct calo_thin_lens {
    const calo_map *map; /* NULL for tilt-shift, where nearness is x tilt[0] + y tilt[1] */
    float tilt[2];
    float focus; /* the nearness that is sharp */
    float slack; /* so is all within this of it */
    float scale; /* pixels of radius for each unit of nearness beyond that */
    calo_aperture aperture;
    float glare; /* the gain on small clipped spots */
} calo_thin_lens;

calo_status calo_look_through(calo_context *ctx, const calo_thin_lens *lens, const calo_image *from,
                              const calo_image *to) CALO_PER_ISA(calo_look_through);

/* The blur of one point: weights that sum to 1, at the offsets that a pixel gathers from. */
typedef struct calo_tap {
    int x, y;
    float weight;
} calo_tap;

/* No offset is larger, either way. */
int calo_aperture_reach(calo_aperture aperture, float radius);

/* The radius is that of a disc of equal area, and negative in front of the focus. `taps` has room
 * for the whole square within reach. Gives their number. */
int calo_aperture_taps(calo_aperture aperture, float radius, calo_tap *taps);

/* The share of bright pixels around each place, on a small plane. */
typedef struct calo_crowding {
    calo_plane plane; /* first, for CALO_SCOPED */
    int factor;
} calo_crowding;

calo_status calo_find_crowding(calo_context *ctx, const calo_image *image, calo_crowding *crowding)
    CALO_PER_ISA(calo_find_crowding);

/* Brightens the small clipped spots in a block of light, as far as `radius` says that they blur. */
void calo_restore_glare(calo_tile *tile, const calo_crowding *crowding, float gain,
                        calo_plane radius, const calo_block *block)
    CALO_PER_ISA(calo_restore_glare);

#endif
