/* Pictures with a transparent corner, as one that was turned has. */
#ifndef CALO_TESTS_OPS_HIDDEN_H
#define CALO_TESTS_OPS_HIDDEN_H

#include "support/test.h"

/* An RGB picture with alpha added: clear where x + y < `reach`, with `hidden` in red and blue. */
static inline calo_image *with_clear_corner(const calo_image *rgb, int reach, double hidden)
{
    calo_image *image = flat_picture(rgb->width, rgb->height, 4, rgb->type, 0);
    for (int y = 0; y < rgb->height; y++)
        for (int x = 0; x < rgb->width; x++) {
            const bool shows = x + y >= reach;
            for (int c = 0; c < 3; c++)
                set_sample(image, x, y, c, shows ? sample_at(rgb, x, y, c) : hidden * (c != 1));
            set_sample(image, x, y, 3, shows);
        }
    return image;
}

/* The largest difference between two pictures' colours, wherever the first, in RGBA, shows. */
static inline double worst_visible_error(const calo_image *a, const calo_image *b)
{
    double worst = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            for (int c = 0; c < 3 && sample_at(a, x, y, 3) > 0; c++)
                worst = fmax(worst, fabs(sample_at(a, x, y, c) - sample_at(b, x, y, c)));
    return worst;
}

#endif
