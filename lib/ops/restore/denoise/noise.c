#include "ops/restore/denoise/noise.h"

#include <math.h>

float calo_noise_between(const calo_noise *noise, float level, int channel, float brightness)
{
    level = calo_clampf(level, 0, CALO_NOISE_LEVELS - 1);
    const int finer = calo_mini((int)level, CALO_NOISE_LEVELS - 2);
    return calo_lerpf(calo_noise_at(noise, finer, channel, brightness),
                      calo_noise_at(noise, finer + 1, channel, brightness), level - (float)finer);
}

float calo_noise_per_sample(const calo_noise *noise, int channel, float brightness)
{
    /* The details are three quarters of a level's coefficients. */
    float variance = powf(calo_noise_at(noise, CALO_NOISE_LEVELS - 1, channel, brightness), 2);
    for (int level = CALO_NOISE_LEVELS - 2; level >= 0; level--)
        variance =
            calo_lerpf(variance, powf(calo_noise_at(noise, level, channel, brightness), 2), 0.75f);
    return sqrtf(variance);
}

calo_noise calo_noise_of(const float mid_grey[CALO_NOISE_LEVELS * 3],
                         const float curve[CALO_NOISE_STEPS + 1])
{
    calo_noise noise = {0};
    for (int band = 0; band < CALO_NOISE_LEVELS * 3; band++)
        for (int i = 0; i <= CALO_NOISE_STEPS; i++)
            noise.sigma[band / 3][band % 3][i] = mid_grey[band] * curve[i];
    return noise;
}

void calo_noise_scale(calo_noise *noise, float factor)
{
    for (int band = 0; band < CALO_NOISE_LEVELS * 3; band++)
        for (int i = 0; i <= CALO_NOISE_STEPS; i++)
            noise->sigma[band / 3][band % 3][i] *= factor;
}

void calo_expect_clipping(calo_noisy *noisy)
{
    const int colours = calo_colours(noisy->image);
    for (int end = 0; end < 2 && noisy->image->type != CALO_F32; end++) {
        float variance = 0;
        for (int c = 0; c < colours; c++)
            variance += powf(calo_noise_per_sample(&noisy->noise, c, (float)end), 2);
        noisy->clipped[end] = sqrtf(variance / (float)colours);
    }
}
