/* Work whose failure is kept rather than printed, so that a batch can log it or try again. */
#ifndef TOOLS_ATTEMPT_H
#define TOOLS_ATTEMPT_H

#include <calotype/file.h>

#include "support.h"

/* Start with {ctx}. */
typedef struct attempt {
    calo_context *ctx;
    char message[8192]; /* of a failure outside the library */
} attempt;

/* Keeps a message and yields the status. An argument may be the message so far. */
#define ATTEMPT_FAIL(work, status, ...) (attempt_set_message(work, __VA_ARGS__), (status))
void attempt_set_message(attempt *work, const char *format, ...) PRINTF(2, 3);

/* Passes on a status, having put a file's name before the message if it is a failure. */
calo_status attempt_blame(attempt *work, calo_status status, const char *name);

/* Why it failed, in the library or outside. */
const char *attempt_message(const attempt *work);

/* Passes on a status, having printed the message if it is a failure. */
calo_status attempt_told(const attempt *work, calo_status status);

/* A detail for -v, which goes where the library's own go. */
void attempt_report(attempt *work, const char *format, ...) PRINTF(2, 3);

#endif
