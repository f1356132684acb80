/* BM3D's collaborative filtering and aggregation, for one channel. */
#ifndef CALO_OPS_DENOISE_BM3D_FILTER_H
#define CALO_OPS_DENOISE_BM3D_FILTER_H

#include "ops/restore/denoise/bm3d/match.h"
#include "ops/restore/denoise/noise.h"

typedef struct calo_bm3d_filter calo_bm3d_filter;

/* A filter in the tile's memory. With a `pilot` it is Wiener's; if that has no `data`, it is the
 * hard threshold. The planes have the size and stride of a new tile plane like the guide. */
calo_bm3d_filter *calo_bm3d_filter_new(calo_tile *tile, calo_plane noisy, calo_plane pilot,
                                       const calo_noise *noise, int channel)
    CALO_PER_ISA(calo_bm3d_filter_new);

/* Filters the group of the reference block at (x, y), and aggregates its blocks. The noise is
 * that of the given brightness. */
void calo_bm3d_filter_group(const calo_bm3d_filter *filter, int x, int y,
                            const calo_bm3d_group *group, float brightness)
    CALO_PER_ISA(calo_bm3d_filter_group);

/* Writes the weighted means over `area`, and up to a vector beyond, to the same area of `to`. */
void calo_bm3d_filter_finish(calo_tile *tile, const calo_bm3d_filter *filter, calo_rect area,
                             calo_plane to) CALO_PER_ISA(calo_bm3d_filter_finish);

#endif
