/* A caller borrows idle helpers, offers each its work, and starts on it. When it has run out of
 * pieces it takes back the offers that nobody has accepted, so it never waits for a thread that the
 * system has not found time for. That is why processes can share a machine; OpenMP's barrier spins
 * until the whole team has arrived, which makes two of them side by side many times slower. */
#include "core/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/headroom.h"
#include "core/machine.h"

/* A quarter of the usual, which counts under a limit on address space. */
static const size_t stack_bytes = 2 << 20;

/* Of address space, for each helper: twice the arena that glibc's malloc will set aside for it, so
 * that under a limit half is left for pictures. */
static const size_t room_per_helper = 128 << 20;

/* A solver's next job comes sooner than a sleeping thread wakes, so a thread first waits this long
 * awake, giving way to any other. Tuned on matte, poisson and fattal, alone and side by side. */
static const double spin_seconds = 200e-6;

typedef enum state {
    IDLE,
    OFFERED,
    WORKING,
    DISMISSED,
} state;

typedef struct helper {
    _Atomic state state;
    void (*work)(void *data); /* valid while OFFERED or WORKING */
    void *data;
    pthread_mutex_t lock; /* only for sleeping on `changed` */
    pthread_cond_t changed;
    pthread_t thread;
    struct helper *next; /* among the idle, or in a caller's team */
} helper;

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static helper *idle_helpers;

static _Thread_local bool is_sharing;

static void set_state(helper *self, state next)
{
    pthread_mutex_lock(&self->lock);
    self->state = next;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->changed);
}

static bool change_state(helper *self, state from, state to)
{
    return atomic_compare_exchange_strong(&self->state, &from, to);
}

static void wait_while(helper *self, state present)
{
    const double deadline = calo_seconds() + spin_seconds;
    while (self->state == present && calo_seconds() < deadline)
        sched_yield();
    if (self->state != present)
        return;
    pthread_mutex_lock(&self->lock);
    while (self->state == present)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

static void *serve(void *data)
{
    helper *self = data;
    is_sharing = true;
    while (self->state != DISMISSED) {
        wait_while(self, IDLE);
        if (change_state(self, OFFERED, WORKING)) {
            self->work(self->data);
            set_state(self, IDLE);
        }
    }
    return NULL;
}

/* Signals are for the program's own threads, except those that a thread brings on itself. */
static bool start_thread(helper *self)
{
    static const int own_doing[] = {SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV, SIGSYS, SIGXFSZ};
    sigset_t blocked, usual;
    sigfillset(&blocked);
    for (int i = 0; i < CALO_COUNT(own_doing); i++)
        sigdelset(&blocked, own_doing[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_sigmask(SIG_BLOCK, &blocked, &usual);
    bool started = pthread_create(&self->thread, &attributes, serve, self) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* Helpers outlive every context, so no context's ledger counts them. */
static helper *new_helper(void)
{
    helper *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (helper){IDLE, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (start_thread(made))
        return made;
    free(made);
    return NULL;
}

static void push(helper **list, helper *added)
{
    added->next = *list;
    *list = added;
}

static helper *pop(helper **list)
{
    helper *first = *list;
    if (first)
        *list = first->next;
    return first;
}

static void lock_pool(void)
{
    pthread_mutex_lock(&pool_lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&pool_lock);
}

/* `rank` counts from 1 within the team. */
static helper *borrow_helper(int rank)
{
    lock_pool();
    helper *found = pop(&idle_helpers);
    unlock_pool();
    return found || !calo_has_headroom(rank * room_per_helper) ? found : new_helper();
}

static void return_helper(helper *borrowed)
{
    lock_pool();
    push(&idle_helpers, borrowed);
    unlock_pool();
}

void calo_share_work(int threads, void (*work)(void *data), void *data)
{
    if (threads <= 1 || is_sharing) {
        work(data);
        return;
    }
    helper *team = NULL, *member;
    for (int rank = 1; rank < threads && (member = borrow_helper(rank)); rank++) {
        member->work = work;
        member->data = data;
        set_state(member, OFFERED);
        push(&team, member);
    }
    is_sharing = true;
    work(data);
    is_sharing = false;
    while ((member = pop(&team))) {
        if (!change_state(member, OFFERED, IDLE))
            wait_while(member, WORKING);
        return_helper(member);
    }
}

bool calo_is_sharing_work(void)
{
    return is_sharing;
}

/* Their threads stay behind in the parent. */
static void forget_helpers(void)
{
    while (idle_helpers)
        free(pop(&idle_helpers));
    unlock_pool();
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(lock_pool, unlock_pool, forget_helpers);
}

/* No thread may be left in code that is being unloaded. The lock can be taken only by a call that
 * is still under way, and then the whole process is ending. */
__attribute__((destructor)) static void dismiss_helpers(void)
{
    if (pthread_mutex_trylock(&pool_lock) != 0)
        return;
    for (helper *each = idle_helpers; each; each = each->next)
        set_state(each, DISMISSED);
    for (helper *each; (each = pop(&idle_helpers)); free(each))
        pthread_join(each->thread, NULL);
    unlock_pool();
}
