/* The median of a square, for specks and hot pixels. These strike red, green and blue one at a
 * time, so it alone filters the stored channels.
 *
 * It is found by Perrot, Domas and Couturier's forgetful selection, in "Fine-tuned high-speed
 * implementation of a GPU-based median filter" (2014), which has no branches. */
#include "core/simd.h"
#include "ops/restore/denoise/methods.h"

typedef struct median_job {
    const calo_image *image;
    int radius;
    calo_image *to;
} median_job;

VF_INLINE void order(vf *low, vf *high)
{
    const vf lower = vf_min(*low, *high);
    *high = vf_max(*low, *high);
    *low = lower;
}

/* Of more than half the values and one, neither the least nor the greatest can be the median. Both
 * are forgotten, and the next value takes their place. */
VF_INLINE vf median_of(vf *values, int count)
{
    const int last = count / 2 + 1;
    for (int first = 0; first < count / 2; first++) {
        order(&values[first], &values[last]);
        for (int i = first + 1; i < last; i++) {
            order(&values[first], &values[i]);
            order(&values[i], &values[last]);
        }
        if (last + first + 1 < count)
            values[last] = values[last + first + 1];
    }
    return values[count / 2];
}

VF_INLINE void filter_plane(calo_plane from, int side, vf *values, calo_plane to)
{
    CALO_EACH_VECTOR (x, y, to) {
        for (int j = 0; j < side; j++)
            for (int i = 0; i < side; i++)
                values[j * side + i] = vf_at(from, x + i, y + j);
        vf_put(to, x, y, median_of(values, side * side));
    }
}

static void median_tile(calo_tile *tile, const void *data)
{
    const median_job *job = data;
    const int side = 2 * job->radius + 1;
    const calo_block block = calo_block_load(tile, (calo_view){job->image, CALO_STORED},
                                             calo_rect_grow(tile->area, job->radius));
    calo_block clean = calo_block_new(tile, tile->area, block.colours, false);
    vf *values = calo_tile_alloc(tile, (size_t)side * side, sizeof *values), nine[9];
    for (int c = 0; c < block.colours; c++)
        if (side == 3) /* these stay in registers */
            filter_plane(block.colour[c], 3, nine, clean.colour[c]);
        else
            filter_plane(block.colour[c], side, values, clean.colour[c]);
    if (block.alpha.data)
        clean.alpha = calo_plane_inset(block.alpha, job->radius);
    calo_block_store(tile, (calo_view){job->to, CALO_STORED}, &clean);
}

calo_status calo_denoise_median(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    const float heavy_noise = 32.f / 255; /* from here 5x5 does better on photographs */
    const int chosen = calo_noise_per_sample(&noisy->noise, 0, 0.5f) > heavy_noise ? 2 : 1;
    const median_job job = {noisy->image, noisy->radius > 0 ? (int)ceilf(noisy->radius) : chosen,
                            to};
    return calo_tiles(
        ctx, &(calo_job){to->width, to->height, median_tile, &job, 256, 64, .progress = true});
}
