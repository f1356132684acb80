/* Two 8x8 blocks side by side, and their 2-D transforms. A pair's row fills the widest vector, so
 * a transform down the columns is plain arithmetic at any width. */
#ifndef CALO_OPS_DENOISE_BM3D_PAIR_H
#define CALO_OPS_DENOISE_BM3D_PAIR_H

#include "core/simd.h"
#include "ops/restore/denoise/bm3d/match.h"

enum {
    PAIR_ACROSS = 2 * CALO_BM3D_SIDE / VF_LANES,
    PAIR_VECTORS = CALO_BM3D_SIDE * PAIR_ACROSS,
};

/* It needs no alignment, and so may lie anywhere in a plane. */
typedef float block_row __attribute__((vector_size(4 * CALO_BM3D_SIDE), aligned(4)));

typedef union block_pair {
    vf vectors[PAIR_VECTORS];
    block_row rows[CALO_BM3D_SIDE][2];                     /* as pixels: by row, then block */
    float coefficients[CALO_BM3D_SIDE][CALO_BM3D_SIDE][2]; /* by both frequencies, then block */
} block_pair;

/* The periodic Bior1.5 wavelet in full depth, which at this size is Haar's with one lifting step.
 * The coarsest coefficients come first. As with the DCT, each is larger than that of a unit basis
 * vector by its gain, and the way there and back multiplies by 8. */

__attribute__((unused)) static const float bior_gain[8] = {
    2.8284271f, 2.9908715f, 2.0582342f, 2.0582342f, 1.4142136f, 1.4142136f, 1.4142136f, 1.4142136f};
static const float bior_lift = 11.f / 64;

VF_INLINE void bior(vf v[8])
{
    vf sum[4], detail[4];
    for (int i = 0; i < 4; i++) {
        sum[i] = v[2 * i] + v[2 * i + 1];
        detail[i] = v[2 * i] - v[2 * i + 1];
    }
    for (int i = 0; i < 4; i++) {
        sum[i] += bior_lift * (detail[(i + 1) % 4] - detail[(i + 3) % 4]);
        v[4 + i] = detail[i];
    }
    const vf left = sum[0] + sum[1], right = sum[2] + sum[3];
    v[0] = left + right;
    v[1] = left - right;
    v[2] = sum[0] - sum[1];
    v[3] = sum[2] - sum[3];
}

VF_INLINE void inverse_bior(vf v[8])
{
    const vf left = v[0] + v[1], right = v[0] - v[1], detail[4] = {v[4], v[5], v[6], v[7]};
    vf sum[4] = {left + 2 * v[2], left - 2 * v[2], right + 2 * v[3], right - 2 * v[3]};
    for (int i = 0; i < 4; i++) {
        sum[i] -= 4 * bior_lift * (detail[(i + 1) % 4] - detail[(i + 3) % 4]);
        v[2 * i] = sum[i] + 4 * detail[i];
        v[2 * i + 1] = sum[i] - 4 * detail[i];
    }
}

VF_INLINE void transform_columns(vf *vectors, void (*transform)(vf[8]))
{
#pragma GCC unroll 4
    for (int k = 0; k < PAIR_ACROSS; k++) {
        vf column[CALO_BM3D_SIDE];
        for (int i = 0; i < CALO_BM3D_SIDE; i++)
            column[i] = vectors[i * PAIR_ACROSS + k];
        transform(column);
        for (int i = 0; i < CALO_BM3D_SIDE; i++)
            vectors[i * PAIR_ACROSS + k] = column[i];
    }
}

/* Dealing out the even and odd floats turns their index right by a bit. Three deals take
 * [row][block][column] to [column][row][block]. */

VF_INLINE void deal(const vf *from, vf *to)
{
#pragma GCC unroll 16
    for (int i = 0; i < PAIR_VECTORS / 2; i++) {
        to[i] = vf_even(from[2 * i], from[2 * i + 1]);
        to[i + PAIR_VECTORS / 2] = vf_odd(from[2 * i], from[2 * i + 1]);
    }
}

VF_INLINE void undeal(const vf *from, vf *to)
{
#pragma GCC unroll 16
    for (int i = 0; i < PAIR_VECTORS / 2; i++) {
        to[2 * i] = vf_zip_low(from[i], from[i + PAIR_VECTORS / 2]);
        to[2 * i + 1] = vf_zip_high(from[i], from[i + PAIR_VECTORS / 2]);
    }
}

/* Forwards with `deal`, and back with `undeal`. */
VF_INLINE void transform_pair(block_pair *pair, void (*transform)(vf[8]),
                              void (*turn)(const vf *, vf *))
{
    vf a[PAIR_VECTORS], b[PAIR_VECTORS];
#pragma GCC unroll 32
    for (int i = 0; i < PAIR_VECTORS; i++)
        a[i] = pair->vectors[i];
    transform_columns(a, transform);
    turn(a, b);
    turn(b, a);
    turn(a, b);
    transform_columns(b, transform);
#pragma GCC unroll 32
    for (int i = 0; i < PAIR_VECTORS; i++)
        pair->vectors[i] = b[i];
}

#endif
