#include "outputs.h"

#include <string.h>

#include "console.h"
#include "saving.h"
#include "summary.h"

calo_status check_outputs(const request *asked, const char *saved)
{
    const eval_options *options = asked->own.values;
    const char *paths[] = {asked->common.output ? asked->common.output : "-", options->report,
                           saved};
    const char *extension = strrchr(paths[0], '.');
    if (extension && strcasecmp(extension, ".html") == 0 && !options->format)
        return FAIL(CALO_BAD_USAGE, "-o takes the table; for a page, give --report %s", paths[0]);
    for (int i = 0; i < COUNT(paths); i++) {
        if (!paths[i])
            continue;
        TRY(check_text_file(asked, paths[i], paths[i] == saved));
        for (int k = 0; k < i; k++)
            if (paths[k] && strcmp(paths[k], paths[i]) == 0)
                return FAIL(CALO_BAD_USAGE, "two outputs would go to %s; name another with -o",
                            is_standard(paths[i]) ? "standard output" : paths[i]);
    }
    return options->crops ? strips_check(asked) : CALO_OK;
}

static calo_status write_table(const request *asked, const char *path, const json_t *document,
                               table_format format)
{
    const eval_options *options = asked->own.values;
    draft table;
    FILE *stream = draft_open(&table);
    write_results(document, format ? format : TABLE_TEXT, options->per_picture, stream);
    SCOPED char *text = draft_close(&table);
    return write_text(asked, path, text);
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
