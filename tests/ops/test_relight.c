#include <calotype/relight.h>

#include "ops/depths.h"

enum {
    WIDTH = 360,
    HEIGHT = 240,
};

/* Diffuse light alone. */
static calo_relight_params matt(const char *lights)
{
    calo_relight_params params = calo_relight_defaults();
    params.lights = lights;
    params.ambient = params.specular = 0;
    return params;
}

static calo_image *relit(const calo_image *image, calo_relight_params params)
{
    calo_result result;
    OK(calo_relight(ctx, image, &params, &result));
    return keep_result(&result);
}

static calo_image *white(void)
{
    return flat_picture(WIDTH, HEIGHT, 1, CALO_F32, 1);
}

/* Lambert's law for the usual light. Out of doors nothing changes. */
static calo_image *true_shading(const calo_image *normals)
{
    calo_image *shading = white();
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double right = sample_at(normals, x, y, 0), up = sample_at(normals, x, y, 1),
                         out = sample_at(normals, x, y, 2);
            if (right != 0 || up != 0 || out != 0)
                set_sample(shading, x, y, 0, fmax(0, (up - right) / 2 + out * M_SQRT1_2));
        }
    return shading;
}

/* The bookshelf, whose camera is all but level with what it looks at. The errors are
 * at book edges a pixel or two wide, and where a whole book is one 8-bit step deep. */
static const struct {
    calo_type type;
    int reduction;
    double tolerance;
} depth_forms[] = {
    {CALO_F32, 1, 0.03}, {CALO_U16, 1, 0.03}, {CALO_U8, 1, 0.11}, {CALO_U16, 3, 0.09}};

START_TEST(depth_gives_the_shading_of_the_true_normals)
{
    const scene_geometry truth = room_geometry(1, WIDTH, HEIGHT);
    const int by = depth_forms[_i].reduction;
    calo_relight_params params = matt("directional");
    params.depth.map =
        disparity_of(room_geometry(1, WIDTH / by, HEIGHT / by).depth, depth_forms[_i].type, 0.6);
    params.depth.polarity = CALO_NEAR_BRIGHT;
    params.depth.focal_length = focal_length_of(truth);
    ck_assert_double_lt(mean_error(relit(white(), params), true_shading(truth.normals)),
                        depth_forms[_i].tolerance);
}

START_TEST(eight_bits_leave_no_terraces)
{
    const double levels_across = (double[]){12, 40, 150}[_i];
    calo_image *maps[] = {flat_picture(WIDTH, HEIGHT, 1, CALO_U8, 0),
                          flat_picture(WIDTH, HEIGHT, 1, CALO_F32, 0)};
    const calo_image *results[2];
    for (int i = 0; i < 2; i++) {
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                set_sample(maps[i], x, y, 0, (60 + levels_across * (x + 0.3 * y) / WIDTH) / 255);
        calo_relight_params params = matt("directional from=180,45");
        params.depth.disparity = maps[i];
        results[i] = relit(white(), params);
    }
    ck_assert_double_lt(worst_error(results[0], results[1]), 0.05);
    ck_assert_double_lt(mean_error(results[0], results[1]), 0.015);
}

/* A ball, which fills the height. */
static calo_image *ball_normals(calo_type type, bool packed, bool green_down)
{
    calo_image *map = flat_picture(WIDTH, HEIGHT, 3, type, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double u = (x - 179.5) / 120, v = (119.5 - y) / 120, squared = 1 - u * u - v * v;
            /* Twisted, as a ball alone looks the same under both greens. */
            const double twist = 0.3 * squared,
                         n[] = {u + twist * v, v + twist * u, sqrt(fmax(squared, 0))};
            const double length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
            for (int c = 0; c < 3 && squared > 0; c++) {
                const double value = (c == 1 && green_down ? -n[c] : n[c]) / length;
                set_sample(map, x, y, c, packed ? (value + 1) / 2 : value);
            }
        }
    return map;
}

START_TEST(every_packing_of_normals_gives_one_picture)
{
    calo_relight_params params = matt("directional");
    params.normals = ball_normals(CALO_F32, false, false);
    params.green = CALO_GREEN_UP;
    const calo_image *truth = relit(white(), params);
    params.normals = ball_normals(CALO_U8 + _i % 3, true, _i >= 3);
    params.green = CALO_GREEN_AUTO;
    ck_assert_double_lt(worst_error(relit(white(), params), truth), 0.01);
}

START_TEST(the_rooms_normals_follow_lamberts_law)
{
    const scene_geometry truth = room_geometry(_i, WIDTH, HEIGHT);
    calo_relight_params params = matt("directional");
    params.normals = truth.normals;
    params.depth.map = truth.depth;
    ck_assert_double_lt(worst_error(relit(white(), params), true_shading(truth.normals)), 1e-4);
}

/* A wall that faces the eye, with a focal length of 500 pixels. */
static calo_relight_params on_a_wall(const char *lights)
{
    calo_relight_params params = matt(lights);
    params.depth.map = flat_picture(WIDTH, HEIGHT, 1, CALO_F32, 2);
    return params;
}

START_TEST(a_point_light_falls_off_with_the_square_of_distance)
{
    const calo_image *out =
        relit(white(), on_a_wall("point at=100,120 from=0,90 distance=0.2 strength=2"));
    ck_assert_double_eq_tol(sample_at(out, 100, 120, 0), 2, 1e-3);
    ck_assert_double_eq_tol(sample_at(out, 200, 120, 0), 2 * pow(M_SQRT1_2, 3), 1e-3);
}

START_TEST(a_spot_keeps_to_its_cone)
{
    const calo_image *out =
        relit(white(), on_a_wall("spot at=100,120 from=0,90 distance=0.2 cone=90 softness=0"));
    ck_assert_double_gt(sample_at(out, 197, 120, 0), 0.35);
    ck_assert_double_eq(sample_at(out, 203, 120, 0), 0);
}

START_TEST(the_highlight_is_blinn_phongs)
{
    calo_relight_params params = on_a_wall("directional from=0,80");
    params.specular = 0.1;
    params.shininess = 200;
    const calo_image *out = relit(flat_picture(WIDTH, HEIGHT, 1, CALO_F32, 0), params);
    const double tilt = 10 * M_PI / 180, peak = 0.1 * (200 + 8) / 8 * cos(tilt);
    ck_assert_double_eq_tol(sample_at(out, (int)lround(179.5 + 500 * tan(tilt)), 120, 0), peak,
                            0.01);
    ck_assert_double_eq_tol(sample_at(out, 180, 120, 0), peak * pow(cos(tilt / 2), 200), 0.02);
}

START_TEST(lights_add_up_however_they_are_typed)
{
    calo_relight_params params = on_a_wall(" Directional from = 0, 90 colour=255, 0, 0 ;\r\n"
                                           "directional from=0,30 color=#00f strength=1/2;");
    params.ambient = 0.125;
    const calo_image *out = relit(white(), params);
    const double expected[] = {1.125, 0.125, 0.375};
    for (int c = 0; c < 3; c++)
        ck_assert_double_eq_tol(sample_at(out, 50, 50, c), expected[c], 1e-4);
}

START_TEST(fog_grows_with_distance)
{
    calo_image *metres = flat_picture(WIDTH, HEIGHT, 1, CALO_F32, 2);
    paint(metres, 100, 0, 100, HEIGHT, 6);
    paint(metres, 200, 0, 100, HEIGHT, 10);
    paint(metres, 300, 0, 60, HEIGHT, INFINITY);
    calo_relight_params params = calo_relight_defaults();
    params.depth.map = metres;
    params.depth.polarity = CALO_NEAR_DARK;
    params.fog = _i ? CALO_FOG_EXPONENTIAL : CALO_FOG_LINEAR;
    params.fog_amount = 0.75;
    params.fog_colour = "black";
    const calo_image *out = relit(white(), params);
    const double expected[] = {1, _i ? 0.5 : 0.625, 0.25, 0};
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq_tol(sample_at(out, 50 + 100 * i, 9, 0), expected[i], 1e-4);
}

/* The map gives each pixel to one side of a slanting outline, and the photograph mixes the two. */
START_TEST(fog_leaves_no_stairs_on_an_outline)
{
    const double near = _i ? 0.6 : 0.05, far = 0.3, fog = 0.9;
    calo_image *photograph = white(), *metres = white(), *truth = white();
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double cover = fmin(fmax(y - 0.13 * x - 100, 0), 1);
            set_sample(photograph, x, y, 0, cover * near + (1 - cover) * far);
            set_sample(metres, x, y, 0, cover > 0.5 ? 2 : 10);
            set_sample(truth, x, y, 0, cover * near + (1 - cover) * (far * (1 - fog) + fog));
        }
    calo_relight_params params = calo_relight_defaults();
    params.depth.map = metres;
    params.depth.polarity = CALO_NEAR_DARK;
    params.fog = CALO_FOG_LINEAR;
    params.fog_amount = fog;
    params.fog_colour = "white";
    /* Fogging each pixel as one surface would be off by over 0.3. */
    ck_assert_double_lt(worst_error(relit(photograph, params), truth), 0.2);
}

START_TEST(strong_light_does_not_clip_a_display_picture)
{
    calo_image *image = flat_picture(WIDTH, HEIGHT, 1, CALO_U16, 0.8);
    set_sample(image, 9, 9, 0, 0.9);
    const calo_image *out = relit(image, on_a_wall("directional from=0,90 strength=2"));
    ck_assert_double_gt(sample_at(out, 8, 9, 0), 0.9);
    ck_assert_double_gt(sample_at(out, 9, 9, 0), sample_at(out, 8, 9, 0) + 0.01);
    ck_assert_double_lt(sample_at(out, 9, 9, 0), 1);
}

START_TEST(any_size_and_type_is_taken_and_alpha_is_kept)
{
    static const int sizes[][2] = {{1, 1}, {1, 9}, {2, 2}, {17, 1}, {257, 65}};
    const int width = sizes[_i % 5][0], height = sizes[_i % 5][1], channels = 1 + _i % 4;
    calo_relight_params params = calo_relight_defaults();
    params.depth.map = noise_picture(1 + _i, 1 + _i, 1, CALO_U8 + _i % 3, 4);
    params.normals = _i % 2 ? noise_picture(5, 5, 3, CALO_F32, 5) : NULL;
    params.lights = "spot; point; directional";
    params.fog = CALO_FOG_EXPONENTIAL;
    const calo_image *image = flat_picture(width, height, channels, CALO_U8 + _i % 3, 0.6);
    const calo_image *out = relit(image, params);
    ck_assert(isfinite(worst_error(out, image)));
    ck_assert_double_gt(sample_at(out, width - 1, height - 1, 0), 0.2);
    if (channels % 2 == 0)
        ck_assert_double_eq_tol(sample_at(out, 0, 0, channels - 1), 0.6, 1e-4);
}

START_TEST(options_without_effect_get_a_notice)
{
    calo_relight_params params = on_a_wall(NULL);
    relit(white(), params);
    ck_assert_str_eq(notices, "");
    params.fog_amount = 0.8;
    relit(white(), params);
    ck_assert_ptr_nonnull(strstr(notices, "--fog-amount does nothing without --fog"));
    params.fog = CALO_FOG_LINEAR;
    relit(white(), params);
    ck_assert_ptr_nonnull(strstr(notices, "--specular does nothing without --lights"));
}

START_TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"spott", "did you mean 'spot'"},
        {"point cone=3", "distance="},
        {"spot at=3", "2 numbers"},
        {"spot at=900,3", "outside"},
        {"point colour=mauve", "not a colour"},
        {"point spot", "';' between"},
    };
    calo_result result;
    const calo_relight_params params = on_a_wall(cases[_i][0]);
    REFUSED(calo_relight(ctx, white(), &params, &result), CALO_BAD_USAGE, cases[_i][1]);
    REFUSED(calo_relight(ctx, white(), NULL, &result), CALO_BAD_USAGE, "--normals");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, depth_gives_the_shading_of_the_true_normals, 0,
                        CALO_COUNT(depth_forms));
    tcase_add_loop_test(tests, eight_bits_leave_no_terraces, 0, 3);
    tcase_add_loop_test(tests, every_packing_of_normals_gives_one_picture, 0, 6);
    tcase_add_loop_test(tests, the_rooms_normals_follow_lamberts_law, 0, 4);
    tcase_add_test(tests, a_point_light_falls_off_with_the_square_of_distance);
    tcase_add_test(tests, a_spot_keeps_to_its_cone);
    tcase_add_test(tests, the_highlight_is_blinn_phongs);
    tcase_add_test(tests, lights_add_up_however_they_are_typed);
    tcase_add_loop_test(tests, fog_grows_with_distance, 0, 2);
    tcase_add_loop_test(tests, fog_leaves_no_stairs_on_an_outline, 0, 2);
    tcase_add_test(tests, strong_light_does_not_clip_a_display_picture);
    tcase_add_loop_test(tests, any_size_and_type_is_taken_and_alpha_is_kept, 0, 12);
    tcase_add_test(tests, options_without_effect_get_a_notice);
    tcase_add_loop_test(tests, mistakes_are_named, 0, 6);
}
