#include "math/transpose.h"

calo_plane calo_transposed(calo_tile *tile, calo_plane from)
{
    calo_plane to =
        calo_tile_plane(tile, from.height, calo_pieces(from.width, VF_LANES) * VF_LANES);
    for (int y = 0; y < from.height; y += VF_LANES)
        for (int x = 0; x < from.width; x += VF_LANES) {
            vf square[VF_LANES];
            vf_columns_at(from, x, y, square);
#pragma GCC unroll 16
            for (int i = 0; i < VF_LANES; i++)
                vf_put(to, y, x + i, square[i]);
        }
    to.height = from.width;
    return to;
}
