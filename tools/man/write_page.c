/* Run by the build: prints the man page of calo, or of the calo-NAME that it is given. */
#include <calotype/version.h>
#include <stdio.h>
#include <string.h>

#include "console.h"
#include "help.h"

/* Of a meaning, in columns. A shorter term stands beside it. */
enum {
    USUAL_INDENT = 7,
    NAME_INDENT = 16,
};

/* A line that troff leaves as it is, so that options and examples can be copied. */
static void print_line(const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    if (text[0] == '.')
        fputs("\\&", stdout);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < COUNT(escapes) && escapes[*at])
            fputs(escapes[*at], stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void print_entry(const char *term, int indent, const char *meaning)
{
    printf(".TP %d\n.B ", indent);
    print_line(term);
    print_line(meaning);
}

static void print_head(const char *program, const char *summary, const char *synopsis)
{
    printf(".TH %s 1 \"\" \"Calotype %s\" \"Calotype Manual\"\n", program, CALO_VERSION);
    printf(".nh\n.ad l\n.SH NAME\n");
    SCOPED char *name = new_text("%s - %s", program, summary);
    print_line(name);
    puts(".SH SYNOPSIS");
    print_line(synopsis);
}

/* As in help, each line of the text starts a line. */
static void print_description(const char *text)
{
    puts(".SH DESCRIPTION");
    SCOPED char *lines = new_text("%s", text);
    bool is_new_paragraph = true;
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        if (!line[0] || !is_new_paragraph)
            puts(line[0] ? ".br" : ".PP");
        if (line[0])
            print_line(line);
        is_new_paragraph = !line[0];
    }
}

static void print_examples(const char *text)
{
    puts(".SH EXAMPLES\n.EX");
    SCOPED char *lines = new_text("%s", text);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n")) && (rest || line[0]);) {
        if (line[0] == '#' && line != lines)
            puts(".sp");
        print_line(line);
    }
    puts(".EE");
}

static void print_option(const calo_param *param)
{
    SCOPED char *term = new_option_term(param), *meaning = new_option_meaning(param);
    print_entry(term, USUAL_INDENT, meaning);
    for (const calo_choice *choice = param->choices; choice && choice->name; choice++) {
        SCOPED char *chosen = new_choice_meaning(param, choice);
        if (chosen[0]) {
            puts(".RS\n.PD 0");
            print_entry(choice->name, NAME_INDENT, chosen);
            puts(".PD\n.RE");
        }
    }
}

static void print_tool_page(const char *program, command tool)
{
    const option_list options = options_of(tool);
    SCOPED char *synopsis = new_synopsis(tool.op, options.sets);
    print_head(program, tool.op->summary, synopsis);
    print_description(tool.op->description);
    puts(".SH OPTIONS");
    for (const option_set *set = options.sets; set->table; set++) {
        if (set != options.sets)
            printf(".SS %s\n", set->title);
        for (const calo_param *param = set->table; param->name; param++)
            print_option(param);
    }
    print_examples(tool.op->examples);
    puts(".SH SEE ALSO\n.BR calo (1)");
}

static void print_main_page(void)
{
    print_head("calo", "computational photography for the shell", general_synopsis);
    SCOPED char *about = new_text(
        "%s\n\nEach tool is also a program with a page of its own: calo-merge is 'calo merge'. "
        "Several inputs with -o FOLDER/ are a batch. No file is replaced without --force, and none "
        "appears half written.",
        general_advice);
    print_description(about);

    puts(".SH TOOLS");
    SCOPED command *all = new_command_list();
    for (const command *tool = all; tool->op; tool++)
        print_entry(tool->op->name, NAME_INDENT, tool->op->summary);

    puts(".SH EXIT STATUS");
    print_entry("0", USUAL_INDENT, "done");
    print_entry("1", USUAL_INDENT, "an input is missing, damaged or unsuitable");
    print_entry("2", USUAL_INDENT, "wrong usage, which includes an output that exists");
    print_entry("3", USUAL_INDENT, "a write failed or memory ran out, so a retry may help");

    puts(".SH ENVIRONMENT");
    print_entry("CALO_CPU", USUAL_INDENT, "caps the instruction set: baseline, avx2 or avx512");
    print_entry("OMP_NUM_THREADS", USUAL_INDENT,
                "the number of threads, where --threads is not given");

    print_examples("# merge a bracket, tone map it and make it smaller\n"
                   "calo merge IMG_42*.jpg | calo tonemap | calo resize --width 2048 -o hdr.jpg\n"
                   "# clean a folder of photographs\n"
                   "calo denoise shoot/*.jpg -o clean/\n");
    puts(".SH SEE ALSO\n.BR calo\\-samples (1),");
    puts("and the manual in share/doc/calotype under the installation's prefix.");
}

int main(int argc, char **argv)
{
    const char *program = argc > 1 ? argv[1] : "calo";
    const command tool = command_of_program(program);
    if (tool.op)
        print_tool_page(program, tool);
    else if (strcmp(program, "calo") == 0)
        print_main_page();
    else
        return FAIL(CALO_BAD_USAGE, "there is no program '%s'", program);
    return flush_output();
}
