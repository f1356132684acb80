#include <calotype/geometry.h>

#include "core/operation.h"
#include "math/history.h"
#include "ops/geometry/canvas.h"

#define AT(field) offsetof(calo_warp_params, field)

/* In millimetres. The usual length is a phone's; if that is too short, things come out a little
 * squat, which shows less than the opposite. */
enum {
    SHORTEST_FOCAL = 1,
    LONGEST_FOCAL = 10000,
};
static const double full_frame_diagonal = 43.267, usual_focal = 28;

static const calo_choice flips[] = {
    {"none", CALO_FLIP_NONE, "no flip"},
    {"horizontal", CALO_FLIP_HORIZONTAL, "left and right change places"},
    {"vertical", CALO_FLIP_VERTICAL, "top and bottom change places"},
    {"both", CALO_FLIP_BOTH, "both"},
    {"h", CALO_FLIP_HORIZONTAL},
    {"v", CALO_FLIP_VERTICAL},
    {0},
};

static const calo_choice fits[] = {
    {"auto", CALO_WARP_AUTO,
     "crop after straightening; a perspective's or matrix's frame; else whole"},
    {"whole", CALO_WARP_WHOLE, "all of the picture, with background around it"},
    {"crop", CALO_WARP_CROP, "the largest rectangle inside the picture"},
    {"none", CALO_WARP_NONE, "keep the size, or take --size"},
    {0},
};

static const calo_param table[] = {
    {"crop", CALO_PARAM_NUMBERS, AT(crop), NULL, 0, CALO_MAX_SIDE, 4, .unit = "X,Y,WIDTH,HEIGHT",
     .help = "keep only this part of the input"},
    {"upright", CALO_PARAM_FLAG, AT(upright),
     .help = "straighten verticals and the horizon, from the lines in the picture"},
    {"pitch", CALO_PARAM_NUMBER, AT(pitch), NULL, -80, 80, .unit = "DEGREES",
     .help = "undo a camera that pointed up by this much"},
    {"roll", CALO_PARAM_NUMBER, AT(roll), NULL, -180, 180, .unit = "DEGREES",
     .help = "undo a camera that leant clockwise by this much"},
    {"focal", CALO_PARAM_NUMBER, AT(focal), "auto", SHORTEST_FOCAL, LONGEST_FOCAL, .unit = "MM",
     .help = "the focal length as on 35 mm film, for a pitch or a perspective"},
    {"perspective", CALO_PARAM_NUMBERS, AT(perspective), NULL, -CALO_MAX_SIDE, CALO_MAX_SIDE, 8,
     .unit = "X,Y,X,Y,X,Y,X,Y",
     .help = "make a rectangle of four points, clockwise from its top left"},
    {"matrix", CALO_PARAM_NUMBERS, AT(matrix), NULL, -1e12, 1e12, .unit = "A,B,C,D,E,F[,G,H,I]",
     .help = "an affine or projective map from the input to the result, row by row"},
    {"flip", CALO_PARAM_CHOICE, AT(flip), "none", .choices = flips, .unit = "NAME",
     .help = "mirror the picture"},
    {"scale", CALO_PARAM_NUMBERS, AT(scale), NULL, 1e-7, 1e7, .unit = "FACTOR[,DOWN]",
     .help = "enlarge or shrink"},
    {"shear", CALO_PARAM_NUMBERS, AT(shear), NULL, -89, 89, .unit = "DEGREES[,UP]",
     .help = "lean uprights to the right, then lift the right side"},
    {"rotate", CALO_PARAM_NUMBER, AT(rotate), "0", -360, 360, .unit = "DEGREES",
     .help = "turn clockwise"},
    {"fit", CALO_PARAM_CHOICE, AT(fit), "auto", .choices = fits, .unit = "NAME",
     .help = "what the result shows"},
    {"size", CALO_PARAM_NUMBERS, AT(size), NULL, 1, CALO_MAX_SIDE, 2, .unit = "WIDTH,HEIGHT",
     .help = "of the canvas, or of a perspective's or matrix's frame"},
    {"aspect", CALO_PARAM_NUMBER, AT(aspect), NULL, 1e-3, 1e3, .unit = "RATIO",
     .help = "crop to the largest rectangle of this shape, such as 3/2"},
    {"background", CALO_PARAM_NUMBERS, AT(background), NULL, 0, 255, .unit = "GREY|R,G,B",
     .help = "what lies around the picture, from 0 to 255; transparent if not given"},
    CALO_FILTER_PARAM(calo_warp_params),
    {0},
};

static calo_status check_count(calo_context *ctx, const char *name, const calo_numbers *list,
                               int either, int other)
{
    if (list->count == 0 || list->count == either || list->count == other)
        return CALO_OK;
    return calo_fail(ctx, CALO_BAD_USAGE, "--%s takes %d or %d numbers, not %d", name, either,
                     other, list->count);
}

static calo_status check_whole(calo_context *ctx, const char *name, const calo_numbers *list)
{
    for (int i = 0; i < list->count; i++)
        if (list->values[i] != floor(list->values[i]))
            return calo_fail(ctx, CALO_BAD_USAGE, "--%s takes whole pixels, not %g", name,
                             list->values[i]);
    return CALO_OK;
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_warp_params *params = untyped;
    CALO_TRY(check_count(ctx, "matrix", &params->matrix, 6, 9));
    CALO_TRY(check_count(ctx, "scale", &params->scale, 1, 2));
    CALO_TRY(check_count(ctx, "shear", &params->shear, 1, 2));
    CALO_TRY(check_count(ctx, "background", &params->background, 1, 3));
    CALO_TRY(check_whole(ctx, "crop", &params->crop));
    CALO_TRY(check_whole(ctx, "size", &params->size));
    const int framings = (params->perspective.count > 0) + (params->matrix.count > 0);
    if (framings + calo_straightens(params) > 1)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "give only one of --perspective, --matrix, and --upright or its angles");
    const bool shaped = !isnan(params->aspect);
    if (shaped && params->fit != CALO_WARP_AUTO && params->fit != CALO_WARP_CROP)
        return calo_fail(ctx, CALO_BAD_USAGE, "--aspect goes with --fit crop");
    const bool fitted = shaped || params->fit == CALO_WARP_WHOLE || params->fit == CALO_WARP_CROP;
    if (params->size.count && fitted && !framings)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--size sets the canvas, so it cannot be fitted too; resize afterwards");
    return CALO_OK;
}

static calo_status find_crop(calo_context *ctx, const calo_image *image, const calo_numbers *given,
                             calo_rect *crop)
{
    *crop = (calo_rect){0, 0, image->width, image->height};
    if (given->count == 0)
        return CALO_OK;
    const double *v = given->values;
    if (v[2] == 0 || v[3] == 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "--crop: the width and the height must be 1 or more");
    *crop = calo_rect_clip((calo_rect){(int)v[0], (int)v[1], (int)v[2], (int)v[3]}, image->width,
                           image->height);
    if (crop->width == 0 || crop->height == 0)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "--crop starts at %.0f,%.0f, outside the %dx%d picture", v[0], v[1],
                         image->width, image->height);
    if (crop->width < v[2] || crop->height < v[3])
        calo_report(ctx, CALO_NOTICE, "the crop overhangs the %dx%d picture, so it is %dx%d",
                    image->width, image->height, crop->width, crop->height);
    return CALO_OK;
}

/* Where the lens's axis meets the picture, and how many pixels a millimetre of 35 mm film would
 * take there. An earlier crop or scale has moved both. */
static double find_axis(const calo_image *image, calo_point *centre)
{
    const calo_history history = calo_history_of(image);
    const calo_homography to_taken = calo_history_map(image);
    calo_homography back;
    const bool traced = !(history.corrected & CALO_DISTORTION) && to_taken.m[2][0] == 0 &&
                        to_taken.m[2][1] == 0 && calo_homography_invert(&to_taken, &back);
    if (!traced) {
        *centre = (calo_point){(image->width - 1) / 2.0, (image->height - 1) / 2.0};
        return hypot(image->width, image->height) / full_frame_diagonal;
    }
    *centre = calo_homography_apply(
        &back, (calo_point){(history.width - 1) / 2.0, (history.height - 1) / 2.0});
    const double area = back.m[0][0] * back.m[1][1] - back.m[0][1] * back.m[1][0];
    return sqrt(fabs(area)) / fabs(back.m[2][2]) * hypot(history.width, history.height) /
           full_frame_diagonal;
}

/* An estimate is rounded as it is printed, so that the printed options give the very same picture.
 */
static double given_or(double given, double estimate)
{
    return isnan(given) ? round(estimate * 100) / 100 + 0 : given; /* and never -0 */
}

static calo_status find_pose(calo_context *ctx, const calo_image *image,
                             const calo_warp_params *params, calo_camera_pose *pose,
                             calo_result *result)
{
    const double recorded = image->meta.shot.focal_length * image->meta.shot.crop_factor;
    const bool is_recorded = recorded >= SHORTEST_FOCAL && recorded <= LONGEST_FOCAL;
    *pose = (calo_camera_pose){0};
    const double millimetre = find_axis(image, &pose->centre);
    pose->focal = given_or(params->focal, is_recorded ? recorded : usual_focal) * millimetre;
    if (params->upright && (isnan(params->pitch) || isnan(params->roll))) {
        calo_stage(ctx, "find lines", 0.2);
        bool found;
        CALO_TRY(
            calo_estimate_pose(ctx, image, isnan(params->focal) && !is_recorded, pose, &found));
        if (!found)
            calo_report(ctx, CALO_NOTICE,
                        "no convincing verticals or horizon, so nothing is straightened; give "
                        "--pitch and --roll");
    }
    const double pitch = given_or(params->pitch, pose->pitch / CALO_DEGREE);
    const double roll = given_or(params->roll, pose->roll / CALO_DEGREE);
    const double focal = given_or(params->focal, pose->focal / millimetre);
    *pose = (calo_camera_pose){pose->centre, focal * millimetre, pitch * CALO_DEGREE,
                               roll * CALO_DEGREE};
    if (params->upright)
        calo_estimated(result, "--pitch %g --roll %g", pitch, roll);
    if (isnan(params->focal) && (pitch != 0 || params->perspective.count))
        calo_estimated(result, "--focal %g", focal);
    return CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *untyped,
                       calo_result *result)
{
    const calo_warp_params *params = untyped;
    const calo_image *image = inputs.images[0];
    calo_rect crop;
    CALO_TRY(find_crop(ctx, image, &params->crop, &crop));
    calo_camera_pose pose;
    CALO_TRY(find_pose(ctx, image, params, &pose, result));
    calo_canvas canvas;
    CALO_TRY(calo_plan_canvas(ctx, image, crop, &pose, params, &canvas));
    return calo_resample(ctx, image, crop, &canvas, params->filter, &params->background,
                         &result->image);
}

const calo_op calo_warp_op = {
    .name = "warp",
    .summary = "crop, flip, turn, straighten or change the perspective of a picture",
    .input_label = "PHOTO",
    .description = "The steps apply in the order in which their options are listed here, however "
                   "they are typed, and the picture is resampled once. Crops, flips and quarter "
                   "turns change no sample. Where a warp shrinks the picture it is filtered, so "
                   "nothing aliases.",
    .examples = "# stand a building up straight\n"
                "calo warp church.jpg --upright -o straight.jpg\n"
                "# level a horizon by 1.5 degrees, and crop to 3:2\n"
                "calo warp sea.jpg --roll 1.5 --aspect 3/2 -o level.jpg\n"
                "# cut a part out, and turn it\n"
                "calo warp scan.tif --crop 200,100,1600,1200 --rotate 90 -o part.tif\n"
                "# a page, from its four corners\n"
                "calo warp desk.jpg --perspective 41,22,263,30,289,310,18,301 -o page.png\n",
    .params = table,
    .params_size = sizeof(calo_warp_params),
    .check = check,
    .run = run,
};

calo_warp_params calo_warp_defaults(void)
{
    calo_warp_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_warp(calo_context *ctx, const calo_image *image, const calo_warp_params *params,
                      calo_result *result)
{
    return calo_run_one(ctx, &calo_warp_op, image, params, result);
}
