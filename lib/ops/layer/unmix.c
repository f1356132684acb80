/* Germer, Uelwer, Conrad and Harmeling, "Fast multi-level foreground estimation" (2020). Each pixel
 * takes the front and back colours that mix to its own and lie nearest to its neighbours', most of
 * all to those across a change of alpha. A few sweeps at each size, from one pixel up, suffice.
 *
 * The paper sweeps in place; here a sweep reads only the one before, so tiles need just a halo. The
 * last sweep meets the mixing equation exactly, which leaves opaque pixels as they were. */
#include "ops/layer/unmix.h"

#include "math/planes.h"
#include "math/shrink.h"
#include "ops/layer/rgb.h"

enum {
    SWEEPS = 4,
    MOST_KEPT = 1 << 21, /* pixels of the largest size that is held whole */
    TILE_WIDTH = 112,
    TILE_HEIGHT = 48,
};

/* The pull towards a neighbour, and what a change of alpha adds to it. Tuned on synthetic hair. */
static const float evenness = 5e-3f, edge_weight = 0.1f;

/* Below this, alpha could round to zero in an 8-bit file while its colour stayed. */
static const float faintest = 0.6f / 255;

typedef struct layers {
    void *storage; /* for CALO_SCOPED */
    calo_plane front[3], back[3];
} layers;

typedef struct unmixing {
    const calo_image *picture, *alpha;
    layers coarse; /* `factor` times smaller; without storage at the smallest size */
    int factor;
    layers *found;            /* where the result goes, except at full size */
    const calo_image *cutout; /* where it goes then */
} unmixing;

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

/* The tile's colours, as tile planes. */
static layers separate(calo_tile *tile, const unmixing *job)
{
    const calo_rect area = calo_rect_grow(tile->area, SWEEPS);
    const calo_block block = calo_block_load(tile, (calo_view){job->picture}, area);
    const calo_plane alpha = load_grey(tile, job->alpha, area);
    layers found = {0};
    for (int c = 0; c < block.colours; c++) {
        found.front[c] = found.back[c] = block.colour[c];
        if (job->coarse.storage) {
            found.front[c] = enlarged(tile, job->coarse.front[c], job->factor, area);
            found.back[c] = enlarged(tile, job->coarse.back[c], job->factor, area);
        }
        for (int i = 0; i < SWEEPS; i++)
            sweep(tile, calo_plane_inset(block.colour[c], i), calo_plane_inset(alpha, i),
                  job->cutout && i == SWEEPS - 1, &found.front[c], &found.back[c]);
    }
    return found;
}

static void keep_tile(calo_tile *tile, const void *data)
{
    const unmixing *job = data;
    const layers found = separate(tile, job);
    for (int c = 0; c < calo_colours(job->picture); c++) {
        calo_plane_copy(found.front[c], calo_plane_crop(job->found->front[c], tile->area));
        calo_plane_copy(found.back[c], calo_plane_crop(job->found->back[c], tile->area));
    }
}

static void cut_tile(calo_tile *tile, const void *data)
{
    const unmixing *job = data;
    calo_block block = calo_block_load(tile, (calo_view){job->picture}, tile->area);
    const calo_plane alpha = load_grey(tile, job->alpha, tile->area);
    const bool coloured = job->cutout->channels > 1;
    if (coloured && has_fractions(alpha)) {
        const layers found = separate(tile, job);
        for (int c = 0; c < block.colours; c++)
            CALO_EACH_VECTOR (x, y, alpha)
                vf_put(block.colour[c], x, y,
                       vf_select(vf_at(alpha, x, y) < 1,
                                 vf_at_least(vf_at(found.front[c], x, y), 0),
                                 vf_at(block.colour[c], x, y)));
    }
    CALO_EACH_VECTOR (x, y, alpha) {
        vf cover = vf_at(alpha, x, y);
        if (block.alpha.data)
            cover *= vf_clamp(vf_at(block.alpha, x, y), 0, 1);
        vf_put(alpha, x, y, vf_keep(cover >= faintest, cover));
        for (int c = 0; c < block.colours; c++)
            vf_put(block.colour[c], x, y, vf_keep(cover >= faintest, vf_at(block.colour[c], x, y)));
    }
    block.alpha = alpha;
    if (coloured)
        calo_block_store(tile, (calo_view){job->cutout}, &block);
    else
        store_grey(tile, job->cutout, alpha);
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

/* Runs a job whose `coarse` is yet to be found. */
static calo_status unmix(calo_context *ctx, unmixing job)
{
    const int width = job.picture->width, height = job.picture->height;
    CALO_SCOPED layers coarse = {0};
    job.factor = calo_maxi(calo_shrink_factor(width, height, MOST_KEPT), 2);
    if ((width > 1 || height > 1) && (job.found || job.cutout->channels > 1)) {
        CALO_SCOPED calo_image *picture = NULL;
        CALO_SCOPED calo_image *alpha = NULL;
        CALO_TRY(calo_shrink(ctx, (calo_view){job.picture}, job.factor, &picture));
        CALO_TRY(calo_shrink(ctx, (calo_view){job.alpha}, job.factor, &alpha));
        CALO_TRY(allocate(ctx, picture, &coarse));
        CALO_TRY(unmix(ctx, (unmixing){picture, alpha, .found = &coarse}));
    }
    job.coarse = coarse;
    return calo_tiles(ctx, &(calo_job){width, height, job.found ? keep_tile : cut_tile, &job,
                                       TILE_WIDTH, TILE_HEIGHT, .progress = !job.found});
}

calo_status calo_unmix(calo_context *ctx, const calo_image *picture, const calo_image *alpha,
                       const calo_image *cutout)
{
    return unmix(ctx, (unmixing){picture, alpha, .cutout = cutout});
}
