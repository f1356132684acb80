#include "core/machine.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    MOST_THREADS = 1024,
    LINE_SIZE = PATH_MAX + 256,
};

/* What follows `key` in the first line of a file that holds it, or NULL. */
static char *read_field(const char *folder, const char *name, const char *key, char line[LINE_SIZE])
{
    char path[PATH_MAX], *found = NULL;
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    while (!found && fgets(line, LINE_SIZE, file))
        found = strstr(line, key);
    fclose(file);
    if (!found)
        return NULL;
    found[strcspn(found, "\n")] = 0;
    return found + strlen(key);
}

/* NaN, which fmin passes over, where there is no limit: no file, "max" or -1. */
static double read_limit(const char *folder, const char *name, const char *key)
{
    char line[LINE_SIZE];
    const char *text = read_field(folder, name, key, line);
    const long long limit = text ? strtoll(text, NULL, 10) : 0;
    return limit > 0 ? (double)limit : NAN;
}

/* The tree of control groups that holds a limit. */
typedef struct hierarchy {
    const char *key;   /* before the process's group in /proc/self/cgroup */
    const char *mount; /* in /sys/fs/cgroup */
    const char *limit; /* the file in each group */
    /* Where a group says what its limit is to be divided by, if it is. */
    const char *period, *period_key;
} hierarchy;

/* Version 2, then version 1, which may mount the two processor controllers together. */
static const hierarchy processor_limits[] = {
    {"0::", "", "cpu.max", "cpu.max", " "},
    {":cpu:", "/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us", ""},
    {":cpu,cpuacct:", "/cpu,cpuacct", "cpu.cfs_quota_us", "cpu.cfs_period_us", ""},
    {":cpuacct,cpu:", "/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us", ""},
    {0},
};
static const hierarchy memory_limits[] = {
    {"0::", "", "memory.max"},
    {":memory:", "/memory", "memory.limit_in_bytes"},
    {0},
};

static double group_limit(const char *root, const hierarchy *tree, const char *group)
{
    char folder[LINE_SIZE];
    snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, tree->mount, group);
    const double limit = read_limit(folder, tree->limit, "");
    if (isnan(limit) || !tree->period)
        return limit;
    return limit / read_limit(folder, tree->period, tree->period_key);
}

/* A container may see its own group at the top and none of the path, which this finds as well. */
static double lowest_limit(const char *root, const hierarchy *trees)
{
    double lowest = INFINITY;
    for (const hierarchy *tree = trees; tree->key; tree++) {
        char line[LINE_SIZE], *group = read_field(root, "proc/self/cgroup", tree->key, line);
        for (char *end = group ? strchr(group, 0) : NULL; end; end = strrchr(group, '/')) {
            *end = 0;
            lowest = fmin(lowest, group_limit(root, tree, group));
        }
    }
    return lowest;
}

double calo_cgroup_processors(const char *root)
{
    return lowest_limit(root, processor_limits);
}

double calo_cgroup_memory(const char *root)
{
    return lowest_limit(root, memory_limits);
}

size_t calo_available_memory(void)
{
    struct rlimit addresses = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    const double limit = fmin(calo_cgroup_memory(""), (double)addresses.rlim_cur);
    const double unused = 1024 * read_limit("/proc", "meminfo", "MemAvailable:");
    return (size_t)fmin(fmin(limit, unused), (double)(SIZE_MAX / 4));
}

static double processor_quota;

static void read_processor_quota(void)
{
    processor_quota = calo_cgroup_processors("");
}

int calo_default_threads(void)
{
    const char *asked = getenv("OMP_NUM_THREADS");
    const long count = asked ? strtol(asked, NULL, 10) : 0; /* of a list, the outermost */
    if (count > 0)
        return count < MOST_THREADS ? (int)count : MOST_THREADS;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_processor_quota);
    calo_affinity allowed;
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return (int)fmin(CPU_COUNT_S(sizeof allowed, allowed), ceil(processor_quota));
}

double calo_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
