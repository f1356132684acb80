/* Pictures reduced to one figure, of their stored values. test.h has worst_error. */
#ifndef CALO_TESTS_MEASURES_H
#define CALO_TESTS_MEASURES_H

#include "support/test.h"

#define EACH_SAMPLE(image, x, y, c)                   \
    for (int(y) = 0; (y) < (image)->height; (y)++)    \
        for (int(x) = 0; (x) < (image)->width; (x)++) \
            for (int(c) = 0; (c) < (image)->channels; (c)++)

bool is_finite(const calo_image *image);

/* Rec. 709's. */
double luminance_at(const calo_image *image, int x, int y);
double mean_luminance(const calo_image *image);

/* Of the differences between two pictures of one shape: the mean size, the root of the mean square,
 * and that as PSNR. */
double mean_error(const calo_image *a, const calo_image *b);
double rms_error(const calo_image *a, const calo_image *b);
double decibels(const calo_image *a, const calo_image *b);

#endif
