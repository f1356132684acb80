/* What blurred a picture, if anything did. Crisp edges end the search at once. Otherwise a shake is
 * looked for, and kept if it makes the picture cleaner and has left its imprint all over. If it
 * fits only in places, nothing is done. Failing a shake, mildly soft edges are put down to the
 * lens. */
#include "ops/restore/deblur/blind/blind.h"

#include "math/kernel.h"
#include "ops/restore/deblur/blind/parts.h"

/* All tuned on photographs that were sharp, soft, soft with a defocused background, or shaken. */

/* Of calo_survey_softness, in square pixels. */
static const float crisp_softness = 0.25f, mild_softness = 9;
static const float most_clutter = 0.85f;
/* Of a verdict that convinces. The gap is its local clutter less its clutter. */
static const float most_local = 0.84f, most_gap = 0.085f, most_ringing = 0.12f,
                   most_undershoot = 0.3f;
/* A kernel's support is its imprint, less a toll on its roundness. It needs little if it cleans the
 * picture evenly, and much if not. */
static const float usual_roundness = 0.5f, imprint_per_roundness = 0.67f;
static const float least_support = -0.1f, ample_support = 0.2f;
static const float least_troughs = 0.025f; /* stripes have less */
/* A rounder kernel is one soft lens. A subject and a background mix to a peak with a skirt. */
static const float lens_roundness = 0.85f;
/* How much less clutter stored values must leave to be preferred to light. */
static const float stored_handicap = 0.005f;
/* A defocused background gives a round, filled kernel, far wider than the subject's edges. */
static const float round_from = 0.3f, filled_from = 0.25f, far_wider = 4;
static const float least_spread = 3; /* square pixels; a filled kernel with less is softness */
/* A kernel this full leaves no crisp trace of itself, so it must be about as wide as the edges. */
static const float solid_from = 0.5f, wider = 2;

enum {
    LEAST_SIDE = 48, /* of a picture with enough edges to go by */
    SIDE_OVER_SHAKE = 3,
    SHORTEST_SHAKE = 5,
    LONGEST_SHAKE = 300,
};

typedef struct search {
    const calo_edge_survey *survey;
    calo_spread softness;
    int longest;
    bool certain; /* the user says that there is a shake */
} search;

typedef struct suspect {
    calo_plane kernel;    /* first, for CALO_SCOPED */
    calo_verdict verdict; /* its clutter is infinite if the kernel is not plausible */
    bool on_stored;       /* it was found on stored values, not on light */
} suspect;

static bool is_point(calo_plane kernel)
{
    return kernel.width == 1 && kernel.height == 1;
}

static bool is_plausible(const search *s, calo_plane kernel)
{
    const float fill = calo_trail_fill(kernel);
    if (s->certain || fill < filled_from)
        return true;
    const calo_spread spread = calo_trail_spread(kernel);
    const float major = calo_spread_major(spread);
    const float softness = calo_spread_major(s->softness);
    if (major <= least_spread)
        return false;
    if (fill > solid_from)
        return major < wider * softness;
    return calo_spread_minor(spread) < round_from * major || major < far_wider * softness;
}

static calo_status try_shake(calo_context *ctx, const search *s, const calo_image *image,
                             suspect *found)
{
    CALO_SCOPED calo_subject subject = {0};
    CALO_TRY(calo_subject_new(ctx, image, s->survey, &subject));
    CALO_TRY(calo_find_shake(ctx, &subject, s->longest, s->certain, &found->kernel));
    found->verdict.clutter = INFINITY;
    if (is_point(found->kernel) || !is_plausible(s, found->kernel))
        return CALO_OK;
    return calo_judge_kernel(ctx, &subject, 1, found->kernel, &found->verdict);
}

static void swap(suspect *best, suspect *other)
{
    const suspect old = *best;
    *best = *other;
    *other = old;
}

/* The wrong curve digs black holes beside bright edges, and those pass for edges themselves. */
static float misfit(calo_verdict verdict)
{
    return verdict.clutter * (1 + verdict.undershoot);
}

/* Blur mixes light. But a picture's curve is seldom the camera's, and a blur may have been added to
 * its stored values, so these are tried too. */
static calo_status try_both_curves(calo_context *ctx, const search *s, const calo_image *image,
                                   suspect *best)
{
    CALO_TRY(try_shake(ctx, s, image, best));
    if (calo_curve_is_linear(&image->space.curve) || isinf(best->verdict.clutter))
        return CALO_OK;
    CALO_SCOPED calo_image *stored = NULL;
    CALO_TRY(calo_image_share(ctx, image, &stored));
    calo_image_set_curve(stored, calo_curve_gamma(1));
    CALO_SCOPED suspect other = {.on_stored = true};
    CALO_TRY(try_shake(ctx, s, stored, &other));
    if (misfit(other.verdict) + stored_handicap < misfit(best->verdict) &&
        (s->certain || other.verdict.clutter < most_clutter))
        swap(best, &other);
    return CALO_OK;
}

static calo_status likeliest_shake(calo_context *ctx, search s, const calo_image *image,
                                   suspect *best)
{
    calo_stage(ctx, "looking for a shake", 0.4);
    CALO_TRY(try_both_curves(ctx, &s, image, best));
    const int reach = calo_maxi(best->kernel.width, best->kernel.height);
    if (best->verdict.clutter < most_clutter || 2 * reach <= s.longest ||
        reach / 2 < SHORTEST_SHAKE)
        return CALO_OK;
    /* A pattern that repeats has passed for a long kernel. */
    CALO_SCOPED suspect shorter = {0};
    s.longest = reach / 2;
    CALO_TRY(try_shake(ctx, &s, image, &shorter));
    if (shorter.verdict.clutter < best->verdict.clutter)
        swap(best, &shorter);
    return CALO_OK;
}

/* A true shake cleans every part of the picture about as much as the whole, unless some parts are
 * out of focus too. */
static bool cleans_evenly(calo_verdict verdict)
{
    return verdict.local < most_local && verdict.local - verdict.clutter < most_gap &&
           verdict.ringing < most_ringing;
}

typedef enum ruling {
    NOT_SHAKEN,
    DOUBTFUL,
    SHAKEN,
} ruling;

/* Any kernel that sharpens lessens the clutter, so that alone proves no shake. The rounder a kernel
 * is, the more it is like a soft lens or a defocused background, and the plainer its imprint must
 * be. */
static calo_status rule_on(calo_context *ctx, const search *s, const calo_image *image,
                           const suspect *best, ruling *outcome)
{
    const calo_verdict verdict = best->verdict;
    *outcome = verdict.clutter < most_clutter ? DOUBTFUL : NOT_SHAKEN;
    if (*outcome == NOT_SHAKEN || verdict.undershoot >= most_undershoot)
        return CALO_OK;
    CALO_SCOPED calo_image *seen = NULL;
    CALO_TRY(calo_image_share(ctx, image, &seen));
    if (best->on_stored)
        calo_image_set_curve(seen, calo_curve_gamma(1));
    calo_imprint imprint;
    CALO_TRY(calo_measure_imprint(ctx, seen, s->survey, best->kernel, &imprint));
    const float roundness = calo_trail_roundness(best->kernel);
    const float support = imprint.weakest - imprint_per_roundness * (roundness - usual_roundness);
    const float needed = cleans_evenly(verdict) ? least_support : ample_support;
    if (support > needed && imprint.troughs > least_troughs)
        *outcome = SHAKEN;
    else if (cleans_evenly(verdict) && roundness > lens_roundness)
        *outcome = NOT_SHAKEN;
    return CALO_OK;
}

/* Leaves `kernel` alone unless there is a shake to undo. */
static calo_status look_for_shake(calo_context *ctx, const search *s, calo_found_blur *found,
                                  calo_plane *kernel)
{
    CALO_SCOPED suspect best = {0};
    CALO_TRY(likeliest_shake(ctx, *s, found->image, &best));
    ruling outcome = is_point(best.kernel) ? NOT_SHAKEN : SHAKEN;
    if (!s->certain)
        CALO_TRY(rule_on(ctx, s, found->image, &best, &outcome));
    found->doubtful = outcome == DOUBTFUL;
    if (outcome != SHAKEN)
        return CALO_OK;
    if (best.on_stored)
        calo_image_set_curve(found->image, calo_curve_gamma(1));
    found->cause = CALO_DEBLUR_SHAKE;
    *kernel = best.kernel;
    best.kernel.storage = NULL;
    return CALO_OK;
}

/* A Gaussian with this covariance, once its axes are made at least as wide as a point. */
static calo_status draw_gaussian(calo_context *ctx, calo_spread spread, calo_plane *kernel)
{
    const float point = 0.1f, major = calo_maxf(calo_spread_major(spread), point);
    const float minor = calo_maxf(calo_spread_minor(spread), point);
    const float angle = atan2f(2 * spread.xy, spread.xx - spread.yy) / 2;
    const int radius = (int)ceilf(3 * sqrtf(major));
    CALO_SCOPED calo_plane weights = {0};
    CALO_TRY(calo_plane_new(ctx, 2 * radius + 1, 2 * radius + 1, &weights));
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++) {
            const float along = (float)x * cosf(angle) + (float)y * sinf(angle);
            const float athwart = (float)y * cosf(angle) - (float)x * sinf(angle);
            calo_row(weights, y + radius)[x + radius] =
                expf(-(along * along / major + athwart * athwart / minor) / 2);
        }
    return calo_kernel_tidy(ctx, weights, kernel);
}

static int longest_shake(const calo_image *image, double wanted)
{
    const int side = calo_mini(image->width, image->height);
    return isnan(wanted) ? calo_mini(side / SIDE_OVER_SHAKE, LONGEST_SHAKE)
                         : calo_mini(side / 2, (int)wanted);
}

calo_status calo_find_blur(calo_context *ctx, const calo_image *image,
                           const calo_deblur_params *params, calo_found_blur *found,
                           calo_plane *kernel)
{
    CALO_TRY(calo_image_share(ctx, image, &found->image));
    found->cause = CALO_DEBLUR_ANY;
    if (calo_mini(image->width, image->height) < LEAST_SIDE)
        return calo_trail_point(ctx, kernel);
    calo_stage(ctx, "surveying the edges", 0.03);
    CALO_SCOPED calo_edge_survey survey = {0};
    CALO_TRY(calo_survey_edges(ctx, image, &survey));
    const search s = {&survey, calo_survey_softness(&survey),
                      longest_shake(image, params->max_shake), params->cause == CALO_DEBLUR_SHAKE};
    const float softness = calo_spread_major(s.softness);

    if (s.certain || (params->cause == CALO_DEBLUR_ANY && softness > crisp_softness))
        CALO_TRY(look_for_shake(ctx, &s, found, kernel));
    if (found->cause == CALO_DEBLUR_SHAKE)
        return CALO_OK;
    if (s.certain || found->doubtful || softness <= crisp_softness || softness > mild_softness)
        return calo_trail_point(ctx, kernel);
    found->cause = CALO_DEBLUR_SOFTNESS;
    return draw_gaussian(ctx, s.softness, kernel);
}
