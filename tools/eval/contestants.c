#include "contestants.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "results.h"
#include "template.h"

/* Adds one contestant for each point of the sweep along the axes that it `uses`. */
static calo_status enter(lineup *field, contestant_kind kind, const char *name, const char *source,
                         const axes *sweep, const text_list *uses)
{
    grid points = grid_over(sweep, uses);
    field->all = needed(reallocarray(field->all, field->count + points.count, sizeof(contestant)));
    bool is_taken = strcmp(name, TRUTH_NAME) == 0;
    for (int i = 0; i < points.count; i++) {
        const char *settings = bindings_label(&points.points[i]);
        contestant added = {kind, new_text("%s%s%s", name, settings[0] ? " " : "", settings),
                            new_text("%s", source)};
        bind_all(&added.settings, &points.points[i]);
        for (int k = 0; k < field->count; k++)
            is_taken |= strcmp(field->all[k].label, added.label) == 0;
        field->all[field->count++] = added;
    }
    grid_clear(&points);
    return is_taken ? FAIL(CALO_BAD_USAGE, "the name '%s' is taken; choose another", name)
                    : CALO_OK;
}

static calo_status read_sweep(const protocol *rules, axes *sweep)
{
    const text_list *given = all_values(rules->asked, "sweep");
    for (int i = 0; i < given->count; i++) {
        SCOPED char *name = NULL;
        const char *values;
        TRY(split_assignment("sweep", given->items[i], &name, &values));
        const calo_param *param = calo_param_find(rules->op->params, name);
        if (param && (param->type == CALO_PARAM_OUTPUT || strcmp(name, "method") == 0))
            return FAIL(CALO_BAD_USAGE, "--sweep cannot set %s; see --methods and --save", name);
        axes_add(sweep, name, values, param);
    }
    return CALO_OK;
}

/* Adds the axes that are the operation's options to `uses`, having checked their values. */
static calo_status check_own_axes(const protocol *rules, const axes *sweep, text_list *uses)
{
    SCOPED void *params = new_array(1, rules->op->params_size);
    for (int i = 0; i < sweep->names.count; i++) {
        const calo_param *param = calo_param_find(rules->op->params, sweep->names.items[i]);
        if (!param)
            continue;
        text_list_add(uses, param->name);
        for (int k = 0; k < sweep->values[i].count && !may_name_file(param); k++)
            TRY(parse_setting(rules->asked->ctx, param->name, param, sweep->values[i].items[k],
                              params));
    }
    return CALO_OK;
}

/* Every row of the operation's table that is not an alias, so that a new method joins in. */
static void add_usual_methods(const protocol *rules, const calo_param *method, text_list *methods)
{
    if (rules->task->methods) {
        add_listed_items(methods, rules->task->methods);
        return;
    }
    for (const calo_choice *choice = method->choices; choice->name; choice++)
        if (choice->help)
            text_list_add(methods, choice->name);
    if (rules->task->burst_method && bound_value(&rules->conditions.points[0], "burst"))
        text_list_add(methods, rules->task->burst_method);
}

static calo_status choose_methods(const protocol *rules, text_list *methods)
{
    const calo_param *method = calo_param_find(rules->op->params, "method");
    const text_list *given = all_values(rules->asked, "methods");
    if (given->count == 0)
        add_usual_methods(rules, method, methods);
    for (int i = 0; i < given->count; i++)
        if (strcmp(given->items[i], "none") != 0)
            add_listed_items(methods, given->items[i]);
    SCOPED void *params = new_array(1, rules->op->params_size);
    for (int i = 0; i < methods->count; i++)
        if (!is_burst_method(rules->task, methods->items[i]))
            TRY(parse_setting(rules->asked->ctx, "methods", method, methods->items[i], params));
    return CALO_OK;
}

static calo_status enter_methods(const protocol *rules, const axes *sweep, lineup *field)
{
    text_list methods = {0}, uses = {0};
    calo_status status = choose_methods(rules, &methods);
    if (status == CALO_OK && methods.count > 0)
        status = check_own_axes(rules, sweep, &uses);
    for (int i = 0; i < methods.count && status == CALO_OK; i++)
        status = enter(field, BUILT_IN, methods.items[i], methods.items[i], sweep, &uses);
    text_list_clear(&methods);
    text_list_clear(&uses);
    return status;
}

static calo_status enter_others(const protocol *rules, const axes *sweep, contestant_kind kind,
                                lineup *field)
{
    const char *option = kind == EXTERNAL ? "external" : "results";
    const text_list *given = all_values(rules->asked, option);
    for (int i = 0; i < given->count; i++) {
        SCOPED char *name = NULL;
        const char *source;
        TRY(split_assignment(option, given->items[i], &name, &source));
        text_list uses = {0};
        add_placeholders(&uses, source);
        calo_status status = enter(field, kind, name, source, sweep, &uses);
        text_list_clear(&uses);
        TRY(status);
    }
    return CALO_OK;
}

static calo_status check_sweep_is_used(const protocol *rules, const axes *sweep,
                                       const lineup *field)
{
    for (int i = 0; i < sweep->names.count; i++) {
        const char *name = sweep->names.items[i];
        bool is_used = false;
        for (int k = 0; k < field->count; k++)
            is_used |= bound_value(&field->all[k].settings, name) != NULL;
        if (is_used)
            continue;
        calo_suggestion suggestion = {name};
        for (const calo_param *param = rules->op->params; param->name; param++)
            calo_suggest(&suggestion, param->name);
        if (suggestion.nearest && strcmp(suggestion.nearest, name) != 0)
            return FAIL(CALO_BAD_USAGE, "--sweep: there is no '%s'; did you mean '%s'?", name,
                        suggestion.nearest);
        return FAIL(CALO_BAD_USAGE, "--sweep: no method has a --%s, and no command a {%s}", name,
                    name);
    }
    return CALO_OK;
}

static calo_status enter_all(const protocol *rules, axes *sweep, lineup *field)
{
    TRY(enter(field, UNTOUCHED, INPUT_NAME, "", sweep, NULL));
    TRY(read_sweep(rules, sweep));
    TRY(enter_methods(rules, sweep, field));
    TRY(enter_others(rules, sweep, EXTERNAL, field));
    TRY(enter_others(rules, sweep, ELSEWHERE, field));
    return check_sweep_is_used(rules, sweep, field);
}

calo_status lineup_open(const protocol *rules, lineup *opened)
{
    *opened = (lineup){0};
    axes sweep = {0};
    calo_status status = enter_all(rules, &sweep, opened);
    axes_clear(&sweep);
    return status;
}

void lineup_close(lineup *opened)
{
    for (int i = 0; i < opened->count; i++) {
        free(opened->all[i].label);
        free(opened->all[i].source);
        bindings_clear(&opened->all[i].settings);
    }
    free(opened->all);
}
