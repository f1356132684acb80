/* How wrong the kernel is. Where its spectrum is near zero, a picture that it truly blurred holds
 * only noise; whatever more is there would come out as ringing.
 *
 * The picture's power at each frequency is taken to be scene * (kernel's power + error^2) + noise,
 * and the error is the likeliest one. The scene's power falls as that of photographs does, from a
 * level that is free in each octave and direction. */
#include "ops/restore/deblur/problem.h"

enum {
    PLACES = 5, /* for patches: across, and down */
    MOST_PATCHES = 9,
    OCTAVES = 4,
    DIRECTIONS = 24,
    CELLS = OCTAVES * DIRECTIONS,
    CANDIDATES = 15,
    NOISES = 4,
    FITTING_STEPS = 4,
    MOST_BINS = 96, /* across; larger spectra are sampled */
    CELL_ROOM = MOST_BINS * MOST_BINS / 8,
};

/* Candidates fall from the largest by half a stop at a time. One must fit better than no error at
 * all by the margin, and by its own square, since a pattern's peaks favour large ones a little. */
static const float largest_error = 0.2f, margin = 1.01f;

/* Clipping breaks the model. A patch is passed over if the steps to clipped samples have more than
 * this share of its gradients' energy, as around a lamp; the soft rim of a white sky has less. */
static const float most_clipped = 0.1f;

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

/* Scaled so that white noise keeps its power. */
static float *hann_window(calo_tile *tile, int count)
{
    float *window = calo_tile_alloc(tile, count, sizeof *window);
    for (int i = 0; i < count; i++)
        window[i] = sqrtf(8.f / 3 / (float)count) *
                    powf(sinf((float)M_PI * ((float)i + 0.5f) / (float)count), 2);
    return window;
}

static bool is_sound(const calo_block *block, float near_white)
{
    for (int c = 0; c < block->colours; c++)
        CALO_EACH_VECTOR (x, y, block->area)
            if (vf_any(~calo_is_shown(block, c, x, y)))
                return false;
    const calo_rect inner = calo_rect_grow(block->area, -1);
    vf all = {0}, clipped = {0};
    for (int c = 0; c < block->colours; c++)
        CALO_EACH_VECTOR (x, y, inner) {
            const vi inside = vf_first(inner.width - x);
            const calo_plane light = block->colour[c];
            const vf here = vf_at(light, x + 1, y + 1);
            const vf dx = vf_at(light, x + 2, y + 1) - vf_at(light, x, y + 1);
            const vf dy = vf_at(light, x + 1, y + 2) - vf_at(light, x + 1, y);
            all += vf_keep(inside, dx * dx + dy * dy);
            clipped += vf_keep(inside & calo_is_clipped(here, near_white), dx * dx + dy * dy);
        }
    return vf_sum(clipped) <= most_clipped * vf_sum(all);
}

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
    const float *across = hann_window(tile, area.width), *down = hann_window(tile, area.height);
    const float third = 1.f / 3, share = 1 / (float)(area.width * area.height);
    calo_block_luminance(&block, (calo_luminance){{third, third, third}}, light);
    remove_specks(&plan->grain, light);
    vf sum = {0}, variance = {0};
    CALO_EACH_VECTOR (x, y, light) {
        const vf sigma = calo_grain_at(&plan->grain, vf_at(light, x, y));
        sum += share * vf_at(light, x, y);
        variance += share * sigma * sigma;
    }
    const float mean = vf_sum(sum), per_noise = sqrtf((float)block.colours / vf_sum(variance));
    CALO_EACH_VECTOR (x, y, light)
        vf_put(light, x, y,
               (vf_at(light, x, y) - mean) * vf_load(across + x) * (down[y] * per_noise));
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
        if (!is_sound(&patch, calo_near_white(image)))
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

/* Fading a patch mixes each frequency with its neighbours, which fills in the kernel's zeros. */
static float leaked_power(calo_spectrum blur, int u, int v)
{
    const float mix[3] = {1.f / 6, 2.f / 3, 1.f / 6};
    float sum = 0;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            sum += mix[j] * mix[i] *
                   calo_bin_power(
                       calo_spectrum_row(blur, (v + j - 1 + blur.height) % blur.height)[u + i - 1]);
    return sum;
}

/* The frequencies of one octave and direction. */
typedef struct cell {
    int count;
    float *seen, *kernel, *falloff;
} cell;

/* -1 for those too low to count. */
static int cell_index(float across, float down)
{
    const int octave = (int)floorf(-log2f(hypotf(across, down) * (float)M_SQRT2));
    const int direction = (int)((atan2f(down, across) / (float)M_PI + 1) * DIRECTIONS + 0.5f);
    return octave < OCTAVES ? calo_maxi(octave, 0) * DIRECTIONS + direction % DIRECTIONS : -1;
}

static void fill_cells(calo_tile *tile, calo_plane power, calo_spectrum blur, cell cells[CELLS])
{
    const int du = calo_pieces(power.width, MOST_BINS),
              dv = calo_pieces(power.height, 2 * MOST_BINS);
    for (int i = 0; i < CELLS; i++) {
        float *memory = calo_tile_alloc(tile, 3 * (size_t)CELL_ROOM, sizeof *memory);
        cells[i] = (cell){0, memory, memory + CELL_ROOM, memory + 2 * CELL_ROOM};
    }
    for (int v = 0; v < power.height; v += dv)
        for (int u = 1; u < power.width; u += du) {
            const float across = (float)u / (float)blur.width;
            const float down =
                (float)(2 * v < blur.height ? v : v - blur.height) / (float)blur.height;
            const int index = cell_index(across, down);
            if (index < 0 || cells[index].count == CELL_ROOM)
                continue;
            cell *into = &cells[index];
            into->seen[into->count] = calo_row(power, v)[u];
            into->kernel[into->count] = leaked_power(blur, u, v);
            into->falloff[into->count++] =
                1 / (calo_difference_power(across) + calo_difference_power(down));
        }
}

/* What may be in the picture where the kernel lets nothing through. */
typedef struct account {
    float error, noise; /* the noise's power is 1 if it was measured rightly */
} account;

/* Compares the powers' logarithms, so that the few strong frequencies of a straight edge or a
 * pattern do not outweigh the rest. Gives the sum of squares, and betters the scene's `level` by a
 * Gauss-Newton step. */
static float compare(const cell *bins, account guess, float *level)
{
    vf squares = {0}, above = {0}, below = {0};
    for (int i = 0; i < bins->count; i += VF_LANES) {
        const vi inside = vf_first(bins->count - i);
        const vf passed = vf_load(bins->kernel + i) + guess.error * guess.error;
        const vf scene = *level * passed * vf_load(bins->falloff + i);
        /* The noise is added once more to both, or its troughs would count for much. */
        const vf expected = scene + guess.noise + 1;
        const vf miss = vf_keep(inside, vf_log2((vf_load(bins->seen + i) + 1) / expected));
        const vf slope = vf_keep(inside, scene / expected);
        squares += miss * miss;
        above += slope * miss;
        below += slope * slope;
    }
    *level *= exp2f(calo_clampf(vf_sum(above) / vf_sum(below), -2, 2));
    return vf_sum(squares);
}

/* The level that gives a cell its total power. */
static float mean_level(const cell *bins, float error)
{
    float seen = 0, passed = 0;
    for (int i = 0; i < bins->count; i++) {
        seen += (bins->seen[i] - 1) / bins->falloff[i];
        passed += bins->kernel[i] + error * error;
    }
    return calo_clampf(seen / passed, 0, CALO_HUGE);
}

static float misfit(const cell cells[CELLS], account guess)
{
    float sum = 0;
    for (int c = 0; c < CELLS; c++) {
        float level = mean_level(&cells[c], guess.error);
        for (int step = 0; step < FITTING_STEPS; step++)
            compare(&cells[c], guess, &level);
        sum += compare(&cells[c], guess, &level);
    }
    return sum;
}

/* A pattern misleads the measure of the noise, so no error at all is tried with more noise too. */
static float likeliest_error(const cell cells[CELLS])
{
    float best = 0, least = INFINITY;
    for (int i = 0; i < NOISES; i++)
        least = calo_minf(least, misfit(cells, (account){0, exp2f((float)i)}));
    for (int i = 0; i < CANDIDATES; i++) {
        const float error = largest_error * exp2f(0.5f * (float)(i + 1 - CANDIDATES));
        const float sum = (margin + error * error) * misfit(cells, (account){error, 1});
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
    cell cells[CELLS];
    fill_cells(tile, power, job->blur, cells);
    job->plan->kernel_error = calo_maxf(job->plan->kernel_error, likeliest_error(cells));
}

/* Several kernels long, and whole vectors that suit the FFT. Zero if the picture is too small. */
static int patch_side(int length, int kernel_side)
{
    const int wanted = calo_fft_quick_size(calo_clampi(8 * kernel_side, 256, 1024));
    int side = calo_mini(wanted, length / CALO_MAX_LANES * CALO_MAX_LANES);
    while (side > 0 && calo_fft_size(side) != side)
        side -= CALO_MAX_LANES;
    return side > kernel_side ? side : 0;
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
