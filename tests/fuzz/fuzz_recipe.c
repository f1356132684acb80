/* Recipes: any text is split into steps or refused, and each word survives being quoted. */
#include <stdlib.h>
#include <string.h>

#include "run/recipe.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED char *text = needed(strndup((const char *)data, size));
    recipe read;
    if (recipe_read(text, "recipe", &read) == CALO_OK)
        for (int i = 0; i < read.count; i++)
            for (int k = 0; k < read.steps[i].words.count; k++)
                check_quoting(read.steps[i].words.items[k]);
    recipe_clear(&read);
    return 0;
}
