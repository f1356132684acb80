/* The mean of a burst, without ghosts. */
#ifndef CALO_OPS_DENOISE_BURST_H
#define CALO_OPS_DENOISE_BURST_H

#include "ops/restore/burst/burst.h"

/* Fills `to`, which is like the first frame. `calm` is that frame, denoised alone: it makes up for
 * the frames that cannot be used at a pixel, so that as much noise is left there as elsewhere. */
calo_status calo_average_burst(calo_context *ctx, const calo_burst *burst, const calo_image *calm,
                               calo_image *to) CALO_PER_ISA(calo_average_burst);

#endif
