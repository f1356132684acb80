/* An operation's name, lines of option=value, a blank line, and the text for any option that takes
 * a file of text. It runs on a small picture, which also stands for every companion. This reaches
 * what operations parse themselves: shapes, lights, colours, curves and lens profiles. */
#include "core/operation.h"
#include "fuzz.h"

static calo_status set_option(calo_context *ctx, const calo_op *op, char *line, const char *file,
                              const calo_image *picture, void *params)
{
    const calo_param *param = calo_param_find(op->params, strsep(&line, "="));
    if (!param)
        return CALO_BAD_USAGE;
    if (param->type < CALO_PARAM_PICTURE || param->type == CALO_PARAM_OUTPUT)
        return calo_param_parse(ctx, param, param->type == CALO_PARAM_TEXT_FILE ? file : line,
                                params);
    *(const calo_image **)((char *)params + param->offset) = picture;
    return CALO_OK;
}

static calo_status run(calo_context *ctx, char *text)
{
    char *gap = strstr(text, "\n\n");
    if (gap)
        *gap = 0;
    const calo_op *op = calo_op_find(strsep(&text, "\n"));
    if (!op)
        return CALO_BAD_USAGE;
    CALO_SCOPED void *params = calo_alloc(ctx, 1, op->params_size);
    CALO_SCOPED calo_image *picture = fuzz_picture(ctx);
    require(params != NULL);
    calo_params_init(op->params, params);
    while (text)
        CALO_TRY(set_option(ctx, op, strsep(&text, "\n"), gap ? gap + 2 : "", picture, params));
    run_soundly(ctx, op, picture, params);
    return CALO_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calo_context *ctx = fuzz_context();
    calo_context_settings(ctx)->max_pixels = 1 << 12;
    char *text = strndup((const char *)data, size);
    require(text != NULL);
    run(ctx, text);
    free(text);
    calo_context_free(ctx);
    return 0;
}
