/* Turning a tile's columns into rows, for work that runs down columns. */
#ifndef CALO_MATH_TRANSPOSE_H
#define CALO_MATH_TRANSPOSE_H

#include "core/simd.h"
#include "core/tiles.h"

/* Zipping a square's upper half with its lower half, once for each bit of its side, turns it. */
VF_INLINE void vf_transpose(vf rows[VF_LANES])
{
#pragma GCC unroll 4
    for (int round = 1; round < VF_LANES; round *= 2) {
        vf zipped[VF_LANES];
#pragma GCC unroll 8
        for (int i = 0; i < VF_LANES / 2; i++) {
            zipped[2 * i] = vf_zip_low(rows[i], rows[i + VF_LANES / 2]);
            zipped[2 * i + 1] = vf_zip_high(rows[i], rows[i + VF_LANES / 2]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < VF_LANES; i++)
            rows[i] = zipped[i];
    }
}

/* The columns of the square whose top left is (x, y). The plane's last row fills any lanes that lie
 * below it. */
VF_INLINE void vf_columns_at(calo_plane plane, int x, int y, vf columns[VF_LANES])
{
#pragma GCC unroll 16
    for (int i = 0; i < VF_LANES; i++)
        columns[i] = vf_at(plane, x, calo_mini(y + i, plane.height - 1));
    vf_transpose(columns);
}

/* A new tile plane, whose sample (x, y) is sample (y, x) of `from`. */
calo_plane calo_transposed(calo_tile *tile, calo_plane from) CALO_PER_ISA(calo_transposed);

#endif
