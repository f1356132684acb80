/* The resampling filter of Heckbert, "Fundamentals of texture mapping and image warping" (1989):
 * interpolate the source, then low-pass in the result's own grid. Where he merges the two into one
 * ellipse for each pixel, here they stay apart, so that both are separable and any filter serves:
 * a block is interpolated on a grid finer than its pixels, as much finer along each axis as the map
 * shrinks there, and is then reduced. Where both axes shrink, it reads from a level of a mip map
 * (Williams, "Pyramidal parametrics", 1983) that still holds all the detail that it can show. */
#include "math/project.h"

#include "core/simd.h"
#include "math/pyramid.h"
#include "math/resample.h"
#include "math/rescale.h"
#include "math/transpose.h"

enum {
    TILE_WIDTH = 128,
    TILE_HEIGHT = 64,
    /* Fine samples to a pixel. A map that needs more reads a coarser level, and so blurs. */
    MAX_FINENESS = 128,
    /* A block is halved while it has more fine samples than fit the L2 cache. */
    MAX_BLOCK_SAMPLES = 40000,
    LEAST_BLOCK_HEIGHT = 8,
};

/* The low-pass fades in between these steps, in source pixels for each new one, so that blocks with
 * and without it meet unseen. Below them, what folds back is less than Lanczos lets by anyway. */
static const float unfiltered_step = 1.05f, filtered_step = 1.25f;

/* Lanczos keeps waves of up to `passed` cycles a sample, and removes those from `stopped` up. */
static const double passed = 0.35, stopped = 0.65;

typedef struct project_job {
    calo_homography map;
    calo_filter filter;
    double edges[4][3]; /* a x + b y + c: how far inside each edge of the picture a new pixel is */
    calo_view level[CALO_MAX_LEVELS];
    int levels;
    const calo_backdrop *backdrop;
    calo_view to;
} project_job;

/* Where the picture is. */

/* Each edge is still a straight line in the result. Beyond the horizon, no point is inside all. */
static void find_edges(project_job *job)
{
    const int size[2] = {job->level[0].image->width, job->level[0].image->height};
    for (int i = 0; i < 4; i++) {
        const int axis = i / 2;
        const double *along = job->map.m[axis], *w = job->map.m[2];
        double *edge = job->edges[i];
        for (int k = 0; k < 3; k++)
            edge[k] = i % 2 ? (size[axis] - 0.5) * w[k] - along[k] : along[k] + 0.5 * w[k];
        const double slope = fmax(hypot(edge[0], edge[1]), 1e-12 * fabs(edge[2]));
        for (int k = 0; k < 3; k++)
            edge[k] /= slope;
    }
}

typedef struct polygon {
    calo_point corner[12];
    int count;
} polygon;

static polygon cut_along(const polygon *whole, const double edge[3])
{
    polygon part = {0};
    for (int i = 0; i < whole->count && part.count + 2 <= CALO_COUNT(part.corner); i++) {
        const calo_point a = whole->corner[i], b = whole->corner[(i + 1) % whole->count];
        const double a_inside = edge[0] * a.x + edge[1] * a.y + edge[2];
        const double b_inside = edge[0] * b.x + edge[1] * b.y + edge[2];
        if (a_inside >= 0)
            part.corner[part.count++] = a;
        if ((a_inside >= 0) != (b_inside >= 0)) {
            const double t = a_inside / (a_inside - b_inside);
            part.corner[part.count++] = (calo_point){a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)};
        }
    }
    return part;
}

/* The part of the picture that can show in an area. */
static polygon picture_near(const project_job *job, calo_rect area)
{
    const double left = area.x - 1, right = area.x + area.width;
    const double top = area.y - 1, bottom = area.y + area.height;
    polygon near = {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}, 4};
    for (int i = 0; i < 4; i++)
        near = cut_along(&near, job->edges[i]);
    return near;
}

/* How finely to sample. */

/* How far the source moves for one new pixel, across and down. */
typedef struct steps {
    double length[2];
    double span[2];  /* the sum over the source's axes, which bounds the frequencies met */
    double shortest; /* in any direction: the smaller singular value */
} steps;

static steps steps_at(const calo_homography *map, calo_point at)
{
    const calo_point source = calo_homography_apply(map, at);
    const double w = map->m[2][0] * at.x + map->m[2][1] * at.y + map->m[2][2];
    calo_point d[2];
    steps s;
    for (int k = 0; k < 2; k++) {
        d[k] = (calo_point){(map->m[0][k] - source.x * map->m[2][k]) / w,
                            (map->m[1][k] - source.y * map->m[2][k]) / w};
        s.length[k] = hypot(d[k].x, d[k].y);
        s.span[k] = fabs(d[k].x) + fabs(d[k].y);
    }
    const double turning = hypot(d[0].x + d[1].y, d[0].y - d[1].x);
    s.shortest = fabs(turning - hypot(d[0].x - d[1].y, d[0].y + d[1].x)) / 2;
    return s;
}

/* The most demanding steps at any corner of a polygon. */
static steps steps_over(const calo_homography *map, const polygon *area)
{
    steps worst = {.shortest = INFINITY};
    for (int i = 0; i < area->count; i++) {
        const steps s = steps_at(map, area->corner[i]);
        for (int k = 0; k < 2; k++) {
            worst.length[k] = fmax(worst.length[k], s.length[k]);
            worst.span[k] = fmax(worst.span[k], s.span[k]);
        }
        worst.shortest = fmin(worst.shortest, s.shortest);
    }
    return worst;
}

typedef struct sampling {
    int level;
    int fineness[2]; /* samples for each new pixel, across and down */
} sampling;

/* The fine grid may alias, so long as what folds back still lies where the low-pass removes it. */
static int fineness_for(const steps *s, int axis, int level)
{
    if (s->length[axis] <= unfiltered_step)
        return 1;
    const double highest = stopped * ldexp(s->span[axis], -level);
    return (int)fmin(fmax(ceil(highest + stopped), 2), MAX_FINENESS + 1);
}

static sampling choose_sampling(const steps *s, int levels)
{
    const double sharp_enough = floor(log2(s->shortest * passed / 0.5));
    sampling chosen = {(int)fmin(fmax(sharp_enough, 0), levels - 1)};
    for (;; chosen.level++) {
        for (int k = 0; k < 2; k++)
            chosen.fineness[k] = fineness_for(s, k, chosen.level);
        if (chosen.fineness[0] * chosen.fineness[1] <= MAX_FINENESS)
            return chosen;
        if (chosen.level == levels - 1)
            return (sampling){chosen.level, {2, 2}}; /* the last level is one pixel */
    }
}

/* One block. */

/* A grid of fine samples along one axis, and the way from it to the pixels. */
typedef struct fine_axis {
    int fineness;
    calo_weights weights;
    int centre; /* the sample on the first pixel */
} fine_axis;

static fine_axis fine_axis_of(calo_tile *tile, calo_filter filter, int fineness, int pixels)
{
    const int margin = 4 * fineness; /* more than any filter reaches */
    const calo_axis axis = {margin, fineness, pixels * fineness + 2 * margin};
    const calo_weights weights =
        calo_weights_of(tile, fineness > 1 ? filter : CALO_NEAREST, axis, 0, pixels);
    return (fine_axis){fineness, weights, margin - weights.source};
}

/* Sample (i, j) of a grid is the result's point (x + i dx, y + j dy). */
static calo_homography grid_map(double x, double y, double dx, double dy)
{
    return (calo_homography){{{dx, 0, x}, {0, dy, y}, {0, 0, 1}}};
}

static calo_block interpolate_grid(calo_tile *tile, const project_job *job, int level,
                                   calo_homography grid, int width, int height)
{
    const calo_image *base = job->level[0].image, *image = job->level[level].image;
    const double sx = (double)image->width / base->width, sy = (double)image->height / base->height;
    const calo_homography to_level = grid_map((sx - 1) / 2, (sy - 1) / 2, sx, sy);
    const calo_homography to_base = calo_homography_compose(&grid, &job->map);
    const calo_homography map = calo_homography_compose(&to_base, &to_level);
    const calo_positions at = calo_positions_of(tile, &map, (calo_rect){0, 0, width, height});
    /* Further out the edge only repeats, and loading that would be slow. */
    CALO_EACH_VECTOR (x, y, at.area) {
        vf_put(at.x, x, y, vf_clamp(vf_at(at.x, x, y), -3, (float)image->width + 2));
        vf_put(at.y, x, y, vf_clamp(vf_at(at.y, x, y), -3, (float)image->height + 2));
    }
    return calo_block_resample(tile, job->level[level], &at, job->filter);
}

/* How much of the low-pass along `axis` each sample of a grid takes. */
static calo_plane filtered_share(calo_tile *tile, const calo_homography *map, int axis,
                                 calo_homography grid, int width, int height)
{
    const calo_homography from_grid = calo_homography_compose(&grid, map);
    const calo_positions at = calo_positions_of(tile, &from_grid, (calo_rect){0, 0, width, height});
    const float dx = (float)map->m[0][axis], dy = (float)map->m[1][axis];
    const float dw = (float)map->m[2][axis];
    const double *w_row = from_grid.m[2];
    CALO_EACH_VECTOR (i, j, at.area) {
        const vf w = (vf_iota() + (float)i) * (float)w_row[0] + (float)(j * w_row[1] + w_row[2]);
        const vf x = dx - vf_at(at.x, i, j) * dw, y = dy - vf_at(at.y, i, j) * dw;
        vf_put(at.x, i, j,
               vf_smoothstep(vf_sqrt(x * x + y * y) / w, unfiltered_step, filtered_step));
    }
    return at.x;
}

/* From a row for each fine sample to a row for each pixel, and then transposed. */
static calo_plane reduce_and_turn(calo_tile *tile, const fine_axis *axis, calo_plane fine,
                                  calo_plane share)
{
    const calo_plane reduced = calo_tile_plane(tile, share.width, share.height);
    calo_weights_apply(&axis->weights, fine, reduced);
    CALO_EACH_VECTOR (x, y, reduced) {
        const vf centre = vf_at(fine, x, axis->centre + y * axis->fineness);
        vf_put(reduced, x, y, vf_lerp(centre, vf_at(reduced, x, y), vf_at(share, x, y)));
    }
    return calo_transposed(tile, reduced);
}

static calo_block filter_block(calo_tile *tile, const project_job *job, sampling how,
                               calo_rect area)
{
    if (how.fineness[0] * how.fineness[1] == 1)
        return interpolate_grid(tile, job, 0, grid_map(area.x, area.y, 1, 1), area.width,
                                area.height);
    const fine_axis across = fine_axis_of(tile, job->filter, how.fineness[0], area.width);
    const fine_axis down = fine_axis_of(tile, job->filter, how.fineness[1], area.height);
    const double dx = 1.0 / across.fineness, left = area.x - across.centre * dx;
    const double dy = 1.0 / down.fineness, top = area.y - down.centre * dy;
    const int columns = across.weights.source_count;
    calo_block block = interpolate_grid(tile, job, how.level, grid_map(left, top, dx, dy), columns,
                                        down.weights.source_count);

    const calo_homography turned = {{{0, 1, area.x}, {1, 0, area.y}, {0, 0, 1}}};
    const calo_plane share_down =
        filtered_share(tile, &job->map, 1, grid_map(left, area.y, dx, 1), columns, area.height);
    const calo_plane share_across =
        filtered_share(tile, &job->map, 0, turned, area.height, area.width);
    for (int c = 0; c < job->level[0].image->channels; c++) {
        calo_plane *channel = calo_block_channel(&block, c);
        *channel = reduce_and_turn(tile, &down, *channel, share_down);
        *channel = reduce_and_turn(tile, &across, *channel, share_across);
    }
    return block;
}

/* Fills `area` of the tile's block, or leaves it alone if the picture does not reach there. */
static void fill_area(calo_tile *tile, const project_job *job, calo_rect area, calo_block *result)
{
    const polygon near = picture_near(job, area);
    if (near.count == 0)
        return;
    const steps worst = steps_over(&job->map, &near);
    const sampling how =
        job->filter == CALO_NEAREST ? (sampling){0, {1, 1}} : choose_sampling(&worst, job->levels);
    const int samples = area.width * how.fineness[0] * area.height * how.fineness[1];
    const bool can_narrow = area.width > CALO_MAX_LANES;
    if (samples > MAX_BLOCK_SAMPLES && (can_narrow || area.height > LEAST_BLOCK_HEIGHT)) {
        calo_rect second;
        const calo_rect first =
            calo_rect_halve(area, can_narrow && area.width >= area.height, CALO_MAX_LANES, &second);
        fill_area(tile, job, first, result);
        fill_area(tile, job, second, result);
        return;
    }
    const size_t mark = calo_tile_mark(tile);
    calo_block block = filter_block(tile, job, how, area);
    const calo_rect part = {area.x - tile->area.x, area.y - tile->area.y, area.width, area.height};
    for (int c = 0; c < job->level[0].image->channels; c++)
        calo_plane_copy(*calo_block_channel(&block, c),
                        calo_plane_crop(*calo_block_channel(result, c), part));
    calo_tile_rewind(tile, mark);
}

/* The border. */

/* The share of each pixel from (x, y) on that lies inside the picture. */
VF_INLINE vf coverage_at(const project_job *job, int x, int y)
{
    vf inside[4];
    for (int i = 0; i < 4; i++) {
        const double *edge = job->edges[i];
        const float first = (float)(edge[0] * x + edge[1] * y + edge[2] + 0.5);
        inside[i] = vf_clamp(first + (float)edge[0] * vf_iota(), 0, 1);
    }
    const vf share =
        vf_at_least(inside[0] + inside[1] - 1, 0) * vf_at_least(inside[2] + inside[3] - 1, 0);
    return job->filter == CALO_NEAREST ? vf_keep(share >= 0.5f, vf_splat(1)) : share;
}

/* The picture is convex, so an area's corners decide. */
static bool is_covered(const project_job *job, calo_rect area)
{
    for (int i = 0; i < 4; i++) {
        const double *edge = job->edges[i];
        const int x = edge[0] > 0 ? area.x : area.x + area.width - 1;
        const int y = edge[1] > 0 ? area.y : area.y + area.height - 1;
        if (!(edge[0] * x + edge[1] * y + edge[2] >= 0.5))
            return false;
    }
    return true;
}

static calo_block lay_on_backdrop(calo_tile *tile, const project_job *job, calo_block picture)
{
    const calo_rect area = tile->area;
    const calo_backdrop backdrop = *job->backdrop;
    const calo_block laid = calo_block_new(tile, area, calo_colours(job->to.image), true);
    CALO_EACH_VECTOR (x, y, area) {
        const vf share = coverage_at(job, area.x + x, area.y + y);
        const vf alpha = picture.alpha.data ? vf_at(picture.alpha, x, y) : vf_splat(1);
        for (int c = 0; c < laid.colours; c++)
            vf_put(laid.colour[c], x, y,
                   share * vf_at(picture.colour[c % picture.colours], x, y) +
                       (1 - share) * backdrop.colour[c]);
        vf_put(laid.alpha, x, y, share * alpha + (1 - share) * backdrop.alpha);
    }
    return laid;
}

static void project_tile(calo_tile *tile, const void *data)
{
    const project_job *job = data;
    const calo_image *image = job->level[0].image;
    calo_block block = calo_block_new(tile, tile->area, calo_colours(image), calo_has_alpha(image));
    const bool covered = is_covered(job, tile->area);
    for (int c = 0; c < image->channels && !covered; c++)
        calo_plane_fill(*calo_block_channel(&block, c), 0);
    fill_area(tile, job, tile->area, &block);
    if (job->to.encoding == CALO_PREMULTIPLIED)
        calo_block_settle_alpha(&block);
    if (job->backdrop && !covered)
        block = lay_on_backdrop(tile, job, block);
    calo_block_store(tile, job->to, &block);
}

/* The mip map. */

static int levels_needed(const project_job *job)
{
    const calo_image *image = job->level[0].image;
    const int all = 1 + (int)ceil(log2(calo_maxi(image->width, image->height)));
    const calo_rect canvas = {0, 0, job->to.image->width, job->to.image->height};
    const polygon near = picture_near(job, canvas);
    steps worst = steps_over(&job->map, &near);
    worst.shortest = 0;
    for (int i = 0; i < near.count; i++)
        worst.shortest = fmax(worst.shortest, steps_at(&job->map, near.corner[i]).shortest);
    return job->filter == CALO_NEAREST ? 1 : choose_sampling(&worst, all).level + 1;
}

static calo_status halve(calo_context *ctx, calo_view level, calo_view *next)
{
    const int width = level.image->width, height = level.image->height;
    const int half_width = calo_pieces(width, 2), half_height = calo_pieces(height, 2);
    calo_image *half;
    CALO_TRY(calo_rescaled(ctx, level, calo_axis_whole(width, half_width),
                           calo_axis_whole(height, half_height), CALO_LANCZOS_CLAMPED, half_width,
                           half_height, &half));
    *next = (calo_view){half, .edge = CALO_REPEAT};
    return CALO_OK;
}

static void release_levels(project_job *job)
{
    for (int i = 1; i < job->levels; i++)
        calo_release(job->level[i].image);
}

calo_status calo_project(calo_context *ctx, calo_view from, const calo_homography *map,
                         calo_filter filter, const calo_backdrop *backdrop, calo_view to)
{
    from.edge = CALO_REPEAT;
    __attribute__((cleanup(release_levels)))
    project_job job = {*map, filter, .levels = 1, .backdrop = backdrop, .to = to};
    job.level[0] = from;
    find_edges(&job);
    for (const int needed = levels_needed(&job); job.levels < needed; job.levels++)
        CALO_TRY(halve(ctx, job.level[job.levels - 1], &job.level[job.levels]));
    return calo_tiles(ctx, &(calo_job){to.image->width, to.image->height, project_tile, &job,
                                       TILE_WIDTH, TILE_HEIGHT, .progress = true});
}
