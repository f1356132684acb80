/* How an operation is tested: its field's usual protocol, as the options have changed it. */
#ifndef TOOLS_EVAL_PROTOCOL_H
#define TOOLS_EVAL_PROTOCOL_H

#include <calotype/degrade.h>

#include "bindings.h"
#include "eval.h"

typedef enum task_kind {
    RESTORING,    /* a spoilt picture is to become the truth again */
    MERGING,      /* likewise, but the truth is radiance, whose scale cannot be known */
    TONE_MAPPING, /* these two have no truth: a result is scored against its input */
    GREYING,
} task_kind;

typedef struct task {
    const char *operation;
    task_kind kind;
    const char *metrics;
    const char *blind_metrics; /* if they differ */
    calo_compare_channels channels;
    int border, blind_border;
    const char *degradations[3]; /* the usual ones, as NAME=VALUE */
    const char *methods;         /* those that can run, if not all */
    /* What to call its way with several frames, if that ignores --method. The methods then get only
     * the first frame. */
    const char *burst_method;
    bool undoes_in_linear; /* it works in linear light, though the papers degrade stored values */
} task;

enum {
    BORDER_OF_SCALE = -1, /* as many pixels as the factor of enlargement */
};

typedef struct protocol {
    const request *asked;
    const eval_options *options;
    const task *task;
    const calo_op *op;
    grid conditions; /* each binds degradations, by the names of eval's options */
    calo_compare_params compare;
    calo_metric metrics[CALO_METRIC_COUNT]; /* those that it measures, in the order given */
    int metric_count;
} protocol;

/* NULL if eval has none for that operation. */
const task *task_named(const char *operation);
bool has_truth(const task *job);
bool is_burst_method(const task *job, const char *method);

/* Prints why it fails. The caller ends with protocol_close in any case. */
calo_status protocol_open(const request *asked, protocol *opened);
void protocol_close(protocol *opened);

/* All but the blur, which is a file to be read. Prints why it fails. */
calo_status degradation_for(const protocol *rules, const bindings *condition,
                            calo_degrade_params *params);

/* Adds what the methods may know of a condition: its own names, and those that the operations use.
 * The kernel will be at `kernel_path`. */
void add_facts(const protocol *rules, const bindings *condition, const calo_degrade_params *params,
               const char *kernel_path, bindings *facts);

/* Adds those of the facts that the operations' own options stand for. */
void add_told_facts(const bindings *facts, bindings *told);

/* For the results. */
json_t *protocol_as_json(const protocol *rules);
json_t *metrics_as_json(const protocol *rules);

#endif
