#include "math/convolve.h"
#include "math/kernel.h"
#include "support/test.h"

static calo_plane from_text(const char *text)
{
    calo_plane kernel;
    OK(calo_kernel_from_text(ctx, text, &kernel));
    keep(kernel.storage);
    return kernel;
}

static calo_plane from_formula(const char *formula)
{
    calo_plane kernel;
    OK(calo_kernel_from_formula(ctx, formula, &kernel));
    keep(kernel.storage);
    return kernel;
}

static calo_image *as_picture(calo_plane kernel)
{
    calo_image *image;
    OK(calo_kernel_to_image(ctx, kernel, 1, &image));
    return keep(image);
}

static double difference(calo_plane a, calo_plane b)
{
    return worst_error(as_picture(a), as_picture(b));
}

static const char *const spellings[] = {
    "0 0.125 0\n0.25 0.5 0\n0 0 0.125",
    "# saved by hand\r\n\r\n  0  1 0 \r\n2 4 0 # the middle\r\n\r\n0 0 1\r\n",
    "0,1/8,0\r1/4,1/2,0\r0,0,1/8\r",
    "0, 1.25e-1, 0,\n2.5E-01, +.5, 0,\n0, 0, .125,\n,,,\n",
    "0\t0,125\t0\n0,25\t0,5\t0\n0\t0\t0,125\n",
    "0;0,125;0\n0,25;0,5;0\n0;0;0,125\n;;\n",
    "\"0\",\"0.125\",\"0\"\n\"0.25\",\"0.5\",\"0\"\n\"0\",\"0\",\"0.125\"\n",
    "\"0\",\"0,125\",\"0\"\n\"0,25\",\"0,5\",\"0\"\n\"0\",\"0\",\"0,125\"\n",
    "[0 1 0; 2 4 0; 0 0 1];",
    "[0 1 0\n 2 4 0\n 0 0 1]",
    "[[0. 1.\n  0.]\n [2. 4.\n  0.]\n [0. 0.\n  1.]]",
    "[\n [\n  0,\n  1,\n  0\n ],\n [2, 4, 0],\n [0, 0, 1]\n]\n",
    "0 0 0 0 0\n0 0 1 0 0\n0 2 4 0 0\n0 0 0 1 0\n0 0 0 0 0\n",
    "0 0 0 0\n0 0 1 0\n0 2 4 0\n0 0 0 1\n",
};

START_TEST(a_matrix_is_the_same_however_it_was_saved)
{
    const float weights[3][3] = {{0, 0.125f, 0}, {0.25f, 0.5f, 0}, {0, 0, 0.125f}};
    const calo_plane wanted = {NULL, (float *)weights, 3, 3, 3};
    ck_assert_double_eq(difference(from_text(spellings[_i]), wanted), 0);
}

static const char *const faults[][2] = {
    {"", "no numbers"},
    {"1 2\n\n3\n", "line 3 has 1 numbers but the first row has 2"},
    {"my kernel\n1 2\n", "line 1: 'my' is not a number"},
    {"1 2\n3 nan\n", "line 2: 'nan'"},
    {"1,,\n,1,\n,,1\n", "line 2 has an empty cell"},
    {"1\t\t\n\t1\t\n\t\t1\n", "line 2 has an empty cell"},
    {"1 2 1; 2 4 2; 1 2 1", "'1 2 1' is not a number"},
    {"0,25\n0,5\n0,25\n", "one number or two"},
    {"1,2\n#DIV/0!,4\n", "line 2: '#DIV/0!'"},
    {"-1 2 -1", "add up to 0"},
    {"1e300 1", "add up to inf"},
};

START_TEST(a_faulty_matrix_is_refused_with_its_cause)
{
    calo_plane kernel;
    REFUSED(calo_kernel_from_text(ctx, faults[_i][0], &kernel), CALO_BAD_INPUT, faults[_i][1]);
}

START_TEST(a_saved_kernel_is_read_back)
{
    const calo_plane kernel = from_formula("motion:9.5,33");
    CALO_SCOPED const calo_blob *text = NULL;
    CALO_SCOPED calo_plane seen = {0};
    OK(calo_kernel_to_text(ctx, kernel, &text));
    OK(calo_kernel_from_image(ctx, as_picture(kernel), &seen));
    ck_assert_double_lt(difference(from_text((const char *)text->data), kernel), 2e-8);
    ck_assert_double_lt(difference(seen, kernel), 2e-8);
}

START_TEST(a_picture_counts_its_alpha_and_must_be_light_on_dark)
{
    calo_image *stroke = flat_picture(3, 3, 4, CALO_U8, 1),
               *ink = flat_picture(3, 3, 1, CALO_U8, 1);
    for (int i = 0; i < 9; i++)
        set_sample(stroke, i % 3, i / 3, 3, i / 3 == 1);
    set_sample(ink, 1, 1, 0, 0);
    CALO_SCOPED calo_plane kernel = {0};
    REFUSED(calo_kernel_from_image(ctx, ink, &kernel), CALO_BAD_INPUT, "invert it");
    OK(calo_kernel_from_image(ctx, stroke, &kernel));
    ck_assert_double_lt(difference(kernel, from_text("1 1 1")), 1e-7);
}

static double variance_across(calo_plane kernel)
{
    const int middle = kernel.width / 2;
    double sum = 0;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            sum += calo_row(kernel, y)[x] * pow(x - middle, 2);
    return sum;
}

START_TEST(formulas_have_their_shapes)
{
    ck_assert_double_eq_tol(variance_across(from_formula("gaussian:2.5")), 6.25, 0.01);
    ck_assert_double_eq_tol(variance_across(from_formula("Disc: 8")), 16 + 1. / 12, 0.03);
    ck_assert_double_lt(difference(from_formula("motion:5"), from_text("1 1 1 1 1")), 1e-7);
    ck_assert_double_lt(difference(from_formula("motion:3,-90"), from_text("1\n1\n1")), 1e-7);
    const calo_plane rising = from_formula("motion:7,45");
    const int middle = rising.width / 2;
    ck_assert_float_gt(calo_row(rising, middle - 2)[middle + 2], 0.1);
    ck_assert_float_eq(calo_row(rising, middle + 2)[middle + 2], 0);
}

START_TEST(a_faulty_formula_is_refused)
{
    calo_plane kernel;
    REFUSED(calo_kernel_from_formula(ctx, "gausian:2", &kernel), CALO_BAD_USAGE, "'gaussian'?");
    REFUSED(calo_kernel_from_formula(ctx, "disc", &kernel), CALO_BAD_USAGE, "disc:RADIUS");
    REFUSED(calo_kernel_from_formula(ctx, "disc:1,5", &kernel), CALO_BAD_USAGE, "disc:RADIUS");
    REFUSED(calo_kernel_from_formula(ctx, "motion:1e9,0", &kernel), CALO_BAD_USAGE, "out of range");
}

static const int sizes[][2] = {{1, 1}, {2, 30}, {1400, 9}, {9, 1400}};

/* Too wide for its taps to be summed, so that it is applied by transforms. */
#define TEN_ZEROS " 0 0 0 0 0 0 0 0 0 0"
#define GAP TEN_ZEROS TEN_ZEROS TEN_ZEROS
static const char *const uneven_kernels[] = {
    "1 0 0 2 0\n0 5 3 0 0\n0 0 0 -1 7",
    "1 0" GAP " 0 2 0\n0 5" GAP " 3 0 0\n0 0" GAP " 0 -1 7",
};

START_TEST(convolution_follows_its_definition)
{
    const int width = sizes[_i / 2][0], height = sizes[_i / 2][1];
    const calo_plane kernel = from_text(uneven_kernels[_i % 2]);
    const int side = kernel.width;
    const calo_image *from = noise_picture(width, height, 2, CALO_F32, 1);
    calo_image *to = flat_picture(width, height, 2, CALO_F32, 0);
    calo_image *wanted = flat_picture(width, height, 2, CALO_F32, 0);
    for (int i = 0; i < 2 * width * height; i++) {
        const int x = i / 2 % width, y = i / 2 / width;
        double sum = 0;
        for (int k = 0; k < 3 * side; k++)
            sum += calo_row(kernel, k / side)[k % side] *
                   sample_at(from, calo_mirror(x + side / 2 - k % side, width),
                             calo_mirror(y + 1 - k / side, height), i % 2);
        set_sample(wanted, x, y, i % 2, sum);
    }
    OK(CALO_DISPATCH(calo_convolve)(ctx, (calo_view){from}, kernel, (calo_view){to}));
    ck_assert_double_lt(worst_error(to, wanted), 1e-5);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_matrix_is_the_same_however_it_was_saved, 0, CALO_COUNT(spellings));
    tcase_add_loop_test(tests, a_faulty_matrix_is_refused_with_its_cause, 0, CALO_COUNT(faults));
    tcase_add_test(tests, a_saved_kernel_is_read_back);
    tcase_add_test(tests, a_picture_counts_its_alpha_and_must_be_light_on_dark);
    tcase_add_test(tests, formulas_have_their_shapes);
    tcase_add_test(tests, a_faulty_formula_is_refused);
    tcase_add_loop_test(tests, convolution_follows_its_definition, 0, 2 * CALO_COUNT(sizes));
}
