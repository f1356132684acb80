/* Numbers that are equal only where the bytes are. Safe from any thread, as they assert nothing. */
#ifndef CALO_TESTS_DIGEST_H
#define CALO_TESTS_DIGEST_H

#include <calotype/file.h>
#include <stdio.h>

#include "support/cases.h"

typedef uint64_t digest; /* 0 stands for a failure */

static inline digest digest_of_run(calo_context *own, const op_case *call)
{
    calo_result result;
    if (calo_run(own, call->op, call->inputs, call->params, &result) != CALO_OK)
        return 0;
    const digest sum = digest_result(&result);
    calo_result_clear(&result);
    return sum;
}

/* Of the file in memory, and of the picture that is read back from it. */
static inline digest digest_of_file(calo_context *own, const calo_image *image, calo_format format)
{
    CALO_SCOPED const calo_blob *file = NULL;
    CALO_SCOPED calo_image *again = NULL;
    if (calo_save_memory(own, image, &(calo_save_options){format}, &file) != CALO_OK ||
        calo_load_memory(own, file->data, file->size, NULL, &again) != CALO_OK)
        return 0;
    return digest_result(&(calo_result){.image = again, .text = file});
}

/* One of an operation's uses, on inputs that `words` describe. It lasts until the test ends. */
static inline op_case *case_of_use(const calo_op *op, const char *words, const char *options)
{
    char line[CASE_LINE_SIZE];
    snprintf(line, sizeof line, "%s %s %s", op->name, words, options);
    return keep(case_new(line));
}

#endif
