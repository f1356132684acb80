/* The denoisers that search for similar patches: non-local means and BM3D. */
#include <calotype/denoise.h>

#include "ops/restore/denoise/methods.h"
#include "support/parts.h"
#include "support/test.h"

static const calo_denoise_method methods[] = {CALO_DENOISE_NLM, CALO_DENOISE_BM3D};

static calo_image *denoised(const calo_image *image, calo_denoise_method method, double sigma)
{
    calo_denoise_params params = calo_denoise_defaults();
    params.method = method;
    params.sigma = sigma;
    calo_result result;
    OK(calo_denoise(ctx, image, &params, &result));
    return keep_result(&result);
}

/* Under a model of the test's own, in which sigma runs from `black` to `white` and is `growth`
 * times more at each coarser level. */
static calo_image *denoised_under(const calo_image *image, calo_denoise_method method, float black,
                                  float white, float growth)
{
    calo_noisy noisy = {image};
    for (int level = 0; level < CALO_NOISE_LEVELS; level++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i <= CALO_NOISE_STEPS; i++)
                noisy.noise.sigma[level][c][i] =
                    powf(growth, (float)calo_mini(level, 2)) *
                    calo_lerpf(black, white, (float)i / CALO_NOISE_STEPS);
    calo_image *result;
    OK(calo_image_like(ctx, image, (calo_layout){0}, &result));
    OK(CALO_DISPATCH(calo_denoise_by)(ctx, method, &noisy, result));
    return keep(result);
}

/* Slanted bricks of two colours, seen from (left, top). Each pixel's noise moves with it. */
static calo_image *wall(int left, int top, int width, int height, int channels, double sigma)
{
    calo_image *image = flat_picture(width, height, channels, CALO_U16, 0);
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++) {
            const double brick = tanh(5 * sin((3 * x + y) / 20.) * sin((3 * y - x) / 12.));
            uint64_t seed = (uint64_t)y * 100003 + x;
            for (int c = 0; c < channels; c++) {
                const double clean = 0.5 + (0.2 - 0.05 * c) * brick;
                set_sample(image, x - left, y - top, c, clean + sigma * random_normal(&seed));
            }
        }
    return image;
}

START_TEST(noise_goes_and_edges_stay)
{
    const int channels = _i & 2 ? 3 : 1;
    const double sigma = 15. / 255;
    const calo_image *noisy = wall(0, 0, 128, 96, channels, sigma);
    const calo_image *result = denoised(noisy, methods[_i & 1], _i & 4 ? 15 : CALO_AUTO);
    ck_assert_double_lt(rms_error(result, wall(0, 0, 128, 96, channels, 0)), sigma / 2);
}

/* The part is cut into other tiles than the whole. Its corner lies on every grid of references. */
START_TEST(tiles_and_threads_leave_no_trace)
{
    const int left = 120, width = 560, height = 24, reach = 64;
    calo_context_settings(ctx)->threads = 3;
    const calo_image *whole =
        denoised_under(wall(0, 0, width, height, 3, 0.05), methods[_i], 0.04f, 0.06f, 1);
    calo_context_settings(ctx)->threads = 1;
    const calo_image *part =
        denoised_under(wall(left, 0, width - left, height, 3, 0.05), methods[_i], 0.04f, 0.06f, 1);
    double worst = 0;
    for (int y = 0; y < height; y++)
        for (int x = left + reach; x < width; x++)
            for (int c = 0; c < 3; c++)
                worst =
                    fmax(worst, fabs(sample_at(whole, x, y, c) - sample_at(part, x - left, y, c)));
    ck_assert_double_eq(worst, 0);
}

START_TEST(strength_follows_brightness)
{
    calo_image *image = flat_picture(96, 48, 1, CALO_U16, 0);
    uint64_t seed = 1;
    for (int y = 0; y < 48; y++)
        for (int x = 0; x < 96; x++)
            set_sample(image, x, y, 0, (x < 48 ? 0.1 : 0.9) + 0.02 * random_normal(&seed));
    const calo_image *result = denoised_under(image, methods[_i], 0.024f, 0, 1);
    double dark = 0, light = 0; /* what is left of the grain, and what is lost of it */
    for (int i = 0; i < 32 * 48; i++) {
        const int x = i % 32, y = i / 32;
        dark += pow(sample_at(result, x, y, 0) - 0.1, 2);
        light += pow(sample_at(result, 64 + x, y, 0) - sample_at(image, 64 + x, y, 0), 2);
    }
    ck_assert_double_lt(sqrt(fmax(dark, light) / (32 * 48)), 0.02 / 3);
}

static const int sizes[][2] = {{1, 1}, {2, 9}, {37, 3}, {19, 21}};

START_TEST(no_noise_changes_nothing)
{
    const int *size = sizes[_i / 2];
    const calo_image *image = noise_picture(size[0], size[1], 1 + _i / 2, CALO_U8, 1);
    ck_assert_double_eq(worst_error(denoised(image, methods[_i % 2], 0), image), 0);
}

START_TEST(a_flat_picture_stays_flat)
{
    const calo_image *image = flat_picture(20, 20, 3, CALO_U16, 0.02);
    const calo_image *result = denoised_under(image, methods[_i], 0.2f, 0.2f, 1.5f);
    ck_assert_double_lt(worst_error(result, image), 1e-4);
}

START_TEST(wild_samples_stay_finite_and_local)
{
    calo_image *image = flat_picture(120, 16, 3, CALO_F32, 0.5);
    const float wild[] = {INFINITY, NAN, -INFINITY, 1e30f, -1e9f};
    for (int i = 0; i < CALO_COUNT(wild); i++)
        for (int k = 0; k < 9; k++)
            set_sample(image, 3 * i + k / 3, 8, k % 3, wild[i]);
    const float sigma = _i & 2 ? 0.05f : 0;
    const calo_image *result = denoised_under(image, methods[_i & 1], sigma, sigma, 1);
    bool right = true;
    for (int i = 0; i < 120 * 16; i++) {
        const double value = sample_at(result, i % 120, i / 120, 0);
        right &= i % 120 < 90 ? isfinite(value) != 0 : fabs(value - 0.5) < 1e-4;
    }
    ck_assert(right);
}

/* The paper's settings for grey at this sigma. */
enum {
    PATCH = 2,
    SEARCH = 10,
};
static const double nlm_sigma = 20. / 255, nlm_decay = 0.4 * nlm_sigma;

static double patch_weight(const calo_image *image, int x, int y, int dx, int dy)
{
    double distance = 0;
    for (int v = y - PATCH; v <= y + PATCH; v++)
        for (int u = x - PATCH; u <= x + PATCH; u++)
            distance += pow(sample_at(image, u, v, 0) - sample_at(image, u + dx, v + dy, 0), 2);
    distance /= pow(2 * PATCH + 1, 2);
    return exp(-fmax(distance - 2 * nlm_sigma * nlm_sigma, 0) / (nlm_decay * nlm_decay));
}

/* What the patch around (u, v) makes of pixel (x, y). */
static double patch_estimate(const calo_image *image, int u, int v, int x, int y)
{
    double sum = 0, total = 0, own = 1e-8;
    for (int dy = -SEARCH; dy <= SEARCH; dy++)
        for (int dx = -SEARCH; dx <= SEARCH; dx++) {
            const double weight = dx || dy ? patch_weight(image, u, v, dx, dy) : 0;
            sum += weight * sample_at(image, x + dx, y + dy, 0);
            total += weight;
            own = fmax(own, weight);
        }
    return (sum + own * sample_at(image, x, y, 0)) / (total + own);
}

START_TEST(non_local_means_is_the_papers)
{
    calo_image *image = wall(0, 0, 40, 40, 1, nlm_sigma);
    const calo_image *result = denoised(image, CALO_DENOISE_NLM, 20);
    double worst = 0;
    for (int at = 15; at < 25; at++) {
        double sum = 0;
        for (int v = at - PATCH; v <= at + PATCH; v++)
            for (int u = at - PATCH; u <= at + PATCH; u++)
                sum += patch_estimate(image, u, v, at, at);
        worst = fmax(worst, fabs(sum / pow(2 * PATCH + 1, 2) - sample_at(result, at, at, 0)));
    }
    ck_assert_double_lt(worst, 2e-4);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, noise_goes_and_edges_stay, 0, 8);
    tcase_add_loop_test(tests, tiles_and_threads_leave_no_trace, 0, 2);
    tcase_add_loop_test(tests, strength_follows_brightness, 0, 2);
    tcase_add_loop_test(tests, no_noise_changes_nothing, 0, 2 * CALO_COUNT(sizes));
    tcase_add_loop_test(tests, a_flat_picture_stays_flat, 0, 2);
    tcase_add_loop_test(tests, wild_samples_stay_finite_and_local, 0, 4);
    tcase_add_test(tests, non_local_means_is_the_papers);
}
