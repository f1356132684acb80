/* Pictures spoilt by calo_degrade. They last until the test ends. */
#ifndef CALO_TESTS_DEGRADED_H
#define CALO_TESTS_DEGRADED_H

#include <calotype/degrade.h>

#include "scene.h"
#include "support/test.h"

#define EACH_PIXEL(image, x, y)                    \
    for (int(y) = 0; (y) < (image)->height; (y)++) \
        for (int(x) = 0; (x) < (image)->width; (x)++)

static inline calo_image *degraded(const calo_image *image, calo_degrade_params params)
{
    calo_result result;
    OK(calo_degrade(ctx, image, &params, &result));
    return keep_result(&result);
}

/* The sample room, as a camera without noise shows it. */
static inline calo_image *room_photograph(int width, int height)
{
    calo_image *radiance, *frame;
    OK(scene_radiance(ctx, width, height, SCENE_FINE, &radiance));
    OK(camera_shoot(ctx, keep(radiance), (camera_settings){0.5, .clip = 1}, &frame));
    return keep(frame);
}

/* Gaussian noise on the stored values. `sigma` is of 255. */
static inline calo_image *with_noise(const calo_image *image, double sigma)
{
    calo_degrade_params params = calo_degrade_defaults();
    params.noise = sigma;
    return degraded(image, params);
}

static inline calo_image *mosaic_of(const calo_image *colour, calo_bayer_pattern pattern)
{
    calo_degrade_params params = calo_degrade_defaults();
    params.mosaic = pattern;
    return degraded(colour, params);
}

#endif
