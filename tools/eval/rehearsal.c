#include "rehearsal.h"

#include <calotype/deblur.h>
#include <string.h>

#include "console.h"
#include "folders.h"
#include "pictures.h"
#include "template.h"
#include "trial.h"

static calo_status check_command(const contestant *who, bindings *known)
{
    text_list placeholders = {0}, words = {0};
    add_placeholders(&placeholders, who->source);
    const char *in = placeholder_for(&placeholders, "in"),
               *out = placeholder_for(&placeholders, "out");
    bind_value(known, in ? in : "in", "");
    bind_value(known, out ? out : "out", "");
    calo_status status = split_command(who->source, &words);
    if (status == CALO_OK)
        status = check_placeholders("external", who->source, known);
    text_list_clear(&placeholders);
    text_list_clear(&words);
    return status;
}

static calo_status check_contestant(const contestant *who, const exercise *posed)
{
    if (who->kind != EXTERNAL && who->kind != ELSEWHERE)
        return CALO_OK;
    bindings known = {0};
    bind_all(&known, who->kind == EXTERNAL ? &posed->facts : &posed->places);
    bind_all(&known, &who->settings);
    calo_status status = who->kind == EXTERNAL ? check_command(who, &known)
                                               : check_placeholders("results", who->source, &known);
    bindings_clear(&known);
    return status;
}

/* One folder for every condition would have its pictures scored under all but their own. */
static calo_status check_place(const char *option, const char *place, const exercise *first,
                               const exercise *other)
{
    SCOPED char *a = fill_placeholders(place, &first->places);
    SCOPED char *b = fill_placeholders(place, &other->places);
    if (strcmp(a, b) == 0 && strcmp(first->condition, other->condition) != 0)
        return FAIL(CALO_BAD_USAGE,
                    "--%s: %s cannot serve both %s and %s; put {condition} in it, say", option,
                    place, first->condition, other->condition);
    bool is_fixed = strcmp(b, place) == 0 && !is_renaming(place);
    if (is_fixed && !is_folder(place))
        return FAIL(CALO_BAD_INPUT, "--%s: there is no folder %s", option, place);
    return CALO_OK;
}

static calo_status check_blur(const request *asked, const char *blur, const exercise *posed)
{
    calo_context *ctx = asked->ctx;
    if (strchr(blur, '{'))
        return check_placeholders("blur", blur, &posed->places);
    SCOPED_PICTURE calo_image *kernel = NULL;
    return reported(ctx, calo_load_kernel(ctx, blur, &asked->common.load, &kernel));
}

static calo_status check_condition(const lineup *field, const exercise *first,
                                   const exercise *other)
{
    const char *pairs = other->rules->options->pairs, *blur = bound_value(&other->places, "blur");
    if (blur)
        TRY(check_blur(other->rules->asked, blur, other));
    if (pairs) {
        TRY(check_placeholders("pairs", pairs, &other->places));
        TRY(check_place("pairs", pairs, first, other));
    }
    for (const contestant *who = field->all; who < field->all + field->count; who++) {
        TRY(check_contestant(who, other));
        if (who->kind == ELSEWHERE && who->settings.names.count == 0)
            TRY(check_place("results", who->source, first, other));
    }
    return CALO_OK;
}

calo_status rehearse(const protocol *rules, const lineup *field)
{
    const subject anyone = {"", "set", "picture"};
    const grid *conditions = &rules->conditions;
    exercise first = exercise_new(rules, &anyone, &conditions->points[0], "");
    calo_status status = CALO_OK;
    for (int i = 0; i < conditions->count && status == CALO_OK; i++) {
        exercise other = exercise_new(rules, &anyone, &conditions->points[i], "");
        status = check_condition(field, &first, &other);
        exercise_clear(&other);
    }
    exercise_clear(&first);
    return status;
}
