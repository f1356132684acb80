/* Text as the value of every parameter of every operation, a per-frame file, a kernel and a shape.
 */
#include "core/operation.h"
#include "fuzz.h"
#include "math/kernel.h"
#include "ops/edit/shape.h"

static void parse_as(calo_context *ctx, const calo_op *op, const calo_param *param,
                     const char *text, calo_frames frames)
{
    CALO_SCOPED void *params = calo_alloc_zeroed(ctx, 1, op->params_size);
    require(params != NULL);
    calo_params_init(op->params, params);
    if (param->type > CALO_PARAM_FLAG && param->type <= CALO_PARAM_TEXT)
        calo_param_parse(ctx, param, text, params);
    if (param->type == CALO_PARAM_PER_FRAME)
        calo_param_parse_per_frame(ctx, param, text, frames, params);
}

static calo_status parse(calo_context *ctx, const uint8_t *data, size_t size)
{
    CALO_SCOPED const calo_blob *blob = NULL;
    CALO_SCOPED calo_image *a = NULL;
    CALO_SCOPED calo_image *b = NULL;
    CALO_TRY(calo_blob_new(ctx, data, size, &blob));
    CALO_TRY(calo_image_new(ctx, 8, 8, 1, CALO_U8, &a));
    CALO_TRY(calo_image_new(ctx, 8, 8, 1, CALO_U8, &b));
    CALO_TRY(calo_blob_new(ctx, "a.jpg", 5, &a->meta.name));
    CALO_TRY(calo_blob_new(ctx, "in/b c.png", 10, &b->meta.name));

    const char *text = (const char *)blob->data;
    const calo_frames frames = {(const calo_image *[]){a, b}, 2};
    for (const calo_op *const *op = calo_ops(); *op; op++)
        for (const calo_param *param = (*op)->params; param->name; param++)
            parse_as(ctx, *op, param, text, frames);
    CALO_SCOPED calo_plane matrix = {0}, formula = {0};
    calo_kernel_from_text(ctx, text, &matrix);
    calo_kernel_from_formula(ctx, text, &formula);
    CALO_SCOPED calo_step *shape = NULL;
    return calo_shape_parse(ctx, text, &(calo_canvas){8, 8}, &shape);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calo_context *ctx = fuzz_context();
    calo_context_settings(ctx)->max_memory = 64 << 10; /* a wide kernel takes long to draw */
    parse(ctx, data, size);
    calo_context_free(ctx);
    return 0;
}
