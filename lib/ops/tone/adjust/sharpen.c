/* An unsharp mask on luma, so that edges gain no coloured fringes. */
#include "ops/tone/adjust/pixels.h"

/* Detail counts for less as it nears this contrast, and never for more: a strong edge is sharp
 * already, and would only gain a halo. Set by eye, on portraits and buildings against the sky. */
static const float strongest = 0.06f;

/* The blur of what shows: colours under zero alpha have no say. */
static calo_plane surroundings(calo_adjusting *work, calo_plane luma)
{
    const calo_rect area = work->tile->area;
    const calo_plane alpha = work->block.alpha;
    const calo_gaussian *gaussian = &work->plan->gaussian;
    const calo_plane blurred = calo_tile_plane(work->tile, area.width, area.height);
    if (!alpha.data) {
        calo_blur_tile(work->tile, luma, gaussian, blurred);
        return blurred;
    }
    const calo_plane shown = calo_tile_plane(work->tile, luma.width, luma.height);
    const calo_plane cover = calo_tile_plane(work->tile, area.width, area.height);
    CALO_EACH_VECTOR (x, y, luma)
        vf_put(shown, x, y, vf_at(luma, x, y) * vf_at(alpha, x, y));
    calo_blur_tile(work->tile, shown, gaussian, blurred);
    calo_blur_tile(work->tile, alpha, gaussian, cover);
    CALO_EACH_VECTOR (x, y, area) {
        const vf own = vf_at(luma, x + gaussian->radius, y + gaussian->radius);
        const vf weight = vf_at(cover, x, y);
        vf_put(blurred, x, y, vf_select(weight > 1e-6f, vf_at(blurred, x, y) / weight, own));
    }
    return blurred;
}

void calo_adjust_sharpness(calo_adjusting *work)
{
    const calo_adjustment *plan = work->plan;
    const calo_rect area = work->tile->area;
    const calo_block block = work->block;
    const int halo = plan->gaussian.radius;
    const float amount = (float)plan->params.sharpen,
                threshold = (float)plan->params.sharpen_threshold;
    const calo_plane luma = calo_tile_plane(work->tile, block.area.width, block.area.height);
    CALO_EACH_VECTOR (x, y, luma)
        vf_put(
            luma, x, y,
            rgb_weighted(rgb_shown(rgb_at(&block, x, y), plan->bounded), plan->luminance.weight));
    const calo_plane blurred = surroundings(work, luma);

    work->block = calo_block_new(work->tile, area, block.colours, false);
    if (block.alpha.data)
        work->block.alpha =
            calo_plane_crop(block.alpha, (calo_rect){halo, halo, area.width, area.height});
    const calo_block sharp = work->block;
    CALO_EACH_VECTOR (x, y, area) {
        const vf detail = vf_at(luma, x + halo, y + halo) - vf_at(blurred, x, y);
        const vf size = vf_clamp(vf_abs(detail) - threshold, 0, 1);
        const vf eased = size / vf_sqrt(1 + size * size * (1 / (strongest * strongest)));
        const vf boost = vf_with_sign(amount * eased, detail);
        rgb p = rgb_at(&block, x + halo, y + halo);
        for (int c = 0; c < 3; c++)
            p.c[c] = vf_max(p.c[c] + boost, below_zero(p.c[c]));
        rgb_put(&sharp, x, y, p);
    }
}
