#include "io/library.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/config.h"

static const char module_prefix[] = "calotype-";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The file that holds this code: the shared library, or else the program. */
static bool find_own_file(char path[PATH_MAX], struct stat *file)
{
    Dl_info info;
    struct link_map *map;
    bool shared = dladdr1(&lock, &info, (void **)&map, RTLD_DL_LINKMAP) && map->l_name[0];
    return realpath(shared ? map->l_name : "/proc/self/exe", path) && stat(path, file) == 0;
}

/* A build tree's module, or that of an installation that may have been moved. A static program can
 * lie where others may write nearby, so the module must have the same owner as this code. */
static bool find_module_nearby(const char *name, char *path, size_t size)
{
    static const char *const places[] = {"../lib/io", "calotype"};
    char own_path[PATH_MAX];
    struct stat own, module;
    if (!find_own_file(own_path, &own))
        return false;
    const char *folder = dirname(own_path);
    for (int i = 0; i < CALO_COUNT(places); i++) {
        snprintf(path, size, "%s/%s/%s", folder, places[i], name);
        if (lstat(path, &module) == 0 && module.st_uid == own.st_uid)
            return true;
    }
    return false;
}

static void *open_module(const char *name)
{
    char path[2 * PATH_MAX];
    if (!find_module_nearby(name, path, sizeof path))
        snprintf(path, sizeof path, "%s/%s", CALO_MODULE_DIR, name);
    return dlopen(path, RTLD_LAZY);
}

static bool resolve(calo_library *library)
{
    bool ours = strncmp(library->file, module_prefix, strlen(module_prefix)) == 0;
    void *handle = ours ? open_module(library->file) : dlopen(library->file, RTLD_LAZY);
    if (!handle)
        return false;
    uint8_t *pointer = (uint8_t *)(library + 1);
    for (const char *name = library->names; *name; name += strlen(name) + 1) {
        void *function = dlsym(handle, name);
        if (!function)
            return false;
        pointer = mempcpy(pointer, &function, sizeof function);
    }
    return true;
}

calo_status calo_library_load(calo_context *ctx, calo_library *library)
{
    pthread_mutex_lock(&lock);
    bool loaded = library->loaded || resolve(library);
    library->loaded = loaded;
    pthread_mutex_unlock(&lock);
    if (!loaded)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "%s needs a library that is not installed (%s)",
                         library->purpose, dlerror());
    return CALO_OK;
}
