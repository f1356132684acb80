/* The constants follow the usual practice of metering, and were checked by eye on day, night and
 * indoor photographs. */
#include "math/metering.h"

#include <math.h>

/* In stops: where an average picture has its mean luminance. */
static const float wanted_mean = -2.8f;

/* The share of the way from the usual gain to the one that would give that mean. */
static const float trust = 0.6f;

/* Darker pixels count as this luminance, or a black border would decide the mean. */
static const float darkest = 0x1p-10f;

void calo_meter(calo_histogram *stops, float luminance)
{
    calo_histogram_add(stops, log2f(calo_maxf(luminance, darkest)));
}

float calo_metered_gain(const calo_histogram *stops, float usually, float highest_highlight)
{
    const float by_mean = calo_lerpf(usually, wanted_mean - calo_histogram_mean(stops), trust);
    return calo_minf(by_mean, highest_highlight - calo_quantile(stops, 0.99f));
}
