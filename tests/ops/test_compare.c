#include <calotype/compare.h>

#include "core/space.h"
#include "support/degraded.h"
#include "support/parts.h"

enum {
    ALL_METRICS = (1 << CALO_METRIC_COUNT) - 1
};

static calo_compare_params asking(unsigned metrics)
{
    calo_compare_params params = calo_compare_defaults();
    params.metrics = metrics;
    return params;
}

static calo_scores scores_of(const calo_image *a, const calo_image *b, calo_compare_params params)
{
    calo_scores scores;
    OK(calo_compare(ctx, a, b, &params, &scores));
    if (scores.heat_map)
        keep(scores.heat_map);
    return scores;
}

static double score(calo_metric metric, const calo_image *a, const calo_image *b)
{
    return scores_of(a, b, asking(1u << metric)).value[metric];
}

START_TEST(psnr_and_the_worst_error_are_as_defined)
{
    const calo_image *a = noise_picture(2101, 37, 1 + _i % 2 * 2, CALO_U8 + _i / 2, 1);
    const calo_image *b = with_noise(a, 7);
    ck_assert_double_eq_tol(score(CALO_PSNR, a, b), decibels(a, b), 1e-4);
    ck_assert_double_eq_tol(score(CALO_WORST_ERROR, a, b), 255 * worst_error(a, b), 1e-3);
}
END_TEST

START_TEST(luma_has_the_studio_range_and_the_border_is_left_out)
{
    const calo_image *a = flat_picture(20, 20, 3, CALO_U8, 0);
    calo_image *b = flat_picture(20, 20, 3, CALO_U8, 1);
    EACH_PIXEL (b, x, y)
        for (int c = 0; c < 2 && x >= 3 && x < 17 && y >= 3 && y < 17; c++)
            set_sample(b, x, y, c, 0);
    calo_compare_params params = asking(0);
    params.channels = CALO_COMPARE_Y;
    ck_assert_double_eq_tol(scores_of(a, b, params).value[CALO_WORST_ERROR], 219, 1e-3);
    params.border = 3;
    const calo_scores scores = scores_of(a, b, params);
    ck_assert_double_eq_tol(scores.value[CALO_PSNR], 20 * log10(255 / 24.966), 1e-4);
    ck_assert_str_eq(scores.channels, "Y");
}
END_TEST

START_TEST(one_picture_in_any_form_is_perfect)
{
    const calo_image *a = noise_picture(170, 165, 1, CALO_U8, 1);
    calo_compare_params params = asking(0);
    params.channels = _i % 2;
    const calo_scores scores =
        scores_of(a, converted(a, (calo_conversion){CALO_U8 + _i / 4, 1 + _i % 4}), params);
    ck_assert(scores.value[CALO_PSNR] == INFINITY && scores.value[CALO_WORST_ERROR] == 0);
    ck_assert_double_eq_tol(scores.value[CALO_SSIM], 1, 1e-7);
    ck_assert_double_eq_tol(scores.value[CALO_MS_SSIM], 1, 1e-7);
    ck_assert_double_lt(scores.value[CALO_CIEDE2000], 1e-4);
}
END_TEST

START_TEST(alpha_counts_and_hidden_colours_do_not)
{
    calo_image *a = flat_picture(2, 1, 4, CALO_U8, 0), *b = flat_picture(2, 1, 4, CALO_U8, 0);
    set_sample(b, 0, 0, 1, 1);
    ck_assert(score(CALO_PSNR, a, b) == INFINITY);
    set_sample(b, 1, 0, 3, 1);
    ck_assert_double_eq_tol(score(CALO_PSNR, a, b), 10 * log10(8), 1e-5);
    ck_assert_str_eq(scores_of(a, b, asking(0)).channels, "RGBA");
}
END_TEST

/* The mean of SSIM's map over two grey pictures, or of its part for contrast and structure. */
static double plain_ssim(const calo_image *a, const calo_image *b, bool with_luminance)
{
    double total = 0, weights[121];
    for (int i = 0; i < 121; i++) {
        const int dx = i % 11 - 5, dy = i / 11 - 5;
        weights[i] = exp(-(dx * dx + dy * dy) / 4.5);
    }
    for (int y = 0; y + 11 <= a->height; y++)
        for (int x = 0; x + 11 <= a->width; x++) {
            double w = 0, p = 0, q = 0, squares = 0, pq = 0;
            for (int i = 0; i < 121; i++) {
                const double u = sample_at(a, x + i % 11, y + i / 11, 0);
                const double v = sample_at(b, x + i % 11, y + i / 11, 0);
                w += weights[i];
                p += weights[i] * u;
                q += weights[i] * v;
                squares += weights[i] * (u * u + v * v);
                pq += weights[i] * u * v;
            }
            p /= w;
            q /= w;
            total += (with_luminance ? (2 * p * q + 1e-4) / (p * p + q * q + 1e-4) : 1) *
                     (2 * (pq / w - p * q) + 9e-4) / (squares / w - p * p - q * q + 9e-4);
        }
    return total / (a->width - 10) / (a->height - 10);
}

START_TEST(ssim_is_as_defined_even_for_faint_detail_in_bright_radiance)
{
    const calo_image *a = _i ? with_noise(flat_picture(261, 80, 1, CALO_F32, 3000), 10)
                             : noise_picture(261, 80, 1, CALO_U8, 1);
    const calo_image *b = with_noise(a, 20);
    ck_assert_double_eq_tol(score(CALO_SSIM, a, b), plain_ssim(a, b, true), _i ? 1e-4 : 1e-6);
}
END_TEST

static calo_image *halved(const calo_image *image)
{
    calo_image *half =
        flat_picture((image->width + 1) / 2, (image->height + 1) / 2, 1, CALO_F32, 0);
    EACH_PIXEL (half, x, y) {
        double sum = 0;
        for (int i = 0; i < 4; i++)
            sum += sample_at(image, (int)fmin(2 * x + i % 2, image->width - 1),
                             (int)fmin(2 * y + (i > 1), image->height - 1), 0);
        set_sample(half, x, y, 0, sum / 4);
    }
    return half;
}

START_TEST(ms_ssim_is_as_defined)
{
    const calo_image *a = noise_picture(171, 161, 1, CALO_U8, 1), *b = with_noise(a, 60);
    const double measured = score(CALO_MS_SSIM, a, b);
    double expected = 1;
    for (int scale = 0; scale < 5; scale++, a = halved(a), b = halved(b))
        expected *= pow(plain_ssim(a, b, scale == 4),
                        (double[]){0.0448, 0.2856, 0.3001, 0.2363, 0.1333}[scale]);
    ck_assert_double_eq_tol(measured, expected, 1e-5);
}
END_TEST

/* One pixel of linear sRGB. */
static calo_image *from_lab(const double lab[3])
{
    const calo_matrix to_xyz = {{{0.433891f, 0.376223f, 0.189886f},
                                 {0.212639f, 0.715169f, 0.072192f},
                                 {0.017750f, 0.109448f, 0.872802f}}};
    calo_matrix to_rgb;
    calo_matrix_invert(&to_xyz, &to_rgb);
    const double y = (lab[0] + 16) / 116, roots[] = {y + lab[1] / 500, y, y - lab[2] / 200};
    calo_image *pixel = flat_picture(1, 1, 3, CALO_F32, 0);
    for (int c = 0; c < 3; c++) {
        double sum = 0;
        for (int k = 0; k < 3; k++)
            sum += to_rgb.m[c][k] *
                   (roots[k] > 6.0 / 29 ? pow(roots[k], 3) : (roots[k] - 4.0 / 29) * 108 / 841);
        set_sample(pixel, 0, 0, c, sum);
    }
    return pixel;
}

/* Pairs from Sharma, Wu and Dalal's table: blues, grey, and hues on either side of opposite. */
START_TEST(ciede2000_gives_the_published_differences)
{
    static const double pairs[][7] = {
        {50, 2.6772, -79.7751, 50, 0, -82.7485, 2.0425},
        {50, 2.8361, -74.0200, 50, 0, -82.7485, 3.4412},
        {50, 0, 0, 50, -1, 2, 2.3669},
        {50, 2.49, -0.001, 50, -2.49, 0.0009, 7.1792},
        {50, 2.49, -0.001, 50, -2.49, 0.0012, 7.2195},
        {50, 2.5, 0, 73, 25, -18, 27.1492},
        {50, 2.5, 0, 56, -27, -3, 31.9030},
        {60.2574, -34.0099, 36.2677, 60.4626, -34.1751, 39.4387, 1.2644},
        {2.0776, 0.0795, -1.1350, 0.9033, -0.0636, -0.5514, 0.9082},
    };
    for (int i = 0; i < CALO_COUNT(pairs); i++)
        ck_assert_double_eq_tol(
            score(CALO_CIEDE2000, from_lab(pairs[i] + 3 * _i), from_lab(pairs[i] + 3 - 3 * _i)),
            pairs[i][6], 2e-4);
}
END_TEST

static calo_image *ripples(double dx, double dy)
{
    calo_image *image = flat_picture(300, 70, 1, CALO_U16, 0);
    EACH_PIXEL (image, x, y)
        set_sample(image, x, y, 0, 0.5 + 0.2 * sin(0.11 * (x - dx)) + 0.2 * cos(0.13 * (y - dy)));
    return image;
}

START_TEST(shifted_psnr_finds_the_shift)
{
    const double dx = (double[]){0, 3.25, -10.75}[_i], dy = (double[]){0, -6.5, 10.75}[_i];
    const calo_scores scores =
        scores_of(ripples(0, 0), ripples(dx, dy), asking(1u << CALO_SHIFTED_PSNR));
    ck_assert(scores.shift[0] == dx && scores.shift[1] == dy);
    ck_assert_double_gt(scores.value[CALO_SHIFTED_PSNR], 65);
}
END_TEST

START_TEST(sad_takes_a_matte_as_grey_or_as_alpha)
{
    const calo_image *truth = flat_picture(100, 50, 1, CALO_U8, 0.2);
    const calo_image *grey = flat_picture(100, 50, 1, CALO_U8, 0.6);
    calo_image *cut_out = noise_picture(100, 50, 4, CALO_U16, 1);
    EACH_PIXEL (cut_out, x, y)
        set_sample(cut_out, x, y, 3, 0.6);
    ck_assert_double_eq_tol(score(CALO_SAD, truth, grey), 2, 1e-4);
    ck_assert_double_eq_tol(score(CALO_SAD, truth, converted(grey, (calo_conversion){CALO_U8, 4})),
                            2, 1e-4);
    ck_assert_double_eq_tol(score(CALO_SAD, truth, cut_out), 2, 1e-4);
}
END_TEST

/* Stripes, with the same mean and deviation in each patch of 11 by 11. */
static calo_image *texture(calo_type type, double mean, double deviation)
{
    calo_image *image = flat_picture(176, 176, 1, type, 0);
    EACH_PIXEL (image, x, y)
        set_sample(image, x, y, 0, mean + deviation * M_SQRT2 * sin(2 * M_PI * x / 11 + y * 0.05));
    return image;
}

START_TEST(tmqi_weighs_fidelity_and_naturalness)
{
    const double likeliest = 64.29 * 3.4 / 12.5 / 255;
    const calo_image *scene = texture(CALO_F32, 500, 100);
    const calo_image *natural = texture(CALO_U16, 115.94 / 255, likeliest);
    const double best = score(CALO_TMQI, scene, natural);
    ck_assert(best > 0.85 && best <= 1);
    ck_assert_double_eq_tol(score(CALO_TMQI, texture(CALO_F32, 5e-6, 1e-6), natural), best, 1e-3);
    /* One deviation too bright, then with its structure reversed. */
    ck_assert_double_eq_tol(score(CALO_TMQI, scene, texture(CALO_U16, 143.93 / 255, likeliest)),
                            best - 0.1988 * (1 - exp(-0.5 * 0.7088)), 1e-3);
    ck_assert_double_eq_tol(score(CALO_TMQI, scene, texture(CALO_U16, 115.94 / 255, -likeliest)),
                            0.1988, 1e-3);
}
END_TEST

/* Upright bands of equal width, each white where its bit of the channel's mask is set. */
static calo_image *bands(int channels, const unsigned masks[])
{
    calo_image *image = flat_picture(40, 10, channels, CALO_U8, 0);
    EACH_PIXEL (image, x, y)
        for (int c = 0; c < channels; c++)
            set_sample(image, x, y, c, masks[c] >> x / 10 & 1);
    return image;
}

START_TEST(the_contrast_scores_count_pairs)
{
    const calo_compare_params params = asking(ALL_METRICS & ~((1u << CALO_CCPR) - 1));
    /* Red, green, blue and blue: 10 of the 16 pairs of bands differ. The grey keeps 6 of those
     * and invents 2. */
    const calo_scores scores =
        scores_of(bands(3, (unsigned[]){1, 2, 12}), bands(1, (unsigned[]){5}), params);
    ck_assert_double_eq_tol(scores.value[CALO_CCPR], 6.0 / 10, 0.005);
    ck_assert_double_eq_tol(scores.value[CALO_CCFR], 6.0 / 8, 0.005);
    ck_assert_double_eq_tol(scores.value[CALO_E_SCORE], 12.0 / 18, 0.005);
}
END_TEST

START_TEST(the_heat_map_lightens_with_the_error)
{
    const calo_image *a = flat_picture(70, 1, 3, CALO_U8, 0);
    calo_image *b = flat_picture(70, 1, 3, CALO_U8, 0);
    EACH_PIXEL (b, x, y)
        set_sample(b, x, y, x % 3, x / 255.0);
    calo_compare_params params = asking(0);
    params.heat_map = true;
    const calo_image *map = scores_of(a, b, params).heat_map;
    ck_assert(luminance_at(map, 0, 0) == 0 && sample_at(map, 64, 0, 2) == 1);
    for (int x = 0; x < 64; x++)
        ck_assert_double_lt(luminance_at(map, x, 0), luminance_at(map, x + 1, 0));
}
END_TEST

START_TEST(threads_change_nothing)
{
    const calo_image *a = noise_picture(530, 180, 3, CALO_U8, 1), *b = with_noise(a, 30);
    calo_compare_params params = asking(ALL_METRICS);
    params.max_shift = 2;
    calo_scores scores[2];
    for (int i = 0; i < 2; i++) {
        calo_context_settings(ctx)->threads = 1 + 2 * i;
        scores[i] = scores_of(a, b, params);
    }
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++)
        ck_assert_double_eq(scores[0].value[metric], scores[1].value[metric]);
}
END_TEST

START_TEST(a_metric_is_missing_only_where_the_pair_is_too_small)
{
    const int side = (int[]){1, 10, 11, 30, 31, 160, 161, 176}[_i];
    const int least[CALO_METRIC_COUNT] = {
        [CALO_SSIM] = 11, [CALO_MS_SSIM] = 161, [CALO_SHIFTED_PSNR] = 31, [CALO_TMQI] = 176};
    calo_image *a = noise_picture(side + _i % 2, side, 1 + _i % 4, CALO_F32, 1);
    calo_image *b = noise_picture(side + _i % 2, side, 1 + _i % 4, CALO_F32, 2);
    b->kind = CALO_DISPLAY;
    set_sample(a, side / 2, side / 2, 0, INFINITY);
    set_sample(b, side / 2, side / 2, 0, _i % 2 ? NAN : -INFINITY);
    const calo_scores scores = scores_of(a, b, asking(ALL_METRICS));
    for (int metric = 0; metric < CALO_METRIC_COUNT; metric++)
        ck_assert_msg(side < least[metric] ? isnan(scores.value[metric])
                                           : isfinite(scores.value[metric]),
                      "%s is %g", calo_metrics[metric].name, scores.value[metric]);
}
END_TEST

static void refused(const calo_image *a, const calo_image *b, calo_compare_params params,
                    const char *words)
{
    REFUSED(calo_compare(ctx, a, b, &params, &(calo_scores){0}), CALO_BAD_INPUT, words);
}

START_TEST(pairs_that_do_not_match_are_refused)
{
    const calo_image *shown = flat_picture(4, 4, 3, CALO_U8, 0.5);
    const calo_image *radiance = flat_picture(4, 4, 3, CALO_F32, 0.5);
    calo_image *wide = flat_picture(4, 4, 3, CALO_U8, 0.5);
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image_set_space(wide, &p3);
    calo_compare_params params = asking(0);
    refused(shown, flat_picture(4, 5, 3, CALO_U8, 0), params, "one size");
    refused(shown, wide, params, "Display P3");
    refused(radiance, shown, params, "--metrics tmqi");
    refused(shown, radiance, asking(1u << CALO_TMQI), "give that first");
    refused(converted(shown, (calo_conversion){CALO_U8, 1}), shown, asking(1u << CALO_E_SCORE),
            "colour picture first");
    params.border = 2;
    refused(shown, shown, params, "--border");
}
END_TEST

START_TEST(metrics_are_named_in_any_spelling)
{
    unsigned metrics;
    OK(calo_metrics_parse(ctx, "PSNR, ms-ssim,e_score", &metrics));
    ck_assert_uint_eq(metrics, 1u << CALO_PSNR | 1u << CALO_MS_SSIM | 1u << CALO_E_SCORE);
    REFUSED(calo_metrics_parse(ctx, "psnr,msssim", &metrics), CALO_BAD_USAGE, "mean 'ms_ssim'");
    REFUSED(calo_metrics_parse(ctx, ",", &metrics), CALO_BAD_USAGE, "no metric");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, psnr_and_the_worst_error_are_as_defined, 0, 6);
    tcase_add_test(tests, luma_has_the_studio_range_and_the_border_is_left_out);
    tcase_add_loop_test(tests, one_picture_in_any_form_is_perfect, 0, 12);
    tcase_add_test(tests, alpha_counts_and_hidden_colours_do_not);
    tcase_add_loop_test(tests, ssim_is_as_defined_even_for_faint_detail_in_bright_radiance, 0, 2);
    tcase_add_test(tests, ms_ssim_is_as_defined);
    tcase_add_loop_test(tests, ciede2000_gives_the_published_differences, 0, 2);
    tcase_add_loop_test(tests, shifted_psnr_finds_the_shift, 0, 3);
    tcase_add_test(tests, sad_takes_a_matte_as_grey_or_as_alpha);
    tcase_add_test(tests, tmqi_weighs_fidelity_and_naturalness);
    tcase_add_test(tests, the_contrast_scores_count_pairs);
    tcase_add_test(tests, the_heat_map_lightens_with_the_error);
    tcase_add_test(tests, threads_change_nothing);
    tcase_add_loop_test(tests, a_metric_is_missing_only_where_the_pair_is_too_small, 0, 8);
    tcase_add_test(tests, pairs_that_do_not_match_are_refused);
    tcase_add_test(tests, metrics_are_named_in_any_spelling);
}
