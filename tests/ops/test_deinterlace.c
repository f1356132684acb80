#include <calotype/deinterlace.h>
#include <stdlib.h>

#include "core/numeric.h"
#include "support/test.h"

enum {
    WIDTH = 300,
    HEIGHT = 110, /* several tiles each way */
};

static calo_image *deinterlace(const calo_image *frame, calo_deinterlace_params params)
{
    calo_result result;
    OK(calo_deinterlace(ctx, frame, &params, &result));
    return keep_result(&result);
}

static calo_deinterlace_params everywhere(calo_video_field field, calo_deinterlace_method method)
{
    return (calo_deinterlace_params){field, method, 1, true};
}

/* A bright block from `left` on, in front of a wall with lines that only the top field has. The
 * block moves by `shift` between the fields. */
static calo_image *scene(int left, int shift)
{
    calo_image *frame = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0.3);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const int along = x - left - y % 2 * shift;
            if ((along >= 0 && along < 40) || (x < 100 && y % 12 == 6))
                set_sample(frame, x, y, 0, 0.9);
        }
    return frame;
}

START_TEST(the_comb_goes_and_still_lines_stay)
{
    calo_deinterlace_params params = calo_deinterlace_defaults();
    const int shift = (int[]){2, 7, 30}[_i];
    ck_assert_double_le(worst_error(deinterlace(scene(220, shift), params), scene(220, 0)), 0.02);
    params.field = CALO_FIELD_BOTTOM;
    const calo_image *later = scene(220 + shift, 0);
    ck_assert_double_le(worst_error(deinterlace(scene(220, shift), params), later), 0.02);
    params.everywhere = true;
    ck_assert_double_gt(worst_error(deinterlace(scene(220, shift), params), later), 0.5);
}

START_TEST(a_still_frame_is_unchanged)
{
    const calo_image *still = scene(220, 0);
    ck_assert_double_eq(worst_error(deinterlace(still, calo_deinterlace_defaults()), still), 0);
}

enum {
    GRAIN,
    SLATS,
    BLACK_LAST_ROW,
    STILL_THINGS
};

START_TEST(what_only_resembles_a_comb_is_unchanged)
{
    calo_image *still = flat_picture(WIDTH, HEIGHT, 1, CALO_U8, 0.5);
    uint64_t seed = 1;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double levels[STILL_THINGS] = {
                [GRAIN] = 0.5 + 0.05 * random_normal(&seed),
                [SLATS] = 0.5 + 0.2 * sin(2 * M_PI * y / 2.6),
                [BLACK_LAST_ROW] = (double[]){0, 0.7, 0.5}[calo_mini(HEIGHT - 1 - y, 2)],
            };
            set_sample(still, x, y, 0, levels[_i]);
        }
    const calo_image *made = deinterlace(still, calo_deinterlace_defaults());
    const int ends = _i == SLATS ? 40 : 0; /* too few slats are seen there to show their drift */
    double worst = 0;
    for (int y = ends; y < HEIGHT - ends; y++)
        for (int x = 0; x < WIDTH; x++)
            worst = fmax(worst, fabs(sample_at(made, x, y, 0) - sample_at(still, x, y, 0)));
    ck_assert_double_eq(worst, 0);
}

/* Red on green, so that the channels' teeth are opposed. */
static calo_image *ball(int shift)
{
    calo_image *frame = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0.2);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            set_sample(frame, x, y, hypot(x - 150 - y % 2 * shift, y - 50) > 5, 0.8);
    return frame;
}

START_TEST(a_small_thing_loses_its_ghost)
{
    const calo_image *made = deinterlace(ball(14), calo_deinterlace_defaults());
    double worst = 0;
    for (int i = 0; i < 12 * 12; i++)
        worst = fmax(worst, fabs(sample_at(made, 159 + i % 12, 44 + i / 12, 0) - 0.2));
    ck_assert_double_lt(worst, 0.02);
}

START_TEST(doubling_and_linear_follow_their_definitions)
{
    const calo_video_field field = _i % 2;
    const int height = 49 + _i / 2;
    const calo_image *noise = noise_picture(260, height, 1, CALO_U16, 1);
    const calo_image *doubled = deinterlace(noise, everywhere(field, CALO_DEINTERLACE_DOUBLE));
    const calo_image *linear = deinterlace(noise, everywhere(field, CALO_DEINTERLACE_LINEAR));
    double worst = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < noise->width; x++) {
            const int away = y % 2 != (int)field;
            const double above = sample_at(noise, x, abs(y - away), 0);
            const double below = sample_at(noise, x, y + away < height ? y + away : y - 1, 0);
            worst = fmax(worst, fabs(sample_at(doubled, x, y, 0) - (field ? below : above)));
            worst = fmax(worst, fabs(sample_at(linear, x, y, 0) - (above + below) / 2));
        }
    ck_assert_double_lt(worst, 1e-5);
}

/* Away from the picture's borders, where a mirror bends the edge. */
static double inner_error(const calo_image *a, const calo_image *b)
{
    double worst = 0;
    for (int y = 4; y < a->height - 4; y++)
        for (int x = 14; x < a->width - 14; x++)
            worst = fmax(worst, fabs(sample_at(a, x, y, 0) - sample_at(b, x, y, 0)));
    return worst;
}

START_TEST(a_slope_stays_smooth)
{
    const int slant = (int[]){-3, -1, 2}[_i];
    calo_image *slope = flat_picture(WIDTH, HEIGHT, 1, CALO_U16, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            set_sample(slope, x, y, 0, 0.5 + 0.3 * tanh(x - 250 - slant * (y - 48)));
    const calo_image *edge = deinterlace(slope, everywhere(CALO_FIELD_TOP, CALO_DEINTERLACE_EDGE));
    const calo_image *linear =
        deinterlace(slope, everywhere(CALO_FIELD_TOP, CALO_DEINTERLACE_LINEAR));
    ck_assert_double_lt(inner_error(edge, slope), inner_error(linear, slope) / 5);
}

START_TEST(a_lamp_gets_no_black_line)
{
    calo_image *night = flat_picture(20, 20, 1, CALO_F32, 0.1);
    for (int x = 0; x < 20; x++)
        set_sample(night, x, 10, 0, 1e5);
    const calo_image *made = deinterlace(night, everywhere(CALO_FIELD_TOP, CALO_DEINTERLACE_EDGE));
    ck_assert_double_gt(sample_at(made, 9, 7, 0), 0.05);
    ck_assert_double_eq_tol(sample_at(made, 9, 10, 0), 1e5, 1);
}

START_TEST(a_hidden_colour_does_not_leak)
{
    calo_image *cut_out = flat_picture(8, 8, 2, CALO_U8, 1);
    for (int y = 4; y < 8; y++)
        for (int x = 0; x < 8; x++)
            for (int c = 0; c < 2; c++)
                set_sample(cut_out, x, y, c, 0);
    const calo_image *made =
        deinterlace(cut_out, everywhere(CALO_FIELD_TOP, CALO_DEINTERLACE_EDGE));
    ck_assert_double_eq(sample_at(made, 4, 3, 0), 1);
    ck_assert_double_eq_tol(sample_at(made, 4, 3, 1), 0.5, 0.01);
}

START_TEST(a_flat_frame_of_any_form_and_size_stays_flat)
{
    const int sizes[][2] = {{1, 1}, {1, 2}, {17, 3}, {257, 49}};
    for (int i = 0; i < 2 * CALO_COUNT(sizes); i++) {
        const calo_image *flat =
            flat_picture(sizes[i / 2][0], sizes[i / 2][1], 1 + _i % 4, CALO_U8 + _i / 4, 0.6);
        calo_deinterlace_params params = everywhere(i % 2, CALO_DEINTERLACE_EDGE);
        ck_assert_double_lt(worst_error(deinterlace(flat, params), flat), 1e-5);
        params.everywhere = false;
        ck_assert_double_lt(worst_error(deinterlace(flat, params), flat), 1e-5);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_comb_goes_and_still_lines_stay, 0, 3);
    tcase_add_test(tests, a_still_frame_is_unchanged);
    tcase_add_loop_test(tests, what_only_resembles_a_comb_is_unchanged, 0, STILL_THINGS);
    tcase_add_test(tests, a_small_thing_loses_its_ghost);
    tcase_add_loop_test(tests, doubling_and_linear_follow_their_definitions, 0, 4);
    tcase_add_loop_test(tests, a_slope_stays_smooth, 0, 3);
    tcase_add_test(tests, a_lamp_gets_no_black_line);
    tcase_add_test(tests, a_hidden_colour_does_not_leak);
    tcase_add_loop_test(tests, a_flat_frame_of_any_form_and_size_stays_flat, 0, 12);
}
