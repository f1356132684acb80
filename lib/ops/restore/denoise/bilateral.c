/* Tomasi and Manduchi, "Bilateral filtering for gray and color images" (1998): a blur whose weights
 * also fall with the difference in colour. The paper leaves both sigmas and the measure of that
 * difference open, and shows CIELAB. Here it is in units of each channel's noise: for a given
 * sigma, the plain distance in RGB. */
#include "core/simd.h"
#include "ops/restore/denoise/local.h"

/* Tuned on photographs with white noise. */
static const float usual_spatial_sigma = 1.8f;    /* pixels */
static const float range_sigma[2] = {1.9f, 2.5f}; /* in sigmas of noise, for grey and for colour */

static float spatial_sigma(const calo_noisy *noisy)
{
    const float narrowest = 0.1f; /* its neighbours already have no weight */
    return noisy->radius > 0 ? calo_maxf(noisy->radius, narrowest) : usual_spatial_sigma;
}

static int halo_for(const calo_noisy *noisy)
{
    return (int)ceilf(2 * spatial_sigma(noisy));
}

VF_INLINE void filter_vector(const calo_surroundings *around, int colours, int x, int y, int halo,
                             float spatial_fall, calo_plane clean[3])
{
    const float per_range = sqrtf((float)M_LOG2E / 2) / range_sigma[colours == 3];
    vf centre[3], per_unit[3], sum[3] = {0}, total = {0};
    for (int c = 0; c < colours; c++) {
        centre[c] = vf_at(around->channel[c], x + halo, y + halo);
        per_unit[c] = per_range / (around->sigma[c] * vf_at(around->scale, x + halo, y + halo));
    }
    for (int j = -halo; j <= halo; j++)
        for (int i = -halo; i <= halo; i++) {
            vf difference[3], fall = vf_splat(spatial_fall * (float)(i * i + j * j));
            for (int c = 0; c < colours; c++) {
                difference[c] = vf_at(around->channel[c], x + halo + i, y + halo + j) - centre[c];
                const vf units = difference[c] * per_unit[c];
                fall += units * units;
            }
            const vf weight = vf_exp2(-fall);
            for (int c = 0; c < colours; c++)
                sum[c] += weight * difference[c];
            total += weight;
        }
    for (int c = 0; c < colours; c++)
        vf_put(clean[c], x, y, centre[c] + sum[c] / total);
}

static void filter(calo_tile *tile, const calo_surroundings *around, calo_plane clean[3])
{
    const int halo = halo_for(around->noisy);
    const float spatial_fall = (float)M_LOG2E / (2 * powf(spatial_sigma(around->noisy), 2));
    for (int c = 0; c < around->colours; c++)
        clean[c] = calo_tile_plane(tile, tile->area.width, tile->area.height);
    CALO_EACH_VECTOR (x, y, tile->area)
        if (around->colours == 3)
            filter_vector(around, 3, x, y, halo, spatial_fall, clean);
        else
            filter_vector(around, 1, x, y, halo, spatial_fall, clean);
}

calo_status calo_denoise_bilateral(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return calo_denoise_locally(ctx, noisy, filter, halo_for(noisy), to);
}
