/* A picture as display values, whatever its kind, for work that is defined on those. */
#ifndef CALO_OPS_RESTORE_ENCODED_H
#define CALO_OPS_RESTORE_ENCODED_H

#include "core/block.h"

/* A stand-in on the same samples, whose "light" is the stored value or, for radiance, the light
 * under a gamma. So a CALO_LINEAR view of it gives display values, and a CALO_PREMULTIPLIED one
 * gives those times alpha. It borrows everything, and is never released. */
static inline calo_image calo_encoded(const calo_image *image)
{
    calo_image stand_in = *image;
    stand_in.space.curve = calo_curve_gamma(image->kind == CALO_RADIANCE ? 1 / 2.2f : 1);
    return stand_in;
}

#endif
