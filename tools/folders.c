#include "folders.h"

#include <calotype/file.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "console.h"

bool is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *without_extension(const char *path)
{
    const char *base = base_name(path), *dot = strrchr(base + strspn(base, "."), '.');
    return new_text("%.*s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

bool is_picture_name(const char *name)
{
    calo_format format = calo_format_of_path(name);
    return format != CALO_FORMAT_UNKNOWN && format != CALO_FORMAT_DUMP;
}

calo_status list_folder(const char *folder, bool (*wanted)(const char *name), text_list *paths)
{
    SCOPED struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return FAIL(CALO_BAD_INPUT, "%s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        SCOPED struct dirent *entry = entries[i];
        SCOPED char *path =
            new_text("%s%s%s", folder, *base_name(folder) ? "/" : "", entry->d_name);
        if (entry->d_name[0] != '.' && wanted(entry->d_name) && !is_folder(path))
            text_list_add(paths, path);
    }
    return CALO_OK;
}

char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return new_text(".");
    return new_text("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
