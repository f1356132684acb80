/* Each frame is the scene as the hand, the lens and the sensor leave it, in that order. */
#include "ops/measure/degrade/shoot.h"

#include <string.h>

#include "core/operation.h"
#include "core/random.h"
#include "core/text.h"
#include "io/metadata/exif.h"
#include "math/convolve.h"
#include "math/kernel.h"
#include "math/rescale.h"
#include "ops/measure/degrade/optics.h"
#include "ops/measure/degrade/sensor.h"

static const double burst_shake = 3; /* pixels */

/* What the seed is drawn on for. */
enum {
    NOISE_STREAM,
    MOTION_STREAM,
};

typedef struct shoot {
    const calo_degrade_params *params;
    const calo_image *scene;
    /* The scene as the steps see it. To work on stored values, its curve is declared linear, and
     * the true one is `hidden`. */
    const calo_image *light;
    calo_curve hidden;
    calo_lens lens;
    calo_plane kernel;
    int frames;
    bool exposes;   /* the frames are photographs with an exposure of their own */
    double seconds; /* of a frame at 0 stops */
    uint64_t seed;
} shoot;

/* The hand. */

typedef struct motion {
    double dx, dy, degrees;
} motion;

/* Whether a frame of a bracket has the middle exposure: the darker of two, as in calo_merge. */
static bool is_middle(const calo_numbers *stops, int frame)
{
    int before = 0;
    for (int i = 0; i < stops->count; i++)
        before += stops->values[i] < stops->values[frame] ||
                  (stops->values[i] == stops->values[frame] && i < frame);
    return before == (stops->count - 1) / 2;
}

static double shake_of(const calo_degrade_params *p)
{
    return !isnan(p->shake) ? p->shake : p->burst > 0 ? burst_shake : 0;
}

static motion motion_of(const shoot *s, int frame)
{
    const calo_degrade_params *p = s->params;
    if (p->bracket.count > 0 ? is_middle(&p->bracket, frame) : frame == 0)
        return (motion){0};
    const uint64_t seed = calo_random_bits(s->seed, MOTION_STREAM);
    const double most[] = {shake_of(p), shake_of(p), p->turn};
    double drawn[3];
    for (int i = 0; i < 3; i++)
        drawn[i] = 2 * most[i] * calo_random_unit(seed, 3 * frame + i) - most[i];
    return (motion){drawn[0], drawn[1], drawn[2]};
}

/* A turn about the middle, clockwise, and then the shift. */
static calo_homography map_of(motion moved, const calo_camera *camera)
{
    const double c = cos(moved.degrees * M_PI / 180), s = sin(moved.degrees * M_PI / 180);
    const double x = camera->cx, y = camera->cy;
    return (calo_homography){{{c, -s, moved.dx + (x - c * x + s * y)},
                              {s, c, moved.dy + (y - s * x - c * y)},
                              {0, 0, 1}}};
}

static calo_status list_motions(calo_context *ctx, const shoot *s, const calo_blob **text)
{
    const size_t size = 64 * (size_t)s->frames;
    CALO_SCOPED char *lines = calo_alloc_zeroed(ctx, size, 1);
    if (!lines)
        return CALO_SYSTEM_FAILURE;
    for (int frame = 0; frame < s->frames; frame++) {
        const motion moved = motion_of(s, frame);
        calo_append(lines, size, "%.4f %.4f %.4f\n", moved.dx, moved.dy, moved.degrees);
    }
    return calo_blob_new(ctx, lines, strlen(lines), text);
}

/* The lens. */

typedef enum step {
    MOVING,
    DARKENING,
    BLURRING,
    REDUCING,
    STEP_COUNT,
} step;

static calo_status take_step(calo_context *ctx, const shoot *s, step which,
                             const calo_homography *map, const calo_image *from,
                             const calo_image *to)
{
    const calo_view source = {from, CALO_PREMULTIPLIED}, target = {to, CALO_PREMULTIPLIED};
    switch (which) {
    case MOVING:
        return CALO_DISPATCH(calo_image_through_lens)(ctx, from, map, &s->lens, to);
    case DARKENING:
        return CALO_DISPATCH(calo_darken_corners)(ctx, from, &s->lens, &s->hidden, to);
    case BLURRING:
        return CALO_DISPATCH(calo_convolve)(ctx, source, s->kernel, target);
    default:
        return CALO_DISPATCH(calo_rescale)(ctx, source, calo_axis_whole(from->width, to->width),
                                           calo_axis_whole(from->height, to->height), CALO_BICUBIC,
                                           target);
    }
}

/* A blur that comes last and serves one frame is left to the sensor's tiles, which saves holding
 * the whole picture as floats. */
static bool sensor_blurs(const shoot *s)
{
    return s->params->reduce == 1 && s->frames == 1 && !calo_has_alpha(s->scene);
}

/* Replaces `*light` with what reaches the sensor in one frame. */
static calo_status form_image(calo_context *ctx, const shoot *s, int frame, calo_image **light)
{
    const calo_degrade_params *p = s->params;
    const calo_homography map = map_of(motion_of(s, frame), &s->lens.camera);
    const bool wanted[] = {p->distort.count > 0 || !calo_homography_is_identity(&map),
                           p->vignette.count > 0, p->blur && !sensor_blurs(s), p->reduce > 1};
    calo_release(*light);
    *light = calo_retain(s->light);
    for (step which = MOVING; which < STEP_COUNT; which++) {
        if (!wanted[which])
            continue;
        const int factor = which == REDUCING ? p->reduce : 1;
        CALO_SCOPED calo_image *next = NULL;
        CALO_TRY(calo_image_new(ctx, s->light->width / factor, s->light->height / factor,
                                s->light->channels, CALO_F32, &next));
        CALO_TRY(take_step(ctx, s, which, &map, *light, next));
        calo_release(*light);
        *light = CALO_TAKE(next);
    }
    return CALO_OK;
}

/* The sensor. */

static bool stays_radiance(const shoot *s)
{
    return s->scene->kind == CALO_RADIANCE && !s->exposes;
}

/* 0: the samples are not rounded. */
static int bits_of(const shoot *s)
{
    if (s->params->quantise != CALO_QUANTISE_AUTO)
        return s->params->quantise;
    if (!s->params->clip || stays_radiance(s))
        return 0;
    if (s->scene->kind == CALO_RADIANCE)
        return 8;
    return s->scene->type == CALO_F32 ? 0 : 8 * (int)calo_type_size(s->scene->type);
}

static double stops_of(const shoot *s, int frame)
{
    return s->params->bracket.count > 0 ? s->params->bracket.values[frame] : 0;
}

/* The scene's EXIF would state the wrong exposure, so it is replaced. */
static calo_status describe_photograph(calo_context *ctx, const shoot *s, int index,
                                       calo_image *frame)
{
    frame->meta.shot = (calo_shot){.seconds = s->seconds * exp2(stops_of(s, index)),
                                   .f_number = 8,
                                   .iso = 100,
                                   .bias = stops_of(s, index),
                                   .make = "Calotype",
                                   .model = "Simulated camera"};
    if (frame->kind == CALO_RADIANCE) {
        calo_image_set_curve(frame, calo_curve_srgb());
        frame->kind = CALO_DISPLAY;
        frame->meta.assumed = frame->meta.deep = frame->meta.merged = false;
    }
    calo_blob_assign(&frame->meta.exif, NULL);
    return calo_exif_from_shot(ctx, &frame->meta.shot, &frame->meta.exif);
}

static calo_status new_frame(calo_context *ctx, const shoot *s, int index, calo_image **frame)
{
    const calo_degrade_params *p = s->params;
    const calo_image *scene = s->scene;
    const int bits = bits_of(s);
    const calo_type asked = calo_context_settings(ctx)->type;
    const calo_type depth = bits == 0 || !p->clip || stays_radiance(s) ? CALO_F32
                            : bits == 8                                ? CALO_U8
                                                                       : CALO_U16;
    const int colours = p->mosaic == CALO_BAYER_UNKNOWN ? calo_colours(scene) : 1;
    const calo_layout layout = {scene->width / p->reduce, scene->height / p->reduce,
                                colours + calo_has_alpha(scene), asked > depth ? asked : depth};
    CALO_TRY(calo_image_like(ctx, scene, layout, frame));
    if (depth != scene->type || p->quantise != CALO_QUANTISE_AUTO || !p->clip)
        (*frame)->meta.depth = depth;
    if (p->distort.count > 0 || p->vignette.count > 0) /* as if a new photograph were taken */
        (*frame)->meta.history = (calo_history){0};
    return s->exposes ? describe_photograph(ctx, s, index, *frame) : CALO_OK;
}

static calo_status record(calo_context *ctx, const shoot *s, int index, const calo_image *light,
                          calo_image **frame)
{
    const calo_degrade_params *p = s->params;
    CALO_TRY(new_frame(ctx, s, index, frame));
    const bool has_white = (*frame)->kind == CALO_DISPLAY || s->scene->type != CALO_F32;
    const bool encodes = (p->linear || s->exposes) && s->scene->kind != CALO_DATA;
    const calo_simulated_sensor sensor = {
        .blur = sensor_blurs(s) ? s->kernel : (calo_plane){0},
        .mosaic = p->mosaic,
        .gain = (float)(s->seconds * exp2(stops_of(s, index))),
        .photons = (float)p->shot_noise,
        .sigma = (float)(p->noise / 255),
        .lowest = p->clip ? 0 : -CALO_HUGE,
        .highest = p->clip && (has_white || p->saturation < 1) ? (float)p->saturation : CALO_HUGE,
        .film = p->response == CALO_RESPONSE_FILM,
        .curve = encodes ? (*frame)->space.curve : calo_curve_gamma(1),
        .levels = (float)((1 << bits_of(s)) - 1),
        .seed = calo_random_bits(calo_random_bits(s->seed, NOISE_STREAM), index),
    };
    return CALO_DISPATCH(calo_record)(ctx, light, &sensor, *frame);
}

/* Setting up. */

static uint64_t seed_of(const calo_image *scene, const calo_degrade_params *p)
{
    uint64_t seed = (uint64_t)p->seed;
    if (p->seed_by == CALO_SEED_BY_CONTENT)
        return calo_random_bits(seed, CALO_DISPATCH(calo_fingerprint)(scene));
    if (p->seed_by == CALO_SEED_BY_NOTHING || !scene->meta.name)
        return seed;
    const char *name = basename(calo_image_name(scene)), *dot = strrchr(name, '.');
    for (const char *letter = name; *letter && (letter != dot || letter == name); letter++)
        seed = calo_random_bits(seed, (uint8_t)*letter);
    return seed;
}

static calo_lens lens_of(const calo_image *scene, const calo_degrade_params *p)
{
    calo_lens lens = calo_lens_ideal(scene->width, scene->height);
    lens.distortion.model = p->distort.count > 0 ? CALO_LENS_BROWN : CALO_LENS_IDEAL;
    memcpy(lens.distortion.k, p->distort.values, p->distort.count * sizeof(double));
    memcpy(lens.vignetting.k, p->vignette.values, p->vignette.count * sizeof(double));
    return lens;
}

/* A metered time is rounded as it is printed, so that giving it again makes the same frames. */
static calo_status choose_exposure(calo_context *ctx, shoot *s, calo_result *result)
{
    const calo_degrade_params *p = s->params;
    s->exposes = p->bracket.count > 0 || p->response == CALO_RESPONSE_FILM || !isnan(p->exposure);
    s->seconds = isnan(p->exposure) ? 1 : p->exposure;
    if (!s->exposes || !isnan(p->exposure) || s->scene->kind != CALO_RADIANCE)
        return CALO_OK;
    CALO_TRY(CALO_DISPATCH(calo_gain_to_mid_grey)(ctx, s->scene, &s->seconds));
    char printed[32] = "";
    calo_append(printed, sizeof printed, "%.3g", fmin(fmax(s->seconds, 1e-12), 1e12));
    calo_parse_number(calo_span_of(printed), &s->seconds);
    calo_estimated(result, "--exposure %s", printed);
    return CALO_OK;
}

static calo_status take_frames(calo_context *ctx, const shoot *s, calo_image **frames)
{
    const bool steady = shake_of(s->params) == 0 && s->params->turn == 0;
    CALO_SCOPED calo_image *light = NULL;
    for (int i = 0; i < s->frames; i++) {
        if (i == 0 || !steady) {
            calo_stage(ctx, "lens", 0.5 / s->frames);
            CALO_TRY(form_image(ctx, s, i, &light));
        }
        calo_stage(ctx, "sensor", (i == 0 || !steady ? 0.5 : 1.0) / s->frames);
        CALO_TRY(record(ctx, s, i, light, &frames[i]));
    }
    return CALO_OK;
}

calo_status calo_shoot(calo_context *ctx, const calo_image *scene,
                       const calo_degrade_params *params, calo_result *result)
{
    CALO_SCOPED calo_image *light = NULL;
    CALO_SCOPED calo_plane kernel = {0};
    CALO_TRY(calo_image_share(ctx, scene, &light));
    if (params->blur)
        CALO_TRY(calo_kernel_from_image(ctx, params->blur, &kernel));
    const int count = calo_degrade_frame_count(params);
    shoot s = {params,
               scene,
               light,
               calo_curve_gamma(1),
               lens_of(scene, params),
               kernel,
               calo_maxi(count, 1),
               .seed = seed_of(scene, params)};
    CALO_TRY(choose_exposure(ctx, &s, result));
    if (!params->linear && !s.exposes && scene->kind != CALO_DATA) {
        calo_image_set_curve(light, calo_curve_gamma(1));
        s.hidden = scene->space.curve;
    }

    if (params->motion)
        CALO_TRY(list_motions(ctx, &s, &calo_result_add(result, "motion")->text));
    if (count > 0)
        CALO_TRY(calo_result_reserve_frames(ctx, result, count));
    return take_frames(ctx, &s, count > 0 ? result->frames : &result->image);
}
