/* From the options to the numbers. The stages are settled in their order, so that each estimate
 * sees the picture as the stages before it leave it. */
#include "core/text.h"
#include "math/illuminant.h"
#include "ops/tone/adjust/adjustment.h"

/* The temperature that changes nothing: D65's. */
static const double neutral_kelvins = 6504;

/* In stops of green, at full tint. */
static const double tint_stops = 1;

typedef struct planning {
    calo_context *ctx;
    const calo_image *image;
    const calo_adjust_params *params;
    calo_result *result;
    calo_adjustment *plan;
} planning;

static calo_status survey_for(const planning *p, calo_adjust_stage stage, calo_image **survey)
{
    return CALO_DISPATCH(calo_survey)(p->ctx, p->plan, p->image, stage, survey);
}

/* Records estimates as an option, and rounds them as printed: that gives the same picture. */
static void publish(const planning *p, const char *option, int decimals, calo_numbers *numbers)
{
    char list[512] = "";
    for (int i = 0; i < numbers->count; i++) {
        const double scale = pow(10, decimals);
        numbers->values[i] = round(numbers->values[i] * scale) / scale + 0; /* never -0 */
        calo_append(list, sizeof list, i ? ",%.12g" : "%.12g", numbers->values[i]);
    }
    calo_estimated(p->result, "--%s %s", option, list);
}

static bool is_auto(const char *text)
{
    return text && calo_span_is(calo_span_trim(calo_span_of(text)), "auto");
}

/* The light that the picture seems to be under, in its own primaries. */
static void light_of_temperature(const planning *p, float light[3])
{
    const float faintest = 0.02f; /* of green; the warmest lamps lie beyond the primaries */
    const calo_space srgb = calo_space_named(CALO_LINEAR_SRGB);
    const calo_matrix onward = calo_matrix_between(&srgb, &p->plan->space);
    float lamp[3], white[3];
    calo_colour_of_light(p->params->temperature, lamp);
    calo_colour_of_light(neutral_kelvins, white);
    for (int c = 0; c < 3; c++) {
        light[c] = 0;
        for (int k = 0; k < 3; k++)
            light[c] += onward.m[c][k] * lamp[k] / white[k];
        light[c] = calo_maxf(light[c], faintest * lamp[1] / white[1]);
    }
}

static calo_status find_multipliers(const planning *p, calo_numbers *multipliers)
{
    const calo_adjust_params *params = p->params;
    const bool estimated = params->white_balance == CALO_ADJUST_BALANCE_ESTIMATE;
    float light[3] = {1, 1, 1};
    CALO_SCOPED calo_image *survey = NULL;
    if (!isnan(params->temperature)) {
        light_of_temperature(p, light);
    } else if (params->neutral.count) {
        CALO_TRY(calo_light_at(p->ctx, p->plan, p->image, light));
    } else if (estimated) {
        CALO_TRY(survey_for(p, CALO_STAGE_BALANCE, &survey));
        CALO_TRY(calo_estimate_light(p->ctx, p->plan, survey, light));
    }
    *multipliers = (calo_numbers){3};
    for (int c = 0; c < 3; c++)
        multipliers->values[c] = calo_clampf(light[1] / light[c], 1e-3f, 1e3f);
    if (estimated || params->neutral.count)
        publish(p, "multipliers", 4, multipliers);
    return CALO_OK;
}

static int ways_to_balance(const calo_adjust_params *params)
{
    return (params->white_balance != CALO_ADJUST_BALANCE_KEEP) + !isnan(params->temperature) +
           (params->multipliers.count > 0) + (params->neutral.count > 0);
}

static calo_status plan_balance(const planning *p)
{
    const calo_adjust_params *params = p->params;
    if ((ways_to_balance(params) == 0 && params->tint == 0) || calo_colours(p->image) == 1)
        return CALO_OK;
    calo_numbers multipliers = params->multipliers;
    if (multipliers.count == 0)
        CALO_TRY(find_multipliers(p, &multipliers));
    multipliers.values[1] *= exp2(-tint_stops * params->tint);
    /* Their geometric mean becomes 1, so brightness stays and the opposite balance undoes it. */
    double mean = 1;
    for (int c = 0; c < 3; c++)
        mean *= pow(multipliers.values[c], p->plan->luminance.weight[c]);
    for (int c = 0; c < 3; c++)
        p->plan->multipliers[c] = (float)(multipliers.values[c] / mean);
    p->plan->wanted[CALO_STAGE_BALANCE] = true;
    return CALO_OK;
}

static const calo_param exposure_as_number = {"exposure", CALO_PARAM_NUMBER, .min = -64, .max = 64};

static calo_status plan_exposure(const planning *p)
{
    calo_numbers stops = {1};
    if (is_auto(p->params->exposure)) {
        CALO_SCOPED calo_image *survey = NULL;
        CALO_TRY(survey_for(p, CALO_STAGE_EXPOSURE, &survey));
        CALO_TRY(calo_estimate_exposure(p->ctx, p->plan, survey, stops.values));
        stops.values[0] =
            fmin(fmax(stops.values[0], exposure_as_number.min), exposure_as_number.max);
        publish(p, "exposure", 2, &stops);
    } else if (p->params->exposure) {
        CALO_TRY(calo_param_parse(p->ctx, &exposure_as_number, p->params->exposure, stops.values));
    }
    p->plan->gain = (float)exp2(stops.values[0]);
    p->plan->wanted[CALO_STAGE_EXPOSURE] = stops.values[0] != 0;
    return CALO_OK;
}

static calo_status plan_lighting(const planning *p)
{
    if (p->params->shadows == 0 && p->params->highlights == 0)
        return CALO_OK;
    CALO_SCOPED calo_image *survey = NULL;
    CALO_TRY(survey_for(p, CALO_STAGE_LIGHTING, &survey));
    CALO_TRY(CALO_DISPATCH(calo_lighting_grid_new)(p->ctx, p->plan, survey, &p->plan->lighting));
    p->plan->wanted[CALO_STAGE_LIGHTING] = true;
    return CALO_OK;
}

static calo_status match_colours(const planning *p, const calo_image *reference, calo_numbers *rows)
{
    CALO_SCOPED calo_image *own = NULL;
    CALO_TRY(survey_for(p, CALO_STAGE_MATRIX, &own));
    *rows = (calo_numbers){12};
    const calo_affine affine = calo_colour_transfer(own, reference, p->params->match_strength);
    for (int i = 0; i < 12; i++)
        rows->values[i] = i % 4 < 3 ? affine.matrix.m[i / 4][i % 4] : affine.offset[i / 4];
    publish(p, "matrix", 4, rows);
    return CALO_OK;
}

/* `reference` is the survey of the picture to match, or NULL. */
static calo_status plan_matrix(const planning *p, const calo_image *reference)
{
    calo_numbers rows = p->params->matrix;
    if (reference)
        CALO_TRY(match_colours(p, reference, &rows));
    if (rows.count == 0)
        return CALO_OK;
    for (int c = 0; c < 3; c++) {
        const double *row = rows.values + c * rows.count / 3;
        for (int k = 0; k < 3; k++)
            p->plan->affine.matrix.m[c][k] = (float)row[k];
        p->plan->affine.offset[c] = rows.count == 12 ? (float)row[3] : 0;
    }
    p->plan->wanted[CALO_STAGE_MATRIX] = true;
    return CALO_OK;
}

static calo_status read_levels(calo_context *ctx, const char *text, calo_numbers *list)
{
    static const calo_param as_list = {"levels", CALO_PARAM_NUMBERS, .min = 0, .max = INFINITY};
    CALO_TRY(calo_param_parse(ctx, &as_list, text, list));
    const double *v = list->values;
    if (list->count != 2 && list->count != 3)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--levels takes auto, BLACK,WHITE or BLACK,WHITE,GAMMA, not '%s'", text);
    if (v[1] > 1 || v[1] - v[0] < 1e-6)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--levels: black comes before white, both from 0 to 1; write 8-bit levels "
                         "as 16/255,235/255");
    if (list->count == 3 && (v[2] < 0.1 || v[2] > 10))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--levels: a gamma of %g is out of range; give 0.1 to 10", v[2]);
    return CALO_OK;
}

static calo_status plan_levels(const planning *p)
{
    calo_numbers list = {2, {0, 1}};
    if (is_auto(p->params->levels)) {
        CALO_SCOPED calo_image *survey = NULL;
        CALO_TRY(survey_for(p, CALO_STAGE_LEVELS, &survey));
        const calo_levels found = calo_estimate_levels(survey);
        list = (calo_numbers){2, {found.black, found.white}};
        publish(p, "levels", 4, &list);
    } else if (p->params->levels) {
        CALO_TRY(read_levels(p->ctx, p->params->levels, &list));
    }
    p->plan->levels = (calo_levels){(float)list.values[0], (float)list.values[1],
                                    list.count == 3 ? (float)list.values[2] : 1};
    p->plan->wanted[CALO_STAGE_LEVELS] = p->params->levels != NULL;
    return CALO_OK;
}

/* The stages that estimate nothing. */
static calo_status plan_the_rest(const planning *p)
{
    const calo_adjust_params *params = p->params;
    calo_adjustment *plan = p->plan;
    bool *wanted = plan->wanted;
    wanted[CALO_STAGE_CONTRAST] = params->contrast != 0;
    wanted[CALO_STAGE_CURVES] = params->curve.count || params->curves[0].count ||
                                params->curves[1].count || params->curves[2].count;
    wanted[CALO_STAGE_HSV] = params->hue != 0 || params->saturation != 1 || params->value != 1;
    wanted[CALO_STAGE_LUT] = params->lut != NULL;
    wanted[CALO_STAGE_SHARPEN] = params->sharpen != 0;
    wanted[CALO_STAGE_VISION] = params->simulate != CALO_VISION_NORMAL;
    if (wanted[CALO_STAGE_CURVES])
        CALO_TRY(calo_tabulate_curves(p->ctx, plan));
    if (wanted[CALO_STAGE_LUT])
        CALO_TRY(calo_blame(p->ctx, calo_cube_parse(p->ctx, params->lut, &plan->cube), "--lut"));
    if (wanted[CALO_STAGE_SHARPEN])
        plan->gaussian = CALO_DISPATCH(calo_gaussian_of)((float)params->sharpen_radius);
    return CALO_OK;
}

calo_status calo_check_adjustment(calo_context *ctx, const void *untyped)
{
    const calo_adjust_params *params = untyped;
    const int entries = params->matrix.count;
    if (ways_to_balance(params) > 1)
        return calo_fail(
            ctx, CALO_BAD_USAGE,
            "give only one of --white-balance, --temperature, --multipliers and --neutral");
    if (params->match && entries > 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "give only one of --match and --matrix");
    if (entries > 0 && entries != 9 && entries != 12)
        return calo_fail(ctx, CALO_BAD_USAGE, "--matrix takes 9 or 12 numbers, not %d", entries);
    calo_numbers read;
    if (params->exposure && !is_auto(params->exposure))
        CALO_TRY(calo_param_parse(ctx, &exposure_as_number, params->exposure, read.values));
    if (params->levels && !is_auto(params->levels))
        CALO_TRY(read_levels(ctx, params->levels, &read));
    return calo_check_curves(ctx, params);
}

static void release_parts(void *object)
{
    const calo_adjustment *plan = object;
    calo_release(plan->lighting);
    calo_release(plan->cube);
}

static void describe_picture(const calo_image *image, calo_adjustment *plan)
{
    plan->space = image->space;
    plan->display = image->space.curve;
    if (image->kind == CALO_DATA)
        plan->space.curve = plan->display = calo_curve_gamma(1);
    else if (calo_curve_is_linear(&plan->display))
        plan->display = calo_curve_srgb();
    plan->luminance = calo_space_luminance(&image->space);
    plan->bounded =
        image->kind == CALO_DISPLAY || (image->kind == CALO_DATA && image->type != CALO_F32);
}

calo_status calo_plan_adjustment(calo_context *ctx, const calo_image *image,
                                 const calo_adjust_params *params, calo_result *result,
                                 calo_adjustment **plan)
{
    CALO_SCOPED calo_adjustment *made = calo_alloc_object(ctx, sizeof *made, release_parts);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->params = *params;
    describe_picture(image, made);

    CALO_SCOPED calo_image *reference = NULL; /* surveyed while the plan still changes nothing */
    if (params->match)
        CALO_TRY(
            CALO_DISPATCH(calo_survey)(ctx, made, params->match, CALO_STAGE_MATRIX, &reference));
    const planning p = {ctx, image, params, result, made};
    CALO_TRY(plan_balance(&p));
    CALO_TRY(plan_exposure(&p));
    CALO_TRY(plan_lighting(&p));
    CALO_TRY(plan_matrix(&p, reference));
    CALO_TRY(plan_levels(&p));
    CALO_TRY(plan_the_rest(&p));
    *plan = CALO_TAKE(made);
    return CALO_OK;
}
