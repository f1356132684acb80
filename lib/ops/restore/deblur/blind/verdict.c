/* Whether a kernel helps. A sharp picture gathers its contrast in few edges, so the sum of its
 * gradients is small beside the root of the sum of their squares: the measure of Krishnan, Tay and
 * Fergus, "Blind deconvolution using a normalized sparsity measure", 2011. It is taken on stored
 * values, where ringing in the shadows counts as much as it shows. */
#include "core/simd.h"
#include "ops/restore/deblur/blind/parts.h"

/* Tuned on photographs that were blurred by random trails. */
static const float SLACK = 0.05f;
static const double MOST_GROWTH = 3; /* of the sum: beyond it, the edges were made up */

typedef struct verdict_job {
    calo_windows *windows;
    const calo_curve *curve;
    calo_plane kernel;
} verdict_job;

enum {
    SUM,
    SQUARES,
    BELOW_BLACK,
    SUMS
};

static void clutter_tile(calo_tile *tile, const void *data)
{
    const verdict_job *job = data;
    calo_window *window = &job->windows->window[tile->index];
    const calo_plane picture =
        calo_latent_picture(tile, job->windows->plan, window, job->kernel, SLACK);
    const calo_plane below = calo_tile_plane(tile, picture.width, picture.height);
    CALO_EACH_VECTOR (x, y, picture) {
        const vf light = window->level + window->contrast * vf_at(picture, x, y);
        vf_put(picture, x, y, vf_at_least(light, 0));
        vf_put(below, x, y, vf_at_least(-light, 0));
    }
    calo_plane_encode(picture, job->curve);
    calo_plane_encode(below, job->curve);
    for (int y = 0; y + 1 < picture.height; y++) {
        vf sum = {0}, squares = {0}, black = {0};
        calo_row(picture, y)[picture.width] = 0;
        for (int x = 0; x < picture.width; x += VF_LANES) {
            const vf across = vf_at(picture, x + 1, y) - vf_at(picture, x, y);
            const vf down = vf_at(picture, x, y + 1) - vf_at(picture, x, y);
            const vf square =
                vf_keep(vf_at(window->trust, x, y) > 0.5f, across * across + down * down);
            sum += vf_sqrt(square);
            squares += square;
            black += vf_at(window->trust, x, y) * vf_at(below, x, y);
        }
        tile->sums[SUM] += vf_sum(sum);
        tile->sums[SQUARES] += vf_sum(squares);
        tile->sums[BELOW_BLACK] += vf_sum(black);
    }
}

static calo_status measure(calo_context *ctx, const verdict_job *job, double sums[SUMS])
{
    return calo_tiles(ctx,
                      &(calo_job){1, job->windows->count, clutter_tile, job, 1, 1, sums, SUMS});
}

calo_status calo_judge_kernel(calo_context *ctx, const calo_subject *subject, double step,
                              calo_plane kernel, calo_verdict *verdict)
{
    CALO_SCOPED calo_windows *windows = NULL;
    CALO_TRY(
        calo_windows_choose(ctx, subject, step, calo_maxi(kernel.width, kernel.height), &windows));
    CALO_SCOPED calo_plane point = {0};
    CALO_TRY(calo_trail_point(ctx, &point));
    const calo_curve *curve = &subject->image->space.curve;
    double before[SUMS], after[SUMS];
    CALO_TRY(measure(ctx, &(verdict_job){windows, curve, point}, before));
    CALO_TRY(measure(ctx, &(verdict_job){windows, curve, kernel}, after));
    const double growth = after[SUM] / before[SUM];
    *verdict = (calo_verdict){1, 0};
    if (growth < MOST_GROWTH && after[SQUARES] > 0)
        *verdict = (calo_verdict){(float)(growth * sqrt(before[SQUARES] / after[SQUARES])),
                                  (float)(after[BELOW_BLACK] / after[SUM])};
    return CALO_OK;
}
