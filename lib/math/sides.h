/* A picture's four sides, for code that looks inwards from each in the same way. */
#ifndef CALO_MATH_SIDES_H
#define CALO_MATH_SIDES_H

#include "core/image.h"
#include "core/plane.h"

/* Opposite sides differ in their lowest bit. */
enum {
    CALO_LEFT_SIDE,
    CALO_RIGHT_SIDE,
    CALO_TOP_SIDE,
    CALO_BOTTOM_SIDE,
    CALO_SIDES
};

static inline int calo_side_length(const calo_image *image, int side)
{
    return side < CALO_TOP_SIDE ? image->height : image->width;
}

/* From there to the side opposite. */
static inline int calo_side_breadth(const calo_image *image, int side)
{
    return side < CALO_TOP_SIDE ? image->width : image->height;
}

/* `count` pixels from a place along a side, and `depth` pixels in from it. */
static inline calo_rect calo_side_run(const calo_image *image, int side, int place, int depth,
                                      int count)
{
    const int across = side % 2 ? calo_side_breadth(image, side) - 1 - depth : depth;
    return side < CALO_TOP_SIDE ? (calo_rect){across, place, 1, count}
                                : (calo_rect){place, across, count, 1};
}

#endif
