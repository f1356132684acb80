/* Normal maps: each channel runs from -1 to 1, or is packed into 0 to 1. */
#include "math/blinn_phong.h"
#include "ops/depth/relight/set.h"

/* Neighbours that differ by more, about twenty degrees, are on different surfaces. */
static const float crease = 0.35f;

/* Green is up, as in most maps, unless the twists agree with down by this correlation. */
static const double convincing = 0.3;

/* What each vector looks like under either packing, and whether it could be the slope of anything.
 */
enum {
    UNIT_AS_STORED,
    UNIT_IF_PACKED,
    AGREEMENT, /* of the two twists, of which `TWIST` is the mean square */
    TWIST,
    EVIDENCE
};

VF_INLINE vf3 normal_at(const calo_block *block, int x, int y, bool packed)
{
    vf v[3];
    for (int c = 0; c < 3; c++) {
        v[c] = vf_clamp(vf_at(block->colour[c], x, y), -2, 2);
        v[c] = packed ? 2 * v[c] - 1 : v[c];
    }
    return (vf3){v[0], v[1], v[2]};
}

VF_INLINE vi is_about_unit(vf3 v)
{
    return vf_abs(vf3_dot(v, v) - 1) < 0.1f;
}

/* On a real surface, the slope across changes downwards as the slope down changes across. So the
 * product of the two changes has the sign of green's direction. */
static void weigh_tile(calo_tile *tile, const void *samples)
{
    const calo_block block =
        calo_block_load(tile, (calo_view){samples}, calo_rect_grow(tile->area, 1));
    vf sums[EVIDENCE] = {0};
    CALO_EACH_VECTOR (x, y, tile->area) {
        const vi real = vf_first(tile->area.width - x);
        sums[UNIT_AS_STORED] +=
            vf_keep(real & is_about_unit(normal_at(&block, x + 1, y + 1, false)), vf_splat(1));
        sums[UNIT_IF_PACKED] +=
            vf_keep(real & is_about_unit(normal_at(&block, x + 1, y + 1, true)), vf_splat(1));
        const vf red_down = vf_at(block.colour[0], x + 1, y + 2) - vf_at(block.colour[0], x + 1, y);
        const vf green_across =
            vf_at(block.colour[1], x + 2, y + 1) - vf_at(block.colour[1], x, y + 1);
        const vi smooth = (vf_abs(red_down) < crease / 2) & (vf_abs(green_across) < crease / 2);
        sums[AGREEMENT] += vf_keep(real & smooth, red_down * green_across);
        sums[TWIST] +=
            vf_keep(real & smooth, (red_down * red_down + green_across * green_across) / 2);
    }
    for (int i = 0; i < EVIDENCE; i++)
        tile->sums[i] = vf_sum(sums[i]);
}

typedef struct unpacking {
    const calo_image *samples;
    bool packed, green_up;
    const calo_map *map;
} unpacking;

/* A hole, which is black, grey or clear, faces the eye. */
static void unpack_tile(calo_tile *tile, const void *data)
{
    const unpacking *job = data;
    const calo_rect area = tile->area;
    const calo_block block = calo_block_load(tile, (calo_view){job->samples}, area);
    CALO_EACH_VECTOR (x, y, area) {
        const vf3 stored = normal_at(&block, x, y, job->packed), unit = vf3_unit(stored);
        vi known = vf_abs(vf3_dot(stored, stored) - 1.1f) < 1;
        if (block.alpha.data)
            known &= vf_at(block.alpha, x, y) >= 0.5f;
        const vf own[] = {vf_keep(known, unit.x), vf_keep(known, job->green_up ? -unit.y : unit.y),
                          vf_select(known, -unit.z, vf_splat(-1))};
        for (int i = 0; i < 3; i++)
            vf_put(job->map->plane[i], area.x + x, area.y + y, own[i]);
    }
}

calo_status calo_normals_read(calo_context *ctx, const calo_image *file,
                              const calo_image *photograph, calo_normals_green *green,
                              calo_map **map)
{
    if (calo_colours(file) != 3)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the normal map, %s, is grey; if it holds depth, give it as --depth",
                         calo_image_name(file));
    CALO_SCOPED calo_map *made = NULL;
    CALO_SCOPED calo_image *samples = NULL;
    CALO_TRY(calo_map_new(ctx, file, photograph, INFINITY, &made, &samples));
    CALO_TRY(calo_map_add_planes(ctx, made, 3));
    made->keys = 3;
    made->tolerance = crease;
    double evidence[EVIDENCE];
    CALO_TRY(calo_tiles(ctx, &(calo_job){samples->width, samples->height, weigh_tile, samples,
                                         .sums = evidence, .sum_count = EVIDENCE}));
    if (*green == CALO_GREEN_AUTO)
        *green =
            evidence[AGREEMENT] > convincing * evidence[TWIST] ? CALO_GREEN_DOWN : CALO_GREEN_UP;
    const bool packed =
        file->type != CALO_F32 || evidence[UNIT_IF_PACKED] > evidence[UNIT_AS_STORED];
    const unpacking job = {samples, packed, *green == CALO_GREEN_UP, made};
    CALO_TRY(calo_tiles(ctx, &(calo_job){samples->width, samples->height, unpack_tile, &job}));
    *map = CALO_TAKE(made);
    return CALO_OK;
}
