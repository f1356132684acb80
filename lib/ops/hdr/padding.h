/* The empty margins of frames that were aligned before. */
#ifndef CALO_OPS_HDR_PADDING_H
#define CALO_OPS_HDR_PADDING_H

#include "core/operation.h"

/* Gives each frame, or a copy whose padding is transparent and hides a continuation of the picture.
 * The frames are of one size. The caller releases what is in `cleared`, also after a failure. */
calo_status calo_clear_padding(calo_context *ctx, calo_frames frames, calo_image **cleared);

#endif
