#include <calotype/background.h>
#include <math.h>

#include "core/operation.h"
#include "math/history.h"
#include "math/rescale.h"
#include "ops/hdr/companion.h"
#include "ops/layer/background/parts.h"
#include "ops/layer/colour.h"
#include "ops/layer/fit.h"
#include "ops/layer/holes.h"
#include "ops/layer/unmix.h"

#define AT(field) offsetof(calo_background_params, field)

/* A clean plate is blurred at a size where the sigma is about this: smooth enough to enlarge. */
static const double plate_sigma = 3;

/* A full match takes these powers of the light's colour and of the ratio of brightness, within
 * limits. They are cautious, as much of a background's colour is its paint and not its light. */
static const float tint_power = 0.5f, most_tint = 1.35f;
static const float brightness_power = 0.5f, darkest = 0.35f, brightest = 1.25f;

static const calo_choice frames[] = {
    {"subject", CALO_FRAME_SUBJECT, "the input's; the picture is scaled to cover it"},
    {"picture", CALO_FRAME_PICTURE, "the picture's"},
    {0},
};

static const calo_param table[] = {
    {"picture", CALO_PARAM_PICTURE, AT(picture), .unit = "FILE", .help = "the new background"},
    {"colour", CALO_PARAM_TEXT, AT(colour), .unit = "COLOUR",
     .help = "a plain background: a name, RRGGBB or R,G,B; white if there is no other"},
    {"blur", CALO_PARAM_NUMBER, AT(blur), "0", 0, 1e6, .unit = "PIXELS",
     .help = "the sigma to blur the picture by, or else the input's own background"},
    {"mask", CALO_PARAM_MASK, AT(mask), .unit = "MASK",
     .help = "the subject's alpha, if the input is not a cut-out"},
    {"frame", CALO_PARAM_CHOICE, AT(frame), "subject", .choices = frames, .unit = "WHOSE",
     .help = "whose size the result has"},
    {"scale", CALO_PARAM_NUMBER, AT(scale), "auto", 1e-3, 100, .unit = "FACTOR",
     .help = "the subject's size; by default 1, or less so that it fits"},
    {"at", CALO_PARAM_NUMBERS, AT(at), NULL, -CALO_MAX_SIDE, CALO_MAX_SIDE, 2, .unit = "X,Y",
     .help = "where its top left lands; by default it is centred, on the bottom edge"},
    {"match", CALO_PARAM_NUMBER, AT(match), "0", 0, 1, .unit = "SHARE",
     .help = "how much of the background's colour and brightness the subject takes on"},
    {0},
};

static calo_view light_of(const calo_image *image)
{
    return (calo_view){image, CALO_PREMULTIPLIED};
}

/* A new picture for an intermediate result, which must not round to 8 bits. */
static calo_status new_layer(calo_context *ctx, const calo_image *model, calo_layout layout,
                             calo_image **layer)
{
    layout.type = calo_maxi(model->type, CALO_U16);
    return calo_image_like(ctx, model, layout, layer);
}

/* Given `unmixed`, a mask is left for the composing tiles to apply, and `cutout` is the input. */
static calo_status cut_out(calo_context *ctx, const calo_image *input, const calo_image *mask,
                           calo_image **cutout, calo_unmixed **unmixed)
{
    if (!mask && !calo_has_alpha(input))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s has no alpha; cut the subject out with calo matte, or give --mask",
                         calo_image_name(input));
    if (!mask)
        return calo_image_share(ctx, input, cutout);
    calo_stage(ctx, "cut out", 0.3);
    CALO_SCOPED calo_image *alpha = NULL;
    CALO_TRY(calo_fit_mask(ctx, mask, input, &alpha));
    if (unmixed) {
        CALO_TRY(CALO_DISPATCH(calo_unmixed_new)(ctx, input, alpha, unmixed));
        return calo_image_share(ctx, input, cutout);
    }
    CALO_TRY(new_layer(ctx, input, (calo_layout){.channels = calo_colours(input) + 1}, cutout));
    return CALO_DISPATCH(calo_unmix)(ctx, input, alpha, *cutout);
}

/* The part of `image` that shows in `part`, when its whole is stretched over `whole`. */
static calo_status rescaled(calo_context *ctx, const calo_image *image, calo_rect whole,
                            calo_rect part, calo_image **result)
{
    if (whole.width == image->width && whole.height == image->height && part.x == whole.x &&
        part.y == whole.y && part.width == whole.width && part.height == whole.height)
        return calo_image_share(ctx, image, result);
    const double dx = (double)image->width / whole.width, dy = (double)image->height / whole.height;
    CALO_TRY(new_layer(ctx, image, (calo_layout){part.width, part.height}, result));
    return CALO_DISPATCH(calo_rescale)(
        ctx, light_of(image),
        calo_axis_spanning((part.x - whole.x) * dx, part.width * dx, part.width, image->width),
        calo_axis_spanning((part.y - whole.y) * dy, part.height * dy, part.height, image->height),
        CALO_LANCZOS_CLAMPED, light_of(*result));
}

/* Far beyond any frame, but safe to add to a coordinate. */
static int scaled_side(int side, double scale)
{
    return (int)fmin(fmax(round(side * scale), 1), 1 << 30);
}

/* Finds where the whole of the input lies in the frame. */
static calo_status place_subject(calo_context *ctx, const calo_background_params *params,
                                 const calo_image *cutout, const calo_image *frame,
                                 calo_rect *whole, calo_result *result)
{
    double scale = params->scale;
    if (isnan(scale))
        scale = fmin(
            1, fmin((double)frame->width / cutout->width, (double)frame->height / cutout->height));
    const int width = scaled_side(cutout->width, scale),
              height = scaled_side(cutout->height, scale);
    *whole = (calo_rect){(frame->width - width) / 2, frame->height - height, width, height};
    if (params->at.count) {
        whole->x = (int)lround(params->at.values[0]);
        whole->y = (int)lround(params->at.values[1]);
    }
    if (isnan(params->scale) && scale != 1)
        calo_estimated(result, "--scale %.7g", scale);
    if (!params->at.count && (whole->x || whole->y))
        calo_estimated(result, "--at %d,%d", whole->x, whole->y);
    const calo_rect part = calo_rect_clip(*whole, frame->width, frame->height);
    if (part.width == 0 || part.height == 0)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--at %d,%d puts the subject outside the result, which is %dx%d", whole->x,
                         whole->y, frame->width, frame->height);
    return CALO_OK;
}

/* Whether the photograph to be blurred has the subject in it. */
static calo_status holds_subject(calo_context *ctx, const calo_background_params *params,
                                 const calo_image *photograph, const calo_image *cutout,
                                 bool *holds)
{
    *holds = !params->picture;
    if (params->blur == 0 || photograph->width != cutout->width ||
        photograph->height != cutout->height || (*holds && params->mask))
        return CALO_OK;
    calo_kinship kinship;
    CALO_TRY(CALO_DISPATCH(calo_compare_with_cutout)(ctx, photograph, cutout, &kinship));
    if (!params->picture && !kinship.shows_background)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s no longer holds its background; give the photograph as --picture",
                         calo_image_name(photograph));
    *holds = kinship.shows_subject;
    return CALO_OK;
}

/* Whether the background has alpha. A cut-out's own only tells the subject from what is behind it.
 */
static bool has_gaps(const calo_background_params *params, const calo_image *input)
{
    return params->picture ? calo_has_alpha(params->picture)
                           : params->mask && calo_has_alpha(input);
}

/* Sets the picture's layer, which `*held` keeps alive. */
static calo_status prepare_picture(calo_context *ctx, const calo_background_params *params,
                                   const calo_image *picture, const calo_image *cutout,
                                   const calo_image *frame, calo_composition *layers,
                                   calo_image **held)
{
    bool own;
    CALO_TRY(holds_subject(ctx, params, picture, cutout, &own));
    layers->factor = own ? (int)fmax(1, fmin(params->blur / plate_sigma, 64)) : 1;
    layers->blur = (float)params->blur / (float)layers->factor;
    if (own) {
        CALO_TRY(CALO_DISPATCH(calo_clean_plate)(ctx, picture, cutout, layers->factor,
                                                 has_gaps(params, picture), held));
    } else {
        const double scale =
            fmax((double)frame->width / picture->width, (double)frame->height / picture->height);
        const int width = scaled_side(picture->width, scale),
                  height = scaled_side(picture->height, scale);
        const calo_rect whole = {(frame->width - width) / 2, (frame->height - height) / 2, width,
                                 height};
        CALO_TRY(
            rescaled(ctx, picture, whole, (calo_rect){0, 0, frame->width, frame->height}, held));
    }
    layers->picture = *held;
    return CALO_OK;
}

/* The subject is taken to have been white-balanced, since its own colours say little of its light.
 */
static calo_status match_light(calo_context *ctx, float amount, calo_composition *layers)
{
    float front[3], back[3] = {layers->colour[0], layers->colour[1], layers->colour[2]};
    CALO_TRY(CALO_DISPATCH(calo_find_light)(ctx, layers->subject, front));
    if (layers->picture)
        CALO_TRY(CALO_DISPATCH(calo_find_light)(ctx, layers->picture, back));
    const calo_luminance luminance = calo_space_luminance(&layers->subject->space);
    const float *weight = luminance.weight;
    float front_level = 1e-20f, back_level = 1e-20f, tint[3], tint_level = 0;
    for (int c = 0; c < 3; c++) {
        front_level += weight[c] * front[c];
        back_level += weight[c] * back[c];
    }
    for (int c = 0; c < 3; c++) {
        tint[c] = calo_clampf(powf(back[c] / back_level, tint_power), 1 / most_tint, most_tint);
        tint_level += weight[c] * tint[c];
    }
    const float gain =
        calo_clampf(powf(back_level / front_level, brightness_power), darkest, brightest);
    for (int c = 0; c < 3; c++)
        layers->gain[c] = powf(gain * tint[c] / tint_level, amount);
    return CALO_OK;
}

static calo_status read_plain_colour(calo_context *ctx, const calo_background_params *params,
                                     const calo_image *input, calo_composition *layers)
{
    layers->coloured = params->colour || (!params->picture && params->blur == 0);
    CALO_TRY(calo_read_colour(ctx, "colour", params->colour ? params->colour : "white", input,
                              layers->colour));
    for (int c = 0; c < 3; c++)
        layers->colour[c] = calo_curve_decode(&input->space.curve, layers->colour[c]);
    return CALO_OK;
}

static calo_status new_result(calo_context *ctx, const calo_background_params *params,
                              const calo_image *input, const calo_composition *layers,
                              const calo_image *frame, calo_image **image)
{
    const float *colour = layers->colour;
    const bool tinted = colour[0] != colour[1] || colour[0] != colour[2];
    const bool alpha = !layers->coloured && has_gaps(params, input);
    const int channels = (tinted ? 3 : calo_colours(input)) + alpha;
    return calo_image_like(ctx, input, (calo_layout){frame->width, frame->height, channels}, image);
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_background_params *params = untyped;
    if (params->frame == CALO_FRAME_PICTURE && !params->picture)
        return calo_fail(ctx, CALO_BAD_USAGE, "--frame picture needs one; give --picture FILE");
    if (params->colour && !params->picture && params->blur > 0)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "a plain colour cannot be blurred; leave out --colour or --blur");
    return params->colour ? calo_check_colour(ctx, "colour", params->colour) : CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_background_params *params = data;
    CALO_SCOPED calo_image *shown = NULL;
    if (params->mask)
        CALO_TRY(CALO_DISPATCH(calo_replace_hidden)(ctx, inputs.images[0], &shown));
    const calo_image *input = shown ? shown : inputs.images[0];
    calo_composition layers = {.gain = {1, 1, 1}};
    CALO_TRY(read_plain_colour(ctx, params, input, &layers));
    const calo_image *frame = params->frame == CALO_FRAME_PICTURE ? params->picture : input;
    calo_rect whole;
    CALO_TRY(place_subject(ctx, params, input, frame, &whole, result));
    CALO_SCOPED calo_image *backdrop = NULL;
    CALO_TRY(calo_fit_companion(ctx, params->picture, input, &backdrop));
    CALO_SCOPED calo_image *cutout = NULL;
    CALO_SCOPED calo_unmixed *unmixed = NULL;
    const bool resized = whole.width != input->width || whole.height != input->height;
    const bool only_composed = !resized && params->blur == 0 && params->match == 0;
    CALO_TRY(cut_out(ctx, input, params->mask, &cutout, only_composed ? &unmixed : NULL));
    layers.unmixed = unmixed;

    calo_stage(ctx, "place", 0.3);
    CALO_SCOPED calo_image *subject = NULL;
    CALO_SCOPED calo_image *picture = NULL;
    const calo_rect part = resized ? calo_rect_clip(whole, frame->width, frame->height) : whole;
    CALO_TRY(rescaled(ctx, cutout, whole, part, &subject));
    layers.subject = subject;
    layers.x = part.x;
    layers.y = part.y;
    if (params->picture || params->blur > 0)
        CALO_TRY(prepare_picture(ctx, params, backdrop ? backdrop : input, cutout, frame, &layers,
                                 &picture));
    if (params->match > 0)
        CALO_TRY(match_light(ctx, (float)params->match, &layers));

    calo_stage(ctx, "compose", 1);
    CALO_TRY(new_result(ctx, params, input, &layers, frame, &result->image));
    const double step = (double)input->width / whole.width;
    const calo_homography to_input = calo_homography_scale_shift(step, (0.5 - whole.x) * step - 0.5,
                                                                 (0.5 - whole.y) * step - 0.5);
    if (frame != input || !calo_homography_is_identity(&to_input))
        calo_note_geometry(result->image, input, &to_input);
    return CALO_DISPATCH(calo_compose)(ctx, &layers, result->image);
}

const calo_op calo_background_op = {
    .name = "background",
    .summary = "put a cut-out over a picture, a colour or its own blurred background",
    .input_label = "CUTOUT",
    .description = "Lays a picture with alpha, or a photograph with a mask, over a new background, "
                   "in linear light. When the background to be blurred is the subject's own "
                   "photograph, the subject is taken out of it first, so that it gets no halo.",
    .examples =
        "# a passport photograph\n"
        "calo background cutout.png --colour e8eef2 -o passport.jpg\n"
        "# a portrait with its background out of focus\n"
        "calo matte me.jpg --mask rough.png | calo background --picture me.jpg --blur 20 -o out.jpg\n"
        "# a small figure in a landscape, in its light\n"
        "calo background cutout.png --picture dusk.jpg --frame picture --scale 0.4 "
        "--at 200,150 --match 0.7 -o out.jpg\n",
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_background_params),
    .check = check,
    .run = run,
};

calo_background_params calo_background_defaults(void)
{
    calo_background_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_background(calo_context *ctx, const calo_image *subject,
                            const calo_background_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_background_op, subject, params, result);
}
