/* Finds a JPEG's quantiser from the decoded samples, whose coefficients still lie on its multiples:
 * after Fan and de Queiroz, "Identification of bitmap compression history" (2003). It therefore
 * works after a pipe or a conversion too, but not after a resampling or a crop off the grid. */
#include <math.h>

#include "core/random.h"
#include "ops/restore/denoise/survey.h"

enum {
    SIDE = 8,
    BATCHES = 16,
    BLOCKS = 128,    /* in a batch, from anywhere in the picture */
    FREQUENCIES = 3, /* across, down and both: the lowest of each */
    BINS_PER_LEVEL = 2,
    BINS = 128 * BINS_PER_LEVEL,
    COARSEST_STEP = 40,
};

static void count_block(const calo_block *block, double *histograms)
{
    static const float luma[3] = {0.299f, 0.587f, 0.114f};
    static const float wave[SIDE] = {0.49039264f,  0.41573481f,  0.27778512f,  0.09754516f,
                                     -0.09754516f, -0.27778512f, -0.41573481f, -0.49039264f};
    const float level = 0.35355339f;
    float coefficient[FREQUENCIES] = {0};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            float sample = 0;
            for (int c = 0; c < 3; c++)
                sample += 255 * luma[c] * calo_row(block->colour[c % block->colours], y)[x];
            coefficient[0] += sample * level * wave[x];
            coefficient[1] += sample * wave[y] * level;
            coefficient[2] += sample * wave[y] * wave[x];
        }
    for (int k = 0; k < FREQUENCIES; k++) {
        const float bin = fabsf(coefficient[k]) * BINS_PER_LEVEL + 0.5f;
        if (bin < BINS)
            histograms[k * BINS + (int)bin]++;
    }
}

static void count_tile(calo_tile *tile, const void *data)
{
    const calo_image *image = data;
    const size_t mark = calo_tile_mark(tile);
    for (int i = tile->index * BLOCKS; i < (tile->index + 1) * BLOCKS; i++) {
        const calo_rect area = {SIDE * calo_random_below(0, i, image->width / SIDE),
                                SIDE * calo_random_below(1, i, image->height / SIDE), SIDE, SIDE};
        const calo_block block = calo_block_load(tile, (calo_view){image, CALO_STORED}, area);
        count_block(&block, tile->sums);
        calo_tile_rewind(tile, mark);
    }
}

/* How many coefficients speak for a step, or zero if too few do. Zero is a multiple of anything,
 * and says nothing. A drawing may repeat one coefficient, but it does not fill the first two
 * multiples. */
static double support_for(const double *histogram, int step)
{
    const double least_agreement = 0.4, least_count = 8;
    const int period = step * BINS_PER_LEVEL;
    double count = 0, agreement = 0, teeth[2] = {0};
    for (int bin = period / 2; bin < BINS; bin++) {
        const int multiple = (bin + period / 2) / period;
        count += histogram[bin];
        agreement += histogram[bin] * cos(2 * M_PI * bin / period);
        if (multiple <= 2)
            teeth[multiple - 1] += histogram[bin];
    }
    const bool comb =
        agreement > least_agreement * count && fmin(teeth[0], teeth[1]) >= least_count;
    return comb ? agreement : 0;
}

static int likeliest_step(const double *histogram)
{
    int likeliest = 1;
    double most = 0;
    for (int step = 2; step <= COARSEST_STEP; step++) {
        const double support = support_for(histogram, step);
        likeliest = support > most ? step : likeliest;
        most = fmax(most, support);
    }
    return likeliest;
}

calo_status calo_find_jpeg_step(calo_context *ctx, const calo_image *image, float *step)
{
    /* In fewer blocks, a comb turns up by chance. */
    const int fewest_blocks = 64;
    *step = 0;
    if (image->kind != CALO_DISPLAY ||
        (int64_t)(image->width / SIDE) * (image->height / SIDE) < fewest_blocks)
        return CALO_OK;
    double histograms[FREQUENCIES * BINS];
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){1, BATCHES, count_tile, image, 1, 1, histograms, CALO_COUNT(histograms)}));
    int finest = COARSEST_STEP, coarsest = 0;
    for (int k = 0; k < FREQUENCIES; k++) {
        const int found = likeliest_step(histograms + k * BINS);
        finest = calo_mini(finest, found);
        coarsest = calo_maxi(coarsest, found);
    }
    if (finest > 1 && coarsest <= 2 * finest)
        *step = (float)(finest + coarsest) / (2 * 255);
    return CALO_OK;
}
