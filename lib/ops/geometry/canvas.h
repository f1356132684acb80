/* From warp's steps to one map, and a canvas for it. */
#ifndef CALO_OPS_GEOMETRY_CANVAS_H
#define CALO_OPS_GEOMETRY_CANVAS_H

#include "ops/geometry/resampling.h"
#include "ops/geometry/upright.h"

/* `pose` stands for the parameters' pitch, roll and focal length, and `crop` for their crop. */
calo_status calo_plan_canvas(calo_context *ctx, const calo_image *image, calo_rect crop,
                             const calo_camera_pose *pose, const calo_warp_params *params,
                             calo_canvas *canvas);

static inline bool calo_straightens(const calo_warp_params *params)
{
    return params->upright || !isnan(params->pitch) || !isnan(params->roll);
}

#endif
