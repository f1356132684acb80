/* Long options are never abbreviated, so that adding one breaks nobody's script. */
#include "options.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"

static const struct {
    char letter;
    const char *name;
} short_options[] = {
    {'f', "force"}, {'h', "help"}, {'j', "threads"}, {'o', "output"}, {'v', "verbose"},
};

typedef struct parser {
    calo_context *ctx;
    const char *tool, *advice;
    const option_set *sets;
    char *const *words; /* those still to be read */
} parser;

typedef struct option {
    const option_set *set;
    const calo_param *param; /* NULL: there is no such option */
} option;

int table_length(const calo_param *table)
{
    int length = 0;
    while (table[length].name)
        length++;
    return length;
}

option_set own_options_new(const calo_op *op)
{
    const int rows = table_length(op->params);
    option_set own = {"Options", op->params, new_array(1, op->params_size),
                      new_array(rows, sizeof *own.typed), new_array(rows, sizeof *own.repeated)};
    calo_params_init(own.table, own.values);
    return own;
}

void own_options_free(option_set *own)
{
    for (int i = 0; own->table[i].name; i++)
        text_list_clear(&own->repeated[i]);
    free(own->repeated);
    free(own->typed);
    free(own->values);
}

char short_option(const calo_param *param)
{
    for (int i = 0; i < COUNT(short_options); i++)
        if (strcmp(short_options[i].name, param->name) == 0)
            return short_options[i].letter;
    return 0;
}

static option find_long(const parser *p, const char *name)
{
    for (const option_set *set = p->sets; set->table; set++) {
        const calo_param *param = calo_param_find(set->table, name);
        if (param)
            return (option){set, param};
    }
    return (option){0};
}

static option find_short(const parser *p, char letter)
{
    for (int i = 0; i < COUNT(short_options); i++)
        if (short_options[i].letter == letter)
            return find_long(p, short_options[i].name);
    return (option){0};
}

static calo_status refuse_unknown(const parser *p, const char *dashes, const char *name)
{
    calo_suggestion suggestion = {name};
    for (const option_set *set = p->sets; set->table; set++)
        for (const calo_param *param = set->table; param->name; param++)
            calo_suggest(&suggestion, param->name);
    if (suggestion.nearest)
        return FAIL(CALO_BAD_USAGE, "there is no option %s%s; did you mean --%s?", dashes, name,
                    suggestion.nearest);
    if (p->advice)
        return FAIL(CALO_BAD_USAGE, "there is no option %s%s; %s", dashes, name, p->advice);
    return FAIL(CALO_BAD_USAGE, "there is no option %s%s; see 'calo %s --help'", dashes, name,
                p->tool);
}

/* A value may start with a dash, as a negative number does, but it is not another option. */
static bool is_value(const parser *p, const char *word)
{
    if (!word || word[0] != '-' || !word[1])
        return word != NULL;
    return word[1] != '-' && (word[2] || !find_short(p, word[1]).param);
}

bool may_name_file(const calo_param *param)
{
    return param->type == CALO_PARAM_PER_FRAME || param->type == CALO_PARAM_TEXT_FILE ||
           param->type == CALO_PARAM_PICTURE || param->type == CALO_PARAM_MASK ||
           param->type == CALO_PARAM_KERNEL || param->type == CALO_PARAM_MAP;
}

/* `value` is what was attached to the option, or NULL. */
static calo_status take_option(parser *p, option found, const char *value)
{
    const calo_param *param = found.param;
    if (param->type == CALO_PARAM_FLAG) {
        if (value)
            return FAIL(CALO_BAD_USAGE, "--%s takes no value", param->name);
    } else {
        if (!value && is_value(p, *p->words))
            value = *p->words++;
        if (!value || !value[0])
            return FAIL(CALO_BAD_USAGE, "--%s needs a value", param->name);
    }
    if (found.set->typed)
        found.set->typed[param - found.set->table] = value ? value : "";
    if (found.set->repeated && value)
        text_list_add(&found.set->repeated[param - found.set->table], value);
    if (may_name_file(param))
        return CALO_OK;
    return reported(p->ctx, calo_param_parse(p->ctx, param, value, found.set->values));
}

static calo_status take_long(parser *p, const char *word)
{
    const char *end = strchrnul(word, '=');
    SCOPED char *name = new_text("%.*s", (int)(end - word), word);
    option found = find_long(p, name);
    if (!found.param)
        return refuse_unknown(p, "--", name);
    return take_option(p, found, *end ? end + 1 : NULL);
}

/* Such as "fv" or "j4". */
static calo_status take_short(parser *p, const char *letters)
{
    if (find_long(p, letters).param) /* or -output would write a file called "utput" */
        return refuse_unknown(p, "-", letters);
    for (const char *letter = letters; *letter; letter++) {
        option found = find_short(p, *letter);
        if (!found.param)
            return refuse_unknown(p, "-", letters);
        if (found.param->type != CALO_PARAM_FLAG)
            return take_option(p, found, letter[1] ? letter + 1 + (letter[1] == '=') : NULL);
        TRY(take_option(p, found, NULL));
    }
    return CALO_OK;
}

calo_status parse_options(calo_context *ctx, const char *tool, const char *advice,
                          const option_set *sets, char *const *words, text_list *operands)
{
    parser p = {ctx, tool, advice, sets, words};
    for (bool options_ended = false; *p.words;) {
        const char *word = *p.words++;
        if (options_ended || word[0] != '-' || !word[1])
            text_list_add(operands, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else
            TRY(word[1] == '-' ? take_long(&p, word + 2) : take_short(&p, word + 1));
    }
    return CALO_OK;
}

calo_status check_required(const option_set *set)
{
    for (const calo_param *param = set->table; param->name; param++)
        if (param->required && !set->typed[param - set->table])
            return FAIL(CALO_BAD_USAGE, "--%s is needed: %s", param->name, param->help);
    return CALO_OK;
}
