#include <stdlib.h>

#include "core/text.h"
#include "support/test.h"

calo_context *ctx;
char notices[4096];

static const void *kept[8192];
static int kept_count;

void *keep(const void *block)
{
    if (kept_count == CALO_COUNT(kept))
        ck_abort_msg("too many blocks are kept");
    kept[kept_count++] = block;
    return (void *)block;
}

calo_image *keep_result(const calo_result *result)
{
    for (int i = 0; i < result->frame_count; i++)
        keep(result->frames[i]);
    keep(result->frames);
    for (int i = 0; i < CALO_MAX_EXTRAS; i++) {
        keep(result->extras[i].image);
        keep(result->extras[i].text);
    }
    return keep(result->image);
}

static void note(void *user, calo_level level, const char *message)
{
    (void)user;
    if (level == CALO_NOTICE)
        calo_append(notices, sizeof notices, "%s\n", message);
}

static void set_up(void)
{
    notices[0] = 0;
    ctx = calo_context_new(&(calo_settings){.report = note});
    ck_assert_ptr_nonnull(ctx);
}

static void tear_down(void)
{
    while (kept_count > 0) {
        calo_release(kept[--kept_count]);
        kept[kept_count] = NULL; /* or the leak checker would take it for a use */
    }
    calo_context_free(ctx);
}

int main(void)
{
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 240);
    add_tests(tests);
    Suite *suite = suite_create("calotype");
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
