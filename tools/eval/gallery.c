#include "gallery.h"

#include <math.h>
#include <string.h>

#include "console.h"
#include "escape.h"
#include "summary.h"

enum {
    USUAL_CROP = 64,
};

gallery gallery_new(const request *asked, const task *job, int scene_count)
{
    const eval_options *options = asked->own.values;
    return (gallery){asked, job, .page = report_new(options->report_size * 1e6, scene_count),
                     .strips = {asked}};
}

void gallery_clear(gallery *shown)
{
    views_clear(&shown->scene);
    report_clear(&shown->page);
    strips_clear(&shown->strips);
}

bool gallery_is_wanted(const gallery *shown)
{
    const eval_options *options = shown->asked->own.values;
    return options->report || options->crops;
}

int shown_frame(const gallery *shown, int frame_count)
{
    return shown->task->kind == MERGING ? (frame_count - 1) / 2 : 0;
}

calo_status gallery_add(gallery *shown, const char *method, const calo_image *result)
{
    if (!gallery_is_wanted(shown))
        return CALO_OK;
    calo_context *ctx = shown->asked->ctx;
    return reported(ctx,
                    views_add(ctx, &shown->scene, method, result, shown->task->kind == MERGING));
}

calo_status gallery_begin(gallery *shown, const calo_image *truth, const calo_image *input)
{
    views_clear(&shown->scene);
    if (has_truth(shown->task))
        TRY(gallery_add(shown, TRUTH_NAME, truth));
    return gallery_add(shown, INPUT_NAME, input);
}

/* A view's score by the first metric, or "" if it has none. */
static char *new_score(const char *view, const results *all, int first, int end)
{
    const score_column metric =
        score_column_of(json_array_get(json_object_get(all->head, "metrics"), 0));
    json_auto_t *method = json_text(view);
    for (int i = first; i < end; i++) {
        const record *row = &all->records[i];
        const double score = figure_in(row->row, metric.key);
        if (strcmp(row->method, json_string_value(method)) == 0 && (row->error || !isnan(score)))
            return row->error ? new_text("failed") : new_text("%.*f", metric.decimals, score);
    }
    return new_text("%s", "");
}

calo_status gallery_end(gallery *shown, scene_id scene, const results *all, int first, int end)
{
    if (!gallery_is_wanted(shown))
        return CALO_OK;
    calo_context *ctx = shown->asked->ctx;
    const eval_options *options = shown->asked->own.values;
    const double *given = options->crop.values;
    const area focus =
        options->crop.count
            ? area_inside((area){given[0], given[1], given[2], given[3]}, shown->scene.pictures[0])
            : most_telling_area(&shown->scene, USUAL_CROP, USUAL_CROP);
    if (options->report)
        TRY(reported(ctx, report_add(ctx, &shown->page, scene, &shown->scene, focus)));
    if (!options->crops)
        return CALO_OK;
    text_list captions = {0};
    for (int i = 0; options->captions && i < shown->scene.names.count; i++) {
        SCOPED char *score = new_score(shown->scene.names.items[i], all, first, end);
        text_list_add(&captions, shown->scene.names.items[i]);
        text_list_add(&captions, score);
    }
    return strips_add(&shown->strips, scene, &shown->scene, focus, captions);
}
