/* Under `ulimit -v` and `ulimit -d`, where other libraries' allocations could fail too. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "math/fft.h"
#include "support/test.h"

static const struct {
    int resource;
    const char *usage; /* its line in /proc/self/status */
} limits[] = {{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}};

static void leave_room(int which, size_t bytes)
{
    char status[4096] = "";
    FILE *file = fopen("/proc/self/status", "r");
    ck_assert(file && fread(status, 1, sizeof status - 1, file) > 0);
    fclose(file);
    const char *line = strstr(status, limits[which].usage);
    struct rlimit limit;
    ck_assert(line && getrlimit(limits[which].resource, &limit) == 0);
    limit.rlim_cur = strtoul(line + strlen(limits[which].usage), NULL, 10) * 1024 + bytes;
    ck_assert_int_eq(setrlimit(limits[which].resource, &limit), 0);
}

/* A long prime size needs megabytes of tables, and FFTW aborts if it cannot have them. */
START_TEST(fftw_never_runs_out)
{
    CALO_SCOPED calo_plane plane = {0};
    OK(calo_plane_new(ctx, 65521, 1, &plane));
    calo_plane_fill(plane, 0.5f);
    size_t room = 256 << 10;
    for (;; room *= 2) {
        leave_room(_i, room);
        if (calo_cosine_transform(ctx, plane) == CALO_OK)
            break;
        ck_assert_ptr_nonnull(strstr(calo_message(ctx), "out of memory"));
    }
    ck_assert_uint_gt(room, 256 << 10);
    ck_assert_float_eq_tol(calo_row(plane, 0)[0], 0.5f, 1e-4f);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fftw_never_runs_out, 0, CALO_COUNT(limits));
}
