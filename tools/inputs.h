/* Which files a command reads. */
#ifndef TOOLS_INPUTS_H
#define TOOLS_INPUTS_H

#include "attempt.h"
#include "command.h"

/* Adds the names from --files-from, or else "-" where an input is needed and none was given, and
 * checks that standard input can serve. Prints why it fails. */
calo_status gather_inputs(request *asked);

/* The same without --files-from, for a command that learns only later which operation takes the
 * inputs. `others` counts the companions that read standard input, beside the command's own. */
calo_status settle_standard_input(request *asked, const calo_op *op, int others);

/* The file that one of a command's own options names for reading, or NULL. */
const char *companion_path(const option_set *own, const calo_param *param);

/* How many of those are "-". */
int standard_companions(const option_set *own);

/* For messages: the path, or "standard input" for "-". */
const char *input_name(const char *path);

/* For the library's functions that take only a path: one for standard input too. */
const char *openable(const char *path);

/* Pictures from a file, or from standard input for "-". */
typedef struct input {
    int fd;
    calo_reader *reader;
} input;

/* After success the caller ends with input_close. */
calo_status input_open(attempt *work, const char *path, input *opened);
void input_close(input *opened);

/* Like calo_load, but "-" is standard input, which must hold exactly one picture. */
calo_status load_picture(attempt *work, const char *path, const calo_load_options *options,
                         calo_image **image);

#endif
