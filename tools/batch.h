/* Running jobs side by side within a memory budget, and keeping their tally. */
#ifndef TOOLS_BATCH_H
#define TOOLS_BATCH_H

#include "log.h"

typedef struct batch {
    int log_fd; /* -1: none */
    int tally[VERDICT_COUNT];
    calo_status worst;
} batch;

/* Prints why it fails. The caller ends with batch_close in any case. */
calo_status batch_open(const request *asked, batch *opened);

/* Runs a checked plan, or lists it under --dry-run. A failure is printed, and the other jobs go on
 * unless they write to standard output, where a gap would go unseen. Returns the worst status. */
calo_status batch_run(batch *opened, plan *jobs);

/* Prints a summary, if there were several jobs. */
void batch_close(batch *opened);

/* In stream.c: runs a job for each picture or bracket on standard input, as it arrives. */
calo_status run_stream(batch *opened, plan *jobs);

#endif
