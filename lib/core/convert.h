/* Conversion, beyond calo_image_convert. */
#ifndef CALO_CORE_CONVERT_H
#define CALO_CORE_CONVERT_H

#include "core/image.h"

/* A copy as every operation sees the picture: NaN is 0, and infinity is finite. */
calo_status calo_image_finite(calo_context *ctx, const calo_image *image, calo_image **finite);

#endif
