/* Scenes of coloured patches, and what a lens with a known falloff makes of them. */
#ifndef CALO_TESTS_OPS_SHADED_H
#define CALO_TESTS_OPS_SHADED_H

#include "support/light.h"

static inline double radius2_at(const calo_image *image, int x, int y)
{
    const double dx = x - (image->width - 1) / 2.0, dy = y - (image->height - 1) / 2.0;
    return 4 * (dx * dx + dy * dy) / (image->width * image->width + image->height * image->height);
}

/* The cosine-fourth law, for a lens that loses `stops` in the corners. */
static inline double cosine_fourth(double r2, double stops)
{
    return pow(1 + (exp2(stops / 2) - 1) * r2, -2);
}

/* Squares of a dozen materials, each lit a little differently and slightly grainy, through a lens
 * that loses `stops`. */
static inline calo_image *patchwork(int width, int height, calo_type type, double stops, int seed)
{
    const int side = width / 16 + 1;
    calo_image *image = flat_picture(width, height, 3, type, 0);
    uint64_t grain = seed;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            uint64_t square = seed * 1000 + y / side * 17 + x / side;
            uint64_t material = seed * 100 + (int)(12 * random_unit(&square));
            const double light = exp2(0.3 * random_unit(&square) + 0.04 * random_unit(&grain)) *
                                 cosine_fourth(radius2_at(image, x, y), stops);
            for (int c = 0; c < 3; c++)
                set_light(image, x, y, c, light * (0.05 + 0.5 * random_unit(&material)));
        }
    return image;
}

/* How many stops brighter a picture's top left is than another's. */
static inline double corner_gain(const calo_image *after, const calo_image *before)
{
    return log2(light_at(after, 0, 0, 0) / light_at(before, 0, 0, 0));
}

#endif
