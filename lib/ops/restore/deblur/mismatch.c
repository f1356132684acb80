/* How wrong the kernel is. Where its spectrum is near zero, a picture that it truly blurred holds
 * only noise; whatever more is there would come out as ringing.
 *
 * The picture's power at each frequency is taken to be scene * (kernel's power + error^2) + noise,
 * and the error is the likeliest one. The scene's power falls as that of photographs does, from a
 * level that is free in each octave and direction. */
#include "ops/restore/deblur/periodogram.h"
#include "ops/restore/deblur/problem.h"

enum {
    PLACES = 5, /* for patches: across, and down */
    MOST_PATCHES = 9,
    OCTAVES = 4,
    DIRECTIONS = 24,
    CELLS = OCTAVES * DIRECTIONS, /* each is a band */
    CANDIDATES = 15,
    NOISES = 4,
    MOST_BINS = 96, /* across; larger spectra are sampled */
    CELL_ROOM = MOST_BINS * MOST_BINS / 8,
};

/* Candidates fall from the largest by half a stop at a time. One must fit better than no error at
 * all by the margin, and by its own square, since a pattern's peaks favour large ones a little. */
static const float largest_error = 0.2f, margin = 1.01f;

/* A speck lies this many times further from its neighbours than they, and noise, are apart. */
static const float speck_from = 3;

/* An estimated kernel has been fitted to the picture, so its error does not all show. */
static const float least_estimated_error = 0.04f;

typedef struct survey {
    calo_deblur_plan *plan;
    const calo_fft_plan *fft;
    calo_spectrum blur;
    int across, down; /* places */
} survey;

/* A dead or hot pixel was never blurred, and its flat spectrum would pass for a kernel's error. */
static void remove_specks(const calo_grain *grain, calo_plane light)
{
    const calo_rect inner = {1, 1, light.width - 2, light.height - 2};
    const calo_plane middle = calo_plane_crop(light, inner);
    CALO_EACH_VECTOR (x, y, inner) {
        vf low = vf_splat(CALO_HUGE), high = -low;
        for (int i = 0; i < 9; i += i == 3 ? 2 : 1) {
            low = vf_min(low, vf_at(light, x + i % 3, y + i / 3));
            high = vf_max(high, vf_at(light, x + i % 3, y + i / 3));
        }
        const vf here = vf_at(middle, x, y), usual = (low + high) / 2;
        const vf bound = speck_from * (high - low + calo_grain_at(grain, usual));
        const vi speck = vf_first(inner.width - x) & (vf_abs(here - usual) > bound);
        vf_put(middle, x, y, vf_select(speck, usual, here));
    }
}

/* A patch's brightness, less its mean, in units of its noise, and faded towards its edges. */
static calo_plane prepare(calo_tile *tile, const calo_deblur_plan *plan, calo_block block)
{
    const calo_rect area = block.area;
    const calo_plane light = block.colour[0];
    const float third = 1.f / 3, share = 1 / (float)(area.width * area.height);
    calo_block_luminance(&block, (calo_luminance){{third, third, third}}, light);
    remove_specks(&plan->grain, light);
    vf sum = {0}, variance = {0};
    CALO_EACH_VECTOR (x, y, light) {
        const vf sigma = calo_grain_at(&plan->grain, vf_at(light, x, y));
        sum += share * vf_at(light, x, y);
        variance += share * sigma * sigma;
    }
    calo_fade_patch(tile, light, vf_sum(sum), sqrtf((float)block.colours / vf_sum(variance)));
    return light;
}

/* They come in a scattered order, since not all are used. */
static calo_rect place(const survey *job, int index)
{
    const calo_image *image = job->plan->image;
    const int scatter = 7, at = index * scatter % (job->across * job->down);
    const int width = job->blur.width, height = job->blur.height;
    return (calo_rect){(2 * (at % job->across) + 1) * (image->width - width) / (2 * job->across),
                       (2 * (at / job->across) + 1) * (image->height - height) / (2 * job->down),
                       width, height};
}

/* The mean power of the sound patches, in which noise has 1. False if there are none. */
static bool measure_power(calo_tile *tile, const survey *job, calo_plane power)
{
    const calo_image *image = job->plan->image;
    const calo_spectrum spectrum = calo_tile_spectrum(tile, job->blur.width, job->blur.height);
    const size_t mark = calo_tile_mark(tile);
    int count = 0;
    calo_plane_fill(power, 0);
    for (int i = 0; i < job->across * job->down && count < MOST_PATCHES; i++) {
        calo_tile_rewind(tile, mark);
        const calo_block patch = calo_load_light(tile, image, place(job, i));
        if (!calo_patch_is_sound(image, &patch))
            continue;
        calo_fft_forward(job->fft, prepare(tile, job->plan, patch), spectrum);
        const float share = 1 / (float)++count;
        for (int v = 0; v < power.height; v++)
            for (int u = 0; u < power.width; u++)
                calo_row(power, v)[u] =
                    calo_lerpf(calo_row(power, v)[u],
                               calo_bin_power(calo_spectrum_row(spectrum, v)[u]), share);
    }
    return count > 0;
}

/* -1 for those too low to count. */
static int cell_index(float across, float down)
{
    const int octave = (int)floorf(-log2f(hypotf(across, down) * (float)M_SQRT2));
    const int direction = (int)((atan2f(down, across) / (float)M_PI + 1) * DIRECTIONS + 0.5f);
    return octave < OCTAVES ? calo_maxi(octave, 0) * DIRECTIONS + direction % DIRECTIONS : -1;
}

static void fill_cells(calo_tile *tile, calo_plane power, calo_spectrum blur,
                       calo_band cells[CELLS])
{
    const int du = calo_pieces(power.width, MOST_BINS),
              dv = calo_pieces(power.height, 2 * MOST_BINS);
    for (int i = 0; i < CELLS; i++)
        cells[i] = calo_band_new(tile, CELL_ROOM);
    for (int v = 0; v < power.height; v += dv)
        for (int u = 1; u < power.width; u += du) {
            const float across = (float)u / (float)blur.width;
            const float down =
                (float)(2 * v < blur.height ? v : v - blur.height) / (float)blur.height;
            const int index = cell_index(across, down);
            if (index < 0 || cells[index].count == CELL_ROOM)
                continue;
            calo_band *into = &cells[index];
            into->seen[into->count] = calo_row(power, v)[u];
            into->kernel[into->count] = calo_leaked_power(blur, u, v);
            into->weight[into->count] = 1;
            into->falloff[into->count++] =
                1 / (calo_difference_power(across) + calo_difference_power(down));
        }
}

/* The level that gives a cell its total power. */
static float mean_level(const calo_band *bins, float error)
{
    float seen = 0, passed = 0;
    for (int i = 0; i < bins->count; i++) {
        seen += (bins->seen[i] - 1) / bins->falloff[i];
        passed += bins->kernel[i] + error * error;
    }
    return calo_clampf(seen / passed, 0, CALO_HUGE);
}

static float misfit(const calo_band cells[CELLS], calo_account guess)
{
    float sum = 0;
    for (int c = 0; c < CELLS; c++)
        sum += calo_band_misfit(&cells[c], guess, mean_level(&cells[c], guess.error));
    return sum;
}

/* A pattern misleads the measure of the noise, so no error at all is tried with more noise too. */
static float likeliest_error(const calo_band cells[CELLS])
{
    float best = 0, least = INFINITY;
    for (int i = 0; i < NOISES; i++)
        least = calo_minf(least, misfit(cells, (calo_account){0, exp2f((float)i)}));
    for (int i = 0; i < CANDIDATES; i++) {
        const float error = largest_error * exp2f(0.5f * (float)(i + 1 - CANDIDATES));
        const float sum = (margin + error * error) * misfit(cells, (calo_account){error, 1});
        if (sum < least) {
            least = sum;
            best = error;
        }
    }
    return best;
}

static void survey_tile(calo_tile *tile, const void *data)
{
    const survey *job = data;
    const calo_plane power = calo_tile_plane(tile, job->blur.width / 2, job->blur.height);
    if (!measure_power(tile, job, power))
        return;
    calo_band cells[CELLS];
    fill_cells(tile, power, job->blur, cells);
    job->plan->kernel_error = calo_maxf(job->plan->kernel_error, likeliest_error(cells));
}

/* Several kernels long. Zero if the picture is too small. */
static int patch_side(int length, int kernel_side)
{
    const int wanted = calo_fft_quick_size(calo_clampi(8 * kernel_side, 256, 1024));
    return calo_patch_side(length, kernel_side, wanted);
}

calo_status calo_measure_mismatch(calo_context *ctx, calo_deblur_plan *plan)
{
    const int width = patch_side(plan->image->width, plan->kernel.width);
    const int height = patch_side(plan->image->height, plan->kernel.height);
    plan->kernel_error = plan->inexact ? least_estimated_error : 0;
    if (width == 0 || height == 0)
        return CALO_OK;
    CALO_SCOPED calo_fft_plan *fft = NULL;
    CALO_SCOPED calo_spectrum blur = {0};
    CALO_TRY(calo_fft_plan_new(ctx, width, height, &fft));
    CALO_TRY(calo_kernel_spectrum(ctx, plan->kernel, width, height, &blur));
    const survey job = {plan, fft, blur, calo_mini(PLACES, 2 * plan->image->width / width - 1),
                        calo_mini(PLACES, 2 * plan->image->height / height - 1)};
    return calo_tiles(ctx, &(calo_job){1, 1, survey_tile, &job});
}
