#include <calotype/defocus.h>
#include <math.h>

#include "core/operation.h"
#include "ops/depth/defocus/lens.h"
#include "ops/idle.h"

#define AT(field) offsetof(calo_defocus_params, field)

/* The defaults, chosen by eye. The blur is a share of the diagonal. */
static const double usual_blur = 0.01, usual_band = 0.15, usual_highlights = 4;

static const double radians_per_degree = M_PI / 180;

static const calo_param table[] = {
    CALO_DEPTH_ROWS(AT(depth)),
    {"tilt-shift", CALO_PARAM_FLAG, AT(tilt_shift),
     .help = "use no map: keep a band across the picture sharp"},
    {"angle", CALO_PARAM_NUMBER, AT(angle), "0", -360, 360, .unit = "DEGREES",
     .help = "turns that band anticlockwise"},
    {"focus", CALO_PARAM_NUMBERS, AT(focus), NULL, 0, CALO_MAX_SIDE, 2, .unit = "X,Y",
     .help = "a point to keep sharp; by default a near thing about the middle"},
    {"band", CALO_PARAM_NUMBER, AT(band), "auto", 0, 1, .unit = "SHARE",
     .help = "how much stays wholly sharp: of the map's range (0), or of the height (0.15)"},
    {"f-number", CALO_PARAM_NUMBER, AT(f_number), "auto", 0.05, 1000, .unit = "N",
     .help = "the aperture: a lower number blurs more"},
    {"blur", CALO_PARAM_NUMBER, AT(blur), "auto", 0, CALO_MAX_BLUR, .unit = "PIXELS",
     .help = "instead, the radius of the widest blur; by default 1% of the diagonal"},
    {"nearest", CALO_PARAM_NUMBER, AT(nearest), "auto", 0.01, 1e5, .unit = "METRES",
     .help = "for --f-number: how far the nearest thing is; by default as the map says, or 1"},
    {"blades", CALO_PARAM_INTEGER, AT(blades), "0", 0, CALO_MAX_BLADES, .unit = "COUNT",
     .help = "the aperture's sides, from 3 up; 0 is a disc"},
    {"rotation", CALO_PARAM_NUMBER, AT(rotation), "0", -360, 360, .unit = "DEGREES",
     .help = "turns the blades anticlockwise"},
    {"highlights", CALO_PARAM_NUMBER, AT(highlights), "auto", 0, 10, .unit = "STOPS",
     .help = "how far small clipped spots exceed white; by default 4, or 0 for radiance"},
    {0},
};

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_defocus_params *params = untyped;
    if (params->tilt_shift == (params->depth.map || params->depth.disparity))
        return calo_fail(ctx, CALO_BAD_USAGE, "%s; give either --depth MAP or --tilt-shift",
                         params->tilt_shift ? "tilt-shift uses no map"
                                            : "nothing says what to blur");
    if (params->angle != 0 && !params->tilt_shift)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--angle turns the band of --tilt-shift; for the blades give --rotation");
    if (!isnan(params->f_number) && !isnan(params->blur))
        return calo_fail(ctx, CALO_BAD_USAGE, "--f-number and --blur both set the blur; give one");
    if (params->blades == 1 || params->blades == 2)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--blades: %d make no aperture; give 3 or more, or 0 for a disc",
                         params->blades);
    return CALO_OK;
}

static void notice_idle_options(calo_context *ctx, const calo_defocus_params *params)
{
    const bool by_radius = isnan(params->f_number);
    calo_note_idle(ctx, by_radius && !isnan(params->nearest), "nearest", "without --f-number");
    calo_note_idle(ctx, by_radius && !isnan(params->depth.focal_length), "focal-length",
                   "without --f-number");
    calo_note_idle(ctx, !params->blades && params->rotation != 0, "rotation", "without --blades");
}

/* These two focus the lens, and give the greatest difference in nearness from its focus. */

/* The picture is taken for a floor, whose nearness grows by 1 from its top to its bottom. */
static float focus_on_band(const calo_defocus_params *params, const calo_image *image,
                           calo_thin_lens *lens)
{
    const double right = image->width - 1, bottom = image->height - 1;
    const double x = params->focus.count ? params->focus.values[0] : right / 2;
    const double y = params->focus.count ? params->focus.values[1] : bottom / 2;
    const double across = sin(params->angle * radians_per_degree) / image->height;
    const double down = cos(params->angle * radians_per_degree) / image->height;
    lens->tilt[0] = (float)across;
    lens->tilt[1] = (float)down;
    lens->focus = (float)(x * across + y * down);
    lens->slack = (float)(isnan(params->band) ? usual_band : params->band) / 2;
    const double middle = (right * across + bottom * down) / 2;
    return (float)(fabs(lens->focus - middle) + (fabs(right * across) + fabs(bottom * down)) / 2);
}

static float focus_on_map(const calo_defocus_params *params, const calo_depth_reading *reading,
                          calo_thin_lens *lens, calo_result *result)
{
    double x = params->focus.values[0], y = params->focus.values[1];
    if (!params->focus.count) {
        calo_find_subject(lens->map, &x, &y);
        calo_estimated(result, "--focus %.0f,%.0f", x, y);
    }
    const float farthest = reading->has_sky ? 0 : reading->farthest;
    lens->focus = calo_nearness_at(lens->map, x, y);
    lens->slack = isnan(params->band) ? 0 : (float)params->band * (1 - farthest) / 2;
    return calo_maxf(1 - lens->focus, lens->focus - farthest);
}

/* A lens of focal length f at f-number N, focused at s, spreads a point at z over a circle of
 * diameter f^2 / N |1/s - 1/z| / (1 - f/s). */
static double thin_lens_scale(const calo_defocus_params *params, const calo_depth_reading *reading,
                              const calo_image *image, const calo_thin_lens *lens)
{
    const double metres = !isnan(params->nearest)  ? params->nearest
                          : isnan(reading->metres) ? 1
                                                   : reading->metres;
    const double f = calo_focal_length(&params->depth, image), nearest = 1000 * metres;
    const double focus = lens->map ? lens->focus : 0.5;
    const double extension = 1 - fmin(f * focus / nearest, 0.5); /* no closer than life size */
    return f * f / (params->f_number * nearest * extension) / 2 * calo_pixels_per_millimetre(image);
}

static float scale_for_blur(const calo_defocus_params *params, const calo_image *image, float range,
                            calo_result *result)
{
    double blur = params->blur;
    if (isnan(blur)) {
        blur =
            fmin(round(10 * usual_blur * hypot(image->width, image->height)) / 10, CALO_MAX_BLUR);
        calo_estimated(result, "--blur %g", blur);
    }
    return range > 1e-4f ? (float)blur / range : 0;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_defocus_params *params = data;
    const calo_image *image = inputs.images[0], *file;
    const double *focus = params->focus.values;
    if (params->focus.count)
        CALO_TRY(calo_check_point(ctx, "focus", image, focus[0], focus[1]));
    notice_idle_options(ctx, params);
    calo_stage(ctx, "depth", 0.2);
    calo_depth_reading reading;
    CALO_SCOPED calo_map *map = NULL;
    CALO_TRY(calo_depth_survey(ctx, &params->depth, &file, &reading, result));
    if (file)
        CALO_TRY(CALO_DISPATCH(calo_depth_read)(ctx, file, &reading, image, INFINITY, &map));

    const double own_highlights = image->kind == CALO_DISPLAY ? usual_highlights : 0;
    calo_thin_lens lens = {
        .map = map,
        .aperture = {params->blades, (float)(params->rotation * radians_per_degree)},
        .glare = (float)exp2(isnan(params->highlights) ? own_highlights : params->highlights),
    };
    const float range =
        map ? focus_on_map(params, &reading, &lens, result) : focus_on_band(params, image, &lens);
    if (map && range == 0)
        calo_report(ctx, CALO_NOTICE, "the depth map is flat, so all is in focus");
    lens.scale = isnan(params->f_number) ? scale_for_blur(params, image, range - lens.slack, result)
                                         : (float)thin_lens_scale(params, &reading, image, &lens);
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){0}, &result->image));
    return CALO_DISPATCH(calo_look_through)(ctx, &lens, image, result->image);
}

const calo_op calo_defocus_op = {
    .name = "defocus",
    .summary = "give a photograph shallow depth of field, from a depth map or as tilt-shift",
    .input_label = "PHOTO",
    .description = "Blurs each part of a picture as a wide lens would, in linear light. A sharp "
                   "subject leaves no halo, a blurred foreground spills over what is behind it, "
                   "and small lights become discs. The map may be of any size and have holes.",
    .examples =
        "# a portrait, focused on its subject\n"
        "calo defocus me.jpg --depth depth.png -o portrait.jpg\n"
        "# a fast lens with six blades, focused on one point\n"
        "calo defocus street.jpg --depth depth.exr --focus 400,280 --f-number 1.4 --blades 6 -o out.jpg\n"
        "# a town that looks like a model\n"
        "calo defocus town.jpg --tilt-shift --focus 360,300 -o model.jpg\n",
    .params = table,
    .params_size = sizeof(calo_defocus_params),
    .check = check,
    .run = run,
};

calo_defocus_params calo_defocus_defaults(void)
{
    calo_defocus_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_defocus(calo_context *ctx, const calo_image *image,
                         const calo_defocus_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_defocus_op, image, params, result);
}
