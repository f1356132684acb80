#include "ops/hdr/stack.h"
#include "support/terrain.h"

static calo_status prepare(const terrain_view *views, int count, int reference,
                           calo_alignment align, calo_stack *stack)
{
    static const calo_image *images[32];
    for (int i = 0; i < count; i++)
        images[i] = terrain_frame(views[i]);
    return calo_stack_prepare(ctx, (calo_frames){images, count}, reference, align, stack);
}

/* The reference must be a still view. */
static double worst_miss(const calo_stack *stack, const terrain_view *views, int count)
{
    const calo_image *image = stack->frames.images[0];
    double worst = 0;
    for (int i = 0; i < count; i++) {
        const calo_homography truth = terrain_motion(views[i]);
        worst = fmax(
            worst, calo_homography_distance(&stack->maps[i], &truth, image->width, image->height));
    }
    return worst;
}

START_TEST(a_bracket_is_ordered_and_registered_to_the_darker_middle_frame)
{
    const terrain_view views[] = {{.stops = 1, .dx = 4.2, .degrees = 0.5},
                                  {.stops = -3, .dy = -7.7, .degrees = -1},
                                  {.stops = 3, .dx = -3.1, .degrees = 0.2},
                                  {.stops = -1}};
    CALO_SCOPED calo_stack stack = {0};
    OK(prepare(views, 4, 0, CALO_ALIGN_HOMOGRAPHY, &stack));
    ck_assert(memcmp(stack.order, (int[]){1, 3, 0, 2}, 4 * sizeof(int)) == 0);
    ck_assert_int_eq(stack.reference, 3);
    ck_assert(calo_homography_is_identity(&stack.maps[3]));
    ck_assert_double_lt(worst_miss(&stack, views, CALO_COUNT(views)), 0.08);
}
END_TEST

START_TEST(black_and_blown_frames_follow_their_neighbours)
{
    const terrain_view views[] = {{.stops = -18, .dx = 2.5},
                                  {.stops = -2, .dx = 2.5},
                                  {0},
                                  {.stops = 2, .dy = 3.5},
                                  {.stops = 12, .dy = 3.5}};
    CALO_SCOPED calo_stack stack = {0};
    OK(prepare(views, 5, 0, CALO_ALIGN_HOMOGRAPHY, &stack));
    ck_assert_double_lt(worst_miss(&stack, views, CALO_COUNT(views)), 0.05);
}
END_TEST

START_TEST(a_black_reference_leaves_the_rest_in_register)
{
    const terrain_view views[] = {{.stops = -18}, {0}, {.stops = 2, .dx = 3.5}};
    CALO_SCOPED calo_stack stack = {0};
    OK(prepare(views, 3, 1, CALO_ALIGN_HOMOGRAPHY, &stack));
    ck_assert_int_eq(stack.reference, 0);
    ck_assert_double_lt(worst_miss(&stack, views, CALO_COUNT(views)), 0.05);
}
END_TEST

START_TEST(a_slow_drift_through_a_burst_is_not_lost)
{
    terrain_view views[21];
    for (int i = 0; i < 21; i++)
        views[i] = (terrain_view){.dx = 0.04 * (i - 10), .width = 160, .height = 120};
    CALO_SCOPED calo_stack stack = {0};
    OK(prepare(views, 21, 0, CALO_ALIGN_HOMOGRAPHY, &stack));
    ck_assert_int_eq(stack.reference, 10);
    ck_assert_double_lt(worst_miss(&stack, views, CALO_COUNT(views)), 0.09);
}
END_TEST

START_TEST(another_scene_is_refused_by_name_unless_alignment_is_off)
{
    const terrain_view views[] = {{0}, {.scene = 1, .stops = 2}, {.stops = -2}};
    CALO_SCOPED calo_stack refused = {0};
    REFUSED(prepare(views, 3, 0, CALO_ALIGN_SHIFT, &refused), CALO_BAD_INPUT,
            "frame 2 does not show the same scene as frame 1; use --group");
    CALO_SCOPED calo_stack taken = {0};
    OK(prepare(views, 3, 0, CALO_ALIGN_OFF, &taken));
    ck_assert_double_eq(worst_miss(&taken, views, CALO_COUNT(views)), 0);
}
END_TEST

START_TEST(odd_sizes_references_and_counts_are_refused)
{
    const terrain_view views[] = {{.width = 8, .height = 8}, {.width = 8, .height = 9}};
    CALO_SCOPED calo_stack stack = {0};
    REFUSED(prepare(views, 2, 0, CALO_ALIGN_OFF, &stack), CALO_BAD_INPUT, "is 8x9");
    REFUSED(prepare(views, 1, 2, CALO_ALIGN_OFF, &stack), CALO_BAD_USAGE, "--reference is 2");

    const calo_image *many[CALO_MAX_FRAMES + 1] = {flat_picture(2, 2, 1, CALO_U8, 0.5)};
    for (int i = 1; i < CALO_COUNT(many); i++)
        many[i] = many[0];
    REFUSED(
        calo_stack_prepare(ctx, (calo_frames){many, CALO_COUNT(many)}, 0, CALO_ALIGN_OFF, &stack),
        CALO_BAD_USAGE, "1001 frames");
    calo_context_settings(ctx)->threads = 1;
    OK(calo_stack_prepare(ctx, (calo_frames){many, CALO_MAX_FRAMES}, 0, CALO_ALIGN_SHIFT, &stack));
    ck_assert_int_eq(stack.reference, 499);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bracket_is_ordered_and_registered_to_the_darker_middle_frame);
    tcase_add_test(tests, black_and_blown_frames_follow_their_neighbours);
    tcase_add_test(tests, a_black_reference_leaves_the_rest_in_register);
    tcase_add_test(tests, a_slow_drift_through_a_burst_is_not_lost);
    tcase_add_test(tests, another_scene_is_refused_by_name_unless_alignment_is_off);
    tcase_add_test(tests, odd_sizes_references_and_counts_are_refused);
}
