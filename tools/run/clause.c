#include "run/clause.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"

typedef enum scope {
    ANY_STEP,
    FIRST_STEP,
    LAST_STEP,
    WHOLE_RUN,
} scope;

/* Of the common options, a step takes those that bear on its pictures. The rest stay with whoever
 * runs a recipe, so that it cannot replace files or lift a limit. */
static scope scope_of(const calo_param *param)
{
    static const struct {
        const char *name;
        scope within;
    } scopes[] = {
        {"assume", ANY_STEP},          {"bits", ANY_STEP},    {"colorspace", ANY_STEP},
        {"format", ANY_STEP},          {"group", ANY_STEP},   {"max-bytes", ANY_STEP},
        {"output", LAST_STEP},         {"quality", ANY_STEP}, {"strip", ANY_STEP},
        {"read-gain-map", FIRST_STEP},
    };
    for (int i = 0; i < COUNT(scopes); i++)
        if (strcmp(scopes[i].name, param->name) == 0)
            return scopes[i].within;
    return WHOLE_RUN;
}

static bool is_last(position at)
{
    return at.index == at.count - 1;
}

/* `name` may be NULL. */
static void set_label(clause *read, position at, int line, const char *name)
{
    SCOPED char *place =
        at.file ? new_text("%s: line %d", at.file, line) : new_text("step %d", at.index + 1);
    free(read->label);
    read->label = name ? new_text("%s (%s)", place, name) : new_text("%s", place);
    console_set_place(read->label);
}

static calo_status refuse_unknown(const char *name, position at)
{
    calo_suggestion suggestion = {name};
    for (const calo_op *const *op = calo_ops(); *op; op++)
        calo_suggest(&suggestion, (*op)->name);
    if (!at.file && at.count == 1 && strpbrk(name, "./"))
        return FAIL(CALO_BAD_USAGE,
                    "there is no operation '%s'; give the chain before the inputs, or a recipe as "
                    "--recipe FILE",
                    name);
    if (strpbrk(name, ",;&"))
        return FAIL(CALO_BAD_USAGE, "there is no operation '%s'; put ! between steps", name);
    if (suggestion.nearest)
        return FAIL(CALO_BAD_USAGE, "there is no operation '%s'; did you mean '%s'?", name,
                    suggestion.nearest);
    SCOPED char *advice = new_advice_on(name);
    return FAIL(CALO_BAD_USAGE, "there is no operation '%s'; %s", name, advice);
}

/* Takes the name off the words: "resize", or "calo resize" or "calo-resize" as in a pipe. */
static calo_status take_command(char *const **words, position at, command *chosen)
{
    if ((*words)[1] && strcasecmp(base_name(**words), "calo") == 0)
        ++*words;
    const char *typed = *(*words)++;
    const bool prefixed = strncasecmp(base_name(typed), "calo-", strlen("calo-")) == 0;
    SCOPED char *name = new_text("%s", prefixed ? base_name(typed) + strlen("calo-") : typed);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    *chosen = command_named(name);
    if (!chosen->op)
        return refuse_unknown(typed, at);
    if (!calo_op_find(name))
        return FAIL(CALO_BAD_USAGE, "%s cannot be a step; run it as a tool of its own", name);
    return CALO_OK;
}

static calo_status refuse_step_name(const char *word)
{
    if (!calo_op_find(word))
        return CALO_OK;
    return FAIL(CALO_BAD_USAGE, "'%s' is not an option; put ! before it to start a step", word);
}

/* Before the options are parsed, or a forgotten ! would be blamed on the next step's options. */
static calo_status refuse_joined_steps(char *const *words)
{
    for (bool may_be_value = false; *words; words++) {
        const char *word = *words;
        if (!may_be_value)
            TRY(refuse_step_name(word));
        may_be_value = word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1])) &&
                       !strchr(word, '=');
    }
    return CALO_OK;
}

/* Between tools, "-" only says what is so anyway. */
static calo_status refuse_operands(const text_list *operands, position at)
{
    for (int i = 0; i < operands->count; i++) {
        const char *word = operands->items[i];
        TRY(refuse_step_name(word));
        if (at.index == 0 || !is_standard(word))
            return FAIL(CALO_BAD_USAGE,
                        "'%s' is not an option; name inputs and -o on the command line, and put a "
                        "value with blanks in quotes",
                        word);
    }
    return CALO_OK;
}

static calo_status check_scopes(const option_set *set, position at)
{
    for (const calo_param *param = set->table; param->name; param++) {
        const scope within = set->typed[param - set->table] ? scope_of(param) : ANY_STEP;
        if (within == WHOLE_RUN)
            return FAIL(CALO_BAD_USAGE, "--%s is for the whole run; give it on the command line",
                        param->name);
        if ((within == FIRST_STEP && at.index > 0) || (within == LAST_STEP && !is_last(at)))
            return FAIL(CALO_BAD_USAGE, "--%s belongs to the %s step", param->name,
                        within == FIRST_STEP ? "first" : "last");
    }
    return CALO_OK;
}

/* Rather than a shape, a formula or a list of numbers. */
static bool names_file(const calo_param *param, const char *typed, const char *in_folder)
{
    if (param->type != CALO_PARAM_MASK && param->type != CALO_PARAM_KERNEL &&
        param->type != CALO_PARAM_PER_FRAME)
        return true;
    const char *dot = strrchr(typed, '.');
    const bool has_extension = dot && isalpha((unsigned char)dot[1]) && !strchr(typed, ':');
    return has_extension || access(in_folder, F_OK) == 0 || access(typed, F_OK) == 0;
}

/* The value of an option that may name a file, as it is found from the working folder. */
static const char *located(clause *read, const calo_param *param, const char *typed, position at)
{
    if (!typed || !at.folder[0] || typed[0] == '/' || is_standard(typed))
        return typed;
    SCOPED char *path = new_text("%s%s", at.folder, typed);
    if (!names_file(param, typed, path))
        return typed;
    text_list_add(&read->paths, path);
    return read->paths.items[read->paths.count - 1];
}

static void locate_files(clause *read, const option_set *set, position at)
{
    for (const calo_param *param = set->table; param->name; param++) {
        const char **typed = &set->typed[param - set->table];
        if (may_name_file(param))
            *typed = located(read, param, *typed, at);
        else if (*typed && strcmp(param->name, "colorspace") == 0 && strpbrk(*typed, "./"))
            *typed = read->common.text.colorspace = located(read, param, *typed, at);
    }
}

/* Outputs are left out, so that the chain can be run again on other pictures. */
static void note_given(clause *read, const option_set *set)
{
    for (const calo_param *param = set->table; param->name; param++) {
        const char *typed = set->typed[param - set->table];
        if (!typed || param->type == CALO_PARAM_OUTPUT || scope_of(param) == LAST_STEP)
            continue;
        SCOPED char *value = new_quoted(typed);
        SCOPED char *setting =
            param->type == CALO_PARAM_FLAG
                ? new_text("--%s", param->name)
                : new_text("--%s%s%s", param->name, starts_with(typed, "--") ? "=" : " ", value);
        text_list_add(&read->given, setting);
    }
}

/* `sets` are the step's own, then the common ones. */
static calo_status parse_step(calo_context *ctx, char *const *words, const option_set *sets,
                              position at, clause *read)
{
    TRY(refuse_joined_steps(words));
    text_list operands = {0};
    calo_status status = parse_options(ctx, read->made.op->name, NULL, sets, words, &operands);
    if (status == CALO_OK)
        status = refuse_operands(&operands, at);
    text_list_clear(&operands);
    TRY(status);
    for (const option_set *set = sets; set->table; set++) {
        if (set > sets)
            TRY(check_scopes(set, at));
        locate_files(read, set, at);
        note_given(read, set);
    }
    TRY(check_required(sets));
    return common_interpret(ctx, &read->common);
}

static calo_status read_options(calo_context *ctx, char *const *words, command chosen, position at,
                                clause *read)
{
    read->made = (step){chosen.op, own_options_new(chosen.op)};
    option_set sets[MOST_SETS] = {read->made.own};
    common_declare(&read->common, chosen.families, sets + 1);
    for (option_set *set = sets + 1; set->table; set++)
        set->typed = new_array(table_length(set->table), sizeof *set->typed);
    calo_status status = parse_step(ctx, words, sets, at, read);
    for (option_set *set = sets + 1; set->table; set++)
        free(set->typed);
    return status;
}

/* Of a step that hands its pictures to another. */
static calo_status check_handover(const step *one)
{
    const calo_save_options *save = &one->save;
    if (one->op->text_extension)
        return FAIL(CALO_BAD_USAGE, "it makes a text and no picture, so it must be the last step");
    TRY(check_writable(save->format));
    if (save->format == CALO_FORMAT_PIPE && (save->quality || save->max_bytes))
        return FAIL(CALO_BAD_USAGE,
                    "--%s belongs to the last step, unless this one has a --format too",
                    save->quality ? "quality" : "max-bytes");
    return CALO_OK;
}

static calo_status read_step(calo_context *ctx, char *const *words, int line, position at,
                             clause *read)
{
    command chosen;
    set_label(read, at, line, NULL);
    TRY(take_command(&words, at, &chosen));
    set_label(read, at, line, chosen.op->name);
    TRY(read_options(ctx, words, chosen, at, read));

    step *made = &read->made;
    made->load = read->common.load;
    made->save = read->common.save;
    made->label = read->label;
    made->given = &read->given;
    if (is_last(at))
        return CALO_OK;
    made->save.format = made->save.format ? made->save.format : CALO_FORMAT_PIPE;
    return check_handover(made);
}

calo_status clause_read(calo_context *ctx, const phrase *written, position at, clause *read)
{
    SCOPED char **words = new_array(written->words.count + 1, sizeof *words);
    memcpy(words, written->words.items, written->words.count * sizeof *words);
    calo_status status = read_step(ctx, words, written->line, at, read);
    console_set_place(NULL);
    return status;
}

void clause_clear(clause *read)
{
    if (read->made.op)
        own_options_free(&read->made.own);
    common_clear(&read->common);
    free(read->label);
    text_list_clear(&read->given);
    text_list_clear(&read->paths);
}
