#include <calotype/gradient.h>

#include "core/numeric.h"
#include "hidden.h"
#include "math/direct_solve.h"

/* Of the target; wide and tall enough for several of the solver's patches. */
enum {
    WIDTH = 140,
    HEIGHT = 75,
};

static const double level = 1 / 65535.0;

/* Gentle enough that no clone of it clips. */
static calo_image *texture(int width, int height, int channels, calo_type type, uint64_t seed)
{
    calo_image *image = flat_picture(width, height, channels, type, 1);
    const double phase = (double)seed;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < calo_colours(image); c++)
                set_sample(image, x, y, c,
                           0.45 + 0.1 * sin(x * 0.05 + y * 0.03 * c + phase) +
                               0.04 * random_unit(&seed));
    return image;
}

/* An ellipse off the centre, with a hole. */
static calo_image *blot(int width, int height, int channels, calo_type type)
{
    calo_image *mask = flat_picture(width, height, channels, type, 0);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            double radius = hypot((x + 0.5) / width - 0.4, (y + 0.5) / height - 0.55);
            for (int c = 0; c < channels; c++)
                set_sample(mask, x, y, c, radius < 0.42 && radius > 0.05);
        }
    return mask;
}

static calo_poisson_params edit_of(calo_poisson_method method, const calo_image *source,
                                   const calo_image *mask, int x, int y)
{
    calo_poisson_params params = calo_poisson_defaults();
    params.method = method;
    params.source = source;
    params.mask = mask;
    params.at = (calo_numbers){2, {x, y}};
    return params;
}

static calo_image *edited(const calo_image *target, calo_poisson_params params)
{
    calo_result result;
    OK(calo_poisson(ctx, target, &params, &result));
    return keep_result(&result);
}

static calo_status refusal(const calo_image *target, calo_poisson_params params)
{
    calo_result result;
    return calo_poisson(ctx, target, &params, &result);
}

static bool selected(const calo_poisson_params *params, int x, int y)
{
    x -= (int)params->at.values[0];
    y -= (int)params->at.values[1];
    return x >= 0 && y >= 0 && x < params->mask->width && y < params->mask->height &&
           sample_at(params->mask, x, y, 0) >= 0.5;
}

static double guide_at(const calo_image *target, const calo_poisson_params *params, int x, int y,
                       int c)
{
    const calo_image *source = params->source;
    if (params->method == CALO_POISSON_FILL)
        return 0;
    if (params->method == CALO_POISSON_COLOUR)
        return params->gains.values[c] * sample_at(target, x, y, c);
    x = calo_clampi(x - (int)params->at.values[0], 0, source->width - 1);
    y = calo_clampi(y - (int)params->at.values[1], 0, source->height - 1);
    if (params->method == CALO_POISSON_MONOCHROME)
        return 0.2126 * sample_at(source, x, y, 0) + 0.7152 * sample_at(source, x, y, 1) +
               0.0722 * sample_at(source, x, y, 2);
    return sample_at(source, x, y, c);
}

/* The right side of the paper's equation 7. */
static double known_at(const calo_image *target, const calo_poisson_params *params, int x, int y,
                       int c)
{
    double sum = 0;
    for (int k = 0; k < 4; k++) {
        int i = x + neighbour_steps[k][0], j = y + neighbour_steps[k][1];
        if (i < 0 || j < 0 || i >= target->width || j >= target->height)
            continue;
        double wanted = guide_at(target, params, x, y, c) - guide_at(target, params, i, j, c);
        double own = sample_at(target, x, y, c) - sample_at(target, i, j, c);
        bool stronger = params->method == CALO_POISSON_MIXED && fabs(own) > fabs(wanted) + 1e-9;
        sum +=
            (stronger ? own : wanted) + (selected(params, i, j) ? 0 : sample_at(target, i, j, c));
    }
    return sum;
}

static calo_image *exact_edit(const calo_image *target, const calo_poisson_params *params)
{
    const int width = target->width, count = width * target->height;
    calo_image *exact = flat_picture(width, target->height, 3, target->type, 0);
    bool *inside = keep(calo_alloc(ctx, count, sizeof *inside));
    double *values = keep(calo_alloc(ctx, count, sizeof *values));
    for (int c = 0; c < 3; c++) {
        for (int p = 0; p < count; p++) {
            inside[p] = selected(params, p % width, p / width);
            values[p] = known_at(target, params, p % width, p / width, c);
        }
        direct_solve(width, target->height, inside, values);
        for (int p = 0; p < count; p++)
            set_sample(exact, p % width, p / width, c,
                       inside[p] ? values[p] : sample_at(target, p % width, p / width, c));
    }
    return exact;
}

START_TEST(clones_agree_with_a_direct_solve_wherever_they_land)
{
    const int places[][2] = {{60, 20}, {-25, -20}, {100, 45}};
    const calo_type type = _i % 2 ? CALO_U8 : CALO_U16;
    calo_image *target = texture(WIDTH, HEIGHT, 3, type, 1);
    calo_poisson_params params =
        edit_of((calo_poisson_method)(CALO_POISSON_NORMAL + _i / 3), texture(78, 52, 3, type, 2),
                blot(78, 52, 1, CALO_U8), places[_i % 3][0], places[_i % 3][1]);
    ck_assert_double_le(worst_error(edited(target, params), exact_edit(target, &params)),
                        type == CALO_U8 ? 1.01 / 255 : 1.01 * level);
}
END_TEST

START_TEST(filling_and_recolouring_agree_with_a_direct_solve)
{
    calo_image *target = texture(WIDTH, HEIGHT, 3, CALO_U16, 1);
    calo_poisson_params params = edit_of(_i ? CALO_POISSON_FILL : CALO_POISSON_COLOUR, NULL,
                                         blot(WIDTH, HEIGHT, 1, CALO_U8), 0, 0);
    ck_assert_double_le(worst_error(edited(target, params), exact_edit(target, &params)),
                        1.01 * level);
}
END_TEST

/* Each method but TILE on a region of a target. */
static calo_poisson_params any_edit(int index, const calo_image *target)
{
    const calo_poisson_method method = (calo_poisson_method)(CALO_POISSON_NORMAL + index);
    const int width = target->width, height = target->height;
    const calo_image *source =
        method <= CALO_POISSON_MONOCHROME ? texture(width, height, 1, target->type, 9) : NULL;
    return edit_of(method, source, blot(width, height, 1, CALO_U8), 0, 0);
}

enum {
    REGION_METHODS = CALO_POISSON_TILE - CALO_POISSON_NORMAL
};

START_TEST(only_the_region_changes_in_any_layout)
{
    const int sizes[][2] = {{1, 1}, {9, 1}, {1, 5}, {131, 9}};
    for (int layout = 0; layout < 12; layout++) {
        const int *size = sizes[(layout + layout / 4 + _i) % 4];
        calo_image *target =
            noise_picture(size[0], size[1], layout % 4 + 1, (calo_type)(CALO_U8 + layout / 4), 3);
        calo_poisson_params params = any_edit(_i, target);
        if (params.method == CALO_POISSON_FILL && size[0] * size[1] == 1)
            continue; /* there is nothing to fill it from */
        calo_image *out = edited(target, params);
        int wrong = 0;
        for (int p = 0; p < out->width * out->height * out->channels; p++) {
            int c = p % out->channels, x = p / out->channels % out->width;
            int y = p / out->channels / out->width;
            bool kept = c == calo_colours(out) && params.method != CALO_POISSON_FILL;
            double value = sample_at(out, x, y, c);
            wrong += selected(&params, x, y) && !kept ? !(value >= 0 && value < 10)
                                                      : value != sample_at(target, x, y, c);
        }
        ck_assert_int_eq(wrong, 0);
    }
}
END_TEST

static calo_image *scaled(const calo_image *image, double factor)
{
    calo_image *out = flat_picture(image->width, image->height, 1, CALO_F32, 0);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            set_sample(out, x, y, 0, factor * sample_at(image, x, y, 0));
    return out;
}

START_TEST(radiance_is_edited_alike_at_any_scale)
{
    calo_image *target = texture(WIDTH, HEIGHT, 1, CALO_F32, 1);
    calo_poisson_params params = any_edit(_i, target);
    calo_image *plain = edited(target, params);
    const calo_image *source = params.source;
    for (int stops = -20; stops <= 20; stops += 40) {
        params.source = source ? scaled(source, exp2(stops)) : NULL;
        calo_image *out = edited(scaled(target, exp2(stops)), params);
        ck_assert_double_le(worst_error(scaled(out, exp2(-stops)), plain), 1e-4);
    }
}
END_TEST

START_TEST(wild_samples_do_not_flood_the_region)
{
    calo_image *target = texture(WIDTH, HEIGHT, 1, CALO_F32, 1);
    set_sample(target, 30, 40, 0, INFINITY);
    set_sample(target, 56, 41, 0, INFINITY); /* in the hole */
    set_sample(target, 90, 30, 0, NAN);
    set_sample(target, 139, 0, 0, NAN);
    calo_image *out = edited(target, any_edit(_i, target));
    int wild = 0;
    for (int p = 0; p < WIDTH * HEIGHT; p++) {
        double value = sample_at(out, p % WIDTH, p / WIDTH, 0);
        ck_assert(isfinite(value));
        wild += value > 2;
    }
    ck_assert_int_le(wild, 50);
}
END_TEST

START_TEST(any_form_of_mask_gives_the_same_clone)
{
    calo_image *target = texture(WIDTH, HEIGHT, 3, CALO_U8, 1);
    calo_poisson_params params = edit_of(CALO_POISSON_AUTO, texture(60, 50, 3, CALO_U8, 2),
                                         blot(60, 50, 1, CALO_U8), 30, 10);
    calo_image *clean = edited(target, params);
    params.mask = blot(60, 50, _i % 4 + 1, (calo_type)(CALO_U8 + _i / 4));
    ck_assert_double_eq(worst_error(edited(target, params), clean), 0);
}
END_TEST

START_TEST(alpha_is_a_mask_and_what_it_hides_has_no_effect)
{
    calo_image *target = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0.4);
    calo_image *source = noise_picture(60, 50, 4, CALO_U8, 2), *mask = blot(60, 50, 1, CALO_U8);
    calo_image *expected = flat_picture(WIDTH, HEIGHT, 3, CALO_U8, 0.4);
    for (int y = 0; y < 50; y++)
        for (int x = 0; x < 60; x++) {
            bool dot = x == 12 && y == 27, seen = sample_at(mask, x, y, 0) > 0;
            set_sample(source, x, y, 3, seen);
            for (int c = 0; c < 3 && seen; c++) {
                set_sample(source, x, y, c, dot ? 1 : 0.8);
                set_sample(expected, x + 7, y + 5, c, dot ? 0.6 : 0.4);
            }
        }
    calo_image *out = edited(target, edit_of(CALO_POISSON_AUTO, source, NULL, 7, 5));
    ck_assert_double_eq(worst_error(out, expected), 0);
}
END_TEST

START_TEST(what_the_targets_alpha_hides_has_no_effect)
{
    const calo_image *rgb = texture(WIDTH, HEIGHT, 3, CALO_U16, 1);
    const calo_poisson_params params = any_edit(_i, rgb);
    const calo_image *over_black = edited(with_clear_corner(rgb, 70, 0), params);
    const calo_image *over_magenta = edited(with_clear_corner(rgb, 70, 1), params);
    ck_assert_double_eq(worst_visible_error(over_black, over_magenta), 0);
    ck_assert_double_eq(sample_at(over_magenta, 0, 0, 0), 1);
}
END_TEST

START_TEST(a_fill_beside_a_clear_corner_takes_the_visible_colour)
{
    const calo_image *grey = flat_picture(WIDTH, HEIGHT, 3, (calo_type)(CALO_U8 + _i), 0.6);
    const calo_image *out =
        edited(with_clear_corner(grey, 70, 0),
               edit_of(CALO_POISSON_FILL, NULL, blot(WIDTH, HEIGHT, 1, CALO_U8), 0, 0));
    ck_assert_double_lt(worst_visible_error(out, grey), 1e-3);
}
END_TEST

START_TEST(a_source_without_a_mask_is_cloned_whole)
{
    calo_image *target = texture(WIDTH, HEIGHT, 3, CALO_U16, 1);
    calo_poisson_params params =
        edit_of(CALO_POISSON_NORMAL, texture(40, 30, 3, CALO_U16, 2), NULL, 95, 40);
    calo_image *out = edited(target, params);
    params.mask = flat_picture(40, 30, 1, CALO_U8, 1);
    ck_assert_double_le(worst_error(out, exact_edit(target, &params)), 1.01 * level);

    calo_image *cover = texture(WIDTH, HEIGHT, 3, CALO_U16, 3);
    out = edited(target, edit_of(CALO_POISSON_NORMAL, cover, NULL, 0, 0));
    ck_assert_double_eq(worst_error(out, cover), 0);
}
END_TEST

/* Two tones, left and right of column 70, under noise. */
static calo_image *step_picture(double left, double right, double noise)
{
    calo_image *image = flat_picture(WIDTH, HEIGHT, 1, CALO_U16, 0);
    uint64_t state = 4;
    for (int p = 0; p < WIDTH * HEIGHT; p++)
        set_sample(image, p % WIDTH, p / WIDTH, 0,
                   (p % WIDTH < 70 ? left : right) * (1 + noise * (random_unit(&state) - 0.5)));
    return image;
}

static double roughness(const calo_image *image, int x)
{
    double sum = 0;
    for (int y = 1; y < HEIGHT; y++)
        sum += fabs(sample_at(image, x, y, 0) - sample_at(image, x, y - 1, 0));
    return sum / (HEIGHT - 1);
}

START_TEST(flattening_keeps_the_edge_and_loses_the_texture)
{
    calo_image *target = step_picture(0.3, 0.7, 0.05);
    calo_poisson_params params = edit_of(CALO_POISSON_FLATTEN, NULL, NULL, 0, 0);
    calo_image *out = edited(target, params);
    ck_assert_double_eq_tol(sample_at(out, 20, 30, 0), 0.3, 0.01);
    ck_assert_double_eq_tol(sample_at(out, 120, 30, 0), 0.7, 0.01);
    ck_assert_double_le(roughness(out, 120), 0.2 * roughness(target, 120));
    params.threshold = 0;
    ck_assert_double_le(worst_error(edited(target, params), target), 1.01 * level);
}
END_TEST

/* A sky that lightens down and to the right, too gently to count as an edge. */
START_TEST(flattening_keeps_broad_shading_unless_told_not_to)
{
    calo_image *sky = flat_picture(WIDTH, HEIGHT, 3, CALO_U16, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 3; c++)
                set_sample(sky, x, y, c, 0.2 + 0.003 * x + 0.002 * y * c);
    const calo_image *mask = _i ? blot(WIDTH, HEIGHT, 1, CALO_U8) : NULL;
    calo_poisson_params params = edit_of(CALO_POISSON_FLATTEN, NULL, mask, 0, 0);
    params.threshold = 10;
    ck_assert_double_le(worst_error(edited(sky, params), sky), 0.01);
    params.shading = 0;
    ck_assert_double_ge(worst_error(edited(sky, params), sky), 0.025);
}
END_TEST

START_TEST(illumination_narrows_the_range_more_than_the_texture)
{
    calo_image *target = step_picture(0.1, 0.8, 0.05);
    calo_poisson_params params = edit_of(CALO_POISSON_ILLUMINATION, NULL, NULL, 0, 0);
    calo_image *out = edited(target, params);
    double dark = sample_at(out, 20, 30, 0), light = sample_at(out, 120, 30, 0);
    ck_assert(dark > 0.15 && light < 0.55 && light > 1.5 * dark);
    ck_assert_double_ge(roughness(out, 120) / light, 0.6 * roughness(target, 120) / 0.8);
    params.beta = 0;
    ck_assert_double_le(worst_error(edited(target, params), target), 1.01 * level);
}
END_TEST

START_TEST(a_tile_meets_itself_and_keeps_its_detail)
{
    const int sizes[][2] = {{WIDTH, HEIGHT}, {1, 1}, {2, 7}, {9, 1}, {3, 3}};
    const int width = sizes[_i][0], height = sizes[_i][1];
    calo_image *target = texture(width, height, 4, CALO_U16, 1);
    calo_image *out = edited(target, edit_of(CALO_POISSON_TILE, NULL, NULL, 0, 0));
    double seam = 0, lost = 0;
    for (int p = 0; p < width * height * 4; p++) {
        int c = p % 4, x = p / 4 % width, y = p / 4 / width;
        seam = fmax(seam, fabs(sample_at(out, x, 0, c) - sample_at(out, x, height - 1, c)));
        seam = fmax(seam, fabs(sample_at(out, 0, y, c) - sample_at(out, width - 1, y, c)));
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
            continue;
        double curvature = -4 * (sample_at(out, x, y, c) - sample_at(target, x, y, c));
        for (int k = 0; k < 4; k++) {
            int i = x + neighbour_steps[k][0], j = y + neighbour_steps[k][1];
            curvature += sample_at(out, i, j, c) - sample_at(target, i, j, c);
        }
        lost = fmax(lost, fabs(curvature));
    }
    ck_assert_double_eq(seam, 0);
    ck_assert_double_le(lost, 5 * level);
}
END_TEST

START_TEST(a_small_patch_needs_little_beyond_the_copy)
{
    calo_image *target = NULL;
    OK(calo_image_new(ctx, 4000, 3000, 1, CALO_U8, &target));
    memset(target->pixels, 100, target->stride * 3000);
    calo_context_settings(ctx)->threads = 2;
    calo_context_settings(ctx)->max_memory = 2 * 4000 * 3000 + (6 << 20);
    calo_image *source = flat_picture(50, 50, 1, CALO_U8, 0.9);
    calo_image *out = edited(keep(target), edit_of(CALO_POISSON_AUTO, source, NULL, 2000, 1500));
    ck_assert_mem_eq(out->pixels, target->pixels, target->stride * 3000);
}
END_TEST

START_TEST(mistakes_are_named)
{
    calo_image *target = texture(40, 30, 3, CALO_U8, 1), *source = texture(20, 10, 3, CALO_U8, 2);
    calo_image *mask = blot(40, 30, 1, CALO_U8), *empty = flat_picture(40, 30, 1, CALO_U8, 0);
    const struct {
        calo_poisson_params params;
        calo_status status;
        const char *words;
    } cases[] = {
        {edit_of(CALO_POISSON_AUTO, source, NULL, 40, 0), CALO_BAD_INPUT, "check --at"},
        {edit_of(CALO_POISSON_AUTO, source, NULL, 0, -10), CALO_BAD_INPUT, "check --at"},
        {edit_of(CALO_POISSON_AUTO, source, mask, 0, 0), CALO_BAD_INPUT, "size of the source"},
        {edit_of(CALO_POISSON_AUTO, NULL, empty, 0, 0), CALO_BAD_INPUT, "selects nothing"},
        {edit_of(CALO_POISSON_AUTO, NULL, flat_picture(40, 30, 1, CALO_U8, 1), 0, 0),
         CALO_BAD_INPUT, "selects everything"},
        {edit_of(CALO_POISSON_AUTO, NULL, NULL, 0, 0), CALO_BAD_USAGE, "nothing to do"},
        {edit_of(CALO_POISSON_AUTO, NULL, mask, 3, 4), CALO_BAD_USAGE, "--at places a source"},
        {edit_of(CALO_POISSON_MIXED, NULL, mask, 0, 0), CALO_BAD_USAGE, "give --source"},
        {edit_of(CALO_POISSON_FLATTEN, source, NULL, 0, 0), CALO_BAD_USAGE, "leave out --source"},
        {edit_of(CALO_POISSON_TILE, NULL, mask, 0, 0), CALO_BAD_USAGE, "leave out --mask"},
    };
    for (int i = 0; i < CALO_COUNT(cases); i++)
        REFUSED(refusal(target, cases[i].params), cases[i].status, cases[i].words);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, clones_agree_with_a_direct_solve_wherever_they_land, 0, 9);
    tcase_add_loop_test(tests, filling_and_recolouring_agree_with_a_direct_solve, 0, 2);
    tcase_add_loop_test(tests, only_the_region_changes_in_any_layout, 0, REGION_METHODS);
    tcase_add_loop_test(tests, radiance_is_edited_alike_at_any_scale, 0, REGION_METHODS);
    tcase_add_loop_test(tests, wild_samples_do_not_flood_the_region, 0, REGION_METHODS);
    tcase_add_loop_test(tests, any_form_of_mask_gives_the_same_clone, 0, 12);
    tcase_add_test(tests, alpha_is_a_mask_and_what_it_hides_has_no_effect);
    tcase_add_loop_test(tests, what_the_targets_alpha_hides_has_no_effect, 0, REGION_METHODS);
    tcase_add_loop_test(tests, a_fill_beside_a_clear_corner_takes_the_visible_colour, 0, 3);
    tcase_add_test(tests, a_source_without_a_mask_is_cloned_whole);
    tcase_add_test(tests, flattening_keeps_the_edge_and_loses_the_texture);
    tcase_add_loop_test(tests, flattening_keeps_broad_shading_unless_told_not_to, 0, 2);
    tcase_add_test(tests, illumination_narrows_the_range_more_than_the_texture);
    tcase_add_loop_test(tests, a_tile_meets_itself_and_keeps_its_detail, 0, 5);
    tcase_add_test(tests, a_small_patch_needs_little_beyond_the_copy);
    tcase_add_test(tests, mistakes_are_named);
}
