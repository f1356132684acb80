#include <calotype/develop.h>
#include <math.h>

#include "core/operation.h"
#include "core/text.h"
#include "ops/camera/demosaic/bayer.h"
#include "ops/camera/develop/development.h"

#define AT(field) offsetof(calo_develop_params, field)

enum {
    SURVEY_SIDE = 160 /* of the copy from which all is estimated */
};

static const calo_choice looks[] = {
    {"natural", CALO_LOOK_NATURAL, "its own exposure, and a gentle S-curve that keeps hues"},
    {"none", CALO_LOOK_NONE, "one fixed gain and the plain sRGB curve"},
    {"linear", CALO_LOOK_LINEAR, "radiance at that gain, with nothing clipped"},
    {"auto", CALO_LOOK_NATURAL},
    {0},
};

static const calo_choice balances[] = {
    {"camera", CALO_BALANCE_CAMERA, "as shot"},
    {"daylight", CALO_BALANCE_DAYLIGHT, "for D65"},
    {"auto", CALO_BALANCE_ESTIMATE, "estimated from the picture"},
    {"as-shot", CALO_BALANCE_CAMERA},
    {0},
};

static const calo_choice highlights[] = {
    {"recover", CALO_HIGHLIGHTS_RECOVER, "estimate a clipped colour from the others"},
    {"clip", CALO_HIGHLIGHTS_CLIP, "cut all colours off where the first clips"},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = calo_demosaic_methods,
     .unit = "NAME", .help = "how to demosaic a Bayer sensor"},
    {"look", CALO_PARAM_CHOICE, AT(look), "auto", .choices = looks, .unit = "NAME",
     .help = "how light becomes a picture"},
    {"exposure", CALO_PARAM_NUMBER, AT(exposure), "0", -10, 10, .unit = "STOPS",
     .help = "brighter or darker than the look's own exposure"},
    {"gain", CALO_PARAM_NUMBER, AT(gain), "auto", -10, 10, .unit = "STOPS",
     .help = "the look's own exposure; give it to lock a series"},
    {"white-balance", CALO_PARAM_CHOICE, AT(white_balance), "camera", .choices = balances,
     .unit = "NAME", .help = "what is taken for white"},
    {"temperature", CALO_PARAM_NUMBER, AT(temperature), NULL, 1800, 25000, .unit = "KELVINS",
     .help = "balance for a light of this colour; more gives a warmer picture"},
    {"multipliers", CALO_PARAM_NUMBERS, AT(multipliers), NULL, 0.001, 100000, .unit = "R,G,B",
     .help = "balance by a factor for each of the sensor's colours"},
    {"highlights", CALO_PARAM_CHOICE, AT(highlights), "recover", .choices = highlights,
     .unit = "NAME", .help = "what becomes of clipped colours"},
    {"keep-hot-pixels", CALO_PARAM_FLAG, AT(keep_hot_pixels),
     .help = "leave lone bright pixels as they are"},
    {0},
};

static bool is_sound(const calo_image *raw, const calo_sensor *sensor)
{
    const bool mosaic = sensor->pattern != CALO_BAYER_UNKNOWN;
    bool sound = raw->type == CALO_U16 && (unsigned)sensor->pattern <= CALO_BAYER_UNKNOWN &&
                 sensor->colours == (mosaic ? 3 : raw->channels) && sensor->colours != 2 &&
                 (!mosaic || raw->channels == 1) && isfinite(sensor->black);
    for (int c = 0; sound && c < sensor->colours; c++)
        sound = sensor->range[c] >= 1 && sensor->clip[c] > 0 && sensor->daylight[c] > 0 &&
                (sensor->as_shot[c] > 0) == (sensor->as_shot[0] > 0) &&
                fabsf(sensor->to_srgb[0][c] + sensor->to_srgb[1][c] + sensor->to_srgb[2][c]) < 1e3f;
    return sound;
}

static calo_status read_sensor(calo_context *ctx, const calo_image *raw, calo_sensor *sensor)
{
    if (!raw->meta.sensor || raw->meta.sensor->size != sizeof *sensor)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s is not a camera's raw file; a plain mosaic goes to demosaic",
                         calo_image_name(raw));
    *sensor = calo_sensor_of(raw);
    if (!is_sound(raw, sensor))
        return calo_fail(ctx, CALO_BAD_INPUT, "%s: its levels or colour matrix are damaged",
                         calo_image_name(raw));
    return CALO_OK;
}

static calo_status check_balance(calo_context *ctx, const calo_development *job)
{
    const calo_develop_params *params = &job->params;
    const int count = params->multipliers.count;
    if (count > 0 && count != job->sensor.colours)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--multipliers: the sensor of %s has %d colours, not %d",
                         calo_image_name(job->raw), job->sensor.colours, count);
    return CALO_OK;
}

/* Gives whether they were estimated. */
static bool choose_multipliers(const calo_image *small, calo_development *job)
{
    const calo_develop_params *params = &job->params;
    const calo_sensor *sensor = &job->sensor;
    if (params->multipliers.count > 0) {
        for (int c = 0; c < sensor->colours; c++)
            job->multipliers[c] = (float)params->multipliers.values[c];
    } else if (!isnan(params->temperature)) {
        calo_balance_for(sensor, params->temperature, job->multipliers);
    } else if (params->white_balance == CALO_BALANCE_DAYLIGHT || sensor->colours == 1) {
        memcpy(job->multipliers, sensor->daylight, sizeof job->multipliers);
    } else if (params->white_balance == CALO_BALANCE_CAMERA && sensor->as_shot[0] > 0) {
        memcpy(job->multipliers, sensor->as_shot, sizeof job->multipliers);
    } else {
        calo_estimate_balance(small, sensor, job->multipliers);
        return true;
    }
    return false;
}

/* With the least multiplier at 1, a clipped highlight is white or brighter. */
static void settle_balance(calo_context *ctx, const calo_image *small, calo_development *job,
                           calo_result *result)
{
    const bool estimated = choose_multipliers(small, job);
    float least = INFINITY;
    for (int c = 0; c < job->sensor.colours; c++)
        least = calo_minf(least, job->multipliers[c]);
    char list[128] = "";
    for (int c = 0; c < job->sensor.colours; c++) {
        job->multipliers[c] /= least;
        calo_append(list, sizeof list, c ? ",%.5g" : "%.5g", job->multipliers[c]);
    }
    if (estimated)
        calo_estimated(result, "--multipliers %s", list);
    if (estimated && job->params.white_balance == CALO_BALANCE_CAMERA)
        calo_report(ctx, CALO_NOTICE, "%s records no white balance, so one was estimated",
                    calo_image_name(job->raw));
}

static calo_status settle_gain(calo_context *ctx, const calo_image *small, calo_development *job,
                               calo_result *result)
{
    if (!isnan(job->params.gain))
        return CALO_OK;
    job->params.gain = 0;
    if (job->params.look != CALO_LOOK_NATURAL)
        return CALO_OK;
    CALO_TRY(calo_estimate_gain(ctx, small, job, &job->params.gain));
    calo_estimated(result, "--gain %g", job->params.gain);
    return CALO_OK;
}

static calo_status new_picture(calo_context *ctx, const calo_development *job, calo_image **picture)
{
    const bool linear = job->params.look == CALO_LOOK_LINEAR;
    const calo_layout layout = {.channels = job->sensor.colours == 1 ? 1 : 3,
                                .type = linear ? CALO_F32 : CALO_TYPE_AUTO};
    CALO_TRY(calo_image_like(ctx, job->raw, layout, picture));
    calo_blob_assign(&(*picture)->meta.sensor, NULL);
    (*picture)->kind = linear ? CALO_RADIANCE : CALO_DISPLAY;
    if (linear)
        calo_image_set_curve(*picture, calo_curve_gamma(1));
    return CALO_OK;
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_develop_params *params = untyped;
    const int ways = (params->white_balance != CALO_BALANCE_CAMERA) + !isnan(params->temperature) +
                     (params->multipliers.count > 0);
    if (ways > 1)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "give only one of --white-balance, --temperature and --multipliers");
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *params,
                       calo_result *result)
{
    calo_development job = {inputs.images[0], .params = *(const calo_develop_params *)params};
    CALO_TRY(read_sensor(ctx, job.raw, &job.sensor));
    CALO_TRY(check_balance(ctx, &job));

    calo_stage(ctx, "measuring", 0.05);
    CALO_SCOPED calo_image *small = NULL;
    CALO_TRY(CALO_DISPATCH(calo_sensor_reduce)(ctx, job.raw, SURVEY_SIDE, &small));
    settle_balance(ctx, small, &job, result);
    CALO_TRY(settle_gain(ctx, small, &job, result));

    calo_stage(ctx, "developing", 0.95);
    CALO_TRY(new_picture(ctx, &job, &result->image));
    CALO_SCOPED calo_network *network = NULL;
    CALO_TRY(CALO_DISPATCH(calo_demosaic_network)(ctx, job.params.method, &network));
    job.network = network;
    return CALO_DISPATCH(calo_render_raw)(ctx, &job, result->image);
}

const calo_op calo_develop_op = {
    .name = "develop",
    .summary = "turn a camera's raw file into a picture",
    .input_label = "RAW",
    .description = "Removes hot pixels, balances white as the camera did, recovers clipped "
                   "highlights, demosaics, and gives the picture a natural look. Every other tool "
                   "does the same to a raw file, with the defaults.",
    .examples = "# a whole card\n"
                "calo develop card/*.NEF -o pictures/\n"
                "# by lamplight, a little brighter, with the camera's whole gamut\n"
                "calo develop dinner.CR2 --temperature 3200 --exposure 0.5 --colorspace rec2020 "
                "-o dinner.tif\n"
                "# a time-lapse in one look\n"
                "calo develop day/*.dng --gain 1 --white-balance daylight -o frames/\n"
                "# deep shadows and a bright sky from one frame\n"
                "calo develop beach.ARW --look linear | calo tonemap -o beach.jpg\n",
    .raw = CALO_RAW_SENSOR,
    .params = table,
    .params_size = sizeof(calo_develop_params),
    .check = check,
    .run = run,
};

calo_develop_params calo_develop_defaults(void)
{
    calo_develop_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_develop(calo_context *ctx, const calo_image *raw,
                         const calo_develop_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_develop_op, raw, params, result);
}
