/* Parts and other forms of pictures. They last until the test ends. */
#ifndef CALO_TESTS_PARTS_H
#define CALO_TESTS_PARTS_H

#include "math/homography.h"
#include "support/measures.h"

/* On the same samples. */
calo_image *part_of(const calo_image *image, int x, int y, int width, int height);

/* As worst_error, but for `border` pixels on every side. */
double worst_inside(const calo_image *a, const calo_image *b, int border);

/* A crop, flip or quarter turn, with that in its history. `map` leads from each of its pixels to a
 * whole pixel of `image`. */
calo_image *rearranged(const calo_image *image, int width, int height, calo_homography map);

calo_image *converted(const calo_image *image, calo_conversion conversion);

#endif
