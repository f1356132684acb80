/* Depth maps, as calo_defocus and calo_relight take them. */
#ifndef CALOTYPE_DEPTH_H
#define CALOTYPE_DEPTH_H

#include <calotype/operation.h>

typedef enum calo_depth_polarity {
    CALO_NEAR_AUTO,
    CALO_NEAR_BRIGHT, /* disparity: the inverse of distance */
    CALO_NEAR_DARK,   /* distance */
} calo_depth_polarity;

/* What a sample of zero means. */
typedef enum calo_depth_zero {
    CALO_ZERO_AUTO,
    CALO_ZERO_UNKNOWN, /* a hole, to be filled from its farther side */
    CALO_ZERO_SKY,     /* infinitely far */
    CALO_ZERO_VALUE,   /* one more depth: the map gives an order, and no proportions */
} calo_depth_zero;

typedef struct calo_depth_params {
    /* Plain numbers, of any type and size: load the file with CALO_ASSUME_DATA. */
    const calo_image *map;
    const calo_image *disparity; /* instead of `map`, for one that is known to be near-bright */
    calo_depth_polarity polarity;
    calo_depth_zero zero;
    /* In millimetres on 35 mm film: longer blurs more, and makes the scene deeper for its width.
     * CALO_AUTO: from EXIF, or else 50. */
    double focal_length;
} calo_depth_params;

#endif
