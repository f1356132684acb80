/* Pitié and Kokaram, "The linear Monge-Kantorovitch linear colour mapping for example-based colour
 * transfer", 2007: of all the matrices that give one picture the mean and covariance of another,
 * the one that moves its colours least. Being linear, it adds no contours. */
#include <string.h>

#include "math/linear.h"
#include "ops/tone/adjust/adjustment.h"

/* The picture is taken to have this share of the reference's covariance, so that no contrast is
 * stretched more than fourfold: beyond that, grain and JPEG's blocks are all that grows. */
static const double borrowed = 1.0 / 16;

/* A variance that every picture is given, so that even a flat one has an inverse. */
static const double least_variance = 1e-7;

/* Above white, a value counts for no more than this many times the picture's mean: in radiance, a
 * few lamps would otherwise have all the variance. Set by eye. */
static const double glare = 3;

typedef struct square {
    double m[3][3];
} square;

typedef struct moments {
    double mean[3];
    square covariance;
} moments;

static moments moments_below(const calo_image *survey, float ceiling)
{
    moments of = {0};
    double count = 0;
    for (int i = 0; i < calo_survey_size(survey); i++) {
        const float *pixel = calo_survey_pixel(survey, i);
        if (!calo_shows(pixel))
            continue;
        count++;
        const double dimmed =
            ceiling / calo_maxf(calo_maxf(pixel[0], pixel[1]), calo_maxf(pixel[2], ceiling));
        for (int a = 0; a < 3; a++) {
            of.mean[a] += dimmed * pixel[a];
            for (int b = 0; b < 3; b++)
                of.covariance.m[a][b] += dimmed * dimmed * pixel[a] * pixel[b];
        }
    }
    count = fmax(count, 1);
    for (int a = 0; a < 3; a++)
        of.mean[a] /= count;
    for (int a = 0; a < 3; a++) {
        const double slack = least_variance * fmax(of.covariance.m[a][a] / count, 1);
        for (int b = 0; b < 3; b++)
            of.covariance.m[a][b] = of.covariance.m[a][b] / count - of.mean[a] * of.mean[b];
        of.covariance.m[a][a] += slack;
    }
    return of;
}

static moments moments_of(const calo_image *survey)
{
    const moments all = moments_below(survey, CALO_HUGE);
    const double mean = (all.mean[0] + all.mean[1] + all.mean[2]) / 3;
    return moments_below(survey, (float)fmax(glare * mean, 1));
}

/* Of a symmetric, positive definite matrix. */
static square inverse_of(square matrix)
{
    square inverse = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int row = 0; row < 3; row++) {
        double scrap[9];
        memcpy(scrap, &matrix, sizeof scrap);
        calo_solve(3, scrap, inverse.m[row]);
    }
    return inverse;
}

static square mix(square from, square to, double share)
{
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            from.m[a][b] += share * (to.m[a][b] - from.m[a][b]);
    return from;
}

/* The symmetric T with T from T = to. It is the geometric mean of `to` and the inverse of `from`,
 * which Denman and Beavers's iteration finds without the paper's eigenvectors. */
static square transport(square from, square to)
{
    const int rounds = 60; /* each halves the error at first, and then squares it */
    for (int round = 0; round < rounds; round++) {
        const square next = mix(to, inverse_of(from), 0.5);
        from = mix(from, inverse_of(to), 0.5);
        to = next;
    }
    return to;
}

calo_affine calo_colour_transfer(const calo_image *from, const calo_image *to, double strength)
{
    const moments own = moments_of(from), wanted = moments_of(to);
    const square whole =
        transport(mix(own.covariance, wanted.covariance, borrowed), wanted.covariance);
    const square part = mix((square){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, whole, strength);
    calo_affine affine;
    for (int a = 0; a < 3; a++) {
        double offset = own.mean[a] + strength * (wanted.mean[a] - own.mean[a]);
        for (int b = 0; b < 3; b++) {
            affine.matrix.m[a][b] = (float)part.m[a][b];
            offset -= part.m[a][b] * own.mean[b];
        }
        affine.offset[a] = (float)offset;
    }
    return affine;
}
