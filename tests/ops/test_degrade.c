#include <calotype/deblur.h>
#include <calotype/devignette.h>
#include <calotype/lens.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/numeric.h"
#include "core/space.h"
#include "support/degraded.h"
#include "support/options.h"
#include "support/parts.h"

static calo_degrade_params options(const char *text)
{
    calo_degrade_params params = calo_degrade_defaults();
    set_options(&calo_degrade_op, text, &params);
    return params;
}

static calo_result result_of(const calo_image *image, calo_degrade_params params)
{
    calo_result result;
    OK(calo_degrade(ctx, image, &params, &result));
    keep_result(&result);
    return result;
}

static const calo_image *kernel_of(const char *formula)
{
    calo_image *kernel;
    OK(calo_load_kernel(ctx, formula, NULL, &kernel));
    return keep(kernel);
}

static double wave_at(double x, double y)
{
    return 0.5 + 0.2 * sin(0.21 * x + 0.1 * y) + 0.2 * cos(0.17 * y);
}

static calo_image *waves(int width, int height)
{
    calo_image *image = flat_picture(width, height, 1, CALO_U16, 0);
    EACH_PIXEL (image, x, y)
        set_sample(image, x, y, 0, wave_at(x, y));
    return image;
}

START_TEST(by_default_nothing_changes)
{
    const calo_image *image = noise_picture(37, 5, 1 + _i % 4, CALO_U8 + _i / 4, 1);
    ck_assert_double_eq(worst_error(degraded(image, options("")), image), 0);
}
END_TEST

START_TEST(gaussian_noise_is_normal_and_white)
{
    const calo_image *noisy =
        degraded(flat_picture(300, 200, 3, CALO_U8, 0), options("--noise 25.5 --clip off"));
    const double count = noisy->width * noisy->height;
    double mean = 0, variance = 0, beyond_two = 0, with[3] = {0};
    EACH_PIXEL (noisy, x, y) {
        const double z = 10 * sample_at(noisy, x, y, 0);
        mean += z / count;
        variance += z * z / count;
        beyond_two += (fabs(z) > 2) / count;
        with[0] += z * 10 * sample_at(noisy, (x + 1) % noisy->width, y, 0) / count;
        with[1] += z * 10 * sample_at(noisy, x, (y + 1) % noisy->height, 0) / count;
        with[2] += z * 10 * sample_at(noisy, x, y, 1) / count;
    }
    ck_assert_double_eq_tol(variance, 1, 0.02);
    ck_assert_double_eq_tol(beyond_two, 0.0455, 0.003);
    ck_assert_double_lt(fmax(fmax(fabs(with[0]), fabs(with[1])), fmax(fabs(with[2]), fabs(mean))),
                        0.015);
}
END_TEST

START_TEST(shot_noise_is_poisson)
{
    const double mean = (double[]){0, 0.3, 4, 11.9, 12.1, 60}[_i];
    const calo_image *noisy =
        degraded(flat_picture(400, 400, 1, CALO_F32, mean / 128), options("--shot-noise 128"));
    double shares[128] = {0}, worst = 0, expected = exp(-mean), fraction = 0;
    EACH_PIXEL (noisy, x, y) {
        const double photons = 128 * sample_at(noisy, x, y, 0);
        fraction = fmax(fraction, fabs(photons - round(photons)));
        shares[(int)fmin(photons, 127)] += 1.0 / (noisy->width * noisy->height);
    }
    for (int k = 0; k < CALO_COUNT(shares); k++) {
        worst = fmax(worst, fabs(shares[k] - expected));
        expected *= mean / (k + 1);
    }
    ck_assert_double_eq(fraction, 0);
    ck_assert_double_lt(worst, 0.004);
}
END_TEST

START_TEST(clipping_and_quantising_can_be_switched)
{
    const calo_image *grey = flat_picture(64, 16, 1, CALO_U8, 0.5);
    const calo_image *unclipped = degraded(grey, options("--noise 100 --clip off"));
    const calo_image *clipped = degraded(grey, options("--noise 100 --quantise off"));
    const calo_image *fine = degraded(grey, options("--noise 100 --quantise 10"));
    calo_context_settings(ctx)->type = CALO_U16; /* as for a pipe */
    const calo_image *usual = degraded(grey, options("--noise 100"));
    double highest = 0, worst = 0;
    EACH_PIXEL (grey, x, y) {
        const double value = sample_at(unclipped, x, y, 0), held = fmin(fmax(value, 0), 1);
        highest = fmax(highest, value);
        worst = fmax(worst, fabs(sample_at(clipped, x, y, 0) - held));
        worst = fmax(worst, fabs(sample_at(fine, x, y, 0) - round(held * 1023) / 1023));
        worst = fmax(worst, fabs(sample_at(usual, x, y, 0) - round(held * 255) / 255));
    }
    ck_assert_double_gt(highest, 1.3);
    ck_assert_double_lt(worst, 1e-5);
}
END_TEST

static calo_image *named(calo_image *image, const char *name)
{
    OK(calo_blob_new(ctx, name, strlen(name), &image->meta.name));
    return image;
}

static const calo_image *noise_on(calo_type type, double level, const char *name, const char *seed)
{
    calo_degrade_params params = options(seed);
    params.noise = 10;
    params.clip = false;
    calo_image *noisy = degraded(named(flat_picture(16, 16, 1, type, level), name), params);
    EACH_PIXEL (noisy, x, y)
        set_sample(noisy, x, y, 0, sample_at(noisy, x, y, 0) - level);
    return noisy;
}

START_TEST(the_seed_takes_in_what_it_is_told_to)
{
    const calo_image *first = noise_on(CALO_U8, 0.2, "a.png", "");
    ck_assert_double_lt(worst_error(first, noise_on(CALO_U16, 0.2, "b.png", "")), 1e-6);
    ck_assert_double_gt(worst_error(first, noise_on(CALO_U8, 0.4, "a.png", "")), 0.1);
    ck_assert_double_gt(worst_error(first, noise_on(CALO_U8, 0.2, "a.png", "--seed 1")), 0.1);

    first = noise_on(CALO_U8, 0.2, "a.png", "--seed-by name");
    ck_assert_double_lt(worst_error(first, noise_on(CALO_U8, 0.4, "x/a.TIF", "--seed-by name")),
                        1e-6);
    ck_assert_double_gt(worst_error(first, noise_on(CALO_U8, 0.2, "b.png", "--seed-by name")), 0.1);
}
END_TEST

START_TEST(a_mosaic_keeps_the_colours_that_its_name_spells)
{
    const char *pattern = (const char *[]){"RGGB", "GRBG", "GBRG", "BGGR"}[_i];
    const calo_image *colour = noise_picture(35, 7, 4, CALO_U8, 1), *mosaic = mosaic_of(colour, _i);
    calo_image *expected = flat_picture(35, 7, 2, CALO_U8, 0);
    EACH_PIXEL (colour, x, y) {
        const char letter = pattern[y % 2 * 2 + x % 2];
        set_sample(expected, x, y, 0, sample_at(colour, x, y, (letter != 'R') + (letter == 'B')));
        set_sample(expected, x, y, 1, sample_at(colour, x, y, 3));
    }
    ck_assert_double_eq(worst_error(mosaic, expected), 0);
}
END_TEST

/* Keys's cubic, stretched by the factor, over a line that is reflected at its ends. */
static double reduction_weight(int small, int large, int factor, int size)
{
    double weight = 0;
    for (int i = -2 * factor; i < size + 2 * factor; i++) {
        const double d = fabs((i + 0.5) / factor - small - 0.5);
        if ((i < 0 ? -1 - i : i >= size ? 2 * size - 1 - i : i) == large && d < 2)
            weight += d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
    }
    return weight / factor;
}

START_TEST(reduction_is_the_papers_bicubic_on_stored_values)
{
    calo_degrade_params params = options("--clip off --truth");
    params.reduce = _i;
    const calo_image *image = noise_picture(25, 19, 1, CALO_U8, 1);
    const calo_result result = result_of(image, params);
    const calo_image *truth = calo_result_extra(&result, "truth")->image;
    ck_assert(truth->width == 25 / _i * _i && truth->height == 19 / _i * _i);

    calo_image *expected = flat_picture(25 / _i, 19 / _i, 1, CALO_F32, 0);
    EACH_PIXEL (expected, u, v) {
        double sum = 0;
        EACH_PIXEL (truth, x, y)
            sum += sample_at(image, x, y, 0) * reduction_weight(u, x, _i, truth->width) *
                   reduction_weight(v, y, _i, truth->height);
        set_sample(expected, u, v, 0, sum);
    }
    ck_assert_double_lt(worst_error(result.image, expected), 1e-5);
}
END_TEST

START_TEST(blur_mixes_stored_values_or_light_and_never_hidden_colours)
{
    calo_image *stripes = flat_picture(40, 40, 2, CALO_U8, 1),
               *veiled = flat_picture(40, 40, 2, CALO_U8, 1);
    EACH_PIXEL (stripes, x, y) {
        set_sample(stripes, x, y, 0, x % 2);
        set_sample(veiled, x, y, 0, x % 2 * 0.4);
        set_sample(veiled, x, y, 1, x % 2);
    }
    calo_degrade_params params = options("");
    params.blur = kernel_of("gaussian:2");
    ck_assert_double_eq_tol(sample_at(degraded(stripes, params), 20, 20, 0), 0.5, 0.005);
    ck_assert_double_eq_tol(sample_at(degraded(veiled, params), 20, 20, 0), 0.4, 0.005);
    params.linear = true;
    ck_assert_double_eq_tol(sample_at(degraded(stripes, params), 20, 20, 0), 0.7354, 0.005);
}
END_TEST

START_TEST(noise_comes_after_blur_and_reduction)
{
    calo_degrade_params params = options("--reduce 2 --mosaic RGGB --noise 10");
    params.blur = kernel_of("disc:3");
    const calo_image *noisy = degraded(flat_picture(200, 200, 3, CALO_U8, 0.4), params);
    ck_assert_double_eq_tol(255 * rms_error(noisy, flat_picture(100, 100, 1, CALO_U8, 0.4)), 10,
                            0.3);
}
END_TEST

START_TEST(devignette_undoes_the_vignetting)
{
    const calo_image *scene = waves(120, 80);
    calo_degrade_params params = options("--vignette -0.6,0.1");
    params.linear = _i;
    const calo_image *dark = degraded(scene, params);
    calo_devignette_params undoing = calo_devignette_defaults();
    undoing.coeffs = params.vignette;
    calo_result result;
    OK(calo_devignette(ctx, dark, &undoing, &result));
    ck_assert_double_gt(worst_error(dark, scene), 0.1);
    ck_assert_double_lt(worst_error(keep_result(&result), scene), 1e-4);
}
END_TEST

START_TEST(undistort_undoes_the_distortion)
{
    const calo_image *scene = waves(120, 80);
    const calo_degrade_params params = options("--distort -0.12,0.02,0.004");
    const calo_image *bent = degraded(scene, params);
    calo_undistort_params undoing = calo_undistort_defaults();
    undoing.coeffs = params.distort;
    undoing.fit = CALO_UNDISTORT_NONE;
    calo_result result;
    OK(calo_undistort(ctx, bent, &undoing, &result));
    ck_assert_double_gt(worst_inside(bent, scene, 5), 0.1);
    ck_assert_double_lt(worst_inside(keep_result(&result), scene, 5), 0.005);
}
END_TEST

START_TEST(a_burst_moves_as_its_motion_file_says)
{
    const calo_image *scene = waves(90, 70);
    const calo_result burst = result_of(scene, options("--burst 4 --turn 2 --motion"));
    ck_assert_int_eq(burst.frame_count, 4);
    ck_assert_double_eq(worst_error(burst.frames[0], scene), 0);
    char *line = (char *)calo_result_extra(&burst, "motion")->text->data;
    for (int i = 0; i < burst.frame_count; i++) {
        const double dx = strtod(line, &line), dy = strtod(line, &line);
        const double angle = strtod(line, &line) * M_PI / 180, c = cos(angle), s = sin(angle);
        ck_assert(fmax(fabs(dx), fabs(dy)) <= 3 && (i == 0 || (dx != 0 && angle != 0)));
        calo_image *expected = waves(90, 70);
        EACH_PIXEL (expected, x, y) {
            const double u = x - dx - 44.5, v = y - dy - 34.5;
            set_sample(expected, x, y, 0, wave_at(44.5 + c * u + s * v, 34.5 - s * u + c * v));
        }
        ck_assert_double_lt(worst_inside(burst.frames[i], expected, 9), 0.003);
    }
}
END_TEST

START_TEST(each_frame_has_noise_of_its_own)
{
    const calo_result burst = result_of(flat_picture(100, 100, 1, CALO_U8, 0.5),
                                        options("--burst 2 --shake 0 --noise 10"));
    ck_assert_double_eq_tol(255 * rms_error(burst.frames[0], burst.frames[1]), 10 * M_SQRT2, 0.4);
}
END_TEST

START_TEST(a_bracket_is_metered_and_its_middle_frame_stays)
{
    const calo_result bracket = result_of(flat_picture(8, 8, 3, CALO_F32, 36),
                                          options("--bracket 2,-2,0 --shake 2 --motion"));
    ck_assert_str_eq(bracket.estimates, "--exposure 0.005");
    ck_assert(strstr((const char *)calo_result_extra(&bracket, "motion")->text->data,
                     "\n0.0000 0.0000 0.0000\n"));
    const calo_curve srgb = calo_curve_srgb();
    for (int i = 0; i < 3; i++) {
        const calo_image *frame = bracket.frames[i];
        const double gain = (double[]){4, 0.25, 1}[i];
        ck_assert(frame->kind == CALO_DISPLAY && frame->type == CALO_U8 && frame->meta.exif);
        ck_assert_double_eq_tol(frame->meta.shot.seconds, 0.005 * gain, 1e-9);
        ck_assert_double_eq_tol(sample_at(frame, 3, 3, 1), calo_curve_encode(&srgb, 0.18 * gain),
                                0.51 / 255);
    }
}
END_TEST

START_TEST(a_shake_has_its_size_and_moves_nothing)
{
    const int size = (int[]){1, 2, 21, 250}[_i];
    char formula[32];
    snprintf(formula, sizeof formula, "shake:%d,%d", size, _i);
    const calo_image *kernel = kernel_of(formula);
    double centre[2] = {0};
    int least[2] = {0}, most[2] = {0};
    EACH_PIXEL (kernel, x, y)
        for (int axis = 0; axis < 2 && sample_at(kernel, x, y, 0) > 0; axis++) {
            const int at = axis ? y - kernel->height / 2 : x - kernel->width / 2;
            centre[axis] += at * sample_at(kernel, x, y, 0);
            least[axis] = calo_mini(least[axis], at);
            most[axis] = calo_maxi(most[axis], at);
        }
    ck_assert_double_lt(hypot(centre[0], centre[1]), 1e-3);
    const int side = 1 + calo_maxi(most[0] - least[0], most[1] - least[1]);
    ck_assert(side == size || side == size + 1); /* its ends may lie between two pixels */
}
END_TEST

START_TEST(a_shake_follows_its_own_seed)
{
    static const char *const formulas[] = {"shake:15", "shake:15,0", "shake:15,360"};
    const calo_image *scene = waves(40, 40), *blurred[3];
    for (int i = 0; i < 3; i++) {
        calo_degrade_params params = options("");
        params.blur = kernel_of(formulas[i]);
        params.seed = i;
        blurred[i] = result_of(scene, params).image;
    }
    ck_assert_double_eq(worst_error(blurred[0], blurred[1]), 0);
    ck_assert_double_gt(worst_error(blurred[0], blurred[2]), 0.01);
}
END_TEST

START_TEST(contradictions_are_refused)
{
    static const struct {
        const char *options, *words;
        calo_status status;
    } cases[] = {
        {"--bracket 0,1 --burst 2", "not both", CALO_BAD_USAGE},
        {"--shake 2", "--blur shake", CALO_BAD_USAGE},
        {"--vignette 0,0,0,0", "at most", CALO_BAD_USAGE},
        {"--clip off --saturation 0.5", "--clip on", CALO_BAD_USAGE},
        {"--reduce 4", "too small", CALO_BAD_INPUT},
    };
    for (int i = 0; i < CALO_COUNT(cases); i++) {
        const calo_degrade_params params = options(cases[i].options);
        REFUSED(calo_degrade(ctx, flat_picture(3, 9, 1, CALO_U8, 0), &params, &(calo_result){0}),
                cases[i].status, cases[i].words);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, by_default_nothing_changes, 0, 12);
    tcase_add_test(tests, gaussian_noise_is_normal_and_white);
    tcase_add_loop_test(tests, shot_noise_is_poisson, 0, 6);
    tcase_add_test(tests, clipping_and_quantising_can_be_switched);
    tcase_add_test(tests, the_seed_takes_in_what_it_is_told_to);
    tcase_add_loop_test(tests, a_mosaic_keeps_the_colours_that_its_name_spells, 0, 4);
    tcase_add_loop_test(tests, reduction_is_the_papers_bicubic_on_stored_values, 2, 5);
    tcase_add_test(tests, blur_mixes_stored_values_or_light_and_never_hidden_colours);
    tcase_add_test(tests, noise_comes_after_blur_and_reduction);
    tcase_add_loop_test(tests, devignette_undoes_the_vignetting, 0, 2);
    tcase_add_test(tests, undistort_undoes_the_distortion);
    tcase_add_test(tests, a_burst_moves_as_its_motion_file_says);
    tcase_add_test(tests, each_frame_has_noise_of_its_own);
    tcase_add_test(tests, a_bracket_is_metered_and_its_middle_frame_stays);
    tcase_add_loop_test(tests, a_shake_has_its_size_and_moves_nothing, 0, 4);
    tcase_add_test(tests, a_shake_follows_its_own_seed);
    tcase_add_test(tests, contradictions_are_refused);
}
