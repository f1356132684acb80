/* The jobs that a request comes to, named and checked before any work. */
#ifndef TOOLS_PLAN_H
#define TOOLS_PLAN_H

#include "chain.h"
#include "command.h"

typedef struct output {
    char *path;              /* "-" for standard output */
    const calo_param *extra; /* the option that asked for it; NULL for a result */
    int input;               /* which of the job's it is named after */
    const step *maker;
    int turn;           /* of the maker's, or which of the results it is */
    calo_format format; /* of a picture */
    bool is_text;
    bool creates_folders;
    bool is_empty; /* there, but as a machine that went down may leave it */
    bool made;     /* by this run, or under --skip-existing by an earlier one */
} output;

/* One run of the chain. */
typedef struct job {
    char *const *inputs; /* borrowed */
    int input_count;
    calo_image **pictures; /* the inputs, if they have been read already. The job frees them. */
    output *outputs;       /* the results in order, then the extras */
    int output_count;
} job;

typedef struct plan {
    const request *asked;
    const chain *steps;
    char *pattern;          /* of the results' names; "-" for standard output */
    calo_format format;     /* of the results; unknown where each one's name decides */
    bool format_is_default; /* for standard output: neither --format nor a redirect chose it */
    job *jobs;
    int count, capacity;
    char **ordered; /* behind the jobs' inputs, where those are not in the order given */
} plan;

/* These print why they fail. The caller ends with plan_close in any case. */
calo_status plan_open(const request *asked, const chain *steps, plan *jobs);
void plan_close(plan *jobs);

/* `format` is that of the inputs, if their names do not show it. */
job *plan_add(plan *jobs, char *const *inputs, int count, calo_format format);
void plan_drop_jobs(plan *jobs);

/* Whether the outputs have room for the results of any number of jobs. */
bool plan_holds_several(const plan *jobs);

/* Refuses outputs that cannot be written, or would destroy something, and marks those that
 * --skip-existing keeps. Drops the jobs of other shards. */
calo_status plan_check(plan *jobs);

/* The same for one output. */
calo_status check_output(const common_options *common, output *file);

/* In claims.c: refuses two outputs of one name, and an output that another job reads. */
calo_status check_claims(const plan *jobs);

/* In brackets.c: adds a job for each bracket among the inputs, as --group says. */
calo_status plan_brackets(plan *jobs);

#endif
