#include <calotype/merge.h>

#include "math/blur.h"
#include "support/bracket.h"
#include "support/parts.h"

static calo_result result;

static calo_fuse_params by(int method)
{
    calo_fuse_params params = calo_fuse_defaults();
    params.method = method;
    return params;
}

static calo_image *fused(calo_frames frames, calo_fuse_params params)
{
    OK(calo_fuse(ctx, frames, &params, &result));
    return keep_result(&result);
}

/* Sizes on both sides of a tile's, so this also shows that the tiles leave no seams. */
START_TEST(equal_frames_fuse_to_themselves)
{
    const int sizes[][2] = {{1, 1}, {2, 7}, {13, 3}, {391, 107}};
    for (int i = 0; i < 12; i++) {
        const calo_image *frame =
            noise_picture(sizes[i / 3][0], sizes[i / 3][1], i % 4 + 1, CALO_U8 + i % 3, i);
        calo_fuse_params params = by(_i);
        params.lift = 0;
        ck_assert_double_lt(
            worst_error(
                fused((calo_frames){(const calo_image *[]){frame, frame, frame}, 3}, params),
                frame),
            1e-4);
    }
}
END_TEST

START_TEST(plain_frames_are_weighted_as_in_the_paper)
{
    const calo_image *frames[] = {flat_picture(40, 30, 3, CALO_U16, 0.3),
                                  flat_picture(40, 30, 3, CALO_U16, 0.6)};
    calo_fuse_params params = by(CALO_FUSE_MERTENS);
    params.contrast_weight = params.saturation_weight = 0;
    double dark = exp(-3 * 0.04 / 0.08), bright = exp(-3 * 0.01 / 0.08);
    double expected = (0.3 * dark + 0.6 * bright) / (dark + bright);
    ck_assert_double_lt(worst_error(fused((calo_frames){frames, 2}, params),
                                    flat_picture(40, 30, 3, CALO_U16, expected)),
                        1e-4);
}
END_TEST

static double clipped_share(const calo_image *picture)
{
    int count = 0;
    for (int i = 0; i < picture->width * picture->height; i++) {
        double value = luminance_at(picture, i % picture->width, i / picture->width);
        count += value > 0.999 || value < 0.001;
    }
    return (double)count / picture->width / picture->height;
}

START_TEST(the_room_and_its_window_both_show_and_little_clips)
{
    calo_frames frames = bracket_of(room(240, 160));
    calo_context_settings(ctx)->type = CALO_F32;
    calo_image *picture = fused(frames, by(_i));
    ck_assert_double_gt(clipped_share(frames.images[4]), 0.08);
    ck_assert_double_lt(clipped_share(picture), 0.005);
    ck_assert_double_le(worst_error(picture, flat_picture(240, 160, 3, CALO_F32, 0.5)), 0.5 + 1e-6);
    ck_assert_double_eq_tol(mean_luminance(picture), 0.47, 0.1);
}
END_TEST

/* Linear frames of the room, which clip at `white`. */
static calo_frames linear_bracket(const calo_image *radiance, float white)
{
    const calo_image **frames = keep(calo_alloc(ctx, BRACKET_FRAMES, sizeof(calo_image *)));
    for (int k = 0; k < BRACKET_FRAMES; k++) {
        calo_image *frame = copy_of(radiance);
        float *samples = frame->pixels;
        for (int i = 0; i < frame->width * frame->height * 3; i++)
            samples[i] = white * fminf(samples[i] * (float)bracket_seconds(k), 1);
        frames[k] = frame;
    }
    return (calo_frames){frames, BRACKET_FRAMES};
}

START_TEST(frames_on_another_scale_fuse_alike)
{
    const calo_image *radiance = room(120, 80);
    calo_fuse_params params = by(CALO_FUSE_EXPOSURE);
    params.deghost = _i / 2;
    calo_image *expected = fused(linear_bracket(radiance, 1), params);
    calo_image *scaled = fused(linear_bracket(radiance, _i % 2 ? 4095 : 1 / 16.f), params);
    ck_assert_double_lt(rms_error(scaled, expected), 0.02);
}
END_TEST

START_TEST(a_walker_leaves_no_ghost)
{
    calo_image *still = room(240, 160);
    const calo_image *frames[BRACKET_FRAMES];
    for (int i = 0; i < BRACKET_FRAMES; i++)
        frames[i] = shoot(with_walker(still, 200 - 36 * i), camera_defaults(bracket_seconds(i)));
    calo_fuse_params params = by(CALO_FUSE_EXPOSURE);
    params.reference = 5;
    calo_image *expected = fused(bracket_of(with_walker(still, 200 - 36 * 4)), params);
    ck_assert_double_lt(rms_error(fused((calo_frames){frames, 6}, params), expected), 0.015);
    params.deghost = CALO_OFF;
    ck_assert_double_gt(rms_error(fused((calo_frames){frames, 6}, params), expected), 0.05);
}
END_TEST

START_TEST(a_focus_stack_is_sharp_throughout)
{
    calo_image *sharp = copy_of(shoot(room(300, 200), camera_defaults(1))), *soft = copy_of(sharp);
    OK(CALO_DISPATCH(calo_blur_image)(ctx, (calo_view){sharp}, 2.5f, (calo_view){soft}));
    const calo_image *frames[3];
    for (int k = 0; k < 3; k++) {
        calo_image *frame = copy_of(soft);
        for (int i = 0; i < 110 * 200 * 3; i++) {
            int x = 95 * k + i % 110, y = i / 110 % 200, c = i / 110 / 200;
            set_sample(frame, x, y, c, sample_at(sharp, x, y, c));
        }
        frames[k] = frame;
    }
    ck_assert_double_lt(rms_error(fused((calo_frames){frames, 3}, by(CALO_FUSE_FOCUS)), sharp),
                        0.05 * rms_error(soft, sharp));
}
END_TEST

START_TEST(a_focus_stack_of_radiance_keeps_its_range)
{
    const calo_image *radiance = room(60, 40);
    calo_image *result_radiance =
        fused((calo_frames){(const calo_image *[]){radiance, radiance}, 2}, by(CALO_FUSE_FOCUS));
    ck_assert_int_eq(result_radiance->kind, CALO_RADIANCE);
    ck_assert_double_lt(rms_error(result_radiance, radiance), 1e-3);
}
END_TEST

START_TEST(levels_that_are_stored_as_floats_have_no_ghosts)
{
    const calo_frames frames = bracket_of(room(240, 160));
    const calo_image *levels[BRACKET_FRAMES];
    for (int i = 0; i < BRACKET_FRAMES; i++) {
        calo_image *frame = copy_of(frames.images[i]);
        for (int k = 0; k < 240 * 160 * 3; k++)
            ((float *)frame->pixels)[k] *= _i ? 255 : 65535;
        levels[i] = frame;
    }
    calo_fuse_params params = by(CALO_FUSE_EXPOSURE);
    const calo_image *deghosted = fused((calo_frames){levels, BRACKET_FRAMES}, params);
    params.deghost = CALO_OFF;
    ck_assert_double_lt(rms_error(deghosted, fused(frames, params)), 0.005);
}
END_TEST

START_TEST(grey_frames_fuse_alike_when_stored_as_rgb)
{
    const calo_frames frames = bracket_of(room(120, 80));
    const calo_image *grey[BRACKET_FRAMES], *rgb[BRACKET_FRAMES];
    for (int i = 0; i < BRACKET_FRAMES; i++) {
        grey[i] = converted(frames.images[i], (calo_conversion){.channels = 1});
        rgb[i] = converted(grey[i], (calo_conversion){.channels = 3});
    }
    calo_fuse_params params = by(CALO_FUSE_MERTENS);
    params.deghost = CALO_OFF;
    const calo_image *colour = fused((calo_frames){rgb, 6}, params);
    params.exposure_weight = 3; /* as each colour is judged */
    const calo_image *expected = fused((calo_frames){grey, 6}, params);
    const calo_image *found = converted(colour, (calo_conversion){.channels = 1});
    ck_assert_double_lt(rms_error(expected, found), 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equal_frames_fuse_to_themselves, 0, CALO_FUSE_FOCUS + 1);
    tcase_add_test(tests, plain_frames_are_weighted_as_in_the_paper);
    tcase_add_loop_test(tests, the_room_and_its_window_both_show_and_little_clips, 0,
                        CALO_FUSE_MERTENS + 1);
    tcase_add_loop_test(tests, frames_on_another_scale_fuse_alike, 0, 4);
    tcase_add_test(tests, a_walker_leaves_no_ghost);
    tcase_add_test(tests, a_focus_stack_is_sharp_throughout);
    tcase_add_test(tests, a_focus_stack_of_radiance_keeps_its_range);
    tcase_add_loop_test(tests, levels_that_are_stored_as_floats_have_no_ghosts, 0, 2);
    tcase_add_test(tests, grey_frames_fuse_alike_when_stored_as_rgb);
}
