/* Help on standard output, wrapped to the terminal. */
#ifndef TOOLS_HELP_H
#define TOOLS_HELP_H

#include "command.h"

calo_status print_help(const calo_op *op, const option_set *sets);
calo_status print_commands(void);

/* Its parts, which the man pages and completion share. The caller frees whatever is new. */

extern const char general_synopsis[], general_advice[];

/* In order of name, and ended by one without an `op`. */
command *new_command_list(void);

/* A tool's own options and then the common ones, to be described: they have no values. */
typedef struct option_list {
    option_set sets[MOST_SETS];
} option_list;

option_list options_of(command tool);

char *new_synopsis(const calo_op *op, const option_set *sets);
const char *value_label(const calo_param *param);  /* such as "FILE" */
char *new_option_term(const calo_param *param);    /* such as "-o, --output FILE" */
char *new_option_meaning(const calo_param *param); /* with its range and default */

/* Empty where the option's own text lists the choices. */
char *new_choice_meaning(const calo_param *param, const calo_choice *choice);

#endif
