#include "io/library.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/config.h"

static const char module_prefix[] = "calotype-";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The folder of the file that holds this code: the shared library, or else the program. */
static const char *own_folder(char path[PATH_MAX])
{
    Dl_info info;
    struct link_map *map;
    bool shared = dladdr1(&lock, &info, (void **)&map, RTLD_DL_LINKMAP) && map->l_name[0];
    return realpath(shared ? map->l_name : "/proc/self/exe", path) ? dirname(path) : NULL;
}

/* A build tree comes first, so that it never runs with the modules of an installed copy. The last
 * place serves an installation that has been moved. */
static void *open_module(const char *file)
{
    char own[PATH_MAX], path[2 * PATH_MAX];
    const char *folder = own_folder(own);
    const char *places[][2] = {
        {folder, "/../lib/io"}, {CALO_MODULE_DIR, ""}, {folder, "/calotype"}};
    for (int i = 0; i < CALO_COUNT(places); i++) {
        if (!places[i][0])
            continue;
        snprintf(path, sizeof path, "%s%s/%s", places[i][0], places[i][1], file);
        if (access(path, F_OK) == 0)
            return dlopen(path, RTLD_LAZY);
    }
    snprintf(path, sizeof path, "%s/%s", CALO_MODULE_DIR, file);
    return dlopen(path, RTLD_LAZY); /* for its message */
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
