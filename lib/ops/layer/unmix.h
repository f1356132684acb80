/* From a photograph and its alpha to a cut-out in the subject's own colours. */
#ifndef CALO_OPS_LAYER_UNMIX_H
#define CALO_OPS_LAYER_UNMIX_H

#include "core/block.h"

/* Fills `cutout`, which has the picture's colours and alpha, or else one channel for alpha alone.
 * Opaque pixels keep their values. Those too faint for 8 bits become clear, and black. */
calo_status calo_unmix(calo_context *ctx, const calo_image *picture, const calo_image *alpha,
                       const calo_image *cutout) CALO_PER_ISA(calo_unmix);

#endif
