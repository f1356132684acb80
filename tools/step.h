/* An operation with its options and companion files, ready to run on any number of inputs. */
#ifndef TOOLS_STEP_H
#define TOOLS_STEP_H

#include "attempt.h"
#include "options.h"

/* All but the companions is borrowed. */
typedef struct step {
    const calo_op *op;
    option_set own;         /* the options in op's table */
    calo_load_options load; /* how it takes its inputs, from files or from the step before */
    calo_save_options save; /* how it gives its results */
    /* Under `calo run`, what messages call it, and its options as "--name value". */
    const char *label;
    const text_list *given;
    struct companion *companions; /* one for each of the operation's parameters */
} step;

/* Completes `load`, reads the companions once for all jobs, and checks the options. Prints why it
 * fails. The caller ends with step_close in any case. */
calo_status step_open(calo_context *ctx, step *opened);
void step_close(step *opened);

/* Safe from several threads at once. */
calo_status step_run(attempt *work, const step *opened, calo_frames inputs, calo_result *result);

calo_arity step_arity(const step *one);

/* Whether its inputs are frames of one scene, rather than a batch. */
bool step_takes_frames(const step *one);

/* How many frames it makes of one input, or 0 for a single picture. */
int step_frame_count(const step *one);

/* The name that one of its options gives for an extra, or NULL. */
const char *extra_pattern(const step *one, const calo_param *param);

#endif
