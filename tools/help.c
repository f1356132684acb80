#include "help.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"

/* In columns. */
enum {
    NARROWEST = 48,
    USUAL_WIDTH = 80,
    WIDEST = 100,
    OPTION_WIDTH = 24,
    COMMAND_WIDTH = 14,
};

const char general_synopsis[] = "calo TOOL [INPUT...] [OPTION...] [-o OUTPUT]";
const char general_advice[] =
    "Without an input a tool reads standard input, and without -o it writes standard output. "
    "'calo help TOOL' shows its options and examples.";

static int page_width(void)
{
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : terminal_width(STDOUT_FILENO);
    return width <= 0          ? USUAL_WIDTH
           : width < NARROWEST ? NARROWEST
           : width > WIDEST    ? WIDEST
                               : width;
}

/* Fills lines from `indent` on, starting in a line that has reached `column`. */
static void print_wrapped(const char *text, int column, int indent)
{
    int width = page_width();
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length >= width) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column > indent ? 1 : indent - column, "", length, text);
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
}

/* Each line is a paragraph, but an indented one is a row of a table, and stays as it is. */
static void print_paragraphs(const char *text)
{
    SCOPED char *lines = new_text("%s", text);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        if (line[0] == ' ')
            puts(line);
        else
            print_wrapped(line, 0, 0);
    }
}

/* A term, and its meaning in a column beside it. */
static void print_entry(int margin, const char *term, int indent, const char *meaning)
{
    int column = printf("%*s%s", margin, "", term);
    if (column + 2 > indent) {
        putchar('\n');
        column = 0;
    }
    print_wrapped(meaning, column, indent);
}

const char *value_label(const calo_param *param)
{
    static const char *const labels[] = {
        [CALO_PARAM_FLAG] = "",         [CALO_PARAM_INTEGER] = "N",
        [CALO_PARAM_NUMBER] = "NUMBER", [CALO_PARAM_CHOICE] = "NAME",
        [CALO_PARAM_NUMBERS] = "LIST",  [CALO_PARAM_PER_FRAME] = "LIST|FILE",
        [CALO_PARAM_TEXT] = "TEXT",     [CALO_PARAM_TEXT_FILE] = "FILE",
        [CALO_PARAM_PICTURE] = "FILE",  [CALO_PARAM_MASK] = "FILE|SHAPE",
        [CALO_PARAM_OUTPUT] = "FILE",   [CALO_PARAM_KERNEL] = "KERNEL",
        [CALO_PARAM_MAP] = "MAP",
    };
    return param->unit ? param->unit : labels[param->type];
}

/* Such as " (0 to 2; default 1)". */
static char *new_terms(const calo_param *param)
{
    const double practically_unbounded = 1e6;
    bool ranged = (param->type == CALO_PARAM_INTEGER || param->type == CALO_PARAM_NUMBER) &&
                  param->max < practically_unbounded;
    const char *label = param->required ? "required" : param->initial ? "default " : "";
    const char *initial = param->initial && !param->required ? param->initial : "";
    if (ranged)
        return new_text(" (%.10g to %.10g%s%s%s)", param->min, param->max, label[0] ? "; " : "",
                        label, initial);
    return label[0] ? new_text(" (%s%s)", label, initial) : new_text("%s", "");
}

char *new_choice_meaning(const calo_param *param, const calo_choice *choice)
{
    if (choice->help)
        return new_text("%s", choice->help);
    const calo_choice *meant = param->choices;
    while (meant->name && !(meant->help && meant->value == choice->value))
        meant++;
    return new_text("the same as %s", meant->name);
}

char *new_option_term(const calo_param *param)
{
    char letter[] = {'-', short_option(param), ',', ' ', 0};
    const char *label = value_label(param);
    return new_text("%s--%s%s%s", letter[1] ? letter : "", param->name, label[0] ? " " : "", label);
}

char *new_option_meaning(const calo_param *param)
{
    SCOPED char *terms = new_terms(param);
    return new_text("%s%s", param->help, terms);
}

char *new_synopsis(const calo_op *op, const option_set *sets)
{
    SCOPED char *start =
        new_text("calo %s [%s...]", op->name, op->input_label ? op->input_label : "PICTURE");
    for (const calo_param *param = op->params; param->name; param++)
        if (param->required) {
            SCOPED char *before = start;
            start = new_text("%s --%s %s", before, param->name, value_label(param));
        }
    bool writes = false;
    for (const option_set *set = sets; set->table; set++)
        writes |= calo_param_find(set->table, "output") != NULL;
    return new_text("%s [OPTION...]%s", start, writes ? " [-o OUTPUT]" : "");
}

option_list options_of(command tool)
{
    option_list list = {{{"Options", tool.op->params}}};
    common_options unused = {0};
    common_declare(&unused, tool.families, list.sets + 1);
    for (option_set *set = list.sets; set->table; set++)
        set->values = NULL;
    return list;
}

static void print_option(const calo_param *param)
{
    SCOPED char *term = new_option_term(param), *meaning = new_option_meaning(param);
    print_entry(2, term, OPTION_WIDTH, meaning);
    for (const calo_choice *choice = param->choices; choice && choice->name; choice++) {
        SCOPED char *chosen = new_choice_meaning(param, choice);
        if (chosen[0])
            print_entry(6, choice->name, OPTION_WIDTH, chosen);
    }
}

static void print_usage(const calo_op *op, const option_set *sets)
{
    SCOPED char *synopsis = new_synopsis(op, sets);
    printf("Usage: %s\n\n", synopsis);
    SCOPED char *about =
        new_text("%c%s. %s", toupper(op->summary[0]), op->summary + 1, op->description);
    print_paragraphs(about);
}

/* Never wrapped, so that they can be copied. */
static void print_examples(const char *lines)
{
    printf("\nExamples:\n");
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] != 0);
    }
}

calo_status print_help(const calo_op *op, const option_set *sets)
{
    print_usage(op, sets);
    for (const option_set *set = sets; set->table; set++) {
        if (set->table->name)
            printf("\n%s:\n", set->title);
        for (const calo_param *param = set->table; param->name; param++)
            print_option(param);
    }
    print_examples(op->examples);
    return flush_output();
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const command *)a)->op->name, ((const command *)b)->op->name);
}

command *new_command_list(void)
{
    int count = 0;
    while (command_at(count).op)
        count++;
    command *all = new_array(count + 1, sizeof *all);
    for (int i = 0; i < count; i++)
        all[i] = command_at(i);
    qsort(all, count, sizeof *all, by_name);
    return all;
}

calo_status print_commands(void)
{
    printf("Usage: %s\n\nTools:\n", general_synopsis);
    SCOPED command *all = new_command_list();
    for (const command *tool = all; tool->op; tool++)
        print_entry(2, tool->op->name, COMMAND_WIDTH, tool->op->summary);
    putchar('\n');
    print_wrapped(general_advice, 0, 0);
    return flush_output();
}
