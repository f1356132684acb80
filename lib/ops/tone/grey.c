/* The course that every method takes: sample the picture, fit a map, and apply it in one pass. */
#include "ops/tone/grey.h"

#include <stdatomic.h>

#include "core/lab.h"
#include "core/operation.h"
#include "core/random.h"
#include "core/samples.h"
#include "core/simd.h"
#include "core/text.h"
#include "math/planes.h"

typedef struct grey_job {
    const calo_image *from, *to;
    const calo_grey_method *method;
    const calo_grey_map *map;
    const calo_grey_sample *sample;
} grey_job;

/* Integer samples that are already in the terms need no trip through linear light. */
static calo_view view_in(const calo_image *image, calo_grey_terms terms)
{
    bool as_stored = terms == CALO_GREY_IN_DISPLAY && image->type != CALO_F32 &&
                     image->kind == CALO_DISPLAY && !calo_curve_is_linear(&image->space.curve);
    return (calo_view){image, as_stored ? CALO_STORED : CALO_LINEAR};
}

/* Divides by white, or by as much more as brings a pixel within range. Gives the divisors. */
static calo_plane dim_to_white(calo_tile *tile, const calo_block *block, float white)
{
    calo_plane divisors = calo_tile_plane(tile, block->area.width, block->area.height);
    CALO_EACH_VECTOR (x, y, block->area) {
        vf divisor = vf_splat(white);
        for (int c = 0; c < 3; c++)
            divisor = vf_max(vf_abs(vf_at(block->colour[c], x, y)), divisor);
        for (int c = 0; c < 3; c++)
            vf_put(block->colour[c], x, y, vf_at(block->colour[c], x, y) / divisor);
        vf_put(divisors, x, y, divisor);
    }
    return divisors;
}

/* A tile in the terms that the method takes. Floats also fill `divisors`. */
static calo_block load_colours(calo_tile *tile, const grey_job *job, calo_plane *divisors)
{
    const calo_grey_terms terms = job->method->takes;
    const calo_view view = view_in(job->from, terms);
    calo_block block = calo_block_load(tile, view, tile->area);
    if (job->from->type == CALO_F32)
        *divisors = dim_to_white(tile, &block, job->map->white);
    if (terms == CALO_GREY_IN_LAB)
        calo_block_to_lab(&block, &job->map->to_lab);
    if (terms == CALO_GREY_IN_DISPLAY && view.encoding == CALO_LINEAR)
        for (int c = 0; c < 3; c++)
            calo_plane_encode(block.colour[c], &job->map->display);
    return block;
}

static void store_grey(calo_tile *tile, const grey_job *job, calo_block block, calo_plane divisors)
{
    const calo_grey_terms terms = job->method->gives;
    const calo_view view = view_in(job->to, divisors.data ? CALO_GREY_IN_LIGHT : terms);
    const calo_plane grey = block.colour[0];
    if (terms == CALO_GREY_IN_LAB)
        calo_lightness_to_luminance(grey);
    if (terms == CALO_GREY_IN_DISPLAY && view.encoding == CALO_LINEAR)
        calo_plane_decode(grey, &job->map->display);
    if (divisors.data)
        CALO_EACH_VECTOR (x, y, grey)
            vf_put(grey, x, y, vf_at(grey, x, y) * vf_at(divisors, x, y));
    block.colours = 1;
    calo_block_store(tile, view, &block);
}

calo_grey_step calo_grey_anywhere(int width, int height, uint64_t seed)
{
    return (calo_grey_step){calo_random_below(seed, 0, 2 * width - 1),
                            calo_random_below(seed, 1, 2 * height - 1)};
}

calo_grey_step calo_grey_nearby(float sigma, uint64_t seed)
{
    return (calo_grey_step){(int)lrintf(sigma * calo_random_normal(seed, 0)),
                            (int)lrintf(sigma * calo_random_normal(seed, 1))};
}

/* Copies a pixel's stored colour, if it is opaque enough to be seen. */
static bool pick(const calo_image *image, int x, int y, float colour[3])
{
    float pixel[4][VF_LANES];
    calo_unpack_row(image, calo_mirror(x, image->width), calo_mirror(y, image->height), 1,
                    (float *[]){pixel[0], pixel[1], pixel[2], pixel[3]});
    if (calo_has_alpha(image) && pixel[3][0] < 0.25f)
        return false;
    for (int c = 0; c < 3; c++)
        colour[c] = pixel[c][0];
    return true;
}

/* Fills the two rows of a float picture with pairs of visible pixels. Where those are hard to find,
 * the ones that were found are repeated. */
static void pick_pairs(const calo_image *image, const calo_grey_method *method, int seed,
                       const calo_image *pairs)
{
    const int most_tries = 32 * CALO_GREY_PAIRS;
    float *first = calo_image_row(pairs, 0), *second = calo_image_row(pairs, 1);
    int found = 0;
    for (int i = 0; i < most_tries && found < CALO_GREY_PAIRS; i++) {
        int x = calo_random_below(seed, 3 * i, image->width);
        int y = calo_random_below(seed, 3 * i + 1, image->height);
        if (!pick(image, x, y, first + 3 * found))
            continue;
        calo_grey_step step = (method->partner ? method->partner : calo_grey_anywhere)(
            image->width, image->height, calo_random_bits(seed, 3 * i + 2));
        found += pick(image, x + step.x, y + step.y, second + 3 * found);
    }
    for (int i = 3 * found; i < 3 * CALO_GREY_PAIRS; i++) {
        first[i] = found ? first[i - 3 * found] : 0;
        second[i] = found ? second[i - 3 * found] : 0;
    }
}

/* Radiance has no white of its own. This one puts the geometric mean at mid grey. */
static float estimate_white(const calo_image *pairs, calo_luminance weights)
{
    const float *rgb = calo_image_row(pairs, 0), *w = weights.weight;
    double sum = 0, count = 0;
    for (int i = 0; i < CALO_GREY_PAIRS; i++, rgb += 3) {
        float luminance = w[0] * rgb[0] + w[1] * rgb[1] + w[2] * rgb[2];
        if (luminance > 1e-20f) {
            sum += logf(luminance);
            count++;
        }
    }
    return count ? (float)(exp(sum / count) / 0.18) : 1;
}

static void translate_sample_tile(calo_tile *tile, const void *data)
{
    const grey_job *job = data;
    calo_plane divisors;
    calo_block block = load_colours(tile, job, &divisors);
    for (int c = 0; c < 3; c++)
        calo_plane_copy(block.colour[c], calo_plane_crop(job->sample->colour[c], tile->area));
}

static calo_status fit(calo_context *ctx, const calo_image *pairs, const calo_grey_method *method,
                       calo_grey_map *map)
{
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, CALO_GREY_PAIRS, 2, 3, &planes));
    calo_grey_sample sample;
    for (int c = 0; c < 3; c++)
        sample.colour[c] = calo_planes_take(&planes);
    const grey_job job = {pairs, NULL, method, map, &sample};
    CALO_TRY(calo_tiles(ctx, &(calo_job){CALO_GREY_PAIRS, 2, translate_sample_tile, &job}));
    return method->fit(ctx, &sample, map);
}

/* Rounds an estimate to the digits that are printed, so that giving it back changes no pixel. */
static float as_printed(float value, char *text, size_t size)
{
    char digits[32] = "";
    double rounded = value;
    calo_append(digits, sizeof digits, "%.5g", value);
    calo_parse_number(calo_span_of(digits), &rounded);
    calo_append(text, size, "%s%s", text[0] ? "," : "", digits);
    return (float)rounded;
}

static void report_estimate(calo_result *result, const char *name, float *values, int count)
{
    char list[16 * CALO_GREY_MAX_WEIGHTS] = "";
    for (int i = 0; i < count; i++)
        values[i] = as_printed(values[i], list, sizeof list);
    if (count > 0)
        calo_estimated(result, "--%s=%s", name, list);
}

/* Settles whatever the parameters leave open: white, and the map. */
static calo_status estimate(calo_context *ctx, const calo_image *image,
                            const calo_grey_method *method, calo_grey_map *map, calo_result *result)
{
    const bool needs_fit = method->fit && map->params->weights.count == 0;
    if (!needs_fit && !isnan(map->white))
        return CALO_OK;
    calo_stage(ctx, "fit", 0.2);
    CALO_SCOPED calo_image *pairs = NULL;
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){CALO_GREY_PAIRS, 2, 3, CALO_F32}, &pairs));
    pick_pairs(image, method, map->params->seed, pairs);
    if (isnan(map->white)) {
        map->white = estimate_white(pairs, map->luminance);
        report_estimate(result, "white", &map->white, 1);
    }
    if (needs_fit) {
        CALO_TRY(fit(ctx, pairs, method, map));
        report_estimate(result, "weights", map->weights, method->weight_count);
    }
    return CALO_OK;
}

static void apply_tile(calo_tile *tile, const void *data)
{
    const grey_job *job = data;
    calo_plane divisors = {0};
    calo_block block = load_colours(tile, job, &divisors);
    job->method->apply(job->map, &block);
    store_grey(tile, job, block, divisors);
}

typedef struct colour_search {
    const calo_image *image;
    atomic_bool *found;
} colour_search;

static void search_tile(calo_tile *tile, const void *data)
{
    const colour_search *search = data;
    if (*search->found)
        return;
    calo_block block = calo_block_load(tile, (calo_view){search->image}, tile->area);
    vi differ = {0};
    CALO_EACH_VECTOR (x, y, block.area) {
        vf red = vf_at(block.colour[0], x, y);
        differ |= vf_first(block.area.width - x) &
                  ((red != vf_at(block.colour[1], x, y)) | (red != vf_at(block.colour[2], x, y)));
    }
    if (vf_any(differ))
        *search->found = true;
}

static calo_status has_colour(calo_context *ctx, const calo_image *image, atomic_bool *found)
{
    *found = false;
    if (calo_colours(image) == 1)
        return CALO_OK;
    const colour_search search = {image, found};
    return calo_tiles(ctx, &(calo_job){image->width, image->height, search_tile, &search});
}

static void pass_through_tile(calo_tile *tile, const void *data)
{
    const grey_job *job = data;
    calo_block block = calo_block_load(tile, (calo_view){job->from}, tile->area);
    block.colours = 1;
    calo_block_store(tile, (calo_view){job->to}, &block);
}

static calo_status take_weights(calo_context *ctx, const calo_numbers *given, int wanted,
                                float *weights)
{
    if (given->count > 0 && given->count != wanted)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--weights: this method takes %d numbers, not %d; give the --method that "
                         "they were estimated with",
                         wanted, given->count);
    for (int i = 0; i < given->count; i++)
        weights[i] = (float)given->values[i];
    return CALO_OK;
}

static calo_grey_method method_named(calo_color2gray_method name)
{
    static calo_grey_method (*const methods[])(void) = {
        [CALO_GREY_HUE] = calo_grey_hue,
        [CALO_GREY_LUMA] = calo_grey_luma,
        [CALO_GREY_LUMINANCE] = calo_grey_luminance,
        [CALO_GREY_LIGHTNESS] = calo_grey_lightness,
        [CALO_GREY_GOOCH] = calo_grey_gooch,
        [CALO_GREY_GRUNDLAND] = calo_grey_grundland,
        [CALO_GREY_LU] = calo_grey_lu,
    };
    return methods[name]();
}

calo_status calo_make_grey(calo_context *ctx, const calo_image *image,
                           const calo_color2gray_params *params, calo_result *result)
{
    const calo_grey_method method = method_named(params->method);
    const calo_curve *curve = &image->space.curve;
    const bool white_matters = image->kind == CALO_RADIANCE && method.takes != CALO_GREY_IN_LIGHT;
    CALO_SCOPED calo_grey_map map = {
        .params = params,
        .luminance = calo_space_luminance(&image->space),
        .display = calo_curve_is_linear(curve) ? calo_curve_srgb() : *curve,
        .to_lab = calo_lab_matrix(&image->space),
        .white = white_matters ? (float)params->white : 1,
    };
    CALO_TRY(take_weights(ctx, &params->weights, method.weight_count, map.weights));
    atomic_bool colourful;
    CALO_TRY(has_colour(ctx, image, &colourful));
    if (colourful)
        CALO_TRY(estimate(ctx, image, &method, &map, result));

    calo_stage(ctx, "apply", 0.8);
    const calo_layout layout = {.channels = 1 + calo_has_alpha(image)};
    CALO_TRY(calo_image_like(ctx, image, layout, &result->image));
    const grey_job job = {image, result->image, &method, &map};
    return calo_tiles(ctx, &(calo_job){image->width, image->height,
                                       colourful ? apply_tile : pass_through_tile, &job,
                                       .progress = true});
}
