/* What `calo compare` prints. */
#ifndef TOOLS_COMPARE_REPORT_H
#define TOOLS_COMPARE_REPORT_H

#include <calotype/compare.h>

#include "table.h"

typedef struct scored_pair {
    const char *reference, *picture;
    calo_scores scores;
} scored_pair;

/* At least one pair, and the same metrics for all. */
typedef struct score_sheet {
    scored_pair *pairs;
    int count;
    int border;
    bool several; /* a table is wanted, even of one row */
} score_sheet;

void write_scores(const score_sheet *sheet, table_format format, FILE *stream);

#endif
