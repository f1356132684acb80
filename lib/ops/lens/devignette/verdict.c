/* From evidence to a falloff, by Bayes's rule. The prior was tuned with evidence.c's constants. */
#include <math.h>

#include "core/numeric.h"
#include "core/operation.h"
#include "math/linear.h"
#include "ops/lens/devignette/evidence.h"

/* The chance that there is no vignetting: many cameras and raw converters remove it. At a half,
 * the verdict on no evidence is no correction. */
static const double chance_of_none = 0.5;

/* Otherwise, depths grow rarer by a factor of e over these stops, and shapes are normal. */
static const double typical_depth = 1.5, typical_shape = 0.5, shape_spread = 0.14;

/* Of support. About one true falloff in fifty loses to none by this much. */
static const double clear_margin = 1;

typedef struct belief {
    double chance[CALO_FALLOFF_SHAPES][CALO_FALLOFF_DEPTHS]; /* up to a factor */
    double of_depth[CALO_FALLOFF_DEPTHS], total;
} belief;

static double prior(int s, int d)
{
    const double oddness = (calo_falloff_shape((float)s) - typical_shape) / shape_spread;
    const double rate = calo_falloff_depth(1) / typical_depth;
    return exp(-oddness * oddness / 2) *
           ((d == 0 ? chance_of_none : 0) + (1 - chance_of_none) * rate * exp(-rate * d));
}

static belief posterior(const calo_falloff_evidence *evidence)
{
    double best = -INFINITY;
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++)
            best = fmax(best, evidence->support[s][d]);
    belief after = {0};
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++) {
            after.chance[s][d] = prior(s, d) * exp(evidence->support[s][d] - best);
            after.of_depth[d] += after.chance[s][d];
            after.total += after.chance[s][d];
        }
    return after;
}

/* The median, as an index. Unlike the mean, it is exactly zero when that is likelier than not, and
 * a far-off second explanation does not drag it. */
static double median_depth(const belief *after)
{
    double rest = after->total / 2;
    int d = 0;
    for (; d < CALO_FALLOFF_DEPTHS - 1 && rest > after->of_depth[d]; d++)
        rest -= after->of_depth[d];
    return d == 0 ? 0 : d - 0.5 + rest / after->of_depth[d];
}

/* The mean shape, as an index, among the falloffs of about that depth. */
static double mean_shape(const belief *after, double depth)
{
    double sum = 0, total = 0;
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++) {
            const double weight = after->chance[s][d] * exp(-(d - depth) * (d - depth) / 8);
            sum += weight * s;
            total += weight;
        }
    return sum / total;
}

/* The nearest polynomial in relative terms, rounded as it is printed, so that the printed option
 * gives the very same picture. */
static calo_falloff as_polynomial(double shape, double depth)
{
    const int steps = 32;
    calo_least_squares system = {3};
    for (int i = 1; i <= steps; i++) {
        const double r2 = (double)i / steps, light = exp2(-depth * CALO_FALLOFF_SHARE(r2, shape));
        calo_least_squares_add(&system, (double[]){r2, r2 * r2, r2 * r2 * r2}, light - 1,
                               1 / (light * light));
    }
    calo_falloff falloff = {0};
    calo_least_squares_solve(&system, falloff.k);
    for (int i = 0; i < 3; i++)
        falloff.k[i] = round(falloff.k[i] * 1e4) / 1e4;
    return falloff;
}

calo_falloff calo_evidence_verdict(const calo_falloff_evidence *evidence)
{
    const belief after = posterior(evidence);
    const double depth = median_depth(&after);
    if (depth == 0)
        return (calo_falloff){0};
    return as_polynomial(calo_falloff_shape((float)mean_shape(&after, depth)),
                         calo_falloff_depth((float)depth));
}

bool calo_evidence_refutes(const calo_falloff_evidence *evidence, const calo_falloff *falloff)
{
    const int nearest = (int)lround(calo_stops_lost(falloff, 1) / calo_falloff_depth(1));
    const int d = calo_clampi(nearest, 0, CALO_FALLOFF_DEPTHS - 1);
    for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
        if (evidence->support[s][d] > evidence->support[s][0] - clear_margin)
            return false;
    return true;
}

double calo_stops_lost(const calo_falloff *falloff, double radius)
{
    const calo_lens lens = {.width = 1, .height = 1, .vignetting = *falloff};
    return log2(1 / calo_lens_brightness(&lens, (calo_point){radius / 2, radius / 2}));
}

void calo_falloff_estimated(const calo_falloff *falloff, calo_result *result)
{
    calo_estimated(result, "--coeffs %g,%g,%g", falloff->k[0], falloff->k[1], falloff->k[2]);
}
