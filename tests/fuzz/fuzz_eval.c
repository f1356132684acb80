/* The arguments of calo eval, one a line: options, protocols, sweeps and the templates of commands.
 * It stops where the work would begin, so no program is started and nothing is written. */
#include <stdlib.h>
#include <string.h>

#include "eval/rehearsal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static calo_status prepare(const request *asked)
{
    if (asked->inputs.count == 0)
        return CALO_BAD_USAGE;
    protocol rules;
    lineup field = {0};
    calo_status status = protocol_open(asked, &rules);
    if (status == CALO_OK)
        status = lineup_open(&rules, &field);
    if (status == CALO_OK)
        status = rehearse(&rules, &field);
    lineup_close(&field);
    protocol_close(&rules);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED char *text = needed(strndup((const char *)data, size));
    SCOPED char **words = new_array(size + 2, sizeof *words);
    for (char *rest = text, **word = words; rest;)
        *word++ = strsep(&rest, "\n");
    command dry = eval_command;
    dry.run = prepare;
    command_main(dry, words);
    return 0;
}
