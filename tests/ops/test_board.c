#include "ops/chessboard.h"
#include "ops/lens/calibrate/board.h"
#include "support/parts.h"

static const camera normal = {480, 360, 420, 243, 176, -0.12};
static const camera fisheye = {480, 360, 190, 243, 176, 0.02, .fisheye = true};
static const camera large = {2600, 1700, 2300, 1310, 840, -0.1};

static calo_board find(const calo_image *photo, calo_board_size wanted)
{
    calo_board board;
    OK(CALO_DISPATCH(calo_find_board)(ctx, photo, wanted, &board));
    if (board.corners)
        keep(board.corners);
    return board;
}

/* The worst distance of a corner from a true one, in pixels of a board that faces the camera.
 * Infinite unless the corners' numbering agrees with where they lie. */
static double worst_miss(const camera *c, const staging *s, const calo_board *board)
{
    const placement p = place(c, s);
    const calo_corner *first = board->corners;
    const calo_point origin = on_board(c, &p, first->at);
    double worst = 0;
    for (const calo_corner *corner = first; corner < first + board->count; corner++) {
        const calo_point at = on_board(c, &p, corner->at);
        worst = fmax(worst, s->square * hypot(remainder(at.x, 1), remainder(at.y + 0.5, 1)));
        if (fabs(hypot(at.x - origin.x, at.y - origin.y) -
                 hypot(corner->x - first->x, corner->y - first->y)) > 0.2)
            return INFINITY;
    }
    return worst;
}

static const struct {
    const camera *camera;
    staging staging;
    double within;
} scenes[] = {
    {&normal, {30}, 0.04},
    {&normal, {26, 30, 40, .spin = 90}, 0.05},
    {&normal, {26, 20, 100, .spin = 45}, 0.05},
    {&normal, {28, 65, 70, .spin = 20}, 0.2},
    {&normal, {7, 15, .spin = 10, .x = -0.3, .y = 0.2}, 0.2},
    {&normal, {32, 20, .spin = 5, .blur = 6}, 0.15},
    {&normal, {32, 20, .spin = 5, .noise = 0.08}, 0.4},
    {&normal, {36, 10, .spin = 5, .shade = 0.9}, 0.06},
    {&fisheye, {55, 15, 30, .spin = 8}, 0.3},
    {&large, {190, 25, 60, .spin = -12, .blur = 3}, 0.1},
};

START_TEST(every_corner_is_found_to_a_fraction_of_a_pixel)
{
    const calo_board board =
        find(photograph(scenes[_i].camera, scenes[_i].staging), (calo_board_size){0});
    ck_assert(calo_board_size_equal(board.size, (calo_board_size){9, 6}));
    ck_assert_int_eq(board.count, 54);
    ck_assert_double_lt(worst_miss(scenes[_i].camera, &scenes[_i].staging, &board),
                        scenes[_i].within);
}

START_TEST(the_frame_may_cut_the_board)
{
    const staging cut = {40, 15, .spin = 25, .x = 0.4, .y = 0.2};
    const calo_board board = find(photograph(&normal, cut), (calo_board_size){9, 6});
    ck_assert_int_gt(board.count, 25);
    ck_assert_int_lt(board.count, 54);
    ck_assert_double_lt(worst_miss(&normal, &cut, &board), 0.3);
}

START_TEST(a_hidden_corner_leaves_a_gap)
{
    const staging upright = {30};
    calo_image *photo = photograph(&normal, upright);
    for (int i = 0; i < 24 * 24; i++)
        set_sample(photo, 233 + i % 24, 178 + i / 24, 0, 0.6);
    const calo_board board = find(photo, (calo_board_size){9, 6});
    ck_assert_int_eq(board.count, 53);
    ck_assert_double_lt(worst_miss(&normal, &upright, &board), 0.1);
}

START_TEST(the_wanted_board_wins_over_a_more_prominent_one)
{
    calo_image *photo = photograph(&normal, (staging){20, .x = -0.27});
    const calo_image *other = photograph(&normal, (staging){16, .x = 0.3, .columns = 5, .rows = 4});
    for (int y = 0; y < normal.height; y++)
        for (int x = 260; x < normal.width; x++)
            set_sample(photo, x, y, 0, sample_at(other, x, y, 0));
    ck_assert_int_eq(find(photo, (calo_board_size){5, 4}).count, 20);
    ck_assert_int_eq(find(photo, (calo_board_size){0}).count, 54);
}

START_TEST(every_kind_of_picture_gives_the_same_corners)
{
    const staging leaning = {30, 20, .spin = 10};
    const calo_conversion kinds[] = {{CALO_U8, 2}, {CALO_U8, 3}, {CALO_U16, 4}, {CALO_F32, 3}};
    const calo_image *photo = converted(photograph(&normal, leaning), kinds[_i]);
    const calo_board board = find(photo, (calo_board_size){0});
    ck_assert_int_eq(board.count, 54);
    ck_assert_double_lt(worst_miss(&normal, &leaning, &board), 0.05);
}

START_TEST(other_pictures_have_no_board)
{
    const calo_image *pictures[] = {
        flat_picture(1, 1, 1, CALO_U8, 0),       flat_picture(300, 2, 3, CALO_U16, 1),
        flat_picture(64, 64, 1, CALO_F32, NAN),  noise_picture(7, 9, 4, CALO_U8, 1),
        noise_picture(400, 300, 3, CALO_F32, 2), photograph(&normal, (staging){30, .x = 5}),
    };
    for (int i = 0; i < CALO_COUNT(pictures); i++)
        ck_assert_int_eq(find(pictures[i], (calo_board_size){0}).count, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_corner_is_found_to_a_fraction_of_a_pixel, 0,
                        CALO_COUNT(scenes));
    tcase_add_test(tests, the_frame_may_cut_the_board);
    tcase_add_test(tests, a_hidden_corner_leaves_a_gap);
    tcase_add_test(tests, the_wanted_board_wins_over_a_more_prominent_one);
    tcase_add_loop_test(tests, every_kind_of_picture_gives_the_same_corners, 0, 4);
    tcase_add_test(tests, other_pictures_have_no_board);
}
