/* Developing, in two steps: settle the numbers from a small copy, then make the picture in one
 * pass.
 *
 *   reduce.c    the small copy
 *   balance.c   the white balance
 *   exposure.c  the natural look's gain
 *   samples.c   a tile in the camera's own colours: levels, hot pixels, highlights, demosaic
 *   render.c    from there to the picture: matrix and look */
#ifndef CALO_OPS_CAMERA_DEVELOP_DEVELOPMENT_H
#define CALO_OPS_CAMERA_DEVELOP_DEVELOPMENT_H

#include <calotype/develop.h>
#include <string.h>

#include "core/block.h"
#include "math/network.h"

/* In stops: what the natural look gives a frame that it is not to judge. Cameras expose below
 * middle grey by about this much, to keep their highlights. */
#define CALO_USUAL_GAIN 0.75

typedef struct calo_development {
    const calo_image *raw;
    calo_sensor sensor;
    calo_develop_params params;
    float multipliers[4];        /* the least is 1 */
    const calo_network *network; /* the demosaicing method's */
} calo_development;

static inline calo_sensor calo_sensor_of(const calo_image *raw)
{
    calo_sensor sensor;
    memcpy(&sensor, raw->meta.sensor->data, sizeof sensor);
    return sensor;
}

/* Four colours are always cut off: their ceilings lie close together, so little is lost. */
static inline bool calo_recovers(const calo_development *job)
{
    return job->params.highlights == CALO_HIGHLIGHTS_RECOVER && job->sensor.colours == 3;
}

/* The level at which a colour clips once it is balanced. */
static inline float calo_ceiling(const calo_development *job, int colour)
{
    return job->sensor.clip[colour] * job->multipliers[colour];
}

/* The same for the first colour to clip, and for the last. */
float calo_lowest_ceiling(const calo_development *job);
float calo_highest_ceiling(const calo_development *job);

/* Another sensor's picture, with every colour at each pixel and at least `side` pixels on its
 * longer side where `raw` has them. */
calo_status calo_sensor_reduce(calo_context *ctx, const calo_image *raw, int side,
                               calo_image **small) CALO_PER_ISA(calo_sensor_reduce);

/* A colour of such a picture's pixel, counted in reading order, as a share of its range. */
static inline float calo_sensor_share(const calo_image *small, const calo_sensor *sensor, int pixel,
                                      int colour)
{
    const uint16_t *samples = (const uint16_t *)small->pixels + (size_t)pixel * sensor->colours;
    return ((float)samples[colour] - sensor->black) / sensor->range[colour];
}

/* Both set multipliers at any scale. */
void calo_balance_for(const calo_sensor *sensor, double kelvins, float multipliers[4]);
void calo_estimate_balance(const calo_image *small, const calo_sensor *sensor,
                           float multipliers[4]);

/* In stops. */
calo_status calo_estimate_gain(calo_context *ctx, const calo_image *small,
                               const calo_development *job, double *gain);

/* Fills a plane for each of the sensor's colours with the tile's balanced light. */
void calo_load_balanced(calo_tile *tile, const calo_development *job, calo_plane colours[4])
    CALO_PER_ISA(calo_load_balanced);

calo_status calo_render_raw(calo_context *ctx, const calo_development *job,
                            const calo_image *picture) CALO_PER_ISA(calo_render_raw);

#endif
