/* Germer, Uelwer, Conrad and Harmeling, "Fast multi-level foreground estimation" (2020). Each pixel
 * takes the front and back colours that mix to its own and lie nearest to its neighbours', most of
 * all to those across a change of alpha. A few sweeps at each size, from one pixel up, suffice.
 *
 * The paper sweeps in place; here a sweep reads only the one before, so tiles need just a halo. The
 * last sweep meets the mixing equation exactly, which leaves opaque pixels as they were. */
#include "ops/layer/unmix.h"

#include "math/planes.h"
#include "math/shrink.h"
#include "math/totals.h"
#include "ops/layer/tile.h"

enum {
    SWEEPS = 4,
    MOST_KEPT = 1 << 21, /* pixels of the largest size that is held whole */
};

/* The pull towards a neighbour, and what a change of alpha adds to it. Tuned on synthetic hair. */
static const float evenness = 5e-3f, edge_weight = 0.1f;

/* Below this, alpha could round to zero in an 8-bit file while its colour stayed. */
static const float faintest = 0.6f / 255;

typedef struct layers {
    void *storage; /* for CALO_SCOPED */
    calo_plane front[3], back[3];
} layers;

/* One size, with all that it takes from the smaller ones. */
struct calo_unmixed {
    calo_image *picture, *alpha;
    layers coarse; /* `factor` times smaller; without storage at the smallest size */
    int factor;
};

/* Replaces one channel's planes by ones that lack their rim. The others are of the old size. */
static void sweep(calo_tile *tile, calo_plane colour, calo_plane alpha, bool exact,
                  calo_plane *front, calo_plane *back)
{
    const calo_plane new_front = calo_tile_plane(tile, front->width - 2, front->height - 2);
    const calo_plane new_back = calo_tile_plane(tile, front->width - 2, front->height - 2);
    CALO_EACH_VECTOR (x, y, new_front) {
        const vf a = vf_at(alpha, x + 1, y + 1);
        vf total = {0}, f = {0}, b = {0};
        for (int n = 1; n < 9; n += 2) {
            const int i = x + n % 3, j = y + n / 3;
            const vf weight = evenness + edge_weight * vf_abs(vf_at(alpha, i, j) - a);
            total += weight;
            f += weight * vf_at(*front, i, j);
            b += weight * vf_at(*back, i, j);
        }
        f /= total;
        b /= total;
        const vf miss = vf_at(colour, x + 1, y + 1) - vf_lerp(b, f, a);
        const vf share = miss / (a * a + (1 - a) * (1 - a) + (exact ? (vf){0} : total));
        vf_put(new_front, x, y, f + a * share);
        vf_put(new_back, x, y, b + (1 - a) * share);
    }
    *front = new_front;
    *back = new_back;
}

/* An area that may overhang the picture by the halo. */
static calo_plane enlarged(calo_tile *tile, calo_plane small, int factor, calo_rect area)
{
    const int left = area.x / factor - 2, top = area.y / factor - 2;
    const calo_rect source = {left, top, area.width / factor + 6, area.height / factor + 6};
    return calo_enlarged(
        tile, calo_tile_window(tile, small, source, CALO_REPEAT), factor,
        (calo_rect){area.x - left * factor, area.y - top * factor, area.width, area.height});
}

/* The colours of an area, as tile planes. */
static layers separate(calo_tile *tile, const calo_unmixed *size, calo_rect area, bool exact)
{
    area = calo_rect_grow(area, SWEEPS);
    const calo_block block = calo_block_load(tile, (calo_view){size->picture}, area);
    const calo_plane alpha = load_grey(tile, size->alpha, area);
    layers found = {0};
    for (int c = 0; c < block.colours; c++) {
        found.front[c] = found.back[c] = block.colour[c];
        if (size->coarse.storage) {
            found.front[c] = enlarged(tile, size->coarse.front[c], size->factor, area);
            found.back[c] = enlarged(tile, size->coarse.back[c], size->factor, area);
        }
        for (int i = 0; i < SWEEPS; i++)
            sweep(tile, calo_plane_inset(block.colour[c], i), calo_plane_inset(alpha, i),
                  exact && i == SWEEPS - 1, &found.front[c], &found.back[c]);
    }
    return found;
}

/* The smaller sizes. */

typedef struct keeping {
    const calo_unmixed *size;
    layers found;
    bool serves_full_size; /* which looks only at the surroundings of its mixed pixels */
} keeping;

/* The full size reaches SWEEPS pixels from them, which with the enlarging is no more of these. */
static bool is_near_mixed(calo_tile *tile, const calo_image *alpha)
{
    const float opaque = 1 - 1e-6f; /* allows for the rounding of a mean */
    const calo_range range =
        calo_plane_range(load_grey(tile, alpha, calo_rect_grow(tile->area, SWEEPS)));
    return range.high > 0 && range.low < opaque;
}

static layers unseparated(calo_tile *tile, const calo_image *picture)
{
    const calo_block block = calo_block_load(tile, (calo_view){picture}, tile->area);
    layers same = {0};
    for (int c = 0; c < block.colours; c++)
        same.front[c] = same.back[c] = block.colour[c];
    return same;
}

static void keep_tile(calo_tile *tile, const void *data)
{
    const keeping *job = data;
    const layers found = !job->serves_full_size || is_near_mixed(tile, job->size->alpha)
                             ? separate(tile, job->size, tile->area, false)
                             : unseparated(tile, job->size->picture);
    for (int c = 0; c < calo_colours(job->size->picture); c++) {
        calo_plane_copy(found.front[c], calo_plane_crop(job->found.front[c], tile->area));
        calo_plane_copy(found.back[c], calo_plane_crop(job->found.back[c], tile->area));
    }
}

static calo_status allocate(calo_context *ctx, const calo_image *picture, layers *made)
{
    const int colours = calo_colours(picture);
    calo_planes planes;
    CALO_TRY(calo_planes_new(ctx, picture->width, picture->height, 2 * colours, &planes));
    made->storage = planes.storage;
    for (int c = 0; c < colours; c++) {
        made->front[c] = calo_planes_take(&planes);
        made->back[c] = calo_planes_take(&planes);
    }
    return CALO_OK;
}

static calo_status each_tile(calo_context *ctx, const calo_image *picture,
                             void (*run)(calo_tile *, const void *), const void *data,
                             bool progress)
{
    return calo_tiles(ctx,
                      &(calo_job){picture->width, picture->height, run, data, CALO_UNMIX_TILE_WIDTH,
                                  CALO_UNMIX_TILE_HEIGHT, .progress = progress});
}

static void destroy_size(void *object)
{
    const calo_unmixed *size = object;
    calo_release(size->picture);
    calo_release(size->alpha);
    calo_release(size->coarse.storage);
}

/* Sets `coarse` and `factor`. */
static calo_status find_coarse(calo_context *ctx, calo_unmixed *size, bool is_full)
{
    const int width = size->picture->width, height = size->picture->height;
    if (width == 1 && height == 1)
        return CALO_OK;
    size->factor = calo_maxi(calo_shrink_factor(width, height, MOST_KEPT), 2);
    CALO_SCOPED calo_unmixed *smaller = calo_alloc_object(ctx, sizeof *smaller, destroy_size);
    if (!smaller)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_shrink(ctx, (calo_view){size->picture}, size->factor, &smaller->picture));
    CALO_TRY(calo_shrink(ctx, (calo_view){size->alpha}, size->factor, &smaller->alpha));
    CALO_TRY(find_coarse(ctx, smaller, false));
    CALO_TRY(allocate(ctx, smaller->picture, &size->coarse));
    return each_tile(ctx, smaller->picture, keep_tile, &(keeping){smaller, size->coarse, is_full},
                     false);
}

calo_status calo_unmixed_new(calo_context *ctx, const calo_image *picture, const calo_image *alpha,
                             calo_unmixed **unmixed)
{
    CALO_SCOPED calo_unmixed *made = calo_alloc_object(ctx, sizeof *made, destroy_size);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_image_share(ctx, picture, &made->picture));
    CALO_TRY(calo_image_share(ctx, alpha, &made->alpha));
    CALO_TRY(find_coarse(ctx, made, true));
    *unmixed = CALO_TAKE(made);
    return CALO_OK;
}

/* The full size. */

/* Multiplies `alpha` by the picture's own, if it has one, and clears what is too faint. */
static void settle_alpha(calo_plane alpha, calo_plane own)
{
    CALO_EACH_VECTOR (x, y, alpha) {
        vf cover = vf_at(alpha, x, y);
        if (own.data)
            cover *= vf_clamp(vf_at(own, x, y), 0, 1);
        vf_put(alpha, x, y, vf_keep(cover >= faintest, cover));
    }
}

calo_block calo_unmixed_load(calo_tile *tile, const calo_unmixed *unmixed, calo_rect area)
{
    const calo_plane alpha = load_grey(tile, unmixed->alpha, area);
    const calo_range range = calo_plane_range(alpha);
    if (range.high <= 0) {
        calo_plane_fill(alpha, 0);
        return (calo_block){area, calo_colours(unmixed->picture), {alpha, alpha, alpha}, alpha};
    }
    calo_block block = calo_block_load(tile, (calo_view){unmixed->picture}, area);
    if (range.low < 1 && has_fractions(alpha)) {
        const layers found = separate(tile, unmixed, area, true);
        for (int c = 0; c < block.colours; c++)
            CALO_EACH_VECTOR (x, y, alpha)
                vf_put(block.colour[c], x, y,
                       vf_select(vf_at(alpha, x, y) < 1,
                                 vf_at_least(vf_at(found.front[c], x, y), 0),
                                 vf_at(block.colour[c], x, y)));
    }
    if (range.low < 1 || block.alpha.data) {
        settle_alpha(alpha, block.alpha);
        for (int c = 0; c < block.colours; c++)
            CALO_EACH_VECTOR (x, y, alpha)
                vf_put(block.colour[c], x, y,
                       vf_keep(vf_at(alpha, x, y) > 0, vf_at(block.colour[c], x, y)));
    }
    block.alpha = alpha;
    return block;
}

typedef struct cutting {
    const calo_image *picture, *alpha, *cutout;
    const calo_unmixed *unmixed;
} cutting;

static void cut_tile(calo_tile *tile, const void *data)
{
    const cutting *job = data;
    const calo_block block = calo_unmixed_load(tile, job->unmixed, tile->area);
    calo_block_store(tile, (calo_view){job->cutout}, &block);
}

static void cut_alpha_tile(calo_tile *tile, const void *data)
{
    const cutting *job = data;
    const calo_plane alpha = load_grey(tile, job->alpha, tile->area);
    settle_alpha(alpha, calo_block_load(tile, (calo_view){job->picture}, tile->area).alpha);
    store_grey(tile, job->cutout, alpha);
}

calo_status calo_unmix(calo_context *ctx, const calo_image *picture, const calo_image *alpha,
                       const calo_image *cutout)
{
    CALO_SCOPED calo_unmixed *unmixed = NULL;
    if (cutout->channels > 1)
        CALO_TRY(calo_unmixed_new(ctx, picture, alpha, &unmixed));
    return each_tile(ctx, picture, unmixed ? cut_tile : cut_alpha_tile,
                     &(cutting){picture, alpha, cutout, unmixed}, true);
}
