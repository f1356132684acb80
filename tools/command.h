/* The commands, and the frame that they all run in. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "common.h"

/* What the user asked for, parsed and checked. */
typedef struct request {
    const calo_op *op;
    option_set own; /* the options in op's table */
    common_options common;
    text_list inputs;  /* from the arguments, then from --files-from */
    calo_context *ctx; /* for the main thread */
} request;

/* Each of the library's operations is a command. Any other describes itself in the same form, so
 * that one mechanism serves their options and their help. */
typedef struct command {
    const calo_op *op;                        /* NULL: there is no such command */
    unsigned families;                        /* of common options */
    calo_status (*run)(const request *asked); /* prints why it fails */
    const char *advice;                       /* on an option that it does not have; may be NULL */
} command;

/* Counts from 0, in no particular order. */
command command_at(int index);
command command_named(const char *name);
command command_of_program(const char *path); /* such as "/usr/bin/calo-merge" */

/* `words` are the arguments after the command's name, and end with NULL. Returns the exit status.
 */
int command_main(command chosen, char *const *words);

calo_status print_version(void);

/* Where to turn for a name that is no tool's: to the tools that have such an option, or to the
 * help. The caller frees it. */
char *new_advice_on(const char *name);

/* The flag that makes the inputs frames of one scene, or NULL. */
const calo_param *gathering_flag(const calo_op *op);

/* The commands that are not one of the library's operations. */
extern const command compare_command;
extern const command eval_command;
extern const command info_command;
extern const command run_command;

#endif
