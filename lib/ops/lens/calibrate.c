#include <calotype/calibrate.h>
#include <math.h>
#include <string.h>

#include "core/numeric.h"
#include "core/text.h"
#include "ops/lens/calibrate/fit.h"
#include "ops/lens/calibrate/survey.h"
#include "ops/lens/profile.h"

#define AT(field) offsetof(calo_calibrate_params, field)

enum {
    FEWEST_VIEWS = 3
};

/* Boards that all lean within this many radians of each other count as parallel. */
static const double least_tilt = 5 * M_PI / 180;

/* Standard errors of the focal length, as shares of it: worth a notice, and useless. */
static const double doubtful_focal_length = 0.01, unknown_focal_length = 0.1;

/* A view whose median error is this many times the overall one shows a bent board, say. */
static const double misfit_from = 6;

/* A median error beyond this share of the half diagonal means that no one camera fits. */
static const double worst_median = 0.005;

/* Boards that stay nearer the axis than this share of the half diagonal are worth a notice. */
static const double least_coverage = 0.7;

static calo_status parse_board(calo_context *ctx, const char *text, calo_board_size *size)
{
    *size = (calo_board_size){0};
    if (!text || strcasecmp(text, "auto") == 0)
        return CALO_OK;
    int across, down;
    if (!calo_parse_size(text, CALO_BOARD_MAX_SIDE, &across, &down) ||
        calo_mini(across, down) < CALO_BOARD_MIN_SIDE)
        return calo_fail(
            ctx, CALO_BAD_USAGE,
            "--board takes the inner corners, %d to %d each way, such as 9x6; not '%s'",
            CALO_BOARD_MIN_SIDE, CALO_BOARD_MAX_SIDE, text);
    *size = calo_board_size_of(across, down);
    return CALO_OK;
}

/* Fitting. */

/* Whether the model holds out to the picture's corners. */
static bool spans_picture(const calo_lens *lens)
{
    const calo_point corner = {calo_half_diagonal(lens) / lens->camera.fx, 0};
    calo_point ideal;
    return calo_straighten(&lens->distortion, calo_distortion_reach(&lens->distortion), corner,
                           &ideal);
}

/* Where the two fit about as well, Brown-Conrady wins, since more programs read it. */
static bool suits_fisheye(const calo_camera_fit *brown, const calo_camera_fit *fisheye)
{
    const double wide = 0.7; /* radians from the axis to a corner */
    const double margin = spans_picture(&brown->lens) ? 0.85 : 1.05;
    return calo_half_diagonal(&fisheye->lens) > wide * fisheye->lens.camera.fx &&
           fisheye->mean < margin * brown->mean;
}

static calo_status fit_survey(calo_context *ctx, const calo_board_survey *survey,
                              calo_calibrate_model model, calo_camera_fit *fit)
{
    if (survey->count < FEWEST_VIEWS)
        return calo_fail(
            ctx, CALO_BAD_INPUT,
            "%d view%s of the board cannot determine the camera; give at least %d, and "
            "better 10 or more, with the board tilted in different ways",
            survey->count, survey->count == 1 ? "" : "s", FEWEST_VIEWS);
    CALO_SCOPED calo_board *boards = calo_alloc(ctx, survey->count, sizeof *boards);
    if (!boards)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < survey->count; i++)
        boards[i] = survey->photos[i].board;
    const calo_lens ideal = calo_lens_ideal(survey->photos->width, survey->photos->height);
    CALO_SCOPED calo_camera_fit brown = {.lens = ideal}, fisheye = {.lens = ideal};
    if (model != CALO_CALIBRATE_FISHEYE)
        CALO_TRY(calo_fit_camera(ctx, boards, survey->count, CALO_LENS_BROWN, &brown));
    if (model != CALO_CALIBRATE_BROWN)
        CALO_TRY(calo_fit_camera(ctx, boards, survey->count, CALO_LENS_FISHEYE, &fisheye));
    calo_camera_fit *chosen =
        !brown.views || (fisheye.views && suits_fisheye(&brown, &fisheye)) ? &fisheye : &brown;
    calo_release(fit->views);
    *fit = *chosen;
    chosen->views = NULL;
    return CALO_OK;
}

/* False if all the views fit. */
static bool skip_misfits(calo_context *ctx, const calo_camera_fit *fit, calo_board_survey *survey)
{
    const double harmless = 0.5; /* pixels */
    int kept = 0;
    for (const calo_sighting *view = fit->views; view < fit->views + fit->count; view++)
        if (view->median > fmax(misfit_from * fit->median, harmless))
            calo_survey_skip(
                ctx, survey, kept,
                "it misfits by %.2f px; the board may have bent or moved, or the zoom changed",
                view->error);
        else
            kept++;
    return kept < fit->count;
}

static double focal_length_doubt(const calo_camera_fit *fit)
{
    return fit->deviation[0] / fit->lens.camera.fx;
}

static calo_status check_determined(calo_context *ctx, const calo_camera_fit *fit)
{
    if (fit->median > worst_median * calo_half_diagonal(&fit->lens))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "no %s camera fits: the corners are %.1f px off; use a flat board with "
                         "true squares, one zoom setting, and --model auto",
                         calo_model_name(fit->lens.distortion.model), fit->error);
    if (calo_fit_tilt(fit) < least_tilt)
        return calo_fail(
            ctx, CALO_BAD_INPUT,
            "the boards are all parallel, which cannot determine the camera; add views "
            "with the board tilted by 20 to 45 degrees in different ways");
    if (!(focal_length_doubt(fit) < unknown_focal_length))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "these views cannot determine the camera; add some with the board closer, "
                         "and tilted by 20 to 45 degrees in different ways");
    return CALO_OK;
}

/* Reporting. */

static void report_view(calo_context *ctx, const calo_board_survey *survey,
                        const calo_photo_notes *photo, const calo_sighting *view)
{
    const int whole = survey->size.columns * survey->size.rows,
              used = view->board.count - view->strays;
    char part[64] = "";
    if (used < whole)
        calo_append(part, sizeof part, ", from %d of %d corners", used, whole);
    calo_report(ctx, CALO_NOTICE, "%s: %.2f px%s", calo_photo_name(photo), view->error, part);
}

/* How far from the picture's middle the boards reach, in half diagonals. */
static double coverage_of(const calo_camera_fit *fit)
{
    const calo_point middle = {(fit->lens.width - 1) / 2.0, (fit->lens.height - 1) / 2.0};
    double furthest = 0;
    for (const calo_sighting *view = fit->views; view < fit->views + fit->count; view++)
        for (int i = 0; i < view->board.count; i++) {
            const calo_point at = view->board.corners[i].at;
            furthest = fmax(furthest, hypot(at.x - middle.x, at.y - middle.y));
        }
    return furthest / calo_half_diagonal(&fit->lens);
}

static void report_fit(calo_context *ctx, const calo_board_survey *survey,
                       const calo_camera_fit *fit)
{
    for (int i = 0; i < fit->count; i++)
        report_view(ctx, survey, &survey->photos[i], &fit->views[i]);
    calo_report(ctx, CALO_NOTICE, "%d views fit the %s model to %.2f px", fit->count,
                calo_model_name(fit->lens.distortion.model), fit->error);
    const calo_camera *c = &fit->lens.camera;
    calo_report(ctx, CALO_DETAIL,
                "fx %.1f +- %.1f, fy %.1f +- %.1f, cx %.1f +- %.1f, cy %.1f +- %.1f", c->fx,
                fit->deviation[0], c->fy, fit->deviation[1], c->cx, fit->deviation[2], c->cy,
                fit->deviation[3]);
    if (focal_length_doubt(fit) > doubtful_focal_length)
        calo_report(
            ctx, CALO_NOTICE,
            "the focal length is uncertain by %.1f%%; add views with the board closer and more tilted",
            100 * focal_length_doubt(fit));
    if (coverage_of(fit) < least_coverage)
        calo_report(ctx, CALO_NOTICE,
                    "the boards reach only %.0f%% of the way to the picture's corners, and the "
                    "profile is a guess beyond; add views there",
                    100 * coverage_of(fit));
}

/* Most cameras repeat their make in their model. */
static void name_lens(const calo_shot *shot, calo_lens *lens)
{
    const bool repeats = strncasecmp(shot->model, shot->make, strcspn(shot->make, " ")) == 0;
    calo_append(lens->camera_name, sizeof lens->camera_name, "%s%s%s", repeats ? "" : shot->make,
                repeats || !shot->model[0] ? "" : " ", shot->model);
    calo_append(lens->name, sizeof lens->name, "%s", shot->lens);
    lens->focal_length = shot->focal_length;
}

/* Profiles get passed around, so the views are named without their folders. */
static calo_status write_profile(calo_context *ctx, const calo_board_survey *survey,
                                 const calo_camera_fit *fit, const calo_blob **text)
{
    CALO_SCOPED calo_view_error *views = calo_alloc(ctx, fit->count, sizeof *views);
    if (!views)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < fit->count; i++) {
        const char *path = calo_photo_name(&survey->photos[i]), *slash = strrchr(path, '/');
        views[i] = (calo_view_error){slash ? slash + 1 : path, fit->views[i].error};
    }
    calo_lens lens = fit->lens;
    lens.known = CALO_DISTORTION;
    name_lens(&survey->photos->shot, &lens);
    return calo_lens_to_json(ctx, &lens, &(calo_fit_errors){fit->error, views, fit->count}, text);
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_calibrate_params *params = untyped;
    return parse_board(ctx, params->board, &(calo_board_size){0});
}

static calo_status run(calo_context *ctx, calo_frames photos, const void *untyped,
                       calo_result *result)
{
    const calo_calibrate_params *params = untyped;
    calo_board_size size;
    CALO_TRY(parse_board(ctx, params->board, &size));
    calo_stage(ctx, "finding corners", 0.9);
    CALO_SCOPED calo_board_survey *survey = NULL;
    CALO_TRY(calo_survey_photos(ctx, photos, size, &survey));

    calo_stage(ctx, "fitting", 0.1);
    CALO_SCOPED calo_camera_fit fit = {0};
    CALO_TRY(fit_survey(ctx, survey, params->model, &fit));
    if (skip_misfits(ctx, &fit, survey))
        CALO_TRY(fit_survey(ctx, survey, params->model, &fit));
    CALO_TRY(check_determined(ctx, &fit));

    report_fit(ctx, survey, &fit);
    if (size.rows == 0)
        calo_estimated(result, "--board %dx%d", survey->size.columns, survey->size.rows);
    if (params->model == CALO_CALIBRATE_AUTO)
        calo_estimated(result, "--model %s", calo_model_name(fit.lens.distortion.model));
    return write_profile(ctx, survey, &fit, &result->text);
}

static const calo_choice models[] = {
    {"auto", CALO_CALIBRATE_AUTO, "brown, unless the lens is wide and fisheye suits it better"},
    {"brown", CALO_CALIBRATE_BROWN, "Brown-Conrady: three radial terms and two of decentring"},
    {"fisheye", CALO_CALIBRATE_FISHEYE, "Kannala-Brandt: four terms in the angle from the axis"},
    {0},
};

static const calo_param table[] = {
    {"board", CALO_PARAM_TEXT, AT(board), "auto", .unit = "COLUMNSxROWS",
     .help = "the inner corners: 9x6 for a board of 10 by 7 squares"},
    {"model", CALO_PARAM_CHOICE, AT(model), "auto", .choices = models, .unit = "NAME",
     .help = "of the distortion"},
    {0},
};

const calo_op calo_calibrate_op = {
    .name = "calibrate",
    .summary = "measure a lens from photographs of a chessboard",
    .input_label = "PHOTO",
    .description =
        "Writes a profile, in JSON, for 'calo undistort'. Take 10 to 20 photographs of a "
        "flat board at one zoom and focus, tilted in different ways, and reaching into "
        "the picture's corners. The frame may cut the board off. Each view's error is "
        "reported, and photographs that cannot serve are skipped.",
    .examples = "# measure a lens, then straighten what it took\n"
                "calo calibrate board/*.jpg --board 9x6 -o lens.json\n"
                "calo undistort trip/*.jpg --profile lens.json -o straight/\n"
                "# the five coefficients that OpenCV takes, on the terminal\n"
                "calo calibrate board/*.jpg --model brown\n",
    .arity = CALO_MANY_TO_ONE,
    .fetches = true,
    .text_extension = "json",
    .params = table,
    .params_size = sizeof(calo_calibrate_params),
    .check = check,
    .run = run,
};

calo_calibrate_params calo_calibrate_defaults(void)
{
    calo_calibrate_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_calibrate(calo_context *ctx, calo_frames photos,
                           const calo_calibrate_params *params, calo_result *result)
{
    return calo_run(ctx, &calo_calibrate_op, photos, params, result);
}
