#include <calotype/devignette.h>
#include <calotype/edit.h>
#include <math.h>

#include "core/operation.h"
#include "ops/lens/database.h"
#include "ops/lens/devignette/evidence.h"
#include "ops/lens/devignette/flat.h"
#include "ops/lens/devignette/gain.h"
#include "ops/lens/profile.h"

#define AT(field) offsetof(calo_devignette_params, field)

static const calo_choice methods[] = {
    {"auto", CALO_DEVIGNETTE_AUTO, "the source that is given; else Lensfun; else an estimate"},
    {"flat", CALO_DEVIGNETTE_FLAT, "divide by a flat frame, which removes colour shading too"},
    {"coeffs", CALO_DEVIGNETTE_COEFFS, "the polynomial that is given"},
    {"profile", CALO_DEVIGNETTE_PROFILE, "the polynomial in a lens profile"},
    {"lensfun", CALO_DEVIGNETTE_LENSFUN, "Lensfun's measurements of the lens that EXIF names"},
    {"estimate", CALO_DEVIGNETTE_ESTIMATE, "from the photograph alone"},
    {"best", CALO_DEVIGNETTE_AUTO},
    {"fast", CALO_DEVIGNETTE_AUTO},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "where the falloff comes from"},
    {"strength", CALO_PARAM_NUMBER, AT(strength), "1", 0, 2, .unit = "FACTOR",
     .help = "the share of the lost stops to restore"},
    {"flat", CALO_PARAM_PICTURE, AT(flat), .unit = "FILE", .raw = CALO_RAW_PLAIN,
     .only_guides = true,
     .help = "an evenly lit blank, shot with the same lens and settings, at any size"},
    {"smooth", CALO_PARAM_NUMBER, AT(smooth), "2.5", 0.2, 10, .unit = "PERCENT",
     .help = "the flat frame's blur, by its diagonal; less removes dust too, but adds noise"},
    {"coeffs", CALO_PARAM_NUMBERS, AT(coeffs), NULL, -100, 100, .unit = "K1,K2,K3",
     .help = "light fell to 1 + K1 r^2 + K2 r^4 + K3 r^6, where r is 1 in the corners"},
    {"profile", CALO_PARAM_TEXT_FILE, AT(profile), .unit = "FILE",
     .help = "a lens profile, as 'calo vignetting' writes"},
    {"lens", CALO_PARAM_TEXT, AT(lens), .unit = "NAME",
     .help = "the lens in Lensfun's database, in place of the one that EXIF names"},
    {"focal-length", CALO_PARAM_NUMBER, AT(focal_length), NULL, 0.5, 10000, .unit = "MM",
     .help = "for Lensfun, in place of what EXIF says"},
    {"f-number", CALO_PARAM_NUMBER, AT(f_number), NULL, 0.5, 256, .unit = "N",
     .help = "likewise, the aperture"},
    {"crop-factor", CALO_PARAM_NUMBER, AT(crop_factor), NULL, 0.1, 20, .unit = "FACTOR",
     .help = "of the sensor, where Lensfun does not know the camera"},
    {0},
};

/* Corners that get less light than this are a slip of the keyboard: it is over six stops. */
static const double least_light = 0.015;

/* Refuses options that contradict one another, so that none is silently ignored. */
static calo_status choose_method(calo_context *ctx, const calo_devignette_params *params,
                                 calo_devignette_method *method)
{
    const struct {
        const char *option;
        calo_devignette_method method;
        bool given;
    } sources[] = {
        {"flat", CALO_DEVIGNETTE_FLAT, params->flat},
        {"coeffs", CALO_DEVIGNETTE_COEFFS, params->coeffs.count > 0},
        {"profile", CALO_DEVIGNETTE_PROFILE, params->profile},
        {"lens", CALO_DEVIGNETTE_LENSFUN, params->lens},
        {"focal-length", CALO_DEVIGNETTE_LENSFUN, !isnan(params->focal_length)},
        {"f-number", CALO_DEVIGNETTE_LENSFUN, !isnan(params->f_number)},
        {"crop-factor", CALO_DEVIGNETTE_LENSFUN, !isnan(params->crop_factor)},
    };
    const char *chooser = "method";
    *method = params->method;
    for (int i = 0; i < CALO_COUNT(sources); i++) {
        const bool chosen = *method == sources[i].method;
        if (!sources[i].given && chosen && *method != CALO_DEVIGNETTE_LENSFUN)
            return calo_fail(ctx, CALO_BAD_USAGE, "that --method needs --%s", sources[i].option);
        if (!sources[i].given || chosen)
            continue;
        if (*method != CALO_DEVIGNETTE_AUTO)
            return calo_fail(ctx, CALO_BAD_USAGE, "--%s and --%s name different sources; give one",
                             chooser, sources[i].option);
        *method = sources[i].method;
        chooser = sources[i].option;
    }
    return CALO_OK;
}

/* The sources of a polynomial. Each is handed the photograph's ideal lens to fill in. */

static calo_status from_coeffs(calo_context *ctx, const calo_numbers *coeffs, calo_lens *lens)
{
    if (coeffs->count > 3)
        return calo_fail(ctx, CALO_BAD_USAGE, "--coeffs takes one to three numbers, not %d",
                         coeffs->count);
    for (int i = 0; i < coeffs->count; i++)
        lens->vignetting.k[i] = coeffs->values[i];
    const int steps = 100;
    for (int i = 1; i <= steps; i++)
        if (calo_stops_lost(&lens->vignetting, (double)i / steps) > -log2(least_light))
            return calo_fail(ctx, CALO_BAD_USAGE,
                             "--coeffs leave no light at r = %.2f; r is 1 in the corners, so -0.5 "
                             "makes them one stop darker",
                             (double)i / steps);
    return CALO_OK;
}

static calo_status from_profile(calo_context *ctx, const calo_image *photo, const char *profile,
                                calo_lens *lens)
{
    CALO_TRY(calo_lens_from_json(ctx, profile, lens));
    if (!(lens->known & CALO_VIGNETTING))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the lens profile holds no vignetting; add it with 'calo vignetting'");
    return calo_lens_adapt(ctx, photo, lens);
}

static calo_status from_lensfun(calo_context *ctx, const calo_image *photo,
                                const calo_devignette_params *params, calo_lens *lens)
{
    const calo_lens_query query = {params->lens, params->focal_length, params->f_number,
                                   params->crop_factor, CALO_VIGNETTING};
    CALO_TRY(calo_lens_look_up(ctx, photo, &query, lens));
    if (!(lens->known & CALO_VIGNETTING))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "Lensfun has no vignetting for %s at this aperture; give --f-number if "
                         "EXIF lacks it, or --method estimate",
                         lens->name);
    return CALO_OK;
}

static calo_status examine(calo_context *ctx, const calo_image *photo,
                           calo_falloff_evidence *evidence)
{
    calo_stage(ctx, "estimating", 0.4);
    *evidence = (calo_falloff_evidence){0};
    return CALO_DISPATCH(calo_evidence_add)(ctx, photo, evidence);
}

static calo_status from_estimate(calo_context *ctx, const calo_image *photo, calo_lens *lens)
{
    calo_falloff_evidence evidence;
    CALO_TRY(examine(ctx, photo, &evidence));
    lens->vignetting = calo_evidence_verdict(&evidence);
    return CALO_OK;
}

/* Cameras and raw converters often remove vignetting without a word in EXIF. So Lensfun's data
 * stands only if the picture does not speak against it. */
static calo_status from_best_source(calo_context *ctx, const calo_image *photo,
                                    const calo_devignette_params *params, calo_lens *lens)
{
    calo_lens measured;
    const calo_status status = from_lensfun(ctx, photo, params, &measured);
    if (status == CALO_BAD_INPUT) {
        calo_report(ctx, CALO_DETAIL, "not from Lensfun: %s", calo_message(ctx));
        return from_estimate(ctx, photo, lens);
    }
    CALO_TRY(status);
    calo_falloff_evidence evidence;
    CALO_TRY(examine(ctx, photo, &evidence));
    if (!calo_evidence_refutes(&evidence, &measured.vignetting)) {
        *lens = measured;
        return CALO_OK;
    }
    calo_report(ctx, CALO_NOTICE,
                "%s lacks the vignetting that Lensfun expects, and was probably corrected before; "
                "give --method lensfun to insist",
                calo_image_name(photo));
    lens->vignetting = calo_evidence_verdict(&evidence);
    return CALO_OK;
}

/* The source is news to someone who did not choose it. */
static void report_source(calo_context *ctx, const calo_image *photo, const calo_lens *lens,
                          calo_devignette_method method)
{
    const calo_level level = method == CALO_DEVIGNETTE_AUTO ? CALO_NOTICE : CALO_DETAIL;
    const double stops = calo_stops_lost(&lens->vignetting, 1);
    if (lens->known)
        calo_report(ctx, level, "%s: corners are %.1f stops dark, by Lensfun's data for %s",
                    calo_image_name(photo), stops, lens->name);
    else if (stops != 0)
        calo_report(ctx, level, "%s: corners are %.1f stops dark, by an estimate from the picture",
                    calo_image_name(photo), stops);
    else
        calo_report(ctx, level, "%s: an estimate from the picture finds no vignetting",
                    calo_image_name(photo));
}

static calo_status find_lens(calo_context *ctx, const calo_image *photo,
                             const calo_devignette_params *params, calo_devignette_method method,
                             calo_lens *lens)
{
    const calo_history taken = calo_history_of(photo);
    *lens = calo_lens_ideal(taken.width, taken.height);
    if (method == CALO_DEVIGNETTE_COEFFS)
        return from_coeffs(ctx, &params->coeffs, lens);
    if (method == CALO_DEVIGNETTE_PROFILE)
        return from_profile(ctx, photo, params->profile, lens);
    if (method == CALO_DEVIGNETTE_LENSFUN)
        CALO_TRY(calo_blame(ctx, from_lensfun(ctx, photo, params, lens), calo_image_name(photo)));
    else if (method == CALO_DEVIGNETTE_ESTIMATE)
        CALO_TRY(from_estimate(ctx, photo, lens));
    else
        CALO_TRY(from_best_source(ctx, photo, params, lens));
    report_source(ctx, photo, lens, method);
    return CALO_OK;
}

typedef struct correction {
    calo_lens lens;
    calo_origin origin;
    double strength;
} correction;

static void brightness_at(const void *data, calo_point pixel, double *brightness)
{
    const correction *job = data;
    const double light = calo_lens_brightness(&job->lens, calo_as_taken(&job->origin, pixel));
    *brightness = pow(fmin(light, 100), job->strength); /* finite far off the sensor too */
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_devignette_params *params = untyped;
    calo_devignette_method method;
    CALO_TRY(choose_method(ctx, params, &method));
    return from_coeffs(ctx, &params->coeffs, &(calo_lens){0});
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_devignette_params *params = data;
    const calo_image *photo = inputs.images[0];
    calo_devignette_method method;
    CALO_TRY(choose_method(ctx, params, &method));
    if (params->strength == 0 || calo_already_corrected(ctx, photo, CALO_VIGNETTING))
        return calo_convert_op.run(ctx, inputs, NULL, result);
    if (method == CALO_DEVIGNETTE_FLAT)
        return CALO_DISPATCH(calo_divide_by_flat)(ctx, photo, params->flat, params->smooth,
                                                  params->strength, &result->image);

    correction job = {.origin = calo_origin_of(photo), .strength = params->strength};
    CALO_TRY(find_lens(ctx, photo, params, method, &job.lens));
    const calo_falloff *falloff = &job.lens.vignetting;
    if (method != CALO_DEVIGNETTE_COEFFS && falloff->centre.x == 0 && falloff->centre.y == 0)
        calo_falloff_estimated(falloff, result);
    if (falloff->k[0] == 0 && falloff->k[1] == 0 && falloff->k[2] == 0)
        return calo_convert_op.run(ctx, inputs, NULL, result);
    calo_stage(ctx, "brightening", 0.6);
    const calo_mesh brightness = {photo->width, photo->height, 1, brightness_at, &job};
    return CALO_DISPATCH(calo_brighten)(ctx, photo, &brightness, &result->image);
}

const calo_op calo_devignette_op = {
    .name = "devignette",
    .summary = "brighten the corners that a lens has darkened",
    .input_label = "PHOTO",
    .description = "Works in linear light, and the centre keeps its brightness. Without a flat "
                   "frame, coefficients or a profile, it takes Lensfun's data for the lens that "
                   "EXIF names, or else estimates the falloff, and says which. No picture is "
                   "corrected twice.",
    .examples = "# from the best source that there is\n"
                "calo devignette photo.jpg -o even.jpg\n"
                "# scans of film, against a shot of the bare light table\n"
                "calo devignette roll/*.tif --flat blank.tif -o even/\n"
                "# one estimate from a whole shoot, which is surer than one from each photo\n"
                "calo vignetting shoot/*.jpg -o lens.json\n"
                "calo devignette shoot/*.jpg --profile lens.json -o even/\n"
                "# keep a little of the lens's character\n"
                "calo devignette portrait.jpg --strength 0.6 -o softer.jpg\n",
    .params = table,
    .params_size = sizeof(calo_devignette_params),
    .check = check,
    .run = run,
};

calo_devignette_params calo_devignette_defaults(void)
{
    calo_devignette_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_devignette(calo_context *ctx, const calo_image *photo,
                            const calo_devignette_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_devignette_op, photo, params, result);
}
