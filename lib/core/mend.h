/* Filling in samples that are not finite. */
#ifndef CALO_CORE_MEND_H
#define CALO_CORE_MEND_H

#include "core/image.h"

/* The picture itself, shared, unless it has such samples. In a copy, NaN or a lone infinity then
 * takes the mean of its finite neighbours; NaN stays if it has none. Infinities in a group take the
 * greatest or least of theirs, or else of the whole channel, as if they had been clipped there. */
calo_status calo_image_mend(calo_context *ctx, const calo_image *image, calo_image **mended);

#endif
