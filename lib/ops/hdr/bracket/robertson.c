/* Robertson, Borman and Stevenson, "Estimation-theoretic approach to dynamic range enhancement
 * using multiple exposures", 2003: estimate the light from the response, then each value's response
 * from the light, and repeat. Even gaps cannot see a ripple of their own period, so the iteration
 * keeps whatever ripple it starts with, and the paper's straight line has plenty. It therefore
 * starts from the smooth fit, and pools each step's change over neighbouring values. No
 * part of the curve may lose more than a quarter of its slope, or tones there would run together.
 */
#include <math.h>

#include "ops/hdr/bracket/matches.h"

enum {
    ITERATIONS = 30,
    LAST_ROW = CALO_RESPONSE_ROWS - 1,
};

/* The paper's weight: most in the middle of the range. */
static double certainty(double value)
{
    return exp(-16 * (value - 0.5) * (value - 0.5));
}

/* For each row, sums of the light that its observations should have had, and of what they have. */
typedef struct observations {
    double wanted[CALO_RESPONSE_ROWS], had[CALO_RESPONSE_ROWS];
} observations;

static void observe(observations *sums, const calo_response *response, float value, double light,
                    double weight)
{
    int row = calo_clampi((int)lroundf(value * LAST_ROW), 1, LAST_ROW);
    sums->wanted[row] += weight * light / calo_response_at(response, value);
    sums->had[row] += weight;
}

/* An exponential window, run both ways, whose reach grows with the value. It never falls to zero,
 * so values that no frame holds follow their neighbours. */
static void pool(double *rows)
{
    for (int row = 2; row <= LAST_ROW; row++)
        rows[row] += (rows[row - 1] - rows[row]) * row / (row + 12.0);
    for (int row = LAST_ROW - 1; row >= 1; row--)
        rows[row] += (rows[row + 1] - rows[row]) * row / (row + 12.0);
}

/* Works down from white, so that the ill-known shadows cannot push the rest about. */
static void update(const observations *sums, const calo_response *start, calo_response *response)
{
    float *light = response->light;
    const double at_white = sums->wanted[LAST_ROW] / sums->had[LAST_ROW];
    for (int row = LAST_ROW - 1; row >= 1; row--) {
        const float most = light[row + 1] * powf(start->light[row] / start->light[row + 1], 0.75f);
        light[row] =
            calo_minf(light[row] * (float)(sums->wanted[row] / sums->had[row] / at_white), most);
    }
}

void calo_robertson(const calo_matches *matches, const calo_gaps *gaps, calo_response *response)
{
    const calo_response start = *response;
    for (int i = 0; i < ITERATIONS && matches->count > 0; i++) {
        observations sums = {0};
        for (const calo_match *m = matches->match; m < matches->match + matches->count; m++) {
            double time = exp2(gaps->stops[m->pair]); /* of the brighter, if the darker's is 1 */
            double dark = certainty(m->dark), bright = certainty(m->bright);
            double light = (dark * calo_response_at(response, m->dark) +
                            bright * time * calo_response_at(response, m->bright)) /
                           (dark + bright * time * time);
            observe(&sums, response, m->dark, light, m->weight * dark);
            observe(&sums, response, m->bright, light * time, m->weight * bright * time * time);
        }
        pool(sums.wanted);
        pool(sums.had);
        update(&sums, &start, response);
    }
}
