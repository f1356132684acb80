#include "exercise.h"

#include <calotype/deblur.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "archive.h"
#include "pictures.h"
#include "template.h"

exercise exercise_new(const protocol *rules, const subject *picture, const bindings *condition,
                      const char *scratch)
{
    exercise posed = {rules, picture, bindings_label(condition)};
    degradation_for(rules, condition, &posed.degradation); /* protocol_open has seen it succeed */
    SCOPED char *kernel_path = new_text("%s/kernel.txt", scratch);
    add_facts(rules, condition, &posed.degradation, kernel_path, &posed.facts);
    bind_all(&posed.places, &posed.facts);
    bind_all(&posed.places, condition);
    bind_scene(&posed.places, exercise_scene(&posed));
    return posed;
}

void exercise_clear(exercise *posed)
{
    bindings_clear(&posed->facts);
    bindings_clear(&posed->places);
    calo_image_free(posed->truth);
    for (int i = 0; i < posed->input_count; i++)
        calo_image_free(posed->inputs[i]);
    free(posed->inputs);
}

scene_id exercise_scene(const exercise *posed)
{
    return (scene_id){posed->picture->set, posed->condition, posed->picture->name};
}

calo_frames exercise_inputs(const exercise *posed)
{
    return (calo_frames){(const calo_image *const *)posed->inputs, posed->input_count};
}

calo_status load_original(attempt *work, const protocol *rules, const dataset *pictures,
                          const subject *picture, calo_image **original)
{
    const task_kind kind = rules->task->kind;
    TRY(calo_load(work->ctx, picture->path,
                  pictures->is_rendered ? NULL : &rules->asked->common.load, original));
    TRY(drop_alpha(work->ctx, original));
    if (kind == MERGING)
        return expose_radiance(work->ctx, original, NULL);
    if (kind != TONE_MAPPING && pictures->is_rendered)
        return tone_map_picture(work->ctx, original);
    return CALO_OK;
}

static calo_image **add_input(exercise *posed)
{
    posed->inputs =
        needed(reallocarray(posed->inputs, posed->input_count + 1, sizeof(calo_image *)));
    posed->inputs[posed->input_count] = NULL;
    return &posed->inputs[posed->input_count++];
}

void adopt_encoding(const exercise *posed, calo_image *picture)
{
    calo_image_set_space(picture, &posed->truth->space);
    picture->kind = picture->type == CALO_F32 ? posed->truth->kind : CALO_DISPLAY;
}

calo_status load_counterpart(attempt *work, const exercise *posed, const char *path,
                             calo_image **picture)
{
    TRY(calo_load(work->ctx, path, &posed->rules->asked->common.load, picture));
    const calo_space *space = &(*picture)->space, srgb = calo_space_named(CALO_SRGB);
    if (posed->truth->kind == CALO_DISPLAY && (*picture)->type != CALO_F32 && !space->profile &&
        calo_space_equal(space, &srgb))
        adopt_encoding(posed, *picture);
    return drop_alpha(work->ctx, picture);
}

static calo_status load_pair(attempt *work, exercise *posed)
{
    text_list paths = {0};
    calo_status status = find_counterparts(work, posed->picture, posed->rules->options->pairs,
                                           &posed->places, &paths);
    for (int i = 0; i < paths.count && status == CALO_OK; i++)
        status = load_counterpart(work, posed, paths.items[i], add_input(posed));
    text_list_clear(&paths);
    return status;
}

/* As rows of numbers, which any program can read. */
static char *new_kernel_text(const calo_image *kernel)
{
    draft text;
    FILE *stream = draft_open(&text);
    for (int y = 0; y < kernel->height; y++)
        for (int x = 0; x < kernel->width; x++)
            fprintf(stream, "%.9g%c", ((const float *)picture_row(kernel, y))[x],
                    x + 1 < kernel->width ? ' ' : '\n');
    return draft_close(&text);
}

/* Also writes it where the facts say that it is. */
static calo_status load_kernel(attempt *work, const exercise *posed, calo_image **kernel)
{
    SCOPED char *source = fill_placeholders(bound_value(&posed->places, "blur"), &posed->places);
    TRY(calo_load_kernel(work->ctx, source, &posed->rules->asked->common.load, kernel));
    const char *path = bound_value(&posed->facts, "kernel");
    if (!path)
        return CALO_OK;
    SCOPED char *text = new_kernel_text(*kernel);
    return calo_save_text(work->ctx, &(calo_blob){(uint8_t *)text, strlen(text)}, path, true);
}

static calo_status degrade(attempt *work, exercise *posed, const calo_image *kernel)
{
    calo_degrade_params params = posed->degradation;
    params.blur = kernel;
    calo_result spoilt;
    TRY(calo_degrade(work->ctx, posed->truth, &params, &spoilt));
    if (spoilt.image)
        *add_input(posed) = spoilt.image;
    spoilt.image = NULL;
    for (int i = 0; i < spoilt.frame_count; i++) {
        *add_input(posed) = spoilt.frames[i];
        spoilt.frames[i] = NULL;
    }
    calo_result_clear(&spoilt);
    return CALO_OK;
}

static int scale_of(const exercise *posed)
{
    return posed->degradation.reduce > 1 ? posed->degradation.reduce : 1;
}

calo_status exercise_prepare(attempt *work, exercise *posed, const calo_image *original)
{
    const int scale = scale_of(posed);
    const area kept = {0, 0, original->width / scale * scale, original->height / scale * scale};
    if (kept.width == 0 || kept.height == 0)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "it is too small to reduce %d times", scale);
    TRY(share_picture(work->ctx, original, &posed->truth));
    TRY(crop_picture(work->ctx, &posed->truth, kept));
    if (!has_truth(posed->rules->task))
        return share_picture(work->ctx, original, add_input(posed));
    SCOPED_PICTURE calo_image *kernel = NULL;
    if (bound_value(&posed->places, "blur"))
        TRY(load_kernel(work, posed, &kernel));
    return posed->rules->options->pairs ? load_pair(work, posed) : degrade(work, posed, kernel);
}

bool is_mosaic(const exercise *posed)
{
    return posed->degradation.mosaic != CALO_BAYER_UNKNOWN;
}

bool input_is_comparable(const exercise *posed)
{
    return posed->rules->task->kind == RESTORING && is_same_size(posed->inputs[0], posed->truth) &&
           !is_mosaic(posed);
}

bool must_assume_linear(const exercise *posed)
{
    return posed->rules->task->undoes_in_linear && !posed->rules->options->pairs &&
           !posed->degradation.linear;
}

calo_type result_type(const exercise *posed)
{
    if (!posed->rules->options->quantises)
        return CALO_F32;
    return posed->rules->task->kind == TONE_MAPPING ? CALO_U8 : posed->truth->type;
}

/* The most light that the darkest frame can hold, since no merge could know of more. */
static double white_of(const exercise *posed)
{
    const calo_numbers *stops = &posed->degradation.bracket;
    double darkest = INFINITY;
    for (int i = 0; i < stops->count; i++)
        darkest = fmin(darkest, stops->values[i]);
    double white = brightest_sample(posed->truth);
    if (!posed->rules->options->pairs)
        white = fmin(white, exp2(-darkest));
    return white > 0 ? white : 1;
}

static calo_status score_radiance(calo_context *ctx, const exercise *posed, calo_image **result,
                                  const calo_compare_params *params, calo_scores *scores)
{
    TRY(expose_radiance(ctx, result, posed->truth));
    const double white = white_of(posed);
    SCOPED_PICTURE calo_image *truth = NULL, *merged = NULL;
    TRY(share_picture(ctx, posed->truth, &truth));
    TRY(compress_radiance(ctx, &truth, white));
    TRY(share_picture(ctx, *result, &merged));
    TRY(compress_radiance(ctx, &merged, white));
    return calo_compare(ctx, truth, merged, params, scores);
}

calo_status exercise_score(attempt *work, const exercise *posed, calo_image **result,
                           calo_scores *scores)
{
    const calo_image *truth = posed->truth;
    if (!is_same_size(*result, truth))
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "the result is %dx%d, not %dx%d",
                            (*result)->width, (*result)->height, truth->width, truth->height);
    calo_compare_params params = posed->rules->compare;
    params.border = params.border == BORDER_OF_SCALE ? scale_of(posed) : params.border;
    TRY(drop_alpha(work->ctx, result));
    if (posed->rules->task->kind == MERGING)
        return score_radiance(work->ctx, posed, result, &params, scores);

    /* A tone map that was written as floats is light, and still to be encoded for a screen. */
    const calo_space srgb = calo_space_named(CALO_SRGB);
    bool is_light = posed->rules->task->kind == TONE_MAPPING && (*result)->kind == CALO_RADIANCE;
    TRY(convert_picture(work->ctx, result,
                        (calo_conversion){result_type(posed), .space = is_light ? &srgb : NULL}));
    return calo_compare(work->ctx, truth, *result, &params, scores);
}
