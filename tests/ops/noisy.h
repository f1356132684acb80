/* Pictures for the denoising tests. */
#ifndef CALO_TESTS_NOISY_H
#define CALO_TESTS_NOISY_H

#include "support/test.h"

/* Shading from nearly black to nearly white, coloured discs, and a corner of fine weave. */
static inline double still_life_at(int x, int y, int channel)
{
    const double shading = 0.04 + 0.92 * (x % 256) / 256;
    if (hypot(x % 96 - 48, y % 96 - 48) < 14)
        return 0.25 + 0.2 * channel;
    return y < 40 ? 0.5 + 0.2 * sin(x * 1.1) * sin(y * 0.7) : shading;
}

static inline calo_image *still_life(int width, int height, int channels, calo_type type)
{
    calo_image *image = flat_picture(width, height, channels, type, 1);
    for (int i = 0; i < width * height; i++)
        for (int c = 0; c < calo_colours(image); c++)
            set_sample(image, i % width, i / width, c, still_life_at(i % width, i / width, c));
    return image;
}

/* Noise whose sigma, of 255, runs from `black` to `white`. It is the sum of a square of `grain` by
 * `grain` white samples, over `grain`. Integers clip. */
typedef struct test_noise {
    double black, white;
    int grain;
} test_noise;

static inline calo_image *with_noise(const calo_image *clean, test_noise noise)
{
    const int width = clean->width, height = clean->height, grain = noise.grain ? noise.grain : 1;
    const int span = width + grain, count = span * (height + grain);
    calo_image *noisy = flat_picture(width, height, clean->channels, clean->type, 1);
    double *white = keep(calo_alloc(ctx, count, sizeof *white));
    uint64_t seed = 7;
    for (int c = 0; c < calo_colours(clean); c++) {
        for (int i = 0; i < count; i++)
            white[i] = random_normal(&seed);
        for (int i = 0; i < width * height; i++) {
            const int x = i % width, y = i / width;
            double sum = 0, value = sample_at(clean, x, y, c);
            for (int k = 0; k < grain * grain; k++)
                sum += white[(y + k / grain) * span + x + k % grain];
            value += sum / grain * (noise.black + value * (noise.white - noise.black)) / 255;
            set_sample(noisy, x, y, c, clean->type == CALO_F32 ? value : fmin(fmax(value, 0), 1));
        }
    }
    return noisy;
}

#endif
