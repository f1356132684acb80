#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/pool.h"
#include "support/threads.h"

/* Work that ends only once `expected` threads are in it, and that each then follows with `then`. */
typedef struct meeting {
    int expected;
    void (*then)(void);
    atomic_int arrived;
} meeting;

static void meet(void *data)
{
    meeting *all = data;
    all->arrived++;
    while (all->arrived < all->expected)
        sched_yield();
    if (all->then)
        all->then();
}

static int hold_meeting(int threads, void (*then)(void))
{
    meeting all = {threads, then};
    calo_share_work(threads, meet, &all);
    return all.arrived;
}

START_TEST(as_many_threads_take_part_as_are_asked_for_and_they_are_used_again)
{
    const int before = threads_alive();
    ck_assert_int_eq(hold_meeting(1, NULL), 1);
    ck_assert_int_eq(threads_alive(), before);
    for (int threads = 5; threads > 1; threads--)
        ck_assert_int_eq(hold_meeting(threads, NULL), threads);
    ck_assert_int_eq(threads_alive(), before + 4);
}
END_TEST

static void share_again(void)
{
    calo_share_work(8, meet, &(meeting){1});
}

static void meet_again(void)
{
    ck_assert_int_eq(hold_meeting(3, NULL), 3);
}

START_TEST(only_the_outermost_work_that_is_shared_gets_threads)
{
    const int before = threads_alive();
    hold_meeting(2, share_again);
    ck_assert_int_eq(threads_alive(), before + 1);
    hold_meeting(1, meet_again);
}
END_TEST

typedef struct tally {
    atomic_int next;
    int visits[16]; /* not atomic: the return from sharing must order them */
} tally;

static void take_pieces(void *data)
{
    tally *all = data;
    for (int index; (index = all->next++) < CALO_COUNT(all->visits);)
        all->visits[index]++;
}

/* Most of these end before a helper arrives, and some just as it does. */
static void *run_short_jobs(void *wrong)
{
    for (int job = 0; job < 3000; job++) {
        tally all = {0};
        calo_share_work(2 + job % 3, take_pieces, &all);
        for (int i = 0; i < CALO_COUNT(all.visits); i++)
            *(atomic_int *)wrong += all.visits[i] != 1;
    }
    return NULL;
}

START_TEST(several_callers_at_once_each_get_all_their_work_done)
{
    atomic_int wrong = 0;
    pthread_t callers[3];
    for (int i = 0; i < CALO_COUNT(callers); i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, run_short_jobs, &wrong), 0);
    for (int i = 0; i < CALO_COUNT(callers); i++)
        pthread_join(callers[i], NULL);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_forked_child_gets_threads_of_its_own)
{
    hold_meeting(3, NULL);
    if (fork() == 0)
        _exit(hold_meeting(3, NULL));
    int status;
    ck_assert(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 3);
    ck_assert_int_eq(hold_meeting(3, NULL), 3);
}
END_TEST

static atomic_int open_to_interruption, open_to_broken_pipes;

static void look_at_signals(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    open_to_interruption += !sigismember(&blocked, SIGINT);
    open_to_broken_pipes += !sigismember(&blocked, SIGPIPE);
}

START_TEST(helpers_take_only_the_signals_that_they_cause)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    hold_meeting(3, look_at_signals);
    ck_assert_int_eq(open_to_interruption, 1);
    ck_assert_int_eq(open_to_broken_pipes, 3);
}
END_TEST

#ifndef __SANITIZE_ADDRESS__
START_TEST(work_is_done_even_if_no_thread_can_start)
{
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    const int before = threads_alive();
    tally all = {0};
    setrlimit(RLIMIT_AS, &(struct rlimit){0, usual.rlim_max});
    calo_share_work(4, take_pieces, &all);
    setrlimit(RLIMIT_AS, &usual);
    ck_assert(all.visits[CALO_COUNT(all.visits) - 1] == 1 && threads_alive() == before);
    ck_assert_int_eq(hold_meeting(4, NULL), 4);
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_test(tests, as_many_threads_take_part_as_are_asked_for_and_they_are_used_again);
    tcase_add_test(tests, only_the_outermost_work_that_is_shared_gets_threads);
    tcase_add_test(tests, several_callers_at_once_each_get_all_their_work_done);
    tcase_add_test(tests, a_forked_child_gets_threads_of_its_own);
    tcase_add_test(tests, helpers_take_only_the_signals_that_they_cause);
#ifndef __SANITIZE_ADDRESS__ /* which cannot do without address space */
    tcase_add_test(tests, work_is_done_even_if_no_thread_can_start);
#endif
}
