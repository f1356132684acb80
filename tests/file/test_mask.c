/* Masks as people save them give the same numbers as a clean grey one. */
#include <calotype/mask.h>

#include "file/folder.h"
#include "ops/edit/mask/conform.h"

enum {
    WIDTH = 150,
    HEIGHT = 100,
};

static const char blob[] = "ellipse:70,50,55,30,20 - circle:80,50,11";

static calo_image *named(const char *text)
{
    calo_image *mask;
    OK(calo_load_mask(ctx, text, WIDTH, HEIGHT, &mask));
    return keep(mask);
}

static calo_image *conformed(const calo_image *any)
{
    calo_image *grey;
    OK(calo_mask_conform(ctx, any, &grey));
    ck_assert_int_eq(grey->kind, CALO_DATA);
    return keep(grey);
}

/* A picture that blends from one colour outside a mask to another inside it. */
static calo_image *painted(const calo_image *mask, int channels, calo_type type,
                           const double outside[4], const double inside[4])
{
    calo_image *image = flat_picture(WIDTH, HEIGHT, channels, type, 0);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < channels; c++) {
            double cover = sample_at(mask, i % WIDTH, i / WIDTH, 0);
            set_sample(image, i % WIDTH, i / WIDTH, c,
                       outside[c] + cover * (inside[c] - outside[c]));
        }
    return image;
}

static calo_image *in_grey(const calo_image *mask, double white)
{
    return painted(mask, 1, CALO_U8, (double[4]){0}, (double[4]){white});
}

static calo_image *hard_blob(void)
{
    return painted(in_grey(named(blob), 1.0 / 255), 1, CALO_U8, (double[4]){0}, (double[4]){255});
}

static const struct {
    int channels;
    calo_type type;
    double outside[4], inside[4];
} forms[] = {
    {1, CALO_U8, {0}, {1}},
    {1, CALO_U16, {0}, {1}},
    {1, CALO_F32, {0}, {1}},
    {3, CALO_U8, {0, 0, 0}, {1, 1, 1}},
    {3, CALO_U8, {0, 0, 0}, {1, 0, 0}},              /* red on black */
    {3, CALO_U8, {1, 0, 0}, {1, 1, 1}},              /* white on red */
    {4, CALO_U8, {0, 0, 0, 1}, {1, 1, 1, 1}},        /* alpha that says nothing */
    {2, CALO_U8, {0, 0}, {0, 1}},                    /* black paint on a clear layer */
    {2, CALO_U16, {1, 0}, {1, 1}},                   /* white paint */
    {4, CALO_U8, {0, 0, 0, 0}, {1, 1, 1, 1}},        /* with a dark fringe */
    {4, CALO_F32, {1, 1, 1, 0}, {0.2, 0.5, 0.1, 1}}, /* green paint */
};

START_TEST(every_form_gives_the_clean_mask)
{
    const char *shapes[] = {blob, "circle:70,50,40 feather:6"};
    for (int i = 0; i < CALO_COUNT(shapes); i++) {
        const calo_image *mask = named(shapes[i]);
        const calo_image *stored =
            painted(mask, forms[_i].channels, forms[_i].type, forms[_i].outside, forms[_i].inside);
        ck_assert_double_le(worst_error(conformed(stored), mask), 0.51 / 255);
    }
}

START_TEST(a_cut_out_photograph_means_its_alpha)
{
    const calo_image *mask = named(blob);
    calo_image *cut_out = noise_picture(WIDTH, HEIGHT, 4, CALO_U16, 1);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        set_sample(cut_out, i % WIDTH, i / WIDTH, 3, sample_at(mask, i % WIDTH, i / WIDTH, 0));
    ck_assert_double_eq(worst_error(conformed(cut_out), mask), 0);
}

START_TEST(a_stray_clear_pixel_does_not_hide_a_soft_mask)
{
    calo_image *soft = in_grey(named("circle:70,50,40 feather:15"), 1);
    calo_image *stored = painted(soft, 2, CALO_U8, (double[4]){0, 1}, (double[4]){1, 1});
    set_sample(stored, 0, 0, 1, 0);
    set_sample(soft, 0, 0, 0, 0);
    ck_assert_double_eq(worst_error(conformed(stored), soft), 0);
}
END_TEST

START_TEST(black_paint_beside_white_unmarks)
{
    calo_image *layer = painted(named(blob), 2, CALO_U16, (double[4]){0, 1}, (double[4]){1, 1});
    set_sample(layer, 0, 0, 0, 1);
    set_sample(layer, 0, 0, 1, 0);
    ck_assert_double_eq(worst_error(conformed(layer), named(blob)), 0);
}

START_TEST(other_scales_are_brought_to_one)
{
    const calo_image *hard = hard_blob();
    ck_assert_double_eq(worst_error(conformed(in_grey(hard, 1.0 / 255)), hard), 0);
    const calo_image *deep = painted(hard, 1, CALO_U16, (double[4]){0}, (double[4]){1.0 / 65535});
    ck_assert_double_eq(worst_error(conformed(deep), hard), 0);
    calo_image *floats = painted(hard, 1, CALO_F32, (double[4]){-1}, (double[4]){255});
    set_sample(floats, 0, 0, 0, NAN);
    ck_assert_double_eq(worst_error(conformed(floats), hard), 0);
}

static calo_image *through_jpeg(const calo_image *image, int quality)
{
    return loaded_with(saved(image, (calo_save_options){CALO_FORMAT_JPEG, .quality = quality}),
                       (calo_load_options){CALO_ASSUME_DATA});
}

static const int qualities[] = {30, 50, 75, 90, 95};

START_TEST(a_jpeg_of_a_hard_mask_selects_the_same_pixels)
{
    const calo_image *hard[] = {hard_blob(), in_grey(named("rect:21,35,100,42"), 1)};
    for (int i = 0; i < CALO_COUNT(hard); i++)
        ck_assert_double_lt(worst_error(conformed(through_jpeg(hard[i], qualities[_i])), hard[i]),
                            0.5);
}

START_TEST(a_jpeg_keeps_greys_that_were_meant)
{
    const calo_image *meant[] = {
        in_grey(named("circle:70,50,40 feather:2"), 1),
        painted(named(blob), 1, CALO_U8, (double[4]){0.2}, (double[4]){1}),
        in_grey(named("circle:50,50,40 rect:90,50,40,0.2"), 1), /* with a faint hair */
    };
    for (int i = 0; i < CALO_COUNT(meant); i++) {
        const calo_image *stored = through_jpeg(meant[i], qualities[_i]);
        ck_assert_double_eq(worst_error(conformed(stored), stored), 0);
    }
}

START_TEST(a_clean_mask_with_fine_detail_is_left_alone)
{
    const char *shapes[] = {"circle:40,50,30 rect:80,9,0.2,80 polygon:90,0,149,99,149,98.7",
                            "circle:40,50,30 - circle:50,50,9 feather:0.8"};
    for (int i = 0; i < CALO_COUNT(shapes); i++) {
        const calo_image *mask = in_grey(named(shapes[i]), 1);
        ck_assert_ptr_eq(conformed(mask)->pixels, mask->pixels);
    }
}

START_TEST(a_file_wins_over_a_shape_of_its_name)
{
    enter_folder();
    const char name[] = "circle:1,2,3";
    const calo_image *hard = hard_blob();
    OK(calo_save(ctx, hard, name, &(calo_save_options){CALO_FORMAT_PNG}));
    ck_assert_double_eq(worst_error(named(name), hard), 0);

    calo_image *mask;
    const calo_load_options only_jpeg = {.accept = 1 << CALO_FORMAT_JPEG};
    REFUSED(calo_load_mask_for(ctx, name, hard, &only_jpeg, &mask), CALO_BAD_INPUT, "--accept");
    leave_folder();
}

START_TEST(a_slip_is_blamed_on_the_shape_or_on_the_file)
{
    calo_image *mask;
    REFUSED(calo_load_mask(ctx, "elipse:1,2,3,4", 9, 9, &mask), CALO_BAD_USAGE, "write ellipse:");
    REFUSED(calo_load_mask(ctx, "circle 1.5,2,3", 9, 9, &mask), CALO_BAD_USAGE, "write circle:");
    REFUSED(calo_load_mask(ctx, "circle (2).png", 9, 9, &mask), CALO_BAD_INPUT, "circle (2).png");
    REFUSED(calo_load_mask(ctx, "shot:2.png", 9, 9, &mask), CALO_BAD_INPUT, "shot:2.png");
}

START_TEST(a_shape_may_select_from_the_picture_that_it_is_for)
{
    const calo_image *hard = hard_blob();
    calo_image *mask;
    OK(calo_load_mask_for(ctx, "like:40,40", NULL, NULL, &mask));
    ck_assert_ptr_null(mask);
    OK(calo_load_mask_for(ctx, "like:40,40", hard, NULL, &mask));
    ck_assert_double_eq(worst_error(keep(mask), hard), 0);
    REFUSED(calo_load_mask_for(ctx, "feather:4", hard, NULL, &mask), CALO_BAD_USAGE, "no mask");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_form_gives_the_clean_mask, 0, CALO_COUNT(forms));
    tcase_add_test(tests, a_cut_out_photograph_means_its_alpha);
    tcase_add_test(tests, a_stray_clear_pixel_does_not_hide_a_soft_mask);
    tcase_add_test(tests, black_paint_beside_white_unmarks);
    tcase_add_test(tests, other_scales_are_brought_to_one);
    tcase_add_loop_test(tests, a_jpeg_of_a_hard_mask_selects_the_same_pixels, 0,
                        CALO_COUNT(qualities));
    tcase_add_loop_test(tests, a_jpeg_keeps_greys_that_were_meant, 0, CALO_COUNT(qualities));
    tcase_add_test(tests, a_clean_mask_with_fine_detail_is_left_alone);
    tcase_add_test(tests, a_file_wins_over_a_shape_of_its_name);
    tcase_add_test(tests, a_slip_is_blamed_on_the_shape_or_on_the_file);
    tcase_add_test(tests, a_shape_may_select_from_the_picture_that_it_is_for);
}
