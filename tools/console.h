/* Standard error: messages, and a progress bar below them. Safe from any thread. */
#ifndef TOOLS_CONSOLE_H
#define TOOLS_CONSOLE_H

#include "support.h"

/* Messages start with "calo", and with the command's name once this has given it. */
void console_open(const char *command);
const char *console_name(void);
void console_set_verbosity(bool quiet, bool verbose);

/* A place, such as a step of a chain, that messages name until it is set to NULL. It is borrowed,
 * and may change only while no other thread prints. */
void console_set_place(const char *label);

/* One line, with control characters escaped. */
void print_error(const char *format, ...) PRINTF(1, 2);
void print_report(calo_level level, const char *format, ...) PRINTF(2, 3);

/* Prints an error and yields its status: `return FAIL(CALO_BAD_USAGE, ...)`. */
#define FAIL(status, ...) (print_error(__VA_ARGS__), (status))

/* Passes on the status of a library call, having printed its message if it failed. */
calo_status reported(const calo_context *ctx, calo_status status);

/* For text printed to standard output: fails unless all of it has been written. */
calo_status flush_output(void);

/* The columns of the terminal at `fd`; 0 if there is none. */
int terminal_width(int fd);

/* A bar over a number of jobs. It shows only on a terminal, and only once the work proves long. */
void progress_begin(int jobs);
/* Adds a part of one job. A bar over a single job is labelled with its stage. */
void progress_advance(double part, const char *stage);
void progress_end(void);

/* Takes the bar off the screen. Safe from a signal handler. */
void progress_erase(void);

#endif
