/* A picture's samples as light, through its own curve. */
#ifndef CALO_TESTS_LIGHT_H
#define CALO_TESTS_LIGHT_H

#include "core/space.h"
#include "support/test.h"

static inline double light_at(const calo_image *image, int x, int y, int channel)
{
    return calo_curve_decode(&image->space.curve, (float)sample_at(image, x, y, channel));
}

static inline void set_light(calo_image *image, int x, int y, int channel, double light)
{
    set_sample(image, x, y, channel, calo_curve_encode(&image->space.curve, (float)light));
}

#endif
