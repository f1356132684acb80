#include "results.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "escape.h"
#include "folders.h"
#include "summary.h"
#include "table.h"

static const char format_name[] = "calotype-eval";

enum {
    /* Raised when an older reader would misread a document. New keys need no new version. */
    FORMAT_VERSION = 1,
    MAX_DECIMALS = 9,
};

results results_new(const char *operation, json_t *protocol, json_t *metrics)
{
    json_t *head = json_pack("{s:s, s:o, s:o, s:[]}", "operation", operation, "protocol", protocol,
                             "metrics", metrics, "runs");
    return (results){needed(head), .groups = needed(json_object()), .ranks = needed(json_object())};
}

void results_clear(results *all)
{
    for (int i = 0; i < all->count; i++)
        json_decref(all->records[i].row);
    free(all->records);
    json_decref(all->head);
    json_decref(all->groups);
    json_decref(all->ranks);
    text_list_clear(&all->folders);
    *all = (results){0};
}

static int number_for(json_t *numbers, const char *name)
{
    if (!json_object_get(numbers, name))
        json_object_set_new(numbers, name, json_integer((json_int_t)json_object_size(numbers)));
    return (int)json_integer_value(json_object_get(numbers, name));
}

bool results_add(results *all, json_t *row, const char *folder)
{
    record added = {row, .error = json_string_value(json_object_get(row, "error")),
                    .folder = folder};
    scene_id *scene = &added.scene;
    if (json_unpack(row, "{s:s, s:s, s:s, s:s}", "set", &scene->set, "condition", &scene->condition,
                    "picture", &scene->picture, "method", &added.method) != 0) {
        json_decref(row);
        return false;
    }
    SCOPED char *group = new_text("%zu %s%s", strlen(scene->set), scene->set, scene->condition);
    added.group = number_for(all->groups, group);
    added.rank = number_for(all->ranks, added.method);
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 64;
        all->records = needed(reallocarray(all->records, all->capacity, sizeof added));
    }
    all->records[all->count++] = added;
    return true;
}

static bool is_sound_head(json_t *document)
{
    const char *text;
    json_t *protocol, *metrics, *runs;
    if (json_unpack(document, "{s:s, s:o, s:o, s:o}", "operation", &text, "protocol", &protocol,
                    "metrics", &metrics, "runs", &runs) != 0)
        return false;
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        int decimals, higher;
        if (json_unpack(json_array_get(metrics, i), "{s:s, s:s, s:i, s:b}", "key", &text, "title",
                        &text, "decimals", &decimals, "higher_is_better", &higher) != 0 ||
            decimals < 0 || decimals > MAX_DECIMALS)
            return false;
    }
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (json_unpack(json_array_get(runs, i), "{s:s}", "calotype", &text) != 0)
            return false;
    return json_is_object(protocol) && json_array_size(metrics) > 0 && json_array_size(runs) > 0;
}

static calo_status load_document(const char *path, json_t **document)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return FAIL(CALO_BAD_INPUT, "%s: %s", path, strerror(errno));
    json_error_t error;
    *document = json_loadf(file, 0, &error);
    fclose(file);
    if (!*document)
        return FAIL(CALO_BAD_INPUT, "%s, line %d: %s; only JSON results can be joined", path,
                    error.line, error.text);
    const char *format = "";
    int version = 0;
    json_unpack(*document, "{s:s, s:i}", "format", &format, "version", &version);
    if (strcmp(format, format_name) != 0)
        return FAIL(CALO_BAD_INPUT, "%s does not hold the results of calo eval", path);
    if (version > FORMAT_VERSION)
        return FAIL(CALO_BAD_INPUT, "%s is of version %d, which needs a newer Calotype", path,
                    version);
    if (version < 1 || !is_sound_head(*document) ||
        !json_is_array(json_object_get(*document, "rows")))
        return FAIL(CALO_BAD_INPUT, "%s: the results are damaged", path);
    return CALO_OK;
}

/* The first key of `a` whose value `b` lacks, or NULL. */
static const char *first_difference(json_t *a, const json_t *b)
{
    for (void *at = json_object_iter(a); at; at = json_object_iter_next(a, at))
        if (!json_equal(json_object_iter_value(at), json_object_get(b, json_object_iter_key(at))))
            return json_object_iter_key(at);
    return NULL;
}

/* Figures from different protocols in one table would mislead. */
static calo_status check_alike(const results *all, const json_t *document, const char *path)
{
    static const char *const parts[] = {"operation", "protocol", "metrics"};
    for (int i = 0; i < COUNT(parts); i++) {
        json_t *ours = json_object_get(all->head, parts[i]);
        json_t *theirs = json_object_get(document, parts[i]);
        const char *detail = first_difference(ours, theirs);
        if (!json_equal(ours, theirs))
            return FAIL(CALO_BAD_INPUT, "%s differs from the results before it in its %s", path,
                        detail ? detail : parts[i]);
    }
    return CALO_OK;
}

/* The method that a row's picture was saved under is kept beside its new name. */
static void put_label(json_t *row, const char *label)
{
    json_t *method = json_object_get(row, "method");
    if (!json_is_string(method) || strcmp(json_string_value(method), INPUT_NAME) == 0)
        return;
    SCOPED char *name = new_text("%s %s", label, json_string_value(method));
    json_object_set(row, "saved_as", method);
    json_object_set_new(row, "method", json_text(name));
}

calo_status results_read(results *all, const char *path, const char *label)
{
    json_auto_t *document = NULL;
    TRY(load_document(path, &document));
    if (!all->head)
        *all = results_new(json_string_value(json_object_get(document, "operation")),
                           json_incref(json_object_get(document, "protocol")),
                           json_incref(json_object_get(document, "metrics")));
    TRY(check_alike(all, document, path));
    json_array_extend(json_object_get(all->head, "runs"), json_object_get(document, "runs"));

    const char *saved = NULL;
    if (json_is_true(json_object_get(document, "has_pictures"))) {
        SCOPED char *folder = folder_of(path);
        text_list_add(&all->folders, folder);
        saved = all->folders.items[all->folders.count - 1];
    }
    const json_t *rows = json_object_get(document, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_incref(json_array_get(rows, i));
        if (label)
            put_label(row, label);
        if (!results_add(all, row, saved))
            return FAIL(CALO_BAD_INPUT, "%s: row %zu is damaged", path, i + 1);
    }
    return CALO_OK;
}

static int compare_scenes(const record *a, const record *b)
{
    return a->group != b->group ? a->group - b->group
                                : strverscmp(a->scene.picture, b->scene.picture);
}

static int compare_records(const void *untyped_a, const void *untyped_b)
{
    const record *a = untyped_a, *b = untyped_b;
    int order = compare_scenes(a, b);
    return order ? order : a->rank - b->rank;
}

/* Instruction sets round differently, so two machines agree only to the digits that are shown. */
static bool scores_agree(const results *all, const record *a, const record *b)
{
    const json_t *metrics = json_object_get(all->head, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        score_column column = score_column_of(json_array_get(metrics, i));
        double x = figure_in(a->row, column.key), y = figure_in(b->row, column.key);
        if (fabs(x - y) > pow(10, -column.decimals))
            return false;
    }
    return true;
}

calo_status results_settle(results *all)
{
    if (all->count == 0)
        return CALO_OK;
    record *records = all->records;
    qsort(records, all->count, sizeof *records, compare_records);
    for (const record *at = records + 1; at < records + all->count; at++)
        if (compare_records(at - 1, at) == 0 && !scores_agree(all, at - 1, at))
            return FAIL(CALO_BAD_INPUT,
                        "%s has two different scores for %s; tell the runs apart, as in "
                        "'join old=a.json new=b.json'",
                        at->method, at->scene.picture);
    int kept = 1;
    for (int i = 1; i < all->count; i++) {
        record *last = &records[kept - 1];
        if (compare_records(last, &records[i]) != 0) {
            records[kept++] = records[i];
            continue;
        }
        /* A second try that succeeded takes the place of a failure. */
        bool is_better = !records[i].error && (last->error || !last->folder);
        json_decref(is_better ? last->row : records[i].row);
        *last = is_better ? records[i] : *last;
    }
    all->count = kept;
    return CALO_OK;
}

int scene_end(const results *all, int first)
{
    int end = first;
    while (end < all->count && compare_scenes(&all->records[first], &all->records[end]) == 0)
        end++;
    return end;
}

static shard shard_of(const json_t *runs, size_t index)
{
    shard part = {1, 1};
    json_unpack(json_array_get(runs, index), "{s:i, s:i}", "shard", &part.number, "shards",
                &part.count);
    return part.number > 0 && part.number <= part.count ? part : (shard){1, 1};
}

static bool has_item(const json_t *array, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), item))
            return true;
    return false;
}

/* A run that does not list its sets and conditions is taken to have had the same as any other. The
 * sets may be in another order, as another machine's shell listed them. */
static bool covers(const json_t *run, const json_t *sets, const json_t *condition)
{
    const json_t *conditions = json_object_get(run, "conditions");
    if (!conditions || !condition)
        return true;
    const json_t *own_sets = json_object_get(run, "sets");
    bool has_sets = json_array_size(own_sets) == json_array_size(sets);
    for (size_t i = 0; i < json_array_size(sets); i++)
        has_sets &= has_item(own_sets, json_array_get(sets, i));
    return has_sets && has_item(conditions, condition);
}

static bool has_shard(const json_t *runs, shard wanted, const json_t *sets, const json_t *condition)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const shard part = shard_of(runs, i);
        if (part.number == wanted.number && part.count == wanted.count &&
            covers(json_array_get(runs, i), sets, condition))
            return true;
    }
    return false;
}

/* All are there if each has its successor, on the same sets and under each of its conditions. */
shard missing_shard(const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i),
                     *conditions = json_object_get(run, "conditions");
        shard next = shard_of(runs, i);
        next.number = next.number % next.count + 1;
        for (size_t k = 0; next.count > 1 && (k == 0 || k < json_array_size(conditions)); k++)
            if (!has_shard(runs, next, json_object_get(run, "sets"), json_array_get(conditions, k)))
                return next;
    }
    return (shard){0};
}

json_t *results_document(const results *all, bool has_pictures)
{
    json_t *document =
        needed(json_pack("{s:s, s:i}", "format", format_name, "version", FORMAT_VERSION));
    json_t *rows = needed(json_array());
    for (int i = 0; i < all->count; i++)
        json_array_append(rows, all->records[i].row);
    json_object_update(document, all->head);
    json_object_set_new(document, "has_pictures", json_boolean(has_pictures));
    json_object_set_new(document, "summary", summarise(all));
    json_object_set_new(document, "rows", rows);
    return document;
}
