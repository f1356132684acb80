/* The search is exhaustive and has no branches. A vector's lanes are neighbouring shifts. Blocks
 * are compared a column at a time, as the references of a row share columns; and the best shifts
 * are picked by Batcher's bitonic network, "Sorting networks and their applications" (1968). */
#include "ops/restore/denoise/bm3d/match.h"

#include <assert.h>
#include <float.h>

#include "core/simd.h"

enum {
    SIDE = CALO_BM3D_SIDE,
    BAND = 8, /* rows of shifts whose sums stay in registers together */
    /* A key is a distance whose last bits are replaced by the shift's row and column in the window,
     * so that sorting keys sorts both. */
    AXIS_BITS = 6,
    AXIS_MASK = (1 << AXIS_BITS) - 1,
    SHIFT_MASK = (1 << 2 * AXIS_BITS) - 1,
};

/* The reference comes before even its exact copies, and no key is subnormal or infinite. */
static const float own_distance = 1e-30f, least_distance = 1e-29f, greatest_distance = 1e37f;

/* A number for each shift: `across` vectors for each row. */
typedef struct window {
    int radius, side, across;
    int vectors; /* with the rows made up to whole bands */
    int stride;  /* of the guide */
} window;

/* The squared differences between the column of a block at `top` and each shifted column. */
static void compare_column(const float *top, window shifts, vf *distances)
{
    const ptrdiff_t stride = shifts.stride;
    vf own[SIDE];
    for (int j = 0; j < SIDE; j++)
        own[j] = vf_splat(top[j * stride]);
    for (int row = 0; row < shifts.side; row += BAND)
        for (int k = 0; k < shifts.across; k++) {
            const float *from = top + (row - shifts.radius) * stride + k * VF_LANES - shifts.radius;
            vf sums[BAND] = {0};
#pragma GCC unroll 16
            for (int i = 0; i < BAND + SIDE - 1; i++, from += stride) {
                const vf other = vf_load(from);
#pragma GCC unroll 8
                for (int j = 0; j < SIDE; j++)
                    if (i - j >= 0 && i - j < BAND)
                        sums[i - j] += (other - own[j]) * (other - own[j]);
            }
#pragma GCC unroll 8
            for (int i = 0; i < BAND; i++)
                distances[(row + i) * shifts.across + k] = sums[i];
        }
}

/* The share of a handicap that each shift bears, summed over a block. */
static const vf *handicap_shares(calo_tile *tile, window shifts)
{
    const float half_width = 3;
    vf *shares = calo_tile_alloc(tile, shifts.vectors, sizeof(vf));
    for (int i = 0; i < shifts.vectors; i++) {
        const int row = i / shifts.across, column = i % shifts.across * VF_LANES;
        const vf x = (vf_iota() + (float)(column - shifts.radius)) / half_width;
        const float y = (float)(row - shifts.radius) / half_width;
        shares[i] = (float)(SIDE * SIDE) * vf_exp2(-(x * x + y * y));
    }
    return shares;
}

static void make_keys(const vf *const columns[SIDE], window shifts, const vf *shares,
                      float handicap, vf *keys)
{
    for (int k = 0; k < shifts.across; k++) {
        const vi inside = vf_first(shifts.side - k * VF_LANES);
        vi shift = vf_truncate(vf_iota()) + k * VF_LANES;
        for (int i = k; i < shifts.side * shifts.across; i += shifts.across) {
            vf distance = least_distance + handicap * shares[i];
#pragma GCC unroll 8
            for (int j = 0; j < SIDE; j++)
                distance += columns[j][i];
            const vi key =
                ((vi)vf_min(distance, vf_splat(greatest_distance)) & ~SHIFT_MASK) | shift;
            keys[i] = vf_select(inside, (vf)key, vf_splat(FLT_MAX));
            shift += 1 << AXIS_BITS;
        }
    }
    const int middle = shifts.radius;
    const vi own = ((vi)vf_splat(own_distance) & ~SHIFT_MASK) | (middle << AXIS_BITS | middle);
    vf *holder = &keys[middle * shifts.across + middle / VF_LANES];
    *holder = vf_select(vf_iota() == (float)(middle % VF_LANES), (vf)own, *holder);
}

/* In these, each lane is a list of its own, and `count` is a constant so that all loops unroll. */

VF_INLINE void order_pairs(vf *list, int count, int partner)
{
#pragma GCC unroll 32
    for (int i = 0; i < count; i++)
        if (i < (i ^ partner)) {
            const vf lesser = vf_min(list[i], list[i ^ partner]);
            list[i ^ partner] = vf_max(list[i], list[i ^ partner]);
            list[i] = lesser;
        }
}

/* Sorts each run of 2^`bits` items, given that it rises and then falls. */
VF_INLINE void sort_bitonic(vf *list, int count, int bits)
{
#pragma GCC unroll 5
    for (int bit = bits - 1; bit >= 0; bit--)
        order_pairs(list, count, 1 << bit);
}

VF_INLINE void sort(vf *list, int count)
{
#pragma GCC unroll 5
    for (int bits = 1; bits <= __builtin_ctz(count); bits++) {
        order_pairs(list, count, (1 << bits) - 1);
        sort_bitonic(list, count, bits - 1);
    }
}

/* Leaves in `best` the lesser half of two sorted lists. */
VF_INLINE void merge(vf *best, const vf *other, int count)
{
#pragma GCC unroll 32
    for (int i = 0; i < count; i++)
        best[i] = vf_min(best[i], other[count - 1 - i]);
    sort_bitonic(best, count, __builtin_ctz(count));
}

VF_INLINE void pick_least(const vf *keys, int vectors, int count, float *least)
{
    vf best[CALO_BM3D_LARGEST_GROUP], other[CALO_BM3D_LARGEST_GROUP];
#pragma GCC unroll 32
    for (int i = 0; i < count; i++)
        best[i] = vf_splat(FLT_MAX);
    for (int first = 0; first < vectors; first += count) {
#pragma GCC unroll 32
        for (int i = 0; i < count; i++)
            other[i] = keys[first + i];
        sort(other, count);
        merge(best, other, count);
    }
#pragma GCC unroll 1
    for (int apart = 1; apart < VF_LANES; apart *= 2) {
#pragma GCC unroll 32
        for (int i = 0; i < count; i++)
            other[i] = vf_permute(best[i], vf_truncate(vf_iota()) ^ apart);
        merge(best, other, count);
    }
#pragma GCC unroll 32
    for (int i = 0; i < count; i++)
        least[i] = best[i][0];
}

static void form_group(const vf *keys, window shifts, calo_bm3d_search search,
                       calo_bm3d_group *group)
{
    float least[CALO_BM3D_LARGEST_GROUP] = {0};
    if (search.largest == 16)
        pick_least(keys, shifts.side * shifts.across, 16, least);
    else
        pick_least(keys, shifts.side * shifts.across, 32, least);
    group->size = search.largest;
    while (group->size > 1 && least[group->size - 1] > search.limit * (SIDE * SIDE))
        group->size /= 2;
    int32_t bits[CALO_BM3D_LARGEST_GROUP];
    memcpy(bits, least, sizeof bits);
    for (int i = 0; i < CALO_BM3D_LARGEST_GROUP; i++) {
        const int x = bits[i] & AXIS_MASK, y = bits[i] >> AXIS_BITS & AXIS_MASK;
        group->offset[i] = (int16_t)((y - shifts.radius) * shifts.stride + x - shifts.radius);
    }
}

void calo_bm3d_match(calo_tile *tile, calo_plane guide, calo_bm3d_search search, int x, int y,
                     const float *handicaps, int count, calo_bm3d_group *groups)
{
    const int side = 2 * search.radius + 1, across = calo_pieces(side, VF_LANES);
    assert(search.largest == 16 || search.largest == 32);
    assert(side % BAND == BAND - 1 && side <= AXIS_MASK);
    assert(search.radius * (guide.stride + 1) <= INT16_MAX);
    const window shifts = {search.radius, side, across, (side + 1) * across, (int)guide.stride};
    const size_t mark = calo_tile_mark(tile);
    const vf *shares = handicap_shares(tile, shifts);
    vf *ring = calo_tile_alloc(tile, (size_t)SIDE * shifts.vectors, sizeof(vf));
    vf *keys = calo_tile_alloc(tile, shifts.vectors + search.largest, sizeof(vf));
    for (int i = 0; i < shifts.vectors + search.largest; i++)
        keys[i] = vf_splat(FLT_MAX);

    for (int i = 0, column = 0; i < count; i++) {
        for (; column < i * search.step + SIDE; column++)
            compare_column(calo_row(guide, y) + x + column, shifts,
                           ring + column % SIDE * shifts.vectors);
        const vf *columns[SIDE];
        for (int j = 0; j < SIDE; j++)
            columns[j] = ring + (column + j) % SIDE * shifts.vectors;
        make_keys(columns, shifts, shares, handicaps[i], keys);
        form_group(keys, shifts, search, &groups[i]);
    }
    calo_tile_rewind(tile, mark);
}
