/* Fourier transforms of a few points, in place. Each lane of the vectors holds a transform of its
 * own, so no step moves anything between lanes. */
#ifndef CALO_MATH_FFT_BUTTERFLIES_H
#define CALO_MATH_FFT_BUTTERFLIES_H

#include "core/simd.h"
#include "math/fft.h"

enum {
    LARGEST_RADIX = 8
};

typedef struct point {
    vf real, imaginary;
} point;

VF_INLINE point plus(point a, point b)
{
    return (point){a.real + b.real, a.imaginary + b.imaginary};
}

VF_INLINE point minus(point a, point b)
{
    return (point){a.real - b.real, a.imaginary - b.imaginary};
}

VF_INLINE point scaled(point a, float by)
{
    return (point){a.real * by, a.imaginary * by};
}

VF_INLINE point times(point a, calo_bin by)
{
    return (point){a.real * by.real - a.imaginary * by.imaginary,
                   a.real * by.imaginary + a.imaginary * by.real};
}

VF_INLINE point over_i(point a)
{
    return (point){a.imaginary, -a.real};
}

VF_INLINE point conjugate(point a)
{
    return (point){a.real, -a.imaginary};
}

/* `share` of a full turn, clockwise. */
VF_INLINE calo_bin root_of_one(double share)
{
    return (calo_bin){(float)cos(2 * M_PI * share), (float)-sin(2 * M_PI * share)};
}

VF_INLINE void sum_and_difference(point a, point b, point *sum, point *difference)
{
    *sum = plus(a, b);
    *difference = minus(a, b);
}

VF_INLINE void butterfly_of_four(point p[4])
{
    point even[2], odd[2];
    sum_and_difference(p[0], p[2], &even[0], &even[1]);
    sum_and_difference(p[1], p[3], &odd[0], &odd[1]);
    sum_and_difference(even[0], odd[0], &p[0], &p[2]);
    sum_and_difference(even[1], over_i(odd[1]), &p[1], &p[3]);
}

VF_INLINE void butterfly_of_eight(point p[8])
{
    point even[4] = {p[0], p[2], p[4], p[6]}, odd[4] = {p[1], p[3], p[5], p[7]};
    butterfly_of_four(even);
    butterfly_of_four(odd);
    sum_and_difference(even[0], odd[0], &p[0], &p[4]);
    sum_and_difference(even[1], times(odd[1], root_of_one(1. / 8)), &p[1], &p[5]);
    sum_and_difference(even[2], over_i(odd[2]), &p[2], &p[6]);
    sum_and_difference(even[3], times(odd[3], root_of_one(3. / 8)), &p[3], &p[7]);
}

/* Points j and radix - j meet the same cosines, and opposite sines. */
VF_INLINE void odd_butterfly(point *p, int radix)
{
    const point first = p[0];
    point sums[LARGEST_RADIX / 2], differences[LARGEST_RADIX / 2];
#pragma GCC unroll 3
    for (int j = 1; j <= radix / 2; j++) {
        sum_and_difference(p[j], p[radix - j], &sums[j], &differences[j]);
        p[0] = plus(p[0], sums[j]);
    }
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; k++) {
        point cosines = first, sines = {0};
#pragma GCC unroll 3
        for (int j = 1; j <= radix / 2; j++) {
            const calo_bin root = root_of_one((double)(j * k) / radix);
            cosines = plus(cosines, scaled(sums[j], root.real));
            sines = minus(sines, scaled(differences[j], root.imaginary));
        }
        sum_and_difference(cosines, over_i(sines), &p[k], &p[radix - k]);
    }
}

/* `radix` is a constant from 2 to 8, other than 6. */
VF_INLINE void butterfly(point *p, int radix)
{
    if (radix == 2)
        sum_and_difference(p[0], p[1], &p[0], &p[1]);
    else if (radix == 4)
        butterfly_of_four(p);
    else if (radix == 8)
        butterfly_of_eight(p);
    else
        odd_butterfly(p, radix);
}

#endif
