#include "math/illuminant.h"

#include <math.h>

#include "core/numeric.h"

typedef struct chromaticity {
    double x, y;
} chromaticity;

/* Krystek's rational fit (1985), which gives CIE 1960 coordinates. */
static chromaticity black_body(double t)
{
    const double u = (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) /
                     (1 + t * (8.42420235e-4 + t * 7.08145163e-7));
    const double v = (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) /
                     (1 + t * (-2.89741816e-5 + t * 1.61456053e-7));
    return (chromaticity){3 * u / (2 * u - 8 * v + 4), 2 * v / (2 * u - 8 * v + 4)};
}

/* The CIE's D series, from 4000 K up. */
static chromaticity daylight(double kelvins)
{
    const double k = 1000 / kelvins;
    const double x = kelvins <= 7000 ? 0.244063 + k * (0.09911 + k * (2.9678 - k * 4.6070))
                                     : 0.237040 + k * (0.24748 + k * (1.9018 - k * 2.0064));
    return (chromaticity){x, -0.275 + x * (2.870 - 3 * x)};
}

void calo_colour_of_light(double kelvins, float rgb[3])
{
    static const float from_xyz[3][3] = {
        {3.2406f, -1.5372f, -0.4986f}, {-0.9689f, 1.8758f, 0.0415f}, {0.0557f, -0.2040f, 1.0570f}};
    const chromaticity lamp = black_body(kelvins), sky = daylight(fmax(kelvins, 4000));
    const float share = calo_clampf((float)(kelvins - 4000) / 1000, 0, 1);
    const float x = calo_lerpf((float)lamp.x, (float)sky.x, share),
                y = calo_lerpf((float)lamp.y, (float)sky.y, share);
    for (int c = 0; c < 3; c++)
        rgb[c] = from_xyz[c][0] * x + from_xyz[c][1] * y + from_xyz[c][2] * (1 - x - y);
}

void calo_grey_edge(const calo_lit_picture *picture, float light[4])
{
    double energy[4] = {0};
    for (int y = 0; y + 1 < picture->height; y++)
        for (int x = 0; x + 1 < picture->width; x++) {
            const int pixel = y * picture->width + x;
            float here[4], right[4], below[4];
            float weight = picture->read(picture->data, pixel, here);
            weight = calo_minf(weight, picture->read(picture->data, pixel + 1, right));
            weight = calo_minf(weight, picture->read(picture->data, pixel + picture->width, below));
            for (int c = 0; c < picture->colours; c++) {
                const double across = right[c] - here[c], down = below[c] - here[c];
                energy[c] += weight * (across * across + down * down);
            }
        }
    for (int c = 0; c < picture->colours; c++)
        light[c] = (float)sqrt(energy[c]);
}
