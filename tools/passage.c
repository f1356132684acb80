/* The pictures wait in one queue. A step takes them from its head, one at a time or all as frames,
 * frees them, and puts its results at the tail as the next tool in a pipe would read them. */
#include "passage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "inputs.h"
#include "job.h"

typedef struct passage {
    attempt *work;
    const chain *steps;
    job *task;
    calo_extra *made;
    char **estimates;
    calo_image **queue; /* an input is NULL until it is loaded */
    int head, tail;
    int results; /* of the last step, so far */
} passage;

/* One run of a step. */
typedef struct turn {
    const step *of;
    int index, count;     /* among the step's turns */
    int inputs;           /* at the head of the queue */
    double from, share;   /* of the job's progress */
    calo_settings caller; /* whose callbacks get the turn's reports and progress */
} turn;

static void report(void *user, calo_level level, const char *message)
{
    const turn *now = user;
    SCOPED char *placed = now->of->label ? new_text("%s: %s", now->of->label, message) : NULL;
    now->caller.report(now->caller.user, level, placed ? placed : message);
}

static bool advance(void *user, const char *stage, double done)
{
    const turn *now = user;
    return now->caller.progress(now->caller.user, now->of->label ? now->of->op->name : stage,
                                now->from + now->share * done);
}

static calo_status load_files(attempt *work, char *const *paths, int count,
                              const calo_load_options *options, calo_image **pictures)
{
    bool only_files = true;
    for (int i = 0; i < count; i++)
        only_files &= !is_standard(paths[i]);
    if (only_files && count > 1)
        return calo_load_all(work->ctx, (const char *const *)paths, count, options, pictures);
    for (int i = 0; i < count; i++)
        TRY(load_picture(work, paths[i], options, &pictures[i]));
    return CALO_OK;
}

static calo_status fetch_file(calo_context *ctx, const void *source, int index, calo_image **image)
{
    const passage *way = source;
    return calo_load(ctx, way->task->inputs[index], &way->steps->steps->load, image);
}

static calo_status find_inputs(passage *way, const turn *now, calo_frames *inputs)
{
    calo_image **waiting = way->queue + way->head;
    *inputs = (calo_frames){(const calo_image *const *)waiting, now->inputs};
    if (now->inputs == 0 || waiting[0])
        return CALO_OK;
    if (now->of->op->fetches && job_can_repeat(way->task)) {
        *inputs = (calo_frames){NULL, now->inputs, fetch_file, way};
        return CALO_OK;
    }
    /* Developing a raw file has a progress of its own, which would fill the job's. */
    calo_settings *settings = calo_context_settings(way->work->ctx);
    settings->progress = NULL;
    const double started = seconds_now();
    TRY(load_files(way->work, way->task->inputs + way->head, now->inputs, &now->of->load, waiting));
    attempt_report(way->work, "load: %.1f ms", 1e3 * (seconds_now() - started));
    return CALO_OK;
}

static calo_type type_to_ask_for(const passage *way, const step *one, calo_frames inputs)
{
    calo_save_options options = one->save;
    if (one->op->keeps_samples || !inputs.images)
        return CALO_TYPE_AUTO;
    if (inputs.count == 0)
        return options.depth;
    /* The types rise with their depth, and the deepest that any result needs serves all. */
    calo_type type = CALO_TYPE_AUTO;
    const flow results = flow_through(one, flow_of_inputs(inputs.count));
    for (int i = 0; i < flow_size(results); i++) {
        calo_image like_result = *inputs.images[i / results.each];
        like_result.meta.deep |= step_arity(one) == CALO_MANY_TO_ONE;
        if (one == last_step(way->steps))
            options.format = way->task->outputs[way->results + i].format;
        type = MAX(type, calo_type_for_saving(&like_result, &options));
    }
    return type;
}

static void drop_inputs(passage *way, int count)
{
    for (; count > 0; count--)
        calo_image_free(way->queue[way->head++]);
}

/* A step that runs on several pictures has estimates only if they are the same for all. */
static void keep_estimates(passage *way, const turn *now, const char *estimates)
{
    char **kept = &way->estimates[now->of - way->steps->steps];
    if (estimates[0])
        attempt_report(way->work, "estimated: %s", estimates);
    if (now->index == 0 && estimates[0]) {
        *kept = new_text("%s", estimates);
    } else if (*kept && strcmp(*kept, estimates) != 0) {
        free(*kept);
        *kept = NULL;
    }
}

static calo_status keep_extras(passage *way, const turn *now, calo_result *result)
{
    for (int i = 0; i < way->task->output_count; i++) {
        const output *file = &way->task->outputs[i];
        if (!file->extra || file->maker != now->of || file->turn != now->index)
            continue;
        calo_extra *found = (calo_extra *)calo_result_extra(result, file->extra->name);
        if (!found)
            return ATTEMPT_FAIL(way->work, CALO_BAD_USAGE,
                                "--%s has nothing to write with these options", file->extra->name);
        way->made[i] = *found;
        *found = (calo_extra){found->name};
    }
    return CALO_OK;
}

static calo_status hand_on(passage *way, const step *from, calo_result *result)
{
    calo_image **pictures = result->frames ? result->frames : &result->image;
    for (int i = 0; i < MAX(result->frame_count, 1); i++) {
        if (from == last_step(way->steps)) {
            way->made[way->results++] = (calo_extra){"output", pictures[i], result->text};
            result->text = NULL;
        } else {
            way->queue = needed(reallocarray(way->queue, way->tail + 1, sizeof(calo_image *)));
            TRY(calo_relay(way->work->ctx, pictures[i], &from->save, from[1].load.assume,
                           &way->queue[way->tail++]));
            calo_image_free(pictures[i]);
        }
        pictures[i] = NULL;
    }
    return CALO_OK;
}

static calo_status make_results(passage *way, const turn *now, calo_frames inputs,
                                calo_result *result)
{
    calo_settings *settings = calo_context_settings(way->work->ctx);
    settings->type = type_to_ask_for(way, now->of, inputs);
    TRY(step_run(way->work, now->of, inputs, result));
    settings->type = CALO_TYPE_AUTO;
    drop_inputs(way, now->inputs);
    keep_estimates(way, now, result->estimates);
    TRY(keep_extras(way, now, result));
    return hand_on(way, now->of, result);
}

/* Changes the context's settings, which the caller restores. */
static calo_status take_turn(passage *way, turn *now)
{
    calo_frames inputs;
    TRY(find_inputs(way, now, &inputs));
    calo_settings *settings = calo_context_settings(way->work->ctx);
    settings->report = report;
    settings->progress = advance;
    settings->user = now;
    calo_result result = {0};
    calo_status status = make_results(way, now, inputs, &result);
    calo_result_clear(&result);
    return now->of->label ? attempt_blame(way->work, status, now->of->label) : status;
}

/* Each step counts for as much of the progress as any other. */
static calo_status take_step(passage *way, int index)
{
    const step *one = &way->steps->steps[index];
    calo_settings *settings = calo_context_settings(way->work->ctx);
    const int waiting = way->tail - way->head;
    turn now = {one, .count = flow_size(turns_of(one, flow_of_inputs(waiting))),
                .caller = *settings};
    now.inputs = waiting / now.count;
    now.share = 1.0 / now.count / way->steps->count;
    for (; now.index < now.count; now.index++) {
        now.from = (index * now.count + now.index) * now.share;
        calo_status status = take_turn(way, &now);
        *settings = now.caller;
        TRY(status);
    }
    return CALO_OK;
}

calo_status pass_through(attempt *work, const chain *steps, job *task, calo_extra *made,
                         char **estimates)
{
    passage way = {work, steps, task, made, estimates, .tail = task->input_count};
    way.queue = new_array(way.tail, sizeof(calo_image *));
    for (int i = 0; task->pictures && i < way.tail; i++) {
        way.queue[i] = task->pictures[i];
        task->pictures[i] = NULL;
    }
    calo_status status = CALO_OK;
    for (int i = 0; i < steps->count && status == CALO_OK; i++)
        status = take_step(&way, i);
    drop_inputs(&way, way.tail - way.head);
    free(way.queue);
    return status;
}
