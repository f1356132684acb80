/* Steps that each take what the one before made. A tool's chain has one step, and that of
 * `calo run` any number. */
#ifndef TOOLS_CHAIN_H
#define TOOLS_CHAIN_H

#include "step.h"

typedef struct chain {
    step *steps;
    int count; /* 1 or more */
} chain;

#define EACH_STEP(each, all) \
    for (step * (each) = (all)->steps; (each) < (all)->steps + (all)->count; (each)++)

const step *last_step(const chain *all);

/* Opens each step, and prints why it fails. The caller ends with chain_close in any case. */
calo_status chain_open(calo_context *ctx, const chain *all);
void chain_close(const chain *all);

/* The step that takes the inputs as frames of one scene. NULL if they are a batch, as they are when
 * the chain makes its own frames. */
const step *gathering_step(const chain *all);

/* The pictures at one point of a job: so many for each of its first few inputs. */
typedef struct flow {
    int inputs, each;
} flow;

flow flow_of_inputs(int count);
flow flow_through(const step *one, flow in);
flow flow_of_results(const chain *all, int inputs);

/* How often a step runs: once for frames, else for each picture. */
flow turns_of(const step *one, flow in);

int flow_size(flow pictures);

/* What was estimated, given as options for each step or NULL: those of a tool, or else the whole
 * chain with them in place. NULL if nothing was. The caller frees it. */
char *chain_estimates(const chain *all, char *const *of_steps);

#endif
