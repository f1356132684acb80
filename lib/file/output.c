/* The file is written without a name (O_TMPFILE), so that not even SIGKILL leaves a part of it, and
 * linked into its folder when complete. Where the file system cannot, it has a hidden name first.
 */
#include "file/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40 /* as the kernel follows */
};

typedef struct draft {
    int fd;
    char target[PATH_MAX];
    char hidden[PATH_MAX + 32];    /* its name until then; empty while it has none */
    uint64_t first_number, number; /* in the first hidden name that was tried, and in that one */
} draft;

static void discard(const draft *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (file->hidden[0])
        unlink(file->hidden);
}

/* Says why a file could not be made. Only what a retry may cure is the system's failure. */
static calo_status cannot_create(calo_context *ctx)
{
    if (errno == EEXIST)
        return calo_fail(ctx, CALO_BAD_USAGE, "already exists; add --force to replace it");
    if (errno == ENOENT)
        return calo_fail(ctx, CALO_BAD_USAGE, "its folder does not exist; make that first");
    if (errno == EISDIR)
        return calo_fail(ctx, CALO_BAD_USAGE, "is a folder; name a file in it");
    bool bad_name = errno == ENOTDIR || errno == ENAMETOOLONG || errno == ELOOP;
    return calo_fail_errno(ctx, bad_name ? CALO_BAD_USAGE : CALO_SYSTEM_FAILURE, "cannot write");
}

/* The length of a path's folder, with its slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Where `path` leads, even if nothing is there yet. These helpers fail as system calls do. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    int kept = 0;
    for (int links = 0; links <= MAX_LINKS; links++) {
        if (snprintf(target + kept, PATH_MAX - kept, "%s", path) >= PATH_MAX - kept) {
            errno = ENAMETOOLONG;
            return false;
        }
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = 0;
        path = link;
        kept = link[0] == '/' ? 0 : folder_length(target);
    }
    errno = ELOOP;
    return false;
}

static void name_draft(draft *file, uint64_t number)
{
    file->number = number;
    snprintf(file->hidden, sizeof file->hidden, "%.*s.calo-%016" PRIx64,
             folder_length(file->target), file->target, number);
}

/* The number for a file that is to replace nothing is a hash (FNV-1a) of its name, so that a rerun
 * meets the draft that a killed run has left, without searching the folder. */
static void choose_hidden_name(draft *file, bool replace)
{
    uint64_t number = 0xcbf29ce484222325;
    for (const char *at = file->target + folder_length(file->target); *at; at++)
        number = (number ^ (uint8_t)*at) * 0x100000001b3;
    if (replace) {
        number ^= (uint64_t)gettid();
        (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
    }
    file->first_number = number;
    name_draft(file, number);
}

/* Once the file is there, these can come to nothing even if their writers are still alive. */
static void remove_earlier_drafts(draft *file)
{
    while (file->number != file->first_number) {
        name_draft(file, file->number - 1);
        unlink(file->hidden);
    }
    file->hidden[0] = 0;
}

static bool open_draft(draft *file, mode_t mode, bool replace)
{
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(file->target), file->target);
    if (access("/proc/self/fd", X_OK) == 0) /* through which alone it can be given a name */
        file->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode); /* io/room.c maps it */
    if (file->fd >= 0)
        return true;
    choose_hidden_name(file, replace);
    while ((file->fd = open(file->hidden, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)) < 0 &&
           errno == EEXIST)
        name_draft(file, file->number + 1);
    if (file->fd < 0)
        file->hidden[0] = 0;
    return file->fd >= 0;
}

/* As far as allowed. What was granted to the old group is not passed on to another. */
static void copy_ownership(int fd, const struct stat *old)
{
    bool same_group = fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, -1, old->st_gid) == 0;
    fchmod(fd, old->st_mode & (same_group ? 0777 : 0707));
}

static bool link_draft(const draft *file, const char *name)
{
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, descriptor, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Each way refuses a name that has been taken meanwhile; not every file system has the first two.
 */
static bool rename_unless_taken(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EEXIST && link(from, to) == 0)
        return unlink(from) == 0;
    int claim = errno == EEXIST ? -1 : open(to, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    return claim >= 0 && close(claim) == 0 && rename(from, to) == 0;
}

static bool publish(draft *file, bool replace)
{
    /* Network file systems report a failed write on any close, that of a duplicate too. */
    int duplicate = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    if (duplicate < 0 || close(duplicate) != 0)
        return false;
    if (!file->hidden[0]) {
        if (link_draft(file, file->target))
            return true;
        if (errno != EEXIST || !replace)
            return false;
        choose_hidden_name(file, replace); /* only a rename can replace */
        if (!link_draft(file, file->hidden))
            return false;
    }
    bool moved = replace ? rename(file->hidden, file->target) == 0
                         : rename_unless_taken(file->hidden, file->target);
    if (moved)
        remove_earlier_drafts(file);
    return moved;
}

calo_status calo_write_fd(calo_context *ctx, int fd, calo_producer *produce, const void *data)
{
    CALO_SCOPED calo_sink *sink = NULL;
    CALO_TRY(calo_sink_to_fd(ctx, fd, &sink));
    CALO_TRY(produce(ctx, sink, data));
    return calo_sink_flush(ctx, sink);
}

/* The descriptor that a name such as /dev/stdout stands for, or -1. Opened by that name, a file
 * that the shell has opened for it would count as one in the way. */
static int descriptor_named(const char *path)
{
    const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int i = 0; i < CALO_COUNT(folders); i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0) {
            const char *digits = path + strlen(folders[i]);
            char *end;
            long fd = strtol(digits, &end, 10);
            return end > digits && !*end && fd >= 0 && fd <= INT_MAX ? (int)fd : -1;
        }
    return strcmp(path, "/dev/stdout") == 0 ? 1 : strcmp(path, "/dev/stderr") == 0 ? 2 : -1;
}

static calo_status write_in_place(calo_context *ctx, const char *path, calo_producer *produce,
                                  const void *data)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return cannot_create(ctx);
    calo_status status = calo_write_fd(ctx, fd, produce, data);
    return close(fd) != 0 && status == CALO_OK ? cannot_create(ctx) : status;
}

static calo_status write_file(calo_context *ctx, const char *path, bool replace,
                              calo_producer *produce, const void *data)
{
    if (descriptor_named(path) >= 0)
        return calo_write_fd(ctx, descriptor_named(path), produce, data);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return cannot_create(ctx);
    bool holds_data = !exists || S_ISREG(old.st_mode) || (S_ISBLK(old.st_mode) && !replace);
    if (!holds_data)
        return write_in_place(ctx, path, produce, data);
    if (!replace && lstat(path, &old) == 0) { /* before the work; publishing checks again */
        errno = EEXIST;
        return cannot_create(ctx);
    }

    __attribute__((cleanup(discard))) draft file = {.fd = -1};
    if (!follow_links(path, file.target) || !open_draft(&file, exists ? 0600 : 0666, replace))
        return cannot_create(ctx);
    if (exists)
        copy_ownership(file.fd, &old);
    CALO_TRY(calo_write_fd(ctx, file.fd, produce, data));
    CALO_TRY(calo_check_cancelled(ctx));
    return publish(&file, replace) ? CALO_OK : cannot_create(ctx);
}

calo_status calo_write_file(calo_context *ctx, const char *path, bool replace,
                            calo_producer *produce, const void *data)
{
    return calo_blame(ctx, write_file(ctx, path, replace, produce, data), path);
}
