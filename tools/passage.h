/* One job's pictures on their way through a chain. */
#ifndef TOOLS_PASSAGE_H
#define TOOLS_PASSAGE_H

#include "plan.h"

/* Loads the inputs and runs each step. Sets `made`, which has an empty entry for each of the job's
 * outputs, and `estimates`, which has one for each step. The caller frees what both hold, also
 * after a failure. */
calo_status pass_through(attempt *work, const chain *steps, job *task, calo_extra *made,
                         char **estimates);

#endif
