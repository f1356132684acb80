/* --group: splitting a card of shots into brackets, with only a window of previews in memory. */
#include <calotype/align.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "console.h"
#include "plan.h"

/* Some hundreds of JPEG previews. A bracket that is larger is still held whole. */
static const size_t window_bytes = 128 << 20;

/* At a window's end, these may only seem single until more of their bracket follows. */
static const int undecided_shots = 3;

typedef struct shot {
    char *path;
    int place; /* among the inputs */
    calo_shot taken;
    calo_image *preview; /* NULL outside the window */
} shot;

typedef struct card {
    plan *jobs;
    calo_context *ctx; /* silent: the jobs read each file again, and report then */
    shot *shots;
    int count;
    int planned; /* entries of jobs->ordered in use */
} card;

static void add_to_bracket(card *all, const shot *member)
{
    all->jobs->ordered[all->planned++] = member->path;
}

static void plan_bracket(card *all, int size)
{
    plan_add(all->jobs, all->jobs->ordered + all->planned - size, size, CALO_FORMAT_UNKNOWN);
}

/* As a job of its own, a bad file is reported and counted like any other in a batch. A sound one
 * that memory ran out for would succeed alone, and be missed in its bracket. */
static calo_status set_aside(card *all, const shot *failed, calo_status status)
{
    if (status == CALO_SYSTEM_FAILURE)
        return reported(all->ctx, status);
    add_to_bracket(all, failed);
    plan_bracket(all, 1);
    return CALO_OK;
}

static int by_camera_and_time(const void *first, const void *second)
{
    const shot *a = first, *b = second;
    int camera = strcmp(a->taken.model, b->taken.model);
    double later = a->taken.time - b->taken.time;
    return camera ? camera : later < 0 ? -1 : later > 0 ? 1 : a->place - b->place;
}

/* In the order that calo_group_frames takes them, so that a bracket is not spread over windows. */
static calo_status list_shots(card *all)
{
    const request *asked = all->jobs->asked;
    calo_load_options options = all->jobs->steps->steps->load;
    options.header_only = true;
    for (int i = 0; i < asked->inputs.count; i++) {
        shot found = {asked->inputs.items[i], i};
        calo_image *header = NULL;
        const calo_status status = calo_load(all->ctx, found.path, &options, &header);
        if (status != CALO_OK) {
            TRY(set_aside(all, &found, status));
            continue;
        }
        found.taken = header->meta.shot;
        all->shots[all->count++] = found;
        calo_image_free(header);
    }
    qsort(all->shots, all->count, sizeof(shot), by_camera_and_time);
    return CALO_OK;
}

static calo_status load_previews(card *all, shot *shots, int count)
{
    calo_load_options options = all->jobs->steps->steps->load;
    options.preview = CALO_GROUP_PREVIEW;
    options.raw = CALO_RAW_STEADY;
    SCOPED const char **paths = new_array(count, sizeof *paths);
    SCOPED calo_image **previews = new_array(count, sizeof *previews);
    for (int i = 0; i < count; i++)
        paths[i] = shots[i].path;
    bool loaded = calo_load_all(all->ctx, paths, count, &options, previews) == CALO_OK;
    for (int i = 0; i < count; i++) {
        const calo_status status =
            loaded ? CALO_OK : calo_load(all->ctx, paths[i], &options, &previews[i]);
        shots[i].preview = previews[i];
        if (status != CALO_OK)
            TRY(set_aside(all, &shots[i], status));
    }
    progress_advance(count, "");
    return CALO_OK;
}

static size_t bytes_held(const shot *shots, int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        if (shots[i].preview)
            bytes += shots[i].preview->stride * shots[i].preview->height;
    return bytes;
}

/* Plans the brackets among the shots that have previews, and frees those. Unless the card ends
 * here, the last brackets stay, since they may go on. */
static calo_status plan_window(card *all, shot *shots, int count, bool is_end)
{
    SCOPED shot **held = new_array(count, sizeof *held);
    SCOPED const calo_image **previews = new_array(count, sizeof *previews);
    SCOPED int *groups = new_array(count, sizeof *groups);
    calo_frames frames = {previews};
    for (int i = 0; i < count; i++)
        if (shots[i].preview) {
            held[frames.count] = &shots[i];
            previews[frames.count++] = shots[i].preview;
        }
    int group_count = 0;
    if (frames.count > 0)
        TRY(reported(all->ctx, calo_group_frames(all->ctx, frames, groups, &group_count)));

    int settled = is_end ? group_count : groups[MAX(frames.count - undecided_shots, 0)];
    for (int group = 0; group < settled; group++) {
        int before = all->planned;
        for (int i = 0; i < frames.count; i++)
            if (groups[i] == group) {
                add_to_bracket(all, held[i]);
                calo_image_free(held[i]->preview);
                held[i]->preview = NULL;
            }
        plan_bracket(all, all->planned - before);
    }
    return CALO_OK;
}

/* Previews are loaded side by side, but enter the window one at a time: shards on unlike machines
 * must cut it at the same places, to be sure of the same brackets. */
static calo_status slide_window(card *all)
{
    size_t limit = calo_context_settings(all->ctx)->max_memory;
    size_t room = limit ? MIN(limit / 4, window_bytes) : window_bytes;
    int stride = limit ? 1 : calo_context_threads(all->ctx);
    for (int first = 0, end = 1; end <= all->count; end++) {
        if ((end - 1) % stride == 0)
            TRY(load_previews(all, all->shots + end - 1, MIN(stride, all->count - (end - 1))));
        if (end == all->count || bytes_held(all->shots + first, end - first) >= room)
            TRY(plan_window(all, all->shots + first, end - first, end == all->count));
        while (first < end && !all->shots[first].preview)
            first++;
    }
    return CALO_OK;
}

static calo_status plan_by_content(plan *jobs)
{
    const text_list *inputs = &jobs->asked->inputs;
    for (int i = 0; i < inputs->count; i++)
        if (is_device(inputs->items[i]))
            return FAIL(CALO_BAD_USAGE, "--group auto needs files, not a stream; give --group N");
    calo_settings settings = jobs->asked->common.settings;
    settings.report = NULL;
    SCOPED shot *shots = new_array(inputs->count, sizeof *shots);
    card all = {jobs, needed(calo_context_new(&settings)), shots};
    jobs->ordered = new_array(inputs->count, sizeof *jobs->ordered);

    calo_status status = list_shots(&all);
    progress_begin(all.count);
    if (status == CALO_OK)
        status = slide_window(&all);
    progress_end();
    for (int i = 0; i < all.count; i++)
        calo_image_free(shots[i].preview);
    calo_context_free(all.ctx);
    return status;
}

calo_status plan_brackets(plan *jobs)
{
    const text_list *inputs = &jobs->asked->inputs;
    int size = jobs->asked->common.group_size;
    if (size == GROUP_AUTO)
        return plan_by_content(jobs);
    if (inputs->count % size != 0)
        return FAIL(CALO_BAD_USAGE,
                    "the inputs (%d) cannot be split into brackets of %d; try --group auto",
                    inputs->count, size);
    for (int first = 0; first < inputs->count; first += size)
        plan_add(jobs, inputs->items + first, size, CALO_FORMAT_UNKNOWN);
    return CALO_OK;
}
