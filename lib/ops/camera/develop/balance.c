/* White balance: for a light of known temperature, or from the picture. */
#include <math.h>

#include "math/illuminant.h"
#include "ops/camera/develop/development.h"

float calo_lowest_ceiling(const calo_development *job)
{
    float lowest = INFINITY;
    for (int c = 0; c < job->sensor.colours; c++)
        lowest = calo_minf(lowest, calo_ceiling(job, c));
    return lowest;
}

float calo_highest_ceiling(const calo_development *job)
{
    float highest = 0;
    for (int c = 0; c < job->sensor.colours; c++)
        highest = calo_maxf(highest, calo_ceiling(job, c));
    return highest;
}

/* The sensor's response to the light is found by the pseudo-inverse of its matrix M, as that may
 * have four columns: M' (M M')^-1. */
void calo_balance_for(const calo_sensor *sensor, double kelvins, float multipliers[4])
{
    const float faintest = 0.02f; /* keeps a response that the matrix takes below zero */
    calo_matrix square = {0}, inverse;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int c = 0; c < sensor->colours; c++)
                square.m[i][j] += sensor->to_srgb[i][c] * sensor->to_srgb[j][c];
    memcpy(multipliers, sensor->daylight, sizeof sensor->daylight);
    if (!calo_matrix_invert(&square, &inverse))
        return;
    float light[3];
    calo_colour_of_light(kelvins, light);
    for (int c = 0; c < sensor->colours; c++) {
        float response = 0;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                response += sensor->to_srgb[i][c] * inverse.m[i][j] * light[j];
        multipliers[c] /= calo_maxf(response, faintest * light[1]);
    }
}

typedef struct survey {
    const calo_image *small;
    const calo_sensor *sensor;
} survey;

static float read_unclipped(const void *data, int pixel, float colour[4])
{
    /* A mean comes short of the clip level where only a part reached it. */
    const float margin = 0.9f;
    const survey *from = data;
    bool clipped = false;
    for (int c = 0; c < from->sensor->colours; c++) {
        colour[c] = calo_sensor_share(from->small, from->sensor, pixel, c);
        clipped |= colour[c] > margin * from->sensor->clip[c];
    }
    return clipped ? 0 : 1;
}

/* A picture without edges is taken to be in daylight. */
void calo_estimate_balance(const calo_image *small, const calo_sensor *sensor, float multipliers[4])
{
    const float widest = 8; /* no light is further from daylight in any colour than this factor */
    const survey from = {small, sensor};
    float response[4], strongest = 0;
    calo_grey_edge(
        &(calo_lit_picture){small->width, small->height, sensor->colours, read_unclipped, &from},
        response);
    for (int c = 0; c < sensor->colours; c++) {
        response[c] *= sensor->daylight[c];
        strongest = calo_maxf(strongest, response[c]);
    }
    for (int c = 0; c < sensor->colours; c++) {
        const float relative = strongest > 0 ? response[c] / strongest : 1;
        multipliers[c] = sensor->daylight[c] / calo_maxf(relative, 1 / widest);
    }
}
