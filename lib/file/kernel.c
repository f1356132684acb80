/* What a --kernel option names: a formula, a text or a picture. */
#include "math/kernel.h"

#include <calotype/deblur.h>
#include <string.h>
#include <unistd.h>

#include "file/input.h"
#include "io/formats.h"

typedef struct request {
    calo_load_options options;
    calo_plane *kernel;
} request;

static calo_status read_picture(calo_context *ctx, calo_source *source, const request *wanted)
{
    calo_bytes bytes;
    CALO_SCOPED calo_image *picture = NULL;
    CALO_TRY(calo_source_rest(ctx, source, &bytes));
    CALO_TRY(calo_load_memory(ctx, bytes.data, bytes.size, &wanted->options, &picture));
    return calo_kernel_from_image(ctx, picture, wanted->kernel);
}

static calo_status read_kernel(calo_context *ctx, calo_source *source, void *data)
{
    const request *wanted = data;
    calo_format format;
    const calo_status sniffed = calo_format_sniff(ctx, source, &format);
    if (sniffed != CALO_BAD_INPUT)
        return sniffed == CALO_OK ? read_picture(ctx, source, wanted) : sniffed;
    CALO_SCOPED const calo_blob *text = NULL;
    CALO_TRY(calo_read_text(ctx, source, &text));
    return calo_kernel_from_text(ctx, (const char *)text->data, wanted->kernel);
}

/* A word, with or without numbers after a colon, that is no file's name. */
static bool is_formula(const char *text)
{
    return strcspn(text, ":") <= strcspn(text, "./\\") && access(text, F_OK) != 0;
}

calo_status calo_load_kernel(calo_context *ctx, const char *file_or_formula,
                             const calo_load_options *options, calo_image **kernel)
{
    *kernel = NULL;
    CALO_SCOPED calo_plane weights = {0};
    request wanted = {{CALO_ASSUME_DATA, options ? options->accept : 0}, &weights};
    CALO_TRY(is_formula(file_or_formula)
                 ? calo_kernel_from_formula(ctx, file_or_formula, &weights)
                 : calo_read_file(ctx, file_or_formula, read_kernel, &wanted));
    return calo_kernel_to_image(ctx, weights, 1, kernel);
}
