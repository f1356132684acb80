/* Layered depth of field, as in Ikoma et al., "Depth from defocus with learned optics for imaging
 * and occlusion-aware depth estimation" (2021).
 *
 * Each layer is blurred alone, and divided by the blur of its own share plus that of all behind it.
 * That continues it under nearer things, so a sharp subject leaves no halo. Two departures: a pixel
 * is shared between the two layers around its radius, so slopes show no steps; and what a blurred
 * foreground uncovers, which the paper leaves out, is the blur of what lies behind it. */
#include "ops/depth/defocus/layers.h"
#include "math/shrink.h"
#include "math/totals.h"

#include <stdlib.h>

/* A layer is not continued from less than this share of the aperture. */
static const float least_share = 0.05f;

/* A surface's own rear layer lies behind its front one, and is no background. So the farthest layer
 * says what is hidden, as soon as it has this opacity. */
static const float firm_opacity = 0.125f;

/* Shrinking and enlarging blur as much as a disc with this square of a radius, in samples. */
static const float resampling_blur = 1.2f;

enum {
    ROWS = 4 /* blurred at once, to keep the multipliers busy */
};

/* In the samples of a band. */
static float radius_of(int layer, int factor)
{
    const int beyond = abs(layer) - CALO_EVEN_LAYERS;
    if (beyond <= 0)
        return (float)layer;
    const float radius =
        CALO_EVEN_LAYERS * exp2f((float)beyond / CALO_LAYERS_PER_OCTAVE) / (float)factor;
    return copysignf(sqrtf(radius * radius - resampling_blur), (float)layer);
}

/* A band spans an octave of radii, 9 to 16 samples: fewer would give a polygon ragged sides. The
 * first bands, whose samples cost the most, make do with less. */
static int outermost_layer(int band)
{
    return CALO_EVEN_LAYERS + CALO_LAYERS_PER_OCTAVE * band + calo_mini(4 * band, 10);
}

calo_band calo_band_at(int index, calo_aperture aperture)
{
    const int level = abs(index), outer = outermost_layer(level);
    const int inner = level ? outermost_layer(level - 1) + 1 : -outer;
    return (calo_band){index < 0 ? -outer : inner, index < 0 ? -inner : outer, 1 << level,
                       calo_aperture_reach(aperture, radius_of(outer, 1 << level))};
}

calo_sheets calo_tile_sheets(calo_tile *tile, int count, int width, int height)
{
    calo_sheets sheets = {count};
    for (int i = 0; i < calo_sheet_count(&sheets); i++)
        sheets.plane[i] = calo_tile_plane(tile, width, height);
    return sheets;
}

/* How much of a pixel at `layer` belongs behind layer `front`. */
VF_INLINE vf share_behind(vf layer, int front)
{
    return vf_clamp(layer - (float)front, 0, 1);
}

static void shrink_product(calo_tile *tile, calo_plane share, calo_plane values, int factor,
                           calo_plane small)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_plane product =
        factor == 1 ? small : calo_tile_plane(tile, share.width, share.height);
    CALO_EACH_VECTOR (x, y, share)
        vf_put(product, x, y, vf_at(share, x, y) * vf_at(values, x, y));
    if (factor > 1)
        calo_shrink_plane(tile, product, factor, small);
    calo_tile_rewind(tile, mark);
}

static void gather_set(calo_tile *tile, calo_plane share, const calo_block *light, int factor,
                       const calo_plane set[], int count)
{
    if (calo_plane_range(share).high == 0) {
        for (int i = 0; i < count; i++)
            calo_plane_fill(set[i], 0);
        return;
    }
    calo_shrink_plane(tile, share, factor, set[0]);
    for (int i = 1; i < count; i++)
        shrink_product(tile, share, *calo_block_channel(light, i - 1), factor, set[i]);
}

void calo_band_gather(calo_tile *tile, calo_band band, const calo_block *light, calo_plane layer,
                      const calo_sheets *sheets)
{
    const size_t mark = calo_tile_mark(tile);
    const int count = sheets->count;
    const calo_plane own = calo_tile_plane(tile, layer.width, layer.height);
    const calo_plane other = calo_tile_plane(tile, layer.width, layer.height);
    CALO_EACH_VECTOR (x, y, layer) {
        const vf behind = share_behind(vf_at(layer, x, y), band.last);
        vf_put(own, x, y, share_behind(vf_at(layer, x, y), band.first - 1) - behind);
        vf_put(other, x, y, behind);
    }
    gather_set(tile, own, light, band.factor, sheets->plane, count);
    gather_set(tile, other, light, band.factor, sheets->plane + count, count);
    CALO_EACH_VECTOR (x, y, layer)
        vf_put(other, x, y, vf_clamp(vf_at(layer, x, y), (float)band.first, (float)band.last));
    shrink_product(tile, own, other, band.factor, sheets->plane[2 * count]);
    calo_tile_rewind(tile, mark);
}

/* Each sample's mean layer, and the range of those that are in the band at all. */
static calo_range find_layers(calo_band band, const calo_sheets *sheets, calo_plane layer)
{
    vf low = vf_splat(INFINITY), high = -low;
    CALO_EACH_VECTOR (x, y, layer) {
        const vf share = vf_at(sheets->plane[0], x, y);
        const vf mean = vf_clamp(vf_at(sheets->plane[2 * sheets->count], x, y) / share,
                                 (float)band.first, (float)band.last);
        const vi present = (share > 0) & vf_first(layer.width - x);
        low = vf_select(present, vf_min(low, mean), low);
        high = vf_select(present, vf_max(high, mean), high);
        vf_put(layer, x, y, mean);
    }
    return (calo_range){vf_least(low), vf_greatest(high)};
}

/* Parts a band's sheets into the set of one layer and the set behind it, up to plane `end`. */
static void cut(const calo_sheets *band, calo_plane layer, int index, int end,
                const calo_sheets *parts)
{
    const int count = band->count;
    CALO_EACH_VECTOR (x, y, layer) {
        const vf behind = share_behind(vf_at(layer, x, y), index);
        const vf own = share_behind(vf_at(layer, x, y), index - 1) - behind;
        for (int i = 0; i < count; i++)
            vf_put(parts->plane[i], x, y, own * vf_at(band->plane[i], x, y));
        for (int i = count; i < end; i++)
            vf_put(parts->plane[i], x, y,
                   behind * vf_at(band->plane[i - count], x, y) + vf_at(band->plane[i], x, y));
    }
}

typedef struct kernel {
    const calo_tap *taps;
    int count, margin; /* by which the source is larger than the result */
} kernel;

/* A column of vectors. Rows past the bottom repeat the last. */
VF_INLINE void blur_rows(const kernel *k, calo_plane from, int x, const int rows[ROWS],
                         vf sums[ROWS])
{
    const float *centre[ROWS];
    vf sum[ROWS] = {0};
    for (int j = 0; j < ROWS; j++)
        centre[j] = calo_row(from, rows[j] + k->margin) + x + k->margin;
    for (const calo_tap *tap = k->taps; tap < k->taps + k->count; tap++) {
        const ptrdiff_t offset = tap->y * from.stride + tap->x;
#pragma GCC unroll 4
        for (int j = 0; j < ROWS; j++)
            sum[j] += tap->weight * vf_load(centre[j] + offset);
    }
    memcpy(sums, sum, sizeof sum);
}

/* Puts a vector of pixels behind a view. `back` is laid out like its planes. */
VF_INLINE void put_behind(const calo_sheets *view, int x, int y, const vf back[], bool hides)
{
    const int count = view->count;
    const vf clear = 1 - vf_at(view->plane[0], x, y);
    for (int i = 0; i < count; i++)
        vf_put(view->plane[i], x, y, vf_at(view->plane[i], x, y) + clear * back[i]);
    for (int i = count; hides && i <= 2 * count; i++)
        vf_put(view->plane[i], x, y, back[i] + (1 - back[2 * count]) * vf_at(view->plane[i], x, y));
}

void calo_view_add(const calo_sheets *view, const calo_sheets *back)
{
    const bool hides = back->plane[back->count].data;
    const int end = hides ? calo_sheet_count(back) : back->count;
    CALO_EACH_VECTOR (x, y, view->plane[0]) {
        vf samples[CALO_COUNT(back->plane)] = {0};
        for (int i = 0; i < end; i++)
            samples[i] = vf_at(back->plane[i], x, y);
        put_behind(view, x, y, samples, hides);
    }
}

/* The same for one layer, from row `j` of the blurs of its parts. */
VF_INLINE void put_layer_behind(const calo_sheets *view, int x, int y, vf blurs[][ROWS], int j,
                                bool hides)
{
    const int count = view->count;
    const vf scale = 1 / vf_at_least(blurs[0][j] + blurs[count][j], least_share);
    const vf firmness = vf_min(blurs[0][j] * scale / firm_opacity, vf_splat(1));
    vf back[CALO_COUNT(view->plane)];
    for (int i = 0; i < count; i++) {
        back[i] = blurs[i][j] * scale;
        back[count + i] = hides ? blurs[count + i][j] * firmness : (vf){0};
    }
    back[2 * count] = firmness;
    put_behind(view, x, y, back, hides);
}

static void blur_layer(const kernel *k, const calo_sheets *parts, int end, const calo_sheets *view)
{
    const int width = view->plane[0].width, height = view->plane[0].height;
    vf blurs[2 * CALO_MAX_SET][ROWS] = {0};
    for (int y = 0; y < height; y += ROWS)
        for (int x = 0; x < width; x += VF_LANES) {
            int rows[ROWS];
            vi reached = {0};
            for (int j = 0; j < ROWS; j++)
                rows[j] = calo_mini(y + j, height - 1);
            blur_rows(k, parts->plane[0], x, rows, blurs[0]);
            for (int j = 0; j < ROWS; j++)
                reached |= blurs[0][j] > 0;
            if (!vf_any(reached & vf_first(width - x)))
                continue;
            for (int i = 1; i < end; i++)
                blur_rows(k, parts->plane[i], x, rows, blurs[i]);
            for (int j = 0; j < ROWS && y + j < height; j++)
                put_layer_behind(view, x, y + j, blurs, j, end == 2 * view->count);
        }
}

bool calo_band_blur(calo_tile *tile, calo_band band, calo_aperture aperture,
                    const calo_sheets *sheets, const calo_sheets *view)
{
    const size_t mark = calo_tile_mark(tile);
    const int count = sheets->count, side = 2 * band.reach + 1;
    const calo_sheets parts =
        calo_tile_sheets(tile, count, sheets->plane[0].width, sheets->plane[0].height);
    const calo_plane layer = parts.plane[2 * count];
    calo_tap *taps = calo_tile_alloc(tile, (size_t)side * side, sizeof *taps);
    const calo_range range = find_layers(band, sheets, layer);
    const bool present = range.low <= range.high;
    for (int index = band.first; present && index <= band.last; index++) {
        if ((float)index <= range.low - 1 || (float)index >= range.high + 1)
            continue;
        /* Behind the focus, farther layers spread wider, and so fill in for themselves. */
        const int end = index < 0 ? 2 * count : count + 1;
        const kernel k = {taps, calo_aperture_taps(aperture, radius_of(index, band.factor), taps),
                          band.reach};
        cut(sheets, layer, index, end, &parts);
        blur_layer(&k, &parts, end, view);
    }
    calo_tile_rewind(tile, mark);
    return present;
}
