#include "ops/restore/deblur/periodogram.h"

#include "ops/restore/deblur/problem.h"

enum {
    FITTING_STEPS = 4
};

/* Clipping breaks the model. A patch is passed over if the steps to clipped samples have more than
 * this share of its gradients' energy, as around a lamp; the soft rim of a white sky has less. */
static const float most_clipped = 0.1f;

int calo_patch_side(int length, int kernel_side, int wanted)
{
    int side = calo_mini(wanted, length / CALO_MAX_LANES * CALO_MAX_LANES);
    while (side > 0 && calo_fft_size(side) != side)
        side -= CALO_MAX_LANES;
    return side > kernel_side ? side : 0;
}

bool calo_patch_is_sound(const calo_image *image, const calo_block *block)
{
    const float near_white = calo_near_white(image);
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

/* Scaled so that white noise keeps its power. */
static float *hann_window(calo_tile *tile, int count)
{
    float *window = calo_tile_alloc(tile, count, sizeof *window);
    for (int i = 0; i < count; i++)
        window[i] = sqrtf(8.f / 3 / (float)count) *
                    powf(sinf((float)M_PI * ((float)i + 0.5f) / (float)count), 2);
    return window;
}

void calo_fade_patch(calo_tile *tile, calo_plane patch, float mean, float gain)
{
    const float *across = hann_window(tile, patch.width), *down = hann_window(tile, patch.height);
    CALO_EACH_VECTOR (x, y, patch)
        vf_put(patch, x, y, (vf_at(patch, x, y) - mean) * vf_load(across + x) * (down[y] * gain));
}

float calo_noise_power(calo_spectrum spectrum)
{
    double sum = 0, count = 0;
    for (int y = spectrum.height * 3 / 8; y < spectrum.height * 5 / 8; y++)
        for (int x = spectrum.width * 3 / 8; x < spectrum.width / 2; x++, count++)
            sum += calo_bin_power(calo_spectrum_row(spectrum, y)[x]);
    return (float)(sum / count);
}

/* A spectrum holds only the half with `u` from 0 up; the other is that turned half round. */
static float power_at(calo_spectrum spectrum, int u, int v)
{
    const int row = ((u < 0 ? -v : v) + 2 * spectrum.height) % spectrum.height;
    return calo_bin_power(calo_spectrum_row(spectrum, row)[u < 0 ? -u : u]);
}

float calo_leaked_power(calo_spectrum blur, int u, int v)
{
    const float mix[3] = {1.f / 6, 2.f / 3, 1.f / 6};
    float sum = 0;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            sum += mix[j] * mix[i] * power_at(blur, u + i - 1, v + j - 1);
    return sum;
}

calo_band calo_band_new(calo_tile *tile, int room)
{
    float *memory = calo_tile_alloc(tile, 4 * (size_t)room, sizeof *memory);
    return (calo_band){0, memory, memory + room, memory + 2 * room, memory + 3 * room};
}

/* Compares the powers' logarithms, so that the few strong frequencies of a straight edge or a
 * pattern do not outweigh the rest. Gives the sum of squares, and betters the scene's `level` by a
 * Gauss-Newton step. */
static float compare(const calo_band *band, calo_account guess, float *level)
{
    vf squares = {0}, above = {0}, below = {0};
    for (int i = 0; i < band->count; i += VF_LANES) {
        const vi inside = vf_first(band->count - i);
        const vf passed = vf_load(band->kernel + i) + guess.error * guess.error;
        const vf scene = *level * passed * vf_load(band->falloff + i);
        /* The noise is added once more to both, or its troughs would count for much. */
        const vf expected = scene + guess.noise + 1;
        const vf miss = vf_keep(inside, vf_log2((vf_load(band->seen + i) + 1) / expected));
        const vf slope = vf_keep(inside, scene / expected);
        const vf weight = vf_keep(inside, vf_load(band->weight + i));
        squares += weight * miss * miss;
        above += weight * slope * miss;
        below += weight * slope * slope;
    }
    *level *= exp2f(calo_clampf(vf_sum(above) / vf_sum(below), -2, 2));
    return vf_sum(squares);
}

float calo_band_misfit(const calo_band *band, calo_account guess, float level)
{
    for (int step = 0; step < FITTING_STEPS; step++)
        compare(band, guess, &level);
    return compare(band, guess, &level);
}
