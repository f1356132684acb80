/* He, Sun and Tang, "Guided image filtering" (2010), with each channel as its own guide. In every
 * window the result is a gain and an offset applied to the channel: a gain near 1 where the window
 * varies by more than the noise, and near 0 where it does not. */
#include "core/simd.h"
#include "ops/restore/denoise/local.h"

static int radius_for(const calo_noisy *noisy)
{
    return noisy->radius > 0 ? (int)ceilf(noisy->radius) : 1;
}

/* Replaces a plane by the means of its whole windows, which make a smaller one. */
static void take_means(calo_plane *plane, int radius)
{
    const int side = 2 * radius + 1;
    plane->height -= side - 1;
    CALO_EACH_VECTOR (x, y, *plane) {
        vf sum = {0};
        for (int j = 0; j < side; j++)
            sum += vf_at(*plane, x, y + j);
        vf_put(*plane, x, y, sum);
    }
    plane->width -= side - 1;
    CALO_EACH_VECTOR (x, y, *plane) {
        vf sum = {0};
        for (int i = 0; i < side; i++)
            sum += vf_at(*plane, x + i, y);
        vf_put(*plane, x, y, sum * (1 / (float)(side * side)));
    }
}

static calo_plane filter_channel(calo_tile *tile, const calo_surroundings *around, int c)
{
    /* The root of the paper's epsilon in sigmas, for luma and chroma; tuned on photographs. */
    const float tolerance[2] = {1.8f, 3};
    const int radius = radius_for(around->noisy);
    const calo_plane channel = around->channel[c], scale = calo_plane_inset(around->scale, radius);
    calo_plane means = calo_tile_plane(tile, channel.width, channel.height);
    calo_plane squares = calo_tile_plane(tile, channel.width, channel.height);
    CALO_EACH_VECTOR (x, y, channel) {
        const vf sample = vf_at(channel, x, y);
        vf_put(means, x, y, sample);
        vf_put(squares, x, y, sample * sample);
    }
    take_means(&means, radius);
    take_means(&squares, radius);

    calo_plane offsets = means, gains = squares;
    CALO_EACH_VECTOR (x, y, means) {
        const vf mean = vf_at(means, x, y),
                 edge = tolerance[c > 0] * around->sigma[c] * vf_at(scale, x, y);
        const vf variance = vf_at_least(vf_at(squares, x, y) - mean * mean, 0);
        const vf smoothing = edge * edge / (variance + edge * edge);
        vf_put(gains, x, y, 1 - smoothing);
        vf_put(offsets, x, y, smoothing * mean);
    }
    take_means(&gains, radius);
    take_means(&offsets, radius);

    const calo_plane inner = calo_plane_inset(channel, 2 * radius);
    CALO_EACH_VECTOR (x, y, inner)
        vf_put(offsets, x, y, vf_at(offsets, x, y) + vf_at(gains, x, y) * vf_at(inner, x, y));
    return offsets;
}

static void filter(calo_tile *tile, const calo_surroundings *around, calo_plane clean[3])
{
    for (int c = 0; c < around->colours; c++)
        clean[c] = filter_channel(tile, around, c);
}

calo_status calo_denoise_guided(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    return calo_denoise_locally(ctx, noisy, filter, 2 * radius_for(noisy), to);
}
