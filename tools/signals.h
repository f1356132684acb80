/* Ending early without leaving a temporary file behind. */
#ifndef TOOLS_SIGNALS_H
#define TOOLS_SIGNALS_H

#include <calotype/context.h>

/* A signal that asks the tool to end cancels the writing of any file. As soon as that has been
 * cleared away the tool dies by the signal, so that a shell's loop stops too. */
void signals_install(void);

/* Around the writing of each file, on any thread. Neither returns once the tool is ending. In
 * between, nothing may be `needed`: the thread would wait for itself. */
void writing_begin(calo_context *ctx);
void writing_end(void);

_Noreturn void exit_between_writes(int status);

#endif
