/* The slopes of a map of nearness.
 *
 * An 8-bit map is a flight of terraces: level treads, and cliffs between. Their mean is the true
 * slope, so slopes are averaged by the filter of Dammertz et al., "Edge-avoiding a-trous wavelet
 * transform for fast global illumination filtering" (2010). It reaches over a few terraces however
 * wide those are: far on a wall, hardly at all on a steep face, and never across an edge. */
#include "core/simd.h"
#include "math/blur.h"
#include "ops/depth/relight/set.h"

/* A bend sharper than this, as a change of tangent, is an edge. */
static const float sharpest_bend = 3;

/* How many terraces the filter's weight falls off over. Chosen by eye: more loses a face's
 * features. */
static const float terraces = 3.5f;

enum {
    MOST_OCTAVES = 7 /* of steps, from one sample up */
};

typedef struct sloping {
    const calo_depth_reading *reading;
    float focal_length[2]; /* in the map's samples, across and down */
    const calo_plane *from, *to;
    int step;
} sloping;

VF_INLINE vf quantum_at(const calo_depth_reading *reading, vf nearness)
{
    return reading->inverts ? reading->quantum * nearness * nearness : vf_splat(reading->quantum);
}

/* From five samples in a line: the mean of the middle one's two differences or, beside an edge, the
 * gentler one. A rise that the outer differences do not bear out is an edge too. */
VF_INLINE vf slope_of(const sloping *job, int axis, const vf line[5])
{
    const vf behind = line[2] - line[1], ahead = line[3] - line[2];
    const vf unit = line[2] / job->focal_length[axis], quantum = quantum_at(job->reading, line[2]);
    const vi smooth = vf_abs(ahead - behind) <= sharpest_bend * unit + 2.5f * quantum;
    const vf gentler = vf_select(vf_abs(behind) < vf_abs(ahead), behind, ahead);
    const vf slope = vf_select(smooth, (behind + ahead) / 2, gentler);
    const vf outer = vf_max(vf_abs(line[1] - line[0]), vf_abs(line[4] - line[3]));
    const vi borne_out = vf_abs(slope) <= 2 * outer + unit + 1.5f * quantum;
    return vf_keep(borne_out, slope * job->focal_length[axis]);
}

/* Turns the mirrored samples beyond a map's border into a straight continuation. */
VF_INLINE void run_on(vf line[5], vf position, int count)
{
    line[1] = vf_select(position == 0, 2 * line[2] - line[3], line[1]);
    line[3] = vf_select(position == (float)(count - 1), 2 * line[2] - line[1], line[3]);
}

static void slope_tile(calo_tile *tile, const void *data)
{
    const sloping *job = data;
    const calo_rect area = tile->area;
    const calo_plane whole = job->from[0];
    const calo_plane n = calo_tile_window(tile, whole, calo_rect_grow(area, 2), CALO_MIRROR);
    CALO_EACH_VECTOR (x, y, area) {
        vf row[5], column[5];
        for (int i = 0; i < 5; i++) {
            row[i] = vf_at(n, x + i, y + 2);
            column[i] = vf_at(n, x + 2, y + i);
        }
        run_on(row, vf_iota() + (float)(area.x + x), whole.width);
        run_on(column, vf_splat((float)(area.y + y)), whole.height);
        vf_put(job->to[1], area.x + x, area.y + y, slope_of(job, 0, row));
        vf_put(job->to[2], area.x + x, area.y + y, slope_of(job, 1, column));
    }
}

/* The square of how much the nearness would change over one step. */
VF_INLINE vf climb(const sloping *job, const vf sample[3])
{
    const vf across = sample[1] * ((float)job->step / job->focal_length[0]);
    const vf down = sample[2] * ((float)job->step / job->focal_length[1]);
    return across * across + down * down;
}

VF_INLINE void smooth_vector(const sloping *job, const calo_plane from[3], int x, int y, vf mean[3])
{
    const int step = job->step;
    vf own[3], sum[3] = {0}, total = {0};
    for (int i = 0; i < 3; i++)
        own[i] = vf_at(from[i], x + step, y + step);
    const vf span = vf_at_least(terraces * quantum_at(job->reading, own[0]), 1e-9f);
    const vf per_span = 1 / (span * span), own_climb = climb(job, own);
#pragma GCC unroll 9
    for (int tap = 0; tap < 9; tap++) {
        vf other[3];
        for (int i = 0; i < 3; i++)
            other[i] = vf_at(from[i], x + tap % 3 * step, y + tap / 3 * step);
        const vf rise = other[0] - own[0];
        const vf near =
            vf_at_least(1 - (rise * rise + (own_climb + climb(job, other)) / 2) * per_span, 0);
        const vf weight = tap == 4 ? vf_splat(4) : near * near * (tap % 2 ? 2.f : 1.f);
        for (int i = 0; i < 3; i++)
            sum[i] += weight * other[i];
        total += weight;
    }
    for (int i = 0; i < 3; i++)
        mean[i] = sum[i] / total;
}

static void smooth_tile(calo_tile *tile, const void *data)
{
    const sloping *job = data;
    const calo_rect area = tile->area;
    calo_plane from[3];
    for (int i = 0; i < 3; i++)
        from[i] =
            calo_tile_window(tile, job->from[i], calo_rect_grow(area, job->step), CALO_MIRROR);
    CALO_EACH_VECTOR (x, y, area) {
        vf mean[3];
        smooth_vector(job, from, x, y, mean);
        for (int i = 0; i < 3; i++)
            vf_put(job->to[i], area.x + x, area.y + y, mean[i]);
    }
}

static calo_status remove_terraces(calo_context *ctx, sloping job, calo_map *map)
{
    const int width = map->plane[0].width, height = map->plane[0].height;
    CALO_SCOPED calo_plane spare = {0};
    CALO_TRY(calo_plane_new(ctx, width, 3 * height, &spare));
    calo_plane others[3];
    for (int i = 0; i < 3; i++)
        others[i] = calo_plane_crop(spare, (calo_rect){0, i * height, width, height});
    const calo_job pass = {
        width, height, smooth_tile, &job, CALO_BLUR_TILE_WIDTH, CALO_BLUR_TILE_HEIGHT};
    int octaves = 1;
    while (octaves < MOST_OCTAVES && 1 << octaves <= calo_maxi(width, height) / 16)
        octaves++;
    /* A wide step echoes each edge at its own distance, so the steps narrow again afterwards. An
     * even number of passes leaves the result in the map. */
    for (int i = 0; i < 2 * octaves; i++) {
        job.step = 1 << calo_mini(i, 2 * octaves - 1 - i);
        job.from = i % 2 ? others : map->plane;
        job.to = i % 2 ? map->plane : others;
        CALO_TRY(calo_tiles(ctx, &pass));
    }
    return CALO_OK;
}

calo_status calo_add_slopes(calo_context *ctx, const calo_depth_reading *reading,
                            float focal_length, calo_map *map)
{
    CALO_TRY(calo_map_add_planes(ctx, map, 3));
    const int width = map->plane[0].width, height = map->plane[0].height;
    const sloping job = {reading,
                         {focal_length * (float)width / (float)map->photograph->width,
                          focal_length * (float)height / (float)map->photograph->height},
                         map->plane,
                         map->plane};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, slope_tile, &job, CALO_BLUR_TILE_WIDTH,
                                         CALO_BLUR_TILE_HEIGHT}));
    return reading->quantum > 0 ? remove_terraces(ctx, job, map) : CALO_OK;
}
