/* The means of the results, and the tables that show them. */
#ifndef TOOLS_EVAL_SUMMARY_H
#define TOOLS_EVAL_SUMMARY_H

#include "results.h"
#include "table.h"

/* One of a document's `metrics`, or a cost. */
typedef struct score_column {
    const char *key, *title;
    int decimals;
    bool higher_is_better;
} score_column;

score_column score_column_of(json_t *metric);

/* NaN if the row has none. */
double figure_in(const json_t *row, const char *key);

/* A row for each method in each group of settled results. */
json_t *summarise(const results *all);

/* Such as "denoise: clip on, seed 0; Calotype 0.1.0". The caller frees it. */
char *new_caption(const json_t *document);

/* The document itself as JSON; or else its summary as a table, with the caption. */
void write_results(const json_t *document, table_format format, bool per_picture, FILE *stream);

#endif
