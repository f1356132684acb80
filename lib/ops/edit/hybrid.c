#include <math.h>

#include "core/operation.h"
#include "ops/edit/hybrid/parts.h"

#define AT(field) offsetof(calo_hybrid_params, field)

/* Cut-offs in cycles across the shorter side. The gap between them keeps each picture out of the
 * other's band, as the paper advises. */
static const double default_cycles_far = 10, default_cycles_near = 14;

static const calo_choice colours[] = {
    {"both", CALO_HYBRID_BOTH, "the far picture's broad colours and the near one's fine ones"},
    {"far", CALO_HYBRID_FAR, "the far picture's alone"},
    {"near", CALO_HYBRID_NEAR, "the near picture's alone, which favours it"},
    {"none", CALO_HYBRID_GREY, "grey"},
    {0},
};

static const calo_param table[] = {
    {"near", CALO_PARAM_PICTURE, AT(near), .unit = "PICTURE", .help = "what is seen from close up",
     .required = true},
    {"sigma-far", CALO_PARAM_NUMBER, AT(sigma_far), "auto", 0.1, 1e6, .unit = "PIXELS",
     .help = "how much the far picture is blurred"},
    {"sigma-near", CALO_PARAM_NUMBER, AT(sigma_near), "auto", 0.1, 1e6, .unit = "PIXELS",
     .help = "how coarse the near picture's detail may be"},
    {"cycles-far", CALO_PARAM_NUMBER, AT(cycles_far), "auto", 0.1, 1e6, .unit = "CYCLES",
     .help = "the far cut-off, in cycles across the shorter side"},
    {"cycles-near", CALO_PARAM_NUMBER, AT(cycles_near), "auto", 0.1, 1e6, .unit = "CYCLES",
     .help = "the near cut-off, likewise"},
    {"gain", CALO_PARAM_NUMBER, AT(gain), "1", 0, 10, .unit = "FACTOR",
     .help = "the strength of the near picture's detail"},
    {"colour", CALO_PARAM_CHOICE, AT(colour), "both", .choices = colours, .unit = "SOURCE",
     .help = "whose colours the result has"},
    {"points-far", CALO_PARAM_NUMBERS, AT(points_far), NULL, -CALO_MAX_SIDE, CALO_MAX_SIDE, 4,
     .unit = "X,Y,X,Y", .help = "two points of the far picture, such as the eyes"},
    {"points-near", CALO_PARAM_NUMBERS, AT(points_near), NULL, -CALO_MAX_SIDE, CALO_MAX_SIDE, 4,
     .unit = "X,Y,X,Y", .help = "the two points of the near picture to lay on them"},
    {"preview", CALO_PARAM_OUTPUT, AT(preview), .unit = "FILE",
     .help = "also write the result at falling sizes"},
    {"spectrum", CALO_PARAM_OUTPUT, AT(spectrum), .unit = "FILE",
     .help = "also write the spectra: far, its blur, near, its detail, the result"},
    {0},
};

/* Gives sigma from cycles, and cycles from sigma: a Gaussian passes half where their product is
 * this constant. */
static double other_unit(const calo_image *far, double cut_off)
{
    return sqrt(M_LN2 / 2) / M_PI * calo_mini(far->width, far->height) / cut_off;
}

static void choose_sigmas(const calo_hybrid_params *params, calo_hybrid_plan *plan,
                          calo_result *result)
{
    /* fmax passes over the one that is not given. */
    const double far = fmax(params->cycles_far, other_unit(plan->far, params->sigma_far));
    const double near = fmax(params->cycles_near, other_unit(plan->far, params->sigma_near));
    const double ratio = default_cycles_near / default_cycles_far;
    const double far_to_suit = calo_param_clamp(table, "cycles-far", near / ratio);
    const double cycles_far = !isnan(far) ? far : !isnan(near) ? far_to_suit : default_cycles_far;
    const double cycles_near =
        !isnan(near) ? near : calo_param_clamp(table, "cycles-near", cycles_far * ratio);
    if (isnan(far))
        calo_estimated(result, "--cycles-far %.6g", cycles_far);
    if (isnan(near))
        calo_estimated(result, "--cycles-near %.6g", cycles_near);
    plan->sigma_far = other_unit(plan->far, cycles_far);
    plan->sigma_near = other_unit(plan->far, cycles_near);
}

/* The near picture is centred on the far one, at the least size that covers it. */
static calo_homography covering(const calo_image *far, const calo_image *near)
{
    double scale = fmin((double)near->width / far->width, (double)near->height / far->height);
    return calo_homography_scale_shift(scale, (near->width - 1 - scale * (far->width - 1)) / 2,
                                       (near->height - 1 - scale * (far->height - 1)) / 2);
}

/* Points outside their picture are most often those of the other one. */
static calo_status read_points(calo_context *ctx, const char *whose, const calo_numbers *numbers,
                               const calo_image *image, calo_point points[2])
{
    if (numbers->count == 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "aligning needs --points-%s too", whose);
    for (int i = 0; i < 2; i++) {
        calo_point p = points[i] = (calo_point){numbers->values[2 * i], numbers->values[2 * i + 1]};
        if (p.x < -0.5 || p.y < -0.5 || p.x > image->width || p.y > image->height)
            return calo_fail(ctx, CALO_BAD_USAGE,
                             "--points-%s: %g,%g is outside %s, which is %dx%d", whose, p.x, p.y,
                             calo_image_name(image), image->width, image->height);
    }
    if (hypot(points[0].x - points[1].x, points[0].y - points[1].y) < 1)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--points-%s: the two points coincide; give two that lie well apart",
                         whose);
    return CALO_OK;
}

static calo_status align(calo_context *ctx, const calo_hybrid_params *params,
                         calo_hybrid_plan *plan)
{
    plan->to_near = covering(plan->far, plan->near);
    plan->aligned = params->points_far.count > 0 || params->points_near.count > 0;
    if (!plan->aligned)
        return CALO_OK;
    calo_point far[2], near[2];
    CALO_TRY(read_points(ctx, "far", &params->points_far, plan->far, far));
    CALO_TRY(read_points(ctx, "near", &params->points_near, plan->near, near));
    calo_homography_from_two(far, near, &plan->to_near);
    return CALO_OK;
}

/* Leaves `*placed` alone if the near picture already fits. */
static calo_status place_near(calo_context *ctx, const calo_hybrid_plan *plan, calo_type wanted,
                              calo_image **placed)
{
    const calo_image *far = plan->far, *near = plan->near;
    if (near->width == far->width && near->height == far->height &&
        calo_homography_is_identity(&plan->to_near))
        return CALO_OK;
    calo_stage(ctx, "place", 0.2);
    calo_layout layout = {far->width, far->height, .type = calo_maxi(near->type, wanted)};
    CALO_TRY(calo_image_like(ctx, near, layout, placed));
    return CALO_DISPATCH(calo_hybrid_place)(ctx, plan, *placed);
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_hybrid_params *params = untyped;
    const bool twice_far = !isnan(params->sigma_far) && !isnan(params->cycles_far);
    if (twice_far || (!isnan(params->sigma_near) && !isnan(params->cycles_near)))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--sigma-%s and --cycles-%s set one cut-off; give one",
                         twice_far ? "far" : "near", twice_far ? "far" : "near");
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_hybrid_params *params = data;
    calo_hybrid_plan plan = {inputs.images[0], params->near, .gain = params->gain,
                             .colour = params->colour};
    choose_sigmas(params, &plan, result);
    CALO_TRY(align(ctx, params, &plan));
    CALO_TRY(calo_image_like(ctx, plan.far, (calo_layout){0}, &result->image));
    CALO_SCOPED calo_image *placed = NULL;
    CALO_TRY(place_near(ctx, &plan, result->image->type, &placed));
    plan.placed = placed ? placed : plan.near;

    CALO_TRY(CALO_DISPATCH(calo_hybrid_blend)(ctx, &plan, result->image));
    if (params->preview) {
        calo_stage(ctx, "preview", 0);
        CALO_TRY(
            calo_hybrid_preview(ctx, result->image, &calo_result_add(result, "preview")->image));
    }
    if (params->spectrum) {
        calo_stage(ctx, "spectrum", 0);
        CALO_TRY(calo_hybrid_spectra(ctx, &plan, result->image,
                                     &calo_result_add(result, "spectrum")->image));
    }
    return CALO_OK;
}

const calo_op calo_hybrid_op = {
    .name = "hybrid",
    .summary = "blend two pictures, one seen from afar and one from close up",
    .input_label = "FAR",
    .description = "Adds the fine detail of the near picture to a blur of the far one. It works "
                   "best when their main features lie on one another: give two points of each, or "
                   "else the near picture is centred and scaled to cover the far one. The cut-offs "
                   "follow the size, and one that is given takes the other with it.",
    .examples = "# a cat that turns into a dog as you step back\n"
                "calo hybrid dog.jpg --near cat.jpg -o hybrid.png --preview sizes.png\n"
                "# two portraits, eye on eye, in the near one's colours\n"
                "calo hybrid a.jpg --near b.jpg --points-far 410,520,640,515 "
                "--points-near 300,380,470,392 --colour near -o faces.jpg\n"
                "# a near picture that vanishes sooner\n"
                "calo hybrid far.png --near near.png --cycles-far 12 --cycles-near 30 -o out.png\n",
    .params = table,
    .params_size = sizeof(calo_hybrid_params),
    .check = check,
    .run = run,
};

calo_hybrid_params calo_hybrid_defaults(void)
{
    calo_hybrid_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_hybrid(calo_context *ctx, const calo_image *far, const calo_hybrid_params *params,
                        calo_result *result)
{
    return calo_run_one(ctx, &calo_hybrid_op, far, params, result);
}
