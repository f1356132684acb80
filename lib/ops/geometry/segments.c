/* Edge points of a small copy are found to a fraction of a pixel, as in Devernay, "A non-maxima
 * suppression method for edge detection with sub-pixel accuracy" (1995). From each, a line is then
 * followed both ways for as long as the points keep to it. */
#include "ops/geometry/segments.h"

#include <stdlib.h>

#include "core/simd.h"
#include "math/blur.h"
#include "math/planes.h"
#include "math/rescale.h"

/* These were tuned on the CID22 and CLIC photographs. Lengths are in pixels of the copy. */
enum {
    LONGER_SIDE = 1280,
    MARGIN = 6,    /* the edge of a scan or a frame is straight whatever the camera did */
    SHORTEST = 16, /* in points */
    LONGEST_GAP = 3,
    TRUSTED_FIT = 6, /* points from which a line's own slope is better than its seed's gradient */
};
static const float edge_sigma = 1, faintest_edge = 0.006f;
static const double most_astray = 0.7, most_scatter = 0.3, least_cosine = 0.93;

/* The gradient at each edge point and zero elsewhere; and how far from its pixel's centre the point
 * lies, along whichever axis is nearer to the gradient. */
typedef struct edge_map {
    void *storage; /* for CALO_SCOPED */
    calo_plane luminance, gradient[2], offset;
    const calo_image *small;
    float middle_grey;
    calo_luminance weights;
} edge_map;

/* Transparent pixels become NaN, which no edge survives: the outline of a picture that has been
 * turned before says nothing of the scene. */
static void luminance_tile(calo_tile *tile, const void *data)
{
    const edge_map *edges = data;
    const calo_block block = calo_block_load(tile, (calo_view){edges->small}, tile->area);
    const calo_plane luminance = calo_plane_crop(edges->luminance, tile->area);
    calo_block_luminance(&block, edges->weights, luminance);
    CALO_EACH_VECTOR (x, y, luminance) {
        vf light = vf_at_least(vf_at(luminance, x, y), 0);
        tile->sums[0] += vf_sum(vf_keep(vf_first(luminance.width - x), vf_sqrt(light)));
        if (block.alpha.data)
            light = vf_select(vf_at(block.alpha, x, y) > 0.5f, light, vf_splat(NAN));
        vf_put(luminance, x, y, light);
    }
}

/* Tones from 0 to 1 at any exposure, smoothed. */
static calo_plane smooth_tones(calo_tile *tile, const edge_map *edges, calo_rect area)
{
    const calo_gaussian gaussian = calo_gaussian_of(edge_sigma);
    const calo_plane light = calo_tile_window(tile, edges->luminance,
                                              calo_rect_grow(area, gaussian.radius), CALO_REPEAT);
    const calo_plane tones = calo_tile_plane(tile, light.width, light.height);
    CALO_EACH_VECTOR (x, y, tones) {
        const vf value = vf_at(light, x, y);
        vf_put(tones, x, y, vf_sqrt(value / (value + 4 * edges->middle_grey)));
    }
    const calo_plane smooth = calo_tile_plane(tile, area.width, area.height);
    calo_blur_tile(tile, tones, &gaussian, smooth);
    return smooth;
}

VF_INLINE vf slope_at(calo_plane tones, int x, int y, int axis)
{
    return (vf_at(tones, x + !axis, y + axis) - vf_at(tones, x - !axis, y - axis)) * 0.5f;
}

static void edge_tile(calo_tile *tile, const void *data)
{
    const edge_map *edges = data;
    const calo_rect area = tile->area;
    const calo_plane tones = smooth_tones(tile, edges, calo_rect_grow(area, 2));
    const calo_plane strength = calo_tile_plane(tile, area.width + 2, area.height + 2);
    CALO_EACH_VECTOR (x, y, strength) {
        const vf gx = slope_at(tones, x + 1, y + 1, 0), gy = slope_at(tones, x + 1, y + 1, 1);
        vf_put(strength, x, y, vf_sqrt(gx * gx + gy * gy));
    }
    CALO_EACH_VECTOR (x, y, area) {
        const vf gx = slope_at(tones, x + 2, y + 2, 0), gy = slope_at(tones, x + 2, y + 2, 1);
        const vi steep = vf_abs(gx) > vf_abs(gy);
        const vf here = vf_at(strength, x + 1, y + 1);
        const vf before = vf_select(steep, vf_at(strength, x, y + 1), vf_at(strength, x + 1, y));
        const vf after =
            vf_select(steep, vf_at(strength, x + 2, y + 1), vf_at(strength, x + 1, y + 2));
        const vi peak = (here > faintest_edge) & (here > before) & (here >= after);
        vf_put(edges->gradient[0], area.x + x, area.y + y, vf_keep(peak, gx / here));
        vf_put(edges->gradient[1], area.x + x, area.y + y, vf_keep(peak, gy / here));
        vf_put(edges->offset, area.x + x, area.y + y,
               vf_keep(peak, (before - after) / (2 * (before + after - 2 * here))));
    }
}

static calo_status find_edges(calo_context *ctx, const calo_image *image, int width, int height,
                              edge_map *edges)
{
    CALO_SCOPED calo_image *small = NULL;
    CALO_TRY(
        calo_rescaled(ctx, (calo_view){image, CALO_LINEAR}, calo_axis_whole(image->width, width),
                      calo_axis_whole(image->height, height), CALO_TENT, width, height, &small));
    calo_planes planes;
    CALO_TRY(calo_planes_new(ctx, width, height, 4, &planes));
    edges->storage = planes.storage;
    edges->luminance = calo_planes_take(&planes);
    edges->gradient[0] = calo_planes_take(&planes);
    edges->gradient[1] = calo_planes_take(&planes);
    edges->offset = calo_planes_take(&planes);

    edges->small = small;
    edges->weights = calo_space_luminance(&image->space);
    double roots;
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){width, height, luminance_tile, edges, .sums = &roots, .sum_count = 1}));
    edges->middle_grey = (float)fmax(pow(roots / width / height, 2), 1e-30);
    return calo_tiles(ctx, &(calo_job){width, height, edge_tile, edges, CALO_BLUR_TILE_WIDTH,
                                       CALO_BLUR_TILE_HEIGHT});
}

/* A line being followed. `t` counts pixels from the seed along the axis that it runs nearer to, and
 * `u` is across: u = mean + slope (t - mean), by least squares. */
typedef struct trail {
    int seed[2], along; /* the axis of t */
    double normal[2];
    double count, t, u, tt, tu, uu; /* sums over the points */
    int first, last;
} trail;

static double slope_of(const trail *line)
{
    if (line->count < TRUSTED_FIT)
        return -line->normal[line->along] / line->normal[!line->along];
    return (line->tu - line->t * line->u / line->count) /
           (line->tt - line->t * line->t / line->count);
}

static double expected_at(const trail *line, double t)
{
    return line->count ? line->u / line->count + slope_of(line) * (t - line->t / line->count) : 0;
}

/* Moves the edge point at (t, u) from the map to the line, if there is one and it belongs. */
static bool take_point(const edge_map *edges, trail *line, int t, int u, double expected)
{
    const int x = line->seed[0] + (line->along ? u : t), y = line->seed[1] + (line->along ? t : u);
    if (x < MARGIN || y < MARGIN || x >= edges->offset.width - MARGIN ||
        y >= edges->offset.height - MARGIN)
        return false;
    float *gx = calo_row(edges->gradient[0], y) + x, *gy = calo_row(edges->gradient[1], y) + x;
    if (*gx * line->normal[0] + *gy * line->normal[1] < least_cosine)
        return false;
    /* Near a diagonal, a point's offset may lie along the line's own axis. */
    const double offset = calo_row(edges->offset, y)[x];
    const bool across = (fabsf(*gx) > fabsf(*gy)) == line->along;
    const double exact = u + (across ? offset : -offset * slope_of(line));
    if (fabs(exact - expected) > most_astray)
        return false;
    *gx = *gy = 0;
    line->count++;
    line->t += t, line->u += exact;
    line->tt += t * t, line->tu += t * exact, line->uu += exact * exact;
    line->first = calo_mini(line->first, t);
    line->last = calo_maxi(line->last, t);
    return true;
}

static void follow(const edge_map *edges, trail *line, int step)
{
    for (int t = step, gap = 0; gap <= LONGEST_GAP; t += step) {
        const double expected = expected_at(line, t);
        const int below = (int)floor(expected);
        const bool taken = take_point(edges, line, t, below, expected) ||
                           take_point(edges, line, t, below + 1, expected);
        gap = taken ? 0 : gap + 1;
    }
}

/* False unless the edge through a pixel is long and straight. */
static bool trace_from(const edge_map *edges, int x, int y, calo_point grain, calo_segment *segment)
{
    const double gx = calo_row(edges->gradient[0], y)[x], gy = calo_row(edges->gradient[1], y)[x];
    if (gx == 0 && gy == 0)
        return false;
    trail line = {{x, y}, fabs(gx) > fabs(gy), {gx, gy}};
    if (!take_point(edges, &line, 0, 0, 0))
        return false;
    follow(edges, &line, 1);
    follow(edges, &line, -1);
    if (line.count < SHORTEST)
        return false;
    const double slope = slope_of(&line);
    const double scatter =
        line.uu - line.u * line.u / line.count - slope * (line.tu - line.t * line.u / line.count);
    const double t = (line.first + line.last) / 2.0, u = expected_at(&line, t);
    const calo_point step = {(line.along ? slope : 1) * grain.x,
                             (line.along ? 1 : slope) * grain.y};
    const double stride = hypot(step.x, step.y);
    *segment = (calo_segment){
        .middle = {(x + (line.along ? u : t) + 0.5) * grain.x - 0.5,
                   (y + (line.along ? t : u) + 0.5) * grain.y - 0.5},
        .direction = {step.x / stride, step.y / stride},
        .length = stride * (line.last + 1 - line.first),
    };
    return scatter < most_scatter * most_scatter * line.count;
}

static int longest_first(const void *a, const void *b)
{
    const double first = ((const calo_segment *)a)->length;
    const double second = ((const calo_segment *)b)->length;
    return (first < second) - (first > second);
}

calo_status calo_find_segments(calo_context *ctx, const calo_image *image, calo_segments *found)
{
    found->grain = fmax(calo_maxi(image->width, image->height) / (double)LONGER_SIDE, 1);
    const int width = (int)ceil(image->width / found->grain);
    const int height = (int)ceil(image->height / found->grain);
    CALO_SCOPED edge_map edges = {0};
    CALO_TRY(find_edges(ctx, image, width, height, &edges));

    /* No two segments share a point. */
    found->list = calo_alloc(ctx, width * height / SHORTEST + 1, sizeof *found->list);
    if (!found->list)
        return CALO_SYSTEM_FAILURE;
    const calo_point grain = {(double)image->width / width, (double)image->height / height};
    found->count = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            found->count += trace_from(&edges, x, y, grain, &found->list[found->count]);
    qsort(found->list, found->count, sizeof *found->list, longest_first);
    return CALO_OK;
}
