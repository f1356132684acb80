/* What a frame's map leaves of its motion, by Lucas and Kanade, "An iterative image registration
 * technique with an application to stereo vision" (1981).
 *
 * Their equations are summed over cells and solved, from coarse to fine, for each cell with its
 * neighbours. Aliasing and noise make a few cells far less exact than the whole frame, so a drift
 * is kept only where it fits plainly better than none. It is in pixels of its level. */
#include "math/planes.h"
#include "math/shrink.h"
#include "ops/restore/burst/parts.h"

enum {
    CELL = CALO_BURST_CELL,
    TILE_WIDTH = CELL * CALO_MAX_LANES,
    TILE_HEIGHT = CELL * 8,
    COARSE_ROUNDS = 3, /* the two finest levels take one, unless they are the first */
};

/* Tuned on simulated bursts with parallax: the share of the difference that a drift must explain;
 * the pixels of misfit that aliasing can feign; and how a large difference shortens the step. */
static const float least_share = 0.2f, feigned = 0.03f, damping = 0.3f;

/* The means over each cell of these products, of the slopes X and Y and the difference D. */
enum {
    XX,
    XY,
    YY,
    XD,
    YD,
    DD,
    PRODUCTS
};

typedef struct cells {
    calo_plane mean[PRODUCTS];
} cells;

/* Both frames at one level of their pyramids. */
typedef struct level {
    calo_plane first;
    calo_image other;
    calo_homography map;
    float variance; /* of their difference, from noise alone */
} level;

static level level_of(const calo_frame_pair *pair, int index, const calo_homography *map)
{
    const calo_image other = calo_plane_as_image(pair->other.level[index]);
    const calo_homography outward = calo_homography_scale_shift(1 << index, 0, 0);
    const calo_homography inward = calo_homography_scale_shift(1.0 / (1 << index), 0, 0);
    const calo_homography half = calo_homography_compose(&outward, map);
    return (level){pair->first.level[index], other, calo_homography_compose(&half, &inward),
                   pair->variance / (float)(1 << 2 * index)};
}

void calo_add_drift(calo_tile *tile, const calo_plane drift[2], const calo_positions *positions)
{
    const size_t mark = calo_tile_mark(tile);
    for (int axis = 0; axis < 2; axis++) {
        const calo_plane to = axis ? positions->y : positions->x;
        const calo_plane by = calo_enlarged(tile, drift[axis], CELL, positions->area);
        CALO_EACH_VECTOR (x, y, to)
            vf_put(to, x, y, vf_at(to, x, y) + vf_at(by, x, y));
        calo_tile_rewind(tile, mark);
    }
}

/* Twice the slope of a plane with a margin of 1. */
VF_INLINE vf rise(calo_plane plane, int x, int y, int dx, int dy)
{
    return vf_at(plane, x + 1 + dx, y + 1 + dy) - vf_at(plane, x + 1 - dx, y + 1 - dy);
}

/* Sums each column of a row of cells. `inside` is the frames' overlap; all three have a margin. */
static void sum_columns(calo_plane a, calo_plane b, calo_plane inside, int top, calo_plane sums)
{
    for (int x = 0; x < sums.width; x += VF_LANES) {
        vf sum[PRODUCTS] = {0};
        for (int y = top; y < calo_mini(top + CELL, a.height - 2); y++) {
            const vi seen = vf_at(inside, x + 1, y + 1) == 1;
            const vf dx = vf_keep(seen, rise(a, x, y, 1, 0) + rise(b, x, y, 1, 0)) / 4;
            const vf dy = vf_keep(seen, rise(a, x, y, 0, 1) + rise(b, x, y, 0, 1)) / 4;
            const vf d = vf_keep(seen, vf_at(a, x + 1, y + 1) - vf_at(b, x + 1, y + 1));
            const vf products[PRODUCTS] = {dx * dx, dx * dy, dy * dy, dx * d, dy * d, d * d};
            for (int k = 0; k < PRODUCTS; k++)
                sum[k] += products[k];
        }
        for (int k = 0; k < PRODUCTS; k++)
            vf_put(sums, x, k, sum[k] / (float)CELL);
    }
}

/* Fills `out` for the cells of an area. `drift` may be NULL. */
static void compare(calo_tile *tile, const level *at, const calo_plane *drift, calo_rect area,
                    const cells *out)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_positions positions = calo_positions_of(tile, &at->map, calo_rect_grow(area, 1));
    if (drift)
        calo_add_drift(tile, drift, &positions);
    const calo_plane a = calo_tile_window(tile, at->first, positions.area, CALO_MIRROR);
    const calo_plane b =
        calo_block_resample(tile, (calo_view){&at->other}, &positions, CALO_BICUBIC).colour[0];
    const calo_plane inside = calo_coverage(tile, &at->other, &positions);
    const calo_plane sums = calo_tile_plane(tile, area.width, PRODUCTS);
    for (int top = 0; top < area.height; top += CELL) {
        sum_columns(a, b, inside, top, sums);
        for (int k = 0; k < PRODUCTS; k++)
            calo_shrink_plane(
                tile, calo_plane_crop(sums, (calo_rect){0, k, area.width, 1}), CELL,
                calo_plane_crop(out->mean[k], (calo_rect){0, top / CELL, out->mean[k].width, 1}));
    }
    calo_tile_rewind(tile, mark);
}

static cells new_cells(calo_tile *tile, calo_rect area)
{
    cells made;
    for (int k = 0; k < PRODUCTS; k++)
        made.mean[k] =
            calo_tile_plane(tile, calo_pieces(area.width, CELL), calo_pieces(area.height, CELL));
    return made;
}

typedef struct drift_job {
    level at;
    calo_plane drift[2];
    cells drifted;    /* how the frames differ under the drift so far */
    calo_plane plain; /* their mean square difference under the map alone */
} drift_job;

static bool is_still(calo_plane drift, calo_rect part)
{
    part = calo_rect_clip(calo_rect_grow(part, 1), drift.width, drift.height);
    for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
            if (calo_row(drift, y)[x] != 0)
                return false;
    return true;
}

static void compare_tile(calo_tile *tile, const void *data)
{
    const drift_job *job = data;
    const calo_rect area = tile->area;
    const cells found = new_cells(tile, area);
    const calo_rect part = {area.x / CELL, area.y / CELL, found.mean->width, found.mean->height};
    compare(tile, &job->at, NULL, area, &found);
    calo_plane_copy(found.mean[DD], calo_plane_crop(job->plain, part));
    if (!is_still(job->drift[0], part) || !is_still(job->drift[1], part))
        compare(tile, &job->at, job->drift, area, &found);
    for (int k = 0; k < PRODUCTS; k++)
        calo_plane_copy(found.mean[k], calo_plane_crop(job->drifted.mean[k], part));
}

static void correct_drift(calo_tile *tile, const void *data)
{
    const drift_job *job = data;
    const calo_rect around = calo_rect_grow(tile->area, 1);
    const calo_plane plain = calo_tile_window(tile, job->plain, around, CALO_REPEAT);
    cells near;
    for (int k = 0; k < PRODUCTS; k++)
        near.mean[k] = calo_tile_window(tile, job->drifted.mean[k], around, CALO_REPEAT);
    const calo_plane across = calo_plane_crop(job->drift[0], tile->area);
    const calo_plane down = calo_plane_crop(job->drift[1], tile->area);
    CALO_EACH_VECTOR (x, y, tile->area) {
        vf m[PRODUCTS];
        for (int k = 0; k < PRODUCTS; k++)
            m[k] = calo_softened(near.mean[k], x, y);
        const vf held = damping * (m[DD] + job->at.variance) + 1e-3f * (m[XX] + m[YY]);
        const vf xx = m[XX] + held, yy = m[YY] + held, scale = 1 / (xx * yy - m[XY] * m[XY]);
        const vf dx = vf_clamp((yy * m[XD] - m[XY] * m[YD]) * scale, -2, 2);
        const vf dy = vf_clamp((xx * m[YD] - m[XY] * m[XD]) * scale, -2, 2);
        const vf before = calo_softened(plain, x, y), after = m[DD] - dx * m[XD] - dy * m[YD];
        const vi better =
            before - after > least_share * before + feigned * feigned * (m[XX] + m[YY]);
        vf_put(across, x, y, vf_keep(better, vf_at(across, x, y) + dx));
        vf_put(down, x, y, vf_keep(better, vf_at(down, x, y) + dy));
    }
}

static void inherit_drift(calo_tile *tile, const void *data)
{
    const calo_plane *levels = data; /* the finer, then the coarser */
    const calo_plane coarse = calo_enlarged(tile, levels[1], 2, tile->area);
    const calo_plane fine = calo_plane_crop(levels[0], tile->area);
    CALO_EACH_VECTOR (x, y, fine)
        vf_put(fine, x, y, 2 * vf_at(coarse, x, y));
}

static calo_status drift_at_level(calo_context *ctx, drift_job *job, int rounds)
{
    const int width = job->drift->width, height = job->drift->height;
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, width, height, PRODUCTS + 1, &planes));
    for (int k = 0; k < PRODUCTS; k++)
        job->drifted.mean[k] = calo_planes_take(&planes);
    job->plain = calo_planes_take(&planes);
    for (int round = 0; round < rounds; round++) {
        CALO_TRY(calo_tiles(ctx, &(calo_job){job->at.first.width, job->at.first.height,
                                             compare_tile, job, TILE_WIDTH, TILE_HEIGHT}));
        CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, correct_drift, job}));
    }
    return CALO_OK;
}

calo_status calo_find_drift(calo_context *ctx, const calo_frame_pair *pair, calo_burst_frame *frame)
{
    const int width = calo_pieces(frame->image.width, CELL);
    const int height = calo_pieces(frame->image.height, CELL), top = pair->first.levels - 1;
    CALO_SCOPED calo_pyramid across = {0}, down = {0};
    CALO_TRY(calo_pyramid_new(ctx, width, height, top + 1, &across));
    CALO_TRY(calo_pyramid_new(ctx, width, height, top + 1, &down));
    calo_plane_fill(across.level[top], 0);
    calo_plane_fill(down.level[top], 0);
    for (int index = top; index >= 0; index--) {
        drift_job job = {level_of(pair, index, &frame->map),
                         {across.level[index], down.level[index]}};
        for (int axis = 0; axis < 2 && index < top; axis++)
            CALO_TRY(calo_tiles(ctx, &(calo_job){job.drift->width, job.drift->height, inherit_drift,
                                                 &(axis ? &down : &across)->level[index]}));
        CALO_TRY(drift_at_level(ctx, &job, index > 1 || index == top ? COARSE_ROUNDS : 1));
    }
    for (int axis = 0; axis < 2; axis++) {
        const calo_pyramid *found = axis ? &down : &across;
        frame->drift[axis] = found->level[0];
        frame->drift[axis].storage = calo_retain(found->storage);
    }
    return CALO_OK;
}
