/* Saved results, as calo eval join reads them and shows them in each format. */
#include <sys/mman.h>
#include <unistd.h>

#include "eval/summary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static calo_status join(const char *path, results *all, FILE *stream)
{
    TRY(results_read(all, path, NULL));
    TRY(results_read(all, path, "again"));
    TRY(results_settle(all));
    json_auto_t *document = results_document(all, false);
    for (const calo_choice *format = table_formats; format->name; format++)
        write_results(document, format->value, true, stream);
    return CALO_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("results", 0);
    FILE *nowhere = needed(fopen("/dev/null", "w"));
    SCOPED char *path = new_text("/proc/self/fd/%d", file);
    results all = {0};
    if (write(file, data, size) == (ssize_t)size)
        join(path, &all, nowhere);
    results_clear(&all);
    fclose(nowhere);
    close(file);
    return 0;
}
