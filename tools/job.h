/* Carrying out one job: load, run each step, save. */
#ifndef TOOLS_JOB_H
#define TOOLS_JOB_H

#include "plan.h"

/* Makes the outputs that are not made yet, and marks them. If that succeeds, it sets *estimates as
 * chain_estimates does. */
calo_status job_run(attempt *work, const chain *steps, job *task, char **estimates);

bool job_is_done(const job *task);

/* Whether its inputs can be read a second time, and are still what they were. */
bool job_can_repeat(const job *task);

/* Whether a message names any of the job's files. */
bool job_is_named_in(const job *task, const char *message);

#endif
