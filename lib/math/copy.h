/* Pictures whose samples do not change: a part of one, and a copy. */
#ifndef CALO_MATH_COPY_H
#define CALO_MATH_COPY_H

#include "core/image.h"
#include "core/plane.h"

/* A stand-in on the same samples. It is never released. */
static inline calo_image calo_image_part(const calo_image *image, calo_rect area)
{
    calo_image part = *image;
    part.pixels = (uint8_t *)calo_image_row(image, area.y) + area.x * calo_pixel_size(image);
    part.width = area.width;
    part.height = area.height;
    return part;
}

/* The samples, made finite, in pixels of their own and of the type that a result should have. */
calo_status calo_copy_for_result(calo_context *ctx, const calo_image *picture, calo_image **copy);

#endif
