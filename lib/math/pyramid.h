/* Gaussian pyramids (Burt and Adelson, 1983).
 *
 * A level has (n + 1) / 2 samples along a side that had n. Its sample i lies on the finer level's
 * sample 2i. */
#ifndef CALO_MATH_PYRAMID_H
#define CALO_MATH_PYRAMID_H

#include "core/block.h"

/* Some or all of one level: sample (0, 0) of the plane is the level's sample (x, y). */
typedef struct calo_patch {
    calo_plane plane;
    int x, y;
} calo_patch;

/* The part of a patch that covers `area` of its level. */
static inline calo_patch calo_patch_crop(calo_patch patch, calo_rect area)
{
    calo_rect part = {area.x - patch.x, area.y - patch.y, area.width, area.height};
    return (calo_patch){calo_plane_crop(patch.plane, part), area.x, area.y};
}

static inline calo_patch calo_tile_patch(calo_tile *tile, calo_rect area)
{
    return (calo_patch){calo_tile_plane(tile, area.width, area.height), area.x, area.y};
}

/* The area that reducing to `coarse` reads, in a finer level of the given size. */
static inline calo_rect calo_reduce_source(calo_rect coarse, int width, int height)
{
    calo_rect fine = {2 * coarse.x, 2 * coarse.y, 2 * coarse.width - 1, 2 * coarse.height - 1};
    return calo_rect_clip(calo_rect_grow(fine, 2), width, height);
}

/* The area that expanding to `fine` reads, in a coarser level of the given size. */
static inline calo_rect calo_expand_source(calo_rect fine, int width, int height)
{
    calo_rect coarse = {fine.x / 2, fine.y / 2, (fine.x + fine.width + 1) / 2 - fine.x / 2,
                        (fine.y + fine.height + 1) / 2 - fine.y / 2};
    return calo_rect_clip(calo_rect_grow(coarse, 1), width, height);
}

/* Within a tile: each fills `to` from a patch that holds at least its source area. */
void calo_reduce_patch(calo_tile *tile, calo_patch from, calo_patch to)
    CALO_PER_ISA(calo_reduce_patch);
void calo_expand_patch(calo_tile *tile, calo_patch from, calo_patch to)
    CALO_PER_ISA(calo_expand_patch);

/* A new tile plane with `area` of the level above `from`. */
calo_plane calo_expanded(calo_tile *tile, calo_patch from, calo_rect area)
    CALO_PER_ISA(calo_expanded);

enum {
    CALO_MAX_LEVELS = 25 /* from CALO_MAX_SIDE down to 1 */
};

typedef struct calo_pyramid {
    void *storage; /* for CALO_SCOPED */
    int levels;
    calo_plane level[CALO_MAX_LEVELS]; /* the finest first */
} calo_pyramid;

/* How many levels there are until the shorter side would fall below `smallest`, or stays at 1. */
int calo_pyramid_depth(int width, int height, int smallest) CALO_PER_ISA(calo_pyramid_depth);

/* A pyramid with undefined samples. */
calo_status calo_pyramid_new(calo_context *ctx, int width, int height, int levels,
                             calo_pyramid *pyramid) CALO_PER_ISA(calo_pyramid_new);

/* The Gaussian pyramid of `base`, which it borrows as its first level. */
calo_status calo_pyramid_of(calo_context *ctx, calo_plane base, int levels, calo_pyramid *pyramid)
    CALO_PER_ISA(calo_pyramid_of);

/* Fills each level after the first from the one before. */
calo_status calo_pyramid_reduce(calo_context *ctx, const calo_pyramid *pyramid)
    CALO_PER_ISA(calo_pyramid_reduce);

/* Sums a Laplacian pyramid into its first level. */
calo_status calo_pyramid_collapse(calo_context *ctx, const calo_pyramid *pyramid)
    CALO_PER_ISA(calo_pyramid_collapse);

#endif
