/* Finding mistakes in commands and paths before any work, rather than in every cell after it. */
#ifndef TOOLS_EVAL_REHEARSAL_H
#define TOOLS_EVAL_REHEARSAL_H

#include "contestants.h"

/* Tries them under each condition, on a picture that stands for all. Prints why it fails. */
calo_status rehearse(const protocol *rules, const lineup *field);

#endif
