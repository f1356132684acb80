#include <calotype/demosaic.h>
#include <calotype/file.h>
#include <math.h>

#include "core/operation.h"
#include "core/text.h"
#include "ops/camera/demosaic/mosaic.h"

#define AT(field) offsetof(calo_demosaic_params, field)

const calo_choice calo_demosaic_methods[] = {
    {"learned", CALO_DEMOSAIC_LEARNED, "a small built-in network: the cleanest"},
    {"refined", CALO_DEMOSAIC_REFINED, "guided, then again with a better green"},
    {"guided", CALO_DEMOSAIC_GUIDED, "red and blue take as much of green's detail as fits them"},
    {"gbtf", CALO_DEMOSAIC_GBTF, "Pekkucuksen and Altunbasak's: for fine, muted texture"},
    {"rcd", CALO_DEMOSAIC_RCD, "ratio-corrected: little overshoot at hard edges"},
    {"ahd", CALO_DEMOSAIC_AHD, "Hirakawa and Parks's adaptive homogeneity"},
    {"malvar", CALO_DEMOSAIC_MALVAR, "Malvar, He and Cutler's linear filters"},
    {"bilinear", CALO_DEMOSAIC_BILINEAR, "the mean of the nearest samples: soft, with fringes"},
    {"auto", CALO_DEMOSAIC_LEARNED},
    {"best", CALO_DEMOSAIC_LEARNED},
    {"fast", CALO_DEMOSAIC_GUIDED},
    {0},
};

/* In the order of their values. */
static const calo_choice patterns[] = {
    {"RGGB", CALO_BAYER_RGGB, "red, green; then green, blue"},
    {"GRBG", CALO_BAYER_GRBG, "green, red; then blue, green"},
    {"GBRG", CALO_BAYER_GBRG, "green, blue; then red, green"},
    {"BGGR", CALO_BAYER_BGGR, "blue, green; then green, red"},
    {"auto", CALO_BAYER_UNKNOWN, "find the greens; in a grey mosaic, assume red in the first row"},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = calo_demosaic_methods,
     .unit = "NAME", .help = "the interpolation"},
    {"pattern", CALO_PARAM_CHOICE, AT(pattern), "auto", .choices = patterns, .unit = "NAME",
     .help = "the colours of the top-left 2x2 block"},
    {"black", CALO_PARAM_NUMBERS, AT(black), NULL, -1e18, 1e18, .unit = "LEVEL",
     .help = "the level of no light; or four, for the top-left block row by row"},
    {"white", CALO_PARAM_NUMBER, AT(white), "auto", 1e-18, 1e18, .unit = "LEVEL",
     .help = "the level that becomes white; by default the highest that the bits hold"},
    {"input-bits", CALO_PARAM_INTEGER, AT(input_bits), NULL, 0, 32, .unit = "N",
     .help = "the sensor's bits, which the levels count in: 8 to 16, or 32 for float"},
    {"size", CALO_PARAM_TEXT, AT(size), .unit = "WxH",
     .help = "read the input as a headerless dump of this size; 8-bit unless --input-bits says"},
    {"big-endian", CALO_PARAM_FLAG, AT(big_endian), .help = "the dump has its high bytes first"},
    {0},
};

static calo_status check_options(calo_context *ctx, const calo_demosaic_params *params)
{
    const int bits = params->input_bits;
    if (bits != 0 && bits != 32 && (bits < 8 || bits > 16))
        return calo_fail(ctx, CALO_BAD_USAGE, "--input-bits takes 8 to 16, or 32 for float, not %d",
                         bits);
    if (params->black.count > 1 && params->black.count != 4)
        return calo_fail(ctx, CALO_BAD_USAGE, "--black takes one level or four, not %d",
                         params->black.count);
    return CALO_OK;
}

static calo_status loading(calo_context *ctx, const void *data, calo_load_options *options)
{
    const calo_demosaic_params *params = data;
    CALO_TRY(check_options(ctx, params));
    if (!params->size && params->big_endian)
        return calo_fail(ctx, CALO_BAD_USAGE, "--big-endian describes a dump; give --size as well");
    if (!params->size)
        return CALO_OK;
    calo_dump dump = {0, 0, params->input_bits ? params->input_bits : 8, params->big_endian};
    if (!calo_parse_size(params->size, CALO_MAX_SIDE, &dump.width, &dump.height))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--size takes a width and a height, such as 1920x1080, not '%s'",
                         params->size);
    options->dump = dump;
    return CALO_OK;
}

/* The level of a sample of 1. */
static double full_scale(calo_type type)
{
    return type == CALO_U8 ? UINT8_MAX : type == CALO_U16 ? UINT16_MAX : 1;
}

static double highest_level(const calo_image *image, int bits)
{
    return bits && bits < 32 && image->type != CALO_F32 ? (1 << bits) - 1 : full_scale(image->type);
}

/* `unit` is the level of a sample of 1. */
static calo_status set_levels(calo_context *ctx, const calo_demosaic_params *params, double unit,
                              calo_mosaic *mosaic)
{
    const double highest = highest_level(mosaic->image, params->input_bits);
    const double white = isnan(params->white) ? highest : params->white;
    for (int i = 0; i < 4; i++) {
        double black = params->black.count ? params->black.values[i % params->black.count] : 0;
        if ((float)black >= (float)white)
            return calo_fail(ctx, CALO_BAD_USAGE,
                             "--black %g is not below white, which is %g; give --white or "
                             "--input-bits as well",
                             black, white);
        mosaic->black[i] = (float)(black / unit);
        mosaic->gain[i] = (float)(unit / (white - black));
    }
    return CALO_OK;
}

static calo_status settle_pattern(calo_context *ctx, const calo_mosaic_survey *survey,
                                  calo_mosaic *mosaic, calo_result *result)
{
    const char *name = calo_image_name(mosaic->image);
    calo_bayer_pattern *pattern = &mosaic->bayer.pattern;
    if (!survey->patterns)
        return calo_fail(
            ctx, CALO_BAD_INPUT,
            "%s is already in colour; give a sensor's mosaic, which looks grey, or use calo develop for a camera's raw file",
            name);
    if (*pattern == CALO_BAYER_UNKNOWN) {
        *pattern = survey->likeliest;
        calo_estimated(result, "--pattern %s", patterns[*pattern].name);
        if (survey->patterns != 1u << *pattern)
            calo_report(ctx, CALO_NOTICE,
                        "%s: taking the pattern for %s; if red and blue are swapped, give "
                        "--pattern %s",
                        name, patterns[*pattern].name, patterns[*pattern ^ 3].name);
    }
    if (!(survey->patterns & 1u << *pattern))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s has its colours laid out as %s, not %s; leave out --pattern", name,
                         patterns[survey->likeliest].name, patterns[*pattern].name);
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_demosaic_params *params = data;
    const calo_image *image = inputs.images[0];
    CALO_TRY(check_options(ctx, params));
    const bool linear = image->kind != CALO_DATA && calo_curve_is_linear(&image->space.curve);
    CALO_SCOPED calo_network *network = NULL;
    CALO_TRY(CALO_DISPATCH(calo_demosaic_network)(ctx, params->method, &network));
    calo_mosaic mosaic = {image, {params->pattern, params->method, linear, network}};

    const double full = full_scale(image->type), highest = highest_level(image, params->input_bits);
    calo_mosaic_survey survey = {.patterns = ~0u};
    if (calo_colours(image) == 3 || params->pattern == CALO_BAYER_UNKNOWN || highest < full) {
        calo_stage(ctx, "surveying", 0.1);
        CALO_TRY(CALO_DISPATCH(calo_survey_mosaic)(ctx, image, (float)((highest + 0.5) / full),
                                                   &survey));
    }
    CALO_TRY(settle_pattern(ctx, &survey, &mosaic, result));
    /* Samples that overflow the sensor's bits were stretched to fill the file's. */
    CALO_TRY(set_levels(ctx, params, survey.overflows || highest > full ? highest : full, &mosaic));

    calo_stage(ctx, "interpolating", 0.9);
    const calo_layout layout = {.channels = 3 + calo_has_alpha(image)};
    CALO_TRY(calo_image_like(ctx, image, layout, &result->image));
    return CALO_DISPATCH(calo_interpolate_mosaic)(ctx, &mosaic, result->image);
}

const calo_op calo_demosaic_op = {
    .name = "demosaic",
    .summary = "turn a sensor's Bayer mosaic into a colour picture",
    .input_label = "MOSAIC",
    .description = "Fills in the two colours that each site of a Bayer sensor did not measure. It "
                   "applies no white balance and no curve; for a camera's raw file, use develop.",
    .examples =
        "# a mosaic whose top-left block is green, red; blue, green\n"
        "calo demosaic mosaic.png --pattern GRBG -o colour.png\n"
        "# 12-bit samples in a 16-bit file, with black at 256\n"
        "calo demosaic frame.tif --pattern RGGB --input-bits 12 --black 256 -o colour.tif\n"
        "# a headerless dump of 10-bit samples, two bytes each\n"
        "calo demosaic frame.raw --size 1920x1080 --input-bits 10 --pattern BGGR -o colour.png\n",
    .params = table,
    .params_size = sizeof(calo_demosaic_params),
    .loading = loading,
    .run = run,
};

calo_demosaic_params calo_demosaic_defaults(void)
{
    calo_demosaic_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_demosaic(calo_context *ctx, const calo_image *mosaic,
                          const calo_demosaic_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_demosaic_op, mosaic, params, result);
}
