#include "math/direct_solve.h"
#include "math/multigrid.h"
#include "support/planes.h"

typedef enum shape {
    DISC,
    RING,
    DIAGONAL,
    SPECKS,
    SIEVE,
    HALF_NOISE,
    ONE_PIN,
    WALLS,
    CORNER,
    SHAPE_COUNT,
    WHOLE,
} shape;

static bool inside(shape kind, int x, int y, int width, int height, uint64_t *state)
{
    double radius = hypot((x + 0.5) / width - 0.5, (y + 0.5) / height - 0.5);
    switch (kind) {
    case DISC:
        return radius < 0.45;
    case RING:
        return radius > 0.4 && radius < 0.45;
    case DIAGONAL:
        return x == y || x == y + 1;
    case SPECKS:
        return random_unit(state) < 0.02;
    case SIEVE:
        return random_unit(state) > 0.002 && x + y > 0;
    case HALF_NOISE:
        return random_unit(state) < 0.6 && x + y > 0;
    case ONE_PIN:
        return x != width / 3 || y != height / 4;
    case WALLS:
        return x % 37 != 0 || (x > 0 && y < 5);
    case CORNER:
        return x + y > (width + height) / 2;
    default:
        return true;
    }
}

static calo_domain domain_of(shape kind, int width, int height)
{
    calo_image *mask = flat_picture(width, height, 1, CALO_U8, 0);
    uint64_t state = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            set_sample(mask, x, y, 0, inside(kind, x, y, width, height, &state) ? 0.502 : 0.498);
    return (calo_domain){width, height, mask};
}

static bool is_free(calo_domain domain, int x, int y)
{
    x -= domain.x;
    y -= domain.y;
    return !domain.mask || (x >= 0 && y >= 0 && x < domain.mask->width && y < domain.mask->height &&
                            sample_at(domain.mask, x, y, 0) >= 0.5);
}

static calo_multigrid *solver_for(calo_domain domain)
{
    calo_multigrid *solver = NULL;
    OK(CALO_DISPATCH(calo_multigrid_new)(ctx, domain, &solver));
    return keep(solver);
}

/* Slopes, waves, steps and noise, in multiples of 2^-12 so that its differences are exact. */
static calo_plane landscape(calo_domain domain, uint64_t seed)
{
    calo_plane u = unset_plane(domain.width, domain.height);
    for (int y = 0; y < u.height; y++)
        for (int x = 0; x < u.width; x++) {
            double value = 0.4 + 0.3 * x / u.width + 0.2 * sin(9.0 * y / u.height) +
                           0.1 * ((x / 50 + y / 70) % 2) + 0.02 * random_unit(&seed);
            calo_row(u, y)[x] = is_free(domain, x, y) ? (float)(round(value * 4096) / 4096) : 0;
        }
    return u;
}

static calo_plane left_side(calo_domain domain, calo_plane u)
{
    calo_plane b = unset_plane(domain.width, domain.height);
    for (int y = 0; y < u.height; y++)
        for (int x = 0; x < u.width; x++) {
            float sum = 0;
            for (int k = 0; k < 4; k++) {
                int i = calo_clampi(x + neighbour_steps[k][0], 0, u.width - 1);
                int j = calo_clampi(y + neighbour_steps[k][1], 0, u.height - 1);
                sum += calo_row(u, y)[x] - calo_row(u, j)[i];
            }
            calo_row(b, y)[x] = sum;
        }
    return b;
}

static double mean_of(calo_plane plane)
{
    double sum = 0;
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            sum += calo_row(plane, y)[x];
    return sum / plane.width / plane.height;
}

static double worst_difference(calo_plane a, calo_plane b, double offset)
{
    double worst = 0;
    for (int y = 0; y < a.height; y++)
        for (int x = 0; x < a.width; x++)
            worst = worse(worst, calo_row(a, y)[x] - offset - calo_row(b, y)[x]);
    return worst;
}

static calo_plane solved(calo_multigrid *solver, calo_plane b, float tolerance)
{
    OK(CALO_DISPATCH(calo_multigrid_solve)(ctx, solver, b, b, tolerance));
    return b;
}

static void compare_with_direct_solve(calo_domain domain)
{
    const int width = domain.width, count = width * domain.height;
    bool *free = keep(calo_alloc(ctx, count, sizeof *free));
    double *exact = keep(calo_alloc(ctx, count, sizeof *exact)), size = 1e-3;
    calo_plane b = unset_plane(domain.width, domain.height),
               truth = unset_plane(domain.width, domain.height);
    uint64_t state = 2;
    for (int p = 0; p < count; p++) {
        free[p] = is_free(domain, p % width, p / width);
        exact[p] = calo_row(b, p / width)[p % width] = (float)(random_normal(&state) + 0.1);
    }
    direct_solve(width, domain.height, free, exact);
    for (int p = 0; p < count; p++) {
        calo_row(truth, p / width)[p % width] = (float)exact[p];
        size = fmax(size, fabs(exact[p]));
    }
    const float tolerance = (float)(4e-6 * size);
    ck_assert_double_le(worst_difference(truth, solved(solver_for(domain), b, tolerance), 0),
                        2 * tolerance);
}

START_TEST(any_shape_agrees_with_a_direct_solve)
{
    const int sizes[][2] = {{131, 67}, {33, 130}, {1, 70}, {150, 1}, {2, 3}};
    for (int i = 0; i < CALO_COUNT(sizes); i++)
        if (_i != DISC || sizes[i][0] > 2)
            compare_with_direct_solve(domain_of((shape)_i, sizes[i][0], sizes[i][1]));
}
END_TEST

START_TEST(a_mask_may_overhang_or_miss_the_picture)
{
    const int places[][2] = {{-20, -13}, {110, 50}, {45, 30}, {500, 0}, {-9000, -9000}};
    calo_domain disc = domain_of(DISC, 50, 40);
    compare_with_direct_solve((calo_domain){140, 70, disc.mask, places[_i][0], places[_i][1]});
}
END_TEST

START_TEST(a_whole_picture_is_recovered_but_for_its_mean)
{
    const int sizes[][2] = {{1, 1}, {2, 1}, {1, 300}, {513, 3}, {17, 17}, {256, 128}, {641, 513}};
    calo_domain domain = {sizes[_i][0], sizes[_i][1]};
    calo_plane truth = landscape(domain, 3), b = left_side(domain, truth);
    for (int y = 0; y < b.height; y++)
        for (int x = 0; x < b.width; x++)
            calo_row(b, y)[x] += 0.125f; /* which no solution could meet */
    calo_multigrid *solver = solver_for(domain);
    ck_assert_double_le(worst_difference(truth, solved(solver, b, 1e-5f), mean_of(truth)), 2e-5);
    ck_assert_int_le(CALO_DISPATCH(calo_multigrid_cycles)(solver), 10);
}
END_TEST

START_TEST(a_mask_that_fixes_nothing_is_a_whole_picture)
{
    calo_domain domain = domain_of(WHOLE, 150, 70);
    calo_plane truth = landscape(domain, 3);
    calo_plane u = solved(solver_for(domain), left_side(domain, truth), 1e-5f);
    ck_assert_double_le(worst_difference(truth, u, mean_of(truth)), 2e-5);
}
END_TEST

START_TEST(large_shapes_take_few_cycles_and_share_a_solver)
{
    calo_domain domain = domain_of((shape)_i, 771, 517);
    calo_multigrid *solver = solver_for(domain);
    for (int i = 0; i < 2; i++) {
        const float tolerance = i ? 1e-3f : 1e-5f;
        calo_plane truth = landscape(domain, i);
        calo_plane u = solved(solver, left_side(domain, truth), tolerance);
        ck_assert_double_le(worst_difference(truth, u, 0), tolerance);
        ck_assert_int_le(CALO_DISPATCH(calo_multigrid_cycles)(solver), 16);
    }
}
END_TEST

START_TEST(nothing_to_solve_and_no_tolerance_both_end_well)
{
    calo_domain domain = domain_of(_i ? DISC : WHOLE, 90, 70);
    calo_multigrid *solver = solver_for(domain);
    calo_plane zero = unset_plane(domain.width, domain.height), truth = landscape(domain, 4);
    calo_plane_fill(zero, 0);
    ck_assert_double_eq(worst_difference(zero, solved(solver, left_side(domain, zero), 0), 0), 0);
    calo_plane u = solved(solver, left_side(domain, truth), 0);
    ck_assert_double_le(worst_difference(truth, u, _i ? 0 : mean_of(truth)), 5e-6);
}
END_TEST

START_TEST(threads_change_no_bit)
{
    calo_domain domain = domain_of(_i ? SIEVE : WHOLE, 700, 500);
    calo_plane truth = landscape(domain, 5), u[2];
    for (int i = 0; i < 2; i++) {
        calo_context_settings(ctx)->threads = 1 + 2 * i;
        u[i] = solved(solver_for(domain), left_side(domain, truth), 1e-3f);
    }
    ck_assert_double_eq(worst_difference(u[0], u[1], 0), 0);
}
END_TEST

START_TEST(memory_follows_the_mask_and_not_its_bounds)
{
    enum {
        SIDE = 6000
    };
    calo_image *mask = NULL;
    OK(calo_image_new(ctx, SIDE, SIDE, 1, CALO_U8, &mask));
    memset(mask->pixels, 0, (size_t)SIDE * SIDE);
    for (int i = 0; i < SIDE; i++)
        set_sample(mask, i, i, 0, 1);
    /* The mask, and a fifth of what one plane would take. */
    calo_context_settings(ctx)->max_memory = (size_t)SIDE * SIDE * 9 / 5;
    calo_multigrid *solver = solver_for((calo_domain){SIDE, SIDE, keep(mask)});
    ck_assert_int_eq(CALO_DISPATCH(calo_multigrid_patches)(solver)->count,
                     calo_pieces(SIDE, CALO_PATCH_HEIGHT));
}
END_TEST

START_TEST(a_solve_can_be_cancelled)
{
    calo_domain domain = {200, 100};
    calo_multigrid *solver = solver_for(domain);
    calo_plane b = left_side(domain, landscape(domain, 6));
    calo_cancel(ctx);
    ck_assert_int_eq(CALO_DISPATCH(calo_multigrid_solve)(ctx, solver, b, b, 1e-3f), CALO_CANCELLED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_shape_agrees_with_a_direct_solve, 0, SHAPE_COUNT);
    tcase_add_loop_test(tests, a_mask_may_overhang_or_miss_the_picture, 0, 5);
    tcase_add_loop_test(tests, a_whole_picture_is_recovered_but_for_its_mean, 0, 7);
    tcase_add_test(tests, a_mask_that_fixes_nothing_is_a_whole_picture);
    tcase_add_loop_test(tests, large_shapes_take_few_cycles_and_share_a_solver, 0, SHAPE_COUNT);
    tcase_add_loop_test(tests, nothing_to_solve_and_no_tolerance_both_end_well, 0, 2);
    tcase_add_loop_test(tests, threads_change_no_bit, 0, 2);
    tcase_add_test(tests, memory_follows_the_mask_and_not_its_bounds);
    tcase_add_test(tests, a_solve_can_be_cancelled);
}
