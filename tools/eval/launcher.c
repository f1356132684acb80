#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "console.h"

enum {
    CANNOT_START = 127, /* as in shells */
    LAST_WORDS_SIZE = 400,
};

/* Followed by texts that each end in a zero: the files of the three standard streams, then the
 * program's words. */
typedef struct order {
    size_t size;
    bool is_tool;
    double time_limit;
} order;

typedef struct receipt {
    int status; /* as from wait */
    int error;  /* the errno of a failed fork, else 0 */
    bool timed_out;
    launch_cost cost;
} receipt;

static bool send_all(int socket, const void *data, size_t size)
{
    return send(socket, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool receive_all(int socket, void *data, size_t size)
{
    return recv(socket, data, size, MSG_WAITALL) == (ssize_t)size;
}

static bool redirect(int fd, const char *path)
{
    /* Appending lets two streams share the log. */
    int flags = fd == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    int opened = open(path, flags, 0600);
    return opened >= 0 && dup2(opened, fd) == fd && close(opened) == 0;
}

static _Noreturn void become_program(char *const *texts, bool is_tool, const sigset_t *usual_mask)
{
    char *const *words = texts + 3;
    setpgid(0, 0);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_SETMASK, usual_mask, NULL);
    for (int fd = STDERR_FILENO; fd >= STDIN_FILENO; fd--)
        if (!redirect(fd, texts[fd]))
            _exit(CANNOT_START);
    if (is_tool)
        _exit(command_main(command_named(words[0]), words + 1));
    execvp(words[0], words);
    fprintf(stderr, "cannot start %s: %s\n", words[0], strerror(errno));
    _exit(CANNOT_START);
}

/* False if the deadline passes, or the tool goes away, before the child ends. It is left unreaped,
 * so that its number still names its group. */
static bool await_child(pid_t child, int socket, double deadline)
{
    const double longest_nap = 3600;
    sigset_t all_but_children;
    sigfillset(&all_but_children);
    sigdelset(&all_but_children, SIGCHLD);
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
            return true;
        double left = fmin(deadline - seconds_now(), longest_nap);
        struct timespec nap = {(time_t)left, (long)(1e9 * (left - trunc(left)))};
        if (left <= 0 || ppoll(&(struct pollfd){socket, POLLIN}, 1, &nap, &all_but_children) > 0)
            return false;
    }
}

static receipt carry_out(const order *asked, char *const *texts, int socket,
                         const sigset_t *usual_mask)
{
    double started = seconds_now();
    pid_t child = fork();
    if (child < 0)
        return (receipt){.error = errno};
    if (child == 0) {
        close(socket);
        become_program(texts, asked->is_tool, usual_mask);
    }
    setpgid(child, child);
    double deadline = asked->time_limit > 0 ? started + asked->time_limit : INFINITY;
    receipt done = {.timed_out = !await_child(child, socket, deadline)};
    done.cost.seconds = seconds_now() - started;

    kill(-child, SIGKILL); /* also what it left running, which would slow the next */
    kill(child, SIGKILL);
    struct rusage used = {0};
    wait4(child, &done.status, 0, &used);
    done.cost.megabytes = (double)used.ru_maxrss * 1024 / 1e6;
    return done;
}

static bool serve_one(int socket, const sigset_t *usual_mask)
{
    order asked;
    if (!receive_all(socket, &asked, sizeof asked))
        return false;
    SCOPED char *bytes = new_array(asked.size, 1);
    if (!receive_all(socket, bytes, asked.size))
        return false;
    SCOPED char **texts = new_array(asked.size + 1, sizeof *texts);
    for (char *at = bytes, **text = texts; at < bytes + asked.size; at += strlen(at) + 1)
        *text++ = at;
    receipt done = carry_out(&asked, texts, socket, usual_mask);
    return send_all(socket, &done, sizeof done);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *folder)
{
    const int open_folders = 16;
    nftw(folder, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void wake(int number)
{
    (void)number;
}

/* It takes no signal but a child's: the closing of the socket is what ends it. */
static _Noreturn void serve(int socket, const char *scratch, const sigset_t *usual_mask)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake}, NULL);
    while (serve_one(socket, usual_mask))
        continue;
    remove_tree(scratch);
    _exit(0);
}

static calo_status start(launcher *opened, const sigset_t *usual_mask)
{
    const char *given = getenv("TMPDIR"), *temporary = given && given[0] ? given : "/tmp";
    *opened = (launcher){-1, -1, new_text("%s/calo-eval-XXXXXX", temporary)};
    if (!mkdtemp(opened->scratch))
        return FAIL(CALO_SYSTEM_FAILURE, "cannot make a folder in %s: %s; set TMPDIR to another",
                    temporary, strerror(errno));
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        opened->process = fork();
    if (opened->process == 0) {
        close(ends[0]);
        serve(ends[1], opened->scratch, usual_mask);
    }
    int error = errno;
    opened->socket = ends[0];
    close(ends[1]);
    if (opened->process > 0)
        return CALO_OK;
    rmdir(opened->scratch);
    return FAIL(CALO_SYSTEM_FAILURE, "cannot start a process: %s", strerror(error));
}

/* Signals wait until the folder has a process to remove it. */
calo_status launcher_open(launcher *opened)
{
    sigset_t all, usual_mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &usual_mask);
    calo_status status = start(opened, &usual_mask);
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    return status;
}

void launcher_close(launcher *opened)
{
    close(opened->socket);
    int ending = 0;
    if (opened->process > 0 && waitpid(opened->process, &ending, 0) > 0 && ending != 0)
        remove_tree(opened->scratch); /* as it did not live to */
    free(opened->scratch);
}

static bool place_order(int socket, const launch *program, const char *log)
{
    draft texts;
    FILE *stream = draft_open(&texts);
    fprintf(stream, "%s%c%s%c%s%c", program->input ? program->input : "/dev/null", 0,
            program->output ? program->output : log, 0, log, 0);
    for (int i = 0; i < program->words->count; i++)
        fprintf(stream, "%s%c", program->words->items[i], 0);
    SCOPED char *bytes = draft_close(&texts);

    order asked;
    memset(&asked, 0, sizeof asked); /* its padding is sent too */
    asked.size = texts.size;
    asked.is_tool = program->is_tool;
    asked.time_limit = program->time_limit;
    return send_all(socket, &asked, sizeof asked) && send_all(socket, bytes, texts.size);
}

/* The log's last line that is not blank, which is where programs say why they fail. */
static char *last_words(const char *log)
{
    char tail[LAST_WORDS_SIZE + 1] = "";
    FILE *file = fopen(log, "r");
    if (file) {
        if (fseek(file, -LAST_WORDS_SIZE, SEEK_END) != 0)
            rewind(file);
        tail[fread(tail, 1, LAST_WORDS_SIZE, file)] = 0;
        fclose(file);
    }
    const char *last = "";
    for (char *rest = tail, *line; (line = strsep(&rest, "\r\n"));)
        last = line[strspn(line, " \t")] ? line : last;
    return new_text("%s%s", last[0] ? ": " : "", last);
}

calo_status launcher_run(attempt *work, const launcher *opened, const launch *program,
                         launch_cost *cost)
{
    SCOPED char *log = new_text("%s/log", opened->scratch);
    receipt done;
    if (!place_order(opened->socket, program, log) ||
        !receive_all(opened->socket, &done, sizeof done))
        return ATTEMPT_FAIL(work, CALO_SYSTEM_FAILURE, "the process that starts programs has died");
    if (done.error)
        return ATTEMPT_FAIL(work, CALO_SYSTEM_FAILURE, "cannot start a process: %s",
                            strerror(done.error));
    *cost = done.cost;
    if (done.timed_out)
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "timed out after %g s", program->time_limit);
    if (WIFEXITED(done.status) && WEXITSTATUS(done.status) == 0)
        return CALO_OK;
    SCOPED char *why = last_words(log);
    if (WIFSIGNALED(done.status))
        return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "died by a signal (%s)%s",
                            strsignal(WTERMSIG(done.status)), why);
    return ATTEMPT_FAIL(work, CALO_BAD_INPUT, "status %d%s", WEXITSTATUS(done.status), why);
}
