/* Pictures whose samples do not change: a part of one, and a copy. */
#ifndef CALO_CORE_COPY_H
#define CALO_CORE_COPY_H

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

/* The samples as every operation sees them, in pixels of their own: NaN is 0, and infinity is
 * finite. A `type` of 0 is the one that a result should have. */
calo_status calo_image_copy(calo_context *ctx, const calo_image *picture, calo_type type,
                            calo_image **copy);

#endif
