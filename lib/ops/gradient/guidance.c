/* The guidance fields of Perez, Gangnet and Blake, "Poisson Image Editing" (2003), sections 3
 * and 4.
 *
 * Departures: flattening and illumination measure one slope for all channels, where a slope for
 * each would shift hues, and flattening's edge detector is soft, so that it draws no contours. */
#include "ops/gradient/guidance.h"

#include "core/operation.h"
#include "core/simd.h"

/* Added before the logarithm, as a share of white, so that the noise in black stays small. */
static const float log_toe = 0.02f;

/* Illumination takes no slope to be below this share of its pivot, which bounds the gain. */
static const float least_slope = 0.1f;

/* Flattening's defaults, chosen by eye on portraits and landscapes: an edge is this many times the
 * region's mean slope, under a blur of this share of the picture's diagonal. Shading is what
 * outlasts a blur of the second share. */
static const float edge_slopes = 1.2f, edge_blur = 1 / 1000.0f, shading_blur = 1 / 30.0f;

/* White in radiance, over its geometric mean: that of middle grey. */
static const float white_over_mean = 1 / 0.18f;

static void take_logarithm(const calo_edit *edit, const calo_block *block)
{
    for (int c = 0; c < block->colours; c++)
        CALO_EACH_VECTOR (x, y, block->area) {
            vf value = vf_at_least(vf_at(block->colour[c], x, y), 0);
            vf_put(block->colour[c], x, y, vf_log2(value + log_toe * edit->white));
        }
}

void calo_guidance_undo(const calo_edit *edit, calo_plane values)
{
    if (edit->params.method == CALO_POISSON_ILLUMINATION)
        CALO_EACH_VECTOR (x, y, values)
            vf_put(values, x, y, vf_exp2(vf_at(values, x, y)) - log_toe * edit->white);
}

calo_block calo_target_load(calo_tile *tile, const calo_edit *edit, calo_rect area)
{
    calo_block target = calo_block_load(tile, (calo_view){edit->target, .edge = CALO_REPEAT}, area);
    if (edit->params.method == CALO_POISSON_ILLUMINATION)
        take_logarithm(edit, &target);
    return target;
}

static void apply_gains(const calo_edit *edit, const calo_block *guide)
{
    const double *gains = edit->params.gains.values;
    const calo_luminance luminance = calo_space_luminance(&edit->guide->space);
    const float *weight = luminance.weight;
    const double grey = weight[0] * gains[0] + weight[1] * gains[1] + weight[2] * gains[2];
    for (int c = 0; c < guide->colours; c++) {
        const float gain = (float)(guide->colours == 1 ? grey : gains[c]);
        CALO_EACH_VECTOR (x, y, guide->area)
            vf_put(guide->colour[c], x, y, gain * vf_at(guide->colour[c], x, y));
    }
}

static calo_block nothing(calo_tile *tile, calo_rect area, int colours)
{
    calo_plane zero = calo_tile_plane(tile, area.width, area.height);
    calo_plane_fill(zero, 0);
    return (calo_block){area, colours, {zero, zero, zero}, zero};
}

calo_block calo_guide_load(calo_tile *tile, const calo_edit *edit, calo_rect area)
{
    const calo_poisson_method method = edit->params.method;
    if (method == CALO_POISSON_FILL)
        return nothing(tile, area, calo_colours(edit->target));
    calo_rect own = {area.x - edit->guide_x, area.y - edit->guide_y, area.width, area.height};
    calo_block guide = calo_block_load(tile, (calo_view){edit->guide, .edge = CALO_REPEAT}, own);
    guide.area = area;
    if (method == CALO_POISSON_MONOCHROME) {
        calo_block_luminance(&guide, calo_space_luminance(&edit->guide->space), guide.colour[0]);
        guide.colour[1] = guide.colour[2] = guide.colour[0];
    } else if (method == CALO_POISSON_COLOUR) {
        apply_gains(edit, &guide);
    } else if (method == CALO_POISSON_ILLUMINATION) {
        take_logarithm(edit, &guide);
    }
    return guide;
}

/* The length of the blurred guide's gradient, as a root mean square over its colours. */
static calo_plane slopes_in(calo_tile *tile, const calo_edit *edit, calo_rect area)
{
    calo_plane slope = calo_tile_plane(tile, area.width, area.height);
    size_t mark = calo_tile_mark(tile);
    calo_block guide = calo_guide_load(tile, edit, calo_rect_grow(area, 1 + edit->gaussian.radius));
    calo_plane blurred = calo_tile_plane(tile, area.width + 2, area.height + 2);
    calo_plane_fill(slope, 0);
    for (int c = 0; c < guide.colours; c++) {
        calo_blur_tile(tile, guide.colour[c], &edit->gaussian, blurred);
        CALO_EACH_VECTOR (x, y, area) {
            vf across = vf_at(blurred, x + 2, y + 1) - vf_at(blurred, x, y + 1);
            vf down = vf_at(blurred, x + 1, y + 2) - vf_at(blurred, x + 1, y);
            vf_put(slope, x, y, vf_at(slope, x, y) + across * across + down * down);
        }
    }
    CALO_EACH_VECTOR (x, y, area)
        vf_put(slope, x, y, vf_sqrt(vf_at(slope, x, y) * (0.25f / (float)guide.colours)));
    calo_tile_rewind(tile, mark);
    return slope;
}

calo_plane calo_guidance_gain(calo_tile *tile, const calo_edit *edit, const calo_block *guide)
{
    const calo_rect area = guide->area;
    const calo_poisson_method method = edit->params.method;
    const float pivot = edit->pivot, beta = (float)edit->params.beta;
    calo_plane gain;
    if (method == CALO_POISSON_FLATTEN) { /* equation 15 */
        gain = slopes_in(tile, edit, area);
        CALO_EACH_VECTOR (x, y, area)
            vf_put(gain, x, y, vf_smoothstep(vf_at(gain, x, y), pivot / 2, pivot));
    } else if (method == CALO_POISSON_ILLUMINATION) { /* equation 16 */
        gain = slopes_in(tile, edit, area);
        CALO_EACH_VECTOR (x, y, area)
            vf_put(gain, x, y, vf_pow(vf_at_least(vf_at(gain, x, y) / pivot, least_slope), -beta));
    } else if (edit->params.source && guide->alpha.data) { /* unseen colours mean nothing */
        gain = guide->alpha;
        CALO_EACH_VECTOR (x, y, area)
            vf_put(gain, x, y, vf_keep(vf_at(gain, x, y) > 0, vf_splat(1)));
    } else {
        gain = calo_tile_plane(tile, area.width, 1);
        calo_plane_fill(gain, 1);
        gain.stride = 0;
    }
    return gain;
}

/* Adds up, and counts, the samples of a plane where `counted` is positive. */
static void accumulate(calo_tile *tile, calo_plane values, calo_plane counted)
{
    vf sum = {0}, count = {0};
    CALO_EACH_VECTOR (x, y, values) {
        vf value = vf_at(values, x, y);
        vi counts = vf_first(values.width - x) & (vf_at(counted, x, y) > 0) &
                    (vf_abs(value) < CALO_BOUNDLESS);
        sum += vf_keep(counts, value);
        count += vf_keep(counts, vf_splat(1));
    }
    tile->sums[0] += vf_sum(sum);
    tile->sums[1] += vf_sum(count);
}

static void log_brightness_tile(calo_tile *tile, const void *data)
{
    const calo_edit *edit = data;
    calo_block block = calo_block_load(tile, (calo_view){edit->target}, tile->area);
    calo_plane light = block.colour[0],
               logarithm = calo_tile_plane(tile, light.width, light.height);
    calo_block_luminance(&block, calo_space_luminance(&edit->target->space), light);
    CALO_EACH_VECTOR (x, y, light)
        vf_put(logarithm, x, y, vf_log2(vf_at(light, x, y)));
    accumulate(tile, logarithm, light);
}

static void slope_tile(calo_tile *tile, const void *data)
{
    const calo_edit *edit = data;
    calo_plane inside = calo_domain_load(tile, edit->region, tile->area);
    if (calo_has_alpha(edit->target)) {
        const calo_plane alpha = calo_block_load(tile, (calo_view){edit->target}, tile->area).alpha;
        CALO_EACH_VECTOR (x, y, alpha)
            vf_put(inside, x, y, vf_at(inside, x, y) * vf_at(alpha, x, y));
    }
    accumulate(tile, slopes_in(tile, edit, tile->area), inside);
}

/* The mean of what a job accumulates, or 0 if that is nothing. */
static calo_status mean_over(calo_context *ctx, const calo_patches *patches, calo_job job,
                             double *mean)
{
    double sums[2];
    job.sums = sums;
    job.sum_count = 2;
    CALO_TRY(calo_patches_run(ctx, patches, job));
    *mean = sums[0] / fmax(sums[1], 1);
    return CALO_OK;
}

static calo_status prepare_flattening(calo_context *ctx, const calo_patches *patches,
                                      calo_edit *edit, calo_result *result)
{
    double sigma = edit->params.sigma, threshold = edit->params.threshold;
    const double diagonal = hypot(edit->target->width, edit->target->height);
    if (isnan(edit->params.shading)) {
        edit->params.shading = ceil(shading_blur * diagonal);
        calo_estimated(result, "--shading %g", edit->params.shading);
    }
    if (isnan(sigma)) {
        sigma = fmin(fmax(round(10 * edge_blur * diagonal) / 10, 1), CALO_GAUSSIAN_MAX_SIGMA);
        calo_estimated(result, "--sigma %g", sigma);
    }
    edit->gaussian = calo_gaussian_of((float)sigma);
    if (isnan(threshold)) {
        CALO_TRY(mean_over(ctx, patches, (calo_job){.run = slope_tile, edit}, &threshold));
        threshold = fmin(255, 255 * edge_slopes * threshold / edit->white);
        threshold = round(1000 * threshold) / 1000; /* as printed, so that it can be given back */
        calo_estimated(result, "--threshold %g", threshold);
    }
    edit->pivot = (float)(fmax(threshold / 255, 1e-9) * edit->white);
    return CALO_OK;
}

calo_status calo_guidance_prepare(calo_context *ctx, const calo_patches *patches, calo_edit *edit,
                                  calo_result *result)
{
    const calo_poisson_method method = edit->params.method;
    const bool with_alpha = method == CALO_POISSON_FILL || method == CALO_POISSON_TILE;
    edit->channels = with_alpha ? edit->target->channels : calo_colours(edit->target);
    edit->white = 1;
    double mean;
    if (edit->target->kind == CALO_RADIANCE) {
        CALO_TRY(mean_over(ctx, patches, (calo_job){.run = log_brightness_tile, edit}, &mean));
        edit->white = white_over_mean * (float)exp2(mean);
    }
    if (method == CALO_POISSON_FLATTEN)
        return prepare_flattening(ctx, patches, edit, result);
    if (method == CALO_POISSON_ILLUMINATION) {
        edit->gaussian = calo_gaussian_of(0);
        CALO_TRY(mean_over(ctx, patches, (calo_job){.run = slope_tile, edit}, &mean));
        edit->pivot = (float)fmax(edit->params.alpha * mean, 1e-9);
    }
    return CALO_OK;
}
