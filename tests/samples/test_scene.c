#include <calotype/file.h>

#include "support/bracket.h"

START_TEST(the_room_is_finite_and_spans_thirteen_stops)
{
    const calo_image *radiance = room_radiance(120, 80, _i ? SCENE_FINE : SCENE_DRAFT);
    double darkest = INFINITY, brightest = 0, sum = 0;
    for (int y = 0; y < radiance->height; y++)
        for (int x = 0; x < radiance->width; x++) {
            double level = 0;
            for (int c = 0; c < 3; c++)
                level += sample_at(radiance, x, y, c);
            darkest = fmin(darkest, level);
            brightest = fmax(brightest, level);
            sum += level;
        }
    ck_assert(isfinite(sum) && darkest > 0);
    ck_assert_double_gt(log2(brightest / darkest), 13);
}
END_TEST

START_TEST(threads_change_nothing)
{
    const calo_image *radiance[2], *frame[2];
    for (int i = 0; i < 2; i++) {
        calo_context_settings(ctx)->threads = 1 + 2 * i;
        radiance[i] = room_radiance(130, 70, SCENE_DRAFT);
        frame[i] = shoot(radiance[i], camera_defaults(0.25));
    }
    ck_assert_double_eq(worst_error(radiance[0], radiance[1]), 0);
    ck_assert_double_eq(worst_error(frame[0], frame[1]), 0);
}
END_TEST

START_TEST(a_noiseless_camera_follows_its_curve_until_it_clips)
{
    const camera_settings camera = {.seconds = 0.25, .clip = 0.8};
    const calo_image *lit = shoot(flat_picture(1, 1, 1, CALO_F32, 0.72), camera);
    const calo_image *clipped = shoot(flat_picture(1, 1, 1, CALO_F32, 100), camera);
    ck_assert_double_eq_tol(sample_at(lit, 0, 0, 0), camera_response(0.18f), 0.5 / 255);
    ck_assert_double_eq_tol(sample_at(clipped, 0, 0, 0), camera_response(0.8f), 0.5 / 255);
    ck_assert(camera_response(0) == 0 && camera_response(1) == 1);
}
END_TEST

START_TEST(noise_is_that_of_the_electrons)
{
    const camera_settings camera = {.seconds = 1, .full_well = 2000, .read_noise = 15, .clip = 1};
    const calo_image *frame = shoot(flat_picture(10000, 1, 1, CALO_F32, 0.2), camera);
    double variance = 0;
    for (int x = 0; x < frame->width; x++)
        variance += pow(sample_at(frame, x, 0, 0) - camera_response(0.2f), 2) / frame->width;
    const float deviation = sqrtf(400 + 15 * 15) / 2000;
    double expected = (camera_response(0.2f + deviation) - camera_response(0.2f - deviation)) / 2;
    ck_assert_double_eq_tol(sqrt(variance) / expected, 1, 0.03);
}
END_TEST

START_TEST(a_saved_frame_tells_its_exposure)
{
    const calo_image *frame = shoot(room_radiance(16, 12, SCENE_DRAFT), camera_defaults(1.0 / 125));
    const calo_blob *file = NULL;
    calo_image *loaded = NULL;
    OK(calo_save_memory(ctx, frame, &(calo_save_options){CALO_FORMAT_JPEG}, &file));
    keep(file);
    OK(calo_load_memory(ctx, file->data, file->size, NULL, &loaded));
    keep(loaded);
    ck_assert_double_eq_tol(loaded->meta.shot.seconds, 1.0 / 125, 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_room_is_finite_and_spans_thirteen_stops, 0, 2);
    tcase_add_test(tests, threads_change_nothing);
    tcase_add_test(tests, a_noiseless_camera_follows_its_curve_until_it_clips);
    tcase_add_test(tests, noise_is_that_of_the_electrons);
    tcase_add_test(tests, a_saved_frame_tells_its_exposure);
}
