/* A plane without its halo. */
#ifndef CALO_MATH_INSET_H
#define CALO_MATH_INSET_H

#include "core/plane.h"

/* On the same samples, so the margin stays within reach. */
static inline calo_plane calo_plane_inset(calo_plane plane, int margin)
{
    return calo_plane_crop(plane,
                           calo_rect_grow((calo_rect){0, 0, plane.width, plane.height}, -margin));
}

#endif
