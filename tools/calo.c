/* calo: lists the commands, and runs one. Each calo-NAME is a link to it. */
#include <string.h>

#include "complete.h"
#include "console.h"
#include "help.h"

static calo_status refuse_unknown(const char *name)
{
    calo_suggestion suggestion = {name};
    for (int i = 0; command_at(i).op; i++)
        calo_suggest(&suggestion, command_at(i).op->name);
    if (suggestion.nearest)
        return FAIL(CALO_BAD_USAGE, "there is no tool '%s'; did you mean '%s'?", name,
                    suggestion.nearest);
    SCOPED char *advice = new_advice_on(name);
    return FAIL(CALO_BAD_USAGE, "there is no tool '%s'; %s", name, advice);
}

static int run(const char *name, char *const *words)
{
    command chosen = command_named(name);
    return chosen.op ? command_main(chosen, words) : (int)refuse_unknown(name);
}

int main(int argc, char **argv)
{
    const command linked = command_of_program(argc > 0 ? argv[0] : "");
    const char *first = argc > 1 ? argv[1] : "help";
    if (strcmp(first, "--complete") == 0)
        return print_completions(linked.op ? linked.op->name : NULL, argv + 2);
    if (linked.op)
        return command_main(linked, argv + 1);
    if (strcmp(first, "--version") == 0)
        return print_version();
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        return argc > 2 ? run(argv[2], (char *[]){"--help", NULL}) : (int)print_commands();
    return run(first, argv + 2);
}
