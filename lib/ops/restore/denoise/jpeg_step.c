/* Finds a JPEG's quantiser from the decoded samples, whose coefficients still lie on its multiples:
 * after Fan and de Queiroz, "Identification of bitmap compression history" (2003). It therefore
 * works after a pipe, a conversion or a crop too, but not after a resampling. */
#include <math.h>

#include "core/copy.h"
#include "core/random.h"
#include "math/luma.h"
#include "math/rgb.h"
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

/* One of the sampled blocks, where white is 255. It may be read `halo` pixels beyond its sides. */
static calo_plane luma_of_block(calo_tile *tile, const calo_image *image, int index, int halo)
{
    const calo_rect area = {SIDE * calo_random_below(0, index, image->width / SIDE),
                            SIDE * calo_random_below(1, index, image->height / SIDE), SIDE, SIDE};
    const calo_block block =
        calo_block_load(tile, (calo_view){image, CALO_STORED}, calo_rect_grow(area, halo));
    CALO_EACH_VECTOR (x, y, block.area) {
        vf luma = {0};
        for (int c = 0; c < 3; c++)
            luma += 255 * calo_luma.weight[c] * vf_at(rgb_plane(&block, c), x, y);
        vf_put(block.colour[0], x, y, luma);
    }
    return calo_plane_inset(block.colour[0], halo);
}

static void count_block(calo_plane luma, double *histograms)
{
    static const float wave[SIDE] = {0.49039264f,  0.41573481f,  0.27778512f,  0.09754516f,
                                     -0.09754516f, -0.27778512f, -0.41573481f, -0.49039264f};
    const float level = 0.35355339f;
    float coefficient[FREQUENCIES] = {0};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const float sample = calo_row(luma, y)[x];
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
    const size_t mark = calo_tile_mark(tile);
    for (int i = tile->index * BLOCKS; i < (tile->index + 1) * BLOCKS; i++) {
        count_block(luma_of_block(tile, data, i, 0), tile->sums);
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

static calo_status step_on_grid(calo_context *ctx, const calo_image *image, calo_rect area,
                                float *step)
{
    const calo_image part = calo_image_part(image, area);
    double histograms[FREQUENCIES * BINS];
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){1, BATCHES, count_tile, &part, 1, 1, histograms, CALO_COUNT(histograms)}));
    int finest = COARSEST_STEP, coarsest = 0;
    for (int k = 0; k < FREQUENCIES; k++) {
        const int found = likeliest_step(histograms + k * BINS);
        finest = calo_mini(finest, found);
        coarsest = calo_maxi(coarsest, found);
    }
    *step = finest > 1 && coarsest <= 2 * finest ? (float)(finest + coarsest) / (2 * 255) : 0;
    return CALO_OK;
}

/* The third difference about the gap before `at`. Its root, so that edges count for little. */
VF_INLINE vf roughness(const float *at, ptrdiff_t next)
{
    return vf_sqrt(vf_abs(vf_load(at + next) - vf_load(at - 2 * next) -
                          3 * (vf_load(at) - vf_load(at - next))));
}

/* Sums how rough the picture is before each of a block's columns, and then each of its rows. */
static void seams_tile(calo_tile *tile, const void *data)
{
    const calo_plane across = calo_tile_plane(tile, SIDE, SIDE),
                     down = calo_tile_plane(tile, SIDE, SIDE);
    calo_plane_fill(across, 0);
    calo_plane_fill(down, 0);
    const size_t mark = calo_tile_mark(tile);
    for (int i = tile->index * BLOCKS; i < (tile->index + 1) * BLOCKS; i++) {
        const calo_plane luma = luma_of_block(tile, data, i, 2);
        CALO_EACH_VECTOR (x, y, luma) {
            const float *at = calo_row(luma, y) + x;
            vf_put(across, x, y, vf_at(across, x, y) + roughness(at, 1));
            vf_put(down, x, y, vf_at(down, x, y) + roughness(at, luma.stride));
        }
        calo_tile_rewind(tile, mark);
    }
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            tile->sums[x] += calo_row(across, y)[x];
            tile->sums[SIDE + y] += calo_row(down, y)[x];
        }
}

/* Whether one stands out by more than chance. Most pictures are spared the search by this. */
static bool has_seam(const double *seams)
{
    const double prominence = 1.015;
    double sum = 0, most = 0;
    for (int i = 0; i < SIDE; i++) {
        sum += seams[i];
        most = fmax(most, seams[i]);
    }
    return most > prominence * sum / SIDE;
}

/* The index of the largest of a block's seams, which is then struck out. */
static int take_roughest(double *seams)
{
    int roughest = 0;
    for (int i = 1; i < SIDE; i++)
        roughest = seams[i] > seams[roughest] ? i : roughest;
    seams[roughest] = -1;
    return roughest;
}

static calo_rect moved_in(calo_rect area, int x, int y)
{
    return (calo_rect){area.x + x, area.y + y, area.width - x, area.height - y};
}

/* A crop, a turn or a border shifts the grid. The blocks' seams suggest where to, and as a second
 * saving leaves seams of its own, two are tried each way. */
static calo_status step_off_grid(calo_context *ctx, const calo_image *image, calo_rect *area,
                                 float *step)
{
    const calo_image part = calo_image_part(image, *area);
    double seams[2 * SIDE];
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){1, BATCHES, seams_tile, &part, 1, 1, seams, CALO_COUNT(seams)}));
    if (!has_seam(seams) || !has_seam(seams + SIDE))
        return CALO_OK;
    int x[2], y[2];
    for (int i = 0; i < 2; i++) {
        x[i] = take_roughest(seams);
        y[i] = take_roughest(seams + SIDE);
    }
    for (int i = 0; i < 4 && *step == 0; i++) {
        const calo_rect shifted = moved_in(*area, x[i % 2], y[i / 2]);
        CALO_TRY(step_on_grid(ctx, image, shifted, step));
        if (*step > 0)
            *area = shifted;
    }
    return CALO_OK;
}

calo_status calo_find_jpeg_step(calo_context *ctx, const calo_image *image, calo_rect *area,
                                float *step)
{
    /* In fewer blocks, a comb turns up by chance. */
    const int fewest_blocks = 64;
    *step = 0;
    const calo_rect own = moved_in(*area, -area->x & (SIDE - 1), -area->y & (SIDE - 1));
    if (image->kind != CALO_DISPLAY ||
        (int64_t)(own.width / SIDE) * (own.height / SIDE) < fewest_blocks)
        return CALO_OK;
    *area = own;
    CALO_TRY(step_on_grid(ctx, image, own, step));
    if (*step > 0 || calo_mini(own.width, own.height) < 2 * SIDE)
        return CALO_OK;
    return step_off_grid(ctx, image, area, step);
}
