#include "adjusting.h"
#include "support/parts.h"

static const char everything[] =
    "--white-balance auto --tint 0.1 --exposure auto --shadows 0.6 --highlights -0.5 --levels auto "
    "--contrast 0.3 --curve 0.3,0.2 --hue 20 --saturation 1.2 --value 0.9 --sharpen 1 "
    "--simulate deutan --severity 0.5";

static calo_image *grey(double level)
{
    return rgb(level, level, level);
}

static double stored(double light)
{
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static calo_image *ramp(int width, double from, double to)
{
    calo_image *image = flat_picture(width, 1, 1, CALO_U16, 0);
    for (int x = 0; x < width; x++)
        set_sample(image, x, 0, 0, from + (to - from) * x / (width - 1));
    return image;
}

static double steepest_fall(const calo_image *image)
{
    double fall = 0;
    for (int x = 1; x < image->width; x++)
        fall = fmax(fall, sample_at(image, x - 1, 0, 0) - sample_at(image, x, 0, 0));
    return fall;
}

/* Patches of grey and of a few vivid reds, under a light. */
static calo_image *patches(double red, double green, double blue)
{
    calo_image *image = flat_picture(96, 96, 3, CALO_U16, 0);
    const double light[3] = {red, green, blue};
    for (int y = 0; y < 96; y++)
        for (int x = 0; x < 96; x++) {
            uint64_t state = y / 8 * 12 + x / 8;
            const double shade = 0.05 + 0.7 * random_unit(&state);
            const bool vivid = random_unit(&state) < 0.3;
            for (int c = 0; c < 3; c++)
                set_sample(image, x, y, c, stored(light[c] * shade * (vivid && c ? 0.05 : 1)));
        }
    return image;
}

START_TEST(no_option_changes_nothing)
{
    const calo_image *image = noise_picture(37, 5, 1 + _i % 4, CALO_U8 + _i / 4, 1);
    SAME(adjust(image, ""), image, 0);
}

START_TEST(a_stop_doubles_the_light)
{
    SAME(adjust(grey(stored(0.1)), "--exposure 1"), grey(stored(0.2)), 1e-4);
    SAME(adjust(colour(CALO_F32, 100, 1, -0.5), "--exposure -2"),
         colour(CALO_F32, 25, 0.25, -0.125), 0);
}

START_TEST(auto_exposure_lifts_the_dark_and_spares_the_white)
{
    const calo_image *lifted = adjust(ramp(200, 0, 0.3), "--exposure auto");
    ck_assert_double_gt(sample_at(lifted, 199, 0, 0), 0.45);
    calo_image *snow = flat_picture(200, 1, 1, CALO_U16, 0.98);
    for (int x = 0; x < 10; x++)
        set_sample(snow, x, 0, 0, 0.1);
    SAME(adjust(snow, "--exposure auto"), snow, 0);
    SAME(adjust(flat_picture(3, 3, 3, CALO_F32, 5000), "--exposure auto"),
         flat_picture(3, 3, 3, CALO_F32, 0.18), 3e-3);
}

START_TEST(auto_balance_sees_past_vivid_things)
{
    const calo_result result = adjust_with(patches(1, 0.8, 0.5), options("--white-balance auto"));
    const calo_numbers found = options(result.estimates).multipliers;
    ck_assert_double_eq_tol(found.values[0], pow(0.8, 0.8), 0.02);
    ck_assert_double_eq_tol(found.values[2], pow(0.8 / 0.5, 0.8), 0.02);
}

START_TEST(a_picked_spot_becomes_grey)
{
    const calo_image *balanced = adjust(rgb(0.6, 0.5, 0.3), "--neutral 0,0");
    SAME(balanced, grey(sample_at(balanced, 0, 0, 1)), 1e-4);
    ck_assert_double_eq_tol(sample_at(balanced, 0, 0, 1), 0.5, 0.01);
}

START_TEST(temperature_and_tint_go_the_way_that_they_say)
{
    SAME(adjust(grey(0.5), "--temperature 6504"), grey(0.5), 0);
    const calo_image *warm = adjust(grey(0.5), "--temperature 9000");
    ck_assert_double_gt(sample_at(warm, 0, 0, 0), sample_at(warm, 0, 0, 2) + 0.05);
    const calo_image *magenta = adjust(grey(0.5), "--tint 0.5");
    ck_assert_double_lt(sample_at(magenta, 0, 0, 1), sample_at(magenta, 0, 0, 0) - 0.05);
    /* CIE illuminant A in linear sRGB. */
    const calo_image *lamp = adjust(colour(CALO_F32, 1.845, 0.826, 0.233), "--temperature 2856");
    const double green = sample_at(lamp, 0, 0, 1);
    SAME(lamp, colour(CALO_F32, green, green, green), 0.01);
}

START_TEST(a_blown_highlight_stays_white)
{
    SAME(adjust(grey(1), "--temperature 3000"), grey(1), 0);
    SAME(adjust(grey(1), "--highlights -1"), grey(1), 1e-4);
    SAME(adjust(grey(1), "--exposure 1 --highlights -1"), grey(1), 1e-4);
}

START_TEST(levels_stretch_and_bend)
{
    SAME(adjust(rgb(0.1, 0.4, 0.9), "--levels 0.2,0.6"), rgb(0, 0.5, 1), 1e-4);
    SAME(adjust(grey(0.3), "--levels 0.2,0.6,2"), grey(0.5), 1e-4);
    SAME(adjust(ramp(500, 0.25, 0.75), "--levels auto"), ramp(500, 0, 1), 0.01);
    SAME(adjust(grey(0.5), "--levels auto"), grey(0.5), 1e-3);
}

START_TEST(contrast_turns_about_middle_grey_and_is_undone_by_its_opposite)
{
    const calo_image *fixed = rgb(0, stored(0.18), 1), *all = ramp(100, 0, 1);
    SAME(adjust(fixed, "--contrast 1"), fixed, 2e-4);
    const calo_image *hard = adjust(all, "--contrast 0.6");
    ck_assert_double_lt(sample_at(hard, 25, 0, 0), 0.2);
    ck_assert_double_gt(sample_at(hard, 75, 0, 0), 0.8);
    SAME(adjust(hard, "--contrast -0.6"), all, 1e-4);
}

START_TEST(curves_pass_through_their_points_and_never_turn_back)
{
    const char *steep = "--curve 0.5,0.9,0.4,0.1,0.9,0.91";
    SAME(adjust(rgb(0.4, 0.5, 1), steep), rgb(0.1, 0.9, 1), 1e-3);
    ck_assert_double_eq(steepest_fall(adjust(ramp(999, 0, 1), steep)), 0);
    SAME(adjust(ramp(50, 0, 1), "--curve 0,1,1,0"), ramp(50, 1, 0), 1e-4);
    SAME(adjust(flat_picture(1, 1, 1, CALO_U16, 0.5), "--curve 0.5,0.25 --curve-blue 0.25,0.75"),
         rgb(0.25, 0.25, 0.75), 1e-3);
}

START_TEST(hsv_follows_its_definition)
{
    SAME(adjust(rgb(0.8, 0.5, 0.2), "--hue 120"), rgb(0.2, 0.8, 0.5), 1e-4);
    SAME(adjust(rgb(0.2, 0.5, 0.8), "--hue -270"), rgb(0.8, 0.2, 0.8), 1e-4);
    SAME(adjust(rgb(0.8, 0.6, 0.4), "--saturation 0.5"), rgb(0.8, 0.7, 0.6), 1e-4);
    SAME(adjust(rgb(0.8, 0.6, 0.4), "--saturation 9 --value 2"), rgb(1, 0.5, 0), 1e-4);
    const calo_image *noise = noise_picture(50, 20, 4, CALO_U8, 2);
    SAME(adjust(noise, "--hue 360"), noise, 0);
}

/* A wall in shadow, with a fine texture, beside one that is `stops` brighter. */
static calo_image *wall(double stops)
{
    calo_image *image = flat_picture(300, 40, 1, CALO_F32, 0);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            set_sample(image, x, y, 0, exp2(-5 + 0.1 * (y % 2) + (x < 150 ? 0 : stops)));
    return image;
}

static double stops_between(const calo_image *image, int x, int y, int other_x, int other_y)
{
    return log2(sample_at(image, other_x, other_y, 0) / sample_at(image, x, y, 0));
}

START_TEST(shadows_rise_with_their_texture_and_without_a_halo)
{
    const calo_image *lifted = adjust(wall(4), "--shadows 1");
    ck_assert_double_gt(log2(sample_at(lifted, 0, 0, 0)), -3.7);
    ck_assert_double_lt(log2(sample_at(lifted, 299, 0, 0)), -0.99);
    ck_assert_double_eq_tol(stops_between(lifted, 0, 20, 0, 21), 0.1, 0.01);
    ck_assert_double_eq_tol(stops_between(lifted, 0, 20, 149, 20), 0, 0.02);
    ck_assert_double_eq_tol(stops_between(lifted, 150, 20, 299, 20), 0, 0.01);
}

START_TEST(highlights_fall_and_leave_the_shadows)
{
    const calo_image *lowered = adjust(wall(7), "--highlights -1");
    ck_assert_double_lt(sample_at(lowered, 299, 0, 0), 1);
    ck_assert_double_eq_tol(sample_at(lowered, 149, 0, 0), 1.0 / 32, 1e-4);
    ck_assert_double_eq_tol(stops_between(lowered, 299, 20, 299, 21), 0.1, 0.01);
}

START_TEST(a_gradient_keeps_its_order_under_any_lighting)
{
    const char *extremes[] = {"--shadows 1 --highlights -1", "--shadows -1 --highlights 1",
                              "--shadows 1 --highlights 1", "--exposure 2 --highlights -1"};
    ck_assert_double_lt(steepest_fall(adjust(ramp(3000, 0, 1), extremes[_i])), 1e-4);
}

START_TEST(matching_undoes_a_change_of_colours)
{
    const calo_image *reference =
        adjust(noise_picture(64, 64, 3, CALO_U16, 3), "--curve 0,.2,1,.8");
    const calo_image *changed = adjust(reference, "--matrix .9,.1,0,0,.1,1,0,-.1,0,0,.9,.1");
    calo_adjust_params params = options("");
    params.match = reference;
    ck_assert_double_gt(worst_error(changed, reference), 0.08);
    const calo_result matched = adjust_with(changed, params);
    SAME(matched.image, reference, 0.01);
    SAME(adjust(changed, matched.estimates), matched.image, 0);
    params.match_strength = 0;
    SAME(adjust_with(changed, params).image, changed, 0);
}

START_TEST(a_lamp_has_little_say_in_matching)
{
    calo_image *room = noise_picture(64, 64, 3, CALO_F32, 3);
    calo_adjust_params params = options("");
    params.match = noise_picture(64, 64, 3, CALO_F32, 3);
    for (int c = 0; c < 3; c++)
        set_sample(room, 0, 0, c, 1e5);
    const calo_image *matched = adjust_with(room, params).image;
    for (int x = 1; x < 9; x++)
        ck_assert_double_eq_tol(sample_at(matched, x, 0, 1), sample_at(room, x, 0, 1), 0.05);
}

START_TEST(a_flat_picture_can_match_and_be_matched)
{
    calo_adjust_params params = options("");
    params.match = noise_picture(64, 64, 3, CALO_U16, 3);
    SAME(adjust_with(grey(0.1), params).image, grey(0.5), 0.02);
    const calo_image *noise = params.match;
    params.match = grey(0.25);
    SAME(adjust_with(noise, params).image, flat_picture(64, 64, 3, CALO_U16, 0.25), 0.01);
}

START_TEST(sharpening_doubles_faint_detail_and_holds_back_at_edges)
{
    calo_image *faint = flat_picture(9, 9, 1, CALO_U16, 0.5), *edge = ramp(20, 0.2, 0.2);
    set_sample(faint, 4, 4, 0, 0.51);
    const calo_image *crisp = adjust(faint, "--sharpen 1 --sharpen-threshold 0");
    ck_assert_double_eq_tol(sample_at(crisp, 4, 4, 0), 0.51 + 0.01 * (1 - 1 / (2 * M_PI)), 2e-4);
    SAME(adjust(faint, "--sharpen 1 --sharpen-threshold 0.02"), faint, 0);
    for (int x = 10; x < 20; x++)
        set_sample(edge, x, 0, 0, 0.8);
    ck_assert_double_eq_tol(sample_at(adjust(edge, "--sharpen 1"), 10, 0, 0), 0.85, 0.01);
}

/* Against the matrices that DaltonLens publishes for the same model. */
START_TEST(dichromats_see_the_published_colours)
{
    const calo_image *red = colour(CALO_F32, 1, 0, 0), *green = colour(CALO_F32, 0, 1, 0);
    SAME(adjust(red, "--simulate protan"), colour(CALO_F32, 0.1498, 0.1076, 0.0038), 5e-3);
    SAME(adjust(red, "--simulate deutan"), colour(CALO_F32, 0.3730, 0.2595, -0.0198), 5e-3);
    SAME(adjust(red, "--simulate tritan"), colour(CALO_F32, 1.0128, -0.0124, 0.0759), 5e-3);
    SAME(adjust(green, "--simulate tritan"), colour(CALO_F32, 0.1898, 0.8153, 1.1277), 0.015);
    SAME(adjust(red, "--simulate achromatopsia --severity 0.5"),
         colour(CALO_F32, 0.6063, 0.1063, 0.1063), 1e-3);
    SAME(adjust(grey(0.7), "--simulate tritan"), grey(0.7), 0);
}

START_TEST(a_wide_gamut_is_kept)
{
    const calo_space p3 = calo_space_named(CALO_DISPLAY_P3);
    calo_image *green = rgb(0, 0.5, 0);
    calo_image_set_space(green, &p3);
    const calo_image *made = adjust(green, "--exposure 1 --shadows 1 --contrast 0.5 --tint 0.2");
    ck_assert(calo_space_equal(&made->space, &p3));
    SAME(made, rgb(0, sample_at(made, 0, 0, 1), 0), 1e-4);
}

START_TEST(radiance_keeps_its_range)
{
    const calo_image *light = colour(CALO_F32, 500, 2, -0.1);
    const calo_image *made =
        adjust(light, "--multipliers 1,1,1 --matrix 1,0,0,0,1,0,0,0,1 --levels "
                      "0,1 --contrast 1 --curve 0.5,0.6 --hue 360 --sharpen 1");
    ck_assert_int_eq(made->kind, CALO_RADIANCE);
    SAME(made, light, 0.01);
}

START_TEST(the_printed_estimates_give_the_same_picture)
{
    const calo_image *dull = patches(0.3, 0.25, 0.2);
    const calo_result first =
        adjust_with(dull, options("--white-balance auto --exposure auto --levels auto"));
    ck_assert_double_gt(worst_error(first.image, dull), 0.1);
    SAME(adjust(dull, first.estimates), first.image, 0);
}

START_TEST(one_pass_equals_the_steps_in_their_order)
{
    const char *steps[] = {" --tint 0.1",     " --exposure -1",   " --shadows 0.5",
                           " --levels 0,0.9", " --contrast -0.2", " --curve 0.3,0.4",
                           " --hue 20",       " --sharpen 0.5",   " --simulate protan"};
    const calo_image *image = patches(1, 1, 1), *stepped = image;
    char backwards[256], *end = backwards;
    for (int i = 0; i < CALO_COUNT(steps); i++) {
        stepped = adjust(stepped, steps[i]);
        end = stpcpy(end, steps[CALO_COUNT(steps) - 1 - i]);
    }
    SAME(adjust(image, backwards), stepped, 2e-3);
}

START_TEST(eight_bits_give_what_sixteen_do)
{
    const char *separable = "--exposure 0.3 --levels 0.1,1 --contrast 0.2 --curve-blue 0.5,0.4";
    const calo_image *shallow = noise_picture(2100, 2, 1 + _i, CALO_U8, 6);
    const calo_image *deep = converted(shallow, (calo_conversion){CALO_U16});
    const calo_type type = calo_context_settings(ctx)->type = CALO_U8 + _i % 3;
    SAME(adjust(shallow, separable), adjust(deep, separable), type == CALO_U8 ? 0 : 2e-5);
}

START_TEST(the_grid_and_the_tiles_leave_no_seams)
{
    calo_image *flat = flat_picture(2100, 70, 1, CALO_U16, 0.2);
    const calo_image *made = adjust(flat, "--shadows 1 --sharpen 3 --sharpen-threshold 0");
    ck_assert_double_gt(sample_at(made, 0, 0, 0), 0.3);
    SAME(made, flat_picture(2100, 70, 1, CALO_U16, sample_at(made, 0, 0, 0)), 2e-5);
}

START_TEST(what_alpha_hides_has_no_say)
{
    calo_image *a = noise_picture(40, 30, 4, CALO_U16, 4),
               *b = noise_picture(40, 30, 4, CALO_U16, 4);
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 20; x++) {
            set_sample(a, x, y, 3, 0);
            for (int c = 0; c < 4; c++)
                set_sample(b, x, y, c, c == 0);
        }
    calo_image *made[2] = {adjust(a, everything), adjust(b, everything)};
    ck_assert_double_eq(sample_at(made[0], 30, 9, 3), sample_at(a, 30, 9, 3));
    SAME(part_of(made[0], 20, 0, 20, 30), part_of(made[1], 20, 0, 20, 30), 0);
}

START_TEST(wrong_options_are_refused)
{
    const char *wrong[][2] = {
        {"--exposure bright", "takes a number"},
        {"--exposure 100", "out of range"},
        {"--levels 16,235", "16/255"},
        {"--levels 0.5,0.5", "black comes before white"},
        {"--levels 0.5", "BLACK,WHITE"},
        {"--levels 0,1,0", "gamma"},
        {"--curve-red 0.1,0.2,0.3", "--curve-red takes pairs"},
        {"--curve 0.5,0.2,0.5,0.3", "two points"},
        {"--matrix 1,2,3", "9 or 12"},
        {"--temperature 3000 --white-balance auto", "only one"},
        {"--neutral 1,0", "outside"},
    };
    calo_result result;
    for (int i = 0; i < CALO_COUNT(wrong); i++) {
        const calo_adjust_params params = options(wrong[i][0]);
        REFUSED(calo_adjust(ctx, grey(0.5), &params, &result), CALO_BAD_USAGE, wrong[i][1]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_option_changes_nothing, 0, 12);
    tcase_add_test(tests, a_stop_doubles_the_light);
    tcase_add_test(tests, auto_exposure_lifts_the_dark_and_spares_the_white);
    tcase_add_test(tests, auto_balance_sees_past_vivid_things);
    tcase_add_test(tests, a_picked_spot_becomes_grey);
    tcase_add_test(tests, temperature_and_tint_go_the_way_that_they_say);
    tcase_add_test(tests, a_blown_highlight_stays_white);
    tcase_add_test(tests, levels_stretch_and_bend);
    tcase_add_test(tests, contrast_turns_about_middle_grey_and_is_undone_by_its_opposite);
    tcase_add_test(tests, curves_pass_through_their_points_and_never_turn_back);
    tcase_add_test(tests, hsv_follows_its_definition);
    tcase_add_test(tests, shadows_rise_with_their_texture_and_without_a_halo);
    tcase_add_test(tests, highlights_fall_and_leave_the_shadows);
    tcase_add_loop_test(tests, a_gradient_keeps_its_order_under_any_lighting, 0, 4);
    tcase_add_test(tests, matching_undoes_a_change_of_colours);
    tcase_add_test(tests, a_lamp_has_little_say_in_matching);
    tcase_add_test(tests, a_flat_picture_can_match_and_be_matched);
    tcase_add_test(tests, sharpening_doubles_faint_detail_and_holds_back_at_edges);
    tcase_add_test(tests, dichromats_see_the_published_colours);
    tcase_add_test(tests, a_wide_gamut_is_kept);
    tcase_add_test(tests, radiance_keeps_its_range);
    tcase_add_test(tests, the_printed_estimates_give_the_same_picture);
    tcase_add_test(tests, one_pass_equals_the_steps_in_their_order);
    tcase_add_loop_test(tests, eight_bits_give_what_sixteen_do, 0, 4);
    tcase_add_test(tests, the_grid_and_the_tiles_leave_no_seams);
    tcase_add_test(tests, what_alpha_hides_has_no_say);
    tcase_add_test(tests, wrong_options_are_refused);
}
