/* The median of a square, for specks and hot pixels. These strike red, green and blue one at a
 * time, so it alone filters the stored channels.
 *
 * Beyond 3 by 3 it is found by bisecting the range of the values, with each bound moved on to the
 * nearest value within (Torben Mogensen's method). That takes a few passes over the square, where
 * any network of comparisons would grow faster than its area. */
#include "math/nine.h"
#include "ops/restore/denoise/hidden.h"
#include "ops/restore/denoise/methods.h"

typedef struct median_job {
    const calo_noisy *noisy;
    int radius;
    calo_image *to;
} median_job;

VF_INLINE vf median_by_network(calo_plane from, int x, int y)
{
    vf square[9];
    for (int i = 0; i < 9; i++)
        square[i] = vf_at(from, x + i % 3, y + i / 3);
    return vf_median_of_nine(square);
}

/* Only the `wanted` lanes are waited for. */
static vf median_by_bisection(const vf *values, int count, vi wanted)
{
    vf low = values[0], high = low;
    for (int i = 1; i < count; i++) {
        low = vf_min(low, values[i]);
        high = vf_max(high, values[i]);
    }
    while (vf_any(wanted & (low < high))) {
        const vf middle = (low + high) / 2;
        const vf pivot = vf_select(middle < high, middle, low); /* neighbours may round up */
        vf nearest_below = low, nearest_above = high;
        vi below = {0};
        for (int i = 0; i < count; i++) {
            const vi is_below = values[i] <= pivot;
            below -= is_below;
            nearest_below = vf_max(nearest_below, vf_select(is_below, values[i], low));
            nearest_above = vf_min(nearest_above, vf_select(is_below, high, values[i]));
        }
        low = vf_select(below > count / 2, low, nearest_above);
        high = vf_select(below > count / 2, nearest_below, high);
    }
    return low;
}

static void filter_plane(calo_plane from, int side, vf *values, calo_plane to)
{
    CALO_EACH_VECTOR (x, y, to) {
        if (side == 3) {
            vf_put(to, x, y, median_by_network(from, x, y));
            continue;
        }
        for (int j = 0; j < side; j++)
            for (int i = 0; i < side; i++)
                values[j * side + i] = vf_at(from, x + i, y + j);
        vf_put(to, x, y, median_by_bisection(values, side * side, vf_first(to.width - x)));
    }
}

static void median_tile(calo_tile *tile, const void *data)
{
    const median_job *job = data;
    const int side = 2 * job->radius + 1;
    const calo_block block = calo_load_covered(tile, job->noisy->image, job->noisy->cover,
                                               calo_rect_grow(tile->area, job->radius));
    calo_block clean = calo_block_new(tile, tile->area, block.colours, false);
    vf *values = calo_tile_alloc(tile, (size_t)side * side, sizeof *values);
    for (int c = 0; c < block.colours; c++)
        filter_plane(block.colour[c], side, values, clean.colour[c]);
    if (block.alpha.data)
        clean.alpha = calo_plane_inset(block.alpha, job->radius);
    calo_block_store(tile, (calo_view){job->to, CALO_STORED}, &clean);
}

calo_status calo_denoise_median(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    const float heavy_noise = 32.f / 255; /* from here 5x5 does better on photographs */
    const int chosen = calo_noise_per_sample(&noisy->noise, 0, 0.5f) > heavy_noise ? 2 : 1;
    const median_job job = {noisy, noisy->radius > 0 ? (int)ceilf(noisy->radius) : chosen, to};
    return calo_tiles(
        ctx, &(calo_job){to->width, to->height, median_tile, &job, 256, 64, .progress = true});
}
