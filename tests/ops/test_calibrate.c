#include <calotype/calibrate.h>
#include <calotype/geometry.h>
#include <stdio.h>

#include "ops/chessboard.h"
#include "ops/lens/calibrate/fit.h"
#include "ops/lens/profile.h"
#include "support/parts.h"

static const camera normal = {320, 240, 280, 163, 116, -0.12, 0.002, -0.001};
static const camera fisheye = {320, 240, 130, 157, 123, 0.03, .fisheye = true};

enum {
    VIEWS = 5
};

static const staging poses[VIEWS] = {
    {20, 30, 0, 5, -0.15, -0.12}, {20, 35, 90, -10, 0.2, -0.12},   {19, 30, 200, 80, -0.25, 0.05},
    {20, 35, 290, 15, 0.2, 0.18}, {22, 25, 140, 170, -0.15, 0.15},
};

/* Photographs from all the poses, with room for one more. */
typedef struct set {
    calo_image *photos[VIEWS + 1];
    int count;
} set;

static void add(set *to, calo_image *photo)
{
    char name[32];
    const int length = snprintf(name, sizeof name, "shots/%d.png", to->count + 1);
    OK(calo_blob_new(ctx, name, length, &photo->meta.name));
    to->photos[to->count++] = photo;
}

static set shoot(const camera *c)
{
    set all = {0};
    for (int i = 0; i < VIEWS; i++) {
        staging pose = poses[i];
        if (c->fisheye)
            pose = (staging){34, pose.tilt / 2, pose.toward, pose.spin, 2 * pose.x, 2 * pose.y};
        add(&all, photograph(c, pose));
    }
    return all;
}

static calo_status attempt(const set *all, calo_calibrate_params params, calo_result *result)
{
    const calo_frames frames = {(const calo_image *const *)all->photos, all->count};
    const calo_status status = calo_calibrate(ctx, frames, &params, result);
    if (result->text)
        keep(result->text);
    return status;
}

static const char *profile_of(const set *all, calo_calibrate_params params)
{
    calo_result result;
    OK(attempt(all, params, &result));
    return (const char *)result.text->data;
}

static calo_lens lens_of(const set *all, calo_calibrate_params params)
{
    calo_lens lens;
    OK(calo_lens_from_json(ctx, profile_of(all, params), &lens));
    return lens;
}

static void assert_is(const calo_lens *lens, const camera *truth)
{
    const calo_camera *c = &lens->camera;
    const double *k = lens->distortion.k;
    ck_assert(lens->width == truth->width && lens->height == truth->height);
    ck_assert_int_eq(lens->distortion.model, truth->fisheye ? CALO_LENS_FISHEYE : CALO_LENS_BROWN);
    ck_assert_double_lt(fmax(fabs(c->fx - truth->f), fabs(c->fy - truth->f)), 0.4);
    ck_assert_double_lt(hypot(c->cx - truth->cx, c->cy - truth->cy), 0.4);
    ck_assert_double_eq_tol(k[0], truth->k1, 0.004);
    if (!truth->fisheye)
        ck_assert_double_lt(hypot(k[2] - truth->p1, k[3] - truth->p2), 0.0003);
}

#define NOTICED(words) ck_assert_msg(strstr(notices, words), "got: %s", notices)

START_TEST(the_camera_and_its_model_are_recovered)
{
    const camera *truth = _i ? &fisheye : &normal;
    const set all = shoot(truth);
    const calo_lens lens = lens_of(&all, calo_calibrate_defaults());
    assert_is(&lens, truth);
    NOTICED("shots/5.png: 0.0");
}

START_TEST(the_model_can_be_chosen)
{
    const set all = shoot(&normal);
    const calo_lens lens = lens_of(&all, (calo_calibrate_params){"6 X 9", CALO_CALIBRATE_FISHEYE});
    ck_assert_int_eq(lens.distortion.model, CALO_LENS_FISHEYE);
    ck_assert_double_eq_tol(lens.camera.fx, normal.f, 3);
}

START_TEST(the_profile_names_the_camera_but_no_folder)
{
    const set all = shoot(&normal);
    for (int i = 0; i < VIEWS; i++)
        all.photos[i]->meta.shot = (calo_shot){.focal_length = 24,
                                               .make = "NIKON CORPORATION",
                                               .model = "NIKON D70",
                                               .lens = "\"24\""};
    const char *text = profile_of(&all, calo_calibrate_defaults());
    ck_assert(strstr(text, "\"1.png\"") && !strstr(text, "shots"));
    calo_lens lens;
    OK(calo_lens_from_json(ctx, text, &lens));
    ck_assert_str_eq(lens.camera_name, "NIKON D70");
    ck_assert_str_eq(lens.name, "\"24\"");
    ck_assert(lens.focal_length == 24);
}

START_TEST(a_view_that_cannot_serve_is_skipped)
{
    static const camera smaller = {300, 200, 280, 150, 100};
    static const struct {
        const camera *camera;
        staging staging;
        double focal_length;
        const char *reason;
    } odd[] = {
        {&normal, {20, .x = 5}, 24, "6.png: skipped: no board"},
        {&normal, {16, .columns = 11, .rows = 8}, 24, "has 11x8 inner corners, not 9x6"},
        {&normal, {20, .columns = 3, .rows = 3}, 24, "only 9 of the board's 54 corners"},
        {&smaller, {18}, 24, "it is 300x200, and most are 320x240"},
        {&normal, {20}, 35, "taken at 35 mm, and most at 24 mm"},
        {&normal, {22, .bend = 0.1}, 24, "6.png: skipped: it misfits"},
    };
    set all = shoot(&normal);
    add(&all, photograph(odd[_i].camera, odd[_i].staging));
    for (int i = 0; i <= VIEWS; i++)
        all.photos[i]->meta.shot.focal_length = i < VIEWS ? 24 : odd[_i].focal_length;
    const calo_lens lens = lens_of(&all, calo_calibrate_defaults());
    assert_is(&lens, &normal);
    NOTICED(odd[_i].reason);
    NOTICED("5 views fit");
}

START_TEST(a_turned_photograph_counts_as_the_sensor_saw_it)
{
    set all = shoot(&normal);
    const calo_image *taken = all.photos[--all.count];
    const calo_homography turn = {{{0, 1, 0}, {-1, 0, normal.height - 1}, {0, 0, 1}}};
    add(&all, rearranged(taken, normal.height, normal.width, turn));
    const calo_lens lens = lens_of(&all, calo_calibrate_defaults());
    assert_is(&lens, &normal);
    NOTICED("5 views fit");
}

START_TEST(warps_of_one_picture_are_views_of_their_own)
{
    const camera pinhole = {320, 240, 280, 159.5, 119.5};
    const calo_image *flat = photograph(&pinhole, (staging){18});
    const double leans[][2] = {{0.4, 0}, {-0.4, 0}, {0, 0.4}, {0.3, -0.3}};
    set all = {0};
    for (int i = 0; i < CALO_COUNT(leans); i++) {
        /* The board turns about its middle, one focal length from the camera. */
        const double a = leans[i][0], b = leans[i][1], f = pinhole.f;
        const calo_homography turn = {
            {{cos(a), sin(a) * sin(b), 0}, {0, cos(b), 0}, {-sin(a) / f, cos(a) * sin(b) / f, 1}}};
        const calo_homography in = calo_homography_scale_shift(1, -pinhole.cx, -pinhole.cy),
                              out = calo_homography_scale_shift(1, pinhole.cx, pinhole.cy);
        calo_homography map = calo_homography_compose(&in, &turn);
        map = calo_homography_compose(&map, &out);
        calo_warp_params params = calo_warp_defaults();
        params.background = (calo_numbers){1, {128}};
        params.matrix.count = 9;
        memcpy(params.matrix.values, map.m, sizeof map.m);
        calo_result result;
        OK(calo_warp(ctx, flat, &params, &result));
        add(&all, keep_result(&result));
    }
    ck_assert_double_eq_tol(lens_of(&all, calo_calibrate_defaults()).camera.fx, pinhole.f, 3);
    NOTICED("warps of one picture");
}

START_TEST(a_wrong_board_size_gets_the_right_one)
{
    const set all = shoot(&normal);
    calo_result result;
    REFUSED(attempt(&all, (calo_calibrate_params){"10x7"}, &result), CALO_BAD_INPUT,
            "counts its squares; give --board 9x6");
    REFUSED(attempt(&all, (calo_calibrate_params){"8x6"}, &result), CALO_BAD_INPUT,
            "give --board 9x6");
    const char *const malformed[] = {"", "9", "9x6x2", "2x6", "9.5x6", "9x600", "nine by six"};
    for (int i = 0; i < CALO_COUNT(malformed); i++)
        REFUSED(attempt(&all, (calo_calibrate_params){malformed[i]}, &result), CALO_BAD_USAGE,
                "such as 9x6");
}

START_TEST(views_that_cannot_determine_the_camera_are_refused)
{
    set parallel = {0}, empty = {0};
    calo_result result;
    for (int i = 0; i < VIEWS; i++) {
        staging pose = poses[i];
        pose.tilt = _i * 25;
        pose.toward = 0;
        pose.noise = 0.01;
        add(&parallel, photograph(&normal, pose));
    }
    REFUSED(attempt(&parallel, calo_calibrate_defaults(), &result), CALO_BAD_INPUT,
            "cannot determine");
    parallel.count = 2;
    REFUSED(attempt(&parallel, calo_calibrate_defaults(), &result), CALO_BAD_INPUT, "at least 3");
    add(&empty, flat_picture(1, 1, 3, CALO_U8, 0));
    REFUSED(attempt(&empty, calo_calibrate_defaults(), &result), CALO_BAD_INPUT,
            "no chessboard is in shots/1.png");
}

/* Sixty views, enough for the fit to share among threads. Each is a fresh copy in float. */
static calo_status fetch(calo_context *context, const void *source, int index, calo_image **image)
{
    const set *all = source;
    return calo_image_convert(context, all->photos[index % VIEWS], &(calo_conversion){CALO_F32, 4},
                              image);
}

START_TEST(fetched_photographs_are_not_all_held_and_threads_change_nothing)
{
    const set all = shoot(&normal);
    const char *texts[2];
    calo_context_settings(ctx)->max_memory = 16 << 20; /* of 73 MB in all */
    for (int i = 0; i < 2; i++) {
        calo_context_settings(ctx)->threads = 1 + i;
        calo_result result;
        OK(calo_calibrate(ctx, (calo_frames){NULL, 60, fetch, &all}, NULL, &result));
        texts[i] = (const char *)((const calo_blob *)keep(result.text))->data;
    }
    ck_assert_str_eq(texts[0], texts[1]);
}

START_TEST(stray_corners_do_not_move_the_fit)
{
    const set all = shoot(&normal);
    calo_board boards[VIEWS];
    for (int i = 0; i < VIEWS; i++) {
        OK(CALO_DISPATCH(calo_find_board)(ctx, all.photos[i], (calo_board_size){0}, &boards[i]));
        calo_corner *corners = keep(boards[i].corners);
        corners[3 * i].at.x += 2;
        corners[boards[i].count - 1].at.y -= 15;
    }
    CALO_SCOPED calo_camera_fit fit = {.lens = calo_lens_ideal(normal.width, normal.height)};
    OK(calo_fit_camera(ctx, boards, VIEWS, CALO_LENS_BROWN, &fit));
    assert_is(&fit.lens, &normal);
    for (int i = 0; i < VIEWS; i++)
        ck_assert_int_eq(fit.views[i].strays, 2);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_camera_and_its_model_are_recovered, 0, 2);
    tcase_add_test(tests, the_model_can_be_chosen);
    tcase_add_test(tests, the_profile_names_the_camera_but_no_folder);
    tcase_add_loop_test(tests, a_view_that_cannot_serve_is_skipped, 0, 6);
    tcase_add_test(tests, a_turned_photograph_counts_as_the_sensor_saw_it);
    tcase_add_test(tests, warps_of_one_picture_are_views_of_their_own);
    tcase_add_test(tests, a_wrong_board_size_gets_the_right_one);
    tcase_add_loop_test(tests, views_that_cannot_determine_the_camera_are_refused, 0, 2);
    tcase_add_test(tests, fetched_photographs_are_not_all_held_and_threads_change_nothing);
    tcase_add_test(tests, stray_corners_do_not_move_the_fit);
}
