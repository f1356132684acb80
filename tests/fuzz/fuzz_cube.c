/* Text as a .cube file, whose tables are then applied to colours inside and far outside them. */
#include <calotype/adjust.h>

#include "fuzz.h"

static calo_status apply(calo_context *ctx, const uint8_t *data, size_t size)
{
    float colours[][3] = {{0, 0, 0}, {1, 1, 1}, {0.2f, 0.9f, 0.5f}, {-3, 1e15f, 1e-30f}};
    CALO_SCOPED const calo_blob *text = NULL;
    CALO_SCOPED calo_image *image = NULL;
    CALO_TRY(calo_blob_new(ctx, data, size, &text));
    CALO_TRY(
        calo_image_wrap(ctx, CALO_COUNT(colours), 1, 3, CALO_F32, colours, sizeof colours, &image));
    calo_adjust_params params = calo_adjust_defaults();
    params.lut = (const char *)text->data;
    run_soundly(ctx, &calo_adjust_op, image, &params);
    return CALO_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calo_context *ctx = fuzz_context();
    apply(ctx, data, size);
    calo_context_free(ctx);
    return 0;
}
