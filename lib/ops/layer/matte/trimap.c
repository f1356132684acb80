/* Trimaps, scribbles and rough masks as people make them. */
#include "math/distance.h"
#include "ops/layer/matte/hints.h"
#include "ops/layer/tile.h"

/* Within this of 0 or 1, a sample passes for black or white. It allows for a JPEG's ringing. */
static const float nearly = 0.2f;

/* A stroke's red or green leads the other channels by this, also in a wide gamut. */
static const float vivid = 0.38f;

/* A pixel this far from the photograph's, in any channel, was painted and not just saved again. */
static const float repainted = 0.1f;

/* In pixels, to either side. */
enum {
    RINGING = 12,   /* how far a JPEG's reaches */
    RIDGE_STEP = 2, /* how far a ridge of the distance is sought */
};

typedef struct hinting {
    const calo_image *hint, *trimap, *picture;
    bool on_photograph;
    calo_plane distance;
    float band;
} hinting;

static calo_status fill(calo_context *ctx, void (*run)(calo_tile *, const void *),
                        const hinting *job)
{
    return calo_tiles(ctx, &(calo_job){job->trimap->width, job->trimap->height, run, job});
}

static void from_greys(calo_tile *tile, const void *data)
{
    const hinting *job = data;
    const calo_plane greys = load_grey(tile, job->hint, tile->area);
    CALO_EACH_VECTOR (x, y, greys) {
        const vf grey = vf_at(greys, x, y);
        vf_put(greys, x, y, vf_trimap(grey > 1 - nearly, grey < nearly));
    }
    store_grey(tile, job->trimap, greys);
}

calo_status calo_trimap_from_greys(calo_context *ctx, const calo_image *greys,
                                   const calo_image *trimap)
{
    return fill(ctx, from_greys, &(hinting){greys, trimap});
}

/* In the channel that changed most. */
VF_INLINE vf change_between(rgb a, rgb b)
{
    const rgb apart = rgb_minus(a, b);
    return vf_max(vf_abs(apart.c[0]), vf_max(vf_abs(apart.c[1]), vf_abs(apart.c[2])));
}

/* Counts the opaque pixels that are as in the photograph. */
static void count_unpainted(calo_tile *tile, const void *data)
{
    const hinting *job = data;
    const calo_block paint = calo_block_load(tile, (calo_view){job->hint}, tile->area);
    const calo_block photo = calo_block_load(tile, (calo_view){job->picture}, tile->area);
    vf same = {0};
    CALO_EACH_VECTOR (x, y, paint.area) {
        vi shows = change_between(rgb_at(&paint, x, y), rgb_at(&photo, x, y)) <= repainted;
        if (paint.alpha.data)
            shows &= vf_at(paint.alpha, x, y) > 0.5f;
        same += vf_tally(shows, paint.area.width - x);
    }
    tile->sums[0] = vf_sum(same);
}

/* Positive where the tile was painted on. Ringing beside a white stroke can pass for black or red,
 * so a change must also be at least half of the largest one near it. */
static calo_plane find_repainted(calo_tile *tile, const hinting *job)
{
    const calo_rect around = calo_rect_grow(tile->area, RINGING);
    const calo_block paint = calo_block_load(tile, (calo_view){job->hint}, around);
    const calo_block photo = calo_block_load(tile, (calo_view){job->picture}, around);
    const calo_plane change = paint.colour[0];
    CALO_EACH_VECTOR (x, y, around)
        vf_put(change, x, y, change_between(rgb_at(&paint, x, y), rgb_at(&photo, x, y)));
    const calo_plane across = calo_tile_plane(tile, tile->area.width, around.height);
    CALO_EACH_VECTOR (x, y, across) {
        vf largest = {0};
        for (int i = 0; i <= 2 * RINGING; i++)
            largest = vf_max(vf_at(change, x + i, y), largest);
        vf_put(across, x, y, largest);
    }
    const calo_plane margin = calo_tile_plane(tile, tile->area.width, tile->area.height);
    CALO_EACH_VECTOR (x, y, margin) {
        vf largest = vf_splat(2 * repainted);
        for (int j = 0; j <= 2 * RINGING; j++)
            largest = vf_max(vf_at(across, x, y + j), largest);
        vf_put(margin, x, y, vf_at(change, x + RINGING, y + RINGING) - largest / 2);
    }
    return margin;
}

static void from_scribbles(calo_tile *tile, const void *data)
{
    const hinting *job = data;
    const calo_block paint = calo_block_load(tile, (calo_view){job->hint}, tile->area);
    const calo_plane changed = job->on_photograph ? find_repainted(tile, job) : (calo_plane){0};
    CALO_EACH_VECTOR (x, y, paint.area) {
        const rgb pixel = rgb_at(&paint, x, y);
        const vf red = pixel.c[0], green = pixel.c[1], blue = pixel.c[2];
        const vi white = rgb_lowest(pixel) > 1 - nearly;
        const vi black = rgb_highest(pixel) < nearly;
        vi painted = changed.data ? vf_at(changed, x, y) > 0 : ~(vi){0};
        if (paint.alpha.data)
            painted &= vf_at(paint.alpha, x, y) > 0.5f;
        vf_put(paint.colour[0], x, y,
               vf_trimap(painted & (white | (green - vf_max(red, blue) > vivid)),
                         painted & (black | (red - vf_max(green, blue) > vivid))));
    }
    store_grey(tile, job->trimap, paint.colour[0]);
}

calo_status calo_trimap_from_scribbles(calo_context *ctx, const calo_image *scribbles,
                                       const calo_image *picture, const calo_image *trimap)
{
    const int width = trimap->width, height = trimap->height;
    hinting job = {scribbles, trimap, picture};
    double unpainted;
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, count_unpainted, &job, .sums = &unpainted,
                                         .sum_count = 1}));
    job.on_photograph = unpainted > 0.5 * width * height;
    return calo_tiles(ctx, &(calo_job){width, height, from_scribbles, &job, 256, 128});
}

/* A limb or a gap that is narrower than the band keeps its middle line, where the distance has a
 * ridge; or nothing would say which side it is on. */
static void from_mask(calo_tile *tile, const void *data)
{
    const hinting *job = data;
    const int s = RIDGE_STEP;
    const calo_plane mask = load_grey(tile, job->hint, tile->area);
    const calo_plane distance =
        calo_tile_window(tile, job->distance, calo_rect_grow(tile->area, s), CALO_REPEAT);
    CALO_EACH_VECTOR (x, y, mask) {
        const vf depth = vf_abs(vf_at(distance, x + s, y + s)), cover = vf_at(mask, x, y);
        const vf across = vf_abs(vf_at(distance, x, y + s) + vf_at(distance, x + 2 * s, y + s));
        const vf down = vf_abs(vf_at(distance, x + s, y) + vf_at(distance, x + s, y + 2 * s));
        /* Across a straight limb the bend is 1.41 steps or more; along a right angle's it is 1. */
        const vi ridge = 2 * depth - vf_min(across, down) > 1.2f * (float)s;
        const vi deep = (depth >= job->band) | (ridge & (depth >= job->band / 4));
        vf_put(mask, x, y, vf_trimap(deep & (cover >= 0.5f), deep & (cover < 0.5f)));
    }
    store_grey(tile, job->trimap, mask);
}

/* The band is narrowed if it would swallow all of one side. */
calo_status calo_trimap_from_mask(calo_context *ctx, const calo_image *mask, float band,
                                  const calo_image *trimap)
{
    CALO_SCOPED calo_plane distance = {0};
    CALO_TRY(calo_signed_distance(ctx, mask, band + RIDGE_STEP + 1, &distance));
    for (hinting job = {mask, trimap, .distance = distance, .band = band};;) {
        calo_trimap_counts counts;
        CALO_TRY(fill(ctx, from_mask, &job));
        CALO_TRY(calo_trimap_count(ctx, trimap, &counts));
        if ((counts.front > 0 && counts.back > 0) || counts.unknown == 0 || job.band == 0)
            return CALO_OK;
        job.band = floorf(job.band / 2);
    }
}

static void overlay_tile(calo_tile *tile, const void *data)
{
    const hinting *job = data;
    const calo_plane strokes = load_grey(tile, job->hint, tile->area);
    const calo_plane under = load_grey(tile, job->trimap, tile->area);
    CALO_EACH_VECTOR (x, y, under) {
        const vf stroke = vf_at(strokes, x, y);
        vf_put(under, x, y, vf_select(vf_is_fraction(stroke), vf_at(under, x, y), stroke));
    }
    store_grey(tile, job->trimap, under);
}

calo_status calo_trimap_overlay(calo_context *ctx, const calo_image *strokes,
                                const calo_image *trimap)
{
    return fill(ctx, overlay_tile, &(hinting){strokes, trimap});
}

static void count_tile(calo_tile *tile, const void *trimap)
{
    const calo_plane given = load_grey(tile, trimap, tile->area);
    for (int side = 0; side < 2; side++) {
        vf count = {0};
        CALO_EACH_VECTOR (x, y, given)
            count += vf_tally(vf_at(given, x, y) == (float)side, given.width - x);
        tile->sums[side] = vf_sum(count);
    }
}

calo_status calo_trimap_count(calo_context *ctx, const calo_image *trimap,
                              calo_trimap_counts *counts)
{
    double known[2];
    CALO_TRY(calo_tiles(ctx, &(calo_job){trimap->width, trimap->height, count_tile, trimap,
                                         .sums = known, .sum_count = 2}));
    const double all = (double)trimap->width * trimap->height;
    *counts = (calo_trimap_counts){known[0], known[1], all - known[0] - known[1]};
    return CALO_OK;
}
