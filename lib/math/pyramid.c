/* The kernel is 1 4 6 4 1. Each row is filtered down the columns into a scratch row, which is
 * continued past the patch's sides and then filtered along. */
#include "math/pyramid.h"

#include "core/simd.h"

void calo_reduce_patch(calo_tile *tile, calo_patch from, calo_patch to)
{
    const int left = 2 * to.x - 2 - from.x, span = 2 * to.plane.width + 3;
    const int first = calo_maxi(-left, 0), end = calo_mini(from.plane.width - left, span);
    size_t mark = calo_tile_mark(tile);
    float *column_sums = calo_tile_plane(tile, span + VF_LANES, 1).data;
    for (int y = 0; y < to.plane.height; y++) {
        const float *r[5];
        for (int j = 0; j < 5; j++)
            r[j] = calo_row(from.plane,
                            calo_mirror(2 * (to.y + y) + j - 2 - from.y, from.plane.height)) +
                   left;
        for (int x = first; x < end; x += VF_LANES)
            vf_store(column_sums + x, vf_load(r[0] + x) + vf_load(r[4] + x) +
                                          4 * (vf_load(r[1] + x) + vf_load(r[3] + x)) +
                                          6 * vf_load(r[2] + x));
        for (int x = 0; x < first; x++)
            column_sums[x] = column_sums[calo_mirror(left + x, from.plane.width) - left];
        for (int x = end; x < span; x++)
            column_sums[x] = column_sums[calo_mirror(left + x, from.plane.width) - left];

        float *out = calo_row(to.plane, y);
        for (int x = 0; x < to.plane.width; x += VF_LANES) {
            const float *s = column_sums + 2 * x, *t = s + VF_LANES;
            vf outer = vf_even(vf_load(s) + vf_load(s + 4), vf_load(t) + vf_load(t + 4));
            vf centre = vf_load(s + 2), next_centre = vf_load(t + 2);
            vf inner = vf_odd(vf_load(s) + centre, vf_load(t) + next_centre);
            vf_store(out + x, (outer + 4 * inner + 6 * vf_even(centre, next_centre)) * (1.f / 256));
        }
    }
    calo_tile_rewind(tile, mark);
}

/* Mirroring the finer level mirrors the coarser one about its first sample, but about a point half
 * a sample past its last. */
static int coarse_index(int index, int count)
{
    return calo_mini(index < 0 ? -index : index, count - 1);
}

void calo_expand_patch(calo_tile *tile, calo_patch from, calo_patch to)
{
    const int odd_start = to.x % 2, pairs = (to.plane.width + odd_start + 1) / 2;
    const int left = to.x / 2 - 1 - from.x, span = pairs + 2;
    const int first = calo_maxi(-left, 0), end = calo_mini(from.plane.width - left, span);
    size_t mark = calo_tile_mark(tile);
    float *column_sums = calo_tile_plane(tile, span + VF_LANES, 1).data;
    for (int y = 0; y < to.plane.height; y++) {
        const int centre = (to.y + y) / 2 - from.y;
        const bool between = (to.y + y) % 2;
        const float *r[3];
        for (int j = 0; j < 3; j++)
            r[j] = calo_row(from.plane, coarse_index(centre + j - 1, from.plane.height)) + left;
        for (int x = first; x < end; x += VF_LANES) {
            vf here = vf_load(r[1] + x), below = vf_load(r[2] + x);
            vf sum = between ? 4 * (here + below) : vf_load(r[0] + x) + 6 * here + below;
            vf_store(column_sums + x, sum * (1.f / 64));
        }
        for (int x = 0; x < first; x++)
            column_sums[x] = column_sums[coarse_index(left + x, from.plane.width) - left];
        for (int x = end; x < span; x++)
            column_sums[x] = column_sums[end - 1];

        float *out = calo_row(to.plane, y);
        for (int x = 0; x < to.plane.width; x += 2 * VF_LANES) {
            const float *s = column_sums + x / 2;
            vf off = 4 * (vf_load(s + 1) + vf_load(s + 2));
            vf on = vf_load(s + odd_start) + 6 * vf_load(s + odd_start + 1) +
                    vf_load(s + odd_start + 2);
            vf a = odd_start ? off : on, b = odd_start ? on : off;
            vf_store(out + x, vf_zip_low(a, b));
            if (x + VF_LANES < to.plane.width)
                vf_store(out + x + VF_LANES, vf_zip_high(a, b));
        }
    }
    calo_tile_rewind(tile, mark);
}

calo_plane calo_expanded(calo_tile *tile, calo_patch from, calo_rect area)
{
    calo_patch to = calo_tile_patch(tile, area);
    calo_expand_patch(tile, from, to);
    return to.plane;
}

typedef struct level_pair {
    calo_patch from, to;
} level_pair;

static void reduce_tile(calo_tile *tile, const void *data)
{
    const level_pair *pair = data;
    calo_reduce_patch(tile, pair->from, calo_patch_crop(pair->to, tile->area));
}

static void add_expanded_tile(calo_tile *tile, const void *data)
{
    const level_pair *pair = data;
    calo_plane coarser = calo_expanded(tile, pair->from, tile->area);
    calo_plane band = calo_plane_crop(pair->to.plane, tile->area);
    CALO_EACH_VECTOR (x, y, band)
        vf_put(band, x, y, vf_at(band, x, y) + vf_at(coarser, x, y));
}

static calo_status between_levels(calo_context *ctx, calo_plane from, calo_plane to,
                                  void (*run)(calo_tile *tile, const void *data))
{
    return calo_tiles(ctx, &(calo_job){to.width, to.height, run, &(level_pair){{from}, {to}}});
}

static int side_at(int side, int level)
{
    return calo_pieces(side, 1 << level);
}

int calo_pyramid_depth(int width, int height, int smallest)
{
    int shorter = calo_mini(width, height), levels = 1;
    while (side_at(shorter, levels - 1) > 1 && side_at(shorter, levels) >= smallest)
        levels++;
    return levels;
}

/* Gives the levels from `first` on their samples, in one block. */
static calo_status allocate_levels(calo_context *ctx, int width, int height, int first,
                                   calo_pyramid *pyramid)
{
    size_t floats = 0;
    for (int l = first; l < pyramid->levels; l++)
        floats += calo_plane_footprint(side_at(width, l), side_at(height, l));
    float *memory = pyramid->storage = calo_alloc(ctx, floats, sizeof(float));
    if (!memory)
        return CALO_SYSTEM_FAILURE;
    for (int l = first; l < pyramid->levels; l++) {
        pyramid->level[l] = calo_plane_at(memory, side_at(width, l), side_at(height, l));
        memory += calo_plane_footprint(side_at(width, l), side_at(height, l));
    }
    return CALO_OK;
}

calo_status calo_pyramid_new(calo_context *ctx, int width, int height, int levels,
                             calo_pyramid *pyramid)
{
    *pyramid = (calo_pyramid){.levels = levels};
    return allocate_levels(ctx, width, height, 0, pyramid);
}

calo_status calo_pyramid_of(calo_context *ctx, calo_plane base, int levels, calo_pyramid *pyramid)
{
    base.storage = NULL;
    *pyramid = (calo_pyramid){.levels = levels, .level = {base}};
    CALO_TRY(allocate_levels(ctx, base.width, base.height, 1, pyramid));
    return calo_pyramid_reduce(ctx, pyramid);
}

calo_status calo_pyramid_reduce(calo_context *ctx, const calo_pyramid *pyramid)
{
    for (int l = 1; l < pyramid->levels; l++)
        CALO_TRY(between_levels(ctx, pyramid->level[l - 1], pyramid->level[l], reduce_tile));
    return CALO_OK;
}

calo_status calo_pyramid_collapse(calo_context *ctx, const calo_pyramid *pyramid)
{
    for (int l = pyramid->levels - 1; l > 0; l--)
        CALO_TRY(between_levels(ctx, pyramid->level[l], pyramid->level[l - 1], add_expanded_tile));
    return CALO_OK;
}
