#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "escape.h"

calo_status log_open(const char *path, int *fd)
{
    int access = is_device(path) ? O_WRONLY : O_RDWR;
    *fd = is_standard(path) ? dup(STDOUT_FILENO) : open(path, access | O_APPEND | O_CREAT, 0666);
    if (*fd < 0)
        return FAIL(CALO_SYSTEM_FAILURE, "%s: %s", path, strerror(errno));
    /* `--log *.jpg` must not spoil a photo. */
    char first;
    if (access == O_RDWR && pread(*fd, &first, 1, 0) == 1 && first != '{')
        return FAIL(CALO_BAD_USAGE, "%s exists, and is not a log; choose another name", path);
    return CALO_OK;
}

/* Runs may share a log. NFS appends at the size that it last saw, unless a lock makes it look
 * again; where there are no locks, the single write has to do. A line that a killed run left
 * unfinished is ended, so that it spoils no other, and one that the disk had no room for is taken
 * back. */
static bool append_line(int fd, const char *line)
{
    fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    struct stat file;
    char last;
    const bool is_file = fstat(fd, &file) == 0 && S_ISREG(file.st_mode);
    bool is_mid_line =
        is_file && file.st_size > 0 && pread(fd, &last, 1, file.st_size - 1) == 1 && last != '\n';
    SCOPED char *text = new_text("%s%s", is_mid_line ? "\n" : "", line);
    errno = ENOSPC;
    const ssize_t count = write(fd, text, strlen(text));
    const bool written = count == (ssize_t)strlen(text);
    int error = errno;
    if (is_file && !written && count > 0 && lseek(fd, 0, SEEK_END) == file.st_size + count)
        (void)!ftruncate(fd, file.st_size);
    fcntl(fd, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    errno = error;
    return written;
}

calo_status log_job(int fd, const job *task, const outcome *ended)
{
    static const char *const verdicts[] = {"done", "skipped", "failed"};
    json_t *inputs = json_array(), *outputs = json_array();
    for (int i = 0; i < task->input_count; i++)
        json_array_append_new(inputs, json_text(task->inputs[i]));
    for (int i = 0; i < task->output_count; i++)
        json_array_append_new(outputs, json_text(task->outputs[i].path));
    json_auto_t *entry =
        json_pack("{s:O?, s:O, s:s, s:o, s:f, s:o, s:o, s:o}", "input", json_array_get(inputs, 0),
                  "output", json_array_get(outputs, 0), "status", verdicts[ended->verdict], "error",
                  json_text(ended->error), "seconds", ended->seconds, "estimates",
                  json_text(ended->estimates), "inputs", inputs, "outputs", outputs);
    SCOPED char *line = json_line(entry);
    if (!append_line(fd, line))
        return FAIL(CALO_SYSTEM_FAILURE, "cannot write the log: %s", strerror(errno));
    return CALO_OK;
}
