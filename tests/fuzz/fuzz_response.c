/* Text as a saved camera response, with which two frames are then merged. */
#include <calotype/merge.h>

#include "fuzz.h"

static calo_status merge(calo_context *ctx, const uint8_t *data, size_t size)
{
    CALO_SCOPED const calo_blob *text = NULL;
    CALO_TRY(calo_blob_new(ctx, data, size, &text));
    CALO_SCOPED calo_image *bright = fuzz_picture(ctx), *dark = fuzz_picture(ctx);
    for (int y = 0; y < dark->height; y++)
        for (int i = 0; i < dark->width * dark->channels; i++)
            ((uint8_t *)calo_image_row(dark, y))[i] /= 2;

    calo_merge_params params = calo_merge_defaults();
    params.response = (const char *)text->data;
    params.align = CALO_ALIGN_OFF;
    const calo_frames frames = {(const calo_image *[]){bright, dark}, 2};
    run_frames_soundly(ctx, &calo_merge_op, frames, &params);
    params.times = (calo_numbers){2, {4, 1}};
    run_frames_soundly(ctx, &calo_merge_op, frames, &params);
    return CALO_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calo_context *ctx = fuzz_context();
    merge(ctx, data, size);
    calo_context_free(ctx);
    return 0;
}
