/* A sensor and what follows it: light becomes noisy, clipped and rounded samples. */
#ifndef CALO_OPS_MEASURE_DEGRADE_SENSOR_H
#define CALO_OPS_MEASURE_DEGRADE_SENSOR_H

#include <calotype/demosaic.h>

#include "core/block.h"

/* The film response is Naka and Rushton's curve, scaled to reach white: with p the exposure to the
 * power of the contrast, (1 + shoulder) p / (p + shoulder). Mid grey comes out near one half. */
static const float calo_film_contrast = 0.8f, calo_film_shoulder = 0.5f;

/* In the order of the steps. Values run from 0 to 1. */
typedef struct calo_simulated_sensor {
    calo_plane blur; /* a kernel, for opaque light only; its `data` is NULL if there is none */
    calo_bayer_pattern mosaic;
    float gain;
    float photons; /* at 1; 0: no shot noise */
    float sigma;
    float lowest, highest;
    bool film;
    calo_curve curve; /* unless `film` */
    float levels;     /* the steps from 0 to 1; 0: no rounding */
    uint64_t seed;
} calo_simulated_sensor;

/* `frame` has the size of `light`, and one colour if there is a mosaic. */
calo_status calo_record(calo_context *ctx, const calo_image *light,
                        const calo_simulated_sensor *sensor, const calo_image *frame)
    CALO_PER_ISA(calo_record);

/* The gain that makes a scene's typical luminance mid grey. */
calo_status calo_gain_to_mid_grey(calo_context *ctx, const calo_image *radiance, double *gain)
    CALO_PER_ISA(calo_gain_to_mid_grey);

/* A hash of a few hundred samples, which is the same at any depth. */
uint64_t calo_fingerprint(const calo_image *image) CALO_PER_ISA(calo_fingerprint);

#endif
