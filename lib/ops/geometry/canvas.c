#include "ops/geometry/canvas.h"

#include "math/outline.h"

/* A rectangle about a point, with sides between pixels. */
typedef struct frame {
    calo_point centre;
    double width, height;
} frame;

/* The warp so far. The first steps place the picture in a frame, and the rest move that about. */
typedef struct plan {
    frame picture, frame;
    calo_homography to_frame, onward;
} plan;

/* Clockwise from the top left. */
static void corners_of(frame f, const calo_homography *map, calo_point corners[4])
{
    for (int i = 0; i < 4; i++)
        corners[i] = calo_homography_apply(
            map, (calo_point){f.centre.x + (i == 1 || i == 2 ? f.width : -f.width) / 2,
                              f.centre.y + (i < 2 ? -f.height : f.height) / 2});
}

static frame frame_at(double x, double y, double width, double height)
{
    return (frame){{x + (width - 1) / 2, y + (height - 1) / 2}, width, height};
}

static void then(calo_homography *map, calo_homography next)
{
    *map = calo_homography_compose(map, &next);
}

static calo_homography linear(double xx, double xy, double yx, double yy)
{
    return (calo_homography){{{xx, xy, 0}, {yx, yy, 0}, {0, 0, 1}}};
}

static calo_homography clockwise(double radians)
{
    return linear(cos(radians), -sin(radians), sin(radians), cos(radians));
}

/* From pixels to directions from the camera. */
static calo_homography to_rays(const calo_camera_pose *pose)
{
    return calo_homography_scale_shift(1 / pose->focal, -pose->centre.x / pose->focal,
                                       -pose->centre.y / pose->focal);
}

/* Positive on the near side of the map's horizon. */
static double depth_at(const calo_homography *map, calo_point p)
{
    return map->m[2][0] * p.x + map->m[2][1] * p.y + map->m[2][2];
}

/* Into the frame. */

/* The view of a level camera, placed so that the picture's centre stays put and keeps its area. */
static void straighten(plan *p, const calo_camera_pose *pose)
{
    const double c = cos(pose->pitch), s = sin(pose->pitch);
    calo_homography map = to_rays(pose);
    then(&map, clockwise(pose->roll));
    then(&map, (calo_homography){{{1, 0, 0}, {0, c, -s}, {0, s, c}}});
    const calo_point centre = p->picture.centre, moved = calo_homography_apply(&map, centre);
    const double scale = pose->focal * pow(fabs(depth_at(&map, centre)), 1.5);
    then(&map, calo_homography_scale_shift(scale, centre.x - scale * moved.x,
                                           centre.y - scale * moved.y));
    p->to_frame = map;
}

static double distance(calo_point a, calo_point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

/* The true shape of a rectangle seen in perspective: taken back through the camera, the map from a
 * square has its two sides for columns. */
static double true_aspect(calo_homography from_square, const calo_camera_pose *pose)
{
    then(&from_square, to_rays(pose));
    double side[2];
    for (int k = 0; k < 2; k++)
        side[k] = hypot(hypot(from_square.m[0][k], from_square.m[1][k]), from_square.m[2][k]);
    return side[0] / side[1];
}

static calo_status rectify(calo_context *ctx, plan *p, const calo_warp_params *params,
                           const calo_camera_pose *pose)
{
    const double *given = params->perspective.values;
    calo_point quad[4], corners[4];
    for (int i = 0; i < 4; i++)
        quad[i] = (calo_point){given[2 * i] - 0.5, given[2 * i + 1] - 0.5};
    const calo_homography identity = calo_homography_identity();
    calo_homography from_square;
    corners_of(frame_at(0, 0, 1, 1), &identity, corners);
    bool convex = calo_homography_from_four(corners, quad, &from_square);
    if (convex) {
        /* As many pixels as the longer of each two opposite sides call for. */
        const double area = fmax(distance(quad[0], quad[1]), distance(quad[2], quad[3])) *
                            fmax(distance(quad[1], quad[2]), distance(quad[3], quad[0]));
        const double aspect = true_aspect(from_square, pose), *size = params->size.values;
        p->frame = params->size.count ? frame_at(0, 0, size[0], size[1])
                                      : frame_at(0, 0, calo_scaled_side(sqrt(area * aspect), 1),
                                                 calo_scaled_side(sqrt(area / aspect), 1));
        corners_of(p->frame, &identity, corners);
        convex = calo_homography_from_four(quad, corners, &p->to_frame);
    }
    if (!convex)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--perspective: the points are not the corners of a convex shape; give "
                         "the top left, top right, bottom right and bottom left in turn");
    return CALO_OK;
}

static void apply_matrix(plan *p, const calo_image *image, const calo_warp_params *params)
{
    for (int k = 0; k < params->matrix.count; k++)
        p->to_frame.m[k / 3][k % 3] = params->matrix.values[k];
    /* A matrix means the same negated; the side of the horizon to show is the picture's. */
    if (depth_at(&p->to_frame, p->picture.centre) < 0)
        then(&p->to_frame, (calo_homography){{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}});
    const double *size = params->size.values;
    p->frame = params->size.count ? frame_at(0, 0, size[0], size[1])
                                  : frame_at(0, 0, image->width, image->height);
}

/* Onward, about the frame's centre, which becomes (0, 0). */

static calo_homography move_frame(frame f, const calo_warp_params *params)
{
    calo_homography map = calo_homography_scale_shift(1, -f.centre.x, -f.centre.y);
    then(&map, linear(params->flip & CALO_FLIP_HORIZONTAL ? -1 : 1, 0, 0,
                      params->flip & CALO_FLIP_VERTICAL ? -1 : 1));
    /* To whole pixels, or the frame would end in a row that is partly background. */
    const calo_numbers *scale = &params->scale, *shear = &params->shear;
    if (scale->count)
        then(&map, linear(calo_scaled_side(f.width, scale->values[0]) / f.width, 0, 0,
                          calo_scaled_side(f.height, scale->values[scale->count - 1]) / f.height));
    if (shear->count)
        then(&map, linear(1, -tan(shear->values[0] * CALO_DEGREE), 0, 1));
    if (shear->count == 2)
        then(&map, linear(1, 0, -tan(shear->values[1] * CALO_DEGREE), 1));
    then(&map, clockwise(params->rotate * CALO_DEGREE));
    return map;
}

/* The canvas. */

/* The least one that holds four corners, evenly. */
static frame frame_around(const calo_point corners[4])
{
    const double rounding = 1e-6;
    calo_point low, high;
    calo_outline_bounds((calo_polygon){corners, 4}, &low, &high);
    return (frame){{(low.x + high.x) / 2, (low.y + high.y) / 2},
                   fmax(ceil(high.x - low.x - rounding), 1),
                   fmax(ceil(high.y - low.y - rounding), 1)};
}

/* From the plane that a canvas lies in to its own pixels. */
static calo_homography onto(frame canvas)
{
    return calo_homography_scale_shift(1, (canvas.width - 1) / 2 - canvas.centre.x,
                                       (canvas.height - 1) / 2 - canvas.centre.y);
}

/* A part of a canvas, or more than all of it, on the same pixels. */
static frame part_of(frame canvas, double x, double y, double width, double height)
{
    const calo_homography shift = onto(canvas);
    return frame_at(x - shift.m[0][2], y - shift.m[1][2], width, height);
}

static calo_status check_bounded(calo_context *ctx, const plan *p)
{
    const calo_homography identity = calo_homography_identity();
    calo_point corners[4];
    corners_of(p->picture, &identity, corners);
    for (int i = 0; i < 4; i++)
        if (!(depth_at(&p->to_frame, corners[i]) > 0))
            return calo_fail(ctx, CALO_BAD_USAGE,
                             "the warp stretches part of the picture without end; --crop that part "
                             "off, or use --fit none");
    return CALO_OK;
}

static calo_status fit_to_picture(calo_context *ctx, const plan *p, bool crop, double aspect,
                                  frame *canvas)
{
    CALO_TRY(check_bounded(ctx, p));
    calo_homography map = calo_homography_compose(&p->to_frame, &p->onward);
    calo_point corners[4];
    corners_of(p->picture, &map, corners);
    *canvas = frame_around(corners);
    if (!crop)
        return CALO_OK;
    then(&map, onto(*canvas));
    corners_of(p->picture, &map, corners);
    calo_rect inside;
    CALO_TRY(calo_outline_largest_rect(ctx, (calo_polygon){corners, 4}, isnan(aspect) ? 0 : aspect,
                                       &inside));
    if (inside.width > 0)
        *canvas = part_of(*canvas, inside.x, inside.y, inside.width, inside.height);
    else /* a tiny picture */
        canvas->width = canvas->height = 1;
    return CALO_OK;
}

/* A canvas of a set size is centred; but while the frame is square to it, only to whole pixels. */
static frame fit_to_size(const plan *p, frame around, const calo_warp_params *params)
{
    const double width = params->size.count ? params->size.values[0] : p->frame.width;
    const double height = params->size.count ? params->size.values[1] : p->frame.height;
    if (fmod(params->rotate, 90) != 0 || params->shear.count)
        return (frame){around.centre, width, height};
    return part_of(around, floor((around.width - width) / 2), floor((around.height - height) / 2),
                   width, height);
}

static calo_status choose_canvas(calo_context *ctx, const plan *p, const calo_warp_params *params,
                                 frame *canvas)
{
    calo_point corners[4];
    corners_of(p->frame, &p->onward, corners);
    *canvas = frame_around(corners);
    calo_warp_fit fit = params->fit;
    if (fit == CALO_WARP_AUTO && !isnan(params->aspect))
        fit = CALO_WARP_CROP;
    if (fit == CALO_WARP_AUTO && (params->perspective.count || params->matrix.count))
        return CALO_OK;
    if (fit == CALO_WARP_AUTO)
        fit = params->size.count         ? CALO_WARP_NONE
              : calo_straightens(params) ? CALO_WARP_CROP
                                         : CALO_WARP_WHOLE;
    if (fit != CALO_WARP_NONE)
        return fit_to_picture(ctx, p, fit == CALO_WARP_CROP, params->aspect, canvas);
    *canvas = fit_to_size(p, *canvas, params);
    return CALO_OK;
}

calo_status calo_plan_canvas(calo_context *ctx, const calo_image *image, calo_rect crop,
                             const calo_camera_pose *pose, const calo_warp_params *params,
                             calo_canvas *canvas)
{
    const frame picture = frame_at(crop.x, crop.y, crop.width, crop.height);
    plan p = {picture, picture, calo_homography_identity()};
    if (params->perspective.count)
        CALO_TRY(rectify(ctx, &p, params, pose));
    else if (params->matrix.count)
        apply_matrix(&p, image, params);
    else
        straighten(&p, pose);
    p.onward = move_frame(p.frame, params);

    calo_homography map = calo_homography_compose(&p.to_frame, &p.onward);
    if (!calo_homography_invert(&map, &canvas->to_input))
        return calo_fail(ctx, CALO_BAD_USAGE, "the warp flattens the picture to a line");
    frame chosen;
    CALO_TRY(choose_canvas(ctx, &p, params, &chosen));
    const calo_homography shift = onto(chosen);
    map = calo_homography_scale_shift(1, -shift.m[0][2], -shift.m[1][2]);
    then(&map, canvas->to_input);
    *canvas = (calo_canvas){chosen.width, chosen.height, map};
    return CALO_OK;
}
