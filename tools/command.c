#include "command.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "escape.h"
#include "folders.h"
#include "help.h"
#include "inputs.h"
#include "operate.h"
#include "signals.h"

/* Those that are not one of the library's operations. tools/meson.build lists them too. */
static const command *const other_commands[] = {&compare_command, &eval_command, &info_command,
                                                &run_command};

static bool is_many(calo_arity arity)
{
    return arity == CALO_MANY_TO_ONE || arity == CALO_MANY_TO_MANY;
}

const calo_param *gathering_flag(const calo_op *op)
{
    for (const calo_param *param = op->params; param->name; param++)
        if (param->gathers)
            return param;
    return NULL;
}

command command_at(int index)
{
    if (index < COUNT(other_commands))
        return *other_commands[index];
    const calo_op *op = calo_ops()[index - COUNT(other_commands)];
    unsigned families = INPUT_OPTIONS | BATCH_OPTIONS | GENERAL_OPTIONS;
    if (op && op->text_extension)
        families |= TEXT_OUTPUT_OPTIONS;
    else
        families |=
            OUTPUT_OPTIONS | (op && (is_many(op->arity) || gathering_flag(op)) ? GROUP_OPTIONS : 0);
    return (command){op, families, operate};
}

command command_named(const char *name)
{
    for (int i = 0;; i++) {
        command candidate = command_at(i);
        if (!candidate.op || strcmp(candidate.op->name, name) == 0)
            return candidate;
    }
}

command command_of_program(const char *path)
{
    static const char prefix[] = "calo-";
    const char *name = base_name(path);
    return starts_with(name, prefix) ? command_named(name + strlen(prefix)) : (command){0};
}

char *new_advice_on(const char *name)
{
    SCOPED char *owners = NULL;
    for (const calo_op *const *op = calo_ops(); *op; op++)
        for (const calo_param *param = (*op)->params; param && param->name; param++)
            if (strcmp(param->name, name) == 0) {
                SCOPED char *earlier = owners;
                owners =
                    new_text("%s%s%s", earlier ? earlier : "", earlier ? ", " : "", (*op)->name);
            }
    return owners ? new_text("--%s is an option of %s", name, owners)
                  : new_text("'calo help' lists them");
}

calo_status print_version(void)
{
    printf("%s (Calotype) %s, using %s\n", console_name(), calo_version(), calo_cpu_name());
    return flush_output();
}

static void report(void *user, calo_level level, const char *message)
{
    (void)user;
    print_report(level, "%s", message);
}

static calo_status serve(command chosen, char *const *words, request *asked)
{
    common_options *common = &asked->common;
    option_set sets[MOST_SETS] = {asked->own};
    common_declare(common, chosen.families, sets + 1);
    TRY(parse_options(asked->ctx, chosen.op->name, chosen.advice, sets, words, &asked->inputs));
    if (common->help)
        return print_help(chosen.op, sets);
    if (common->version)
        return print_version();

    console_set_verbosity(common->quiet, common->verbose);
    TRY(check_required(&asked->own));
    TRY(common_interpret(asked->ctx, common));
    common->settings.report = report;
    *calo_context_settings(asked->ctx) = common->settings;
    TRY(gather_inputs(asked));
    return chosen.run(asked);
}

/* Otherwise a file would be given a closed stream's descriptor, and messages would land in it.
 * Each is opened the wrong way round, so that using it still fails. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int command_main(command chosen, char *const *words)
{
    const calo_op *op = chosen.op;
    console_open(op->name);
    occupy_standard_descriptors();
    signals_install();
    json_needs_memory();

    request asked = {op, own_options_new(op), .ctx = needed(calo_context_new(NULL))};
    calo_status status = serve(chosen, words, &asked);
    own_options_free(&asked.own);
    text_list_clear(&asked.inputs);
    common_clear(&asked.common);
    calo_context_free(asked.ctx);
    return status == CALO_CANCELLED ? CALO_SYSTEM_FAILURE : status;
}
