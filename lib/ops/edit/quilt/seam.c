/* The minimum-error boundary cut, by dynamic programming. */
#include <string.h>

#include "ops/edit/quilt/parts.h"

/* One overlap, as offsets in a block's pixels: `along` the block's side and `inward` from it. */
typedef struct strip {
    ptrdiff_t corner, along, inward;
    int length, depth;
} strip;

static int cheapest(const float *costs, int first, int last)
{
    int best = first;
    for (int i = first + 1; i <= last; i++)
        if (costs[i] < costs[best])
            best = i;
    return best;
}

/* The best of the three places from which a path can reach `at`. */
static int cheapest_near(const float *costs, int at, int depth)
{
    return cheapest(costs, calo_maxi(at - 1, 0), calo_mini(at + 1, depth - 1));
}

/* How deep the path lies at each step. */
static void find_path(calo_tile *tile, const float *error, strip side, int *path)
{
    float *costs = calo_tile_alloc(tile, (size_t)side.length * side.depth, sizeof *costs);
    float *row = costs;
    for (int i = 0; i < side.length; i++) {
        const float *before = row;
        row = costs + (size_t)i * side.depth;
        for (int k = 0; k < side.depth; k++)
            row[k] = error[side.corner + i * side.along + k * side.inward] +
                     (i > 0 ? before[cheapest_near(before, k, side.depth)] : 0);
    }
    path[side.length - 1] = cheapest(row, 0, side.depth - 1);
    for (int i = side.length - 2; i >= 0; i--)
        path[i] = cheapest_near(costs + (size_t)i * side.depth, path[i + 1], side.depth);
}

const bool *calo_quilt_cut(calo_tile *tile, calo_plane error, calo_quilt_overlaps overlaps,
                           bool bend)
{
    const int width = error.width, height = error.height;
    const ptrdiff_t stride = error.stride;
    const strip sides[] = {
        {0, stride, 1, height, overlaps.left},
        {0, 1, stride, width, overlaps.top},
        {width - 1, stride, -1, height, overlaps.right},
        {(height - 1) * stride, 1, -stride, width, overlaps.bottom},
    };
    bool *inside = calo_tile_alloc(tile, (size_t)stride * height, sizeof *inside);
    int *path = calo_tile_alloc(tile, calo_maxi(width, height), sizeof *path);
    memset(inside, true, (size_t)stride * height);
    for (int s = 0; s < CALO_COUNT(sides); s++) {
        const strip side = sides[s];
        if (side.depth == 0)
            continue;
        if (bend)
            find_path(tile, error.data, side, path);
        for (int i = 0; i < side.length; i++)
            for (int k = 0; k < (bend ? path[i] : side.depth / 2); k++)
                inside[side.corner + i * side.along + k * side.inward] = false;
    }
    return inside;
}
