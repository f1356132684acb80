#include <calotype/align.h>

#include "support/parts.h"
#include "support/terrain.h"

/* Aligns `moved` to `still`, which comes out first. */
static calo_image **align_pair(const calo_image *still, const calo_image *moved, bool keep_size)
{
    calo_align_params params = calo_align_defaults();
    params.reference = 1;
    params.keep_size = keep_size;
    calo_result result;
    OK(calo_align(ctx, (calo_frames){(const calo_image *[]){still, moved}, 2}, &params, &result));
    ck_assert_int_eq(result.frame_count, 2);
    keep_result(&result);
    return result.frames;
}

/* Between `part` and `whole` from (left, top) on. */
static double mean_difference(const calo_image *part, const calo_image *whole, int left, int top)
{
    return mean_error(part, part_of(whole, left, top, part->width, part->height));
}

START_TEST(frames_match_within_their_common_area_and_keep_their_exif)
{
    const calo_image *still = terrain_frame((terrain_view){0});
    const calo_image *moved = terrain_frame((terrain_view){.stops = 1, .dx = -6.4, .degrees = 1});
    calo_image **aligned = align_pair(still, moved, false);
    /* The turn moves the corners by 2.1 pixels across and 2.8 down. */
    ck_assert_int_eq(aligned[1]->width, 320 - 9);
    ck_assert_int_eq(aligned[1]->height, 240 - 6);
    ck_assert_double_eq(mean_difference(aligned[0], still, 9, 3), 0);
    ck_assert_double_lt(
        mean_difference(aligned[1], terrain_frame((terrain_view){.stops = 1}), 9, 3), 0.012);
    ck_assert_double_eq(aligned[1]->meta.shot.seconds, 2);
    ck_assert_ptr_eq(aligned[1]->meta.exif, moved->meta.exif);
}
END_TEST

START_TEST(a_whole_pixel_shift_keeps_its_samples)
{
    const calo_image *moved = terrain_frame((terrain_view){.stops = 1, .dx = 5, .dy = 2});
    calo_image **aligned = align_pair(terrain_frame((terrain_view){0}), moved, false);
    ck_assert_int_eq(aligned[1]->width, 315);
    ck_assert_double_eq(mean_difference(aligned[1], moved, 5, 2), 0);

    /* Lens correction needs to know where the crop lay. */
    const calo_history *first = &aligned[0]->meta.history, *second = &aligned[1]->meta.history;
    ck_assert_int_eq(second->width, 320);
    ck_assert_double_eq_tol(second->map[0][2] - first->map[0][2], 5, 1e-6);
}
END_TEST

START_TEST(at_full_size_alpha_marks_what_is_covered)
{
    const calo_image *moved =
        converted(terrain_frame((terrain_view){.dx = 5.5}), (calo_conversion){.channels = 3 + _i});
    calo_image **aligned = align_pair(terrain_frame((terrain_view){0}), moved, true);
    ck_assert_int_eq(aligned[1]->width, 320);
    ck_assert_double_eq(sample_at(aligned[0], 319, 100, 3), 1);
    ck_assert_double_eq(sample_at(aligned[1], 313, 100, 3), 1);
    ck_assert_double_eq_tol(sample_at(aligned[1], 314, 100, 3), 0.5, 0.04);
    ck_assert_double_eq(sample_at(aligned[1], 315, 100, 3), 0);
    ck_assert_double_eq_tol(sample_at(aligned[1], 314, 100, 0), sample_at(aligned[0], 314, 100, 0),
                            0.05);
}
END_TEST

START_TEST(frames_that_did_not_move_keep_their_samples)
{
    for (int side = 1; side < 100; side += 49) {
        const calo_image *frame =
            noise_picture(side, side, _i % 4 + 1, (calo_type)(CALO_U8 + _i / 4), 1);
        ck_assert_double_eq(worst_error(align_pair(frame, frame, false)[1], frame), 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, frames_match_within_their_common_area_and_keep_their_exif);
    tcase_add_test(tests, a_whole_pixel_shift_keeps_its_samples);
    tcase_add_loop_test(tests, at_full_size_alpha_marks_what_is_covered, 0, 2);
    tcase_add_loop_test(tests, frames_that_did_not_move_keep_their_samples, 0, 12);
}
