#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/machine.h"
#include "file/folder.h"

/* A file of a made-up system in the test's folder. */
static void put(const char *path, const char *text)
{
    char above[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
        mkdir(above, 0700);
    }
    put_file(path, (calo_bytes){(const uint8_t *)text, strlen(text)});
}

START_TEST(the_lowest_limit_above_a_group_holds)
{
    ck_assert(isinf(calo_cgroup_processors(".")) && isinf(calo_cgroup_memory(".")));
    put("proc/self/cgroup", "0::/slurm/job 7/step\n");
    put("sys/fs/cgroup/slurm/job 7/step/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/slurm/job 7/step/memory.max", "max\n");
    ck_assert(isinf(calo_cgroup_processors(".")) && isinf(calo_cgroup_memory(".")));
    put("sys/fs/cgroup/slurm/job 7/cpu.max", "125000 50000\n");
    put("sys/fs/cgroup/slurm/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/slurm/job 8/cpu.max", "1000 100000\n");
    put("sys/fs/cgroup/slurm/memory.max", "8589934592\n");
    ck_assert_double_eq(calo_cgroup_processors("."), 2.5);
    ck_assert_double_eq(calo_cgroup_memory("."), 8589934592);
}
END_TEST

START_TEST(a_container_sees_its_limit_at_the_top)
{
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/cpu.max", "50000 100000\n");
    ck_assert_double_eq(calo_cgroup_processors("."), 0.5);
}
END_TEST

START_TEST(the_older_control_groups_count_too)
{
    put("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/\n");
    put("sys/fs/cgroup/cpu,cpuacct/docker/a/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu,cpuacct/docker/a/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "30000\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "10000\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000\n");
    ck_assert_double_eq(calo_cgroup_processors("."), 3);
    ck_assert_double_eq(calo_cgroup_memory("."), 1e6);

    put("proc/self/cgroup", "2:cpuacct:/other\n1:cpu:/a\n");
    put("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "400000\n");
    put("sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000\n");
    ck_assert_double_eq(calo_cgroup_processors("."), 4);
}
END_TEST

static int threads_under(const char *variable)
{
    setenv("OMP_NUM_THREADS", variable, true);
    return calo_default_threads();
}

START_TEST(threads_follow_the_scheduler_or_else_the_affinity)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert(threads_under("5") == 5 && threads_under(" 6,2") == 6);
    ck_assert_int_eq(threads_under("99999999999999999999"), 1024);
    ck_assert(threads_under("") == 1 && threads_under("0") == 1 && threads_under("all") == 1);
}
END_TEST

START_TEST(no_more_memory_is_available_than_the_machine_has_or_allows)
{
    const size_t available = calo_available_memory();
    ck_assert(available > 0 && available / getpagesize() < (size_t)sysconf(_SC_PHYS_PAGES));
#ifndef __SANITIZE_ADDRESS__ /* which cannot do without address space */
    struct rlimit addresses;
    getrlimit(RLIMIT_AS, &addresses);
    addresses.rlim_cur = available / 2;
    setrlimit(RLIMIT_AS, &addresses);
    ck_assert_uint_eq(calo_available_memory(), available / 2);
#endif
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, the_lowest_limit_above_a_group_holds);
    tcase_add_test(tests, a_container_sees_its_limit_at_the_top);
    tcase_add_test(tests, the_older_control_groups_count_too);
    tcase_add_test(tests, threads_follow_the_scheduler_or_else_the_affinity);
    tcase_add_test(tests, no_more_memory_is_available_than_the_machine_has_or_allows);
}
