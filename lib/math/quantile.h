/* Order statistics, in linear time. */
#ifndef CALO_MATH_QUANTILE_H
#define CALO_MATH_QUANTILE_H

/* The value that has `share` of the others below it. There is at least one value, and none is NaN.
 * Their order is changed. */
float calo_select_quantile(float *values, int count, float share);

#endif
