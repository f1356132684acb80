/* The stages that treat each colour alone: exposure, levels, contrast and curves. */
#include "ops/tone/adjust/pixels.h"

/* Middle grey under the sRGB curve, about which contrast turns. */
static const float pivot = 0.4614f;

void calo_adjust_exposure(calo_adjusting *work)
{
    const calo_block block = work->block;
    const vf gain = vf_splat(work->plan->gain);
    CALO_EACH_VECTOR (x, y, block.area)
        rgb_put(&block, x, y, rgb_times(rgb_at(&block, x, y), gain));
}

void calo_adjust_levels(calo_adjusting *work)
{
    const calo_levels levels = work->plan->levels;
    const float stretch = 1 / (levels.white - levels.black);
    const float top = work->plan->bounded ? 1 : CALO_HUGE;
    for (int c = 0; c < work->block.colours; c++) {
        const calo_plane plane = work->block.colour[c];
        CALO_EACH_VECTOR (x, y, plane) {
            const vf v = vf_at(plane, x, y);
            vf spread = vf_at_least((v - levels.black) * stretch, 0);
            if (levels.gamma != 1)
                spread = vf_pow(spread, 1 / levels.gamma);
            vf_put(plane, x, y, vf_min(spread, vf_splat(top)) + below_zero(v));
        }
    }
}

/* Two hyperbolas that keep black, the pivot and white, and meet with the wanted slope. Unlike
 * powers, they are never infinitely steep, so less contrast brings out no noise in the blacks. */
void calo_adjust_contrast(calo_adjusting *work)
{
    const float slope = exp2f(1.5f * (float)work->plan->params.contrast);
    for (int c = 0; c < work->block.colours; c++) {
        const calo_plane plane = work->block.colour[c];
        CALO_EACH_VECTOR (x, y, plane) {
            const vf v = vf_at(plane, x, y), inside = vf_clamp(v, 0, 1), away = inside - pivot;
            const vf share = away * vf_select(away < 0, vf_splat(-1 / pivot),
                                              vf_splat(1 / (1 - pivot))); /* of the way out */
            vf_put(plane, x, y, pivot + slope * away / (1 + (slope - 1) * share) + (v - inside));
        }
    }
}

/* Radiance beyond white is scaled as white is. */
void calo_adjust_curves(calo_adjusting *work)
{
    const bool bounded = work->plan->bounded;
    for (int c = 0; c < work->block.colours; c++) {
        const calo_plane plane = work->block.colour[c];
        const float *table = work->plan->curves[c];
        CALO_EACH_VECTOR (x, y, plane) {
            const vf v = vf_at(plane, x, y);
            const vf bent = vf_interpolate(table, CALO_TONE_STEPS, vf_clamp(v, 0, 1));
            vf_put(plane, x, y, bounded ? bent : bent * vf_at_least(v, 1) + below_zero(v));
        }
    }
}
