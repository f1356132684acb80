/* Zhang's closed form: a homography for each view, the focal length from all of them, and then each
 * pose. The paper also solves for the principal point, but distortion throws that far off, so it
 * starts in the middle. Strong distortion throws the focal length off too, so the closed form's
 * competes with a few fixed ones. */
#include <math.h>

#include "math/linear.h"
#include "ops/lens/calibrate/fit.h"

/* In half diagonals: from a circular fisheye to a normal lens. */
static const double fixed_focal_lengths[] = {0.35, 0.5, 0.7, 1, 1.4, 2};

/* The direction that a pixel looks in, were there no distortion. */
static void ray_of(const calo_camera *camera, bool fisheye, calo_point pixel, double ray[3])
{
    ray[0] = (pixel.x - camera->cx) / camera->fx;
    ray[1] = (pixel.y - camera->cy) / camera->fy;
    const double radius = sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
    ray[2] = fisheye && radius > 0 ? radius / tan(radius) : 1;
}

/* The homography from the board to its rays, as a pose of unknown scale whose axes may be askew. */
static calo_pose homography_of(const calo_camera *camera, bool fisheye, const calo_board *board)
{
    calo_point middle = {0};
    for (int i = 0; i < board->count; i++) {
        middle.x += (double)board->corners[i].x / board->count;
        middle.y += (double)board->corners[i].y / board->count;
    }
    calo_least_squares system = {8};
    for (int i = 0; i < board->count; i++) {
        double r[3];
        ray_of(camera, fisheye, board->corners[i].at, r);
        const double x = board->corners[i].x - middle.x, y = board->corners[i].y - middle.y;
        const double xz = x * r[2], yz = y * r[2], z = r[2];
        calo_least_squares_add(&system, (double[]){xz, yz, z, 0, 0, 0, -x * r[0], -y * r[0]}, r[0],
                               1);
        calo_least_squares_add(&system, (double[]){0, 0, 0, xz, yz, z, -x * r[1], -y * r[1]}, r[1],
                               1);
    }
    double h[8] = {1, 0, 0, 0, 1};
    calo_least_squares_solve(&system, h);
    calo_pose pose = {{h[0], h[3], h[6]}, {h[1], h[4], h[7]}, {h[2], h[5], 1}};
    for (int i = 0; i < 3; i++)
        pose.origin[i] -= middle.x * pose.across[i] + middle.y * pose.down[i];
    return pose;
}

/* The true focal length makes each board's axes square and of one length: two equations a view in
 * the square of its ratio to the camera's. NaN if they have no sensible answer. */
static double focal_length_of(const calo_camera_fit *fit, const calo_camera *camera)
{
    double product = 0, norm = 0;
    for (int i = 0; i < fit->count; i++) {
        const calo_pose h = homography_of(camera, false, &fit->views[i].board);
        const double *a = h.across, *b = h.down, size = calo_dot3(a, a) + calo_dot3(b, b);
        const double flat[] = {2 * (a[0] * b[0] + a[1] * b[1]),
                               a[0] * a[0] + a[1] * a[1] - b[0] * b[0] - b[1] * b[1]};
        const double deep[] = {2 * a[2] * b[2], a[2] * a[2] - b[2] * b[2]};
        for (int k = 0; k < 2; k++) {
            product -= flat[k] * deep[k] / (size * size);
            norm += flat[k] * flat[k] / (size * size);
        }
    }
    return camera->fx * sqrt(norm / product);
}

static double normalise(double vector[3])
{
    const double length = sqrt(calo_dot3(vector, vector));
    for (int i = 0; i < 3; i++)
        vector[i] /= length;
    return length;
}

/* The sum and the difference of two unit vectors are at right angles. */
void calo_pose_square_up(calo_pose *pose)
{
    for (int round = 0; round < 2; round++) {
        normalise(pose->across);
        normalise(pose->down);
        for (int i = 0; i < 3; i++) {
            const double a = pose->across[i], b = pose->down[i];
            pose->across[i] = (a + b) * M_SQRT1_2;
            pose->down[i] = (a - b) * M_SQRT1_2;
        }
    }
}

static calo_pose pose_of(const calo_lens *lens, const calo_board *board)
{
    calo_pose pose =
        homography_of(&lens->camera, lens->distortion.model == CALO_LENS_FISHEYE, board);
    const double scale = sqrt(normalise(pose.across) * normalise(pose.down));
    for (int i = 0; i < 3; i++)
        pose.origin[i] /= scale;
    calo_pose_square_up(&pose);
    return pose;
}

/* Sets the focal length and the poses, and gives the sum of the corners' errors. */
static double try_focal_length(calo_camera_fit *fit, double focal_length)
{
    fit->lens.camera.fx = fit->lens.camera.fy = focal_length;
    double sum = 0;
    for (calo_sighting *view = fit->views; view < fit->views + fit->count; view++) {
        view->pose = pose_of(&fit->lens, &view->board);
        for (int i = 0; i < view->board.count; i++)
            sum += calo_corner_error(&fit->lens, &view->pose, &view->board.corners[i]);
    }
    return sum;
}

void calo_fit_guess(calo_camera_fit *fit)
{
    const double unit = calo_half_diagonal(&fit->lens);
    double best = focal_length_of(fit, &fit->lens.camera), least = try_focal_length(fit, best);
    for (int i = 0; i < CALO_COUNT(fixed_focal_lengths); i++) {
        const double error = try_focal_length(fit, unit * fixed_focal_lengths[i]);
        if (error < least || isnan(least)) {
            least = error;
            best = unit * fixed_focal_lengths[i];
        }
    }
    try_focal_length(fit, best);
}
