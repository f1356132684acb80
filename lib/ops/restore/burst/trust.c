/* Robustness, after Wronski and others, "Handheld multi-frame super-resolution" (2019): a frame is
 * trusted where it differs from the first by no more than noise and aliasing explain.
 *
 * The differences are pooled over a few pixels, which finds fainter ghosts than their rule for one
 * pixel does, and widens a strong one as their minimum filter does. */
#include "math/blur.h"
#include "ops/restore/burst/parts.h"

/* In pixels. Its radius is the halo, less one for softening. */
static const float pooling_sigma = 1.4f;

/* Tuned on simulated bursts of photographs. Aliasing may pass for a shift of this many pixels; and
 * trust falls between two multiples of the mean square difference that is expected. */
static const float aliasing_shift = 0.1f, trusted_below = 2, refused_above = 4;

/* The mean squared slope over each 3 by 3 of a plane. */
VF_INLINE vf contrast_at(calo_plane plane, int x, int y)
{
    vf sum = {0};
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 2; i++) {
            const vf across = vf_at(plane, x + i + 1, y + j) - vf_at(plane, x + i, y + j);
            const vf down = vf_at(plane, x + j, y + i + 1) - vf_at(plane, x + j, y + i);
            sum += across * across + down * down;
        }
    return sum / 6;
}

calo_standard calo_standard_of(calo_tile *tile, const calo_burst *burst, calo_rect area)
{
    calo_standard standard = {
        calo_burst_load(tile, &burst->frames->image, calo_rect_grow(area, CALO_TRUST_HALO))};
    const calo_block *first = &standard.first;
    const calo_plane luma = calo_tile_plane(tile, first->area.width - 2, first->area.height - 2);
    CALO_EACH_VECTOR (x, y, luma)
        vf_put(luma, x, y, calo_softened(first->colour[0], x, y));
    for (int c = 0; c < first->colours; c++) {
        const float share = first->colours == 1 ? 1 : c == 0 ? 0.5f : 0.25f;
        const calo_plane out = standard.strictness[c] = calo_burst_variance(tile, burst, c, luma);
        CALO_EACH_VECTOR (x, y, out) {
            const vf aliasing =
                aliasing_shift * aliasing_shift * contrast_at(first->colour[c], x, y);
            vf_put(out, x, y, share / (CALO_SOFTENED_VARIANCE * vf_at(out, x, y) + aliasing));
        }
    }
    return standard;
}

/* 1 where a pixel is in both frames, times its alpha in the other. */
static calo_plane shared_part(calo_tile *tile, const calo_image *image,
                              const calo_positions *positions, calo_plane alpha)
{
    const calo_plane shared = calo_coverage(tile, image, positions);
    const calo_rect area = positions->area;
    CALO_EACH_VECTOR (x, y, shared) {
        const vf column = vf_iota() + (float)(area.x + x);
        const bool row_inside = area.y + y >= 0 && area.y + y < image->height;
        const vi inside =
            (vf_at(shared, x, y) > 0.5f) & (column >= 0) & (column < (float)image->width);
        const vf opacity = alpha.data ? vf_clamp(vf_at(alpha, x, y), 0, 1) : vf_splat(1);
        vf_put(shared, x, y, row_inside ? vf_keep(inside, opacity) : vf_splat(0));
    }
    return shared;
}

/* The squared difference as a multiple of what is expected, without the outermost pixels. */
static calo_plane surprise_of(calo_tile *tile, const calo_standard *standard,
                              const calo_block *aligned, calo_plane shared)
{
    const calo_plane difference = calo_tile_plane(tile, shared.width, shared.height);
    const calo_plane surprise = calo_tile_plane(tile, shared.width - 2, shared.height - 2);
    for (int c = 0; c < aligned->colours; c++) {
        const calo_plane first = standard->first.colour[c], other = aligned->colour[c];
        CALO_EACH_VECTOR (x, y, difference)
            vf_put(difference, x, y,
                   vf_at(shared, x, y) * (vf_at(other, x, y) - vf_at(first, x, y)));
        CALO_EACH_VECTOR (x, y, surprise) {
            const vf d = calo_softened(difference, x, y),
                     own = d * d * vf_at(standard->strictness[c], x, y);
            vf_put(surprise, x, y, c ? vf_at(surprise, x, y) + own : own);
        }
    }
    return surprise;
}

calo_plane calo_trust(calo_tile *tile, const calo_standard *standard, const calo_burst_frame *frame,
                      const calo_positions *positions, const calo_block *aligned)
{
    const calo_rect area = calo_rect_grow(positions->area, -CALO_TRUST_HALO);
    const calo_plane trust = calo_tile_plane(tile, area.width, area.height);
    const size_t mark = calo_tile_mark(tile);
    const calo_plane shared = shared_part(tile, &frame->image, positions, aligned->alpha);
    const calo_gaussian pooling = calo_gaussian_of(pooling_sigma);
    const calo_plane surprise = surprise_of(tile, standard, aligned, shared);
    calo_blur_tile(tile, calo_plane_inset(surprise, CALO_TRUST_HALO - 1 - pooling.radius), &pooling,
                   trust);
    const calo_plane seen = calo_plane_inset(shared, CALO_TRUST_HALO);
    CALO_EACH_VECTOR (x, y, trust)
        vf_put(trust, x, y,
               frame->merit * vf_at(seen, x, y) *
                   vf_smoothstep(vf_at(trust, x, y), refused_above, trusted_below));
    calo_tile_rewind(tile, mark);
    return trust;
}
