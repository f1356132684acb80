/* What a run found, as the JSON document that is saved and can be joined with others. Everything
 * that is shown is made from this. docs/eval.md describes the format. */
#ifndef TOOLS_EVAL_RESULTS_H
#define TOOLS_EVAL_RESULTS_H

#include <jansson.h>

#include "shard.h"

/* These stand where a method's name would. */
#define TRUTH_NAME "truth"
#define INPUT_NAME "input"

/* One picture under one condition. */
typedef struct scene_id {
    const char *set, *condition, *picture;
} scene_id;

/* One method on one scene. The texts are borrowed from `row`. */
typedef struct record {
    json_t *row;
    scene_id scene;
    const char *method;
    const char *error;  /* NULL: it was scored */
    const char *folder; /* where its run saved pictures, or NULL */
    /* Its set and condition, and its method, numbered in the order in which they first came. */
    int group, rank;
} record;

typedef struct results {
    json_t *head; /* operation, protocol, metrics and runs; NULL until something is added */
    record *records;
    int count, capacity;
    json_t *groups, *ranks; /* from names to those numbers */
    text_list folders;
} results;

/* Takes both references. The caller adds to the runs in its head. */
results results_new(const char *operation, json_t *protocol, json_t *metrics);

/* Takes the reference to a row. False if it lacks the texts that name it. */
bool results_add(results *all, json_t *row, const char *folder);

/* Adds a saved document to `all`, which may be {0}. A `label` goes before its methods' names. The
 * caller ends with results_clear in any case. Prints why it fails. */
calo_status results_read(results *all, const char *path, const char *label);

/* Sorts the records by group, picture and method, and keeps one of each that is repeated. Prints
 * why it fails. */
calo_status results_settle(results *all);

/* The end of the settled records that share the scene of record `first`. */
int scene_end(const results *all, int first);

/* One that a document's runs lack; its number is 0 if they have all. */
shard missing_shard(const json_t *runs);

/* The whole document. `has_pictures` says that they are saved beside it. */
json_t *results_document(const results *all, bool has_pictures);

void results_clear(results *all);

#endif
