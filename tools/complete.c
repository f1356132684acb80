#include "complete.h"

#include <calotype/compare.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "console.h"
#include "eval/protocol.h"
#include "help.h"

/* The word that is being typed. */
typedef struct word {
    const char *text;
    const char *end; /* the part to complete: what follows "--option=", or a list's last comma */
} word;

static void begin(bool takes_files)
{
    puts(takes_files ? "files" : "words");
}

static void offer(word typed, const char *candidate, const char *meaning)
{
    if (starts_with(candidate, typed.end))
        printf("%.*s%s\t%s\n", (int)(typed.end - typed.text), typed.text, candidate, meaning);
}

static void offer_tools(word typed)
{
    SCOPED command *all = new_command_list();
    for (const command *tool = all; tool->op; tool++)
        offer(typed, tool->op->name, tool->op->summary);
}

static void offer_formats(word typed, bool to_write)
{
    for (calo_format format = CALO_FORMAT_UNKNOWN + 1; format < CALO_FORMAT_COUNT; format++)
        if (!to_write || calo_format_writable(format))
            offer(typed, calo_format_name(format), "");
}

/* In a label such as "auto|off|R,B", the words in lower case stand for themselves. */
static void offer_keywords(word typed, const char *label)
{
    SCOPED char *words = new_text("%s", label);
    for (char *rest = words, *next; (next = strsep(&rest, "|"));)
        if (islower((unsigned char)next[0]))
            offer(typed, next, "");
}

static word last_of_list(word typed)
{
    const char *comma = strrchr(typed.end, ',');
    return (word){typed.text, comma ? comma + 1 : typed.end};
}

static bool takes_files(const calo_param *param)
{
    const char *label = value_label(param);
    return may_name_file(param) || param->type == CALO_PARAM_OUTPUT || strstr(label, "FILE") ||
           strstr(label, "FOLDER") || strcmp(param->name, "colorspace") == 0;
}

static void complete_value(const calo_param *param, word typed)
{
    begin(takes_files(param));
    if (param->choices) {
        for (const calo_choice *choice = param->choices; choice->name; choice++) {
            SCOPED char *meaning = new_choice_meaning(param, choice);
            offer(typed, choice->name, meaning);
        }
    } else if (strcmp(param->name, "format") == 0) {
        offer_formats(typed, true);
    } else if (strcmp(param->name, "accept") == 0) {
        offer_formats(last_of_list(typed), false);
    } else if (strcmp(param->name, "metrics") == 0) {
        for (calo_metric metric = 0; metric < CALO_METRIC_COUNT; metric++)
            offer(last_of_list(typed), calo_metrics[metric].name, calo_metrics[metric].label);
    } else if (param->initial && strcmp(param->initial, "auto") == 0) {
        offer(typed, "auto", "");
    } else {
        offer_keywords(typed, value_label(param));
    }
}

static void complete_option(const option_list *options, word typed)
{
    begin(false);
    for (const option_set *set = options->sets; set->table; set++)
        for (const calo_param *param = set->table; param->name; param++) {
            SCOPED char *option = new_text("--%s", param->name);
            offer(typed, option, param->help);
        }
}

/* The option with a value that `text` names: "--width", "--width=8", or "-o" as in "-fo". */
static const calo_param *valued_option(const option_list *options, const char *text)
{
    if (text[0] != '-' || !text[1])
        return NULL;
    SCOPED char *name = new_text("%.*s", (int)strcspn(text + 2, "="), text + 2);
    for (const option_set *set = options->sets; set->table; set++)
        for (const calo_param *param = set->table; param->name; param++)
            if (text[1] == '-' ? strcmp(param->name, name) == 0
                               : short_option(param) == text[strlen(text) - 1])
                return param->type == CALO_PARAM_FLAG ? NULL : param;
    return NULL;
}

static void complete_operand(command tool, int earlier_operands, word typed)
{
    const bool names_a_task = tool.op == eval_command.op && earlier_operands == 0;
    begin(!names_a_task);
    if (!names_a_task)
        return;
    for (const calo_op *const *op = calo_ops(); *op; op++)
        if (task_named((*op)->name))
            offer(typed, (*op)->name, (*op)->summary);
    offer(typed, "join", "unite results");
}

static void complete_argument(command tool, char *const *words)
{
    const option_list options = options_of(tool);
    const calo_param *waiting = NULL; /* for its value */
    bool options_ended = false;
    int operands = 0;
    for (; words[1]; words++) {
        const bool is_option = !waiting && !options_ended && words[0][0] == '-';
        operands += !waiting && !is_option;
        options_ended |= is_option && strcmp(words[0], "--") == 0;
        waiting = is_option && !strchr(words[0], '=') ? valued_option(&options, words[0]) : NULL;
    }

    const char *text = words[0], *equals = strchr(text, '=');
    if (waiting)
        complete_value(waiting, (word){text, text});
    else if (options_ended || text[0] != '-')
        complete_operand(tool, operands, (word){text, text});
    else if (equals && valued_option(&options, text))
        complete_value(valued_option(&options, text), (word){text, equals + 1});
    else
        complete_option(&options, (word){text, text});
}

calo_status print_completions(const char *tool, char *const *words)
{
    if (!tool && words[0] && words[1])
        tool = *words++;
    if (!words[0])
        return FAIL(CALO_BAD_USAGE, "--complete needs the words that have been typed");

    if (tool && command_named(tool).op) {
        complete_argument(command_named(tool), words);
        return flush_output();
    }
    const word typed = {words[0], words[0]};
    begin(false);
    if (!tool || (strcmp(tool, "help") == 0 && !words[1]))
        offer_tools(typed);
    if (!tool)
        offer(typed, "help", "list the tools, or describe one");
    if (!tool && typed.text[0] == '-') {
        offer(typed, "--help", "list the tools");
        offer(typed, "--version", "print the version");
    }
    return flush_output();
}
