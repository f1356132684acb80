/* Camera shake. The hand has inertia, so it is the velocity that wanders: the trail curves, and is
 * brightest where the hand was slow. */
#include "math/kernel/shake.h"

#include "core/random.h"

enum {
    MOMENTS = 2048, /* in the exposure: several to each pixel of the longest trail */
};

/* How often in an exposure the velocity forgets itself. It gives a trail a bend or two. */
static const double restlessness = 5;

/* One coordinate of the trail, about its mean. Gives its range. */
static double wander(uint64_t seed, double *path)
{
    const double kept = exp(-restlessness / MOMENTS), jolt = sqrt(1 - kept * kept);
    double velocity = calo_random_normal(seed, 0), mean = 0, lowest = 0, highest = 0;
    path[0] = 0;
    for (int i = 1; i < MOMENTS; i++) {
        velocity = kept * velocity + jolt * calo_random_normal(seed, i);
        path[i] = path[i - 1] + velocity;
        mean += path[i] / MOMENTS;
        lowest = fmin(lowest, path[i]);
        highest = fmax(highest, path[i]);
    }
    for (int i = 0; i < MOMENTS; i++)
        path[i] -= mean;
    return highest - lowest;
}

/* Shared among the four nearest pixels, which keeps its centre of mass. */
static void add_light(calo_plane weights, double x, double y)
{
    for (int row = (int)y; row <= (int)y + 1; row++)
        for (int column = (int)x; column <= (int)x + 1; column++)
            calo_row(weights, row)[column] += (float)((1 - fabs(x - column)) * (1 - fabs(y - row)));
}

void calo_draw_shake(calo_plane weights, double size, uint64_t seed)
{
    double across[MOMENTS], down[MOMENTS];
    const double width = wander(calo_random_bits(seed, 0), across);
    const double height = wander(calo_random_bits(seed, 1), down);
    const double scale = fmax(0, size - 1) / fmax(width, height);
    const int middle_x = weights.width / 2, middle_y = weights.height / 2;
    calo_plane_fill(weights, 0);
    for (int i = 0; i < MOMENTS; i++)
        add_light(weights, middle_x + scale * across[i], middle_y + scale * down[i]);
}
