#include <calotype/shadow.h>

#include "ops/shaded.h"
#include "render.h"
#include "scene.h"

enum {
    WIDTH = 320,
    HEIGHT = 240
};

/* A round shadow whose penumbra may widen from its top to its bottom. */
typedef struct disc {
    double x, y, radius, top_sigma, bottom_sigma;
    double light[3]; /* what is left of each colour */
} disc;

static const disc usual = {160, 120, 70, 3, 3, {0.25, 0.3, 0.4}};

static double inside(disc d, int x, int y)
{
    return d.radius - hypot(x - d.x, y - d.y);
}

static calo_image *shaded(const calo_image *lit, disc d)
{
    calo_image *image = flat_picture(lit->width, lit->height, lit->channels, lit->type, 1);
    for (int y = 0; y < lit->height; y++) {
        const double down = fmin(fmax((y - d.y) / (2 * d.radius) + 0.5, 0), 1);
        const double sigma = d.top_sigma + down * (d.bottom_sigma - d.top_sigma);
        for (int x = 0; x < lit->width; x++) {
            const double cover = erfc(-inside(d, x, y) / (sigma * sqrt(2))) / 2;
            for (int c = 0; c < calo_colours(lit); c++)
                set_light(image, x, y, c, light_at(lit, x, y, c) * (1 - cover * (1 - d.light[c])));
        }
    }
    return image;
}

/* Adds a disc to a mask, by an unsteady hand. */
static calo_image *draw(calo_image *mask, disc d, double error)
{
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++)
            if (inside(d, x, y) + error * sin(5 * atan2(y - d.y, x - d.x)) > 0)
                set_sample(mask, x, y, 0, 1);
    return mask;
}

static calo_image *mask_of(const calo_image *image, disc d, double error)
{
    return draw(flat_picture(image->width, image->height, 1, CALO_U8, 0), d, error);
}

/* Slanting stripes of three grainy materials. */
static calo_image *ground(int width, int height, int channels, calo_type type)
{
    static const double materials[3][3] = {{0.5, 0.45, 0.4}, {0.1, 0.25, 0.08}, {0.3, 0.12, 0.1}};
    calo_image *image = flat_picture(width, height, channels, type, 1);
    uint64_t seed = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const double grain = exp2(0.2 * random_unit(&seed));
            for (int c = 0; c < calo_colours(image); c++)
                set_light(image, x, y, c, grain * materials[(x + y / 3) * 5 / (width + 1) % 3][c]);
        }
    return image;
}

static calo_image *edited(const calo_image *image, calo_shadow_params params)
{
    calo_result result;
    OK(calo_shadow(ctx, image, &params, &result));
    return keep_result(&result);
}

static calo_image *removed(const calo_image *image, const calo_image *mask)
{
    return edited(image, (calo_shadow_params){mask, CALO_AUTO});
}

/* The root mean square difference, in stops. */
static double stops_apart(const calo_image *a, const calo_image *b)
{
    double sum = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            for (int c = 0; c < calo_colours(a); c++)
                sum += pow(log2(light_at(a, x, y, c) / light_at(b, x, y, c)), 2);
    return sqrt(sum / a->width / a->height / calo_colours(a));
}

static const disc shadows[] = {
    {160, 120, 70, 3, 3, {0.25, 0.3, 0.4}},
    {160, 120, 70, 0.7, 0.7, {0.5, 0.5, 0.5}}, /* hard */
    {160, 120, 75, 1.5, 10, {0.4, 0.3, 0.2}},  /* of varying softness, and warm */
    {290, 200, 130, 4, 4, {0.15, 0.2, 0.3}},   /* off two sides of the frame */
};

START_TEST(a_shadow_is_removed_from_a_rough_mask)
{
    const calo_image *lit = ground(WIDTH, HEIGHT, 3, CALO_U16), *dark = shaded(lit, shadows[_i]);
    ck_assert_double_lt(stops_apart(removed(dark, mask_of(lit, shadows[_i], 5)), lit),
                        0.06 * stops_apart(dark, lit));
}
END_TEST

START_TEST(each_shadow_has_its_own_depth)
{
    const disc deep = {80, 120, 55, 2, 2, {0.15, 0.2, 0.3}},
               pale = {230, 120, 55, 4, 4, {0.65, 0.6, 0.55}};
    const calo_image *lit = ground(WIDTH, HEIGHT, 3, CALO_U8);
    const calo_image *mask = draw(mask_of(lit, deep, 3), pale, 3);
    ck_assert_double_lt(stops_apart(removed(shaded(shaded(lit, deep), pale), mask), lit), 0.05);
}
END_TEST

START_TEST(a_large_picture_takes_a_small_mask)
{
    const disc large = {600, 420, 380, 3, 3, {0.3}}, small = {149.6, 104.6, 95};
    const calo_image *lit = ground(1204, 840, 1, CALO_U8);
    const calo_image *mask = draw(flat_picture(301, 210, 1, CALO_U8, 0), small, 2);
    ck_assert_double_lt(stops_apart(removed(shaded(lit, large), mask), lit), 0.04);
}
END_TEST

START_TEST(far_pixels_and_alpha_keep_their_values)
{
    const calo_type types[] = {CALO_U8, CALO_U16, CALO_F32};
    const calo_image *lit = ground(WIDTH, HEIGHT, 2 + _i, types[_i]), *dark = shaded(lit, usual);
    const calo_image *result = removed(dark, mask_of(lit, usual, 3));
    int changed = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < lit->channels; c++)
                if (inside(usual, x, y) < -25 || c == calo_colours(lit))
                    changed += sample_at(result, x, y, c) != sample_at(dark, x, y, c);
    ck_assert_int_eq(changed, 0);
    ck_assert_double_lt(stops_apart(result, lit), 0.05);
}
END_TEST

START_TEST(amount_scales_the_shadows_stops)
{
    const double amount = _i ? 0.5 : -1;
    const calo_image *lit = ground(WIDTH, HEIGHT, 3, CALO_F32), *dark = shaded(lit, usual);
    const calo_image *result = edited(dark, (calo_shadow_params){mask_of(lit, usual, 3), amount});
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(log2(light_at(result, 160, 120, c) / light_at(lit, 160, 120, c)),
                                (1 - amount) * log2(usual.light[c]), 0.05);
}
END_TEST

START_TEST(softening_widens_the_penumbra_and_keeps_the_shadow)
{
    const calo_image *lit = ground(WIDTH, HEIGHT, 3, CALO_U16);
    disc soft = usual;
    soft.top_sigma = soft.bottom_sigma = 5;
    const calo_shadow_params params = {mask_of(lit, usual, 3), CALO_AUTO, .soften = 4};
    const calo_image *dark = shaded(lit, usual), *wanted = shaded(lit, soft);
    ck_assert_double_lt(stops_apart(edited(dark, params), wanted), 0.4 * stops_apart(dark, wanted));
}
END_TEST

/* How far a grey picture is from another at its worst, in stops. */
static double worst_stops(const calo_image *a, const calo_image *b)
{
    double worst = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            worst = fmax(worst, fabs(log2(light_at(a, x, y, 0) / light_at(b, x, y, 0))));
    return worst;
}

/* The cover of a rectangle, which a Gaussian blurs along each side apart. It is turned a little. */
static double box_cover(int x, int y, const double box[4], double sigma)
{
    const double u = 0.96 * x + 0.28 * y, v = 0.96 * y - 0.28 * x, scale = 1 / (sigma * sqrt(2));
    return (erf((u - box[0]) * scale) - erf((u - box[1]) * scale)) *
           (erf((v - box[2]) * scale) - erf((v - box[3]) * scale)) / 4;
}

/* An L has five corners and a notch. The mask is three pixels off, and rounds them all. */
START_TEST(corners_leave_no_specks)
{
    const double sigma = (double[]){0.8, 2, 5}[_i];
    const double upright[] = {120, 190, -10, 90}, foot[] = {120, 280, 90, 150};
    calo_image *lit = flat_picture(WIDTH, HEIGHT, 1, CALO_U16, 0);
    calo_image *dark = flat_picture(WIDTH, HEIGHT, 1, CALO_U16, 0);
    calo_image *mask = flat_picture(WIDTH, HEIGHT, 1, CALO_U8, 0);
    uint64_t seed = 1;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH, y = i / WIDTH;
        const double cover = box_cover(x, y, upright, sigma) + box_cover(x, y, foot, sigma);
        set_light(lit, x, y, 0, 0.4 * exp2(0.1 * random_unit(&seed)));
        set_light(dark, x, y, 0, light_at(lit, x, y, 0) * (1 - 0.7 * cover));
        set_sample(mask, x, y, 0, box_cover(x + 3, y, upright, 4) + box_cover(x + 3, y, foot, 4));
    }
    ck_assert_double_lt(worst_stops(removed(dark, mask), lit), 0.3);
}
END_TEST

/* Floorboards in the sun, and perhaps a slab above and behind the camera. */
static calo_image *rendered_floor(bool slab)
{
    scene_room *room = keep(calo_alloc_zeroed(ctx, 1, sizeof *room));
    room->solids[room->solid_count++] =
        (scene_solid){{-9, -1, -9},
                      {9, 0, 9},
                      .shape = SHAPE_BOX,
                      .material = {{0.5f, 0.3f, 0.2f}, texture_boards}};
    if (slab)
        room->solids[room->solid_count++] =
            (scene_solid){{0.6f, 3, -0.3f}, {1.4f, 3.02f, 0.4f}, .shape = SHAPE_BOX};
    room->to_sun = vec3_unit((vec3){1, 3, 0});
    room->sunlight = (vec3){1.1f, 1, 0.8f};
    room->ambient = (vec3){0.25f, 0.3f, 0.4f};
    room->eye = (vec3){0.3f, 1.6f, -1.2f};
    room->half_view = 0.5f;
    calo_image *image = flat_picture(WIDTH, HEIGHT, 3, CALO_F32, 0);
    OK(CALO_DISPATCH(scene_render)(ctx, room, SCENE_FINE, image));
    return image;
}

START_TEST(a_rendered_shadow_is_removed)
{
    const calo_image *lit = rendered_floor(false), *dark = rendered_floor(true);
    calo_image *mask = flat_picture(WIDTH, HEIGHT, 1, CALO_U8, 0);
    for (int y = 2; y < HEIGHT; y++)
        for (int x = 4; x < WIDTH; x++)
            set_sample(mask, x - 4, y - 2, 0, light_at(dark, x, y, 1) < light_at(lit, x, y, 1) / 2);
    ck_assert_double_gt(stops_apart(dark, lit), 0.4);
    ck_assert_double_lt(stops_apart(removed(dark, mask), lit), 0.1 * stops_apart(dark, lit));
}
END_TEST

START_TEST(a_mask_that_marks_no_shadow_changes_nothing)
{
    const calo_image *dark = shaded(ground(WIDTH, HEIGHT, 3, CALO_U8), usual);
    const char *reasons[] = {"empty", "no border", "no darker"};
    calo_image *mask = flat_picture(WIDTH, HEIGHT, 1, CALO_U8, _i == 1);
    for (int y = 0; _i == 2 && y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            set_sample(mask, x, y, 0, inside(usual, x, y) < 0);
    ck_assert_double_eq(worst_error(removed(dark, mask), dark), 0);
    ck_assert_ptr_nonnull(strstr(notices, reasons[_i]));
}
END_TEST

/* Cream paper with blue writing, a grey box and a red one. */
static calo_image *page(void)
{
    static const double inks[][3] = {
        {0.8, 0.76, 0.66}, {0.03, 0.04, 0.2}, {0.55, 0.52, 0.45}, {0.6, 0.1, 0.08}};
    calo_image *image = flat_picture(WIDTH, HEIGHT, 3, CALO_U16, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            int ink = x > 15 && x < 305 && y % 20 > 11 && x % 7 < 2;
            if (y > 25 && y < 85 && x % 160 > 30 && x % 160 < 120)
                ink = 2 + x / 160;
            for (int c = 0; c < 3; c++)
                set_light(image, x, y, c, inks[ink][c]);
        }
    return image;
}

START_TEST(a_page_is_lit_evenly_and_keeps_its_print)
{
    const disc falloff = {400, 120, 200, 70, 70, {0.5, 0.5, 0.55}};
    const disc hand = {200, 260, 130, 5, 5, {0.3, 0.33, 0.4}};
    const calo_image *even = page(), *uneven = shaded(shaded(even, falloff), hand);
    ck_assert_double_lt(stops_apart(removed(uneven, NULL), even), 0.04);
}
END_TEST

/* Beyond a sharp edge lies more of the page if it is written on, and else a desk with a scratch. */
START_TEST(only_a_written_region_joins_the_page)
{
    const bool written = _i;
    calo_image *image = page();
    for (int y = 160; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double desk = y == 200 ? 0.05 : 0.7;
            for (int c = 0; c < 3; c++)
                set_light(image, x, y, c, 0.4 * (written ? light_at(image, x, y, c) : desk));
        }
    ck_assert_double_eq_tol(light_at(removed(image, NULL), 5, 220, 0), written ? 0.8 : 0.28, 0.01);
}
END_TEST

START_TEST(whitening_makes_the_paper_white)
{
    const calo_image *result = edited(page(), (calo_shadow_params){.amount = 1, .whiten = true});
    for (int c = 0; c < 3; c++)
        ck_assert_double_gt(sample_at(result, 5, 5, c), 0.995);
    ck_assert_double_eq_tol(light_at(result, 240, 55, 1), 0.1 / 0.76, 0.005);
}
END_TEST

START_TEST(refuses_what_it_cannot_do)
{
    const calo_image *image = flat_picture(40, 30, 3, CALO_U8, 0.5);
    calo_shadow_params params = calo_shadow_defaults();
    calo_result result;
    params.soften = 3;
    REFUSED(calo_shadow(ctx, image, &params, &result), CALO_BAD_USAGE, "give --mask");
    params.mask = flat_picture(30, 40, 1, CALO_U8, 0);
    REFUSED(calo_shadow(ctx, image, &params, &result), CALO_BAD_INPUT, "proportions");
    params.amount = 1;
    REFUSED(calo_shadow(ctx, image, &params, &result), CALO_BAD_USAGE, "no shadow to soften");
    params = (calo_shadow_params){image, .whiten = true};
    REFUSED(calo_shadow(ctx, image, &params, &result), CALO_BAD_USAGE, "whole page");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_shadow_is_removed_from_a_rough_mask, 0, CALO_COUNT(shadows));
    tcase_add_test(tests, each_shadow_has_its_own_depth);
    tcase_add_test(tests, a_large_picture_takes_a_small_mask);
    tcase_add_loop_test(tests, far_pixels_and_alpha_keep_their_values, 0, 3);
    tcase_add_loop_test(tests, amount_scales_the_shadows_stops, 0, 2);
    tcase_add_test(tests, softening_widens_the_penumbra_and_keeps_the_shadow);
    tcase_add_loop_test(tests, corners_leave_no_specks, 0, 3);
    tcase_add_test(tests, a_rendered_shadow_is_removed);
    tcase_add_loop_test(tests, a_mask_that_marks_no_shadow_changes_nothing, 0, 3);
    tcase_add_test(tests, a_page_is_lit_evenly_and_keeps_its_print);
    tcase_add_loop_test(tests, only_a_written_region_joins_the_page, 0, 2);
    tcase_add_test(tests, whitening_makes_the_paper_white);
    tcase_add_test(tests, refuses_what_it_cannot_do);
}
