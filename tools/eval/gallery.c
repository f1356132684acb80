#include "gallery.h"

#include "console.h"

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

calo_status gallery_end(gallery *shown, scene_id scene)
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
    return options->crops ? strips_add(&shown->strips, scene, &shown->scene, focus) : CALO_OK;
}
