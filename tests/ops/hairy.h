/* A head of hair whose alpha and colours are known, for the suites of matte and background. */
#ifndef CALO_TESTS_OPS_HAIRY_H
#define CALO_TESTS_OPS_HAIRY_H

#include "support/test.h"

enum {
    WIDTH = 203,
    HEIGHT = 157,
};

/* In radii of the head, which is centred. Its hair reaches 1.6. */
static inline double reach_at(const calo_image *image, int x, int y)
{
    return hypot(x - image->width / 2.0, y - image->height / 2.0) / (0.27 * image->height);
}

static inline double hair_alpha(const calo_image *image, int x, int y)
{
    const double reach = reach_at(image, x, y);
    const double angle = atan2(y - image->height / 2.0, x - image->width / 2.0);
    const double strands = sin(45 * angle + 3 * reach) + sin(19 * angle - 5 * reach);
    return fmin(fmax((1.3 - reach + 0.1 * strands) * 5 + 0.5, 0), 1);
}

static inline double hair_colour(int x, int y, int channel)
{
    return (double[]){0.75, 0.42, 0.2}[channel] * (0.9 + 0.1 * sin(x * 0.05 + y * 0.03));
}

typedef double backdrop(int x, int y, int channel);

/* Sky over bushes, with a fine pattern on both. */
static inline double garden(int x, int y, int channel)
{
    const bool bush = sin(x * 0.11) + sin(y * 0.13 + x * 0.02) > 0.3;
    const double colours[2][3] = {{0.45, 0.6, 0.9}, {0.1, 0.3, 0.25}};
    return colours[bush][channel] + 0.04 * sin(x * 0.9 + channel) * sin(y * 0.7);
}

static inline calo_image *head_before(backdrop *behind, int width, int height, calo_type type)
{
    calo_image *photo = flat_picture(width, height, 3, type, 0);
    uint64_t seed = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const double alpha = hair_alpha(photo, x, y);
            for (int c = 0; c < 3; c++)
                set_sample(photo, x, y, c,
                           alpha * hair_colour(x, y, c) + (1 - alpha) * behind(x, y, c) +
                               0.008 * (random_unit(&seed) - 0.5));
        }
    return photo;
}

/* A grey picture of any function of the place. */
static inline calo_image *grey_like(const calo_image *model,
                                    double (*at)(const calo_image *, int, int))
{
    calo_image *grey = flat_picture(model->width, model->height, 1, CALO_U8, 0);
    for (int y = 0; y < grey->height; y++)
        for (int x = 0; x < grey->width; x++)
            set_sample(grey, x, y, 0, at(grey, x, y));
    return grey;
}

#endif
