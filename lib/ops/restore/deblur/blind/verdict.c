/* Whether a kernel helps. A sharp picture gathers its contrast in few edges, so the sum of its
 * gradients is small beside the root of the sum of their squares: the measure of Krishnan, Tay and
 * Fergus, "Blind deconvolution using a normalized sparsity measure", 2011. It is taken on stored
 * values, where ringing in the shadows counts as much as it shows.
 *
 * A kernel that is too wide for a small subject makes it ring, which also gathers the contrast in
 * few places. So the measure is taken cell by cell as well, where that gains nothing. */
#include "core/simd.h"
#include "ops/restore/deblur/blind/parts.h"

/* Tuned on photographs that were blurred by random trails. */
static const float judging_slack = 0.05f;
static const double most_growth = 3;   /* of the sum: beyond it, the edges were made up */
static const double no_cleaner = 0.95; /* a cell's clutter */

typedef struct verdict_job {
    calo_windows *windows;
    const calo_curve *curve;
    calo_plane point, kernel;
} verdict_job;

enum {
    SUM_BEFORE,
    SQUARES_BEFORE,
    SUM_AFTER,
    SQUARES_AFTER,
    LOCAL,   /* each cell's clutter times its sum before */
    RINGING, /* the squares after, in cells that are no cleaner */
    BELOW_BLACK,
    SUMS
};

typedef struct gradients {
    double sum, squares;
} gradients;

static double clutter_of(gradients before, gradients after)
{
    if (!(before.sum > 0 && after.squares > 0))
        return 1;
    return after.sum / before.sum * sqrt(before.squares / after.squares);
}

/* The stored values that a kernel gives. Adds what was below black to `lost`. */
static calo_plane restored(calo_tile *tile, const verdict_job *job, calo_plane kernel, double *lost)
{
    calo_window *window = &job->windows->window[tile->index];
    const calo_plane picture =
        calo_latent_picture(tile, job->windows->plan, window, kernel, judging_slack);
    const calo_plane below = calo_tile_plane(tile, picture.width, picture.height);
    CALO_EACH_VECTOR (x, y, picture) {
        const vf light = window->level + window->contrast * vf_at(picture, x, y);
        vf_put(picture, x, y, vf_at_least(light, 0));
        vf_put(below, x, y, vf_at_least(-light, 0));
    }
    calo_plane_encode(picture, job->curve);
    calo_plane_encode(below, job->curve);
    vf black = {0};
    CALO_EACH_VECTOR (x, y, below)
        black += vf_at(window->trust, x, y) * vf_at(below, x, y);
    *lost += vf_sum(black);
    return picture;
}

/* A window's last column is in its gap, so the padding beside it is never trusted. */
static gradients gradients_in(calo_plane picture, calo_plane trust, calo_rect cell)
{
    picture = calo_plane_crop(picture, cell);
    trust = calo_plane_crop(trust, cell);
    vf sum = {0}, squares = {0};
    CALO_EACH_VECTOR (x, y, cell) {
        const vf across = vf_at(picture, x + 1, y) - vf_at(picture, x, y);
        const vf down = vf_at(picture, x, y + 1) - vf_at(picture, x, y);
        const vf square = vf_keep(vf_at(trust, x, y) > 0.5f, across * across + down * down);
        sum += vf_sqrt(square);
        squares += square;
    }
    return (gradients){vf_sum(sum), vf_sum(squares)};
}

static void clutter_tile(calo_tile *tile, const void *data)
{
    const verdict_job *job = data;
    const calo_plane trust = job->windows->window[tile->index].trust;
    const calo_plane plain = restored(tile, job, job->point, &(double){0});
    const calo_plane sharp = restored(tile, job, job->kernel, &tile->sums[BELOW_BLACK]);
    for (int y = 0; y + 1 < trust.height; y += CALO_CELL)
        for (int x = 0; x < trust.width; x += CALO_CELL) {
            const calo_rect cell = calo_rect_clip((calo_rect){x, y, CALO_CELL, CALO_CELL},
                                                  trust.width, trust.height - 1);
            const gradients before = gradients_in(plain, trust, cell);
            const gradients after = gradients_in(sharp, trust, cell);
            tile->sums[SUM_BEFORE] += before.sum;
            tile->sums[SQUARES_BEFORE] += before.squares;
            tile->sums[SUM_AFTER] += after.sum;
            tile->sums[SQUARES_AFTER] += after.squares;
            const double clutter = clutter_of(before, after);
            tile->sums[LOCAL] += before.sum * clutter;
            tile->sums[RINGING] += clutter > no_cleaner ? after.squares : 0;
        }
}

calo_status calo_judge_kernel(calo_context *ctx, const calo_subject *subject, double step,
                              calo_plane kernel, calo_verdict *verdict)
{
    CALO_SCOPED calo_windows *windows = NULL;
    CALO_TRY(
        calo_windows_choose(ctx, subject, step, calo_maxi(kernel.width, kernel.height), &windows));
    CALO_SCOPED calo_plane point = {0};
    CALO_TRY(calo_trail_point(ctx, &point));
    const verdict_job job = {windows, &subject->image->space.curve, point, kernel};
    double sums[SUMS];
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, windows->count, clutter_tile, &job, 1, 1, sums, SUMS}));
    const gradients before = {sums[SUM_BEFORE], sums[SQUARES_BEFORE]};
    const gradients after = {sums[SUM_AFTER], sums[SQUARES_AFTER]};
    *verdict = (calo_verdict){.clutter = 1, .local = 1};
    if (after.sum > 0 && after.sum < most_growth * before.sum)
        *verdict = (calo_verdict){
            (float)clutter_of(before, after), (float)(sums[LOCAL] / before.sum),
            (float)(sums[RINGING] / after.squares), (float)(sums[BELOW_BLACK] / after.sum)};
    return CALO_OK;
}
