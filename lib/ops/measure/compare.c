/* The metrics' table, what each asks of a pair, and how each sees it. */
#include <calotype/compare.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/operation.h"
#include "core/text.h"
#include "ops/measure/compare/metrics.h"

#define AT(field) offsetof(calo_compare_params, field)
#define BIT(metric) (1u << (metric))

enum {
    OF_LIKE_VALUES = CALO_USUAL_METRICS | BIT(CALO_SHIFTED_PSNR),
    OF_CONTRAST = BIT(CALO_CCPR) | BIT(CALO_CCFR) | BIT(CALO_E_SCORE),
};

const calo_metric_info calo_metrics[CALO_METRIC_COUNT] = {
    [CALO_PSNR] = {"psnr", "PSNR", "dB", true, 2, true, "peak signal to noise ratio"},
    [CALO_SSIM] = {"ssim", "SSIM", "", true, 4, true, "structural similarity"},
    [CALO_MS_SSIM] = {"ms_ssim", "MS-SSIM", "", true, 4, true, "SSIM over five scales"},
    [CALO_CIEDE2000] = {"ciede2000", "CIEDE2000", "", false, 3, false, "mean colour difference"},
    [CALO_WORST_ERROR] = {"worst_error", "worst error", "of 255", false, 2, true,
                          "the largest difference between two samples"},
    [CALO_SHIFTED_PSNR] = {"shifted_psnr", "shifted PSNR", "dB", true, 2, true,
                           "PSNR at the best shift, for blind deblurring"},
    [CALO_SAD] = {"sad", "SAD", "thousands", false, 3, false,
                  "sum of absolute differences between mattes"},
    [CALO_TMQI] = {"tmqi", "TMQI", "", true, 4, false, "quality of a tone mapping"},
    [CALO_CCPR] = {"ccpr", "CCPR", "", true, 3, false, "share of colour contrasts kept in grey"},
    [CALO_CCFR] = {"ccfr", "CCFR", "", true, 3, false, "share of grey contrasts not invented"},
    [CALO_E_SCORE] = {"e_score", "E-score", "", true, 3, false, "harmonic mean of CCPR and CCFR"},
};

static const calo_choice channel_choices[] = {
    {"rgb", CALO_COMPARE_RGB, "every colour alike"},
    {"y", CALO_COMPARE_Y, "BT.601 luma from 16 to 235, as in papers on super-resolution"},
    {0},
};

const calo_param calo_compare_table[] = {
    {"channels", CALO_PARAM_CHOICE, AT(channels), "rgb", .choices = channel_choices, .unit = "NAME",
     .help = "what PSNR, SSIM and the worst error compare"},
    {"border", CALO_PARAM_INTEGER, AT(border), "0", 0, 100000, .unit = "PIXELS",
     .help = "leave out this much on every side"},
    {"max-shift", CALO_PARAM_INTEGER, AT(max_shift), "10", 1, 50, .unit = "PIXELS",
     .help = "how far shifted PSNR searches each way"},
    {"hottest", CALO_PARAM_NUMBER, AT(hottest), "64", 0.001, 1e6, .unit = "LEVELS",
     .help = "the error, of 255, that the heat map shows as white"},
    {0},
};

calo_compare_params calo_compare_defaults(void)
{
    calo_compare_params params = {0};
    calo_params_init(calo_compare_table, &params);
    return params;
}

static calo_status parse_metric(calo_context *ctx, calo_span typed, unsigned *metrics)
{
    char name[32] = "", known[256] = "";
    for (int i = 0; i < typed.length && i + 1 < CALO_COUNT(name); i++)
        name[i] = (char)(typed.start[i] == '-' ? '_' : tolower((unsigned char)typed.start[i]));
    calo_suggestion suggestion = {name};
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++) {
        if (strcmp(name, calo_metrics[metric].name) == 0) {
            *metrics |= BIT(metric);
            return CALO_OK;
        }
        calo_suggest(&suggestion, calo_metrics[metric].name);
        calo_append(known, sizeof known, "%s%s", metric ? ", " : "", calo_metrics[metric].name);
    }
    if (suggestion.nearest)
        return calo_fail(ctx, CALO_BAD_USAGE, "there is no metric '%.*s'; did you mean '%s'?",
                         typed.length, typed.start, suggestion.nearest);
    return calo_fail(ctx, CALO_BAD_USAGE, "there is no metric '%.*s'; choose from %s", typed.length,
                     typed.start, known);
}

calo_status calo_metrics_parse(calo_context *ctx, const char *names, unsigned *metrics)
{
    *metrics = 0;
    for (calo_span rest = calo_span_of(names), name; calo_next_field(&rest, ", \t", &name);)
        CALO_TRY(parse_metric(ctx, name, metrics));
    if (!*metrics)
        return calo_fail(ctx, CALO_BAD_USAGE, "no metric is named; give some, such as psnr,ssim");
    return CALO_OK;
}

typedef struct comparison {
    const calo_image *reference, *picture;
    calo_compare_params params;
    bool translucent[2];
} comparison;

static bool wants(const comparison *c, unsigned metrics)
{
    return c->params.metrics & metrics;
}

/* The checks. */

static const char *name_of(const comparison *c, int side)
{
    if (side == CALO_PICTURE)
        return calo_image_name(c->picture);
    /* A piped picture may still carry the name of the reference that it was made from. */
    const char *name = calo_image_name(c->reference);
    return c->reference->meta.name && strcmp(name, calo_image_name(c->picture)) != 0
               ? name
               : "the reference";
}

static calo_status check_encodings(calo_context *ctx, const comparison *c)
{
    const calo_image *a = c->reference, *b = c->picture;
    const bool has_grey = calo_colours(a) == 1 || calo_colours(b) == 1; /* and so no primaries */
    if (a->kind == CALO_DATA || b->kind == CALO_DATA ||
        (has_grey ? calo_curve_equal(&a->space.curve, &b->space.curve)
                  : calo_space_equal(&a->space, &b->space)))
        return CALO_OK;
    char spaces[2][128];
    calo_space_describe(&a->space, spaces[0], sizeof spaces[0]);
    calo_space_describe(&b->space, spaces[1], sizeof spaces[1]);
    const bool tone_mapped = a->kind == CALO_RADIANCE && b->kind == CALO_DISPLAY;
    return calo_fail(
        ctx, CALO_BAD_INPUT,
        "%s is in %s but %s is in %s, so their values mean different things; %sconvert "
        "one with --colorspace, or give --assume",
        name_of(c, CALO_REFERENCE), spaces[0], name_of(c, CALO_PICTURE), spaces[1],
        tone_mapped ? "ask for --metrics tmqi, " : "");
}

static calo_status check(calo_context *ctx, const comparison *c)
{
    const calo_image *a = c->reference, *b = c->picture;
    CALO_TRY(calo_params_check(ctx, calo_compare_table, &c->params));
    if (c->params.metrics >> CALO_METRIC_COUNT)
        return calo_fail(ctx, CALO_BAD_USAGE, "there is no such metric");
    if (!a || !a->pixels || !b || !b->pixels)
        return calo_fail(ctx, CALO_BAD_USAGE, "a picture to compare has no pixels");
    if (a->width != b->width || a->height != b->height)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s is %dx%d but %s is %dx%d; they must be of one size",
                         name_of(c, CALO_REFERENCE), a->width, a->height, name_of(c, CALO_PICTURE),
                         b->width, b->height);
    if (2 * c->params.border >= calo_mini(a->width, a->height))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s is %dx%d, so nothing is left of it; lower --border",
                         name_of(c, CALO_REFERENCE), a->width, a->height);
    if (wants(c, BIT(CALO_TMQI)) && b->kind == CALO_RADIANCE)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s is radiance; for TMQI give that first, then the tone-mapped picture",
                         name_of(c, CALO_PICTURE));
    if (wants(c, OF_CONTRAST) && calo_colours(a) < calo_colours(b))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s is grey; for CCPR, CCFR and the E-score give the colour picture first",
                         name_of(c, CALO_REFERENCE));
    return wants(c, OF_LIKE_VALUES) || c->params.heat_map ? check_encodings(ctx, c) : CALO_OK;
}

/* The pair, as each kind of metric sees it. */

static calo_rect inside(const comparison *c, int border)
{
    return calo_rect_grow((calo_rect){0, 0, c->reference->width, c->reference->height}, -border);
}

static calo_pair pair_of(const comparison *c, calo_compare_channels channels)
{
    const calo_image *images[] = {c->reference, c->picture};
    calo_pair pair = {.area = inside(c, c->params.border),
                      .colours = 1,
                      .alpha = c->translucent[0] || c->translucent[1]};
    for (int i = 0; i < 2; i++) {
        pair.side[i] = (calo_side){{images[i]},
                                   channels == CALO_COMPARE_Y ? CALO_READ_GREY : CALO_READ_COLOURS,
                                   {{0.299f, 0.587f, 0.114f}},
                                   .black = -16.f / 219,
                                   .gain = 219.f / 255,
                                   .multiplied = c->translucent[i]};
        if (channels == CALO_COMPARE_RGB)
            pair.colours = calo_maxi(pair.colours, calo_colours(images[i]));
    }
    return pair;
}

static calo_pair mattes_of(const comparison *c)
{
    calo_pair pair = pair_of(c, CALO_COMPARE_Y);
    pair.alpha = false;
    for (int i = 0; i < 2; i++) {
        calo_side *side = &pair.side[i];
        *side = (calo_side){side->view, c->translucent[i] ? CALO_READ_ALPHA : CALO_READ_GREY,
                            side->weights, .gain = 1};
    }
    return pair;
}

static const char *channels_of(const calo_pair *pair)
{
    if (pair->side[0].reading == CALO_READ_GREY)
        return pair->alpha ? "Y and alpha" : "Y";
    if (pair->colours == 1)
        return pair->alpha ? "grey and alpha" : "grey";
    return pair->alpha ? "RGBA" : "RGB";
}

/* The measuring. */

static double decibels(double mean_square)
{
    return mean_square > 0 ? -10 * log10(mean_square) : INFINITY;
}

/* As in Levin's set, where a search of 10 pixels leaves out 15. */
static calo_status measure_shifted(calo_context *ctx, const comparison *c, calo_pair pair,
                                   calo_scores *scores)
{
    const int spare = 5;
    pair.area = inside(c, calo_maxi(c->params.border, c->params.max_shift + spare));
    if (pair.area.width < 1 || pair.area.height < 1)
        return CALO_OK;
    calo_best_shift best;
    calo_stage(ctx, "shift", 0.5);
    CALO_TRY(CALO_DISPATCH(calo_find_best_shift)(ctx, &pair, c->params.max_shift, &best));
    scores->value[CALO_SHIFTED_PSNR] = decibels(best.mean_square);
    scores->shift[0] = best.x;
    scores->shift[1] = best.y;
    return CALO_OK;
}

static calo_status measure_values(calo_context *ctx, const comparison *c, calo_scores *scores)
{
    const calo_pair pair = pair_of(c, c->params.channels);
    double *value = scores->value;
    scores->channels = channels_of(&pair);
    if (wants(c, BIT(CALO_PSNR) | BIT(CALO_WORST_ERROR))) {
        calo_errors errors;
        calo_stage(ctx, "errors", 0.05);
        CALO_TRY(CALO_DISPATCH(calo_measure_errors)(ctx, &pair, &errors));
        value[CALO_PSNR] = decibels(errors.mean_square);
        /* Rounded to what a float's sample holds, so that a whole number of levels is one. */
        value[CALO_WORST_ERROR] =
            errors.worst > 1e-5 ? round(255e3 * errors.worst) / 1e3 : 255 * errors.worst;
    }
    if (wants(c, BIT(CALO_SSIM) | BIT(CALO_MS_SSIM))) {
        double *multi_scale = wants(c, BIT(CALO_MS_SSIM)) ? &value[CALO_MS_SSIM] : NULL;
        calo_stage(ctx, "structure", 0.3);
        CALO_TRY(CALO_DISPATCH(calo_measure_ssim)(ctx, &pair, &value[CALO_SSIM], multi_scale));
    }
    if (wants(c, BIT(CALO_CIEDE2000))) {
        const calo_pair colours = pair_of(c, CALO_COMPARE_RGB);
        const calo_image *model = calo_colours(c->reference) == 3 ? c->reference : c->picture;
        calo_stage(ctx, "colour", 0.3);
        CALO_TRY(CALO_DISPATCH(calo_measure_ciede2000)(ctx, &colours, &model->space,
                                                       &value[CALO_CIEDE2000]));
    }
    return wants(c, BIT(CALO_SHIFTED_PSNR)) ? measure_shifted(ctx, c, pair, scores) : CALO_OK;
}

static calo_status measure_for_tasks(calo_context *ctx, const comparison *c, double *value)
{
    const calo_rect area = inside(c, c->params.border);
    if (wants(c, BIT(CALO_SAD))) {
        const calo_pair mattes = mattes_of(c);
        calo_errors errors;
        calo_stage(ctx, "mattes", 0.05);
        CALO_TRY(CALO_DISPATCH(calo_measure_errors)(ctx, &mattes, &errors));
        value[CALO_SAD] = errors.absolute_sum / 1000;
    }
    if (wants(c, BIT(CALO_TMQI))) {
        calo_stage(ctx, "tone", 0.5);
        CALO_TRY(CALO_DISPATCH(calo_measure_tmqi)(ctx, c->reference, c->picture, area,
                                                  &value[CALO_TMQI]));
    }
    if (wants(c, OF_CONTRAST)) {
        calo_contrast_scores contrast;
        calo_stage(ctx, "contrast", 0.1);
        CALO_TRY(
            CALO_DISPATCH(calo_measure_contrast)(ctx, c->reference, c->picture, area, &contrast));
        value[CALO_CCPR] = contrast.ccpr;
        value[CALO_CCFR] = contrast.ccfr;
        value[CALO_E_SCORE] = contrast.e_score;
    }
    return CALO_OK;
}

/* It has the border too, so that it lies on the pictures. */
static calo_status draw_heat_map(calo_context *ctx, const comparison *c, calo_image **heat_map)
{
    calo_pair pair =
        c->params.metrics == BIT(CALO_SAD) ? mattes_of(c) : pair_of(c, c->params.channels);
    pair.area = inside(c, 0);
    CALO_SCOPED calo_image *map = NULL;
    calo_stage(ctx, "heat map", 0.1);
    CALO_TRY(calo_image_new(ctx, pair.area.width, pair.area.height, 3, CALO_U8, &map));
    CALO_TRY(CALO_DISPATCH(calo_draw_heat_map)(ctx, &pair, (float)c->params.hottest / 255, map));
    *heat_map = CALO_TAKE(map);
    return CALO_OK;
}

static calo_status measure(calo_context *ctx, comparison *c, calo_scores *scores)
{
    CALO_TRY(check(ctx, c));
    CALO_TRY(CALO_DISPATCH(calo_is_translucent)(ctx, c->reference, &c->translucent[0]));
    CALO_TRY(CALO_DISPATCH(calo_is_translucent)(ctx, c->picture, &c->translucent[1]));
    CALO_TRY(measure_values(ctx, c, scores));
    CALO_TRY(measure_for_tasks(ctx, c, scores->value));
    return c->params.heat_map ? draw_heat_map(ctx, c, &scores->heat_map) : CALO_OK;
}

calo_status calo_compare(calo_context *ctx, const calo_image *reference, const calo_image *picture,
                         const calo_compare_params *params, calo_scores *scores)
{
    comparison c = {reference, picture, params ? *params : calo_compare_defaults()};
    if (!c.params.metrics)
        c.params.metrics = CALO_USUAL_METRICS;
    *scores = (calo_scores){.channels = ""};
    scores->value[CALO_SHIFTED_PSNR] = NAN;
    const calo_status status = measure(ctx, &c, scores);
    calo_finish(ctx);
    scores->metrics = status == CALO_OK ? c.params.metrics : 0;
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++)
        if (!(scores->metrics & BIT(metric)))
            scores->value[metric] = NAN;
    return status;
}
