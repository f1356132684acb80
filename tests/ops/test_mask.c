#include <calotype/mask.h>

#include "support/parts.h"

static calo_status try_shape(const calo_image *picture, const char *shape, calo_result *result)
{
    calo_mask_params params = calo_mask_defaults();
    params.shape = shape;
    params.size = picture ? NULL : "600x140";
    return calo_mask(ctx, picture, &params, result);
}

static calo_image *selected(const calo_image *picture, const char *shape)
{
    calo_result result;
    OK(try_shape(picture, shape, &result));
    return keep_result(&result);
}

static calo_image *drawn(const char *shape)
{
    return selected(NULL, shape);
}

static double area_of(const calo_image *mask)
{
    double area = 0;
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++)
            area += sample_at(mask, x, y, 0);
    return area;
}

static const struct {
    const char *shape;
    double area;
} areas[] = {
    {"rect:10.25,20.5,100.5,30.25", 100.5 * 30.25},
    {"rect:-50,-50,60,70", 10 * 20},
    {"rect:-1e7,-1e7,1e8,1e8", 600 * 140},
    {"rect:700,0,10,10", 0},
    {"rect:5,5,0,10", 0},
    {"circle:512,64,40", M_PI * 40 * 40},
    {"circle:0,0,40", M_PI * 40 * 40 / 4},
    {"circle:7.5,7.5,0.25", M_PI / 16},
    {"ellipse:500,70,60,25,33", M_PI * 60 * 25},
    {"polygon:3.3,1.1,590.7,20.9,100,130.2", (587.4 * 129.1 - 96.7 * 19.8) / 2},
    {"path:M10,100 Q60,0 110,100", 100 * 50 * 2 / 3.0},
    {"path:M10,100 C10,20 110,20 110,100", 100 * 80 * 0.6},
    {"path:M10,70 A50,50 0 0,1 60,20 V70", M_PI * 50 * 50 / 4},
    {"path:M10,70 A50,50 0 1,0 60,20 V70", M_PI * 50 * 50 * 3 / 4},
    {"path:M0,0 H50 V50 H0 Z M10,10 V20 H20 V10 Z", 50 * 50 - 10 * 10},
    {"path:M0,0 H50 V50 H0 Z M10,10 H20 V20 H10 Z", 50 * 50},
    {"polygon:0,0,100,100,100,0,0,100", 100 * 100 / 2.0},
};

START_TEST(an_outline_covers_its_area)
{
    ck_assert_double_eq_tol(area_of(drawn(areas[_i].shape)), areas[_i].area, 0.2);
}

START_TEST(each_pixel_holds_the_share_that_is_covered)
{
    const calo_image *rect = drawn("rect:1.25,2.5,3,3"), *wedge = drawn("polygon:0,0,4,1,0,1");
    ck_assert_double_eq_tol(sample_at(rect, 1, 2, 0), 0.75 * 0.5, 1e-4);
    ck_assert_double_eq_tol(sample_at(rect, 4, 3, 0), 0.25, 1e-4);
    ck_assert_double_eq(sample_at(rect, 2, 3, 0), 1);
    ck_assert_double_eq(sample_at(rect, 2, 100, 0), 0);
    for (int x = 0; x < 4; x++)
        ck_assert_double_eq_tol(sample_at(wedge, x, 0, 0), 1 - (x + 0.5) / 4, 1e-4);
}

static const struct {
    const char *a, *b;
    double tolerance;
} alike[] = {
    /* Ways of typing. */
    {"rect:60,14,300,70", "rect:10%,10%,50%,50%"},
    {"circle:300,70,35", "circle:50%,50%,25%"},
    {"rect:1,2,3,4", " Rectangle: 1, 2,\t3 8/2 "},
    {"rect:1,2,30,40 - rect:5,5,9,9", "\xEF\xBB\xBFrect:1,2,30,40\r\n\r\n-rect:5,5,9,9\r\n"},
    {"rect:1,2,30,40 - rect:-5,5,9,9", "rect:1,2,30,40-rect:-5,5,9,9"},
    {"rect:1,2,3,4 + rect:50,5,9,9", "rect:1,2,3,4 rect:50,5,9,9"},
    /* Outlines. */
    {"ellipse:99,70,60,20,90", "ellipse:99,70,20,60", 2e-3},
    {"rect:10,10,40,20", "path:m10 10 40 0 0 20 -40 0z"},
    {"rect:10,10,40,20 rect:60,10,.5,.5", "path:M1e1,10h40v20H10zm50-0h.5v.5l-.5.0"},
    {"path:M9,70 C9,9 50,9 50,70 S90,130 90,70", "path:M9,70 C9,9 50,9 50,70 50,131 90,130 90,70"},
    {"path:M9,70 Q30,20 50,70 T90,70", "path:M9,70 Q30,20 50,70 70,120 90,70"},
    {"path:M9,9 L50,9 S90,90 9,70", "path:M9,9 L50,9 C50,9 90,90 9,70"},
    {"circle:70,70,50", "path:M20,70a1,1 0 01100,0a50,50 0 11-100,0", 2e-3},
    {"ellipse:70,70,50,20,90", "path:M70,20 A50,20 90 0 0 70,120 50,20 90 0 0 70,20", 2e-3},
    {"polygon:9,9,50,9,50,50", "path:M9,9 A0,5 0 0 0 50,9 A5,5 0 1 0 50,9 V50"},
    /* Joins. */
    {"rect:0,0,10.5,9 + rect:10.5,0,9.5,9", "rect:0,0,20,9"},
    {"circle:50,50,30 - circle:50,50,30", "rect:0,0,0,0"},
    {"rect:0,0,20,20 & rect:10,10,20,20", "rect:10,10,10,10"},
    {"rect:0,0,30,9 - (rect:0,0,20,9 - rect:0,0,10,9)", "rect:0,0,10,9 + rect:20,0,10,9"},
    {"rect:0,0,100,100% invert", "rect:100,0,500,140"},
    /* Growing keeps a curve smooth, and the picture's edge is no outline. */
    {"circle:500,70,20.3 grow:41.5", "circle:500,70,61.8", 0.13},
    {"circle:500,70,60 shrink:35.2", "circle:500,70,24.8", 0.15},
    {"rect:0,0,100,100% grow:450", "rect:0,0,550,140"},
    {"rect:0,0,100,100% grow:-10.25", "rect:0,0,89.75,140"},
    {"circle:9,9,3 grow:1e6", "rect:0,0,600,140"},
    {"rect:0,0,0,0 grow:1e6", "rect:0,0,0,0"},
};

START_TEST(two_shapes_give_one_mask)
{
    ck_assert_double_le(worst_error(drawn(alike[_i].a), drawn(alike[_i].b)),
                        alike[_i].tolerance + 2e-5);
}

START_TEST(a_feather_is_a_gaussian_of_that_sigma)
{
    const calo_image *mask = drawn("rect:0,0,300,100% feather:20");
    for (int x = 240; x < 360; x += 7)
        ck_assert_double_eq_tol(sample_at(mask, x, 0, 0), erfc((x + 0.5 - 300) / 20 / M_SQRT2) / 2,
                                1e-3);
}

START_TEST(options_follow_the_shape)
{
    calo_mask_params params = {"circle:50,50,30", "600x140", .grow = 4, .feather = 2,
                               .invert = true};
    calo_result result;
    OK(calo_mask(ctx, NULL, &params, &result));
    const calo_image *expected = drawn("circle:50,50,30 grow:4 feather:2 invert");
    ck_assert_double_eq(worst_error(keep_result(&result), expected), 0);
    ck_assert_int_eq(result.image->kind, CALO_DATA);
}

START_TEST(a_mask_or_the_picture_is_the_start)
{
    const calo_image *start = drawn("rect:0,0,20,20");
    const calo_image *expected = drawn("rect:0,0,20,20 - circle:20,20,9");
    ck_assert_double_eq(worst_error(selected(start, "- circle:20,20,9"), expected), 0);
    ck_assert_double_eq(worst_error(selected(start, NULL), start), 0);

    calo_result result;
    OK(calo_mask(ctx, drawn("circle:20,20,9"), &(calo_mask_params){"- input", .mask = start},
                 &result));
    ck_assert_double_le(worst_error(keep_result(&result), expected), 2e-5);
}

/* Black, mid grey, white, red, a red slightly darker, and blue. */
static calo_image *swatches(void)
{
    static uint8_t pixels[] = {0,   0,  0,  119, 119, 119, 255, 255, 255,
                               200, 30, 30, 190, 30,  30,  30,  30,  200};
    calo_image *image;
    OK(calo_image_wrap(ctx, 6, 1, 3, CALO_U8, pixels, sizeof pixels, &image));
    return keep(image);
}

static const struct {
    const char *shape;
    double expected[6];
} ranges[] = {
    {"colour:c81e1e", {0, 0, 0, 1, 1, 0}},
    {"color:#C81E1E,0", {0, 0, 0, 1, 0, 0}},
    {"colour:fff,50,20 - colour:#777,9", {0, 0, 0.99, 0, 0, 0}},
    {"colour:000000,50,40", {1, 0.5, 0, 0, 0, 0}},
    {"like:4,0", {0, 0, 0, 1, 1, 0}},
    {"like:100%,100%", {0, 0, 0, 0, 0, 1}},
    {"brightness:50,100,4", {0, 0.5, 1, 0, 0, 0}},
    {"brightness:0,10", {1, 0, 0, 0, 0, 0}},
};

START_TEST(a_range_selects_the_same_colours_in_any_space)
{
    const calo_space spaces[] = {calo_space_named(CALO_SRGB), calo_space_named(CALO_REC2020),
                                 calo_space_named(CALO_LINEAR_SRGB)};
    for (int i = 0; i < CALO_COUNT(spaces); i++) {
        const calo_image *picture =
            converted(swatches(), (calo_conversion){CALO_F32, 4, &spaces[i]});
        const calo_image *mask = selected(picture, ranges[_i].shape);
        for (int x = 0; x < 6; x++)
            ck_assert_double_eq_tol(sample_at(mask, x, 0, 0), ranges[_i].expected[x], 0.02);
    }
}

START_TEST(clear_pixels_have_no_colour)
{
    ck_assert_double_eq(area_of(selected(flat_picture(1, 1, 2, CALO_U16, 0), "like:0,0")), 0);
    ck_assert_double_eq(area_of(selected(flat_picture(1, 1, 2, CALO_U16, 1), "like:0,0")), 1);
}

static const char *const mistakes[][2] = {
    {"elipse:1,2,3,4", "no shape 'elipse'; write ellipse:X,Y,RX,RY[,DEGREES]"},
    {"star:1,2,3", "choose from rect, circle"},
    {"circle:1,2", "circle:1,2: too few numbers; write circle:X,Y,RADIUS"},
    {"circle:1,2,3,4", "too many numbers"},
    {"ellipse:1,2,,3,4", "missing between two commas"},
    {"circle(1,2,3)", "the colon is missing; write circle:X,Y,RADIUS"},
    {"circle:1,2,3px", "'3px' is not a number"},
    {"circle:1,2,nan", "not a number"},
    {"circle:1,2,-3", "cannot be negative"},
    {"circle:1,2,1e30", "too large"},
    {"circle:1,2,3 invrt", "write invert"},
    {"circle:1,2,3 +", "at the end"},
    {"circle:1,2,3 - feather:2", "take no '-'"},
    {"polygon:1,2,3,4", "too few numbers"},
    {"polygon:1,2,3,4,5,6,7", "too few numbers"},
    {"path:L1,2", "starts with M"},
    {"path:M1,2 C3,4 5,6", "C takes X1,Y1 X2,Y2 X,Y"},
    {"path:M1,2 X3", "at 'X3'"},
    {"path:M1,2 Z 3", "at '3'"},
    {"path:M0,0 A1e8,1e8 0 1 1 1,1 1e8,1e8 0 1 1 2,2", "too long"},
    {"colour:255,0,0", "not three decimal numbers"},
    {"colour:red", "hexadecimal"},
    {"colour:ff0000", "no picture"},
    {"brightness:0,255", "100 for white"},
    {"feather:3", "no mask to change"},
    {"(circle:1,2,3", "not closed"},
    {"circle:1,2,3)", "never opened"},
    {"((((((((((rect:0,0,1,1))))))))))", "nest at most"},
    {"", "expected a shape"},
    {NULL, "nothing to draw"},
};

START_TEST(a_mistake_is_named)
{
    calo_result result;
    REFUSED(try_shape(NULL, mistakes[_i][0], &result), CALO_BAD_USAGE, mistakes[_i][1]);
}

START_TEST(any_slip_of_the_finger_is_drawn_or_refused)
{
    static const char keys[] = "0123456789.,:%+-&() eMzAa#";
    const calo_image *picture = swatches();
    uint64_t seed = 1;
    for (int i = 0; i < 1500; i++) {
        char shape[] = "(ellipse:3,0,2,1,30 grow:1) - path:M0,0 a2,1 9 0,1 4,0 t1,1z & like:1,0,50 "
                       "+ colour:#fff polygon:0,0,50%,1,6,0 feather:2";
        for (int slips = 1 + i % 2; slips > 0; slips--)
            shape[(int)(random_unit(&seed) * (sizeof shape - 1))] =
                keys[(int)(random_unit(&seed) * sizeof keys)];
        calo_result result;
        calo_status status = try_shape(picture, shape, &result);
        ck_assert_msg(status == CALO_OK || status == CALO_BAD_USAGE, "%s", shape);
        calo_result_clear(&result);
    }
}

START_TEST(sizes_and_points_must_fit)
{
    calo_result result;
    REFUSED(try_shape(swatches(), "like:9,0", &result), CALO_BAD_USAGE, "which is 6x1");
    calo_mask_params params = {"rect:0,0,1,1"};
    REFUSED(calo_mask(ctx, NULL, &params, &result), CALO_BAD_USAGE, "--size WxH");
    params.size = "800";
    REFUSED(calo_mask(ctx, NULL, &params, &result), CALO_BAD_USAGE, "such as 800x600");
    params.size = "99999x99999";
    REFUSED(calo_mask(ctx, NULL, &params, &result), CALO_BAD_INPUT, "--max-pixels");
    params.size = "8x6";
    REFUSED(calo_mask(ctx, swatches(), &params, &result), CALO_BAD_INPUT, "is 6x1, not 8x6");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_outline_covers_its_area, 0, CALO_COUNT(areas));
    tcase_add_test(tests, each_pixel_holds_the_share_that_is_covered);
    tcase_add_loop_test(tests, two_shapes_give_one_mask, 0, CALO_COUNT(alike));
    tcase_add_test(tests, a_feather_is_a_gaussian_of_that_sigma);
    tcase_add_test(tests, options_follow_the_shape);
    tcase_add_test(tests, a_mask_or_the_picture_is_the_start);
    tcase_add_loop_test(tests, a_range_selects_the_same_colours_in_any_space, 0,
                        CALO_COUNT(ranges));
    tcase_add_test(tests, clear_pixels_have_no_colour);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, CALO_COUNT(mistakes));
    tcase_add_test(tests, any_slip_of_the_finger_is_drawn_or_refused);
    tcase_add_test(tests, sizes_and_points_must_fit);
}
