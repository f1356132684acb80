/* Whether a kernel has left its mark all over a picture. A blur multiplies the spectrum of every
 * patch by its own, so a true trail's troughs show wherever there are edges. A subject that escaped
 * the blur fills them in, and so does one that is merely soft.
 *
 * Each patch is fitted twice: as a scene behind a lens of any softness, and as the same behind the
 * kernel too. A kernel that is only another soft lens gains nothing by that, though it sharpens.
 *
 * The scene has a level of its own in each of a few directions. Stripes then look like a trail that
 * runs along them, so the fits are repeated with many directions, where only troughs can gain. */
#include <stdlib.h>

#include "math/sort.h"
#include "math/totals.h"
#include "ops/restore/deblur/blind/parts.h"
#include "ops/restore/deblur/periodogram.h"
#include "ops/restore/deblur/problem.h"

/* All tuned on photographs that were shaken, soft, or soft with a blurred background. */
enum {
    LEAST_SIDE = 64, /* of a patch */
    KERNELS_IN_SIDE = 2,
    REGIONS = 16, /* along the picture's side, at most; each offers one patch */
    MOST_PATCHES = 24,
    WORST_ONE_IN = 6,
    LOWEST = 2, /* cycles in a patch; above the highest, noise and JPEG decide */
    HIGHEST = 16,
    FEW_DIRECTIONS = 4,
    MANY_DIRECTIONS = 32,
    BAND_ROOM = HIGHEST * HIGHEST,
};
static const float scene_falloff = 2.5f; /* the power of frequency by which a scene's power falls */
static const float lens_sigmas[] = {0, 0.011f, 0.017f, 0.025f, 0.036f, 0.052f, 0.078f};
static const float noise_margin = 3, least_noise = 0.01f; /* the latter of the patch's light */
/* Of a true shake. It counts as one more patch, so that a blank one or two cannot decide. */
static const float usual_troughs = 0.1f;
static const calo_account account = {.error = 0.02f, .noise = 0.7f};

typedef struct place {
    float slope; /* first, for calo_compare_floats */
    int x, y;    /* a cell */
} place;

typedef struct imprint_job {
    const calo_image *image;
    const calo_edge_survey *survey;
    const calo_fft_plan *fft;
    calo_spectrum blur;
    calo_imprint *imprint;
} imprint_job;

static place steepest_in(const calo_edge_survey *survey, calo_rect cells)
{
    place best = {0, cells.x, cells.y};
    for (int y = cells.y; y < cells.y + cells.height; y++)
        for (int x = cells.x; x < cells.x + cells.width; x++)
            for (int d = 0; d < CALO_DIRECTIONS; d++) {
                const float slope = survey->cells[y * survey->across + x].fine[d];
                if (slope > best.slope)
                    best = (place){slope, x, y};
            }
    return best;
}

/* The steepest edge of each region, with the steepest of all last. Gives their number. */
static int list_places(const calo_edge_survey *survey, int side, place places[REGIONS * REGIONS])
{
    const int least = side / 2 / CALO_CELL; /* so that patches overlap by about half at most */
    const int width = calo_maxi(calo_pieces(survey->across, REGIONS), least);
    const int height = calo_maxi(calo_pieces(survey->down, REGIONS), least);
    int count = 0;
    for (int y = 0; y < survey->down; y += height)
        for (int x = 0; x < survey->across; x += width)
            places[count++] = steepest_in(survey, calo_rect_clip((calo_rect){x, y, width, height},
                                                                 survey->across, survey->down));
    qsort(places, count, sizeof *places, calo_compare_floats);
    return count;
}

/* The spectrum of a patch, as a share of its light. False if the patch does not obey the blur. */
static bool transform_patch(calo_tile *tile, const imprint_job *job, place at,
                            calo_spectrum spectrum)
{
    const calo_image *image = job->image;
    const int side = spectrum.width, back = (side - CALO_CELL) / 2;
    const calo_rect area = {calo_clampi(at.x * CALO_CELL - back, 0, image->width - side),
                            calo_clampi(at.y * CALO_CELL - back, 0, image->height - side), side,
                            side};
    const calo_block block = calo_load_light(tile, image, area);
    const calo_plane light = calo_light_of(tile, image, &block).value;
    const float level = sqrtf(calo_sum_of_products(light, light)) / (float)side;
    if (!calo_patch_is_sound(image, &block) || !isnormal(level))
        return false;
    calo_fade_patch(tile, light, calo_plane_mean(light), 1 / level);
    calo_fft_forward(job->fft, light, spectrum);
    return true;
}

typedef struct fan {
    int count;
    calo_band band[MANY_DIRECTIONS];
} fan;

/* With no `blur`, the kernel lets everything through. */
static void fill_bands(calo_spectrum seen, const calo_spectrum *blur, fan *bands)
{
    const float noise = noise_margin * calo_maxf(calo_noise_power(seen), least_noise * least_noise);
    for (int d = 0; d < bands->count; d++)
        bands->band[d].count = 0;
    for (int v = -HIGHEST; v <= HIGHEST; v++)
        for (int u = v > 0 ? 0 : 1; u <= HIGHEST; u++) {
            const float cycles = hypotf((float)u, (float)v);
            if (cycles < LOWEST || cycles > HIGHEST)
                continue;
            const float turn = atan2f((float)v, (float)u) / (float)M_PI + 1;
            const int row = (v + seen.height) % seen.height;
            calo_band *band = &bands->band[(int)(turn * (float)bands->count + 0.5f) % bands->count];
            band->seen[band->count] = calo_bin_power(calo_spectrum_row(seen, row)[u]) / noise;
            band->kernel[band->count] = blur ? calo_leaked_power(*blur, u, row) : 1;
            band->weight[band->count++] = 1 / cycles;
        }
}

/* A frequency's weight is also its wavelength, in sides of the patch as `sigma` is. */
static float misfit_behind_lens(const calo_band *band, float sigma)
{
    float seen = 0, passed = 0;
    for (int i = 0; i < band->count; i++) {
        const float weight = band->weight[i], phase = 2 * (float)M_PI * sigma / weight;
        band->falloff[i] = powf(weight, scene_falloff) * expf(-phase * phase);
        seen += weight * calo_maxf(band->seen[i] - 1, 0);
        passed += weight * band->falloff[i] * (band->kernel[i] + account.error * account.error);
    }
    /* A few strong frequencies hold much of the power, so most are nearer half the mean level. */
    return calo_band_misfit(band, account, seen / passed / 2);
}

/* Behind the lens that suits the patch best. */
static float least_misfit(const fan *bands)
{
    float least = INFINITY;
    for (int i = 0; i < CALO_COUNT(lens_sigmas); i++) {
        float sum = 0;
        for (int d = 0; d < bands->count; d++)
            sum += misfit_behind_lens(&bands->band[d], lens_sigmas[i]);
        least = calo_minf(least, sum);
    }
    return least;
}

/* The logarithm of how many times better a patch fits with the kernel than without. */
static float gain_in(calo_tile *tile, calo_spectrum seen, calo_spectrum blur, int directions)
{
    fan bands = {directions};
    for (int d = 0; d < directions; d++)
        bands.band[d] = calo_band_new(tile, BAND_ROOM);
    fill_bands(seen, NULL, &bands);
    const float without = least_misfit(&bands);
    fill_bands(seen, &blur, &bands);
    return logf(without / least_misfit(&bands));
}

static void imprint_tile(calo_tile *tile, const void *data)
{
    const imprint_job *job = data;
    const calo_spectrum seen = calo_tile_spectrum(tile, job->blur.width, job->blur.height);
    const size_t mark = calo_tile_mark(tile);
    place places[REGIONS * REGIONS];
    float gains[MOST_PATCHES], troughs = 0;
    int left = list_places(job->survey, seen.width, places), count = 0;
    while (left > 0 && count < MOST_PATCHES) {
        calo_tile_rewind(tile, mark);
        if (!transform_patch(tile, job, places[--left], seen))
            continue;
        const float gain = gain_in(tile, seen, job->blur, FEW_DIRECTIONS);
        const float by_troughs = gain_in(tile, seen, job->blur, MANY_DIRECTIONS);
        if (isfinite(gain + by_troughs)) {
            gains[count++] = gain;
            troughs += by_troughs;
        }
    }
    qsort(gains, count, sizeof *gains, calo_compare_floats);
    const int worst = calo_pieces(count, WORST_ONE_IN);
    for (int i = 0; i < worst; i++)
        job->imprint->weakest += gains[i] / (float)worst;
    job->imprint->troughs = (troughs + usual_troughs) / (float)(count + 1);
}

calo_status calo_measure_imprint(calo_context *ctx, const calo_image *image,
                                 const calo_edge_survey *survey, calo_plane kernel,
                                 calo_imprint *imprint)
{
    const int reach = calo_maxi(kernel.width, kernel.height);
    const int wanted = calo_maxi(calo_fft_quick_size(KERNELS_IN_SIDE * reach), LEAST_SIDE);
    const int side = calo_patch_side(calo_mini(image->width, image->height), reach, wanted);
    *imprint = (calo_imprint){0, usual_troughs};
    if (side == 0)
        return CALO_OK;
    CALO_SCOPED calo_fft_plan *fft = NULL;
    CALO_SCOPED calo_spectrum blur = {0};
    CALO_TRY(calo_fft_plan_new(ctx, side, side, &fft));
    CALO_TRY(calo_kernel_spectrum(ctx, kernel, side, side, &blur));
    const imprint_job job = {image, survey, fft, blur, imprint};
    return calo_tiles(ctx, &(calo_job){1, 1, imprint_tile, &job});
}
