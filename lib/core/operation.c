/* The public edge of every operation: defaults, checks, one colour space, and a tidy failure. */
#include "core/operation.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "core/copy.h"
#include "core/mend.h"
#include "core/space.h"
#include "core/text.h"

const calo_extra *calo_result_extra(const calo_result *result, const char *name)
{
    for (int i = 0; i < CALO_MAX_EXTRAS && result->extras[i].name; i++)
        if (strcmp(result->extras[i].name, name) == 0)
            return &result->extras[i];
    return NULL;
}

calo_extra *calo_result_add(calo_result *result, const char *name)
{
    assert(!result->extras[CALO_MAX_EXTRAS - 1].name);
    calo_extra *extra = result->extras;
    while (extra->name)
        extra++;
    extra->name = name;
    return extra;
}

calo_status calo_result_reserve_frames(calo_context *ctx, calo_result *result, int count)
{
    result->frames = calo_alloc_zeroed(ctx, count, sizeof(calo_image *));
    if (!result->frames)
        return CALO_SYSTEM_FAILURE;
    result->frame_count = count;
    return CALO_OK;
}

void calo_result_clear(calo_result *result)
{
    calo_release(result->image);
    for (int i = 0; i < result->frame_count; i++)
        calo_release(result->frames[i]);
    calo_release(result->frames);
    calo_release(result->text);
    for (int i = 0; i < CALO_MAX_EXTRAS; i++) {
        calo_release(result->extras[i].image);
        calo_release(result->extras[i].text);
    }
    *result = (calo_result){0};
}

void calo_estimated(calo_result *result, const char *format, ...)
{
    if (result->estimates[0])
        calo_append(result->estimates, sizeof result->estimates, " ");
    va_list arguments;
    va_start(arguments, format);
    calo_vappend(result->estimates, sizeof result->estimates, format, arguments);
    va_end(arguments);
}

calo_status calo_check_same_size(calo_context *ctx, calo_frames frames)
{
    const calo_image *first = frames.images[0];
    for (int i = 1; i < frames.count; i++) {
        const calo_image *frame = frames.images[i];
        if (frame->width != first->width || frame->height != first->height)
            return calo_fail(ctx, CALO_BAD_INPUT,
                             "%s is %dx%d but %s is %dx%d; frames must be of one size",
                             calo_image_name(frame), frame->width, frame->height,
                             calo_image_name(first), first->width, first->height);
    }
    return CALO_OK;
}

calo_status calo_frames_fetch(calo_context *ctx, calo_frames frames, int index, calo_image **image)
{
    if (!frames.fetch)
        return calo_image_share(ctx, frames.images[index], image);
    CALO_TRY(frames.fetch(ctx, frames.source, index, image));
    if (!*image || !(*image)->pixels)
        return calo_fail(ctx, CALO_BAD_USAGE, "input %d has no pixels", index + 1);
    return CALO_OK;
}

calo_arity calo_op_arity(const calo_op *op, const void *params)
{
    for (const calo_param *param = op->params; param->name; param++)
        if (param->gathers && *(const bool *)((const char *)params + param->offset))
            return CALO_MANY_TO_ONE;
    return op->arity;
}

static calo_status check_inputs(calo_context *ctx, const calo_op *op, calo_frames inputs,
                                const void *params)
{
    const calo_arity arity = calo_op_arity(op, params);
    bool many = arity == CALO_MANY_TO_ONE || arity == CALO_MANY_TO_MANY;
    if (inputs.count < (arity == CALO_NONE_TO_ONE ? 0 : 1) || (inputs.count > 1 && !many))
        return calo_fail(ctx, CALO_BAD_USAGE, "%s takes %s, not %d", op->name,
                         many ? "one picture or more" : "one picture", inputs.count);
    if (op->fetches && inputs.fetch)
        return CALO_OK;
    for (int i = 0; i < inputs.count; i++)
        if (!inputs.images || !inputs.images[i] || !inputs.images[i]->pixels)
            return calo_fail(ctx, CALO_BAD_USAGE, "input %d has no pixels", i + 1);
    return CALO_OK;
}

/* The pictures that an operation works on together: its inputs, then its picture parameters. Each
 * is a reference of its own. */
typedef struct company {
    /* What all are brought to. */
    const calo_space *space;
    int colours;
    bool mends;
    int count;
    const calo_image *images[];
} company;

static void dismiss(void *object)
{
    company *all = object;
    for (int i = 0; i < all->count; i++)
        calo_release(all->images[i]);
}

/* The space that most of the inputs are in, so that their order does not decide what is converted.
 * Of several such, the first. */
static const calo_space *commonest_space(calo_frames inputs)
{
    const calo_space *commonest = NULL;
    for (int i = 0, most = 0; most < inputs.count - i; i++) {
        int count = 0;
        for (int j = i; j < inputs.count; j++)
            count += j == i || calo_space_equal(&inputs.images[i]->space, &inputs.images[j]->space);
        if (count > most) {
            most = count;
            commonest = &inputs.images[i]->space;
        }
    }
    return commonest;
}

static calo_status enlist(calo_context *ctx, company *all, const calo_image *given)
{
    CALO_SCOPED calo_image *mended = NULL;
    if (all->mends)
        CALO_TRY(calo_image_mend(ctx, given, &mended));
    const calo_image *image = mended ? mended : given;
    all->space = all->space ? all->space : &given->space;
    calo_conversion conversion = {.channels = all->colours + calo_has_alpha(image),
                                  .space = all->space};
    /* A second rounding to 8 bits would show. */
    if (image->type == CALO_U8 && !calo_space_equal(all->space, &image->space))
        conversion.type = CALO_U16;
    calo_image *conformed;
    CALO_TRY(calo_image_convert(ctx, image, &conversion, &conformed));
    all->images[all->count++] = conformed;
    return CALO_OK;
}

/* The field of a picture parameter that was given, else NULL. */
static const calo_image **companion(const calo_param *param, void *params)
{
    const calo_image **field = (const calo_image **)((char *)params + param->offset);
    return param->type == CALO_PARAM_PICTURE && *field ? field : NULL;
}

/* An operation with nothing to do hands back its input's samples, which may hold NaN. */
static calo_status clean_if_passed_on(calo_context *ctx, const calo_image *input,
                                      calo_image **output)
{
    if (!*output || (*output)->pixels != input->pixels || input->type != CALO_F32)
        return CALO_OK;
    CALO_SCOPED calo_image *passed_on = CALO_TAKE(*output);
    return calo_image_copy(ctx, passed_on, passed_on->type, output);
}

static calo_status run_conformed(calo_context *ctx, const calo_op *op, calo_frames inputs,
                                 void *params, calo_result *result)
{
    int count = inputs.count, colours = 1;
    for (int i = 0; i < inputs.count; i++)
        colours |= calo_colours(inputs.images[i]);
    for (const calo_param *param = op->params; param->name; param++)
        if (companion(param, params)) {
            colours |= param->only_guides ? 1 : calo_colours(*companion(param, params));
            count++;
        }

    CALO_SCOPED company *all =
        calo_alloc_object(ctx, sizeof *all + count * sizeof(calo_image *), dismiss);
    if (!all)
        return CALO_SYSTEM_FAILURE;
    *all = (company){commonest_space(inputs), colours, op->mends};
    for (int i = 0; i < inputs.count; i++)
        CALO_TRY(enlist(ctx, all, inputs.images[i]));
    for (const calo_param *param = op->params; param->name; param++) {
        const calo_image **field = companion(param, params);
        if (field) {
            CALO_TRY(enlist(ctx, all, *field));
            *field = all->images[all->count - 1];
        }
    }
    CALO_TRY(op->run(ctx, (calo_frames){all->images, inputs.count}, params, result));
    if (op->keeps_samples || inputs.count == 0)
        return CALO_OK;
    for (int i = 0; i < CALO_MAX_EXTRAS; i++)
        CALO_TRY(clean_if_passed_on(ctx, all->images[0], &result->extras[i].image));
    return clean_if_passed_on(ctx, all->images[0], &result->image);
}

calo_status calo_run(calo_context *ctx, const calo_op *op, calo_frames inputs, const void *params,
                     calo_result *result)
{
    *result = (calo_result){0};
    CALO_SCOPED void *own = calo_alloc(ctx, 1, op->params_size);
    if (!own)
        return CALO_SYSTEM_FAILURE;
    if (params)
        memcpy(own, params, op->params_size);
    else
        calo_params_init(op->params, own);
    CALO_TRY(calo_params_check(ctx, op->params, own));
    if (op->check)
        CALO_TRY(op->check(ctx, own));
    CALO_TRY(check_inputs(ctx, op, inputs, own));

    calo_status status = op->fetches ? op->run(ctx, inputs, own, result)
                                     : run_conformed(ctx, op, inputs, own, result);
    calo_finish(ctx);
    if (status == CALO_OK)
        status = calo_check_cancelled(ctx);
    if (status != CALO_OK)
        calo_result_clear(result);
    return status;
}

calo_status calo_run_one(calo_context *ctx, const calo_op *op, const calo_image *image,
                         const void *params, calo_result *result)
{
    return calo_run(ctx, op, (calo_frames){&image, 1}, params, result);
}
