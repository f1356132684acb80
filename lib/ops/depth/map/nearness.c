/* From a file's samples to nearness.
 *
 * Holes are filled by the pull and push of Gortler et al., "The lumigraph" (1996). Every average
 * takes only the farthest surface among its samples, because most holes are the shadows that near
 * things cast on far ones, as seen from a second lens or a projector. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/shrink.h"
#include "ops/depth/map.h"

static const float hole = -1;

/* Strays are believed up to here. */
static const float most_nearness = 4;

enum {
    RELAXATIONS = 4 /* at each size, to join a filling to its rim */
};

typedef struct conversion {
    const calo_image *samples;
    const calo_depth_reading *reading;
    calo_plane nearness;
} conversion;

static calo_plane load_nearness(calo_tile *tile, const conversion *job, calo_rect area)
{
    const calo_depth_reading r = *job->reading;
    const calo_block block =
        calo_block_load(tile, (calo_view){job->samples, .edge = CALO_REPEAT}, area);
    const vf zero = vf_splat(r.zero == CALO_ZERO_SKY ? 0 : hole);
    const vf endless = vf_splat(r.near_is_bright ? hole : 0);
    CALO_EACH_VECTOR (x, y, area) {
        const vf value = vf_at(block.colour[0], x, y);
        vf nearness =
            vf_clamp(r.inverts ? r.gain / value : r.gain * value + r.offset, 0, most_nearness);
        if (r.zero != CALO_ZERO_VALUE)
            nearness = vf_select(value > 0, nearness, zero);
        else if (r.zero_was_nan)
            nearness = vf_select(value != 0, nearness, zero);
        nearness = vf_select(vf_abs(value) < CALO_ENDLESS, nearness, endless);
        if (block.alpha.data)
            nearness = vf_select(vf_at(block.alpha, x, y) < 0.5f, zero, nearness);
        vf_put(block.colour[0], x, y, nearness);
    }
    return block.colour[0];
}

/* A sample on a smoothed edge lies between two surfaces, where there is nothing. It joins the
 * closer of them. Counts the holes. */
static void convert_tile(calo_tile *tile, const void *data)
{
    const conversion *job = data;
    const calo_plane from = load_nearness(tile, job, calo_rect_grow(tile->area, 1));
    const calo_plane to = calo_plane_crop(job->nearness, tile->area);
    vi holes = {0};
    CALO_EACH_VECTOR (x, y, to) {
        const vf own = vf_at(from, x + 1, y + 1);
        vf low = own, high = own;
        for (int i = 0; i < 9; i++) {
            const vf other = vf_at(from, x + i % 3, y + i / 3);
            low = vf_min(low, vf_select(other < 0, own, other));
            high = vf_max(high, other);
        }
        const vi adrift = vf_min(own - low, high - own) > CALO_DEPTH_JUMP;
        const vf closer = vf_select(own - low < high - own, low, high);
        vf_put(to, x, y, vf_select(adrift & (own >= 0), closer, own));
        holes |= (own < 0) & vf_first(to.width - x);
    }
    tile->sums[0] = vf_any(holes);
}

/* The mean of those that are on the farthest surface; a hole if all are. */
VF_INLINE vf farthest_mean(const vf samples[4])
{
    vf lowest = vf_splat(most_nearness), sum = {0}, count = {0};
    for (int i = 0; i < 4; i++)
        lowest = vf_min(lowest, vf_select(samples[i] < 0, lowest, samples[i]));
    for (int i = 0; i < 4; i++) {
        const vi counts = (samples[i] >= 0) & (samples[i] <= lowest + CALO_DEPTH_JUMP);
        sum += vf_keep(counts, samples[i]);
        count += vf_keep(counts, vf_splat(1));
    }
    return vf_select(count > 0, sum / count, vf_splat(hole));
}

typedef struct filling {
    calo_plane holed, half, filled;
} filling;

static void pull_tile(calo_tile *tile, const void *data)
{
    const filling *job = data;
    const calo_rect area = tile->area,
                    source = {2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height};
    const calo_plane from = calo_tile_window(tile, job->holed, source, CALO_REPEAT);
    CALO_EACH_VECTOR (x, y, area) {
        vf samples[4];
        for (int j = 0; j < 2; j++) {
            const vf a = vf_at(from, 2 * x, 2 * y + j),
                     b = vf_at(from, 2 * x + VF_LANES, 2 * y + j);
            samples[2 * j] = vf_even(a, b);
            samples[2 * j + 1] = vf_odd(a, b);
        }
        vf_put(job->half, area.x + x, area.y + y, farthest_mean(samples));
    }
}

static void push_tile(calo_tile *tile, const void *data)
{
    const filling *job = data;
    const calo_rect around = calo_rect_grow(tile->area, RELAXATIONS);
    calo_plane known = calo_tile_window(tile, job->holed, around, CALO_REPEAT);
    calo_plane guess = calo_enlarged(tile, job->half, 2, around);
    CALO_EACH_VECTOR (x, y, known)
        vf_put(guess, x, y,
               vf_select(vf_at(known, x, y) < 0, vf_at(guess, x, y), vf_at(known, x, y)));
    for (int round = 0; round < RELAXATIONS; round++) {
        known = calo_plane_crop(known, (calo_rect){1, 1, known.width - 2, known.height - 2});
        const calo_plane next = calo_tile_plane(tile, known.width, known.height);
        CALO_EACH_VECTOR (x, y, next) {
            vf own = vf_at(known, x, y);
            if (vf_any(own < 0)) {
                const vf sides[] = {vf_at(guess, x + 1, y), vf_at(guess, x, y + 1),
                                    vf_at(guess, x + 2, y + 1), vf_at(guess, x + 1, y + 2)};
                own = vf_select(own < 0, farthest_mean(sides), own);
            }
            vf_put(next, x, y, own);
        }
        guess = next;
    }
    calo_plane_copy(guess, calo_plane_crop(job->filled, tile->area));
}

/* Replaces a plane by one without holes. */
static calo_status fill_holes(calo_context *ctx, calo_plane *plane)
{
    const int width = plane->width, height = plane->height;
    if (width == 1 && height == 1) {
        *plane->data = calo_maxf(*plane->data, 0);
        return CALO_OK;
    }
    CALO_SCOPED calo_plane half = {0};
    CALO_SCOPED calo_plane other = {0};
    CALO_TRY(calo_plane_new(ctx, calo_pieces(width, 2), calo_pieces(height, 2), &half));
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){half.width, half.height, pull_tile, &(filling){*plane, half}}));
    CALO_TRY(fill_holes(ctx, &half));
    CALO_TRY(calo_plane_new(ctx, width, height, &other));
    const filling job = {*plane, half, other};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, push_tile, &job, CALO_BLUR_TILE_WIDTH,
                                         CALO_BLUR_TILE_HEIGHT}));
    *plane = job.filled;
    other = job.holed;
    return CALO_OK;
}

calo_status calo_depth_read(calo_context *ctx, const calo_image *file,
                            const calo_depth_reading *reading, const calo_image *photograph,
                            double most_pixels, calo_map **map)
{
    CALO_SCOPED calo_map *made = NULL;
    CALO_SCOPED calo_image *samples = NULL;
    CALO_TRY(calo_map_new(ctx, file, photograph, most_pixels, &made, &samples));
    made->keys = 1;
    made->tolerance = CALO_DEPTH_JUMP;
    const conversion job = {samples, reading, made->plane[0]};
    double holes;
    CALO_TRY(calo_tiles(ctx, &(calo_job){samples->width, samples->height, convert_tile, &job,
                                         CALO_BLUR_TILE_WIDTH, CALO_BLUR_TILE_HEIGHT, &holes, 1}));
    if (holes > 0)
        CALO_TRY(fill_holes(ctx, &made->plane[0]));
    *map = CALO_TAKE(made);
    return CALO_OK;
}
