/* The 8-point DCT of each lane, in place, for files in `simd_sources`.
 *
 * Arai, Agui and Nakajima's factorisation (1988). It leaves each coefficient larger than the
 * orthonormal one by its gain, which is free to fold into thresholds, and the way there and back
 * multiplies by 8. */
#ifndef CALO_MATH_DCT_H
#define CALO_MATH_DCT_H

#include "core/simd.h"

__attribute__((unused)) static const float calo_dct_gain[8] = {
    2.8284271f, 3.9231411f, 3.6955181f, 3.3258785f, 2.8284271f, 2.2222809f, 1.5307337f, 0.7803613f};

VF_INLINE void calo_dct8(vf v[8])
{
    const vf s0 = v[0] + v[7], s1 = v[1] + v[6], s2 = v[2] + v[5], s3 = v[3] + v[4];
    const vf d0 = v[0] - v[7], d1 = v[1] - v[6], d2 = v[2] - v[5], d3 = v[3] - v[4];
    const vf outer = s0 + s3, inner = s1 + s2, bend = s0 - s3, mixed = s1 - s2 + bend;
    v[0] = outer + inner;
    v[4] = outer - inner;
    v[2] = bend + 0.70710678f * mixed;
    v[6] = bend - 0.70710678f * mixed;

    const vf near = d3 + d2, middle = d2 + d1, far = d1 + d0;
    const vf turned_near = 0.92387953f * near - 0.38268343f * far;
    const vf turned_far = 0.92387953f * far + 0.38268343f * near;
    const vf plus = d0 + 0.70710678f * middle, minus = d0 - 0.70710678f * middle;
    v[1] = plus + turned_far;
    v[7] = plus - turned_far;
    v[5] = minus + turned_near;
    v[3] = minus - turned_near;
}

VF_INLINE void calo_inverse_dct8(vf v[8])
{
    const vf outer = v[0] + v[4], inner = v[0] - v[4], bend = v[2] + v[6];
    const vf mixed = 1.41421356f * (v[2] - v[6]) - bend;
    const vf s0 = outer + bend, s3 = outer - bend, s1 = inner + mixed, s2 = inner - mixed;

    const vf plus = v[1] + v[7], minus = v[5] + v[3], d0 = plus + minus;
    const vf turned_far = v[1] - v[7], turned_near = v[5] - v[3];
    const vf d1 = 1.84775907f * turned_far - 0.76536686f * turned_near - d0;
    const vf d2 = 1.41421356f * (plus - minus) - d1;
    const vf d3 = 1.84775907f * turned_near + 0.76536686f * turned_far - d2;
    v[0] = s0 + d0;
    v[7] = s0 - d0;
    v[1] = s1 + d1;
    v[6] = s1 - d1;
    v[2] = s2 + d2;
    v[5] = s2 - d2;
    v[3] = s3 + d3;
    v[4] = s3 - d3;
}

#endif
