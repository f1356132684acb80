/* Judging an exposure. The photographer has already chosen one, so this goes only part of the way
 * to an average one: a night stays dark, and snow bright. */
#ifndef CALO_MATH_METERING_H
#define CALO_MATH_METERING_H

#include "math/histogram.h"

/* Counts a pixel's luminance, where 1 is white. */
void calo_meter(calo_histogram *stops, float luminance);

/* The gain for a picture that would `usually` get that much. It leaves the brightest hundredth no
 * higher than `highest_highlight`. All three are in stops. */
float calo_metered_gain(const calo_histogram *stops, float usually, float highest_highlight);

#endif
