/* From undistort's options to the lens that they mean. */
#ifndef CALO_OPS_LENS_UNDISTORT_LENS_H
#define CALO_OPS_LENS_UNDISTORT_LENS_H

#include "ops/lens/undistort/map.h"

/* Refuses options that contradict one another, so that none is silently ignored. */
calo_status calo_check_lens_options(calo_context *ctx, const void *params);

/* Sets the correction's lens, camera and direction. The lens's `known` are then the faults that
 * were asked for and that the picture still has. Estimates go to `result`. */
calo_status calo_choose_lens(calo_context *ctx, const calo_image *image,
                             const calo_undistort_params *params, calo_correction *correction,
                             calo_result *result);

#endif
