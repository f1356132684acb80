#include "attempt.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "inputs.h"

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

calo_status create_folders(attempt *work, const char *path)
{
    SCOPED char *folder = new_text("%s", path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return ATTEMPT_FAIL(work, CALO_SYSTEM_FAILURE, "cannot create the folder %s: %s",
                                folder, strerror(errno));
    }
    return CALO_OK;
}

calo_status load_picture(attempt *work, const char *path, const calo_load_options *options,
                         calo_image **image)
{
    if (!is_standard(path))
        return calo_load(work->ctx, path, options, image);
    input stream;
    TRY(input_open(work, path, &stream));
    calo_image *second = NULL;
    calo_status status = calo_reader_next(work->ctx, stream.reader, options, image);
    if (status == CALO_OK)
        status = calo_reader_next(work->ctx, stream.reader, options, &second);
    if (second)
        status = ATTEMPT_FAIL(work, CALO_BAD_INPUT,
                              "standard input holds several pictures, where one is wanted");
    calo_image_free(second);
    input_close(&stream);
    return status;
}
