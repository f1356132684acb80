/* What the fuzz targets share. A source that serves several is told which by SUBJECT, a string. */
#ifndef CALO_TESTS_FUZZ_H
#define CALO_TESTS_FUZZ_H

#include <calotype/operation.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Stops the run, which makes libFuzzer keep the input. */
static inline void require(bool holds)
{
    if (!holds)
        abort();
}

/* Its limits keep each input quick, and turn a lying header into an error. */
static inline calo_context *fuzz_context(void)
{
    calo_context *ctx = calo_context_new(
        &(calo_settings){.threads = 1, .max_pixels = 1 << 18, .max_memory = 256 << 20});
    require(ctx != NULL);
    return ctx;
}

/* A small one for operations to work on. */
static inline calo_image *fuzz_picture(calo_context *ctx)
{
    calo_image *image = NULL;
    require(calo_image_new(ctx, 12, 8, 3, CALO_U8, &image) == CALO_OK);
    for (int i = 0; i < 12 * 8 * 3; i++)
        ((uint8_t *)image->pixels)[i] = (uint8_t)(i * i / 7);
    return image;
}

/* The operation gives a reason, or a result in which every sample is finite. */
static inline void run_frames_soundly(calo_context *ctx, const calo_op *op, calo_frames frames,
                                      const void *params)
{
    calo_result result;
    calo_context_settings(ctx)->type = CALO_F32;
    require(calo_run(ctx, op, frames, params, &result) == CALO_OK || calo_message(ctx)[0]);
    const calo_image *made = result.image;
    for (int y = 0; made && made->type == CALO_F32 && y < made->height; y++)
        for (int i = 0; i < made->width * made->channels; i++)
            require(isfinite(((const float *)calo_image_row(made, y))[i]));
    calo_result_clear(&result);
}

static inline void run_soundly(calo_context *ctx, const calo_op *op, const calo_image *image,
                               const void *params)
{
    run_frames_soundly(ctx, op, (calo_frames){&image, 1}, params);
}

#endif
