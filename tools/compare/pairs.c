#include "compare/pairs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"

/* A reference in a folder. */
typedef struct candidate {
    char *stem;
    const char *path;
    bool paired;
} candidate;

/* In the order of their stems. */
typedef struct candidates {
    candidate *items;
    int count;
    const char *folder;
} candidates;

static int by_stem(const void *a, const void *b)
{
    return strcmp(((const candidate *)a)->stem, ((const candidate *)b)->stem);
}

static calo_status list_pictures(const char *folder, text_list *paths)
{
    const int before = paths->count;
    TRY(list_folder(folder, is_picture_name, paths));
    return paths->count > before ? CALO_OK : FAIL(CALO_BAD_INPUT, "%s holds no pictures", folder);
}

/* The reference of the same name, or else the only one that differs in its extension alone. */
static calo_status find_partner(const candidates *all, const char *path, candidate **partner)
{
    SCOPED char *stem = without_extension(base_name(path));
    const candidate key = {stem};
    candidate *first = bsearch(&key, all->items, all->count, sizeof key, by_stem);
    if (!first)
        return FAIL(CALO_BAD_INPUT, "%s has no reference of its name in %s", path, all->folder);
    while (first > all->items && by_stem(first - 1, &key) == 0)
        first--;
    for (*partner = first; *partner < all->items + all->count && by_stem(*partner, &key) == 0;
         ++*partner)
        if (strcmp(base_name((*partner)->path), base_name(path)) == 0)
            return CALO_OK;
    if (--*partner == first)
        return CALO_OK;
    return FAIL(CALO_BAD_INPUT, "the reference for %s could be %s or %s; rename one", path,
                first->path, (*partner)->path);
}

static void add_pair(pair_list *pairs, const char *reference, const char *picture)
{
    text_list_add(&pairs->references, reference);
    text_list_add(&pairs->pictures, picture);
}

/* `complete`: each reference must have a picture. */
static calo_status pair_by_name(const char *folder, const text_list *references,
                                const text_list *pictures, bool complete, pair_list *pairs)
{
    SCOPED candidate *items = new_array(references->count, sizeof *items);
    const candidates all = {items, references->count, folder};
    for (int i = 0; i < all.count; i++)
        items[i] =
            (candidate){without_extension(base_name(references->items[i])), references->items[i]};
    qsort(items, all.count, sizeof *items, by_stem);

    calo_status status = CALO_OK;
    for (int i = 0; i < pictures->count; i++) {
        candidate *partner;
        if (find_partner(&all, pictures->items[i], &partner) != CALO_OK) {
            status = CALO_BAD_INPUT;
            continue;
        }
        partner->paired = true;
        add_pair(pairs, partner->path, pictures->items[i]);
    }
    for (int i = 0; i < all.count; i++) {
        if (complete && !items[i].paired)
            status =
                FAIL(CALO_BAD_INPUT, "%s has no picture of its name to compare", items[i].path);
        free(items[i].stem);
    }
    return status;
}

/* The two lists are for its own use. */
static calo_status pair_inputs(const text_list *inputs, text_list *references, text_list *pictures,
                               pair_list *pairs)
{
    if (inputs->count == 0 ||
        (inputs->count == 1 &&
         (is_standard(inputs->items[0]) || is_folder(inputs->items[0]) || isatty(STDIN_FILENO))))
        return FAIL(CALO_BAD_USAGE, "give a reference and a picture, or a folder of each");
    bool has_folder = false;
    for (int i = 1; i < inputs->count; i++) {
        if (is_folder(inputs->items[i])) {
            has_folder = true;
            TRY(list_pictures(inputs->items[i], pictures));
        } else {
            text_list_add(pictures, inputs->items[i]);
        }
    }
    if (inputs->count == 1)
        text_list_add(pictures, "-");
    pairs->several = has_folder || pictures->count > 1;

    const char *reference = inputs->items[0];
    if (is_folder(reference)) {
        TRY(list_pictures(reference, references));
        return pair_by_name(reference, references, pictures, has_folder, pairs);
    }
    for (int i = 0; i < pictures->count; i++)
        add_pair(pairs, reference, pictures->items[i]);
    return CALO_OK;
}

calo_status find_pairs(const text_list *inputs, pair_list *pairs)
{
    text_list references = {0}, pictures = {0};
    calo_status status = pair_inputs(inputs, &references, &pictures, pairs);
    text_list_clear(&references);
    text_list_clear(&pictures);
    return status;
}

void pair_list_clear(pair_list *pairs)
{
    text_list_clear(&pairs->references);
    text_list_clear(&pairs->pictures);
}
