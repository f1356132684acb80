#include <calotype/degrade.h>
#include <math.h>

#include "core/operation.h"
#include "ops/measure/degrade/shoot.h"

#define AT(field) offsetof(calo_degrade_params, field)

static const calo_choice mosaics[] = {
    {"none", CALO_BAYER_UNKNOWN, ""}, {"RGGB", CALO_BAYER_RGGB, ""}, {"GRBG", CALO_BAYER_GRBG, ""},
    {"GBRG", CALO_BAYER_GBRG, ""},    {"BGGR", CALO_BAYER_BGGR, ""}, {0},
};

static const calo_choice clips[] = {{"on", true, ""}, {"off", false, ""}, {0}};

static const calo_choice responses[] = {
    {"own", CALO_RESPONSE_OWN, "the picture's own curve, or sRGB's for radiance"},
    {"film", CALO_RESPONSE_FILM,
     "an S-curve that the file does not declare, as in a camera's JPEG"},
    {0},
};

static const calo_choice depths[] = {
    {"auto", CALO_QUANTISE_AUTO,
     "the input's depth; 8 for a photograph of radiance; off if --clip is"},
    {"off", CALO_QUANTISE_OFF, "keep floats"},
    {"8", 8, ""},
    {"10", 10, ""},
    {"12", 12, ""},
    {"14", 14, ""},
    {"16", 16, ""},
    {0},
};

static const calo_choice seedings[] = {
    {"content", CALO_SEED_BY_CONTENT, "the picture's samples"},
    {"name", CALO_SEED_BY_NAME, "the file's name without its extension, as eval does"},
    {"nothing", CALO_SEED_BY_NOTHING, "pictures of one size get the same noise"},
    {0},
};

static const calo_param table[] = {
    {"bracket", CALO_PARAM_NUMBERS, AT(bracket), NULL, -24, 24, .unit = "STOPS,...",
     .help = "a frame at each of these exposures, such as -2,0,2"},
    {"exposure", CALO_PARAM_NUMBER, AT(exposure), "auto", 1e-12, 1e12, .unit = "SECONDS",
     .help = "what the light is multiplied by at 0 stops; radiance is metered to mid grey"},
    {"burst", CALO_PARAM_INTEGER, AT(burst), "0", 0, 1000, .unit = "N",
     .help = "this many frames from an unsteady hand"},
    {"shake", CALO_PARAM_NUMBER, AT(shake), "auto", 0, 1000, .unit = "PIXELS",
     .help = "the most that a frame moves each way: 3 in a burst and 0 in a bracket, if not given"},
    {"turn", CALO_PARAM_NUMBER, AT(turn), "0", 0, 180, .unit = "DEGREES",
     .help = "the most that a frame turns"},
    {"distort", CALO_PARAM_NUMBERS, AT(distort), NULL, -100, 100, .unit = "K1,K2,P1,P2,K3",
     .help = "bend it as undistort's --coeffs say; -0.1 is a barrel"},
    {"vignette", CALO_PARAM_NUMBERS, AT(vignette), NULL, -100, 100, .unit = "K1,K2,K3",
     .help = "darken it as devignette's --coeffs say; -0.5 takes a stop from the corners"},
    {"blur", CALO_PARAM_KERNEL, AT(blur), .unit = "KERNEL",
     .help = "gaussian:SIGMA, disc:RADIUS, motion:LENGTH,ANGLE, shake:SIZE,SEED, or a file as for "
             "deblur's --kernel"},
    {"reduce", CALO_PARAM_INTEGER, AT(reduce), "1", 1, 32, .unit = "FACTOR",
     .help = "cut it to a multiple of this, and shrink it by the papers' bicubic filter"},
    {"mosaic", CALO_PARAM_CHOICE, AT(mosaic), "none", .choices = mosaics,
     .unit = "RGGB|GRBG|GBRG|BGGR", .help = "keep one colour at each pixel"},
    {"shot-noise", CALO_PARAM_NUMBER, AT(shot_noise), "0", 0, 1e9, .unit = "PHOTONS",
     .help = "Poisson noise, as if white were this many photons"},
    {"noise", CALO_PARAM_NUMBER, AT(noise), "0", 0, 1e6, .unit = "SIGMA",
     .help = "Gaussian noise, where white is 255"},
    {"clip", CALO_PARAM_CHOICE, AT(clip), "on", .choices = clips, .unit = "on|off",
     .help = "hold the values between black and white; off gives floats, for a TIFF or a pipe"},
    {"saturation", CALO_PARAM_NUMBER, AT(saturation), "1", 0.001, 1, .unit = "SHARE",
     .help = "the share of white at which the sensor clips"},
    {"response", CALO_PARAM_CHOICE, AT(response), "own", .choices = responses, .unit = "NAME",
     .help = "how light becomes values"},
    {"quantise", CALO_PARAM_CHOICE, AT(quantise), "auto", .choices = depths, .unit = "BITS",
     .help = "round the values to 8, 10, 12, 14 or 16 bits"},
    {"linear", CALO_PARAM_FLAG, AT(linear),
     .help = "work in linear light, as a camera does, and not on stored values, as papers do"},
    {"seed", CALO_PARAM_INTEGER, AT(seed), "0", 0, INT32_MAX - 1, .unit = "N",
     .help = "of the noise and the shake"},
    {"seed-by", CALO_PARAM_CHOICE, AT(seed_by), "content", .choices = seedings, .unit = "NAME",
     .help = "what is mixed into the seed, so that each picture gets noise of its own"},
    {"truth", CALO_PARAM_OUTPUT, AT(truth), .unit = "FILE",
     .help = "also write the input, cut to a multiple of --reduce"},
    {"motion", CALO_PARAM_OUTPUT, AT(motion), .is_text = true, .unit = "FILE",
     .help = "also write each frame's shift and turn, as lines of 'dx dy degrees'"},
    {0},
};

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_degrade_params *p = untyped;
    if (p->bracket.count > 0 && p->burst > 0)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "give --bracket or --burst, not both; --shake moves a bracket's frames");
    if (calo_degrade_frame_count(p) == 0 && (p->shake > 0 || p->turn > 0))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--shake and --turn move the frames of a --burst or a --bracket; to blur "
                         "one picture, give --blur shake:SIZE");
    if (p->distort.count > CALO_LENS_COEFFICIENTS || p->vignette.count > 3)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--distort takes at most %d numbers, and --vignette 3",
                         CALO_LENS_COEFFICIENTS);
    if (p->shot_noise > 0 && p->shot_noise < 1e-3)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--shot-noise is the number of photons at white; give one such as 1000");
    if (!p->clip && p->saturation < 1)
        return calo_fail(ctx, CALO_BAD_USAGE, "--saturation needs --clip on");
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *untyped,
                       calo_result *result)
{
    const calo_degrade_params *params = untyped;
    const calo_image *image = inputs.images[0];
    if (image->width < params->reduce || image->height < params->reduce)
        return calo_fail(ctx, CALO_BAD_INPUT, "%s is %dx%d, too small to reduce %d times",
                         calo_image_name(image), image->width, image->height, params->reduce);
    CALO_SCOPED calo_image *scene = NULL;
    CALO_TRY(calo_image_share(ctx, image, &scene));
    scene->width -= scene->width % params->reduce;
    scene->height -= scene->height % params->reduce;
    calo_image_inherit(scene, scene); /* without the gain map, which may no longer fit */
    if (params->truth)
        calo_result_add(result, "truth")->image = calo_retain(scene);
    return calo_shoot(ctx, scene, params, result);
}

static int frame_count(const void *params)
{
    return calo_degrade_frame_count(params);
}

static const char *unclipped(const void *params)
{
    return ((const calo_degrade_params *)params)->clip ? NULL : "--clip off";
}

const calo_op calo_degrade_op = {
    .name = "degrade",
    .summary = "spoil a picture in known ways, to test what restores it",
    .input_label = "PICTURE",
    .description =
        "The steps apply in the order in which light meets them, from the hand through the lens "
        "to the sensor. The same seed gives the same bytes. The frames of a bracket or a burst follow one "
        "another in a pipe, and are numbered in files: -o shot.png writes shot-1.png and so on.",
    .examples = "# the usual test of a denoiser\n"
                "calo degrade kodak/*.png --noise 25 -o noisy/\n"
                "# a pair for super-resolution\n"
                "calo degrade bird.png --reduce 3 -o small.png --truth large.png\n"
                "# a noisy sensor behind a soft lens\n"
                "calo degrade in.png --blur disc:2 --mosaic RGGB --shot-noise 500 --linear -o "
                "raw.png\n"
                "# a hand-held bracket of a scene, merged again\n"
                "calo degrade scene.exr --bracket -3,0,3 --shake 5 | calo merge -o merged.exr\n",
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_degrade_params),
    .check = check,
    .run = run,
    .frame_count = frame_count,
    .unclipped = unclipped,
};

calo_degrade_params calo_degrade_defaults(void)
{
    calo_degrade_params params;
    calo_params_init(table, &params);
    return params;
}

int calo_degrade_frame_count(const calo_degrade_params *params)
{
    return params->bracket.count > 0 ? params->bracket.count : params->burst;
}

calo_status calo_degrade(calo_context *ctx, const calo_image *image,
                         const calo_degrade_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_degrade_op, image, params, result);
}
