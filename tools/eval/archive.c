#include "archive.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "escape.h"
#include "folders.h"
#include "saving.h"

static const char *const extensions[] = {"png", "tif"};

char *new_path_part(const char *name)
{
    char *part = new_text("%s", name);
    for (char *at = part; *at; at++)
        if (*at == '/' || (at == part && *at == '.'))
            *at = '_';
    return part;
}

static char *new_folder_name(const char *name)
{
    char *part = new_path_part(name);
    for (char *blank = part; (blank = strchr(blank, ' '));)
        *blank = '_';
    return part;
}

void bind_scene(bindings *values, scene_id scene)
{
    SCOPED char *set = new_path_part(scene.set), *condition = new_folder_name(scene.condition);
    SCOPED char *name = without_extension(scene.picture);
    bind_value(values, "set", set);
    bind_value(values, "condition", condition);
    bind_value(values, "name", name);
}

char *new_results_path(const char *folder, shard part)
{
    return part.count > 1 ? new_text("%s/results-%dof%d.json", folder, part.number, part.count)
                          : new_text("%s/results.json", folder);
}

bool is_results_name(const char *name)
{
    return starts_with(name, "results") && strcmp(strchrnul(name, '.'), ".json") == 0;
}

/* Made from the names as the results hold them, which are text, so that a join finds the files. */
static char *new_stem(const char *folder, scene_id scene, const char *method)
{
    SCOPED char *set = new_path_part(scene.set), *condition = new_folder_name(scene.condition);
    SCOPED char *maker = new_folder_name(method), *picture = new_path_part(scene.picture);
    SCOPED char *name = without_extension(picture);
    SCOPED char *inner =
        new_text("%s/%s%s%s/%s", set, condition, condition[0] ? "/" : "", maker, name);
    json_auto_t *text = json_text(inner);
    return new_text("%s/%s", folder, json_string_value(text));
}

bool keep_if_made(const char *path)
{
    struct stat file;
    if (lstat(path, &file) != 0)
        return false;
    return !S_ISREG(file.st_mode) || file.st_size > 0 || unlink(path) != 0;
}

calo_status archive_save(attempt *work, const request *asked, scene_id scene, const char *method,
                         calo_frames frames)
{
    const eval_options *options = asked->own.values;
    SCOPED char *stem = new_stem(options->save, scene, method);
    for (int i = 0; i < frames.count; i++) {
        const calo_image *picture = frames.images[i];
        const char *extension = extensions[picture->type == CALO_F32];
        SCOPED char *path = frames.count > 1 ? new_text("%s/%d.%s", stem, i + 1, extension)
                                             : new_text("%s.%s", stem, extension);
        if (!options->skip_existing || !keep_if_made(path))
            TRY(save_picture(work, picture, path, asked->common.save.replace));
    }
    return CALO_OK;
}

/* A run that was forced into the folder may have left an earlier one's file of the other kind. */
void archive_find(const char *folder, scene_id scene, const char *method, text_list *paths)
{
    SCOPED char *stem = new_stem(folder, scene, method);
    time_t newest = 0;
    for (int i = 0; i < COUNT(extensions); i++) {
        SCOPED char *path = new_text("%s.%s", stem, extensions[i]);
        struct stat file;
        if (stat(path, &file) != 0 || file.st_mtime < newest)
            continue;
        newest = file.st_mtime;
        text_list_clear(paths);
        text_list_add(paths, path);
    }
    if (paths->count == 0 && is_folder(stem))
        list_folder(stem, is_picture_name, paths);
}
