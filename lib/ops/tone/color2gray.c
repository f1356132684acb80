#include <calotype/tone.h>

#include "core/operation.h"
#include "ops/tone/grey.h"

#define AT(field) offsetof(calo_color2gray_params, field)

static const calo_choice methods[] = {
    {"auto", CALO_GREY_HUE},
    {"fast", CALO_GREY_LUMA},
    {"best", CALO_GREY_HUE},
    {"hue", CALO_GREY_HUE, "lightness, moved by hue where colours would merge; greys stay"},
    {"luma", CALO_GREY_LUMA, "Rec. 601's weights on the encoded values, as in most programs"},
    {"luminance", CALO_GREY_LUMINANCE, "the same amount of light"},
    {"lightness", CALO_GREY_LIGHTNESS, "CIE L* as the encoded value"},
    {"gooch", CALO_GREY_GOOCH, "Gooch, Olsen, Tumblin and Gooch's Color2Gray"},
    {"grundland", CALO_GREY_GRUNDLAND, "Grundland and Dodgson's Decolorize"},
    {"lu", CALO_GREY_LU, "Lu, Xu and Jia's contrast preserving decolorization"},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "how colours become greys"},
    {"effect", CALO_PARAM_NUMBER, AT(effect), "0.5", 0, 1, .unit = "AMOUNT",
     .help = "hue, grundland: how far colours may move from their own lightness"},
    {"alpha", CALO_PARAM_NUMBER, AT(alpha), "10", 0.1, 100, .unit = "LIGHTNESS",
     .help = "gooch: the largest step in L* that a difference of colour makes"},
    {"theta", CALO_PARAM_NUMBER, AT(theta), "45", -360, 360, .unit = "DEGREES",
     .help = "gooch: the hue that becomes lighter; 0 is red and 90 yellow"},
    {"weights", CALO_PARAM_NUMBERS, AT(weights), NULL, -1e6, 1e6, .unit = "W,W,...",
     .help = "hue, grundland, lu: use the mapping that -v printed for another picture"},
    {"white", CALO_PARAM_NUMBER, AT(white), "auto", 1e-20, 1e20, .unit = "RADIANCE",
     .help = "for radiance: the level at which colours are judged as if it were white"},
    {"seed", CALO_PARAM_INTEGER, AT(seed), "0", 0, INT32_MAX, .unit = "N",
     .help = "picks the pixels that the mapping is fitted to"},
    {0},
};

static calo_status run(calo_context *ctx, calo_frames inputs, const void *params,
                       calo_result *result)
{
    return CALO_DISPATCH(calo_make_grey)(ctx, inputs.images[0], params, result);
}

const calo_op calo_color2gray_op = {
    .name = "color2gray",
    .summary = "turn colour into grey, keeping colours apart",
    .input_label = "PICTURE",
    .description = "Writes one channel, and alpha if there is any. By default, colours that differ "
                   "only in hue get different greys, while light things stay light and greys stay "
                   "as they are. A grey picture passes through unchanged.",
    .examples = "# a chart that stays readable on a black and white printer\n"
                "calo color2gray chart.png -o print.png\n"
                "# plain luminance, for measuring\n"
                "calo color2gray photo.tif --method luminance -o luminance.tif\n"
                "# one look for a series: -v prints the --weights to give the others\n"
                "calo color2gray first.jpg -v -o first-grey.jpg\n",
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_color2gray_params),
    .run = run,
};

calo_color2gray_params calo_color2gray_defaults(void)
{
    calo_color2gray_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_color2gray(calo_context *ctx, const calo_image *image,
                            const calo_color2gray_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_color2gray_op, image, params, result);
}
