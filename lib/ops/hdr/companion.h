/* Radiance as the companion of a display picture: a new background, or colours to match. */
#ifndef CALO_OPS_HDR_COMPANION_H
#define CALO_OPS_HDR_COMPANION_H

#include "core/image.h"

/* Gives `companion` in the space of `input`: tone mapped if it goes far beyond the white of that
 * picture, and otherwise as it is. NULL stays NULL. Call it before the first stage. */
calo_status calo_fit_companion(calo_context *ctx, const calo_image *companion,
                               const calo_image *input, calo_image **fitted);

#endif
