#include "dataset.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"
#include "names.h"
#include "template.h"

/* Four views of this width take a few seconds of one processor, and divide by 2, 3, 4 and 8. */
static const char sample_width[] = "360";

bool is_renaming(const char *pairs)
{
    return pairs && pairs[0] != '=' && strchr(pairs, '=') && !strchr(pairs, '/') &&
           !is_folder(pairs);
}

/* The path with the last OLD in its base name made NEW; NULL if it has none. */
static char *renamed(const char *path, const char *renaming)
{
    const char *new = strchr(renaming, '=') + 1, *last = NULL;
    SCOPED char *old = new_text("%.*s", (int)(new - 1 - renaming), renaming);
    for (const char *at = base_name(path); (at = strstr(at, old)); at++)
        last = at;
    return last ? new_text("%.*s%s%s", (int)(last - path), path, new, last + strlen(old)) : NULL;
}

/* The folder's own name, even if it was typed as "."; its path where that name is taken. */
static char *new_set_name(const dataset *all, const char *folder)
{
    SCOPED char *copy = new_text("%s", folder), *real = realpath(folder, NULL);
    const char *name = basename(copy);
    if (real && !name[strspn(name, ".")])
        name = base_name(real);
    return new_text("%s", text_list_has(&all->sets, name) ? folder : name);
}

/* The length of the folders that all the paths start with, with their last slash. */
static size_t shared_length(const text_list *paths)
{
    const char *first = paths->items[0];
    size_t length = base_name(first) - first;
    for (int i = 1; i < paths->count; i++)
        while (length > 0 &&
               (strncmp(first, paths->items[i], length) != 0 || first[length - 1] != '/'))
            length--;
    return length;
}

static int compare_stems(const void *a, const void *b)
{
    SCOPED char *first = without_extension(*(char *const *)a);
    SCOPED char *second = without_extension(*(char *const *)b);
    return strverscmp(first, second);
}

/* Pairs, results and seeds go by the name without its extension, which must therefore be one
 * picture's. */
static calo_status add_set(dataset *all, text_list *paths)
{
    qsort(paths->items, paths->count, sizeof *paths->items, compare_stems);
    for (char **at = paths->items + 1; at < paths->items + paths->count; at++)
        if (compare_stems(at - 1, at) == 0)
            return FAIL(CALO_BAD_USAGE, "%s and %s would go by one name; leave one out", at[-1],
                        *at);
    size_t shared = shared_length(paths);
    SCOPED char *folder =
        new_text("%.*s", shared ? (int)shared : 1, shared ? paths->items[0] : ".");
    SCOPED char *set = new_set_name(all, folder);
    if (text_list_has(&all->sets, set))
        return FAIL(CALO_BAD_USAGE, "%s is given twice", folder);
    text_list_add(&all->sets, set);
    all->subjects = needed(reallocarray(all->subjects, all->count + paths->count, sizeof(subject)));
    for (int i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        all->subjects[all->count++] = (subject){new_text("%s", path), new_text("%s", set),
                                                all->is_rendered ? without_extension(path + shared)
                                                                 : new_text("%s", path + shared)};
    }
    return CALO_OK;
}

/* Where inputs lie beside their truths, the truths are those whose names can be changed. */
static calo_status add_folder(dataset *all, const char *folder, const char *pairs)
{
    text_list found = {0}, truths = {0};
    calo_status status = list_folder(folder, is_picture_name, &found);
    for (int i = 0; i < found.count; i++) {
        SCOPED char *input = is_renaming(pairs) ? renamed(found.items[i], pairs) : NULL;
        if (input || !is_renaming(pairs))
            text_list_add(&truths, found.items[i]);
    }
    if (status == CALO_OK)
        status = truths.count ? add_set(all, &truths)
                              : FAIL(CALO_BAD_INPUT, "%s holds no pictures%s", folder,
                                     found.count ? " whose names --pairs can change" : "");
    text_list_clear(&found);
    text_list_clear(&truths);
    return status;
}

/* Beside this program where it is installed, and else where the build puts it. */
static char *find_renderer(void)
{
    static const char *const places[] = {"calo-samples", "../samples/calo-samples"};
    SCOPED char *program = realpath("/proc/self/exe", NULL);
    SCOPED char *folder = folder_of(program ? program : "");
    for (int i = 0; program && i < COUNT(places); i++) {
        SCOPED char *path = new_text("%s/%s", folder, places[i]);
        if (access(path, X_OK) == 0)
            return new_text("%s", path);
    }
    return new_text("%s", places[0]);
}

static calo_status add_samples(const request *asked, const launcher *starter, dataset *all)
{
    print_report(CALO_NOTICE, "no pictures were named, so rendering the samples");
    SCOPED char *renderer = find_renderer(), *folder = new_text("%s/samples", starter->scratch);
    char *words[] = {renderer, "--views", folder, (char *)sample_width};
    attempt work = {asked->ctx};
    launch_cost cost;
    if (launcher_run(&work, starter, &(launch){&(text_list){words, COUNT(words)}}, &cost) !=
        CALO_OK)
        return FAIL(CALO_SYSTEM_FAILURE, "the samples: %s", attempt_message(&work));
    all->is_rendered = true;
    return add_folder(all, folder, NULL);
}

/* Each folder is a set, and the pictures that are named one by one are another. */
static calo_status add_inputs(const request *asked, dataset *all, text_list *loose)
{
    const eval_options *options = asked->own.values;
    for (int i = 1; i < asked->inputs.count; i++) {
        const char *path = asked->inputs.items[i];
        if (is_device(path))
            return FAIL(CALO_BAD_USAGE, "%s: pictures must be files, which have names", path);
        if (access(path, F_OK) != 0)
            return FAIL(CALO_BAD_INPUT, "%s: %s", path, strerror(errno));
        if (is_folder(path))
            TRY(add_folder(all, path, options->pairs));
        else
            text_list_add(loose, path);
    }
    return loose->count ? add_set(all, loose) : CALO_OK;
}

static void free_subject(subject *picture)
{
    free(picture->path);
    free(picture->set);
    free(picture->name);
}

static void keep_shard(dataset *all, shard part)
{
    SCOPED char **paths = new_array(all->count, sizeof *paths);
    for (int i = 0; i < all->count; i++)
        paths[i] = all->subjects[i].path;
    SCOPED bool *members = new_shard_members(part, paths, all->count);
    int kept = 0;
    for (int i = 0; i < all->count; i++)
        if (members[i])
            all->subjects[kept++] = all->subjects[i];
        else
            free_subject(&all->subjects[i]);
    all->count = kept;
}

calo_status dataset_open(const request *asked, const launcher *starter, dataset *opened)
{
    const eval_options *options = asked->own.values;
    *opened = (dataset){0};
    if (asked->inputs.count == 1 && asked->common.files_from)
        return FAIL(CALO_BAD_INPUT, "the list of files is empty");
    if (asked->inputs.count == 1 && options->pairs)
        return FAIL(CALO_BAD_USAGE, "--pairs needs the folder of the true pictures too");
    text_list loose = {0};
    calo_status status = asked->inputs.count > 1 ? add_inputs(asked, opened, &loose)
                                                 : add_samples(asked, starter, opened);
    text_list_clear(&loose);
    if (status == CALO_OK)
        keep_shard(opened, asked->common.part);
    return status;
}

void dataset_close(dataset *opened)
{
    for (int i = 0; i < opened->count; i++)
        free_subject(&opened->subjects[i]);
    free(opened->subjects);
    text_list_clear(&opened->sets);
}

/* Trying each extension, unlike listing the folder, costs the same in a set of any size. */
static char *find_by_stem(const char *stem)
{
    for (calo_format format = CALO_FORMAT_UNKNOWN + 1; format < CALO_FORMAT_COUNT; format++) {
        const char *spellings[] = {calo_format_extension(format), calo_format_name(format)};
        for (int i = 0; i < 2 * COUNT(spellings) && format != CALO_FORMAT_DUMP; i++) {
            SCOPED char *path = new_text("%s.%s", stem, spellings[i / 2]);
            for (char *letter = path + strlen(stem); i % 2 && *letter; letter++)
                *letter = (char)toupper(*letter);
            if (access(path, F_OK) == 0)
                return new_text("%s", path);
        }
    }
    return NULL;
}

/* Where the counterpart would be if it had the extension that is expected. */
static char *expected_path(const subject *picture, const char *place, const bindings *values)
{
    if (is_renaming(place))
        return renamed(picture->path, place);
    SCOPED char *filled = fill_placeholders(place, values);
    return is_per_input(place) ? new_text("%s", filled) : new_text("%s/%s", filled, picture->name);
}

calo_status find_counterparts(attempt *work, const subject *picture, const char *place,
                              const bindings *values, text_list *paths)
{
    SCOPED char *expected = expected_path(picture, place, values);
    if (!expected)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "--pairs %s cannot change its name", place);
    SCOPED char *stem =
        is_picture_name(expected) ? without_extension(expected) : new_text("%s", expected);
    SCOPED char *found =
        access(expected, F_OK) == 0 ? new_text("%s", expected) : find_by_stem(stem);
    if (found && !is_folder(found))
        text_list_add(paths, found);
    else if (is_folder(stem))
        TRY(list_folder(stem, is_picture_name, paths));
    if (paths->count == 0)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "there is no picture %s.*", stem);
    return CALO_OK;
}
