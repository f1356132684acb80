#include "ops/lens/undistort/map.h"

#include <math.h>
#include <string.h>

#include "math/outline.h"

enum {
    POINTS_ON_A_SIDE = 64,
    OUTLINE_POINTS = 4 * POINTS_ON_A_SIDE,
    /* The crop is found in whole pixels, so a shorter outline is enlarged to about this first. */
    CROP_RESOLUTION = 2000,
};

/* A straightened fisheye has no end. A crop may zoom out only so far, as the resampler does not
 * average, and the middle of the picture would alias. */
static const double widest_crop = 4.0 / 3, widest_canvas = 2;

/* Keeps a coordinate that a horizon has thrown far away, or made NaN, within a mesh's reach. */
static double tame(double coordinate)
{
    return fmin(fmax(coordinate, -CALO_MAX_SIDE), CALO_MAX_SIDE);
}

/* Framing. */

/* Where the picture's edge lands in the result, cut off at `widest` times the picture's size. */
static void trace_outline(const calo_correction *c, double widest, calo_point *points)
{
    const calo_point half = {c->width / 2.0, c->height / 2.0};
    const calo_point middle = calo_from_taken(
        &c->result, calo_as_taken(&c->source, (calo_point){half.x - 0.5, half.y - 0.5}));
    for (int i = 0; i < OUTLINE_POINTS; i++) {
        const int side = i / POINTS_ON_A_SIDE;
        const double along = 2.0 * (i % POINTS_ON_A_SIDE) / POINTS_ON_A_SIDE - 1;
        const calo_point on[] = {{along, -1}, {1, along}, {-along, 1}, {-1, -along}};
        const calo_point edge = {(on[side].x + 1) * half.x - 0.5, (on[side].y + 1) * half.y - 0.5};
        const calo_point p = calo_from_taken(&c->result, calo_as_taken(&c->source, edge));
        points[i].x = fmin(fmax(p.x, middle.x - widest * half.x), middle.x + widest * half.x);
        points[i].y = fmin(fmax(p.y, middle.y - widest * half.y), middle.y + widest * half.y);
        points[i] = (calo_point){tame(points[i].x), tame(points[i].y)};
    }
}

/* Each gives the map from the framed result's pixels to those of the unframed one. */

static calo_status frame_inside(calo_context *ctx, const calo_correction *c, calo_homography *frame)
{
    calo_point points[OUTLINE_POINTS];
    trace_outline(c, widest_crop, points);
    const int zoom = calo_pieces(CROP_RESOLUTION, calo_maxi(c->width, c->height));
    for (int i = 0; i < OUTLINE_POINTS; i++)
        points[i] =
            (calo_point){(points[i].x + 0.5) * zoom - 0.5, (points[i].y + 0.5) * zoom - 0.5};
    calo_rect rect;
    CALO_TRY(calo_outline_largest_rect(ctx, (calo_polygon){points, OUTLINE_POINTS},
                                       (double)c->width / c->height, &rect));
    const double scale =
        fmin((double)rect.width / c->width, (double)rect.height / c->height) / zoom;
    if (scale > 0)
        *frame = calo_homography_scale_shift(
            scale, (rect.x + rect.width / 2.0) / zoom - 0.5 - scale * (c->width - 1) / 2,
            (rect.y + rect.height / 2.0) / zoom - 0.5 - scale * (c->height - 1) / 2);
    return CALO_OK;
}

static void frame_around(calo_correction *c, calo_homography *frame)
{
    calo_point points[OUTLINE_POINTS], low, high;
    trace_outline(c, widest_canvas, points);
    calo_outline_bounds((calo_polygon){points, OUTLINE_POINTS}, &low, &high);
    *frame = calo_homography_scale_shift(1, ceil(low.x), ceil(low.y));
    c->width = (int)fmax(floor(high.x) - ceil(low.x) + 1, 1);
    c->height = (int)fmax(floor(high.y) - ceil(low.y) + 1, 1);
}

calo_status calo_correction_frame(calo_context *ctx, const calo_image *image,
                                  calo_undistort_fit fit, calo_correction *c)
{
    c->width = image->width;
    c->height = image->height;
    c->source = c->result = calo_origin_of(image);
    if (!(c->lens.known & CALO_DISTORTION))
        return CALO_OK;

    /* The picture lies in the frame of the photograph. It is seen once with the lens in between. */
    const calo_homography flat = calo_homography_compose(&c->source.map, &c->source.camera);
    const calo_homography identity = calo_homography_identity();
    calo_homography to_lens = identity, frame = identity;
    calo_homography_invert(&c->camera, &to_lens);
    to_lens = calo_homography_compose(&flat, &to_lens);
    const calo_origin bent = calo_origin_new(&flat, &(calo_distortion){0}, &identity);
    const calo_origin straight = calo_origin_new(&to_lens, &c->lens.distortion, &c->camera);
    c->source = c->inverse ? straight : bent;
    c->result = c->inverse ? bent : straight;

    if (fit == CALO_UNDISTORT_CROP)
        CALO_TRY(frame_inside(ctx, c, &frame));
    if (fit == CALO_UNDISTORT_ALL)
        frame_around(c, &frame);
    c->has_gaps = fit != CALO_UNDISTORT_CROP;
    frame = calo_homography_compose(&frame, &c->result.map);
    c->result = calo_origin_new(&frame, &c->result.removed, &c->result.camera);
    return CALO_OK;
}

void calo_correction_record(const calo_correction *c, const calo_image *image, calo_image *result)
{
    calo_history *history = &result->meta.history;
    if (c->lens.known & CALO_DISTORTION) {
        *history = calo_history_of(image);
        calo_history_set_map(result, &c->result.map);
        history->removed = c->result.removed;
        memcpy(history->camera, c->result.camera.m, sizeof history->camera);
    }
    history->corrected =
        c->inverse ? history->corrected & ~c->lens.known : history->corrected | c->lens.known;
}

/* The map. */

/* Where a colour lies that belongs with the green at `taken`; or, for the inverse, the reverse. */
static calo_point move_colour(const calo_correction *c, const double terms[3], calo_point taken)
{
    const calo_camera *camera = &c->lens.camera;
    const calo_point out = {taken.x - camera->cx, taken.y - camera->cy};
    const double r = sqrt(out.x * out.x + out.y * out.y) / calo_half_diagonal(&c->lens);
    double scale = 1 + calo_fringe_at(terms, r);
    if (c->inverse)
        scale = 1 / (1 + calo_fringe_at(terms, r / scale));
    return (calo_point){camera->cx + out.x * scale, camera->cy + out.y * scale};
}

int calo_correction_value_count(const calo_correction *c)
{
    return (c->lens.known & CALO_FRINGES ? 6 : 2) + (c->lens.known & CALO_VIGNETTING ? 1 : 0);
}

void calo_correction_values(const void *correction, calo_point pixel, double *values)
{
    const calo_correction *c = correction;
    const calo_point green = calo_as_taken(&c->result, pixel);
    const double *const terms[] = {NULL, c->lens.fringes.red, c->lens.fringes.blue};
    for (int i = 0; i < (c->lens.known & CALO_FRINGES ? 3 : 1); i++) {
        const calo_point p =
            calo_from_taken(&c->source, i ? move_colour(c, terms[i], green) : green);
        *values++ = tame(p.x);
        *values++ = tame(p.y);
    }
    if (c->lens.known & CALO_VIGNETTING) {
        const double brightness = fmin(calo_lens_brightness(&c->lens, green), 100);
        *values = c->inverse ? 1 / brightness : brightness;
    }
}
