#include "step.h"

#include <calotype/deblur.h>
#include <calotype/mask.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "inputs.h"

typedef struct companion {
    calo_image *picture;
    const calo_blob *text;
} companion;

static const calo_image **picture_field(const calo_param *param, void *params)
{
    return (const calo_image **)((char *)params + param->offset);
}

/* Whether it is a mask that has yet to be drawn. */
static bool is_shape(const step *opened, const calo_param *param, void *params)
{
    return param->type == CALO_PARAM_MASK && companion_path(&opened->own, param) &&
           !*picture_field(param, params);
}

/* A list of numbers, or else a file. */
static calo_status open_per_frame(attempt *work, const calo_param *param, const char *typed,
                                  void *params, companion *held)
{
    calo_status status = calo_param_parse(work->ctx, param, typed, params);
    bool like_list = strchr(typed, ',') || !typed[strspn(typed, "0123456789./+- ")];
    bool exists = is_standard(typed) || access(typed, F_OK) == 0;
    if (status == CALO_OK || (like_list && !exists))
        return status;
    return calo_load_text(work->ctx, openable(typed), &held->text);
}

static calo_status load_companion(attempt *work, const calo_param *param, const char *typed,
                                  calo_load_options load, calo_image **picture)
{
    switch (param->type) {
    case CALO_PARAM_MASK: /* a shape is only checked here, and drawn for each job */
        return calo_load_mask_for(work->ctx, openable(typed), NULL, &load, picture);
    case CALO_PARAM_KERNEL:
        return calo_load_kernel(work->ctx, openable(typed), &load, picture);
    case CALO_PARAM_MAP:
        return load_picture(work, typed, &(calo_load_options){CALO_ASSUME_DATA, load.accept},
                            picture);
    default:
        load.raw = param->raw ? param->raw : load.raw;
        return load_picture(work, typed, &load, picture);
    }
}

static calo_status open_companion(attempt *work, const step *opened, const calo_param *param,
                                  companion *held)
{
    const char *typed = companion_path(&opened->own, param);
    void *params = opened->own.values;
    if (param->type == CALO_PARAM_PER_FRAME)
        return open_per_frame(work, param, typed, params, held);
    if (param->type == CALO_PARAM_TEXT_FILE) {
        TRY(calo_load_text(work->ctx, openable(typed), &held->text));
        return calo_param_parse(work->ctx, param, (const char *)held->text->data, params);
    }
    TRY(load_companion(work, param, typed, opened->load, &held->picture));
    *picture_field(param, params) = held->picture;
    return CALO_OK;
}

/* Says what "auto" and the like stand for in this release. */
static void report_alias(const option_set *own, const calo_param *param)
{
    const char *typed = own->typed[param - own->table], *word = typed ? typed : param->initial;
    const char *meant = calo_param_choice(param, own->values);
    if (word && meant && strcasecmp(word, meant) != 0)
        print_report(CALO_DETAIL, "%s is --%s %s", word, param->name, meant);
}

/* Two --lights or two --mask look as if they would add up. */
static void report_repeat(const option_set *own, const calo_param *param)
{
    if (own->repeated && own->repeated[param - own->table].count > 1)
        print_report(CALO_NOTICE, "--%s is given more than once, and only the last counts",
                     param->name);
}

static void *new_params(const step *opened)
{
    return memcpy(new_array(1, opened->op->params_size), opened->own.values,
                  opened->op->params_size);
}

/* A shape is drawn only for each job, so until then an empty picture says that it was given. */
static calo_status check_options(calo_context *ctx, const step *opened)
{
    static const calo_image undrawn;
    SCOPED void *params = new_params(opened);
    for (const calo_param *param = opened->own.table; param->name; param++)
        if (is_shape(opened, param, params))
            *picture_field(param, params) = &undrawn;
    return reported(ctx, opened->op->check(ctx, params));
}

calo_status step_open(calo_context *ctx, step *opened)
{
    const calo_op *op = opened->op;
    const calo_param *table = op->params;
    opened->load.raw = op->raw;
    if (op->loading)
        TRY(reported(ctx, op->loading(ctx, opened->own.values, &opened->load)));
    opened->companions = new_array(table_length(table), sizeof(companion));
    attempt work = {ctx};
    for (int i = 0; table[i].name; i++) {
        if (table[i].type == CALO_PARAM_CHOICE)
            report_alias(&opened->own, &table[i]);
        if (table[i].type == CALO_PARAM_TEXT || table[i].type == CALO_PARAM_MASK)
            report_repeat(&opened->own, &table[i]);
        if (companion_path(&opened->own, &table[i]))
            TRY(attempt_told(&work,
                             open_companion(&work, opened, &table[i], &opened->companions[i])));
    }
    return op->check ? check_options(ctx, opened) : CALO_OK;
}

static void free_companions(const step *opened, companion *companions)
{
    for (int i = 0; companions && opened->own.table[i].name; i++) {
        calo_image_free(companions[i].picture);
        calo_blob_free(companions[i].text);
    }
    free(companions);
}

void step_close(step *opened)
{
    free_companions(opened, opened->companions);
}

static calo_status draw_at_size(calo_context *ctx, const char *shape, const char *size,
                                calo_image **mask)
{
    calo_result drawn;
    TRY(calo_mask(ctx, NULL, &(calo_mask_params){.shape = shape, .size = size}, &drawn));
    *mask = drawn.image;
    return CALO_OK;
}

static calo_status draw_shape(attempt *work, const step *opened, const calo_param *param,
                              calo_frames inputs, void *params, calo_image **mask)
{
    const option_set *own = &opened->own;
    const char *shape = companion_path(own, param);
    const calo_param *like =
        param->sized_like ? calo_param_find(own->table, param->sized_like) : NULL;
    const calo_image *model = inputs.count > 0 ? inputs.images[0] : NULL;
    if (like && like->type == CALO_PARAM_PICTURE && *picture_field(like, params))
        model = *picture_field(like, params);
    const char *size = like && like->type == CALO_PARAM_TEXT ? own->typed[like - own->table] : NULL;
    if (!model && !size)
        return ATTEMPT_FAIL(work, CALO_BAD_USAGE, "--%s: a shape needs a picture or a size",
                            param->name);
    TRY(model ? calo_load_mask_for(work->ctx, shape, model, NULL, mask)
              : draw_at_size(work->ctx, shape, size, mask));
    *picture_field(param, params) = *mask;
    return CALO_OK;
}

/* Sets the parameters that depend on the inputs. */
static calo_status fit_to_inputs(attempt *work, const step *opened, calo_frames inputs,
                                 void *params, companion *drawn)
{
    for (int i = 0; opened->own.table[i].name; i++) {
        const calo_param *param = &opened->own.table[i];
        const char *typed = companion_path(&opened->own, param);
        const calo_blob *text = opened->companions[i].text;
        if (is_shape(opened, param, params))
            TRY(draw_shape(work, opened, param, inputs, params, &drawn[i].picture));
        if (param->type != CALO_PARAM_PER_FRAME || !text)
            continue;
        calo_status status =
            calo_param_parse_per_frame(work->ctx, param, (const char *)text->data, inputs, params);
        TRY(attempt_blame(work, status, input_name(typed)));
    }
    return CALO_OK;
}

/* The library has only a text file's contents, so its message starts with the option instead. */
static void name_text_file(attempt *work, const step *opened)
{
    for (const calo_param *param = opened->own.table; param->name; param++) {
        const char *path = companion_path(&opened->own, param), *message = attempt_message(work);
        SCOPED char *option = new_text("--%s: ", param->name);
        if (param->type == CALO_PARAM_TEXT_FILE && path && starts_with(message, option))
            attempt_set_message(work, "%s: %s", input_name(path), message + strlen(option));
    }
}

calo_status step_run(attempt *work, const step *opened, calo_frames inputs, calo_result *result)
{
    SCOPED void *params = new_params(opened);
    companion *drawn = new_array(table_length(opened->own.table), sizeof *drawn);
    calo_status status = fit_to_inputs(work, opened, inputs, params, drawn);
    if (status == CALO_OK)
        status = calo_run(work->ctx, opened->op, inputs, params, result);
    if (status == CALO_BAD_INPUT)
        name_text_file(work, opened);
    free_companions(opened, drawn);
    return status;
}

calo_arity step_arity(const step *one)
{
    return calo_op_arity(one->op, one->own.values);
}

bool step_takes_frames(const step *one)
{
    return step_arity(one) == CALO_MANY_TO_ONE || step_arity(one) == CALO_MANY_TO_MANY;
}

int step_frame_count(const step *one)
{
    return one->op->frame_count ? one->op->frame_count(one->own.values) : 0;
}

const char *extra_pattern(const step *one, const calo_param *param)
{
    return param->type == CALO_PARAM_OUTPUT ? one->own.typed[param - one->own.table] : NULL;
}
