/* What "auto" stands for in white balance, exposure and levels. */
#include "core/copy.h"
#include "math/illuminant.h"
#include "math/metering.h"
#include "math/shrink.h"
#include "ops/tone/adjust/adjustment.h"

/* White balance. In a finished photograph the strongest edges are often those of vivid things,
 * which say little about the light. So grey-edge is repeated, each time trusting the pixels that
 * are nearest in colour to the last estimate. Tuned on photographs under simulated casts. */

enum {
    BALANCE_PIXELS = 96 * 96,
    BALANCE_ROUNDS = 5,
};

/* In stops: a pixel this far from the light's colour has a quarter of the weight. */
static const float colour_tolerance = 0.15f;

/* No light is weaker in one colour than in another by more than this factor. */
static const float widest_cast = 8;

/* The share of the cast, in stops, that is removed. As in a camera, some is left: lamplight stays a
 * little warm, and a wrong guess does less harm. */
static const float adaptation = 0.8f;

/* A mean comes short of white where only a part of its pixels clipped. */
static const float clipped = 0.9f;

typedef struct balancing {
    const calo_image *small; /* premultiplied */
    float *weights;
} balancing;

static float read_weighted(const void *data, int index, float colour[4])
{
    const balancing *from = data;
    const float *pixel = calo_survey_pixel(from->small, index);
    for (int c = 0; c < 3; c++)
        colour[c] = calo_shows(pixel) ? pixel[c] / pixel[3] : 0;
    return from->weights[index];
}

static float weight_of(const float *pixel, const float light[3], bool bounded)
{
    const float highest = calo_maxf(pixel[0], calo_maxf(pixel[1], pixel[2]));
    if (!calo_shows(pixel) || highest <= 0 || (bounded && highest > clipped * pixel[3]))
        return 0;
    float sum = 0, squares = 0;
    for (int c = 0; c < 3; c++) {
        const float stops = log2f(calo_maxf(pixel[c] / highest, 1e-3f) / light[c]);
        sum += stops;
        squares += stops * stops;
    }
    const float spread = 1 + (squares - sum * sum / 3) / (colour_tolerance * colour_tolerance);
    /* In radiance, the outline of a lamp would outweigh all that it lights. */
    return 1 / (spread * spread) / (bounded ? 1 : calo_maxf(highest * highest, 1e-30f));
}

/* Scales the strongest colour to 1. Leaves `light` alone if there is none. */
static void settle_light(const float found[3], float light[3])
{
    const float strongest = calo_maxf(found[0], calo_maxf(found[1], found[2]));
    for (int c = 0; c < 3 && strongest > 0; c++)
        light[c] = calo_maxf(found[c] / strongest, 1 / widest_cast);
}

calo_status calo_estimate_light(calo_context *ctx, const calo_adjustment *plan,
                                const calo_image *survey, float light[3])
{
    const int factor =
        CALO_DISPATCH(calo_shrink_factor)(survey->width, survey->height, BALANCE_PIXELS);
    CALO_SCOPED calo_image *small = NULL;
    CALO_TRY(
        CALO_DISPATCH(calo_shrink)(ctx, (calo_view){survey, CALO_PREMULTIPLIED}, factor, &small));
    CALO_SCOPED float *weights = calo_alloc(ctx, calo_survey_size(small), sizeof *weights);
    if (!weights)
        return CALO_SYSTEM_FAILURE;
    const balancing from = {small, weights};
    light[0] = light[1] = light[2] = 1;
    for (int round = 0; round < BALANCE_ROUNDS; round++) {
        for (int i = 0; i < calo_survey_size(small); i++)
            weights[i] = weight_of(calo_survey_pixel(small, i), light, plan->bounded);
        float found[4];
        calo_grey_edge(&(calo_lit_picture){small->width, small->height, 3, read_weighted, &from},
                       found);
        settle_light(found, light);
    }
    for (int c = 0; c < 3; c++)
        light[c] = powf(light[c], adaptation);
    return CALO_OK;
}

calo_status calo_light_at(calo_context *ctx, const calo_adjustment *plan, const calo_image *image,
                          float light[3])
{
    const int reach = 2; /* a few pixels, to average out the grain */
    const int x = (int)plan->params.neutral.values[0], y = (int)plan->params.neutral.values[1];
    if (x >= image->width || y >= image->height)
        return calo_fail(ctx, CALO_BAD_USAGE, "--neutral: %d,%d is outside %s, which is %dx%d", x,
                         y, calo_image_name(image), image->width, image->height);
    const calo_rect spot =
        calo_rect_clip(calo_rect_grow((calo_rect){x, y, 1, 1}, reach), image->width, image->height);
    const calo_image part = calo_image_part(image, spot);
    CALO_SCOPED calo_image *survey = NULL;
    CALO_TRY(CALO_DISPATCH(calo_survey)(ctx, plan, &part, CALO_STAGE_BALANCE, &survey));
    for (int c = 0; c < 3; c++) {
        light[c] = 0;
        for (int i = 0; i < calo_survey_size(survey); i++)
            light[c] += calo_survey_pixel(survey, i)[c] * calo_survey_pixel(survey, i)[3];
        if (!(light[c] > 0))
            return calo_fail(ctx, CALO_BAD_INPUT,
                             "--neutral: at %d,%d %s is black, transparent or a pure colour; pick "
                             "a spot that should be light grey",
                             x, y, calo_image_name(image));
    }
    return CALO_OK;
}

/* Exposure, in stops. A display picture is lifted no further than its highlights allow. It is
 * darkened only if even its darkest hundredth is brighter than `washed_out`, so that snow and white
 * backgrounds stay white. Radiance has no exposure of its own, and is brought to middle grey. */

static const float most_lift = 4, most_drop = 1, washed_out = -4.5f, middle_grey = -2.47f;

calo_status calo_estimate_exposure(calo_context *ctx, const calo_adjustment *plan,
                                   const calo_image *survey, double *stops)
{
    CALO_SCOPED calo_histogram *histogram = calo_alloc_zeroed(ctx, 1, sizeof *histogram);
    if (!histogram)
        return CALO_SYSTEM_FAILURE;
    const float *weight = plan->luminance.weight;
    for (int i = 0; i < calo_survey_size(survey); i++) {
        const float *pixel = calo_survey_pixel(survey, i);
        const float luminance = weight[0] * pixel[0] + weight[1] * pixel[1] + weight[2] * pixel[2];
        if (calo_shows(pixel) && plan->bounded)
            calo_meter(histogram, luminance);
        else if (calo_shows(pixel) && luminance > 0)
            calo_histogram_add(histogram, log2f(luminance));
    }
    if (histogram->total == 0) {
        *stops = 0;
    } else if (plan->bounded) {
        const float least =
            calo_clampf(washed_out - calo_quantile(histogram, 0.01f), -most_drop, 0);
        *stops = calo_clampf(calo_metered_gain(histogram, 0, 0), least, most_lift);
    } else {
        *stops = middle_grey - calo_histogram_mean(histogram);
    }
    return CALO_OK;
}

/* Levels. One pair serves all colours, so that no cast is made or removed. */

enum {
    LEVEL_BINS = 1020 /* a multiple of 255, so that 8-bit levels are found exactly */
};

/* The share of the pixels that may clip at each end, and the limit of the stretch. */
static const float clipped_share = 0.001f, most_stretch = 3;

/* How many bins from the first hold no more than that share. */
static float spare_range(const int counts[LEVEL_BINS + 1], int total)
{
    int bin = 0;
    for (int passed = counts[0]; bin < LEVEL_BINS && (float)passed <= clipped_share * (float)total;)
        passed += counts[++bin];
    return total ? (float)bin / LEVEL_BINS : 0;
}

calo_levels calo_estimate_levels(const calo_image *survey)
{
    int from_black[LEVEL_BINS + 1] = {0}, from_white[LEVEL_BINS + 1] = {0}, total = 0;
    for (int i = 0; i < calo_survey_size(survey); i++) {
        const float *pixel = calo_survey_pixel(survey, i);
        if (!calo_shows(pixel))
            continue;
        const float lowest = calo_minf(pixel[0], calo_minf(pixel[1], pixel[2])),
                    highest = calo_maxf(pixel[0], calo_maxf(pixel[1], pixel[2]));
        from_black[lrintf(calo_clampf(lowest, 0, 1) * LEVEL_BINS)]++;
        from_white[lrintf(calo_clampf(1 - highest, 0, 1) * LEVEL_BINS)]++;
        total++;
    }
    const float below = spare_range(from_black, total), above = spare_range(from_white, total);
    const float share = calo_minf((1 - 1 / most_stretch) / calo_maxf(below + above, 1e-6f), 1);
    return (calo_levels){share * below, 1 - share * above, 1};
}
