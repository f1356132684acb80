#include "outputs.h"

#include <string.h>

#include "attempt.h"
#include "console.h"
#include "plan.h"
#include "signals.h"
#include "summary.h"

static calo_status check_text_output(const request *asked, const char *path, bool creates_folders)
{
    output file = {(char *)path, .format = calo_format_of_path(path), .is_text = true,
                   .creates_folders = creates_folders};
    return check_output(&asked->common, &file);
}

calo_status check_outputs(const request *asked, const char *saved)
{
    const eval_options *options = asked->own.values;
    const char *paths[] = {asked->common.output ? asked->common.output : "-", options->report,
                           saved};
    for (int i = 0; i < COUNT(paths); i++) {
        if (!paths[i])
            continue;
        TRY(check_text_output(asked, paths[i], paths[i] == saved));
        for (int k = 0; k < i; k++)
            if (paths[k] && strcmp(paths[k], paths[i]) == 0)
                return FAIL(CALO_BAD_USAGE, "two outputs would go to %s; name another with -o",
                            is_standard(paths[i]) ? "standard output" : paths[i]);
    }
    return options->crops ? strips_check(asked) : CALO_OK;
}

static calo_status write_text(const request *asked, const char *path, const char *text)
{
    if (!path || is_standard(path)) {
        fputs(text, stdout);
        return flush_output();
    }
    attempt work = {asked->ctx};
    if (create_folders(&work, path) != CALO_OK)
        return FAIL(CALO_SYSTEM_FAILURE, "%s", attempt_message(&work));
    /* A pipe has no temporary file, and its reader could keep a signal waiting for ever. */
    const bool guarded = !is_device(path);
    if (guarded)
        writing_begin();
    calo_status status =
        calo_save_text(asked->ctx, &(calo_blob){(const uint8_t *)text, strlen(text)}, path,
                       asked->common.save.replace);
    if (guarded)
        writing_end();
    return reported(asked->ctx, status);
}

static calo_status write_table(const request *asked, const char *path, const json_t *document,
                               table_format format)
{
    const eval_options *options = asked->own.values;
    SCOPED char *text = NULL;
    size_t size;
    FILE *stream = needed(open_memstream(&text, &size));
    write_results(document, format ? format : TABLE_TEXT, options->per_picture, stream);
    return write_text(asked, path, needed(fclose(stream) == 0 ? text : NULL));
}

static calo_status worse_of(calo_status a, calo_status b)
{
    return a > b ? a : b;
}

calo_status write_outputs(const request *asked, const char *saved, const results *settled,
                          gallery *shown)
{
    const eval_options *options = asked->own.values;
    const char *path = asked->common.output;
    json_auto_t *document = results_document(settled, false);
    json_auto_t *with_pictures = saved ? results_document(settled, true) : NULL;
    SCOPED char *page = options->report ? report_page(&shown->page, document) : NULL;
    calo_status worst = saved ? write_table(asked, saved, with_pictures, TABLE_JSON) : CALO_OK;
    if (page)
        worst = worse_of(worst, write_text(asked, options->report, page));
    if (options->crops)
        worst = worse_of(worst, strips_write(&shown->strips));
    /* Last, since a reader that leaves a pipe early ends the tool. */
    return worse_of(worst,
                    write_table(asked, path, document,
                                options->format ? options->format : table_format_of_path(path)));
}
