/* Histograms of luminance in stops, from which exposure and tone mapping are estimated. */
#ifndef CALO_MATH_HISTOGRAM_H
#define CALO_MATH_HISTOGRAM_H

#include "core/block.h"

enum {
    CALO_BINS_PER_STOP = 64,
    CALO_BINS = 160 * CALO_BINS_PER_STOP, /* 2^-80 to 2^80 */
    /* Enough to place the brightest thousandth to a few percent. */
    CALO_HISTOGRAM_SAMPLES = 1 << 17,
};

/* Start with {0}. An empty one answers as if it held 0 stops. */
typedef struct calo_histogram {
    int total;
    int first, last; /* the bins in use */
    int count[CALO_BINS];
} calo_histogram;

void calo_histogram_add(calo_histogram *histogram, float stops);

/* The distance between samples, across and down, that takes about enough from a picture. */
int calo_histogram_step(int width, int height);

/* Samples a plane where `lit`, which may be empty, is mostly 1. */
void calo_histogram_of(calo_plane stops, calo_plane lit, calo_histogram *histogram);

/* The stops that `share` of the samples lie below. */
float calo_quantile(const calo_histogram *histogram, float share);

/* In stops; so, the logarithm of the geometric mean. */
float calo_histogram_mean(const calo_histogram *histogram);

/* From the darkest hundredth to the brightest two-hundredth. */
float calo_histogram_range(const calo_histogram *histogram);

#endif
