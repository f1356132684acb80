#include <calotype/merge.h>

#include "core/space.h"
#include "core/text.h"
#include "ops/hdr/bracket/response.h"
#include "support/bracket.h"
#include "support/terrain.h"

enum {
    WIDTH = 240,
    HEIGHT = 160
};

static calo_result result;

static calo_image *merged(calo_frames frames, const calo_merge_params *params)
{
    OK(calo_merge(ctx, frames, params, &result));
    return keep_result(&result);
}

/* The RMS error in stops, but for one scale, wherever the bracket can see every colour. */
static double stops_error(const calo_image *radiance, const calo_image *truth)
{
    double sum = 0, squares = 0, count = 0;
    for (int i = 0; i < truth->width * truth->height * truth->channels; i++) {
        int x = i % truth->width, y = i / truth->width % truth->height,
            c = i / truth->width / truth->height;
        double light = sample_at(truth, x, y, c), whole = luminance_at(truth, x, y);
        if (light < 0.02 || light < 0.3 * whole || whole > 80)
            continue;
        double error = log2(sample_at(radiance, x, y, c) / light);
        sum += error;
        squares += error * error;
        count++;
    }
    return sqrt(fabs(squares / count - pow(sum / count, 2))); /* a zero may round to below it */
}

static calo_shot *shot_of(calo_frames frames, int index)
{
    return (calo_shot *)&frames.images[index]->meta.shot;
}

START_TEST(the_radiance_that_made_the_frames_is_recovered)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    calo_merge_params params = calo_merge_defaults();
    params.method = _i;
    calo_image *radiance = merged(bracket_of(truth), &params);
    ck_assert(radiance->kind == CALO_RADIANCE && radiance->meta.merged);
    ck_assert_double_lt(stops_error(radiance, truth), 0.05);
    ck_assert_str_eq(notices, "");
}
END_TEST

START_TEST(neither_order_nor_threads_change_the_result)
{
    calo_frames frames = bracket_of(room(WIDTH, HEIGHT));
    const calo_image *const *f = frames.images, *shuffled[] = {f[3], f[0], f[5], f[2], f[1], f[4]};
    calo_image *first = merged(frames, NULL);
    calo_context_settings(ctx)->threads = 3;
    ck_assert_double_eq(worst_error(merged((calo_frames){shuffled, 6}, NULL), first), 0);
    ck_assert_double_eq(first->meta.shot.seconds, bracket_seconds(2));
}
END_TEST

START_TEST(a_sensor_that_clips_below_white_leaves_no_cast)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    const calo_image *frames[BRACKET_FRAMES];
    for (int i = 0; i < BRACKET_FRAMES; i++) {
        camera_settings camera = camera_defaults(bracket_seconds(i));
        camera.clip = 0.55;
        frames[i] = shoot(truth, camera);
    }
    ck_assert_double_lt(stops_error(merged((calo_frames){frames, BRACKET_FRAMES}, NULL), truth),
                        0.06);
}
END_TEST

static double fog_of(int colour)
{
    return 0.05 + 0.02 * colour;
}

static calo_frames fogged(calo_frames frames)
{
    for (int i = 0; i < frames.count * WIDTH * HEIGHT * 3; i++) {
        calo_image *frame = (calo_image *)frames.images[i / (WIDTH * HEIGHT * 3)];
        int c = i % 3, x = i / 3 % WIDTH, y = i / 3 / WIDTH % HEIGHT;
        set_sample(frame, x, y, c, fog_of(c) + (1 - fog_of(c)) * sample_at(frame, x, y, c));
    }
    return frames;
}

START_TEST(fog_on_film_is_taken_off)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    ck_assert_double_lt(stops_error(merged(fogged(bracket_of(truth)), NULL), truth), 0.08);
}
END_TEST

/* Two fogged frames of the room, of which the brighter takes `seconds`. */
static calo_frames film_pair(double seconds, int stops)
{
    static const calo_image *frames[2];
    calo_image *truth = room(WIDTH, HEIGHT);
    frames[0] = shoot(truth, camera_defaults(seconds / exp2(stops)));
    frames[1] = shoot(truth, camera_defaults(seconds));
    return fogged((calo_frames){frames, 2});
}

static calo_response response_of(calo_frames frames, calo_merge_method method)
{
    calo_merge_params params = calo_merge_defaults();
    params.method = method;
    params.save_response = true;
    merged(frames, &params);
    calo_response response;
    OK(calo_response_read(ctx, (const char *)result.extras[0].text->data, &response));
    return response;
}

START_TEST(fog_is_found_between_distant_frames)
{
    const calo_response response = response_of(film_pair(1.0 / 8, 7), CALO_MERGE_AUTO);
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(response.levels.black[c], fog_of(c), 0.01);
}
END_TEST

/* Each half stop of green light, over six stops, must come out as about that. */
START_TEST(distant_frames_of_fogged_film_keep_every_tone)
{
    const calo_response response =
        response_of(film_pair(2, 4 + _i / 2), _i % 2 ? CALO_MERGE_ROBERTSON : CALO_MERGE_AUTO);
    const double black = response.levels.black[1];
    double flattest = INFINITY, above = NAN;
    for (int step = 1; step <= 12; step++) {
        const double stored = fog_of(1) + (1 - fog_of(1)) * camera_response(exp2(-0.5 * step));
        const double stops = log2f(calo_response_at(&response, (stored - black) / (1 - black)));
        flattest = fmin(flattest, above - stops);
        above = stops;
    }
    ck_assert_double_gt(flattest, 0.33);
}
END_TEST

/* A strip of one colour in both frames, such as a scan's border or a date stamp. */
START_TEST(an_overlay_does_not_pass_for_the_exposure)
{
    const double colours[][3] = {{0.1, 0.1, 1}, {0.9, 0.6, 0.2}};
    const calo_frames frames = film_pair(1, 8);
    for (int i = 0; i < 2 * WIDTH * 6 * 3; i++)
        set_sample((calo_image *)frames.images[i % 2], i / 2 % WIDTH, i / 2 / WIDTH % 6,
                   i / 2 / WIDTH / 6, colours[_i][i / 2 / WIDTH / 6]);
    merged(frames, NULL);
    ck_assert_ptr_null(strstr(notices, "as stated"));
}
END_TEST

START_TEST(a_wrong_time_is_corrected_from_the_pixels)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    calo_frames frames = bracket_of(truth);
    shot_of(frames, _i)->seconds *= 1.7;
    ck_assert_double_lt(stops_error(merged(frames, NULL), truth), 0.06);
    ck_assert_ptr_nonnull(strstr(notices, "are 2.0 stops apart"));

    calo_merge_params params = calo_merge_defaults();
    params.refine = CALO_OFF;
    ck_assert_double_gt(stops_error(merged(frames, &params), truth), 0.06);
}
END_TEST

START_TEST(aperture_and_iso_count_where_every_frame_states_them)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    calo_frames frames = bracket_of(truth);
    *shot_of(frames, 0) = (calo_shot){bracket_seconds(1), 16, 100};
    *shot_of(frames, 5) = (calo_shot){bracket_seconds(4), 8, 400};
    ck_assert_double_lt(stops_error(merged(frames, NULL), truth), 0.05);
    ck_assert_str_eq(notices, "");
    shot_of(frames, 0)->f_number = 0;
    ck_assert_double_lt(stops_error(merged(frames, NULL), truth), 0.06);
}
END_TEST

/* Without exposures the radiance is known only up to a power, so the steps are what is checked. */
START_TEST(missing_exposures_are_estimated)
{
    calo_frames frames = bracket_of(room(WIDTH, HEIGHT));
    for (int i = 0; i < frames.count; i++)
        *shot_of(frames, i) = (calo_shot){0};
    merged(frames, NULL);
    ck_assert_ptr_nonnull(strstr(notices, "estimated"));
    calo_merge_params params = calo_merge_defaults();
    *strstr(result.estimates, " --reference") = 0;
    OK(calo_param_parse(ctx, calo_param_find(calo_merge_op.params, "times"),
                        result.estimates + strlen("--times "), &params));
    const double *times = params.times.values, step = log2(times[5] / times[0]) / 5;
    ck_assert_double_eq_tol(step, 2, 0.6);
    for (int i = 0; i < 5; i++)
        ck_assert_double_eq_tol(log2(times[i + 1] / times[i]), step, 0.1);
}
END_TEST

START_TEST(frames_with_no_exposure_to_know_are_refused)
{
    const calo_image *frames[] = {flat_picture(9, 9, 3, CALO_U8, 0),
                                  flat_picture(9, 9, 3, CALO_U8, 1)};
    REFUSED(calo_merge(ctx, (calo_frames){frames, 2}, NULL, &result), CALO_BAD_INPUT, "--times");
    calo_merge_params params = calo_merge_defaults();
    params.times = (calo_numbers){3, {1, 2, 4}};
    REFUSED(calo_merge(ctx, (calo_frames){frames, 2}, &params, &result), CALO_BAD_USAGE,
            "3 values for 2");
    frames[1] = flat_picture(9, 8, 3, CALO_U8, 1);
    REFUSED(calo_merge(ctx, (calo_frames){frames, 2}, NULL, &result), CALO_BAD_INPUT, "9x8");
}
END_TEST

START_TEST(a_blown_frame_needs_no_exposure)
{
    calo_frames frames = bracket_of(room(WIDTH, HEIGHT));
    const calo_image *all[BRACKET_FRAMES + 1] = {flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 1)};
    for (int i = 0; i < frames.count; i++) {
        *shot_of(frames, i) = (calo_shot){0};
        all[i + 1] = frames.images[i];
    }
    calo_image *without = merged(frames, NULL);
    ck_assert_double_lt(stops_error(merged((calo_frames){all, frames.count + 1}, NULL), without),
                        0.02);
}
END_TEST

/* What clips the brighter frame is at least that bright, whatever noise the darker shows. */
START_TEST(tones_between_distant_frames_are_flat_and_not_noise)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    const double longer = 4, shorter = longer / exp2(_i);
    const calo_image *frames[] = {shoot(truth, camera_defaults(shorter)),
                                  shoot(truth, camera_defaults(longer))};
    calo_image *radiance = merged((calo_frames){frames, 2}, NULL);
    double darkest = INFINITY;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        if (sample_at(frames[1], i % WIDTH, i / WIDTH, 1) == 1)
            darkest = fmin(darkest, sample_at(radiance, i % WIDTH, i / WIDTH, 1));
    ck_assert_double_eq_tol(darkest * longer / shorter, 1, 0.1);
    ck_assert_ptr_nonnull(strstr(notices, "add a frame between"));
}
END_TEST

START_TEST(pixels_clipped_or_black_in_every_frame_take_the_best)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    for (int i = 0; i < 8 * 8 * 3; i++) {
        set_sample(truth, 10 + i % 8, 10 + i / 8 % 8, i / 64, 1e6);
        set_sample(truth, 30 + i % 8, 10 + i / 8 % 8, i / 64, 0);
    }
    calo_image *radiance = merged(bracket_of(truth), NULL);
    for (int c = 0; c < 3; c++) {
        ck_assert_double_eq_tol(sample_at(radiance, 14, 14, c), 16, 0.2);
        ck_assert_double_eq_tol(sample_at(radiance, 34, 14, c), 0, 1e-4);
    }
}
END_TEST

START_TEST(frames_of_one_exposure_are_averaged)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    const calo_image *frames[9];
    camera_settings camera = camera_defaults(1);
    camera.full_well = 0;
    calo_image *clean =
        merged((calo_frames){(const calo_image *[]){shoot(truth, camera)}, 1}, NULL);
    camera.full_well = 1000;
    for (camera.seed = 0; camera.seed < 9; camera.seed++)
        frames[camera.seed] = shoot(truth, camera);
    double one = rms_error(merged((calo_frames){frames, 1}, NULL), clean);
    ck_assert_double_lt(rms_error(merged((calo_frames){frames, 9}, NULL), clean), 0.4 * one);
}
END_TEST

START_TEST(linear_frames_of_any_depth_merge_exactly)
{
    const int channels = _i / 2 + 1;
    calo_image *ramp = flat_picture(200, 3, channels, CALO_F32, 1);
    const calo_image *frames[3];
    calo_space linear = calo_space_named(CALO_LINEAR_SRGB);
    for (int k = 0; k < 3; k++) {
        calo_image *frame = flat_picture(200, 3, channels, _i % 2 ? CALO_F32 : CALO_U16, 1);
        calo_image_set_space(frame, &linear);
        for (int i = 0; i < 600 * calo_colours(ramp); i++) {
            double light = exp2(i % 200 / 25.0 - 6.2);
            set_sample(ramp, i % 200, i / 200 % 3, i / 600, light);
            set_sample(frame, i % 200, i / 200 % 3, i / 600, fmin(light * exp2(2 * k - 2), 1));
        }
        frames[k] = frame;
    }
    /* No time is given: with a known response the pixels tell it. */
    ck_assert_double_lt(worst_error(merged((calo_frames){frames, 3}, NULL), ramp), 2e-3);
}
END_TEST

START_TEST(linear_frames_may_fill_little_of_their_range)
{
    const double white = 1023.0 / 65535;
    calo_image *ramp = flat_picture(200, 9, 1, CALO_F32, 0);
    const calo_image *frames[3];
    calo_space linear = calo_space_named(CALO_LINEAR_SRGB);
    for (int k = 0; k < 3; k++) {
        calo_image *frame = flat_picture(200, 9, 1, _i ? CALO_F32 : CALO_U16, 0);
        calo_image_set_space(frame, &linear);
        for (int i = 0; i < 200 * 9; i++) {
            double light = white * exp2(i % 200 / 25.0 - 6.2);
            set_sample(ramp, i % 200, i / 200, 0, light);
            set_sample(frame, i % 200, i / 200, 0, fmin(light * exp2(2 * k - 2), white));
        }
        frames[k] = frame;
    }
    ck_assert_double_lt(worst_error(merged((calo_frames){frames, 3}, NULL), ramp), 0.02 * white);
}
END_TEST

START_TEST(radiance_passes_through_with_its_highlights)
{
    calo_image *radiance = room(WIDTH, HEIGHT);
    set_sample(radiance, 1, 1, 0, 5000);
    const calo_image *frames[] = {radiance, radiance};
    ck_assert_double_lt(worst_error(merged((calo_frames){frames, 2}, NULL), radiance), 1e-3);
}
END_TEST

START_TEST(a_walker_is_shown_only_where_the_reference_saw_it)
{
    calo_image *still = room(WIDTH, HEIGHT);
    const calo_image *frames[BRACKET_FRAMES];
    for (int i = 0; i < BRACKET_FRAMES; i++)
        frames[i] = shoot(with_walker(still, 200 - 36 * i), camera_defaults(bracket_seconds(i)));
    calo_merge_params params = calo_merge_defaults();
    params.reference = 5;
    params.ghost_map = true;
    calo_image *truth = with_walker(still, 200 - 36 * 4);
    ck_assert_double_lt(stops_error(merged((calo_frames){frames, 6}, &params), truth), 0.09);
    const calo_image *map = calo_result_extra(&result, "ghost-map")->image;
    ck_assert(sample_at(map, 30, 80, 0) > 0.15 && sample_at(map, 120, 2, 0) == 0);

    params.deghost = CALO_OFF;
    ck_assert_double_gt(stops_error(merged((calo_frames){frames, 6}, &params), truth), 0.5);
}
END_TEST

/* The darkest frames cannot see the spot at all, which must not make them witnesses. */
START_TEST(a_walker_that_the_reference_clips_stays)
{
    calo_image *still = room(WIDTH, HEIGHT);
    calo_frames bracket = bracket_of(still);
    ((const calo_image **)bracket.images)[5] = shoot(with_walker(still, 56), camera_defaults(4));
    calo_merge_params params = calo_merge_defaults();
    params.reference = 6;
    calo_image *radiance = merged(bracket, &params);
    ck_assert_double_eq_tol(sample_at(radiance, 66, 60, 2), 1.2, 0.3);
    ck_assert_double_eq_tol(sample_at(radiance, 66, 60, 0), 0.4, 0.05);
}
END_TEST

START_TEST(a_still_scene_has_no_ghosts)
{
    calo_merge_params params = calo_merge_defaults();
    params.ghost_map = true;
    merged(bracket_of(room(WIDTH, HEIGHT)), &params);
    ck_assert_double_eq(mean_luminance(calo_result_extra(&result, "ghost-map")->image), 0);
}
END_TEST

START_TEST(a_highlight_that_only_a_ghost_covers_is_filled_from_around)
{
    calo_image *truth = room(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * 60 * 3; i++)
        set_sample(truth, i % WIDTH, i / WIDTH % 60, i / WIDTH / 60, 12);
    const calo_image *frames[] = {shoot(with_walker(truth, 100), camera_defaults(1 / 16.0)),
                                  shoot(truth, camera_defaults(1 / 4.0)),
                                  shoot(truth, camera_defaults(1))};
    calo_image *radiance = merged((calo_frames){frames, 3}, NULL);
    ck_assert_double_eq_tol(luminance_at(radiance, 110, 45) / luminance_at(radiance, 30, 20), 1,
                            0.15);
}
END_TEST

START_TEST(hand_held_frames_merge_like_still_ones)
{
    const calo_image *still[3], *held[3];
    for (int i = 0; i < 3; i++) {
        still[i] = terrain_frame((terrain_view){.stops = 2 * i - 2, .blur = 1});
        held[i] = terrain_frame((terrain_view){
            .stops = 2 * i - 2, .blur = 1, .dx = 5.3 * (i - 1), .degrees = 0.7 * (i - 1)});
    }
    calo_image *expected = merged((calo_frames){still, 3}, NULL);
    ck_assert_double_lt(stops_error(merged((calo_frames){held, 3}, NULL), expected), 0.08);
}
END_TEST

START_TEST(a_saved_response_gives_the_same_radiance)
{
    calo_frames frames = bracket_of(room(WIDTH, HEIGHT));
    calo_merge_params params = calo_merge_defaults();
    params.save_response = true;
    params.refine = CALO_OFF;
    calo_image *first = merged(frames, &params);
    params.response = (const char *)calo_result_extra(&result, "save-response")->text->data;
    ck_assert_double_eq(worst_error(merged(frames, &params), first), 0);
}
END_TEST

/* Users keep these files: this one, spelt out as version 1 has it, must always open. */
START_TEST(a_version_1_response_opens)
{
    char text[8192] = "calotype-response 1\r\nblack 0 0 0\r\n\r\nwhite\t1\r\n# light\r\n";
    for (int row = 0; row < 256; row++)
        calo_append(text, sizeof text, "%d,%g\r\n", row, pow(row / 255.0, 2));
    const calo_image *frame = flat_picture(4, 4, 3, CALO_U8, 0.4);
    calo_merge_params params = calo_merge_defaults();
    params.response = text;
    ck_assert_double_lt(worst_error(merged((calo_frames){&frame, 1}, &params),
                                    flat_picture(4, 4, 3, CALO_F32, 0.16)),
                        1e-4);

    strstr(text, "\n9,")[3] = 'x';
    REFUSED(calo_merge(ctx, (calo_frames){&frame, 1}, &params, &result), CALO_BAD_INPUT, "line 15");
    text[strlen("calotype-response ")] = '2';
    REFUSED(calo_merge(ctx, (calo_frames){&frame, 1}, &params, &result), CALO_BAD_INPUT, "later");
}
END_TEST

START_TEST(tiny_frames_of_every_layout_give_finite_radiance)
{
    const calo_type type = CALO_U8 + _i / 4;
    calo_merge_params params = calo_merge_defaults();
    params.times = (calo_numbers){3, {1, 4, 16}};
    for (int side = 1; side < 20; side += 6) {
        const calo_image *frames[3];
        for (int k = 0; k < 3; k++) {
            calo_image *frame = flat_picture(side, 2 * side - 1, _i % 4 + 1, type, 0.2 * (k + 1));
            set_sample(frame, 0, 0, 0, type != CALO_F32 ? k % 2 : k ? INFINITY : NAN);
            frames[k] = frame;
        }
        calo_image *radiance = merged((calo_frames){frames, 3}, &params);
        ck_assert_double_eq(worst_error(radiance, radiance), 0);
        ck_assert(side == 1 ||
                  (luminance_at(radiance, 5, 9) > 0.01 && luminance_at(radiance, 5, 9) < 1));
    }
}
END_TEST

START_TEST(a_linear_frame_among_curved_ones_may_come_anywhere)
{
    const calo_frames frames = bracket_of(room(WIDTH, HEIGHT));
    const calo_space space = calo_space_named(CALO_LINEAR_SRGB);
    calo_image *linear;
    OK(calo_image_convert(ctx, frames.images[0], &(calo_conversion){CALO_F32, 0, &space}, &linear));
    const calo_image *const *f = frames.images;
    const calo_image *first[] = {keep(linear), f[1], f[2], f[3], f[4], f[5]};
    const calo_image *last[] = {f[1], f[2], f[3], f[4], f[5], linear};
    ck_assert_double_eq(
        worst_error(merged((calo_frames){first, 6}, NULL), merged((calo_frames){last, 6}, NULL)),
        0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_radiance_that_made_the_frames_is_recovered, 0,
                        CALO_MERGE_ROBERTSON + 1);
    tcase_add_test(tests, neither_order_nor_threads_change_the_result);
    tcase_add_test(tests, a_sensor_that_clips_below_white_leaves_no_cast);
    tcase_add_test(tests, fog_on_film_is_taken_off);
    tcase_add_test(tests, fog_is_found_between_distant_frames);
    tcase_add_loop_test(tests, distant_frames_of_fogged_film_keep_every_tone, 0, 6);
    tcase_add_loop_test(tests, an_overlay_does_not_pass_for_the_exposure, 0, 2);
    tcase_add_loop_test(tests, a_wrong_time_is_corrected_from_the_pixels, 3, 6);
    tcase_add_test(tests, aperture_and_iso_count_where_every_frame_states_them);
    tcase_add_test(tests, missing_exposures_are_estimated);
    tcase_add_test(tests, frames_with_no_exposure_to_know_are_refused);
    tcase_add_test(tests, a_blown_frame_needs_no_exposure);
    tcase_add_loop_test(tests, tones_between_distant_frames_are_flat_and_not_noise, 10, 13);
    tcase_add_test(tests, pixels_clipped_or_black_in_every_frame_take_the_best);
    tcase_add_test(tests, frames_of_one_exposure_are_averaged);
    tcase_add_loop_test(tests, linear_frames_of_any_depth_merge_exactly, 0, 8);
    tcase_add_loop_test(tests, linear_frames_may_fill_little_of_their_range, 0, 2);
    tcase_add_test(tests, radiance_passes_through_with_its_highlights);
    tcase_add_test(tests, a_walker_is_shown_only_where_the_reference_saw_it);
    tcase_add_test(tests, a_walker_that_the_reference_clips_stays);
    tcase_add_test(tests, a_still_scene_has_no_ghosts);
    tcase_add_test(tests, a_highlight_that_only_a_ghost_covers_is_filled_from_around);
    tcase_add_test(tests, hand_held_frames_merge_like_still_ones);
    tcase_add_test(tests, a_saved_response_gives_the_same_radiance);
    tcase_add_test(tests, a_version_1_response_opens);
    tcase_add_loop_test(tests, tiny_frames_of_every_layout_give_finite_radiance, 0, 12);
    tcase_add_test(tests, a_linear_frame_among_curved_ones_may_come_anywhere);
}
