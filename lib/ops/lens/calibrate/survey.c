#include "ops/lens/calibrate/survey.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "core/tiles.h"

/* A part of a board serves if it has this many corners, and this share of the whole. Less may be
 * some other pattern. */
static const int fewest_corners = 12;
static const double least_share = 0.25;

static void forget(calo_photo_notes *photo)
{
    calo_release(photo->name);
    calo_release(photo->board.corners);
    *photo = (calo_photo_notes){0};
}

static void forget_all(void *object)
{
    calo_board_survey *survey = object;
    for (int i = 0; i < survey->count; i++)
        forget(&survey->photos[i]);
}

void calo_survey_skip(calo_context *ctx, calo_board_survey *survey, int index, const char *reason,
                      ...)
{
    char text[256] = "";
    va_list arguments;
    va_start(arguments, reason);
    calo_vappend(text, sizeof text, reason, arguments);
    va_end(arguments);
    calo_photo_notes *photo = &survey->photos[index];
    calo_report(ctx, CALO_NOTICE, "%s: skipped: %s", calo_photo_name(photo), text);
    forget(photo);
    memmove(photo, photo + 1, (--survey->count - index) * sizeof *photo);
}

/* Looking at each photograph. */

typedef struct viewing {
    calo_frames frames;
    calo_board_survey *survey;
} viewing;

/* A camera that points down at a table turns its pictures at random, and a crop moves the lens's
 * axis, so the corners go back to where the sensor had them. */
static calo_status take_notes(calo_context *ctx, const viewing *job, int index)
{
    calo_photo_notes *notes = &job->survey->photos[index];
    CALO_SCOPED calo_image *photo = NULL;
    forget(notes);
    CALO_TRY(calo_frames_fetch(ctx, job->frames, index, &photo));
    CALO_TRY(CALO_DISPATCH(calo_find_board)(ctx, photo, job->survey->size, &notes->board));
    notes->origin = calo_origin_of(photo);
    notes->given_width = photo->width;
    notes->given_height = photo->height;
    for (int i = 0; i < notes->board.count; i++)
        notes->board.corners[i].at = calo_as_taken(&notes->origin, notes->board.corners[i].at);
    const calo_history history = calo_history_of(photo);
    notes->width = history.width;
    notes->height = history.height;
    notes->shot = photo->meta.shot;
    const char *name = calo_image_name(photo);
    return calo_blob_new(ctx, name, strlen(name), &notes->name);
}

static calo_status take_notes_task(calo_context *ctx, int index, void *data)
{
    const viewing *job = data;
    CALO_TRY(take_notes(ctx, job, index));
    calo_progress(ctx, (index + 1.0) / job->frames.count);
    return CALO_OK;
}

/* After a failure the rest go one at a time: memory may then suffice, and if it is a file that is
 * bad, the message is that of the first. */
static calo_status view_all(calo_context *ctx, viewing job)
{
    if (calo_tasks(ctx, job.frames.count, take_notes_task, &job) == CALO_CANCELLED)
        return CALO_CANCELLED;
    for (int i = 0; i < job.frames.count; i++)
        if (!job.survey->photos[i].name)
            CALO_TRY(take_notes_task(ctx, i, &job));
    return CALO_OK;
}

/* The board's size. */

static int votes_for(const calo_board_survey *survey, calo_board_size size)
{
    int votes = 0;
    for (int i = 0; i < survey->count; i++)
        votes += calo_board_size_equal(survey->photos[i].board.size, size);
    return votes;
}

static bool lies_within(calo_board_size part, calo_board_size whole)
{
    return part.columns <= whole.columns && part.rows <= whole.rows;
}

/* The largest that two photographs agree on, since the others may show a part; failing that, the
 * largest. Zero if there are no boards. */
static calo_board_size size_seen(const calo_board_survey *survey)
{
    calo_board_size best = {0};
    bool agreed = false;
    for (int i = 0; i < survey->count; i++) {
        const calo_board_size size = survey->photos[i].board.size;
        if (size.rows == 0 || calo_board_size_equal(size, best))
            continue;
        const bool twice = votes_for(survey, size) > 1;
        if (twice == agreed ? size.columns * size.rows > best.columns * best.rows : twice) {
            best = size;
            agreed = twice;
        }
    }
    return best;
}

static calo_status settle_size(calo_context *ctx, calo_board_survey *survey)
{
    const calo_board_size seen = size_seen(survey), wanted = survey->size;
    if (seen.rows == 0)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "no chessboard is in %s; it needs at least 4 squares each way",
                         survey->count > 1 ? "any photograph" : calo_photo_name(survey->photos));
    if (wanted.rows == 0) {
        survey->size = seen;
        return CALO_OK;
    }
    const int votes = votes_for(survey, wanted);
    if (votes > 0 && (lies_within(seen, wanted) || votes >= votes_for(survey, seen)))
        return CALO_OK;
    const bool squares = wanted.columns == seen.columns + 1 && wanted.rows == seen.rows + 1;
    return calo_fail(ctx, CALO_BAD_INPUT,
                     "the board has %dx%d inner corners, not %dx%d%s; give --board %dx%d",
                     seen.columns, seen.rows, wanted.columns, wanted.rows,
                     squares ? ", which counts its squares" : "", seen.columns, seen.rows);
}

static void skip_other_boards(calo_context *ctx, calo_board_survey *survey)
{
    const int whole = survey->size.columns * survey->size.rows;
    const double enough = fmin(whole, fmax(fewest_corners, least_share * whole));
    for (int i = 0; i < survey->count;) {
        const calo_board board = survey->photos[i].board;
        if (board.count == 0)
            calo_survey_skip(ctx, survey, i, "no board was found");
        else if (!lies_within(board.size, survey->size))
            calo_survey_skip(ctx, survey, i, "its board has %dx%d inner corners, not %dx%d",
                             board.size.columns, board.size.rows, survey->size.columns,
                             survey->size.rows);
        else if (board.count < enough)
            calo_survey_skip(ctx, survey, i, "only %d of the board's %d corners show", board.count,
                             whole);
        else
            i++;
    }
}

/* Views that were made, not taken. */

static bool has_corner_at(const calo_board *board, calo_point at)
{
    const double near = 1; /* pixels */
    for (int i = 0; i < board->count; i++)
        if (hypot(board->corners[i].at.x - at.x, board->corners[i].at.y - at.y) < near)
            return true;
    return false;
}

/* Whether some pictures have a history, and it takes every board back to one place. */
static bool are_warps_of_one(const calo_board_survey *survey)
{
    const calo_photo_notes *const end = survey->photos + survey->count;
    const calo_board *fullest = &survey->photos->board;
    bool warped = false;
    for (const calo_photo_notes *photo = survey->photos; photo < end; photo++) {
        warped |= !calo_homography_is_identity(&photo->origin.map);
        fullest = photo->board.count > fullest->count ? &photo->board : fullest;
    }
    for (const calo_photo_notes *photo = survey->photos; warped && photo < end; photo++) {
        int shared = 0;
        for (int i = 0; i < photo->board.count; i++)
            shared += has_corner_at(fullest, photo->board.corners[i].at);
        if (2 * shared <= photo->board.count)
            return false;
    }
    return warped && survey->count > 1;
}

static void take_as_given(calo_context *ctx, calo_board_survey *survey)
{
    calo_report(ctx, CALO_NOTICE,
                "all the views are warps of one picture, so the profile describes the warps and "
                "not a lens");
    for (calo_photo_notes *photo = survey->photos; photo < survey->photos + survey->count;
         photo++) {
        photo->width = photo->given_width;
        photo->height = photo->given_height;
        for (int i = 0; i < photo->board.count; i++)
            photo->board.corners[i].at =
                calo_from_taken(&photo->origin, photo->board.corners[i].at);
    }
}

/* The camera's settings. */

static bool same_size(const calo_photo_notes *a, const calo_photo_notes *b)
{
    return a->width == b->width && a->height == b->height;
}

/* One that is not recorded may be any. */
static bool same_zoom(const calo_photo_notes *a, const calo_photo_notes *b)
{
    const double x = a->shot.focal_length, y = b->shot.focal_length;
    return x == 0 || y == 0 || fabs(x - y) <= 0.01 * x;
}

static int commonest_settings(const calo_board_survey *survey)
{
    const calo_photo_notes *photos = survey->photos;
    int best = 0, most = 0;
    for (int i = 0; i < survey->count && 2 * most <= survey->count; i++) {
        int alike = 0;
        for (int j = 0; j < survey->count; j++)
            alike += same_size(&photos[i], &photos[j]) &&
                     photos[i].shot.focal_length == photos[j].shot.focal_length;
        if (alike > most) {
            most = alike;
            best = i;
        }
    }
    return best;
}

static void skip_other_settings(calo_context *ctx, calo_board_survey *survey)
{
    const calo_photo_notes usual = survey->photos[commonest_settings(survey)];
    for (int i = 0; i < survey->count;) {
        const calo_photo_notes *photo = &survey->photos[i];
        if (!same_size(photo, &usual))
            calo_survey_skip(ctx, survey, i, "it is %dx%d, and most are %dx%d", photo->width,
                             photo->height, usual.width, usual.height);
        else if (!same_zoom(photo, &usual))
            calo_survey_skip(ctx, survey, i, "it was taken at %g mm, and most at %g mm",
                             photo->shot.focal_length, usual.shot.focal_length);
        else
            i++;
    }
}

calo_status calo_survey_photos(calo_context *ctx, calo_frames photos, calo_board_size wanted,
                               calo_board_survey **survey)
{
    CALO_SCOPED calo_board_survey *made =
        calo_alloc_object(ctx, sizeof *made + photos.count * sizeof *made->photos, forget_all);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->size = wanted;
    made->count = photos.count;
    CALO_TRY(view_all(ctx, (viewing){photos, made}));
    CALO_TRY(settle_size(ctx, made));
    skip_other_boards(ctx, made);
    if (are_warps_of_one(made))
        take_as_given(ctx, made);
    skip_other_settings(ctx, made);
    *survey = CALO_TAKE(made);
    return CALO_OK;
}
