#include "support.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "console.h"
#include "signals.h"

void free_variable(const void *variable)
{
    void *memory;
    memcpy(&memory, variable, sizeof memory);
    free(memory);
}

void *needed(void *allocated)
{
    if (!allocated) {
        fprintf(stderr, "%s: out of memory\n", console_name());
        exit_between_writes(CALO_SYSTEM_FAILURE);
    }
    return allocated;
}

void *new_array(size_t count, size_t size)
{
    return needed(calloc(count ? count : 1, size ? size : 1));
}

char *new_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return needed(length < 0 ? NULL : text);
}

static ssize_t extend_draft(void *cookie, const char *bytes, size_t size)
{
    draft *growing = cookie;
    if (growing->size + size >= growing->capacity) {
        growing->capacity = 2 * (growing->size + size);
        growing->text = needed(realloc(growing->text, growing->capacity));
    }
    *(char *)mempcpy(growing->text + growing->size, bytes, size) = 0;
    growing->size += size;
    return (ssize_t)size;
}

FILE *draft_open(draft *opened)
{
    *opened = (draft){.text = new_array(1, 1), .capacity = 1};
    opened->stream =
        needed(fopencookie(opened, "w", (cookie_io_functions_t){.write = extend_draft}));
    return opened->stream;
}

char *draft_close(draft *opened)
{
    fclose(opened->stream);
    return opened->text;
}

void text_list_add(text_list *list, const char *text)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 8;
        list->items = needed(reallocarray(list->items, list->capacity, sizeof *list->items));
    }
    list->items[list->count++] = needed(strdup(text));
}

void text_list_clear(text_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool is_standard(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

bool is_device(const char *path)
{
    struct stat file;
    /* A descriptor's name, even if a file is behind it. */
    if (is_standard(path) || starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
        starts_with(path, "/proc/self/fd/"))
        return true;
    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

calo_status worse_of(calo_status a, calo_status b)
{
    return a > b ? a : b;
}
