/* The pictures that a run works on, and the files that go with each. */
#ifndef TOOLS_EVAL_DATASET_H
#define TOOLS_EVAL_DATASET_H

#include "bindings.h"
#include "eval.h"
#include "launcher.h"
#include "results.h"

typedef struct subject {
    char *path;
    char *set;  /* its folder's name */
    char *name; /* unique in its set, even without its extension */
} subject;

typedef struct dataset {
    subject *subjects; /* of this shard */
    int count;
    text_list sets;   /* of all shards */
    bool is_rendered; /* the samples, which are radiance */
} dataset;

/* Prints why it fails. The caller ends with dataset_close in any case. */
calo_status dataset_open(const request *asked, const launcher *starter, dataset *opened);
void dataset_close(dataset *opened);

/* Whether --pairs is OLD=NEW, rather than a place. */
bool is_renaming(const char *pairs);

/* The file that stands for a picture in `place`, or the files of its frames. The place is a folder,
 * a pattern with {name}, or OLD=NEW. It may use the `values`. */
calo_status find_counterparts(attempt *work, const subject *picture, const char *place,
                              const bindings *values, text_list *paths);

#endif
