/* From a tile's planes to patches and back, with a method in between. */
#include "ops/camera/demosaic/bayer.h"
#include "ops/camera/demosaic/sites.h"

static const calo_demosaicer *const demosaicers[] = {
    [CALO_DEMOSAIC_BILINEAR] = &calo_bilinear, [CALO_DEMOSAIC_MALVAR] = &calo_malvar,
    [CALO_DEMOSAIC_AHD] = &calo_ahd,           [CALO_DEMOSAIC_RCD] = &calo_rcd,
    [CALO_DEMOSAIC_GBTF] = &calo_gbtf,         [CALO_DEMOSAIC_GUIDED] = &calo_guided,
    [CALO_DEMOSAIC_REFINED] = &calo_refined,   [CALO_DEMOSAIC_LEARNED] = &calo_learned,
};

/* One more than the reach, as an area is widened to whole 2x2 blocks. */
int calo_demosaic_halo(calo_demosaic_method method)
{
    return demosaicers[method]->reach + 1;
}

field calo_patch_field(const bayer_patch *patch)
{
    /* A margin is rounded up by a row, and the outer columns' neighbours spill into another. */
    const int spare = patch->halo + 2;
    field memory =
        calo_tile_alloc(patch->tile, patch->rows + 2 * spare, sizeof(float) * 2 * PATCH_PITCH);
    return memory + spare * 2 * PATCH_PITCH;
}

/* Errors in light show most in the dark, so a curve evens them out: a square root, but straight
 * where that is below about this, or noise would be bent with it. Tuned on photographs turned into
 * light, with a sensor's noise added. */
static const float toe_root = 0.03f;

VF_INLINE vf bend(vf light)
{
    return light / (vf_sqrt(vf_abs(light) + toe_root * toe_root) + toe_root);
}

VF_INLINE vf unbend(vf bent)
{
    return bent * (vf_abs(bent) + 2 * toe_root);
}

/* (0, 0) of `mosaic` is the patch's first site inside the halo. */
VF_INLINE vf measured(calo_plane mosaic, const bayer_patch *patch, site s)
{
    const float *from = calo_row(mosaic, s.top + s.y) + 2 * s.left - patch->halo;
    vf left = vf_load(from), right = vf_load(from + VF_LANES);
    return s.x ? vf_odd(left, right) : vf_even(left, right);
}

static void separate(calo_plane mosaic, bool curved, const bayer_patch *patch)
{
    EACH_SITE (s, patch, patch->halo) {
        vf samples = measured(mosaic, patch, s);
        samples = curved ? bend(samples) : samples;
        put(patch->mosaic, s, samples);
        put(patch->colour[colour_of(s)], s, samples);
    }
}

/* The measured samples are taken afresh, as the way through the curve rounds them. */
static void straighten(calo_plane mosaic, const bayer_patch *patch)
{
    EACH_SITE (s, patch, 0)
        for (int c = 0; c < 3; c++)
            put(patch->colour[c], s,
                c == colour_of(s) ? measured(mosaic, patch, s) : unbend(here(patch->colour[c], s)));
}

static void interleave(const bayer_patch *patch, field from, calo_plane to)
{
    for (int y = 0; y < to.height; y++)
        for (int x = 0; x < to.width; x += 2 * VF_LANES) {
            const site s = {(patch->halo + x) / 2, y, 0, 0};
            vf even = here(from, s), odd = along(from, s, across, 1);
            vf_put(to, x, y, vf_zip_low(even, odd));
            vf_put(to, x + VF_LANES, y, vf_zip_high(even, odd));
        }
}

/* Fills `part` of the block. `mosaic` has the same origin as the block. */
static void demosaic_patch(calo_tile *tile, calo_plane mosaic, calo_bayer bayer, calo_rect part,
                           const calo_block *block)
{
    const calo_demosaicer *method = demosaicers[bayer.method];
    const size_t mark = calo_tile_mark(tile);
    bayer_patch patch = {tile, part.width + 2 * method->reach, part.height, method->reach,
                         bayer.network};
    const bool curved = bayer.linear && method->perceptual;
    patch.mosaic = calo_patch_field(&patch);
    for (int c = 0; c < 3; c++)
        patch.colour[c] = calo_patch_field(&patch);
    separate(calo_plane_crop(mosaic, part), curved, &patch);
    method->run(&patch);
    if (curved)
        straighten(calo_plane_crop(mosaic, part), &patch);
    for (int c = 0; c < 3; c++)
        interleave(&patch, patch.colour[c], calo_plane_crop(block->colour[c], part));
    calo_tile_rewind(tile, mark);
}

calo_block calo_demosaic_tile(calo_tile *tile, calo_plane mosaic, calo_bayer bayer, calo_rect area)
{
    const int halo = calo_demosaic_halo(bayer.method);
    const int left = (area.x + (int)bayer.pattern) & 1, top = (area.y + (int)bayer.pattern / 2) & 1;
    const int width = (left + area.width + 1) & ~1, height = (top + area.height + 1) & ~1;
    const int widest = 2 * PATCH_PITCH - 2 * (halo - 1);

    /* Wider than need be, as a patch writes pairs of vectors from any even column. */
    calo_block block =
        calo_block_new(tile, (calo_rect){0, 0, width + 2 * CALO_MAX_LANES, height}, 3, false);
    mosaic = calo_plane_crop(mosaic, (calo_rect){halo - left, halo - top, width, height});
    for (int x = 0; x < width; x += widest)
        demosaic_patch(tile, mosaic, bayer, (calo_rect){x, 0, calo_mini(widest, width - x), height},
                       &block);

    block.area = area;
    for (int c = 0; c < 3; c++)
        block.colour[c] =
            calo_plane_crop(block.colour[c], (calo_rect){left, top, area.width, area.height});
    return block;
}
