/* The whole fit: a guess, refinement that heeds stray corners less and less, and then the removal
 * of terms that the boards do not bear out. */
#include "ops/lens/calibrate/fit.h"

#include "math/sort.h"

#include <math.h>
#include <stdlib.h>

/* In median errors. Gaussian noise hardly ever reaches the first, and never the second. */
static const double half_weight_at = 5, stray_from = 10;

/* Pixels. No corner is placed better than this, so no error this small marks one as bad. */
static const double least_median = 0.02;

/* In standard errors: what a coefficient must reach to be kept. */
static const double significant = 3;

static double median_of(float *values, int count)
{
    qsort(values, count, sizeof *values, calo_compare_floats);
    return values[count / 2];
}

/* Sets the errors of the fit and its views. `errors` has room for every corner's. */
static void measure(calo_camera_fit *fit, float *errors)
{
    int total = 0, kept = 0;
    double sum = 0, squares = 0;
    for (calo_sighting *view = fit->views; view < fit->views + fit->count; view++) {
        const calo_board *board = &view->board;
        float *own = errors + total;
        for (int i = 0; i < board->count; i++) {
            /* A fit that has failed must still have errors that can be compared. */
            own[i] = (float)fmin(calo_corner_error(&fit->lens, &view->pose, &board->corners[i]),
                                 CALO_MAX_SIDE);
            sum += own[i];
        }
        view->median = median_of(own, board->count);
        double own_squares = 0;
        int sound = 0;
        for (; sound < board->count && own[sound] <= stray_from * fmax(view->median, least_median);
             sound++)
            own_squares += (double)own[sound] * own[sound];
        view->strays = board->count - sound;
        view->error = sqrt(own_squares / sound);
        total += board->count;
        kept += sound;
        squares += own_squares;
    }
    fit->error = sqrt(squares / kept);
    fit->mean = sum / total;
    fit->median = fmax(median_of(errors, total), least_median);
}

static calo_status refine(calo_context *ctx, calo_camera_fit *fit, float *errors)
{
    CALO_TRY(calo_fit_refine(ctx, half_weight_at * fit->median, fit));
    measure(fit, errors);
    return CALO_OK;
}

/* High powers of the radius that only fit noise would swing wildly beyond the boards, towards the
 * picture's corners. So they are dropped, from the highest down, until one is needed. */
static calo_status simplify(calo_context *ctx, calo_camera_fit *fit, float *errors)
{
    const bool brown = fit->lens.distortion.model == CALO_LENS_BROWN;
    for (const int *k = brown ? (const int[]){4, 1, 0} : (const int[]){3, 2, 1, 0}; *k; k++) {
        double *coefficient = &fit->lens.distortion.k[*k];
        if (fabs(*coefficient) >= significant * fit->deviation[CALO_FIRST_COEFFICIENT + *k])
            break;
        *coefficient = 0;
        fit->held |= 1u << (CALO_FIRST_COEFFICIENT + *k);
        CALO_TRY(refine(ctx, fit, errors));
    }
    return CALO_OK;
}

calo_status calo_fit_camera(calo_context *ctx, const calo_board *boards, int count,
                            calo_lens_model model, calo_camera_fit *fit)
{
    size_t corners = 0;
    for (int i = 0; i < count; i++)
        corners += boards[i].count;
    CALO_SCOPED float *errors = calo_alloc(ctx, corners, sizeof *errors);
    fit->views = calo_alloc_zeroed(ctx, count, sizeof *fit->views);
    if (!errors || !fit->views)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < count; i++)
        fit->views[i].board = boards[i];
    fit->count = count;
    fit->lens.distortion.model = model;
    fit->held = ~0u << (CALO_FIRST_COEFFICIENT + calo_model_size(model));

    calo_fit_guess(fit);
    measure(fit, errors);
    const int most_rounds = 5;
    const double worth_another = 0.7; /* a round that shrinks the errors to this share */
    double before = INFINITY;
    for (int round = 0; round < most_rounds && fit->median < worth_another * before; round++) {
        before = fit->median;
        CALO_TRY(refine(ctx, fit, errors));
    }
    return simplify(ctx, fit, errors);
}

double calo_fit_tilt(const calo_camera_fit *fit)
{
    double first[3], other[3], cosine = 1;
    calo_cross3(fit->views[0].pose.across, fit->views[0].pose.down, first);
    for (int i = 1; i < fit->count; i++) {
        calo_cross3(fit->views[i].pose.across, fit->views[i].pose.down, other);
        cosine = fmin(cosine, fabs(calo_dot3(first, other)));
    }
    return acos(cosine);
}
