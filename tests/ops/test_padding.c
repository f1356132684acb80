#include <calotype/align.h>
#include <calotype/merge.h>

#include "ops/hdr/padding.h"
#include "support/bracket.h"
#include "support/degraded.h"

enum {
    WIDTH = 240,
    HEIGHT = 160,
};

static const struct {
    calo_conversion layout;
    double fill[4];
} paddings[] = {
    {{.channels = 3, .type = CALO_U8}, {0, 0, 0}},
    {{.channels = 3, .type = CALO_U8}, {0, 0, 1}},
    {{.channels = 1, .type = CALO_U16}, {0}},
    {{.channels = 4, .type = CALO_U8}, {0, 0, 0, 0}},
    {{.channels = 4, .type = CALO_F32}, {1, 1, 1, 0}},
};

static calo_image *laid_out(const calo_image *image, int padding)
{
    calo_image *made = NULL;
    OK(calo_image_convert(ctx, copy_of(image), &paddings[padding].layout, &made));
    return keep(made);
}

/* What a turn and a shift leave empty: a wedge on the left, and a strip below. */
static bool is_margin(int x, int y, double grown)
{
    return x < 9 - 0.08 * y + grown || y >= HEIGHT - 6 - grown;
}

static calo_image *padded(const calo_image *image, int padding)
{
    calo_image *made = laid_out(image, padding);
    EACH_PIXEL (made, x, y)
        for (int c = 0; c < made->channels && is_margin(x, y, 0); c++)
            set_sample(made, x, y, c, paddings[padding].fill[c]);
    return made;
}

static calo_image *plain(double level)
{
    return flat_picture(WIDTH, HEIGHT, 3, CALO_U8, level);
}

/* What becomes of the first of two frames. */
static const calo_image *cleared(const calo_image *first, const calo_image *second)
{
    calo_image *both[2] = {0};
    OK(calo_clear_padding(ctx, (calo_frames){(const calo_image *[]){first, second}, 2}, both));
    keep(both[1]);
    return keep(both[0]);
}

START_TEST(padding_becomes_transparent_over_a_continued_picture)
{
    const calo_image *whole = laid_out(plain(0.4), _i);
    const calo_image *made = cleared(padded(whole, _i), whole);
    ck_assert(calo_has_alpha(made));
    int wrong = 0;
    EACH_PIXEL (made, x, y) {
        const double alpha = sample_at(made, x, y, made->channels - 1);
        wrong += is_margin(x, y, 0) ? alpha != 0 : !is_margin(x, y, 4) && alpha != 1;
        for (int c = 0; c < calo_colours(made); c++)
            wrong += sample_at(made, x, y, c) != sample_at(whole, x, y, c);
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_bar_in_every_frame_is_kept)
{
    const calo_image *frame = padded(plain(0.4), 0);
    ck_assert_ptr_eq(cleared(frame, padded(plain(0.7), 0)), frame);
}
END_TEST

START_TEST(shadows_and_skies_are_no_padding)
{
    calo_image *ragged = plain(0.4), *sky = plain(0.4);
    calo_image *grainy = noise_picture(WIDTH, HEIGHT, 1, CALO_U16, 1);
    EACH_PIXEL (sky, x, y) {
        set_sample(grainy, x, y, 0, fmax(sample_at(grainy, x, y, 0) - 0.6, 0) / 100);
        for (int c = 0; c < 3; c++) {
            set_sample(ragged, x, y, c, y < 8 + 7 * sin(x / 4.0) ? 0 : 0.4);
            set_sample(sky, x, y, c, y < 8 ? 1 : 0.4);
        }
    }
    const calo_image *frames[] = {ragged, sky, grainy, plain(0)};
    for (int i = 0; i < CALO_COUNT(frames); i++)
        ck_assert_ptr_eq(cleared(frames[i], plain(0.7)), frames[i]);
}
END_TEST

static calo_image *picture_of(const calo_op *op, calo_frames frames)
{
    calo_result result;
    OK(calo_run(ctx, op, frames, NULL, &result));
    return keep_result(&result);
}

/* The mean error in the margin, as a share of the truth. */
static double margin_error(const calo_image *made, const calo_image *truth)
{
    double error = 0, sum = 0;
    EACH_PIXEL (truth, x, y)
        for (int c = 0; c < calo_colours(truth) && is_margin(x, y, 4); c++) {
            error += fabs(sample_at(made, x, y, c) - sample_at(truth, x, y, c));
            sum += sample_at(truth, x, y, c);
        }
    return error / sum;
}

START_TEST(the_other_frames_fill_a_padded_reference)
{
    const int padding = _i / 2;
    const calo_op *op = _i % 2 ? &calo_fuse_op : &calo_merge_op;
    const calo_image *scene = room(WIDTH, HEIGHT), *frames[3];
    for (int i = 0; i < CALO_COUNT(frames); i++)
        frames[i] = laid_out(shoot(scene, camera_defaults(exp2(i - 1))), padding);
    const calo_image *truth = picture_of(op, (calo_frames){frames, 3});
    frames[1] = padded(frames[1], padding);
    const calo_image *made = picture_of(op, (calo_frames){frames, 3});
    ck_assert_int_eq(made->channels, truth->channels);
    ck_assert_double_lt(margin_error(made, truth), 0.05);
}
END_TEST

START_TEST(align_makes_paint_transparent_only_if_it_adds_alpha)
{
    const calo_image *frames[] = {padded(plain(0.4), 1), plain(0.7)};
    calo_align_params params = calo_align_defaults();
    params.align = CALO_ALIGN_OFF;
    params.keep_size = _i;
    calo_result result;
    OK(calo_align(ctx, (calo_frames){frames, 2}, &params, &result));
    keep_result(&result);
    ck_assert_int_eq(result.frames[0]->channels, 3 + _i);
    ck_assert_double_eq(sample_at(result.frames[0], 1, 1, 2 + _i), !_i);
}
END_TEST

void add_tests(TCase *tests)
{
    const int count = CALO_COUNT(paddings);
    tcase_add_loop_test(tests, padding_becomes_transparent_over_a_continued_picture, 0, count);
    tcase_add_test(tests, a_bar_in_every_frame_is_kept);
    tcase_add_test(tests, shadows_and_skies_are_no_padding);
    tcase_add_loop_test(tests, the_other_frames_fill_a_padded_reference, 0, 2 * count);
    tcase_add_loop_test(tests, align_makes_paint_transparent_only_if_it_adds_alpha, 0, 2);
}
