/* The whole camera, from the parameters to the frames. */
#ifndef CALO_OPS_MEASURE_DEGRADE_SHOOT_H
#define CALO_OPS_MEASURE_DEGRADE_SHOOT_H

#include <calotype/degrade.h>

/* `scene` is a multiple of the reduction in size, and the parameters have been checked. */
calo_status calo_shoot(calo_context *ctx, const calo_image *scene,
                       const calo_degrade_params *params, calo_result *result);

#endif
