#include "summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bindings.h"

static const score_column costs[] = {{"seconds", "Time (s)", 3}, {"megabytes", "Memory (MB)", 1}};

score_column score_column_of(json_t *metric)
{
    score_column column = {"", ""};
    int higher = 0;
    json_unpack(metric, "{s:s, s:s, s:i, s:b}", "key", &column.key, "title", &column.title,
                "decimals", &column.decimals, "higher_is_better", &higher);
    column.higher_is_better = higher;
    return column;
}

double figure_in(const json_t *row, const char *key)
{
    return json_figure_value(json_object_get(row, key));
}

static const char *text_in(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

/* The records of one method in one group. */
typedef struct entry {
    const record **records;
    int count, failed;
    int pictures; /* in the whole group */
} entry;

/* A mean over fewer pictures than the others have could not be compared with theirs. */
static double mean_of(const entry *method, const char *key)
{
    double sum = 0;
    for (int i = 0; i < method->count; i++)
        sum += figure_in(method->records[i]->row, key);
    return method->failed == 0 && method->count == method->pictures ? sum / method->count : NAN;
}

static double peak_of(const entry *method, const char *key)
{
    double peak = NAN;
    for (int i = 0; i < method->count; i++)
        peak = fmax(peak, figure_in(method->records[i]->row, key));
    return isnan(mean_of(method, key)) ? NAN : peak;
}

static json_t *error_of(const entry *method)
{
    if (method->failed > 0)
        return json_sprintf("failed on %d of %d", method->failed, method->pictures);
    if (method->count < method->pictures)
        return json_sprintf("run on only %d of %d", method->count, method->pictures);
    return json_null();
}

static json_t *summarise_entry(const entry *method, const json_t *metrics)
{
    const record *first = method->records[0];
    json_t *row = needed(json_pack("{s:s, s:s, s:s, s:i}", "set", first->scene.set, "condition",
                                   first->scene.condition, "method", first->method, "pictures",
                                   method->pictures));
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const char *key = score_column_of(json_array_get(metrics, i)).key;
        json_object_set_new(row, key, json_figure(mean_of(method, key)));
    }
    json_object_set_new(row, "seconds", json_figure(mean_of(method, "seconds")));
    json_object_set_new(row, "megabytes", json_figure(peak_of(method, "megabytes")));
    json_object_set_new(row, "error", error_of(method));
    return row;
}

/* Adds the rows of the group that starts at record `first`, and gives its end. */
static int summarise_group(const results *all, int first, json_t *rows)
{
    int end = first, pictures = 0;
    for (; end < all->count && all->records[end].group == all->records[first].group; pictures++)
        end = scene_end(all, end);
    SCOPED const record **records = new_array(pictures, sizeof *records);
    for (int rank = 0; rank < (int)json_object_size(all->ranks); rank++) {
        entry method = {records, .pictures = pictures};
        for (const record *at = all->records + first; at < all->records + end; at++)
            if (at->rank == rank) {
                records[method.count++] = at;
                method.failed += at->error != NULL;
            }
        if (method.count > 0)
            json_array_append_new(rows,
                                  summarise_entry(&method, json_object_get(all->head, "metrics")));
    }
    return end;
}

json_t *summarise(const results *all)
{
    json_t *rows = needed(json_array());
    for (int first = 0; first < all->count;)
        first = summarise_group(all, first, rows);
    return rows;
}

static void put_setting(const char *name, const json_t *value, FILE *stream)
{
    if (json_is_boolean(value))
        fprintf(stream, "%s %s", name, json_is_true(value) ? "on" : "off");
    else if (json_is_string(value))
        fprintf(stream, "%s %s", name, json_string_value(value));
    else
        fprintf(stream, "%s %.15g", name, json_number_value(value));
}

static void put_versions(const json_t *runs, FILE *stream)
{
    text_list versions = {0};
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (!text_list_has(&versions, text_in(json_array_get(runs, i), "calotype")))
            text_list_add(&versions, text_in(json_array_get(runs, i), "calotype"));
    SCOPED char *all = new_joined(&versions, " and ");
    fprintf(stream, "Calotype %s", all);
    text_list_clear(&versions);
}

/* A table of part of a data set must say so wherever it is copied to. */
static void put_gaps(const json_t *runs, FILE *stream)
{
    double unusable = 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        unusable += fmax(0, figure_in(json_array_get(runs, i), "unusable"));
    if (unusable > 0)
        fprintf(stream, "; without %.0f unusable picture%s", unusable, unusable > 1 ? "s" : "");
    if (missing_shard(runs).number > 0)
        fputs("; only some shards of the set", stream);
}

char *new_caption(const json_t *document)
{
    draft caption;
    FILE *stream = draft_open(&caption);
    fprintf(stream, "%s: ", text_in(document, "operation"));
    json_t *protocol = json_object_get(document, "protocol");
    for (void *at = json_object_iter(protocol); at;) {
        put_setting(json_object_iter_key(at), json_object_iter_value(at), stream);
        at = json_object_iter_next(protocol, at);
        fputs(at ? ", " : "; ", stream);
    }
    put_versions(json_object_get(document, "runs"), stream);
    put_gaps(json_object_get(document, "runs"), stream);
    return draft_close(&caption);
}

/* Whether any row has such a text. */
static bool is_used(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *text = text_in(json_array_get(rows, i), key);
        if (text && text[0])
            return true;
    }
    return false;
}

static bool are_rivals(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"set", "condition", "picture"};
    for (int i = 0; i < COUNT(keys); i++)
        if (text_in(a, keys[i]) &&
            !json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

/* A row's rivals are its neighbours. */
static bool is_best(const json_t *rows, size_t index, score_column column)
{
    const json_t *row = json_array_get(rows, index), *rival;
    double own = figure_in(row, column.key);
    for (int step = -1; step <= 1; step += 2)
        for (size_t i = index + step; (rival = json_array_get(rows, i)) && are_rivals(row, rival);
             i += step) {
            double other = figure_in(rival, column.key);
            if (column.higher_is_better ? other > own : other < own)
                return false;
        }
    return !isnan(own);
}

/* CSV always has the same columns, for programs; the others leave out those that are empty. */
static int choose_columns(const json_t *document, const json_t *rows, table_format format,
                          score_column *columns)
{
    static const score_column names[] = {{"set", "Set", TABLE_NAMES},
                                         {"condition", "Condition", TABLE_NAMES},
                                         {"picture", "Picture", TABLE_NAMES},
                                         {"method", "Method", TABLE_NAMES}};
    int count = 0;
    for (int i = 0; i < COUNT(names); i++)
        if (format == TABLE_CSV ? text_in(json_array_get(rows, 0), names[i].key) != NULL
                                : is_used(rows, names[i].key))
            columns[count++] = names[i];
    const json_t *metrics = json_object_get(document, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++)
        columns[count++] = score_column_of(json_array_get(metrics, i));
    for (int i = 0; i < COUNT(costs); i++)
        columns[count++] = costs[i];
    if (format == TABLE_CSV || is_used(rows, "error"))
        columns[count++] = (score_column){"error", "Error", TABLE_NAMES};
    return count;
}

static void add_cell(data_table *table, const json_t *rows, size_t index, score_column column)
{
    const json_t *row = json_array_get(rows, index);
    if (column.decimals == TABLE_NAMES) {
        table_add_text(table, text_in(row, column.key) ? text_in(row, column.key) : "");
        return;
    }
    table_add_number(table, figure_in(row, column.key));
    bool is_cost = column.key == costs[0].key || column.key == costs[1].key;
    if (!is_cost && is_best(rows, index, column))
        table_emphasise(table);
}

/* CSV has no place for a caption but a column. */
static void write_rows(const json_t *document, const char *key, table_format format, FILE *stream)
{
    const json_t *rows = json_object_get(document, key);
    const int other_columns = 7;
    SCOPED score_column *columns = new_array(
        json_array_size(json_object_get(document, "metrics")) + other_columns, sizeof *columns);
    SCOPED char *caption = new_caption(document);
    int count = choose_columns(document, rows, format, columns);
    data_table table = {0};
    for (int i = 0; i < count; i++)
        table_add_column(&table, columns[i].key, columns[i].title, columns[i].decimals);
    if (format == TABLE_CSV)
        table_add_column(&table, "protocol", "Protocol", TABLE_NAMES);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (int i = 0; i < count; i++)
            add_cell(&table, rows, row, columns[i]);
        if (format == TABLE_CSV)
            table_add_text(&table, caption);
    }
    table_write(&table, format, stream);
    table_clear(&table);
}

void write_results(const json_t *document, table_format format, bool per_picture, FILE *stream)
{
    if (format == TABLE_JSON) {
        json_dumpf(document, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
        fputc('\n', stream);
        return;
    }
    if (per_picture)
        write_rows(document, "rows", format, stream);
    if (per_picture && format == TABLE_CSV)
        return;
    fputs(per_picture ? "\n" : "", stream);
    write_rows(document, "summary", format, stream);
    if (format == TABLE_CSV)
        return;
    SCOPED char *caption = new_caption(document);
    SCOPED char *text = table_escape(caption, format);
    fprintf(stream, "%s%s\n", format == TABLE_LATEX ? "% " : "\n", text);
}
