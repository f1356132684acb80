/* Makes `faulty-calo`, which is calo with its own calls to the system wrapped by the linker.
 *
 *     FAULT=library  an allocation in the library fails
 *     FAULT=tool     one in the tool fails
 *     FAULT=disk     the disk fills up during a write, and stays full
 *     FAULT=signal   SIGINT at odd moments and SIGTERM at even: allocations in the library, writes
 *
 * FAULT_AT says at which, from 1. Without it nothing fails. Their number is written to the file
 * FAULT_COUNT. Files always have a name while they are written, as on NFS, so that one can be left.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define WRAP(type, name, parameters)                      \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

static const char *fault = "";
static long fault_at;
static atomic_long *moments; /* shared with the processes that eval forks */

__attribute__((constructor)) static void read_orders(void)
{
    moments =
        mmap(NULL, sizeof *moments, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const char *named = getenv("FAULT"), *at = getenv("FAULT_AT");
    fault = named ? named : "";
    fault_at = at ? strtol(at, NULL, 10) : 0;
}

__attribute__((destructor)) static void write_count(void)
{
    const char *path = getenv("FAULT_COUNT");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld\n", atomic_load(moments));
        fclose(file);
    }
}

static bool is_due(const char *kind)
{
    if (strcmp(fault, kind) != 0 || ++*moments != fault_at)
        return false;
    errno = ENOMEM;
    return true;
}

/* To the process, as from outside. The pool's threads block these, so there `raise` would be lost.
 */
static void signal_if_due(void)
{
    if (is_due("signal"))
        kill(getpid(), fault_at % 2 ? SIGINT : SIGTERM);
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size))
{
    signal_if_due();
    return is_due("library") ? ENOMEM : real_posix_memalign(memory, alignment, size);
}

WRAP(void *, malloc, (size_t size))
{
    return is_due("tool") ? NULL : real_malloc(size);
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return is_due("tool") ? NULL : real_calloc(count, size);
}

WRAP(void *, realloc, (void *old, size_t size))
{
    return is_due("tool") ? NULL : real_realloc(old, size);
}

WRAP(void *, reallocarray, (void *old, size_t count, size_t size))
{
    return is_due("tool") ? NULL : real_reallocarray(old, count, size);
}

WRAP(char *, strdup, (const char *text))
{
    return is_due("tool") ? NULL : real_strdup(text);
}

WRAP(int, vasprintf, (char **text, const char *format, va_list arguments))
{
    return is_due("tool") ? -1 : real_vasprintf(text, format, arguments);
}

/* The write that fills the disk gets one byte through. */
WRAP(ssize_t, writev, (int fd, const struct iovec *runs, int count))
{
    signal_if_due();
    if (is_due("disk"))
        return real_writev(fd, &(struct iovec){runs->iov_base, 1}, 1);
    errno = ENOSPC;
    const bool is_full = strcmp(fault, "disk") == 0 && fault_at > 0 && *moments > fault_at;
    return is_full ? -1 : real_writev(fd, runs, count);
}

WRAP(int, open64, (const char *path, int flags, mode_t mode))
{
    errno = EOPNOTSUPP;
    return (flags & O_TMPFILE) == O_TMPFILE ? -1 : real_open64(path, flags, mode);
}
