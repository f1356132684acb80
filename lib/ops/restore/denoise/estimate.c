/* Measures noise by the median of the finest diagonal details: Donoho and Johnstone (1994). */
#include <math.h>
#include <stdlib.h>

#include "math/sort.h"
#include "ops/restore/denoise/noise.h"

enum {
    SAMPLES = 4096
};

static void estimate_tile(calo_tile *tile, const void *data)
{
    const calo_noisy *noisy = data;
    float *details = calo_tile_alloc(tile, SAMPLES, sizeof *details);
    for (int i = 0; i < SAMPLES; i++) {
        const size_t mark = calo_tile_mark(tile);
        const calo_rect area = {i % 64 * (noisy->image->width - 1) / 64,
                                i / 64 * (noisy->image->height - 1) / 64, 2, 2};
        const calo_plane luma = calo_noisy_load(tile, noisy, area).colour[0];
        const float *above = calo_row(luma, 0), *below = calo_row(luma, 1);
        details[i] = fabsf(above[0] - above[1] - below[0] + below[1]) / 2;
        calo_tile_rewind(tile, mark);
    }
    qsort(details, SAMPLES, sizeof *details, calo_compare_floats);
    tile->sums[0] = details[SAMPLES / 2] / 0.6745;
}

calo_status calo_estimate_noise(calo_context *ctx, calo_noisy *noisy)
{
    double sigma;
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, 1, estimate_tile, noisy, .sums = &sigma, 1}));
    for (int level = 0; level < CALO_NOISE_LEVELS; level++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i <= CALO_NOISE_STEPS; i++)
                noisy->noise.sigma[level][c][i] = (float)sigma;
    if (noisy->image->type != CALO_F32)
        noisy->clipped[0] = noisy->clipped[1] = (float)sigma;
    return CALO_OK;
}
