#include "math/fft.h"
#include "support/planes.h"

static const int sizes[][2] = {{1, 1}, {1, 9}, {8, 1}, {13, 17}, {70, 20}};

START_TEST(bins_follow_the_definition)
{
    const int width = sizes[_i][0], height = sizes[_i][1];
    const calo_plane plane = noise_plane(width, height, 1);
    CALO_SCOPED calo_spectrum spectrum = {0};
    OK(calo_fft(ctx, plane, &spectrum));
    double error = 0;
    for (int v = 0; v < height; v++)
        for (int u = 0; u <= width / 2; u++) {
            double real = 0, imaginary = 0;
            for (int i = 0; i < width * height; i++) {
                const int x = i % width, y = i / width;
                double phase = -2 * M_PI * ((double)u * x / width + (double)v * y / height);
                real += calo_row(plane, y)[x] * cos(phase);
                imaginary += calo_row(plane, y)[x] * sin(phase);
            }
            const calo_bin bin = calo_spectrum_row(spectrum, v)[u];
            error += hypot(bin.real - real, bin.imaginary - imaginary);
        }
    ck_assert_double_lt(error / (width * height), 1e-5);
}

/* Every radix along both sides, and sides that fill no whole vector. */
static const int block_sizes[][2] = {{2, 1}, {6, 7}, {32, 30}, {210, 64}, {256, 35}, {48, 640}};

START_TEST(a_block_has_the_same_bins_and_comes_back)
{
    const int width = block_sizes[_i][0], height = block_sizes[_i][1];
    const calo_plane plane = noise_plane(width, height, 1), back = noise_plane(width, height, 1);
    CALO_SCOPED calo_spectrum expected = {0}, spectrum = {0};
    CALO_SCOPED calo_fft_plan *plan = NULL;
    OK(calo_fft(ctx, plane, &expected));
    OK(calo_spectrum_new(ctx, width, height, &spectrum));
    OK(CALO_DISPATCH(calo_fft_plan_new)(ctx, width, height, &plan));
    CALO_DISPATCH(calo_fft_forward)(plan, plane, spectrum);
    double error = 0;
    for (int v = 0; v < height; v++)
        for (int u = 0; u < calo_pieces(width / 2 + 1, CALO_MAX_LANES) * CALO_MAX_LANES; u++) {
            const calo_bin a = calo_spectrum_row(spectrum, v)[u];
            const calo_bin b = calo_spectrum_row(expected, v)[u];
            error += hypotf(a.real - b.real, a.imaginary - b.imaginary) / sqrt(width * height);
        }
    calo_plane_fill(back, 0);
    CALO_DISPATCH(calo_fft_backward)(plan, spectrum, back);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            error += fabsf(calo_row(plane, y)[x] - calo_row(back, y)[x]);
    ck_assert_double_lt(error / (width * height), 1e-6);
}

START_TEST(the_cosine_transform_follows_its_definition_and_goes_back)
{
    const int width = sizes[_i][0], height = sizes[_i][1], u = width / 3, v = height / 2;
    const calo_plane given = noise_plane(width, height, 1), plane = noise_plane(width, height, 1);
    OK(calo_cosine_transform(ctx, plane));
    double error = calo_row(plane, v)[u];
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            error -= calo_row(given, y)[x] * cos(M_PI * u * (x + 0.5) / width) *
                     cos(M_PI * v * (y + 0.5) / height) / (width * height);
    double worst = worse(0, error);
    OK(calo_cosine_inverse(ctx, plane));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            worst = worse(worst, calo_row(plane, y)[x] - calo_row(given, y)[x]);
    ck_assert_double_lt(worst, 1e-5);
}

START_TEST(good_sizes_have_small_factors)
{
    ck_assert_int_eq(calo_fft_size(1), 1);
    ck_assert_int_eq(calo_fft_size(11), 12);
    ck_assert_int_eq(calo_fft_size(4000), 4000);
    ck_assert_int_eq(calo_fft_size(4001), 4032);
    ck_assert_int_eq(calo_fft_quick_size(7), 8);
    ck_assert_int_eq(calo_fft_quick_size(513), 640);
    ck_assert_int_eq(calo_fft_quick_size(769), 1024);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bins_follow_the_definition, 0, CALO_COUNT(sizes));
    tcase_add_loop_test(tests, a_block_has_the_same_bins_and_comes_back, 0,
                        CALO_COUNT(block_sizes));
    tcase_add_loop_test(tests, the_cosine_transform_follows_its_definition_and_goes_back, 0,
                        CALO_COUNT(sizes));
    tcase_add_test(tests, good_sizes_have_small_factors);
}
