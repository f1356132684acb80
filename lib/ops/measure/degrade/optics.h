/* What happens to a picture on its way to the sensor. Each step reads light, or what it is told to
 * take for light, and fills a picture of the same size. */
#ifndef CALO_OPS_MEASURE_DEGRADE_OPTICS_H
#define CALO_OPS_MEASURE_DEGRADE_OPTICS_H

#include "core/block.h"
#include "ops/lens/model.h"

/* Moves the scene by `motion`, then bends it by the lens's distortion. What comes into the frame
 * from outside is mirrored. */
calo_status calo_image_through_lens(calo_context *ctx, const calo_image *scene,
                                    const calo_homography *motion, const calo_lens *lens,
                                    const calo_image *to) CALO_PER_ISA(calo_image_through_lens);

/* Applies the lens's vignetting. `curve` leads from what is taken for light to the true light. */
calo_status calo_darken_corners(calo_context *ctx, const calo_image *from, const calo_lens *lens,
                                const calo_curve *curve, const calo_image *to)
    CALO_PER_ISA(calo_darken_corners);

#endif
