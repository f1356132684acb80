/* calo eval join: one table and report from the results of several runs. */
#include <string.h>
#include <unistd.h>

#include "archive.h"
#include "console.h"
#include "folders.h"
#include "outputs.h"

/* The others say how to run, and would be ignored. */
static calo_status check_options(const request *asked)
{
    static char *const allowed[] = {"format", "per-picture", "report", "report-size",
                                    "crops",  "crop",        "zoom",   "captions"};
    for (int i = 0; asked->own.table[i].name; i++) {
        const char *name = asked->own.table[i].name;
        if (asked->own.typed[i] &&
            !text_list_has(&(text_list){(char **)allowed, COUNT(allowed)}, name))
            return FAIL(CALO_BAD_USAGE, "--%s is for a run; join only shows what runs found", name);
    }
    if (asked->common.text.shard)
        return FAIL(CALO_BAD_USAGE, "--shard is for a run; join only shows what runs found");
    if (asked->inputs.count < 2)
        return FAIL(CALO_BAD_USAGE, "name the results to join: JSON files, or folders from --save");
    return check_outputs(asked, NULL);
}

/* A file or a folder, perhaps after "LABEL=". */
static calo_status read_source(results *all, const char *source)
{
    const char *equals = access(source, F_OK) == 0 ? NULL : strchr(source, '=');
    SCOPED char *label = equals ? new_text("%.*s", (int)(equals - source), source) : NULL;
    const char *path = equals ? equals + 1 : source;
    if (!is_folder(path))
        return results_read(all, path, label);
    text_list files = {0};
    calo_status status = list_folder(path, is_results_name, &files);
    if (status == CALO_OK && files.count == 0)
        status = FAIL(CALO_BAD_INPUT, "%s holds no results.json; --save makes such a folder", path);
    for (int i = 0; i < files.count && status == CALO_OK; i++)
        status = results_read(all, files.items[i], label);
    text_list_clear(&files);
    return status;
}

/* Means over some of the shards could pass for the whole set's, so the status tells of it too. */
static calo_status check_shards(const results *all)
{
    const shard missing = missing_shard(json_object_get(all->head, "runs"));
    if (missing.number > 0)
        return FAIL(CALO_BAD_INPUT, "shard %d/%d is missing, so the means are of part of the set",
                    missing.number, missing.count);
    return CALO_OK;
}

/* Leaves *picture NULL if none was saved, or it has been deleted since. */
static calo_status load_saved(const gallery *shown, const record *row, const char *method,
                              calo_image **picture)
{
    calo_context *ctx = shown->asked->ctx;
    text_list paths = {0};
    if (row->folder)
        archive_find(row->folder, row->scene, method, &paths);
    calo_status status = CALO_OK;
    if (paths.count > 0)
        status = calo_load(ctx, paths.items[shown_frame(shown, paths.count)],
                           &shown->asked->common.load, picture);
    text_list_clear(&paths);
    return reported(ctx, status);
}

static calo_status show_result(gallery *shown, const record *row)
{
    if (strcmp(row->method, INPUT_NAME) == 0)
        return CALO_OK;
    const char *saved_as = json_string_value(json_object_get(row->row, "saved_as"));
    SCOPED_PICTURE calo_image *result = NULL;
    if (!row->error)
        TRY(load_saved(shown, row, saved_as ? saved_as : row->method, &result));
    return gallery_add(shown, row->method, result);
}

static calo_status show_scene(gallery *shown, const results *all, int first, int *count)
{
    const int end = scene_end(all, first);
    const record *keeper = all->records + first;
    while (keeper + 1 < all->records + end && !keeper->folder)
        keeper++;
    SCOPED_PICTURE calo_image *truth = NULL, *input = NULL;
    TRY(load_saved(shown, keeper, TRUTH_NAME, &truth));
    TRY(load_saved(shown, keeper, INPUT_NAME, &input));
    if (!(has_truth(shown->task) ? truth : input))
        return CALO_OK;
    TRY(gallery_begin(shown, truth, input));
    for (int i = first; i < end; i++)
        TRY(show_result(shown, &all->records[i]));
    ++*count;
    return gallery_end(shown, keeper->scene, all, first, end);
}

static calo_status show_scenes(const request *asked, const results *all, gallery *shown)
{
    const char *operation = json_string_value(json_object_get(all->head, "operation"));
    int scenes = 0, with_pictures = 0;
    for (int first = 0; first < all->count; first = scene_end(all, first))
        scenes++;
    *shown = gallery_new(asked, task_named(operation), scenes);
    if (!gallery_is_wanted(shown))
        return CALO_OK;
    for (int first = 0; first < all->count && shown->task; first = scene_end(all, first))
        TRY(show_scene(shown, all, first, &with_pictures));
    if (with_pictures < scenes)
        print_report(CALO_NOTICE, "%d of %d scenes have no pictures; a run keeps them under --save",
                     scenes - with_pictures, scenes);
    return CALO_OK;
}

static calo_status join(const request *asked, results *all, gallery *shown)
{
    TRY(check_options(asked));
    for (int i = 1; i < asked->inputs.count; i++)
        TRY(read_source(all, asked->inputs.items[i]));
    TRY(results_settle(all));
    TRY(show_scenes(asked, all, shown));
    TRY(write_outputs(asked, NULL, all, shown));
    return check_shards(all);
}

calo_status join_results(const request *asked)
{
    results all = {0};
    gallery shown = {0};
    calo_status status = join(asked, &all, &shown);
    gallery_clear(&shown);
    results_clear(&all);
    return status;
}
