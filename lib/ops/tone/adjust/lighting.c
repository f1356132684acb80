/* Shadows and highlights: a gain that follows the lighting around a pixel rather than the pixel, so
 * that detail keeps its contrast.
 *
 * The detail is that of the unnormalised bilateral filter (Aubry, Paris, Hasinoff, Kautz and
 * Durand, "Fast local Laplacian filters", 2014): the mean of a pixel's differences from its
 * surroundings, where large ones count for nothing. A strong edge therefore leaves no halo. The
 * surroundings are a sum of Gaussians, so what a weak edge leaves has no outline. As in Chen, Paris
 * and Durand's bilateral grid (2007), it is all worked out for a ladder of brightnesses at a few
 * places, between which each pixel interpolates.
 *
 * The constants were set by eye, on backlit photographs and on steps of every height. */
#include "math/planes.h"
#include "ops/tone/adjust/pixels.h"

enum {
    LONGER_SIDE = 64, /* of the grid */
    RUNGS_PER_STOP = 2,
    LOWEST_STOP = -12,
    RUNGS = 24 * RUNGS_PER_STOP + 1,
    DETAIL_RUNGS = 4 * RUNGS_PER_STOP, /* no larger difference has any weight to speak of */
};

/* The Gaussians' sigmas, as shares of the longer side. */
static const float reaches[] = {0.015f, 0.04f, 0.12f};

/* The sigma of the differences that are detail, in stops. */
static const float detail_stops = 1;

/* In stops from white. Full shadows lift by `most_lift` at the end of their range; full highlights
 * lift by a share of the height above their knee. The gain never falls by more than about 0.65
 * stops a stop, so that tones keep their order even in the middle of an edge. */
static const float shadows_start = -1.5f, shadows_end = -7.5f, most_lift = 2.5f;
static const float highlights_knee = -2.5f, knee_width = 2, highlights_slope = 0.55f;

/* Within this many stops of a display picture's white, darkening fades, or white would go grey. */
static const float white_guard = 1.5f;

/* Luminance alone would take a deep blue or red for a shadow, and clip it. */
VF_INLINE vf rung_of(rgb p, const calo_luminance *luminance)
{
    const vf brightness = 0.5f * (rgb_weighted(p, luminance->weight) + rgb_highest(p));
    return vf_clamp((vf_log2(vf_at_least(brightness, 0)) - LOWEST_STOP) * RUNGS_PER_STOP, 0,
                    RUNGS - 1.001f);
}

/* How many pixels of each brightness there are at each place. */
typedef struct census {
    calo_planes planes; /* for CALO_SCOPED */
    calo_plane count[RUNGS], blurred[RUNGS];
    bool used[RUNGS];
} census;

static calo_status census_new(calo_context *ctx, int width, int height, census *counts)
{
    CALO_TRY(calo_planes_zeroed(ctx, width, height, 2 * RUNGS, &counts->planes));
    for (int rung = 0; rung < RUNGS; rung++) {
        counts->count[rung] = calo_planes_take(&counts->planes);
        counts->blurred[rung] = calo_planes_take(&counts->planes);
    }
    return CALO_OK;
}

static void count_pixels(const calo_adjustment *plan, const calo_image *survey, census *counts)
{
    const int size = calo_survey_size(survey);
    const int64_t width = counts->count->width, height = counts->count->height;
    for (int first = 0; first < size; first += VF_LANES) {
        const vi index = 4 * vf_truncate(vf_min(vf_iota(), vf_splat((float)(size - 1 - first))));
        const float *from = calo_survey_pixel(survey, first);
        const rgb p = {vf_gather(from, index), vf_gather(from + 1, index),
                       vf_gather(from + 2, index)};
        const vf rungs = rung_of(p, &plan->luminance);
        for (int i = first; i < calo_mini(first + VF_LANES, size); i++) {
            const int x = (int)(i % survey->width * width / survey->width),
                      y = (int)(i / survey->width * height / survey->height);
            const int rung = (int)rungs[i - first];
            const float part = rungs[i - first] - (float)rung;
            const float weight = calo_clampf(calo_survey_pixel(survey, i)[3], 0, 1);
            calo_row(counts->count[rung], y)[x] += weight * (1 - part);
            calo_row(counts->count[rung + 1], y)[x] += weight * part;
            counts->used[rung] = counts->used[rung + 1] = true;
        }
    }
}

/* Adds up the Gaussians in `count`. Each is a further blur of the one before. */
static calo_status spread_rung(calo_context *ctx, int rung, void *data)
{
    const census *counts = data;
    const calo_plane sum = counts->count[rung], blurred = counts->blurred[rung];
    const float side = (float)calo_maxi(sum.width, sum.height);
    for (int i = 0; i < CALO_COUNT(reaches) && counts->used[rung]; i++) {
        const float before = i ? reaches[i - 1] : 0;
        const float sigma = side * sqrtf(reaches[i] * reaches[i] - before * before);
        CALO_TRY(calo_blur_plane(ctx, i ? blurred : sum, sigma, blurred));
        CALO_EACH_VECTOR (x, y, sum)
            vf_put(sum, x, y, vf_at(blurred, x, y) + (i ? vf_at(sum, x, y) : vf_splat(0)));
    }
    return CALO_OK;
}

/* All in stops. */
VF_INLINE vf gain_for(const calo_adjustment *plan, vf lighting)
{
    const vf height = lighting - highlights_knee;
    const vf bend = vf_clamp(height + knee_width / 2, 0, knee_width);
    const vf above = vf_max(height, bend * bend / (2 * knee_width));
    return (float)plan->params.shadows * most_lift *
               vf_smoothstep(lighting, shadows_start, shadows_end) +
           (float)plan->params.highlights * highlights_slope * above;
}

/* A lift eases off below white, and the picture's own white ends no lower than white. */
VF_INLINE vf within_display(const calo_adjustment *plan, float stops, vf gain)
{
    const float white = log2f(plan->gain), room = calo_maxf(-stops, 1e-6f);
    const float near = calo_clampf(1 + (stops - calo_maxf(white, 0)) / white_guard, 0, 1);
    const vf lift = gain * room / vf_sqrt(room * room + gain * gain);
    const vf drop = vf_lerp(gain, vf_at_least(gain, -calo_maxf(white, 0)), vf_splat(near * near));
    return vf_select(gain > 0, lift, drop);
}

static void fill_grid(const calo_adjustment *plan, const census *counts, calo_lighting_grid *grid)
{
    float kept[2 * DETAIL_RUNGS + 1]; /* of a difference, in stops */
    for (int i = 0; i < CALO_COUNT(kept); i++) {
        const float difference = (float)(i - DETAIL_RUNGS) / RUNGS_PER_STOP;
        kept[i] = difference * expf(-0.5f * powf(difference / detail_stops, 2));
    }
    CALO_EACH_VECTOR (x, y, *grid) {
        vf total = vf_splat(1e-6f);
        for (int rung = 0; rung < RUNGS; rung++)
            total += vf_at(counts->count[rung], x, y);
        for (int rung = 0; rung < RUNGS; rung++) {
            vf detail = {0};
            for (int other = calo_maxi(rung - DETAIL_RUNGS, 0);
                 other <= calo_mini(rung + DETAIL_RUNGS, RUNGS - 1); other++)
                detail += kept[rung - other + DETAIL_RUNGS] * vf_at(counts->count[other], x, y);
            const float stops = LOWEST_STOP + (float)rung / RUNGS_PER_STOP;
            vf gain = gain_for(plan, stops - detail / total);
            if (plan->bounded)
                gain = within_display(plan, stops, gain);
            for (int i = 0; i < calo_mini(VF_LANES, grid->width - x); i++)
                grid->gain[(y * grid->width + x + i) * RUNGS + rung] = gain[i];
        }
    }
}

calo_status calo_lighting_grid_new(calo_context *ctx, const calo_adjustment *plan,
                                   const calo_image *survey, calo_lighting_grid **grid)
{
    const int cell = calo_pieces(calo_maxi(survey->width, survey->height), LONGER_SIDE);
    const int width = calo_pieces(survey->width, cell), height = calo_pieces(survey->height, cell);
    CALO_SCOPED census counts = {0};
    CALO_TRY(census_new(ctx, width, height, &counts));
    count_pixels(plan, survey, &counts);
    CALO_TRY(calo_tasks(ctx, RUNGS, spread_rung, &counts));
    *grid = calo_alloc(ctx, 1, sizeof **grid + sizeof(float) * width * height * RUNGS);
    if (!*grid)
        return CALO_SYSTEM_FAILURE;
    **grid = (calo_lighting_grid){width, height};
    fill_grid(plan, &counts, *grid);
    return CALO_OK;
}

/* Where a pixel lies along a side of the grid. */
VF_INLINE vf cell_of(vf pixel, int pixel_count, int cells)
{
    return vf_clamp((pixel + 0.5f) * ((float)cells / (float)pixel_count) - 0.5f, 0,
                    (float)(cells - 1));
}

/* Interpolates the ladders of `count` places from `first` on, for one row of the picture. */
static void ladders_for_row(const calo_adjusting *work, int y, int first, int count, float *ladders)
{
    const calo_lighting_grid *grid = work->plan->lighting;
    const float at = cell_of(vf_splat((float)y), work->image->height, grid->height)[0];
    const int row = (int)at, next = calo_mini(row + 1, grid->height - 1);
    const float *above = grid->gain + (row * grid->width + first) * RUNGS,
                *below = grid->gain + (next * grid->width + first) * RUNGS;
    for (int i = 0; i < count * RUNGS; i++)
        ladders[i] = calo_lerpf(above[i], below[i], at - (float)row);
}

void calo_adjust_lighting(calo_adjusting *work)
{
    const calo_block block = work->block;
    const calo_luminance luminance = work->plan->luminance;
    const int width = work->image->width, cells = work->plan->lighting->width;
    const float left = (float)block.area.x, right = left + (float)(block.area.width - 1);
    const int first = (int)cell_of(vf_splat(left), width, cells)[0];
    const int count = calo_mini((int)cell_of(vf_splat(right), width, cells)[0] + 2, cells) - first;
    float *ladders = calo_tile_alloc(work->tile, (size_t)count * RUNGS, sizeof *ladders);
    for (int y = 0; y < block.area.height; y++) {
        ladders_for_row(work, block.area.y + y, first, count, ladders);
        for (int x = 0; x < block.area.width; x += VF_LANES) {
            const rgb p = rgb_at(&block, x, y);
            const vf rung = rung_of(p, &luminance);
            const vf at = cell_of(left + (float)x + vf_iota(), width, cells) - (float)first;
            const vi step = vf_truncate(rung);
            vf gains[2], lower, upper;
            for (int side = 0; side < 2; side++) {
                const vi cell = vf_truncate(vf_clamp(at + (float)side, 0, (float)(count - 1)));
                vf_gather_pairs(ladders, cell * RUNGS + step, &lower, &upper);
                gains[side] = vf_lerp(lower, upper, rung - vf_from_int(step));
            }
            const vf gain = vf_lerp(gains[0], gains[1], at - vf_from_int(vf_truncate(at)));
            rgb_put(&block, x, y, rgb_times(p, vf_exp2(gain)));
        }
    }
}
