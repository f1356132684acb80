/* The mean of a burst, without ghosts. */
#ifndef CALO_OPS_DENOISE_BURST_H
#define CALO_OPS_DENOISE_BURST_H

#include "ops/restore/burst/burst.h"
#include "ops/restore/denoise/noise.h"

/* Fills `to`, which is like the first frame. `calm` is that frame, denoised alone: it makes up for
 * the frames that cannot be used at a pixel, so that as much noise is left there as elsewhere. */
calo_status calo_average_burst(calo_context *ctx, const calo_burst *burst, const calo_image *calm,
                               calo_image *to) CALO_PER_ISA(calo_average_burst);

/* Fine texture can pass for noise in one picture, but not between frames. This lowers the noise
 * that was measured in the `mean` to what the frames' differences leave. Both it and that of the
 * `first` frame have been multiplied by `strength`. */
void calo_limit_burst_noise(const calo_burst *burst, const calo_noise *first, float strength,
                            calo_noise *mean) CALO_PER_ISA(calo_limit_burst_noise);

#endif
