#include "saving.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"
#include "plan.h"
#include "signals.h"

/* check_output would advise options that only a batch has, so those cases come first. */
static calo_status check_file(const request *asked, const char *path, bool is_text,
                              bool creates_folders)
{
    output file = {(char *)path, .format = calo_format_of_path(path), .is_text = is_text,
                   .creates_folders = creates_folders};
    if (!is_text && (is_device(path) || !calo_format_writable(file.format)))
        return FAIL(CALO_BAD_USAGE, "%s is no name for a picture; end it in .png, say", path);
    if (!is_device(path) && !is_folder(path) && !asked->common.save.replace &&
        access(path, F_OK) == 0)
        return FAIL(CALO_BAD_USAGE, "%s exists; give --force to replace it", path);
    return check_output(&asked->common, &file);
}

calo_status check_text_file(const request *asked, const char *path, bool creates_folders)
{
    return check_file(asked, path, true, creates_folders);
}

calo_status check_picture_file(const request *asked, const char *path, bool creates_folders)
{
    return check_file(asked, path, false, creates_folders);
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

calo_status save_file(attempt *work, const calo_image *picture, const calo_blob *text,
                      const char *path, const calo_save_options *options)
{
    /* A pipe has no temporary file, and its reader could keep a signal waiting for ever. */
    const bool guarded = !is_device(path);
    if (guarded)
        writing_begin(work->ctx);
    calo_status status = text ? calo_save_text(work->ctx, text, path, options->replace)
                              : calo_save(work->ctx, picture, path, options);
    if (guarded)
        writing_end();
    return status;
}

calo_status write_text(const request *asked, const char *path, const char *text)
{
    if (!path || is_standard(path)) {
        fputs(text, stdout);
        return flush_output();
    }
    attempt work = {asked->ctx};
    const calo_blob bytes = {(const uint8_t *)text, strlen(text)};
    TRY(attempt_told(&work, create_folders(&work, path)));
    return attempt_told(&work, save_file(&work, NULL, &bytes, path, &asked->common.save));
}

calo_status save_picture(attempt *work, const calo_image *picture, const char *path, bool replace)
{
    TRY(create_folders(work, path));
    const calo_save_options options = {.depth = picture->type, .replace = replace};
    return save_file(work, picture, NULL, path, &options);
}
