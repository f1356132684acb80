/* The stages that change colours: white balance, the matrix and HSV. */
#include "ops/tone/adjust/pixels.h"

/* Light from which a display picture's pixel may have clipped in every colour. */
static const float nearly_white = 0.7f;

/* A blown highlight never had the light's colour, so balancing it would tint it. No colour is
 * lowered there. */
void calo_adjust_white(calo_adjusting *work)
{
    const calo_block block = work->block;
    const float *multipliers = work->plan->multipliers;
    const float guard = work->plan->bounded ? 1 : 0;
    CALO_EACH_VECTOR (x, y, block.area) {
        rgb p = rgb_at(&block, x, y);
        const vf blown = guard * vf_smoothstep(rgb_lowest(p), nearly_white, 1);
        for (int c = 0; c < 3; c++)
            p.c[c] *= multipliers[c] + blown * calo_maxf(1 - multipliers[c], 0);
        rgb_put(&block, x, y, p);
    }
}

/* Radiance is not taken below zero, unless it was there already. */
void calo_adjust_matrix(calo_adjusting *work)
{
    const calo_block block = work->block;
    const calo_affine affine = work->plan->affine;
    const bool bounded = work->plan->bounded;
    CALO_EACH_VECTOR (x, y, block.area) {
        const rgb p = rgb_shown(rgb_at(&block, x, y), bounded);
        rgb mixed;
        for (int c = 0; c < 3; c++)
            mixed.c[c] =
                vf_max(rgb_weighted(p, affine.matrix.m[c]) + affine.offset[c], below_zero(p.c[c]));
        rgb_put(&block, x, y, mixed);
    }
}

/* In sixths of a turn from red, from -1 to 5. */
VF_INLINE vf hue_of(rgb p, vf highest, vf chroma)
{
    const vi red = p.c[0] == highest, green = p.c[1] == highest;
    const vf start = vf_select(red, vf_splat(0), vf_select(green, vf_splat(2), vf_splat(4)));
    const vf lean =
        vf_select(red, p.c[1] - p.c[2], vf_select(green, p.c[2] - p.c[0], p.c[0] - p.c[1]));
    return start + lean / chroma;
}

/* How far a colour lies from the highest towards the lowest, given the hue's distance from it. */
VF_INLINE vf fall_at(vf sixths)
{
    const vf around = sixths - 6 * vf_from_int(vf_round(sixths * (1.0f / 6)));
    return vf_clamp(vf_abs(around) - 1, 0, 1);
}

/* Smith, "Color gamut transform pairs", 1978. Saturation and value stop at 1 and keep the hue. */
void calo_adjust_hsv(calo_adjusting *work)
{
    const calo_block block = work->block;
    const calo_adjust_params *params = &work->plan->params;
    const bool bounded = work->plan->bounded;
    const float turn = (float)params->hue / 60, saturation = (float)params->saturation,
                value = (float)params->value, tiny = 1e-20f;
    CALO_EACH_VECTOR (x, y, block.area) {
        rgb p = rgb_shown(rgb_at(&block, x, y), bounded);
        const vf highest = rgb_highest(p), chroma = vf_at_least(highest - rgb_lowest(p), tiny);
        const vf hue = hue_of(p, highest, chroma) + turn;
        const vf new_chroma = vf_min(chroma * saturation, vf_max(highest, chroma));
        const vf gain =
            bounded ? vf_min(1 / vf_at_least(highest, tiny), vf_splat(value)) : vf_splat(value);
        for (int c = 0; c < 3; c++)
            p.c[c] = gain * (highest - new_chroma * fall_at(hue - (float)(2 * c)));
        rgb_put(&block, x, y, p);
    }
}
