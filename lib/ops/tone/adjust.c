#include "ops/hdr/companion.h"
#include "ops/idle.h"
#include "ops/tone/adjust/adjustment.h"

#define AT(field) offsetof(calo_adjust_params, field)

static const calo_choice balances[] = {
    {"none", CALO_ADJUST_BALANCE_KEEP, "as it is"},
    {"auto", CALO_ADJUST_BALANCE_ESTIMATE, "estimated from the picture"},
    {0},
};

static const calo_choice visions[] = {
    {"none", CALO_VISION_NORMAL, "normal vision"},
    {"protanopia", CALO_PROTANOPIA, "red-blind"},
    {"deuteranopia", CALO_DEUTERANOPIA, "green-blind"},
    {"tritanopia", CALO_TRITANOPIA, "blue-blind"},
    {"achromatopsia", CALO_ACHROMATOPSIA, "no colour at all"},
    {"protan", CALO_PROTANOPIA},
    {"deutan", CALO_DEUTERANOPIA},
    {"tritan", CALO_TRITANOPIA},
    {0},
};

static const calo_param table[] = {
    {"white-balance", CALO_PARAM_CHOICE, AT(white_balance), "none", .choices = balances,
     .unit = "NAME", .help = "what is taken for white"},
    {"temperature", CALO_PARAM_NUMBER, AT(temperature), NULL, 2000, 25000, .unit = "KELVINS",
     .help = "balance for a light of this colour; above 6504 warms the picture"},
    {"multipliers", CALO_PARAM_NUMBERS, AT(multipliers), NULL, 0.001, 1000, 3, .unit = "R,G,B",
     .help = "balance by a factor for each colour"},
    {"neutral", CALO_PARAM_NUMBERS, AT(neutral), NULL, 0, CALO_MAX_SIDE, 2, .unit = "X,Y",
     .help = "balance so that this spot becomes grey"},
    {"tint", CALO_PARAM_NUMBER, AT(tint), "0", -1, 1, .unit = "AMOUNT",
     .help = "more magenta, or below 0 greener"},
    {"exposure", CALO_PARAM_TEXT, AT(exposure), .unit = "auto|STOPS",
     .help = "multiply the light; 1 doubles it"},
    {"shadows", CALO_PARAM_NUMBER, AT(shadows), "0", -1, 1, .unit = "AMOUNT",
     .help = "lift dark areas, or below 0 deepen them"},
    {"highlights", CALO_PARAM_NUMBER, AT(highlights), "0", -1, 1, .unit = "AMOUNT",
     .help = "lift bright areas, or below 0 bring them down"},
    {"match", CALO_PARAM_PICTURE, AT(match), .unit = "PICTURE",
     .help = "take on the colours of another photo"},
    {"match-strength", CALO_PARAM_NUMBER, AT(match_strength), "1", 0, 1, .unit = "AMOUNT",
     .help = "how far to go towards them"},
    {"matrix", CALO_PARAM_NUMBERS, AT(matrix), NULL, -1e6, 1e6, .unit = "M,M,...",
     .help = "mix the colours: three rows of R,G,B or of R,G,B,OFFSET"},
    {"levels", CALO_PARAM_TEXT, AT(levels), .unit = "auto|BLACK,WHITE[,GAMMA]",
     .help = "stretch these values, from 0 to 1, to black and white"},
    {"contrast", CALO_PARAM_NUMBER, AT(contrast), "0", -1, 1, .unit = "AMOUNT",
     .help = "spread the middle tones, or below 0 flatten them"},
    {"curve", CALO_PARAM_NUMBERS, AT(curve), NULL, 0, 1, .unit = "X,Y,...",
     .help = "a smooth tone curve through these points, from 0 to 1"},
    {"curve-red", CALO_PARAM_NUMBERS, AT(curves[0]), NULL, 0, 1, .unit = "X,Y,...",
     .help = "the same for red alone"},
    {"curve-green", CALO_PARAM_NUMBERS, AT(curves[1]), NULL, 0, 1, .unit = "X,Y,...",
     .help = "for green"},
    {"curve-blue", CALO_PARAM_NUMBERS, AT(curves[2]), NULL, 0, 1, .unit = "X,Y,...",
     .help = "for blue"},
    {"hue", CALO_PARAM_NUMBER, AT(hue), "0", -360, 360, .unit = "DEGREES",
     .help = "turn the hues; 120 makes red green"},
    {"saturation", CALO_PARAM_NUMBER, AT(saturation), "1", 0, 10, .unit = "FACTOR",
     .help = "multiply HSV's saturation"},
    {"value", CALO_PARAM_NUMBER, AT(value), "1", 0, 10, .unit = "FACTOR",
     .help = "multiply HSV's value"},
    {"lut", CALO_PARAM_TEXT_FILE, AT(lut), .unit = "FILE",
     .help = "look the colours up in a 1D or 3D .cube table"},
    {"lut-strength", CALO_PARAM_NUMBER, AT(lut_strength), "1", 0, 1, .unit = "AMOUNT",
     .help = "how far to go towards its colours"},
    {"sharpen", CALO_PARAM_NUMBER, AT(sharpen), "0", 0, 10, .unit = "AMOUNT",
     .help = "strengthen fine detail; 1 doubles it"},
    {"sharpen-radius", CALO_PARAM_NUMBER, AT(sharpen_radius), "1", 0.3, CALO_GAUSSIAN_MAX_SIGMA,
     .unit = "PIXELS", .help = "the size of that detail"},
    {"sharpen-threshold", CALO_PARAM_NUMBER, AT(sharpen_threshold), "1/255", 0, 1, .unit = "LEVEL",
     .help = "fainter detail is taken for grain, and left alone"},
    {"simulate", CALO_PARAM_CHOICE, AT(simulate), "none", .choices = visions, .unit = "NAME",
     .help = "show the result as seen with a colour-vision deficiency"},
    {"severity", CALO_PARAM_NUMBER, AT(severity), "1", 0, 1, .unit = "AMOUNT",
     .help = "below 1, a partial deficiency"},
    {0},
};

static bool can_colour_grey(const calo_adjust_params *params)
{
    return !isnan(params->temperature) || params->multipliers.count || params->tint != 0 ||
           params->matrix.count || params->curves[0].count || params->curves[1].count ||
           params->curves[2].count || params->lut;
}

static void note_idle_options(calo_context *ctx, const calo_adjust_params *params)
{
    const calo_adjust_params usual = calo_adjust_defaults();
    calo_note_idle(ctx, !params->match && params->match_strength != usual.match_strength,
                   "match-strength", "without --match");
    calo_note_idle(ctx, !params->lut && params->lut_strength != usual.lut_strength, "lut-strength",
                   "without --lut");
    calo_note_idle(ctx, params->sharpen == 0 && params->sharpen_radius != usual.sharpen_radius,
                   "sharpen-radius", "without --sharpen");
    calo_note_idle(ctx,
                   params->sharpen == 0 && params->sharpen_threshold != usual.sharpen_threshold,
                   "sharpen-threshold", "without --sharpen");
    calo_note_idle(ctx, params->simulate == usual.simulate && params->severity != usual.severity,
                   "severity", "without --simulate");
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    calo_adjust_params params = *(const calo_adjust_params *)data;
    const calo_image *given = inputs.images[0];
    note_idle_options(ctx, &params);
    CALO_SCOPED calo_image *reference = NULL;
    CALO_TRY(calo_fit_companion(ctx, params.match, given, &reference));
    params.match = reference;
    const calo_conversion to_rgb = {.channels = 3 + calo_has_alpha(given)};
    CALO_SCOPED calo_image *image = NULL;
    CALO_TRY(can_colour_grey(&params) ? calo_image_convert(ctx, given, &to_rgb, &image)
                                      : calo_image_share(ctx, given, &image));

    calo_stage(ctx, "measuring", 0.1);
    CALO_SCOPED calo_adjustment *plan = NULL;
    CALO_TRY(calo_plan_adjustment(ctx, image, &params, result, &plan));

    calo_stage(ctx, "adjusting", 0.9);
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){0}, &result->image));
    return CALO_DISPATCH(calo_render_adjusted)(ctx, plan, image, result->image);
}

const calo_op calo_adjust_op = {
    .name = "adjust",
    .summary = "change exposure, tones and colours",
    .input_label = "PICTURE",
    .description = "Makes any number of adjustments in one pass, always in the order in which they "
                   "are listed here. With no option the picture stays as it is. It keeps its "
                   "colour space, and radiance is not clipped.",
    .examples = "# rescue a dull photo; -v prints the options that give a series the same look\n"
                "calo adjust dull.jpg --white-balance auto --exposure auto --levels auto -v -o "
                "better.jpg\n"
                "# a face against the sky\n"
                "calo adjust backlit.jpg --shadows 0.7 --highlights -0.5 -o even.jpg\n"
                "# a film look for a whole shoot\n"
                "calo adjust shoot/*.jpg --lut film.cube --sharpen 0.5 -o graded/\n"
                "# can everyone read this chart?\n"
                "calo adjust chart.png --simulate deuteranopia -o seen.png\n",
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_adjust_params),
    .check = calo_check_adjustment,
    .run = run,
};

calo_adjust_params calo_adjust_defaults(void)
{
    calo_adjust_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_adjust(calo_context *ctx, const calo_image *image,
                        const calo_adjust_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_adjust_op, image, params, result);
}
