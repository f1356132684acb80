#ifndef CALO_TESTS_SUPPORT_THREADS_H
#define CALO_TESTS_SUPPORT_THREADS_H

#include <sys/stat.h>

#include "support/test.h"

/* In this process. A folder has a link for each folder in it, and two more. */
static inline int threads_alive(void)
{
    struct stat tasks;
    ck_assert_int_eq(stat("/proc/self/task", &tasks), 0);
    return (int)tasks.st_nlink - 2;
}

#endif
