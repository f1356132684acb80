#include "protocol.h"

#include <math.h>
#include <string.h>

#include "console.h"

/* docs/datasets.md says where these come from. */
static const task tasks[] = {
    {"denoise", RESTORING, "psnr,ssim", .degradations = {"noise=25"}},
    {"deblur", RESTORING, "psnr,ssim", "shifted_psnr", .blind_border = 15,
     .degradations = {"blur=motion:15,30", "noise=2.55"}, .undoes_in_linear = true},
    {"demosaic", RESTORING, "psnr,ssim,ciede2000", .border = 10, .degradations = {"mosaic=RGGB"}},
    {"superres", RESTORING, "psnr,ssim", .channels = CALO_COMPARE_Y, .border = BORDER_OF_SCALE,
     .degradations = {"scale=2"}, .burst_method = "burst"},
    {"devignette", RESTORING, "psnr,ciede2000", .degradations = {"vignette=-0.7,0.2,0"},
     .methods = "estimate"},
    {"merge", MERGING, "psnr,ssim",
     .degradations = {"bracket=-4,-2,0,2,4", "response=film", "shot-noise=20000"}},
    {"tonemap", TONE_MAPPING, "tmqi"},
    {"color2gray", GREYING, "e_score,ccpr,ccfr"},
};

/* The degradations that have an option of their own in eval, and what the operations call them. */
static const struct {
    const char *option, *in_degrade, *fact;
    bool is_evident; /* any camera would know it, so it is told even to the blind */
} shortcuts[] = {
    {"bracket", "bracket", "times"},      {"burst", "burst", "frames", true},
    {"vignette", "vignette", "vignette"}, {"blur", "blur", "kernel"},
    {"scale", "reduce", "scale", true},   {"mosaic", "mosaic", "pattern", true},
    {"noise", "noise", "sigma"},
};

const task *task_named(const char *operation)
{
    for (int i = 0; i < COUNT(tasks); i++)
        if (strcmp(tasks[i].operation, operation) == 0 && calo_op_find(operation))
            return &tasks[i];
    return NULL;
}

bool has_truth(const task *job)
{
    return job->kind == RESTORING || job->kind == MERGING;
}

bool is_burst_method(const task *job, const char *method)
{
    return job->burst_method && strcmp(job->burst_method, method) == 0;
}

static calo_status refuse_operation(const char *name)
{
    calo_suggestion suggestion = {name};
    for (int i = 0; i < COUNT(tasks); i++)
        calo_suggest(&suggestion, tasks[i].operation);
    calo_suggest(&suggestion, "join");
    if (suggestion.nearest)
        return FAIL(CALO_BAD_USAGE, "cannot evaluate '%s'; did you mean '%s'?", name,
                    suggestion.nearest);
    return FAIL(CALO_BAD_USAGE, "cannot evaluate '%s'; '%s --help' lists the operations", name,
                console_name());
}

/* The row in `shortcuts`, or -1. */
static int shortcut_named(const char *name)
{
    for (int i = 0; i < COUNT(shortcuts); i++)
        if (strcmp(shortcuts[i].option, name) == 0 || strcmp(shortcuts[i].in_degrade, name) == 0)
            return i;
    return -1;
}

static bool is_evident(const char *name)
{
    return shortcut_named(name) >= 0 && shortcuts[shortcut_named(name)].is_evident;
}

static const calo_param *degrade_param(const char *name)
{
    int row = shortcut_named(name);
    return calo_param_find(calo_degrade_op.params, row < 0 ? name : shortcuts[row].in_degrade);
}

static calo_status add_degradation(axes *all, const char *name, const char *values)
{
    const calo_param *param = degrade_param(name);
    if (!param || param->type == CALO_PARAM_OUTPUT)
        return FAIL(CALO_BAD_USAGE, "--degrade: there is no '%s'; see 'calo degrade --help'", name);
    int row = shortcut_named(name);
    axes_add(all, row < 0 ? name : shortcuts[row].option, values, param);
    return CALO_OK;
}

static calo_status add_asked_degradations(const request *asked, axes *all)
{
    for (int i = 0; i < COUNT(shortcuts); i++) {
        const text_list *given = all_values(asked, shortcuts[i].option);
        for (int k = 0; k < given->count; k++)
            TRY(add_degradation(all, shortcuts[i].option, given->items[k]));
    }
    const text_list *others = all_values(asked, "degrade");
    for (int i = 0; i < others->count; i++) {
        SCOPED char *name = NULL;
        const char *values;
        TRY(split_assignment("degrade", others->items[i], &name, &values));
        TRY(add_degradation(all, name, values));
    }
    return CALO_OK;
}

/* Of given pairs, only what an operation cannot do without is assumed. Noise of another kind takes
 * the place of the usual noise. */
static calo_status add_usual_degradations(const protocol *rules, axes *all)
{
    const bool is_noisy =
        text_list_has(&all->names, "noise") || text_list_has(&all->names, "shot-noise");
    const char *const *usual = rules->task->degradations;
    for (int i = 0; i < COUNT(rules->task->degradations) && usual[i]; i++) {
        SCOPED char *name = NULL;
        const char *value;
        TRY(split_assignment("degrade", usual[i], &name, &value));
        bool is_replaced = text_list_has(&all->names, name) || (is_noisy && strstr(name, "noise"));
        if (!is_replaced && (!rules->options->pairs || is_evident(name)))
            TRY(add_degradation(all, name, value));
    }
    return CALO_OK;
}

/* So that a condition has one name, whichever of its parts were typed, and in whatever order. */
static int naming_order(const char *a, const char *b)
{
    const int row_a = shortcut_named(a), row_b = shortcut_named(b);
    if (row_a < 0 && row_b < 0)
        return strcmp(a, b);
    return row_a < 0 ? 1 : row_b < 0 ? -1 : row_a - row_b;
}

static calo_status choose_conditions(protocol *rules)
{
    axes all = {0};
    calo_status status = add_asked_degradations(rules->asked, &all);
    if (status == CALO_OK)
        status = add_usual_degradations(rules, &all);
    if (status == CALO_OK && !has_truth(rules->task) && (all.names.count || rules->options->pairs))
        status = FAIL(CALO_BAD_USAGE,
                      "%s is scored against its own input, so that cannot be "
                      "degraded or paired",
                      rules->op->name);
    axes_sort(&all, naming_order);
    rules->conditions = grid_over(&all, NULL);
    axes_clear(&all);
    return status;
}

calo_status degradation_for(const protocol *rules, const bindings *condition,
                            calo_degrade_params *params)
{
    *params = calo_degrade_defaults();
    params->clip = rules->options->clips;
    params->quantise = rules->options->quantises ? CALO_QUANTISE_AUTO : CALO_QUANTISE_OFF;
    if (rules->task->kind == MERGING)
        params->exposure = 1; /* the truth has been metered already */
    params->seed = rules->options->seed;
    params->seed_by = CALO_SEED_BY_NAME;
    for (int i = 0; i < condition->names.count; i++) {
        const char *name = condition->names.items[i], *value = condition->values.items[i];
        if (strcmp(name, "blur") != 0)
            TRY(parse_setting(rules->asked->ctx, name, degrade_param(name), value, params));
    }
    return CALO_OK;
}

static calo_status choose_metrics(protocol *rules, const char *list)
{
    calo_context *ctx = rules->asked->ctx;
    SCOPED char *names = new_text("%s", list);
    rules->compare.metrics = 0;
    for (char *rest = names, *name; (name = strsep(&rest, ","));) {
        unsigned named = 0;
        TRY(reported(ctx, calo_metrics_parse(ctx, name, &named)));
        for (calo_metric metric = 0; metric < CALO_METRIC_COUNT; metric++)
            if (named & ~rules->compare.metrics & 1u << metric)
                rules->metrics[rules->metric_count++] = metric;
        rules->compare.metrics |= named;
    }
    return CALO_OK;
}

static calo_status choose_scoring(protocol *rules)
{
    const request *asked = rules->asked;
    const eval_options *options = rules->options;
    const task *job = rules->task;
    /* Pairs that come without their kernel are a blind test too. */
    bool is_adrift = job->blind_metrics &&
                     (rules->options->blind || !bound_value(&rules->conditions.points[0], "blur"));
    rules->compare = calo_compare_defaults();
    rules->compare.channels =
        all_values(asked, "channels")->count ? options->channels : job->channels;
    rules->compare.border = all_values(asked, "border")->count ? options->border
                            : is_adrift                        ? job->blind_border
                                                               : job->border;
    const char *usual = is_adrift ? job->blind_metrics : job->metrics;
    return choose_metrics(rules, options->metrics ? options->metrics : usual);
}

calo_status protocol_open(const request *asked, protocol *opened)
{
    const char *name = asked->inputs.items[0];
    const eval_options *options = asked->own.values;
    *opened = (protocol){asked, options, task_named(name), calo_op_find(name)};
    if (!opened->task)
        return refuse_operation(name);
    TRY(choose_conditions(opened));
    for (int i = 0; i < opened->conditions.count; i++) {
        calo_degrade_params checked;
        TRY(degradation_for(opened, &opened->conditions.points[i], &checked));
    }
    return choose_scoring(opened);
}

void protocol_close(protocol *opened)
{
    grid_clear(&opened->conditions);
}

static char *new_times(const calo_numbers *stops)
{
    char *times = new_text("%s", "");
    for (int i = 0; i < stops->count; i++) {
        SCOPED char *before = times;
        times = new_text("%s%s%.9g", before, i ? "," : "", exp2(stops->values[i]));
    }
    return times;
}

void add_facts(const protocol *rules, const bindings *condition, const calo_degrade_params *params,
               const char *kernel_path, bindings *facts)
{
    SCOPED char *times = new_times(&params->bracket);
    SCOPED char *threads = new_text("%d", calo_context_threads(rules->asked->ctx));
    bind_value(facts, "threads", threads);
    for (int i = 0; i < condition->names.count; i++) {
        const char *name = condition->names.items[i], *value = condition->values.items[i];
        if (rules->options->blind && !is_evident(name))
            continue;
        bind_value(facts, name, value);
        int row = shortcut_named(name);
        const char *fact = row < 0 ? name : shortcuts[row].fact;
        /* Beside shot noise, the Gaussian part alone is not the true sigma. */
        if (strcmp(fact, "sigma") == 0 && params->shot_noise > 0)
            continue;
        bind_value(facts, fact,
                   strcmp(fact, "times") == 0    ? times
                   : strcmp(fact, "kernel") == 0 ? kernel_path
                                                 : value);
    }
}

void add_told_facts(const bindings *facts, bindings *told)
{
    for (int i = 0; i < COUNT(shortcuts); i++)
        if (bound_value(facts, shortcuts[i].fact))
            bind_value(told, shortcuts[i].fact, bound_value(facts, shortcuts[i].fact));
}

json_t *protocol_as_json(const protocol *rules)
{
    const eval_options *options = rules->options;
    json_t *all = needed(json_object());
    if (has_truth(rules->task))
        json_object_set_new(all, "inputs", json_string(options->pairs ? "given" : "degraded"));
    if (has_truth(rules->task) && !options->pairs) {
        json_object_set_new(all, "seed", json_integer(options->seed));
        json_object_set_new(all, "clip", json_boolean(options->clips));
    }
    json_object_set_new(all, "quantise", json_boolean(options->quantises));
    if (has_truth(rules->task))
        json_object_set_new(all, "blind", json_boolean(rules->options->blind));
    json_object_set_new(all, "channels",
                        json_string(rules->compare.channels == CALO_COMPARE_Y ? "y" : "rgb"));
    int border = rules->compare.border;
    json_object_set_new(all, "border",
                        border == BORDER_OF_SCALE ? json_string("scale") : json_integer(border));
    if (rules->asked->common.load.assume)
        json_object_set_new(all, "assume",
                            json_string(rules->asked->common.load.assume == CALO_ASSUME_LINEAR
                                            ? "linear"
                                            : "srgb"));
    return all;
}

json_t *metrics_as_json(const protocol *rules)
{
    const char *channels = rules->compare.channels == CALO_COMPARE_Y ? " Y" : " RGB";
    json_t *all = needed(json_array());
    for (int i = 0; i < rules->metric_count; i++) {
        const calo_metric_info *info = &calo_metrics[rules->metrics[i]];
        bool has_unit = info->unit[0];
        SCOPED char *title =
            new_text("%s%s%s%s%s%s", info->label, rules->task->kind == MERGING ? "-mu" : "",
                     info->by_channel ? channels : "", has_unit ? " (" : "", info->unit,
                     has_unit ? ")" : "");
        json_array_append_new(all, json_pack("{s:s, s:s, s:i, s:b}", "key", info->name, "title",
                                             title, "decimals", info->decimals, "higher_is_better",
                                             info->higher_is_better));
    }
    return all;
}
