#include "ops/restore/deblur/optics.h"

#include "math/totals.h"

/* Of the filter by which the methods are taken to spread noise. Tuned. */
static const float spread_caution = 3e-4f;

void calo_optics_invert(const calo_optics *optics, float caution, calo_spectrum spectrum)
{
    const calo_plane parts = calo_spectrum_parts(spectrum);
    calo_spectrum_multiply(spectrum, optics->blur, CALO_CORRELATE);
    CALO_EACH_VECTOR (x, y, parts)
        vf_put(parts, x, y,
               vf_at(parts, x, y) /
                   (vf_at(optics->power, x, y) + caution * vf_at(optics->roughness, x, y)));
}

static void tabulate_powers(const calo_optics *optics)
{
    const calo_spectrum blur = optics->blur;
    float *across = optics->roughness.data;
    for (int u = 0; u < optics->roughness.width / 2; u++)
        across[2 * u] = across[2 * u + 1] = calo_difference_power((float)u / (float)blur.width);
    for (int v = 0; v < blur.height; v++) {
        const calo_bin *bins = calo_spectrum_row(blur, v);
        float *power = calo_row(optics->power, v), *roughness = calo_row(optics->roughness, v);
        const float down = calo_difference_power((float)v / (float)blur.height);
        for (int x = 0; x < optics->power.width; x++) {
            power[x] = calo_bin_power(bins[x / 2]);
            roughness[x] = across[x] + down;
        }
    }
}

static float share_beyond(calo_plane spread, int distance)
{
    double sum = 0;
    for (int y = 0; y < spread.height; y++)
        for (int x = 0; x < spread.width; x++)
            if (calo_maxi(calo_mini(x, spread.width - x), calo_mini(y, spread.height - y)) >
                distance)
                sum += calo_row(spread, y)[x];
    return (float)sum;
}

/* Variances spread by the square of the filter's answer to one sample. */
static void find_spread(calo_tile *tile, const void *data)
{
    calo_optics *optics = (calo_optics *)data;
    const calo_plane answer = calo_tile_plane(tile, optics->blur.width, optics->blur.height);
    calo_plane_fill(answer, 0);
    answer.data[0] = 1;
    calo_fft_forward(optics->fft, answer, optics->spread);
    calo_optics_invert(optics, spread_caution, optics->spread);
    calo_fft_backward(optics->fft, optics->spread, answer);
    const float scale = 1 / calo_sum_of_products(answer, answer);
    CALO_EACH_VECTOR (x, y, answer)
        vf_put(answer, x, y, scale * vf_at(answer, x, y) * vf_at(answer, x, y));
    optics->echo = share_beyond(answer, 2 * optics->length);
    calo_fft_forward(optics->fft, answer, optics->spread);
}

static void destroy(void *object)
{
    const calo_optics *optics = object;
    calo_release(optics->fft);
    calo_release(optics->blur.bins);
    calo_release(optics->power.storage);
    calo_release(optics->roughness.storage);
    calo_release(optics->spread.bins);
}

calo_status calo_optics_new(calo_context *ctx, calo_plane kernel, int width, int height,
                            calo_optics **optics)
{
    CALO_SCOPED calo_optics *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_fft_plan_new(ctx, width, height, &made->fft));
    CALO_TRY(calo_kernel_spectrum(ctx, kernel, width, height, &made->blur));
    CALO_TRY(calo_plane_new(ctx, calo_spectrum_parts(made->blur).width, height, &made->power));
    CALO_TRY(calo_plane_new(ctx, made->power.width, height, &made->roughness));
    CALO_TRY(calo_spectrum_new(ctx, width, height, &made->spread));
    made->length = calo_maxi(kernel.width, kernel.height);
    tabulate_powers(made);
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, 1, find_spread, made}));
    *optics = CALO_TAKE(made);
    return CALO_OK;
}
