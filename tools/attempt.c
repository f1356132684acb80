#include "attempt.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "console.h"

void attempt_set_message(attempt *work, const char *format, ...)
{
    char message[sizeof work->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(work->message, message, sizeof message);
}

calo_status attempt_told(const attempt *work, calo_status status)
{
    return status == CALO_OK ? CALO_OK : FAIL(status, "%s", attempt_message(work));
}

const char *attempt_message(const attempt *work)
{
    return work->message[0] ? work->message : calo_message(work->ctx);
}

calo_status attempt_blame(attempt *work, calo_status status, const char *name)
{
    if (status != CALO_OK)
        attempt_set_message(work, "%s: %s", name, attempt_message(work));
    return status;
}

void attempt_report(attempt *work, const char *format, ...)
{
    char line[sizeof work->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const calo_settings *settings = calo_context_settings(work->ctx);
    settings->report(settings->user, CALO_DETAIL, line);
}
