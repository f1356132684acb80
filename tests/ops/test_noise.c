/* Measuring noise. */
#include "core/copy.h"
#include "io/in_memory.h"
#include "io/jpeg.h"
#include "ops/noisy.h"
#include "ops/restore/denoise/survey.h"

static calo_noise measured(const calo_image *image)
{
    calo_noisy noisy = {image};
    OK(CALO_DISPATCH(calo_estimate_noise)(ctx, &noisy));
    return noisy.noise;
}

/* The largest relative error at a level and brightness, over the picture's channels. */
static double error_at(const calo_noise *noise, int colours, int level, float brightness,
                       double truth)
{
    double worst = 0;
    for (int c = 0; c < colours; c++)
        worst = fmax(worst, fabs(255 * calo_noise_at(noise, level, c, brightness) / truth - 1));
    return worst;
}

static double largest_figure(const calo_noise *noise)
{
    double largest = 0;
    for (int band = 0; band < 3 * CALO_NOISE_LEVELS; band++)
        for (int i = 0; i <= CALO_NOISE_STEPS; i++)
            largest = fmax(largest, 255 * noise->sigma[band / 3][band % 3][i]);
    return largest;
}

START_TEST(white_noise_reads_the_same_everywhere_even_where_it_clips)
{
    const double sigma = (const double[]){4, 15, 50}[_i / 2];
    const int colours = _i % 2 ? 3 : 1;
    const calo_noise noise =
        measured(with_noise(still_life(384, 256, colours, CALO_U8), (test_noise){sigma, sigma}));
    double worst = 0;
    for (int level = 0; level < 3; level++)
        for (int i = 1; i < CALO_NOISE_STEPS; i++)
            worst =
                fmax(worst, error_at(&noise, colours, level, (float)i / CALO_NOISE_STEPS, sigma));
    ck_assert_double_lt(worst, 0.15);
}

START_TEST(the_figures_follow_brightness)
{
    const calo_noise noise =
        measured(with_noise(still_life(512, 256, 3, CALO_U16), (test_noise){12, 3}));
    ck_assert_double_lt(error_at(&noise, 3, 0, 0.125f, 10.875), 0.15);
    ck_assert_double_lt(error_at(&noise, 3, 0, 0.875f, 4.125), 0.15);
}

START_TEST(coarse_grain_rises_from_level_to_level)
{
    /* The Haar details of a 2x2 sum, worked out from its autocorrelation. */
    const double truth[3] = {4 * 0.76, 4 * 1.41, 4 * 1.71};
    const calo_noise noise =
        measured(with_noise(still_life(512, 256, 3, CALO_U16), (test_noise){4, 4, 2}));
    for (int level = 0; level < 3; level++)
        ck_assert_double_lt(error_at(&noise, 1, level, 0.5f, truth[level]), 0.2);
}

START_TEST(a_clean_picture_has_no_noise)
{
    const calo_noise noise = measured(still_life(384, 256, 3, CALO_U8));
    ck_assert_double_lt(largest_figure(&noise), 1);
}

START_TEST(print_on_a_plain_ground_is_not_noise)
{
    calo_image *page = flat_picture(256, 256, 3, CALO_U8, _i ? 0.8 : 1);
    uint64_t seed = 1;
    for (int stroke = 0; stroke < 900; stroke++) {
        const int x = (int)(250 * random_unit(&seed)), y = (int)(250 * random_unit(&seed));
        for (int i = 0; i < 18; i++)
            set_sample(page, x + stroke % 2 * (i / 3), y + (1 - stroke % 2) * (i / 3), i % 3, 0.1);
    }
    const calo_noise noise = measured(page);
    ck_assert_double_lt(largest_figure(&noise), 4);
}

/* Letters of five random strokes, four pixels by six, with nothing between the lines. */
static calo_image *small_print(int channels, double paper, double ink)
{
    calo_image *page = flat_picture(160, 128, channels, CALO_U8, paper);
    uint64_t seed = 1;
    for (int stroke = 0; stroke < 5 * 32 * 16; stroke++) {
        const int left = stroke / 5 % 32 * 5, top = stroke / 5 / 32 * 8;
        const double from[2] = {4 * random_unit(&seed), 6 * random_unit(&seed)};
        const double to[2] = {4 * random_unit(&seed), 6 * random_unit(&seed)};
        for (int i = 0; i < 6 * channels; i++)
            set_sample(page, left + (int)(from[0] + (to[0] - from[0]) * (i % 6) / 5),
                       top + (int)(from[1] + (to[1] - from[1]) * (i % 6) / 5), i / 6, ink);
    }
    return page;
}

START_TEST(dense_print_has_only_the_noise_of_its_ground)
{
    const double paper[] = {1, 0, 0.85, 0.2}, sigma = _i == 3 ? 5 : 0;
    const calo_image *page = small_print(_i % 2 ? 1 : 3, paper[_i], 1 - paper[_i]);
    const calo_noise noise = measured(with_noise(page, (test_noise){sigma, sigma}));
    ck_assert_double_eq_tol(largest_figure(&noise), 1.5 * sigma, 0.5 * sigma + 0.1);
}

START_TEST(coarse_noise_clipped_at_black_is_not_print)
{
    const calo_noise noise =
        measured(with_noise(flat_picture(128, 128, 1, CALO_U8, 0.05), (test_noise){30, 30, 2}));
    ck_assert_double_gt(255 * calo_noise_at(&noise, 1, 0, 0), 15);
}

START_TEST(noise_is_found_where_every_patch_has_edges)
{
    calo_image *board = flat_picture(128, 96, _i ? 3 : 1, CALO_U8, 0);
    for (int i = 0; i < 128 * 96; i++)
        for (int c = 0; c < board->channels; c++)
            set_sample(board, i % 128, i / 128, c, (i % 128 / 13 + i / 128 / 11) % 2 ? 0.7 : 0.3);
    const calo_noise noise = measured(with_noise(board, (test_noise){15, 15}));
    ck_assert_double_lt(error_at(&noise, board->channels, 1, 0.5f, 15), _i ? 0.1 : 0.3);
}

START_TEST(a_border_and_what_is_transparent_are_left_out)
{
    calo_image *image = with_noise(still_life(384, 256, 4, CALO_U8), (test_noise){10, 10});
    for (int i = 0; i < 384 * 96; i++)
        for (int c = 0; c < 4; c++)
            set_sample(image, i % 384, i / 384, c,
                       _i      ? (c < 3) * still_life_at(i % 384, 50, c)
                       : c < 3 ? 0.5
                               : 1);
    const calo_noise noise = measured(image);
    ck_assert_double_lt(error_at(&noise, 3, 0, 0.5f, 10), 0.1);
}

START_TEST(grey_stored_as_colour_has_its_noise_in_luma)
{
    const calo_image *grey = with_noise(still_life(384, 256, 1, CALO_U8), (test_noise){10, 10});
    calo_image *rgb;
    OK(calo_image_convert(ctx, grey, &(calo_conversion){.channels = 3}, &rgb));
    const calo_noise noise = measured(keep(rgb));
    ck_assert_double_lt(error_at(&noise, 1, 1, 0.5f, 10 * sqrt(3)), 0.1);
    ck_assert_double_lt(255 * calo_noise_at(&noise, 1, 1, 0.5f), 0.01);
}

START_TEST(an_infinite_sample_does_not_set_the_scale_of_radiance)
{
    calo_image *light = with_noise(still_life(96, 96, 3, CALO_F32), (test_noise){8, 8});
    set_sample(light, 50, 50, 1, INFINITY);
    calo_noisy noisy = {light};
    OK(CALO_DISPATCH(calo_choose_compression)(ctx, &noisy));
    ck_assert_double_lt(noisy.knee * sinhf(noisy.range), 2);
}

static double jpeg_step(const calo_image *image)
{
    float step;
    calo_rect area = {0, 0, image->width, image->height};
    OK(CALO_DISPATCH(calo_find_jpeg_step)(ctx, image, &area, &step));
    return 255 * step;
}

static const calo_image *through_jpeg(const calo_image *image, int quality)
{
    const calo_bytes file =
        encoded(calo_jpeg_encode, image, (calo_encoding_options){.quality = quality});
    return decoded(calo_jpeg_decode, file, (calo_load_options){0});
}

START_TEST(a_jpeg_shows_its_quantiser)
{
    /* The standard table's lowest steps are 11 and 12 at quality 50. */
    const int quality = (const int[]){50, 75, 90}[_i];
    const calo_image *image = with_noise(still_life(256, 256, 3, CALO_U8), (test_noise){10, 10});
    ck_assert_double_eq(jpeg_step(image), 0);
    ck_assert_double_eq_tol(jpeg_step(through_jpeg(image, quality)), 11.5 * (100 - quality) / 50,
                            0.5);
}

START_TEST(a_jpeg_shows_its_quantiser_after_any_crop)
{
    const calo_image *jpeg =
        through_jpeg(with_noise(still_life(256, 256, 3, CALO_U8), (test_noise){4, 4}), 75);
    const calo_image cropped = calo_image_part(jpeg, (calo_rect){_i, (3 * _i + 1) % 8, 240, 240});
    ck_assert_double_eq_tol(jpeg_step(&cropped), 5.75, 0.5);
}

/* Its blocks ring faintly where they meet the picture, and would pass for the flattest patches. */
START_TEST(a_border_in_a_jpeg_does_not_hide_the_noise)
{
    const int side = 256, border = 55;
    calo_image *image = with_noise(still_life(side, side, 3, CALO_U8), (test_noise){10, 10});
    const calo_noise bare = measured(through_jpeg(image, 85));
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            for (int c = 0; c < 3; c++)
                if (y < border || y >= side - border || (_i && (x < border || x >= side - border)))
                    set_sample(image, x, y, c, _i ? 0.8 : 0.06);
    const calo_noise framed = measured(through_jpeg(image, 85));
    ck_assert_double_lt(error_at(&framed, 1, 1, 0.5f, 255 * calo_noise_at(&bare, 1, 0, 0.5f)),
                        0.15);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, white_noise_reads_the_same_everywhere_even_where_it_clips, 0, 6);
    tcase_add_test(tests, the_figures_follow_brightness);
    tcase_add_test(tests, coarse_grain_rises_from_level_to_level);
    tcase_add_test(tests, a_clean_picture_has_no_noise);
    tcase_add_loop_test(tests, print_on_a_plain_ground_is_not_noise, 0, 2);
    tcase_add_loop_test(tests, dense_print_has_only_the_noise_of_its_ground, 0, 4);
    tcase_add_test(tests, coarse_noise_clipped_at_black_is_not_print);
    tcase_add_loop_test(tests, noise_is_found_where_every_patch_has_edges, 0, 2);
    tcase_add_loop_test(tests, a_border_and_what_is_transparent_are_left_out, 0, 2);
    tcase_add_test(tests, grey_stored_as_colour_has_its_noise_in_luma);
    tcase_add_test(tests, an_infinite_sample_does_not_set_the_scale_of_radiance);
    tcase_add_loop_test(tests, a_jpeg_shows_its_quantiser, 0, 3);
    tcase_add_loop_test(tests, a_jpeg_shows_its_quantiser_after_any_crop, 0, 8);
    tcase_add_loop_test(tests, a_border_in_a_jpeg_does_not_hide_the_noise, 0, 2);
}
