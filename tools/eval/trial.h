/* Getting one contestant's result for one exercise. The operation's own methods run as programs
 * too, so that all are timed and measured alike. */
#ifndef TOOLS_EVAL_TRIAL_H
#define TOOLS_EVAL_TRIAL_H

#include "contestants.h"
#include "exercise.h"

/* Refuses, with a message, a command or a place that could never work. */
calo_status trial_check(const contestant *who, const exercise *posed);

/* The cost is NaN for one that ran no program. */
calo_status trial_run(attempt *work, const launcher *starter, const contestant *who,
                      const exercise *posed, calo_image **result, launch_cost *cost);

#endif
