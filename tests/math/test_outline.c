#include "math/outline.h"
#include "support/test.h"

static calo_rect largest(const calo_point *points, int count, double aspect)
{
    calo_rect rect;
    OK(calo_outline_largest_rect(ctx, (calo_polygon){points, count}, aspect, &rect));
    return rect;
}

START_TEST(an_upright_picture_loses_nothing)
{
    const int width = (int[]){1, 7, 4001}[_i], height = (int[]){1, 5, 3001}[_i];
    const double right = width - 0.5 - 1e-9, bottom = height - 0.5 - 1e-9;
    const calo_point points[] = {{-0.5, -0.5}, {right, -0.5}, {right, bottom}, {-0.5, bottom}};
    const calo_rect rect = largest(points, 4, 0);
    ck_assert_mem_eq(&rect, (&(calo_rect){0, 0, width, height}), sizeof rect);
}
END_TEST

START_TEST(a_turned_rectangle_gives_the_known_answers)
{
    const double c = cos(0.2), s = sin(0.2), w = 3000, h = 2000;
    calo_point points[4];
    for (int i = 0; i < 4; i++) {
        const double x = i == 1 || i == 2 ? w / 2 : -w / 2, y = i < 2 ? -h / 2 : h / 2;
        points[i] = (calo_point){c * x - s * y, s * x + c * y};
    }
    const calo_rect any = largest(points, 4, 0), same = largest(points, 4, w / h);
    ck_assert_double_eq_tol(any.width, (w * c - h * s) / cos(0.4), 4);
    ck_assert_double_eq_tol(any.height, (h * c - w * s) / cos(0.4), 4);
    ck_assert_double_eq_tol(same.height, h * h / (w * s + h * c), 2);
    ck_assert_double_eq_tol(same.width, same.height * w / h, 1);
    ck_assert_double_eq_tol(same.x + same.width / 2.0, 0, 4);
}
END_TEST

/* A square of side 1000 whose sides sag inwards by 100, as a barrel's correction leaves it. */
START_TEST(sagging_sides_stop_it_at_their_middles)
{
    calo_point points[4 * 50];
    for (int i = 0; i < CALO_COUNT(points); i++) {
        const double along = i % 50 * 20 - 500, out = 400 + along * along / 2500;
        const calo_point sides[] = {{along, -out}, {out, along}, {-along, out}, {-out, -along}};
        points[i] = (calo_point){sides[i / 50].x - 0.5, sides[i / 50].y - 0.5};
    }
    const calo_rect rect = largest(points, CALO_COUNT(points), 0);
    ck_assert_mem_eq(&rect, (&(calo_rect){-400, -400, 800, 800}), sizeof rect);
}
END_TEST

START_TEST(a_sliver_holds_nothing_and_an_endless_outline_is_refused)
{
    calo_point points[] = {{0, 0}, {900, 900}, {900.5, 900}};
    ck_assert_int_eq(largest(points, 3, 0).width, 0);
    points[1].y = _i ? NAN : 1e12;
    calo_rect rect;
    REFUSED(calo_outline_largest_rect(ctx, (calo_polygon){points, 3}, 0, &rect), CALO_BAD_INPUT,
            "pixels long");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_upright_picture_loses_nothing, 0, 3);
    tcase_add_test(tests, a_turned_rectangle_gives_the_known_answers);
    tcase_add_test(tests, sagging_sides_stop_it_at_their_middles);
    tcase_add_loop_test(tests, a_sliver_holds_nothing_and_an_endless_outline_is_refused, 0, 2);
}
