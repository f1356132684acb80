/* Getting one contestant's result for one exercise. The operation's own methods run as programs
 * too, so that all are timed and measured alike. */
#ifndef TOOLS_EVAL_TRIAL_H
#define TOOLS_EVAL_TRIAL_H

#include "contestants.h"
#include "exercise.h"

/* The first of a command's placeholders that stands for the file "in" or "out", perhaps with an
 * extension; or NULL. */
const char *placeholder_for(const text_list *placeholders, const char *file);

/* The cost is NaN for one that ran no program. */
calo_status trial_run(attempt *work, const launcher *starter, const contestant *who,
                      const exercise *posed, calo_image **result, launch_cost *cost);

#endif
