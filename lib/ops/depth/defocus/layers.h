/* A scene cut into layers of one blur each. For files in `simd_sources`.
 *
 * Layer 0 is in focus, and negative ones are in front of it. Neighbouring layers make a band, which
 * is worked on at a size where their radii are a few samples. */
#ifndef CALO_OPS_DEPTH_DEFOCUS_LAYERS_H
#define CALO_OPS_DEPTH_DEFOCUS_LAYERS_H

#include "core/simd.h"
#include "ops/depth/defocus/lens.h"

enum {
    CALO_EVEN_LAYERS = 4,       /* up to here the radii are whole pixels */
    CALO_LAYERS_PER_OCTAVE = 5, /* from there on */
    CALO_MAX_BAND = 6,          /* enough for CALO_MAX_BLUR */
};

/* Where a radius lies among the layers. */
VF_INLINE vf calo_layer_of(vf radius)
{
    const vf size = vf_clamp(vf_abs(radius), 0, CALO_MAX_BLUR);
    const vf beyond = CALO_EVEN_LAYERS + CALO_LAYERS_PER_OCTAVE * vf_log2(size / CALO_EVEN_LAYERS);
    return vf_with_sign(vf_select(size > CALO_EVEN_LAYERS, beyond, size), radius);
}

typedef struct calo_band {
    int first, last; /* layers */
    int factor;      /* how many times smaller than the picture it is held */
    int reach;       /* of its widest blur, in its own samples */
} calo_band;

/* From -CALO_MAX_BAND at the front; band 0 is about the focus, at full size. */
calo_band calo_band_at(int index, calo_aperture aperture) CALO_PER_ISA(calo_band_at);

/* Some of the light over an area. It comes in sets of planes: first the share of each sample that
 * belongs to the set, then each of the picture's channels times that share. */
enum {
    CALO_MAX_SET = 5
};

typedef struct calo_sheets {
    int count; /* in each of the two sets */
    calo_plane plane[2 * CALO_MAX_SET + 1];
} calo_sheets;

static inline int calo_sheet_count(const calo_sheets *sheets)
{
    return 2 * sheets->count + 1;
}

/* With undefined samples. */
calo_sheets calo_tile_sheets(calo_tile *tile, int count, int width, int height)
    CALO_PER_ISA(calo_tile_sheets);

/* Sorts full-size light by each pixel's layer, and shrinks it into a band's sheets: the set that is
 * in the band, the set that is behind it, and the first's share times its layer. */
void calo_band_gather(calo_tile *tile, calo_band band, const calo_block *light, calo_plane layer,
                      const calo_sheets *sheets) CALO_PER_ISA(calo_band_gather);

/* A view is sheets too: the set that is seen, the set that stands in for what near layers hide, and
 * how firmly the second replaces that of nearer views. All zeros is an empty one. */

/* Blurs each of a band's layers and puts it behind `view`, which is smaller than `sheets` by the
 * band's reach on every side. False if there were none. */
bool calo_band_blur(calo_tile *tile, calo_band band, calo_aperture aperture,
                    const calo_sheets *sheets, const calo_sheets *view)
    CALO_PER_ISA(calo_band_blur);

/* Puts `back` behind `view`. If the back's second set has no data, it hides nothing. */
void calo_view_add(const calo_sheets *view, const calo_sheets *back) CALO_PER_ISA(calo_view_add);

#endif
