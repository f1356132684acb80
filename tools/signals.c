#include "signals.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "console.h"

static atomic_int writers;
static atomic_int ending; /* the signal to die by, or an exit status negated; 0 while running */

/* The writers' contexts. Any writer beyond these finishes its file. */
static calo_context *_Atomic cancellable[256];
static _Thread_local int own_slot;

/* A reader that has gone needs no telling, as with `| head`. */
static const struct {
    int number;
    const char *words;
} signals[] = {
    {SIGHUP, ": stopped by SIGHUP\n"},
    {SIGINT, ": stopped by SIGINT\n"},
    {SIGTERM, ": stopped by SIGTERM\n"},
    {SIGPIPE, NULL},
};

static void end_if_due(void)
{
    int how = ending;
    if (how == 0 || writers > 0)
        return;
    progress_erase();
    if (how < 0)
        _exit(-how);
    signal(how, SIG_DFL);
    sigset_t own; /* which is blocked within its handler */
    sigemptyset(&own);
    sigaddset(&own, how);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(how);
    _exit(128 + how); /* a container's first process cannot die by a signal of its own */
}

/* Unless standard error is a pipe that nobody empties. */
static void tell(const char *words)
{
    char line[128];
    const char *end = stpcpy(stpcpy(line, console_name()), words);
    if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) <= 0)
        return;
    progress_erase();
    (void)!write(STDERR_FILENO, line, end - line);
}

static void on_signal(int number)
{
    writers++; /* so that the process lasts until this is done */
    if (atomic_compare_exchange_strong(&ending, &(int){0}, number))
        for (int i = 0; i < COUNT(signals); i++)
            if (signals[i].number == number && signals[i].words)
                tell(signals[i].words);
    for (int i = 0; i < COUNT(cancellable); i++) {
        calo_context *ctx = cancellable[i];
        if (ctx)
            calo_cancel(ctx);
    }
    writers--;
    end_if_due();
}

void signals_install(void)
{
    /* A write past the limit on file size then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);

    for (int i = 0; i < COUNT(signals); i++) {
        struct sigaction inherited;
        sigaction(signals[i].number, NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[i].number,
                      &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

/* The last writer ends the process. */
static _Noreturn void await_end(void)
{
    end_if_due();
    for (;;)
        pause();
}

void writing_begin(calo_context *ctx)
{
    writers++;
    for (own_slot = 0; own_slot < COUNT(cancellable); own_slot++)
        if (atomic_compare_exchange_strong(&cancellable[own_slot], &(calo_context *){NULL}, ctx))
            break;
    if (ending)
        writing_end();
}

/* Going on would free a context that the handler may be cancelling. */
void writing_end(void)
{
    if (own_slot < COUNT(cancellable))
        cancellable[own_slot] = NULL;
    writers--;
    if (ending)
        await_end();
}

void exit_between_writes(int status)
{
    ending = -status;
    await_end();
}
