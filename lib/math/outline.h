/* Canvases for a warped picture, from its outline: a closed polygon, convex or not, through where
 * the picture's edge lands. That edge lies half a pixel beyond the outermost centres. A curved
 * side needs enough points that its chords stray by less than a pixel. */
#ifndef CALO_MATH_OUTLINE_H
#define CALO_MATH_OUTLINE_H

#include "core/plane.h"
#include "math/homography.h"

typedef struct calo_polygon {
    const calo_point *points; /* in order, either way round */
    int count;
} calo_polygon;

/* The least and the greatest of each coordinate. */
void calo_outline_bounds(calo_polygon outline, calo_point *low, calo_point *high);

/* The largest upright rectangle of whole pixels inside the outline, and of nearly equal ones the
 * most central. `aspect` is its width over its height, or 0 for any. Its sides are zero if not one
 * pixel fits. An outline that is not finite, or longer than any picture, is refused. */
calo_status calo_outline_largest_rect(calo_context *ctx, calo_polygon outline, double aspect,
                                      calo_rect *rect);

#endif
