/* The response and the exposures, from what is stated about the frames and from what they show. */
#include <math.h>
#include <stdlib.h>

#include "math/sort.h"
#include "ops/hdr/bracket/matches.h"

/* In stops: frames closer than this say nothing about the response; a stated gap this near to the
 * measured one stands; and a gap that nothing tells is taken to be the usual one. */
static const double least_spread = 0.3, near_enough = 0.03, usual_gap = 2;

/* Each frame's exposure as `times` or else its EXIF states it. False if one is unknown. */
static bool stated_stops(const calo_bracket *bracket, const calo_numbers *times, double *stops)
{
    /* Aperture and ISO count only if every frame has them. */
    bool timed = true, apertures = true, speeds = true;
    for (int i = 0; i < bracket->count; i++) {
        const calo_shot *shot = &bracket->frame[i].image->meta.shot;
        timed &= shot->seconds > 0;
        apertures &= shot->f_number > 0;
        speeds &= shot->iso > 0;
    }
    for (int i = 0; i < bracket->count; i++) {
        const calo_shot *shot = &bracket->frame[i].image->meta.shot;
        if (times->count > 0)
            stops[i] = log2(times->values[bracket->frame[i].input]);
        else if (timed)
            stops[i] = log2(shot->seconds) - (apertures ? 2 * log2(shot->f_number) : 0) +
                       (speeds ? log2(shot->iso / 100) : 0);
    }
    return times->count > 0 || timed;
}

static double total(const calo_matches *matches, const calo_gaps *gaps)
{
    double sum = 0;
    for (int pair = 0; pair < matches->pairs; pair++)
        sum += matches->linked[pair] ? gaps->stops[pair] : 0;
    return sum;
}

/* The factor that brings most of the measured gaps to the stated ones; between two, the one nearer
 * to 1. It is 0 if no camera's curve could be that far from the frames' own. */
static double agreeing_scale(const calo_matches *matches, const calo_gaps *measured,
                             const calo_gaps *stated)
{
    double ratios[CALO_MAX_NUMBERS];
    int count = 0;
    for (int pair = 0; pair < matches->pairs; pair++)
        if (matches->linked[pair] && measured->stops[pair] > least_spread / matches->pairs)
            ratios[count++] = stated->stops[pair] / measured->stops[pair];
    if (count % 2 == 0)
        ratios[count++] = 1;
    qsort(ratios, count, sizeof *ratios, calo_compare_doubles);
    double median = ratios[count / 2];
    return median > 0.3 && median < 2.5 ? median : 0;
}

/* Recovers the response, and turns `gaps`, measured with the frames' own curve, into those that fit
 * it. The stated gaps are kept unless others fit clearly better. */
static calo_status recover(calo_context *ctx, const calo_matches *matches, const calo_gaps *stated,
                           calo_gaps *gaps, calo_response *response)
{
    CALO_TRY(calo_debevec(ctx, matches, gaps, true, response));
    if (!stated)
        return CALO_OK;
    double scale = agreeing_scale(matches, gaps, stated);
    if (scale == 0)
        return CALO_OK;
    for (int pair = 0; pair < matches->pairs; pair++)
        gaps->stops[pair] *= scale;
    CALO_TRY(calo_debevec(ctx, matches, gaps, false, response));

    calo_gaps as_stated = *stated;
    calo_response rival = *response;
    CALO_TRY(calo_debevec(ctx, matches, &as_stated, false, &rival));
    const double margin = 1.25, slack = 0.25 * matches->count;
    if (calo_misfit(matches, &rival, stated) <
        margin * calo_misfit(matches, response, gaps) + slack) {
        *gaps = *stated;
        *response = rival;
    }
    return CALO_OK;
}

/* Fills the gaps that the pixels leave open, and drops corrections too small to be real. */
static void settle_gaps(calo_bracket *bracket, const calo_matches *matches, const calo_gaps *stated,
                        calo_gaps *gaps)
{
    for (int pair = 0; pair < matches->pairs; pair++) {
        double expected = stated ? stated->stops[pair] : 0;
        if (!matches->linked[pair])
            gaps->stops[pair] = stated ? expected : usual_gap;
        else if (fabs(gaps->stops[pair] - expected) < near_enough)
            gaps->stops[pair] = expected;
        bracket->frame[pair].linked = matches->linked[pair];
        bracket->frame[pair].stated_gap = stated ? (float)expected : NAN;
    }
}

/* The curve that the method takes the frames to have, before any recovery. Floats that reach far
 * above 1 under a curve are levels, such as 0 to 255, so it is stretched over them. */
static calo_curve starting_curve(const calo_image *image, calo_merge_method method, float white)
{
    const float fewest_levels = 50;
    calo_curve curve = method == CALO_MERGE_SRGB     ? calo_curve_srgb()
                       : method == CALO_MERGE_LINEAR ? calo_curve_gamma(1)
                                                     : image->space.curve;
    if (white > fewest_levels && !calo_curve_is_linear(&curve) && !curve.table) {
        curve.scale /= white;
        curve.slope /= white;
        curve.knee *= white;
    }
    return curve;
}

static void tabulate(const calo_curve *curve, float span, calo_response *response)
{
    for (int row = 0; row < CALO_RESPONSE_ROWS; row++)
        response->light[row] = calo_curve_decode(curve, span * row / (CALO_RESPONSE_ROWS - 1));
}

/* A response ends at 1, so values beyond are measured in whites. This spoils the matches. */
static calo_gaps gaps_beyond_one(calo_matches *matches, const calo_curve *curve, float white)
{
    calo_response stretched = {0};
    tabulate(curve, white, &stretched);
    for (calo_match *match = matches->match; match < matches->match + matches->count; match++) {
        match->dark /= white;
        match->bright /= white;
    }
    return calo_measure_gaps(matches, &stretched);
}

static bool wants_recovery(const calo_image *image, const calo_merge_params *params)
{
    if (params->method == CALO_MERGE_AUTO)
        return !image->meta.assumed && !calo_curve_is_linear(&image->space.curve);
    return params->method == CALO_MERGE_DEBEVEC || params->method == CALO_MERGE_ROBERTSON;
}

static void set_times(calo_bracket *bracket, const calo_gaps *gaps)
{
    const double widest = 40; /* stops either way, which keeps the merge's sums within a float */
    double stops[CALO_MAX_NUMBERS] = {0};
    for (int i = 1; i < bracket->count; i++)
        stops[i] = stops[i - 1] + gaps->stops[i - 1];
    for (int i = 0; i < bracket->count; i++)
        bracket->frame[i].time =
            (float)exp2(fmax(-widest, fmin(stops[i] - stops[bracket->reference], widest)));
}

/* A curve with a formula is applied as such: it is exact, and runs on past 1. */
static calo_status set_curves(calo_context *ctx, calo_bracket *bracket, const calo_curve *formula)
{
    for (int c = 0; c < bracket->colours; c++) {
        if (formula && bracket->response.levels.black[c] == 0) {
            bracket->curve[c] = *formula;
            calo_retain(formula->table);
        } else {
            CALO_TRY(calo_response_curve(ctx, &bracket->response, c, &bracket->curve[c]));
        }
    }
    return CALO_OK;
}

calo_status calo_bracket_calibrate(calo_context *ctx, calo_bracket *bracket,
                                   const calo_merge_params *params)
{
    const calo_image *image = bracket->frame[bracket->reference].image;
    calo_response *response = &bracket->response;
    if (params->response)
        CALO_TRY(
            calo_blame(ctx, calo_response_read(ctx, params->response, response), "--response"));
    else
        response->levels = calo_bracket_levels(bracket);
    const float white = response->levels.white;
    const calo_curve start = starting_curve(image, params->method, white);
    if (!params->response)
        tabulate(&start, 1, response);

    double stops[CALO_MAX_NUMBERS];
    calo_gaps stated_gaps = {0}, *stated = NULL;
    if (stated_stops(bracket, &params->times, stops)) {
        stated = &stated_gaps;
        for (int pair = 0; pair + 1 < bracket->count; pair++)
            stated->stops[pair] = stops[pair + 1] - stops[pair];
    }
    const bool exact = stated && !params->refine;

    CALO_SCOPED calo_matches *matches = NULL;
    CALO_TRY(calo_find_matches(ctx, bracket, &matches));
    calo_gaps gaps = exact                            ? *stated
                     : white > 1 && !params->response ? gaps_beyond_one(matches, &start, white)
                                                      : calo_measure_gaps(matches, response);
    bool recovering = !params->response && wants_recovery(image, params) && white <= 1 &&
                      total(matches, &gaps) > least_spread;
    if (recovering)
        CALO_TRY(exact ? calo_debevec(ctx, matches, &gaps, false, response)
                       : recover(ctx, matches, stated, &gaps, response));
    settle_gaps(bracket, matches, stated, &gaps);
    if (recovering && params->method == CALO_MERGE_ROBERTSON)
        calo_robertson(matches, &gaps, response);
    set_times(bracket, &gaps);
    return set_curves(ctx, bracket, recovering || params->response ? NULL : &start);
}
