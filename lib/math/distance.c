/* Felzenszwalb and Huttenlocher, "Distance transforms of sampled functions" (2012): along a line,
 * squared distance is the lower envelope of parabolas, and two such passes give it in the plane.
 *
 * The paper measures to pixels, which would make a grown shape as jagged as a thresholded one. Here
 * the sites are the points where the outline crosses a column or a row. The first pass must run
 * along the line that holds them, so the transform is taken both ways round, and the lesser kept.
 *
 * Under a short limit each tile takes its own transform, which spares those far from the outline.
 */
#include "math/distance.h"

#include "math/totals.h"
#include "math/transpose.h"

enum {
    BAND = 2 * CALO_MAX_LANES, /* lines in a tile that spans the picture */
    SHORT_LIMIT = 100,
    LEAST_SIDE = 128, /* of a tile that takes its own transform */
    HALOS_IN_SIDE = 6,
};

typedef struct parabola {
    double centre, height;
    double start; /* where it becomes the lowest */
} parabola;

typedef struct envelope {
    parabola *parabolas;
    int count;
} envelope;

/* Centres come from left to right. */
static void add_parabola(envelope *lowest, double centre, double height)
{
    double start = -INFINITY;
    for (; lowest->count > 0; lowest->count--) {
        const parabola *last = &lowest->parabolas[lowest->count - 1];
        if (centre == last->centre)
            return; /* the outline touches a pixel of exactly half grey, from both sides */
        start = (centre + last->centre + (height - last->height) / (centre - last->centre)) / 2;
        if (start > last->start)
            break;
    }
    lowest->parabolas[lowest->count++] = (parabola){centre, height, start};
}

/* Writes the envelope out, cut off at `most`, and empties it. Each parabola writes whole vectors,
 * and the next one writes over the excess. */
static void drain(envelope *lowest, float most, float *line, int length)
{
    if (lowest->count == 0)
        add_parabola(lowest, 0, most);
    for (int i = 0, x = 0; i < lowest->count; i++) {
        const parabola *p = &lowest->parabolas[i];
        int end = i + 1 < lowest->count ? (int)fmax(0, fmin(p[1].start + 1, length)) : length;
        for (; x < end; x += VF_LANES) {
            vf offset = vf_iota() + (float)(x - p->centre);
            vf_store(line + x, vf_min(offset * offset + (float)p->height, vf_splat(most)));
        }
        x = end;
    }
    lowest->count = 0;
}

/* Both passes replace each row of a plane by squared distances, cut off at `most`. */

/* From a mask: to the outline's crossings of the same row. */
static void measure_along(calo_tile *tile, calo_plane rows, float most)
{
    envelope lowest = {calo_tile_alloc(tile, rows.width, sizeof(parabola))};
    for (int y = 0; y < rows.height; y++) {
        float *row = calo_row(rows, y);
        for (int x = 0; x + 1 < rows.width; x += VF_LANES) {
            vf here = vf_load(row + x), next = vf_load(row + x + 1);
            vi crosses = vf_first(rows.width - 1 - x) & ((here >= 0.5f) ^ (next >= 0.5f));
            if (!vf_any(crosses))
                continue;
            vf beyond = (here - 0.5f) / (here - next);
            for (int i = 0; i < VF_LANES; i++)
                if (crosses[i])
                    add_parabola(&lowest, (double)beyond[i] + x + i, 0);
        }
        drain(&lowest, most, row, rows.width);
    }
}

/* From distances that were measured at right angles to the rows: to any crossing. */
static void measure_across(calo_tile *tile, calo_plane rows, float most)
{
    envelope lowest = {calo_tile_alloc(tile, rows.width, sizeof(parabola))};
    for (int y = 0; y < rows.height; y++) {
        float *row = calo_row(rows, y);
        for (int x = 0; x < rows.width; x += VF_LANES) {
            const vi near = vf_first(rows.width - x) & (vf_load(row + x) < most);
            if (!vf_any(near))
                continue;
            for (int i = 0; i < VF_LANES; i++)
                if (near[i])
                    add_parabola(&lowest, x + i, row[x + i]);
        }
        drain(&lowest, most, row, rows.width);
    }
}

/* The three sweeps, over whole columns, rows and columns again. Two planes carry the squared
 * distances to the crossings of each. */

static calo_plane start_columns(calo_tile *tile, calo_plane mask, float most)
{
    calo_plane columns = calo_transposed(tile, mask);
    measure_along(tile, columns, most);
    return calo_transposed(tile, columns);
}

static void sweep_rows(calo_tile *tile, calo_plane mask, float most, calo_plane to_columns,
                       calo_plane to_rows)
{
    measure_across(tile, to_columns, most);
    calo_plane_copy(mask, to_rows);
    measure_along(tile, to_rows, most);
}

/* Leaves the signed distance in `to_columns`. */
static void finish_columns(calo_tile *tile, calo_plane mask, float most, calo_plane to_columns,
                           calo_plane to_rows)
{
    calo_plane columns = calo_transposed(tile, to_rows);
    measure_across(tile, columns, most);
    to_rows = calo_transposed(tile, columns);
    CALO_EACH_VECTOR (x, y, mask) {
        vf least = vf_min(vf_at(to_columns, x, y), vf_at(to_rows, x, y));
        vf_put(to_columns, x, y, vf_with_sign(vf_sqrt(least), vf_at(mask, x, y) - 0.5f));
    }
}

typedef struct transform {
    const calo_image *mask;
    float limit, most;
    calo_plane distance; /* which serves as `to_columns` on the way */
    calo_plane to_rows;
} transform;

static calo_plane load_mask(calo_tile *tile, const transform *job, calo_rect area)
{
    return calo_block_load(tile, (calo_view){job->mask}, area).colour[0];
}

/* A crossing within the limit may have one of its two pixels beyond it. */
static int halo_of(const transform *job)
{
    return (int)ceilf(job->limit) + 1;
}

static void transform_tile(calo_tile *tile, const void *data)
{
    const transform *job = data;
    calo_rect part = tile->area;
    const calo_plane result = calo_plane_crop(job->distance, part);
    const calo_rect area =
        calo_rect_clip(calo_rect_grow(part, halo_of(job)), job->mask->width, job->mask->height);
    const calo_plane mask = load_mask(tile, job, area);
    const calo_range range = calo_plane_range(mask);
    if (range.low >= 0.5f || range.high < 0.5f) {
        calo_plane_fill(result, range.low >= 0.5f ? job->limit : -job->limit);
        return;
    }
    const calo_plane distance = start_columns(tile, mask, job->most);
    const calo_plane to_rows = calo_tile_plane(tile, area.width, area.height);
    sweep_rows(tile, mask, job->most, distance, to_rows);
    finish_columns(tile, mask, job->most, distance, to_rows);
    part.x -= area.x;
    part.y -= area.y;
    calo_plane_copy(calo_plane_crop(distance, part), result);
}

static calo_status transform_by_tiles(calo_context *ctx, transform job)
{
    const int least = calo_maxi(LEAST_SIDE, HALOS_IN_SIDE * halo_of(&job));
    const int side = calo_pieces(least, CALO_MAX_LANES) * CALO_MAX_LANES;
    return calo_tiles(
        ctx, &(calo_job){job.mask->width, job.mask->height, transform_tile, &job, side, side});
}

static void start_band(calo_tile *tile, const void *data)
{
    const transform *job = data;
    calo_plane_copy(start_columns(tile, load_mask(tile, job, tile->area), job->most),
                    calo_plane_crop(job->distance, tile->area));
}

static void sweep_band(calo_tile *tile, const void *data)
{
    const transform *job = data;
    sweep_rows(tile, load_mask(tile, job, tile->area), job->most,
               calo_plane_crop(job->distance, tile->area),
               calo_plane_crop(job->to_rows, tile->area));
}

static void finish_band(calo_tile *tile, const void *data)
{
    const transform *job = data;
    finish_columns(tile, load_mask(tile, job, tile->area), job->most,
                   calo_plane_crop(job->distance, tile->area),
                   calo_plane_crop(job->to_rows, tile->area));
}

static calo_status transform_by_bands(calo_context *ctx, transform job)
{
    const int width = job.mask->width, height = job.mask->height;
    CALO_SCOPED calo_plane to_rows = {0};
    CALO_TRY(calo_plane_new(ctx, width, height, &to_rows));
    job.to_rows = to_rows;
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, start_band, &job, BAND, height}));
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, sweep_band, &job, width, BAND}));
    return calo_tiles(ctx, &(calo_job){width, height, finish_band, &job, BAND, height});
}

calo_status calo_signed_distance(calo_context *ctx, const calo_image *mask, float limit,
                                 calo_plane *distance)
{
    CALO_SCOPED calo_plane made = {0};
    CALO_TRY(calo_plane_new(ctx, mask->width, mask->height, &made));
    const transform job = {mask, limit, limit * limit, made};
    CALO_TRY((limit <= SHORT_LIMIT ? transform_by_tiles : transform_by_bands)(ctx, job));
    *distance = made;
    made.storage = NULL;
    return CALO_OK;
}
