#include "console.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "escape.h"

enum {
    LINE_SIZE = 16384, /* three of the longest paths, and words */
    BAR_WIDTH = 24,
};

static const double first_draw_seconds = 1, redraw_seconds = 0.1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char name[64] = "calo";
static const char *place;
static bool is_quiet, is_verbose;

static struct {
    int jobs; /* 0: there is no bar */
    double done, started, next_draw;
    atomic_bool on_screen;
} bar;

void console_open(const char *command)
{
    snprintf(name, sizeof name, "calo %s", command);
}

const char *console_name(void)
{
    return name;
}

void console_set_verbosity(bool quiet, bool verbose)
{
    is_quiet = quiet;
    is_verbose = verbose;
}

void console_set_place(const char *label)
{
    place = label;
}

PRINTF(1, 0) static void print_line(const char *format, va_list arguments)
{
    char line[LINE_SIZE];
    const int start = place ? snprintf(line, sizeof line, "%.*s: ", LINE_SIZE / 2, place) : 0;
    vsnprintf(line + start, sizeof line - start, format, arguments);
    pthread_mutex_lock(&lock);
    static char text[ESCAPE_LENGTH * LINE_SIZE]; /* a notice may come while a file is written */
    progress_erase();
    fprintf(stderr, "%s: %s\n", name, escape_line(text, line));
    pthread_mutex_unlock(&lock);
}

void print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void print_report(calo_level level, const char *format, ...)
{
    if (level == CALO_DETAIL ? !is_verbose : is_quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

calo_status reported(const calo_context *ctx, calo_status status)
{
    if (status != CALO_OK)
        print_error("%s", calo_message(ctx));
    return status;
}

calo_status flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return FAIL(CALO_SYSTEM_FAILURE, "standard output: %s", strerror(errno));
    return CALO_OK;
}

int terminal_width(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

/* A tool in the background would draw over the shell's prompt. */
static bool may_draw(void)
{
    const char *terminal = getenv("TERM");
    return !is_quiet && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static void draw_bar(double elapsed, const char *stage)
{
    double share = bar.done < bar.jobs ? bar.done / bar.jobs : 1;
    char fill[BAR_WIDTH + 1] = "", jobs[32], line[256];
    memset(fill, '#', (size_t)(share * BAR_WIDTH));
    snprintf(jobs, sizeof jobs, "%d of %d", (int)(bar.done + 1e-6), bar.jobs);
    long left = (long)(elapsed * (1 - share) / share + 1);
    snprintf(line, sizeof line, "%s: [%-*s] %3d%%  %ld:%02ld left  %s", name, BAR_WIDTH, fill,
             (int)(100 * share), left / 60, left % 60, bar.jobs > 1 ? jobs : stage);
    bar.on_screen = true;
    fprintf(stderr, "\r%.*s\033[K", terminal_width(STDERR_FILENO) - 1, line);
}

void progress_begin(int jobs)
{
    bar.jobs = jobs;
    bar.done = 0;
    bar.started = seconds_now();
    bar.next_draw = bar.started + first_draw_seconds;
}

void progress_advance(double part, const char *stage)
{
    pthread_mutex_lock(&lock);
    bar.done += part;
    double now = seconds_now();
    if (bar.jobs > 0 && bar.done > 0 && now >= bar.next_draw) {
        bar.next_draw = now + redraw_seconds;
        if (may_draw())
            draw_bar(now - bar.started, stage);
    }
    pthread_mutex_unlock(&lock);
}

void progress_end(void)
{
    bar.jobs = 0;
    progress_erase();
}

void progress_erase(void)
{
    static const char erase[] = "\r\033[K";
    if (atomic_exchange(&bar.on_screen, false))
        (void)!write(STDERR_FILENO, erase, strlen(erase));
}
