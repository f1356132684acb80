/* Recipes: any text is split into steps or refused, and each word survives being quoted. The steps'
 * options are then read, but nothing is run. */
#include <stdlib.h>
#include <string.h>

#include "run/clause.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_quoting(const char *word)
{
    SCOPED char *quoted = new_quoted(word);
    SCOPED char *text = new_text("step %s", quoted);
    recipe again;
    if (recipe_read(text, NULL, &again) != CALO_OK || again.count != 1 ||
        again.steps->words.count != 2 || strcmp(again.steps->words.items[1], word) != 0)
        abort();
    recipe_clear(&again);
}

static void read_steps(const recipe *written)
{
    calo_context *ctx = needed(calo_context_new(&(calo_settings){.threads = 1}));
    for (position at = {"recipe", "folder/", .count = written->count}; at.index < at.count;
         at.index++) {
        const phrase *each = &written->steps[at.index];
        for (int i = 0; i < each->words.count; i++)
            check_quoting(each->words.items[i]);
        clause read = {0};
        clause_read(ctx, each, at, &read);
        clause_clear(&read);
    }
    calo_context_free(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED char *text = needed(strndup((const char *)data, size));
    recipe read;
    if (recipe_read(text, "recipe", &read) == CALO_OK)
        read_steps(&read);
    recipe_clear(&read);
    return 0;
}
