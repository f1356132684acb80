/* superres --burst and denoise --burst, on a scene of waves whose mean over any pixel is known. */
#include <calotype/denoise.h>
#include <calotype/superres.h>

#include "core/plane.h"
#include "support/terrain.h"

enum {
    WIDTH = 144, /* more than one tile */
    HEIGHT = 64,
    WAVES = 24,
    FRAMES = 9,
};

/* Lengths are in the frames' pixels. Zero is a still scene without noise. */
typedef struct shot {
    double dx, dy, turn;
    double parallax; /* a further shift of the picture's middle */
    double softness; /* a Gaussian's sigma */
    double dimming, noise;
    double ball; /* if not 0: how far across a dark ball is */
    int seed;
} shot;

typedef struct wave {
    double u, v, phase, amplitude;
} wave;

/* The finest are half as fine again as one frame can show. */
static void make_waves(double pixel, double softness, wave *waves)
{
    uint64_t state = 7;
    for (int k = 0; k < WAVES; k++) {
        const double cycles = 0.75 * pow(0.86, k), angle = 2.4 * k;
        const double u = 2 * M_PI * cycles * cos(angle), v = 2 * M_PI * cycles * sin(angle) + 1e-9;
        const double area = sin(u * pixel / 2) * sin(v * pixel / 2) * 4 / (u * v * pixel * pixel);
        const double lens = exp(-(u * u + v * v) * softness * softness / 2);
        waves[k] = (wave){u, v, 2 * M_PI * random_unit(&state), 0.025 * area * lens};
    }
}

static double scene_at(const wave *waves, const shot *s, double x, double y)
{
    if (s->ball && hypot(x - s->ball, y - HEIGHT / 2.0) < 9)
        return 0.1;
    const double near = s->parallax * exp(-pow((x - WIDTH / 2.0) / 30, 2));
    const double across = x + s->dx + s->turn * y + near, down = y + s->dy - s->turn * x;
    double value = 0.5;
    for (const wave *w = waves; w < waves + WAVES; w++)
        value += w->amplitude * cosf((float)(w->u * across + w->v * down + w->phase));
    return value;
}

static calo_image *photograph(shot s, double scale, int channels)
{
    wave waves[WAVES];
    make_waves(1 / scale, s.softness, waves);
    calo_image *image =
        flat_picture((int)(WIDTH * scale), (int)(HEIGHT * scale), channels, CALO_U16, 1);
    uint64_t state = 1 + s.seed;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            const double value = scene_at(waves, &s, (x + 0.5) / scale, (y + 0.5) / scale);
            for (int c = 0; c < calo_colours(image); c++)
                set_sample(image, x, y, c,
                           (value - 0.03 * c) * (1 - s.dimming) + s.noise * random_normal(&state));
        }
    return image;
}

/* Frame `index` of a hand-held burst. The first is still. */
static shot shaken(int index, double noise)
{
    const int column = index % 3, row = index / 3;
    return (shot){column * 1.35, row * -1.3, 0.002 * sin(index), .noise = noise, .seed = index};
}

typedef struct burst {
    const calo_image *frames[FRAMES];
} burst;

static burst hand_held(double noise, int channels)
{
    burst made;
    for (int i = 0; i < FRAMES; i++)
        made.frames[i] = photograph(shaken(i, noise), 1, channels);
    return made;
}

static calo_image *resolved_with(const calo_image *const *frames, int count, double scale,
                                 double blur)
{
    calo_superres_params params = calo_superres_defaults();
    params.scale = scale;
    params.blur = blur;
    calo_result result;
    OK(calo_superres_burst(ctx, (calo_frames){frames, count}, &params, &result));
    return keep_result(&result);
}

static calo_image *resolved(const burst *all)
{
    return resolved_with(all->frames, FRAMES, 2, 0);
}

static calo_image *denoised(const calo_image *const *frames, int count, double strength)
{
    calo_denoise_params params = calo_denoise_defaults();
    params.method = CALO_DENOISE_DCT;
    params.strength = strength;
    calo_result result;
    OK(calo_denoise_burst(ctx, (calo_frames){frames, count}, &params, &result));
    return keep_result(&result);
}

/* Over a part of the frames. */
static double error_in(calo_rect part, const calo_image *a, const calo_image *b)
{
    const double scale = (double)a->width / WIDTH;
    double sum = 0, count = 0;
    for (int y = (int)(part.y * scale); y < (part.y + part.height) * scale; y++)
        for (int x = (int)(part.x * scale); x < (part.x + part.width) * scale; x++)
            for (int c = 0; c < calo_colours(a); c++, count++)
                sum += pow(sample_at(a, x, y, c) - sample_at(b, x, y, c), 2);
    return sqrt(sum / count);
}

/* Over the part that every frame covers. */
static double error_of(const calo_image *a, const calo_image *b)
{
    return error_in((calo_rect){6, 6, WIDTH - 12, HEIGHT - 12}, a, b);
}

static const double little_noise = 0.004, much_noise = 0.05;

START_TEST(a_burst_shows_detail_that_no_frame_does)
{
    const double scale = (double[]){2, 2, 1.5, 3, 4, 5}[_i];
    const double gain = scale == 2 ? 3 : 2;
    const int channels = _i == 0 ? 3 : 1;
    const burst all = hand_held(little_noise, channels);
    const calo_image *truth = photograph((shot){0}, scale, channels);
    ck_assert_double_lt(error_of(resolved_with(all.frames, FRAMES, scale, 0), truth),
                        error_of(resolved_with(all.frames, 1, scale, 0), truth) / gain);
}

START_TEST(faults_of_real_bursts_cost_little)
{
    const calo_image *truth = photograph((shot){0}, 2, 1);
    burst all = hand_held(little_noise, 1);
    const double ideal = error_of(resolved(&all), truth);
    for (int i = 1; i < FRAMES; i++) {
        shot s = shaken(i, little_noise);
        s.parallax = _i == 0 ? 0.4 * (i - 4) : 0;
        s.dimming = _i == 1 ? 0.03 * (i - 3) : 0;
        s.softness = _i == 2 && i == 4 ? 0.7 : 0;
        all.frames[i] = photograph(s, 1, 1);
    }
    ck_assert_double_lt(error_of(resolved(&all), truth), 1.5 * ideal);
}

START_TEST(a_known_softness_is_undone)
{
    burst all;
    for (int i = 0; i < FRAMES; i++) {
        shot s = shaken(i, little_noise / 4);
        s.softness = 0.35;
        all.frames[i] = photograph(s, 1, 1);
    }
    const calo_image *truth = photograph((shot){0}, 2, 1);
    ck_assert_double_lt(error_of(resolved_with(all.frames, FRAMES, 2, 0.35), truth),
                        0.8 * error_of(resolved(&all), truth));
}

/* Tiles meet at column 112 of the frames, and elsewhere once the frames are cropped. */
START_TEST(tiles_leave_no_seam)
{
    const calo_image *frame = photograph(shaken(0, little_noise), 1, 1);
    calo_image *cropped;
    OK(calo_image_wrap(ctx, WIDTH - 64, HEIGHT, 1, CALO_U16, (uint16_t *)frame->pixels + 64,
                       frame->stride, &cropped));
    keep(cropped);
    const calo_image *whole = resolved_with((const calo_image *[]){frame, frame}, 2, 2, 0.5 * _i);
    const calo_image *part =
        resolved_with((const calo_image *[]){cropped, cropped}, 2, 2, 0.5 * _i);
    double worst = 0;
    for (int y = 0; y < 2 * HEIGHT; y++)
        for (int x = 2 * 100; x < 2 * 124; x++)
            worst = fmax(worst, fabs(sample_at(whole, x, y, 0) - sample_at(part, x - 128, y, 0)));
    ck_assert_double_lt(worst, 0.25 / 255);
}

static burst with_a_ball(double noise)
{
    burst made;
    for (int i = 0; i < FRAMES; i++) {
        shot s = shaken(i, noise);
        s.ball = 20 + 13 * i;
        made.frames[i] = photograph(s, 1, 1);
    }
    return made;
}

static const calo_rect ball_in_first = {15, 27, 10, 10}, path_of_ball = {50, 24, 80, 16};

START_TEST(a_moving_thing_leaves_no_ghost_in_the_detail)
{
    const burst all = with_a_ball(little_noise);
    const calo_image *truth = photograph((shot){.ball = 20}, 2, 1), *large = resolved(&all);
    ck_assert_double_lt(error_in(ball_in_first, large, truth), 2 * little_noise);
    ck_assert_double_lt(error_in(path_of_ball, large, truth),
                        error_in(path_of_ball, resolved_with(all.frames, 1, 2, 0), truth) / 2);
}

/* Soft, so that the frames do not differ by their aliasing. */
static calo_image *noisy_frame(int index, double noise, bool ball)
{
    shot s = shaken(index, noise);
    s.softness = 0.7;
    s.ball = ball ? 20 + 13 * index : 0;
    return photograph(s, 1, 3);
}

START_TEST(nine_frames_leave_a_third_of_the_noise_and_the_method_less)
{
    burst all;
    for (int i = 0; i < FRAMES; i++)
        all.frames[i] = noisy_frame(i, much_noise, false);
    const calo_image *truth = noisy_frame(0, 0, false);
    const double averaged = error_of(denoised(all.frames, FRAMES, 0), truth);
    ck_assert_double_lt(averaged, much_noise / 3);
    ck_assert_double_lt(error_of(denoised(all.frames, FRAMES, 1), truth), 0.6 * averaged);
}

START_TEST(a_moving_thing_leaves_neither_a_ghost_nor_noise)
{
    burst all;
    for (int i = 0; i < FRAMES; i++)
        all.frames[i] = noisy_frame(i, much_noise, true);
    const calo_image *truth = noisy_frame(0, 0, true), *clean = denoised(all.frames, FRAMES, 1);
    ck_assert_double_lt(error_in(ball_in_first, clean, truth), much_noise / 3);
    ck_assert_double_lt(error_in(path_of_ball, clean, truth), much_noise / 3);
}

START_TEST(noise_that_all_frames_share_is_still_removed)
{
    const calo_image *frame = noisy_frame(0, much_noise, false);
    const calo_image *clean = denoised((const calo_image *[]){frame, frame, frame}, 3, 1);
    ck_assert_double_lt(error_of(clean, noisy_frame(0, 0, false)), much_noise / 2);
}

START_TEST(no_strength_gives_the_average_whatever_the_method)
{
    const calo_image *frames[] = {noisy_frame(0, much_noise, false),
                                  noisy_frame(1, much_noise, false)};
    calo_denoise_params params = calo_denoise_defaults();
    params.method = _i ? CALO_DENOISE_MEDIAN : CALO_DENOISE_GAUSSIAN;
    params.radius = 2;
    params.strength = 0;
    calo_result result;
    OK(calo_denoise_burst(ctx, (calo_frames){frames, 2}, &params, &result));
    ck_assert_double_eq(worst_error(keep_result(&result), denoised(frames, 2, 0)), 0);
}

START_TEST(flat_frames_of_every_form_stay_flat)
{
    const int channels = 1 + _i % 4, width = _i % 5 ? 19 : 1, height = _i % 2 ? 1 : 3;
    const calo_type type = CALO_U8 + _i % 3;
    const double level = _i == 6 || _i == 8 ? 0 : 0.6;
    const calo_image *flat = flat_picture(width, height, channels, type, level);
    const calo_image *frames[] = {flat, flat, flat};
    ck_assert_double_lt(worst_error(denoised(frames, 3, 1), flat), 1e-3);
    ck_assert_double_lt(worst_error(resolved_with(frames, 3, 3, 0),
                                    flat_picture(3 * width, 3 * height, channels, type, level)),
                        1e-3);
}

START_TEST(hidden_colours_stay_hidden)
{
    calo_image *cut_out = flat_picture(24, 4, 2, CALO_U16, 1);
    for (int i = 0; i < 12 * 4; i++) {
        set_sample(cut_out, i % 12, i / 12, 0, 0.3);
        set_sample(cut_out, 12 + i % 12, i / 12, 1, 0);
    }
    const calo_image *large = resolved_with((const calo_image *[]){cut_out, cut_out}, 2, 2, 0);
    for (int x = 0; x <= 24; x++)
        ck_assert_double_eq_tol(sample_at(large, x, 4, 0), 0.3, 0.02);
    ck_assert_double_eq(sample_at(large, 30, 4, 1), 0);
}

static calo_image *as_radiance(const calo_image *image, double light)
{
    calo_image *radiance = flat_picture(image->width, image->height, 1, CALO_F32, 0);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            set_sample(radiance, x, y, 0, light * pow(sample_at(image, x, y, 0), 2.2));
    return radiance;
}

START_TEST(radiance_works_at_any_scale_and_wild_samples_stay_local)
{
    const double light = _i ? 1e4 : 1e-3;
    const burst plain = hand_held(little_noise, 1);
    burst all;
    for (int i = 0; i < FRAMES; i++) {
        calo_image *frame = as_radiance(plain.frames[i], light);
        set_sample(frame, 8 + i, 8, 0, (double[]){INFINITY, NAN, -INFINITY}[i % 3]);
        all.frames[i] = frame;
    }
    const calo_image *large = resolved(&all), *wanted = as_radiance(resolved(&plain), light);
    ck_assert_double_lt(error_in((calo_rect){50, 6, 88, 52}, large, wanted), 0.003 * light);
    ck_assert(isfinite(worst_error(large, wanted)));
}

START_TEST(another_scene_is_left_out)
{
    const calo_image *frames[] = {terrain_frame((terrain_view){0}),
                                  terrain_frame((terrain_view){.scene = 1})};
    ck_assert_double_eq(worst_error(denoised(frames, 2, 1), denoised(frames, 1, 1)), 0);
    ck_assert_ptr_nonnull(strstr(notices, "frame 2"));
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_burst_shows_detail_that_no_frame_does, 0, 6);
    tcase_add_loop_test(tests, faults_of_real_bursts_cost_little, 0, 3);
    tcase_add_test(tests, a_known_softness_is_undone);
    tcase_add_loop_test(tests, tiles_leave_no_seam, 0, 3);
    tcase_add_test(tests, a_moving_thing_leaves_no_ghost_in_the_detail);
    tcase_add_test(tests, nine_frames_leave_a_third_of_the_noise_and_the_method_less);
    tcase_add_test(tests, a_moving_thing_leaves_neither_a_ghost_nor_noise);
    tcase_add_test(tests, noise_that_all_frames_share_is_still_removed);
    tcase_add_loop_test(tests, no_strength_gives_the_average_whatever_the_method, 0, 2);
    tcase_add_loop_test(tests, flat_frames_of_every_form_stay_flat, 0, 12);
    tcase_add_test(tests, hidden_colours_stay_hidden);
    tcase_add_loop_test(tests, radiance_works_at_any_scale_and_wild_samples_stay_local, 0, 2);
    tcase_add_test(tests, another_scene_is_left_out);
}
