/* Fitting a camera to the boards that it saw, after Z. Zhang, "A Flexible New Technique for Camera
 * Calibration" (2000). */
#ifndef CALO_OPS_LENS_CALIBRATE_FIT_H
#define CALO_OPS_LENS_CALIBRATE_FIT_H

#include "ops/lens/calibrate/board.h"
#include "ops/lens/model.h"

/* A place (x, y) on a board lies at origin + x across + y down, in squares, from a camera that
 * looks along z. The two axes are of unit length, at right angles. */
typedef struct calo_pose {
    double across[3], down[3], origin[3];
} calo_pose;

/* A board as one photograph shows it. */
typedef struct calo_sighting {
    calo_board board; /* borrowed */
    calo_pose pose;
    double error;  /* the root mean square over its corners, bar the strays, in pixels */
    double median; /* over all of them */
    int strays;
} calo_sighting;

/* The unknowns that all views share: the camera's four, then the distortion's. */
enum {
    CALO_FIRST_COEFFICIENT = 4,
    CALO_INTRINSICS = CALO_FIRST_COEFFICIENT + 5,
};

typedef struct calo_camera_fit {
    calo_sighting *views; /* for CALO_SCOPED */
    int count;
    calo_lens lens;
    unsigned held;                     /* bit i: intrinsic i stays as it is */
    double deviation[CALO_INTRINSICS]; /* the standard error of each */
    double error, median, mean;        /* like a view's; the last two over all corners */
} calo_camera_fit;

/* Fits the model to `count` boards, in photographs of the size that `fit->lens` has. Check the
 * result with calo_fit_tilt and the deviations: some camera comes of any boards. */
calo_status calo_fit_camera(calo_context *ctx, const calo_board *boards, int count,
                            calo_lens_model model, calo_camera_fit *fit);

/* How far the most tilted board leans from the first, in radians. */
double calo_fit_tilt(const calo_camera_fit *fit);

/* The steps of the fit. */

static inline double calo_dot3(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void calo_cross3(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Makes a pose's axes unit vectors at right angles, turning both alike. */
void calo_pose_square_up(calo_pose *pose);

/* guess.c: the camera and the poses in closed form, for a lens that follows its model's plain
 * projection. */
void calo_fit_guess(calo_camera_fit *fit);

/* refine.c */

/* How far, in pixels, a corner lies from where the lens and the pose put it. */
double calo_corner_error(const calo_lens *lens, const calo_pose *pose, const calo_corner *corner);

/* Minimises the corners' errors, and sets the deviations. A corner that is `tolerance` pixels off
 * has half its weight. */
calo_status calo_fit_refine(calo_context *ctx, double tolerance, calo_camera_fit *fit);

#endif
