/* How much of the machine this process may use. */
#ifndef CALO_CORE_MACHINE_H
#define CALO_CORE_MACHINE_H

#include <calotype/context.h>
#include <sched.h>

/* With room for the most processors that Linux can be built for. */
typedef cpu_set_t calo_affinity[8192 / CPU_SETSIZE];

/* OMP_NUM_THREADS, which schedulers set. Or else the processors that the calling thread may run
 * on, but no more than its control group's quota can keep busy. */
int calo_default_threads(void);

/* The lowest limits of this process's control group and those above it, in processors and in bytes;
 * infinite if there are none. /proc and /sys are looked for in `root`, which is "" but in tests. */
double calo_cgroup_processors(const char *root);
double calo_cgroup_memory(const char *root);

/* On a clock that is never set. */
double calo_seconds(void);

#endif
