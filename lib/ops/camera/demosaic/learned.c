/* A small network corrects Malvar's interpolation. It works on 2x2 blocks: in come a block's four
 * samples, and out go corrections to its eight missing values. See docs/models.md. */
#include <assert.h>

#include "models/weights.h"
#include "ops/camera/demosaic/bayer.h"
#include "ops/camera/demosaic/sites.h"

enum {
    REACH = 7, /* in blocks: one for each convolution */
    MISSING = 8,
};

calo_status calo_demosaic_network(calo_context *ctx, calo_demosaic_method method,
                                  calo_network **network)
{
    if (method != CALO_DEMOSAIC_LEARNED)
        return CALO_OK;
    return calo_network_load(ctx, (calo_model){calo_demosaic_weights, 0, MISSING}, network);
}

/* Site `index` of the blocks from (x, y) of a strip. Sites count row by row. */
VF_INLINE site site_in(const bayer_patch *patch, calo_rect strip, int x, int y, int index)
{
    return (site){patch->halo / 2 + strip.x + x, 2 * (strip.y + y), index % 2, index / 2};
}

static void fetch(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *samples)
{
    (void)tile;
    const bayer_patch *patch = data;
    assert(strip.x == -REACH);
    CALO_EACH_VECTOR (x, y, strip)
        EACH_UNROLLED (i, 0, 4)
            vf_put(samples[i], x, y, here(patch->mosaic, site_in(patch, strip, x, y, i)));
}

static void correct(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *planes)
{
    (void)tile;
    const bayer_patch *patch = data;
    CALO_EACH_VECTOR (x, y, strip) {
        const calo_plane *correction = planes;
        const vi inside = vf_first(strip.width - x); /* beyond it lies the next half of the row */
        EACH_UNROLLED (c, 0, 3)
            EACH_UNROLLED (i, 0, 4) {
                const site s = site_in(patch, strip, x, y, i);
                if (colour_of(s) != c)
                    put(patch->colour[c], s,
                        here(patch->colour[c], s) + vf_keep(inside, vf_at(*correction++, x, y)));
            }
    }
}

static void interpolate(const bayer_patch *patch)
{
    calo_malvar.run(patch);
    calo_network_run(patch->tile, &(calo_inference){patch->network, fetch, correct, patch},
                     (calo_rect){0, 0, patch->columns / 2 - patch->halo, patch->rows / 2});
}

const calo_demosaicer calo_learned = {interpolate, 2 * REACH, .perceptual = true};
