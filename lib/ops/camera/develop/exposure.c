/* The natural look's gain. */
#include <math.h>

#include "math/metering.h"
#include "ops/camera/develop/development.h"

/* In stops: the most that the brightest hundredth is lifted to, and the limit of the gain. */
static const float highest_highlight = 0.75f, most_gain = 4;

calo_status calo_estimate_gain(calo_context *ctx, const calo_image *small,
                               const calo_development *job, double *gain)
{
    const calo_sensor *sensor = &job->sensor;
    const calo_space srgb = calo_space_named(CALO_SRGB);
    const calo_luminance of_srgb = calo_space_luminance(&srgb);
    float weights[4] = {0};
    for (int c = 0; c < sensor->colours; c++)
        for (int row = 0; row < 3; row++)
            weights[c] += of_srgb.weight[row] * sensor->to_srgb[row][c] * job->multipliers[c];

    CALO_SCOPED calo_histogram *stops = calo_alloc_zeroed(ctx, 1, sizeof *stops);
    if (!stops)
        return CALO_SYSTEM_FAILURE;
    for (int pixel = 0; pixel < small->width * small->height; pixel++) {
        float luminance = 0;
        for (int c = 0; c < sensor->colours; c++)
            luminance += weights[c] * calo_sensor_share(small, sensor, pixel, c);
        calo_meter(stops, luminance);
    }
    const float metered = calo_metered_gain(stops, CALO_USUAL_GAIN, highest_highlight);
    /* Rounded, so that the printed figure gives the same picture. */
    *gain = round(100.0 * calo_clampf(metered, 0, most_gain)) / 100;
    return CALO_OK;
}
