/* calo eval: its options, and the two things that it does. */
#ifndef TOOLS_EVAL_EVAL_H
#define TOOLS_EVAL_EVAL_H

#include <calotype/compare.h>

#include "command.h"
#include "table.h"

typedef struct eval_options {
    const char *repeatable; /* stands for each option that is read through all_values */

    double timeout;
    int repeat;

    const char *pairs, *metrics;
    int clips, quantises, seed;
    bool blind;
    calo_compare_channels channels;
    int border;

    table_format format;
    bool per_picture, skip_existing;
    const char *report, *save, *crops;
    double report_size;
    calo_numbers crop;
    int zoom;
    bool captions;
} eval_options;

/* Every value that was given for one of eval's options, in order. */
const text_list *all_values(const request *asked, const char *option);

/* Both print why they fail. The first input is the operation's name, or "join". */
calo_status evaluate(const request *asked);
calo_status join_results(const request *asked);

#endif
