/* calo eval OPERATION: for each picture and condition, pose an exercise, let each contestant try
 * it, and score the results. One thing runs at a time, so that the times mean something. */
#include <math.h>
#include <stdlib.h>

#include "archive.h"
#include "console.h"
#include "escape.h"
#include "outputs.h"
#include "rehearsal.h"
#include "trial.h"

typedef struct contest {
    const request *asked;
    const eval_options *options;
    launcher starter;
    protocol rules;
    lineup field;
    dataset pictures;
    char *saved;  /* the path of the results under --save */
    bool is_done; /* by an earlier run */
    results found;
    gallery shown;
    int unusable;  /* pictures that were passed over, under any condition */
    unsigned gaps; /* the metrics that a picture was too small for */
} contest;

static calo_status save(const contest *run, const exercise *posed, const char *method,
                        calo_frames frames)
{
    attempt work = {run->asked->ctx};
    calo_status status =
        run->saved ? archive_save(&work, run->asked, exercise_scene(posed), method, frames)
                   : CALO_OK;
    return attempt_told(&work, status);
}

static calo_frames alone(calo_image *const *picture)
{
    return (calo_frames){(const calo_image *const *)picture, 1};
}

/* `scores` is NULL after a failure, and `error` otherwise. */
static void add_row(contest *run, const exercise *posed, const contestant *who,
                    const calo_scores *scores, launch_cost cost, const char *error)
{
    const scene_id scene = exercise_scene(posed);
    json_t *row = needed(json_pack("{s:o, s:o, s:o, s:o}", "set", json_text(scene.set), "condition",
                                   json_text(scene.condition), "picture", json_text(scene.picture),
                                   "method", json_text(who->label)));
    for (int i = 0; i < CALO_METRIC_COUNT; i++)
        if (run->rules.compare.metrics & 1u << i)
            json_object_set_new(row, calo_metrics[i].name,
                                json_figure(scores ? scores->value[i] : NAN));
    json_object_set_new(row, "seconds", json_figure(scores ? cost.seconds : NAN));
    json_object_set_new(row, "megabytes", json_figure(scores ? cost.megabytes : NAN));
    json_object_set_new(row, "error", json_text(error));
    results_add(&run->found, row, NULL);
}

/* Or else the empty cells would have no explanation. */
static void tell_of_gaps(contest *run, const exercise *posed, const calo_scores *scores)
{
    for (int i = 0; i < CALO_METRIC_COUNT; i++)
        if (scores->metrics & ~run->gaps & 1u << i && isnan(scores->value[i])) {
            print_report(CALO_NOTICE, "%s is too small for %s, which therefore has no mean",
                         posed->picture->path, calo_metrics[i].label);
            run->gaps |= 1u << i;
        }
}

/* A contestant's failure is a cell in the table. Only the first is told at once. */
static calo_status hold_trial(contest *run, const exercise *posed, contestant *who)
{
    attempt work = {run->asked->ctx};
    SCOPED_PICTURE calo_image *result = NULL;
    launch_cost cost;
    calo_scores scores;
    calo_status status = trial_run(&work, &run->starter, who, posed, &result, &cost);
    if (status == CALO_OK)
        status = exercise_score(&work, posed, &result, &scores);
    if (status == CALO_SYSTEM_FAILURE)
        return attempt_told(&work, status);
    const char *error = status == CALO_OK ? NULL : attempt_message(&work);
    add_row(run, posed, who, error ? NULL : &scores, cost, error);
    if (error)
        print_report(who->has_failed ? CALO_DETAIL : CALO_NOTICE, "%s failed on %s: %s", who->label,
                     posed->picture->name, error);
    else
        tell_of_gaps(run, posed, &scores);
    who->has_failed |= error != NULL;
    if (who->kind == UNTOUCHED)
        return CALO_OK;
    if (!error)
        TRY(save(run, posed, who->label, alone(&result)));
    return gallery_add(&run->shown, who->label, error ? NULL : result);
}

static calo_status hold_trials(contest *run, const exercise *posed)
{
    if (has_truth(run->rules.task))
        TRY(save(run, posed, TRUTH_NAME, alone(&posed->truth)));
    TRY(save(run, posed, INPUT_NAME, exercise_inputs(posed)));
    TRY(gallery_begin(&run->shown, posed->truth,
                      posed->inputs[shown_frame(&run->shown, posed->input_count)]));
    const int first = run->found.count;
    const double part = 1.0 / run->field.count / run->rules.conditions.count;
    for (contestant *who = run->field.all; who < run->field.all + run->field.count; who++) {
        if (who->kind != UNTOUCHED || input_is_comparable(posed))
            TRY(hold_trial(run, posed, who));
        progress_advance(part, who->label);
    }
    return gallery_end(&run->shown, exercise_scene(posed), &run->found, first, run->found.count);
}

/* A bad picture is reported, and the others go on. Any other failure would meet them all. */
static calo_status pass_over(const attempt *work, calo_status status, const char *path,
                             bool *is_unusable)
{
    const char *message = attempt_message(work);
    bool is_named = starts_with(message, path);
    print_error("%s%s%s", is_named ? "" : path, is_named ? "" : ": ", message);
    *is_unusable = true;
    return status == CALO_BAD_INPUT ? CALO_OK : status;
}

static calo_status evaluate_picture(contest *run, const subject *picture, bool *is_unusable)
{
    attempt loading = {run->asked->ctx};
    SCOPED_PICTURE calo_image *original = NULL;
    calo_status status = load_original(&loading, &run->rules, &run->pictures, picture, &original);
    if (status != CALO_OK) /* even for want of memory or of a codec, which the next may not need */
        return pass_over(&loading, CALO_BAD_INPUT, picture->path, is_unusable);
    const grid *conditions = &run->rules.conditions;
    for (int i = 0; i < conditions->count && status == CALO_OK; i++) {
        exercise posed =
            exercise_new(&run->rules, picture, &conditions->points[i], run->starter.scratch);
        print_report(CALO_DETAIL, "%s %s", picture->name, posed.condition);
        attempt work = {run->asked->ctx};
        status = exercise_prepare(&work, &posed, original);
        status = status == CALO_OK ? hold_trials(run, &posed)
                                   : pass_over(&work, status, picture->path, is_unusable);
        exercise_clear(&posed);
    }
    return status;
}

static json_t *describe_run(const contest *run)
{
    json_t *sets = needed(json_array()), *conditions = needed(json_array());
    for (int i = 0; i < run->pictures.sets.count; i++)
        json_array_append_new(sets, json_text(run->pictures.sets.items[i]));
    for (int i = 0; i < run->rules.conditions.count; i++)
        json_array_append_new(conditions,
                              json_text(bindings_label(&run->rules.conditions.points[i])));
    return json_pack("{s:s, s:s, s:i, s:i, s:i, s:i, s:o, s:o}", "calotype", calo_version(), "cpu",
                     calo_cpu_name(), "threads", calo_context_threads(run->asked->ctx), "shard",
                     run->asked->common.part.number, "shards", run->asked->common.part.count,
                     "unusable", run->unusable, "sets", sets, "conditions", conditions);
}

/* A run that has written its results ends now as it did then. */
static calo_status recall(const char *path)
{
    results earlier = {0};
    calo_status status = results_read(&earlier, path, NULL);
    int unusable = 0;
    json_unpack(earlier.head, "{s:[{s:i}]}", "runs", "unusable", &unusable);
    results_clear(&earlier);
    TRY(status);
    if (unusable > 0)
        return FAIL(CALO_BAD_INPUT, "%s lacks pictures that were unusable; delete it to try again",
                    path);
    print_report(CALO_NOTICE, "%s is there, so nothing is left to do", path);
    return CALO_OK;
}

/* The results mark a run as done, so they must be the last file that it writes. */
static calo_status skip_if_done(contest *run)
{
    const eval_options *options = run->options;
    const char *output = run->asked->common.output, *path = run->saved ? run->saved : output;
    const table_format format = options->format ? options->format : table_format_of_path(output);
    if (run->asked->common.save.replace)
        return FAIL(CALO_BAD_USAGE, "give --force or --skip-existing, not both");
    if (options->report || options->crops ||
        (run->saved ? output != NULL : !output || is_device(output) || format != TABLE_JSON))
        return FAIL(CALO_BAD_USAGE,
                    "--skip-existing takes one output, --save FOLDER or -o FILE.json; "
                    "'calo eval join' makes the others from that");
    run->is_done = keep_if_made(path);
    return run->is_done ? recall(path) : CALO_OK;
}

static calo_status open_contest(contest *run)
{
    const request *asked = run->asked;
    TRY(protocol_open(asked, &run->rules));
    TRY(lineup_open(&run->rules, &run->field));
    TRY(rehearse(&run->rules, &run->field));
    if (run->options->save)
        run->saved = new_results_path(run->options->save, asked->common.part);
    if (run->options->skip_existing)
        TRY(skip_if_done(run));
    if (run->is_done)
        return CALO_OK;
    TRY(check_outputs(asked, run->saved));
    TRY(dataset_open(asked, &run->starter, &run->pictures));
    run->found = results_new(run->rules.op->name, protocol_as_json(&run->rules),
                             metrics_as_json(&run->rules));
    run->shown =
        gallery_new(asked, run->rules.task, run->pictures.count * run->rules.conditions.count);
    return CALO_OK;
}

/* What was found before a failure is not written, since it would pass for the whole. */
static calo_status hold_contest(contest *run)
{
    calo_status status = CALO_OK;
    progress_begin(run->pictures.count);
    for (int i = 0; i < run->pictures.count && status == CALO_OK; i++) {
        bool is_unusable = false;
        status = evaluate_picture(run, &run->pictures.subjects[i], &is_unusable);
        run->unusable += is_unusable;
    }
    progress_end();
    TRY(status);
    if (run->found.count == 0 && run->unusable > 0)
        return CALO_BAD_INPUT;
    json_array_append_new(json_object_get(run->found.head, "runs"), describe_run(run));
    TRY(results_settle(&run->found));
    TRY(write_outputs(run->asked, run->saved, &run->found, &run->shown));
    return run->unusable > 0 ? CALO_BAD_INPUT : CALO_OK;
}

calo_status evaluate(const request *asked)
{
    contest run = {asked, asked->own.values};
    calo_status status = launcher_open(&run.starter);
    if (status == CALO_OK)
        status = open_contest(&run);
    if (status == CALO_OK && !run.is_done)
        status = hold_contest(&run);
    gallery_clear(&run.shown);
    results_clear(&run.found);
    free(run.saved);
    dataset_close(&run.pictures);
    lineup_close(&run.field);
    protocol_close(&run.rules);
    launcher_close(&run.starter);
    return status;
}
