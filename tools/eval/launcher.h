/* Running programs one at a time, and measuring them.
 *
 * They are started by a small process that is split off before any picture is loaded. A child's
 * peak memory starts at its parent's, so only a small parent gives a true figure; and only one
 * without threads can safely fork to run a tool without a second program file. That process also
 * outlives the tool however it ends, to stop the program and remove the scratch. */
#ifndef TOOLS_EVAL_LAUNCHER_H
#define TOOLS_EVAL_LAUNCHER_H

#include <sys/types.h>

#include "attempt.h"

typedef struct launcher {
    pid_t process;
    int socket;
    char *scratch; /* a private folder */
} launcher;

typedef struct launch {
    const text_list *words;     /* the program, then its arguments */
    bool is_tool;               /* the program is one of calo's commands */
    const char *input, *output; /* files for standard input and output, or NULL */
    double time_limit;          /* seconds; 0: none */
} launch;

typedef struct launch_cost {
    double seconds;   /* by the clock, from start to exit */
    double megabytes; /* the peak resident size of its largest process */
} launch_cost;

/* Prints why it fails. The caller ends with launcher_close in any case. */
calo_status launcher_open(launcher *opened);
void launcher_close(launcher *opened);

/* CALO_BAD_INPUT means that the program failed, and the message quotes its last words. */
calo_status launcher_run(attempt *work, const launcher *opened, const launch *program,
                         launch_cost *cost);

#endif
