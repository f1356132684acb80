/* Runs a call while memory runs out. It must fail in good order, or give what it gives with plenty.
 * A suite that uses this is linked with --wrap=posix_memalign. */
#ifndef CALO_TESTS_FAULTS_STARVE_H
#define CALO_TESTS_FAULTS_STARVE_H

#include <calotype/operation.h>

/* `run` gets a context of its own, and puts all that it makes into `made`. */
typedef struct trial {
    const char *name;
    calo_status (*run)(calo_context *own, const void *data, calo_result *made);
    const void *data;
} trial;

/* Each allocation fails in turn, on one thread. Then --max-memory rises from nothing, on several.
 */
void starve(trial call);

#endif
