/* How the camera was held, from the straight lines in its picture. */
#ifndef CALO_OPS_GEOMETRY_UPRIGHT_H
#define CALO_OPS_GEOMETRY_UPRIGHT_H

#include <math.h>

#include "core/image.h"
#include "math/homography.h"

#define CALO_DEGREE (M_PI / 180)

typedef struct calo_camera_pose {
    calo_point centre;  /* where the lens's axis meets the picture */
    double focal;       /* in pixels */
    double pitch, roll; /* in radians, signed as in calo_warp_params */
} calo_camera_pose;

/* Given the centre and the focal length, sets the pitch and the roll; and corrects the focal length
 * if it is only a `guess` and the lines tell better. Without convincing lines, `found` is false and
 * the pose stays as it is. */
calo_status calo_estimate_pose(calo_context *ctx, const calo_image *image, bool guess,
                               calo_camera_pose *pose, bool *found);

#endif
