/* Tone curves through points: Fritsch and Butland, "A method for constructing local monotone
 * piecewise cubic interpolants", 1984. Between two points the curve never turns back. */
#include <stdlib.h>

#include "math/sort.h"
#include "ops/tone/adjust/adjustment.h"

typedef struct knot {
    double x, y, slope; /* x is first, for sorting */
} knot;

typedef struct spline {
    int count;
    knot knots[CALO_MAX_NUMBERS / 2 + 2];
} spline;

static double secant(const knot *from)
{
    return (from[1].y - from->y) / (from[1].x - from->x);
}

/* A harmonic mean of the secants on both sides, or level at a turn. */
static double inner_slope(const knot *at)
{
    const double before = secant(at - 1), after = secant(at);
    const double share = (1 + (at[1].x - at->x) / (at[1].x - at[-1].x)) / 3;
    return before * after > 0 ? 1 / (share / before + (1 - share) / after) : 0;
}

/* The curve ends without a bend. This lies between 0 and 1.5 secants, so it stays monotone. */
static double end_slope(double chord, double neighbour)
{
    return 1.5 * chord - 0.5 * neighbour;
}

static void set_slopes(spline *curve)
{
    knot *first = curve->knots, *last = first + curve->count - 1;
    first->slope = last->slope = secant(first);
    for (knot *at = first + 1; at < last; at++)
        at->slope = inner_slope(at);
    first->slope = end_slope(secant(first), first[1].slope);
    last->slope = end_slope(secant(last - 1), last[-1].slope);
}

/* Black and white stay, unless a point says otherwise. */
static calo_status spline_through(calo_context *ctx, const char *option, const calo_numbers *points,
                                  spline *curve)
{
    if (points->count % 2)
        return calo_fail(ctx, CALO_BAD_USAGE, "--%s takes pairs of X,Y, not %d numbers", option,
                         points->count);
    bool has_end[2] = {false, false};
    curve->count = 0;
    for (int i = 0; i < points->count; i += 2) {
        curve->knots[curve->count++] = (knot){points->values[i], points->values[i + 1]};
        for (int end = 0; end < 2; end++)
            has_end[end] |= points->values[i] == end;
    }
    for (int end = 0; end < 2; end++)
        if (!has_end[end])
            curve->knots[curve->count++] = (knot){end, end};
    qsort(curve->knots, curve->count, sizeof(knot), calo_compare_doubles);
    for (int i = 1; i < curve->count; i++)
        if (curve->knots[i].x - curve->knots[i - 1].x < 1e-9)
            return calo_fail(ctx, CALO_BAD_USAGE, "--%s has two points at X = %g; leave one out",
                             option, curve->knots[i].x);
    set_slopes(curve);
    return CALO_OK;
}

static double spline_at(const spline *curve, double x)
{
    const knot *from = curve->knots;
    while (from + 2 < curve->knots + curve->count && x > from[1].x)
        from++;
    const double width = from[1].x - from->x, t = (x - from->x) / width, rise = from[1].y - from->y;
    const double early = from->slope * width - rise, late = rise - from[1].slope * width;
    return from->y + t * (rise + (1 - t) * ((1 - t) * early + t * late));
}

static const char *const options[3] = {"curve-red", "curve-green", "curve-blue"};

calo_status calo_check_curves(calo_context *ctx, const calo_adjust_params *params)
{
    spline curve;
    for (int c = 0; c < 3; c++)
        CALO_TRY(spline_through(ctx, options[c], &params->curves[c], &curve));
    return spline_through(ctx, "curve", &params->curve, &curve);
}

calo_status calo_tabulate_curves(calo_context *ctx, calo_adjustment *plan)
{
    spline common, own;
    CALO_TRY(spline_through(ctx, "curve", &plan->params.curve, &common));
    for (int c = 0; c < 3; c++) {
        CALO_TRY(spline_through(ctx, options[c], &plan->params.curves[c], &own));
        for (int i = 0; i <= CALO_TONE_STEPS; i++)
            plan->curves[c][i] =
                (float)spline_at(&own, spline_at(&common, (double)i / CALO_TONE_STEPS));
    }
    return CALO_OK;
}
