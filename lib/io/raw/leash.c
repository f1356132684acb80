#include "io/raw/leash.h"

#include <dlfcn.h>

#include "core/pool.h"
#include "io/config.h"

calo_leash calo_leash_on(const calo_context *ctx)
{
    calo_leash leash = {0};
    sched_getaffinity(0, sizeof leash.affinity, leash.affinity);
    void *libraw = dlopen(CALO_LIBRAW_R, RTLD_LAZY | RTLD_NOLOAD);
    if (!libraw)
        return leash;
    int (*get_threads)(void) = dlsym(libraw, "omp_get_max_threads");
    leash.set_threads = get_threads ? dlsym(libraw, "omp_set_num_threads") : NULL;
    if (leash.set_threads) {
        leash.threads = get_threads();
        leash.set_threads(calo_is_sharing_work() ? 1 : calo_context_threads(ctx));
    }
    dlclose(libraw);
    return leash;
}

/* An affinity that could not be read is empty, and setting that fails harmlessly. */
void calo_leash_off(const calo_leash *leash)
{
    if (leash->set_threads)
        leash->set_threads(leash->threads);
    calo_affinity now;
    if (sched_getaffinity(0, sizeof now, now) == 0 &&
        !CPU_EQUAL_S(sizeof now, now, leash->affinity))
        sched_setaffinity(0, sizeof leash->affinity, leash->affinity);
}
