/* How much memory a batch may use, and how much a job is likely to. */
#ifndef TOOLS_BUDGET_H
#define TOOLS_BUDGET_H

#include "plan.h"

size_t memory_budget(const request *asked);

/* From the inputs' headers. An input that cannot be read counts for nothing. */
size_t memory_needed(const plan *jobs, const job *task);

#endif
