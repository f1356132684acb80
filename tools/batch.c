#include "batch.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "budget.h"
#include "console.h"
#include "escape.h"
#include "inputs.h"
#include "job.h"
#include "saving.h"

/* The workers on one plan. */
typedef struct crew {
    batch *owner;
    plan *jobs;
    int workers, threads;
    size_t budget;
    pthread_mutex_t turnstile; /* held while waiting for memory, so that large jobs get a turn */
    pthread_mutex_t lock;      /* guards what follows, and the batch's tally and log */
    pthread_cond_t memory_freed;
    int next, unfinished;
    size_t reserved;
} crew;

/* A job under way, as the library's callbacks see it. */
typedef struct running {
    const crew *team;
    job *task;
    double done;
} running;

/* The name to put before a message, or NULL if it needs none. */
static const char *missing_name(const job *task, const char *message)
{
    if (task->input_count == 0 || job_is_named_in(task, message))
        return NULL;
    return input_name(task->pictures ? "-" : task->inputs[0]);
}

static void report(void *user, calo_level level, const char *message)
{
    const running *now = user;
    const char *name = now->team->jobs->count > 1 ? missing_name(now->task, message) : NULL;
    print_report(level, "%s%s%s", name ? name : "", name ? ": " : "", message);
}

static bool advance(void *user, const char *stage, double done)
{
    running *now = user;
    if (done > now->done) {
        progress_advance(done - now->done, stage);
        now->done = done;
    }
    return true;
}

/* Waits until `bytes` of the budget are free. Returns the job's share of the threads, which grows
 * when memory or the end of the batch leaves few jobs to run at once. */
static int reserve(crew *team, size_t bytes)
{
    pthread_mutex_lock(&team->turnstile);
    pthread_mutex_lock(&team->lock);
    while (team->reserved + bytes > team->budget)
        pthread_cond_wait(&team->memory_freed, &team->lock);
    team->reserved += bytes;
    size_t at_once = MIN(team->workers, team->unfinished);
    at_once = bytes > 0 ? MIN(at_once, team->budget / bytes) : at_once;
    pthread_mutex_unlock(&team->lock);
    pthread_mutex_unlock(&team->turnstile);
    return (int)((team->threads + at_once - 1) / at_once);
}

static void release(crew *team, size_t bytes)
{
    pthread_mutex_lock(&team->lock);
    team->reserved -= bytes;
    pthread_cond_signal(&team->memory_freed);
    pthread_mutex_unlock(&team->lock);
}

/* Under --max-memory a job is held to its share, so that all together keep to the limit. */
static calo_status run_within(crew *team, attempt *work, running *now, size_t bytes,
                              char **estimates)
{
    calo_settings *settings = calo_context_settings(work->ctx), before = *settings;
    settings->threads = reserve(team, bytes);
    settings->max_memory = before.max_memory ? bytes : 0;
    settings->report = report;
    settings->progress = advance;
    settings->user = now;
    work->message[0] = 0;

    calo_status status = job_run(work, team->jobs->steps, now->task, estimates);
    *settings = before;
    release(team, bytes);
    return status;
}

static size_t share_for(const crew *team, const job *task)
{
    if (team->workers == 1)
        return team->budget;
    size_t bytes = memory_needed(team->jobs, task);
    return MIN(MAX(bytes, team->budget / team->workers), team->budget);
}

static void record(crew *team, const job *task, const outcome *ended, calo_status status)
{
    batch *owner = team->owner;
    pthread_mutex_lock(&team->lock);
    owner->tally[ended->verdict]++;
    if (owner->log_fd >= 0 && log_job(owner->log_fd, task, ended) != CALO_OK) {
        close(owner->log_fd);
        owner->log_fd = -1;
        status = CALO_SYSTEM_FAILURE;
    }
    owner->worst = worse_of(owner->worst, status);
    team->unfinished -= ended->verdict != JOB_SKIPPED;
    if (status != CALO_OK && is_standard(team->jobs->pattern))
        team->next = team->jobs->count;
    pthread_mutex_unlock(&team->lock);
}

static void perform(crew *team, calo_context *ctx, job *task)
{
    double started = seconds_now();
    attempt work = {ctx};
    running now = {team, task};
    SCOPED char *estimates = NULL;
    size_t share = share_for(team, task);
    calo_status status = run_within(team, &work, &now, share, &estimates);
    /* What ran out of memory in company may fit alone. */
    if (status == CALO_SYSTEM_FAILURE && share < team->budget && job_can_repeat(task))
        status = run_within(team, &work, &now, team->budget, &estimates);
    if (team->jobs->count > 1)
        advance(&now, "", 1);

    outcome ended = {JOB_DONE, seconds_now() - started, .estimates = estimates};
    if (status != CALO_OK) {
        ended = (outcome){JOB_FAILED, ended.seconds, .error = attempt_message(&work)};
        /* What fetches its inputs names the one at fault itself. */
        bool about_all = status == CALO_BAD_USAGE || team->jobs->steps->steps->op->fetches;
        const char *name =
            about_all && team->jobs->count == 1 ? NULL : missing_name(task, ended.error);
        print_error("%s%s%s", name ? name : "", name ? ": " : "", ended.error);
    }
    record(team, task, &ended, status);
}

static job *next_job(crew *team)
{
    pthread_mutex_lock(&team->lock);
    job *task = team->next < team->jobs->count ? &team->jobs->jobs[team->next++] : NULL;
    pthread_mutex_unlock(&team->lock);
    return task;
}

static void work_through(crew *team, calo_context *ctx)
{
    for (job *task; (task = next_job(team));) {
        if (job_is_done(task))
            record(team, task, &(outcome){JOB_SKIPPED}, CALO_OK);
        else
            perform(team, ctx, task);
    }
}

static void *worker_main(void *data)
{
    crew *team = data;
    calo_context *ctx = needed(calo_context_new(&team->jobs->asked->common.settings));
    work_through(team, ctx);
    calo_context_free(ctx);
    return NULL;
}

static void run_crew(batch *owner, plan *jobs)
{
    const request *asked = jobs->asked;
    crew team = {
        owner,
        jobs,
        .threads = calo_context_threads(asked->ctx),
        .turnstile = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .memory_freed = PTHREAD_COND_INITIALIZER,
    };
    for (int i = 0; i < jobs->count; i++)
        team.unfinished += !job_is_done(&jobs->jobs[i]);
    team.workers = is_device(jobs->pattern) ? 1 : MAX(1, MIN(team.threads, team.unfinished));
    team.budget = team.workers > 1 ? memory_budget(asked) : asked->common.settings.max_memory;

    progress_begin(team.unfinished);
    SCOPED pthread_t *others = new_array(team.workers - 1, sizeof *others);
    int started = 0; /* fewer only make it slower */
    while (started < team.workers - 1 &&
           !pthread_create(&others[started], NULL, worker_main, &team))
        started++;
    work_through(&team, asked->ctx);
    for (int i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    progress_end();
}

static void print_escaped(const char *before, const char *name)
{
    SCOPED char *text = escape_for_terminal(name);
    printf("%s%s", before, text);
}

static calo_status list_jobs(const plan *jobs)
{
    for (const job *task = jobs->jobs; task < jobs->jobs + jobs->count; task++) {
        if (job_is_done(task))
            continue;
        for (int i = 0; i < task->input_count; i++)
            print_escaped(i ? ", " : "", task->inputs[i]);
        for (int i = 0, listed = 0; i < task->output_count; i++)
            if (!task->outputs[i].made)
                print_escaped(listed++ ? ", " : " -> ", task->outputs[i].path);
        putchar('\n');
    }
    return flush_output();
}

calo_status batch_open(const request *asked, batch *opened)
{
    *opened = (batch){.log_fd = -1};
    if (!asked->common.log || asked->common.dry_run)
        return CALO_OK;
    attempt work = {asked->ctx};
    TRY(attempt_told(&work, create_folders(&work, asked->common.log)));
    return log_open(asked->common.log, &opened->log_fd);
}

calo_status batch_run(batch *opened, plan *jobs)
{
    if (jobs->asked->common.dry_run)
        return list_jobs(jobs);
    run_crew(opened, jobs);
    return opened->worst;
}

void batch_close(batch *opened)
{
    int done = opened->tally[JOB_DONE], skipped = opened->tally[JOB_SKIPPED];
    int failed = opened->tally[JOB_FAILED];
    if (done + skipped + failed > 1)
        print_report(skipped || failed ? CALO_NOTICE : CALO_DETAIL,
                     "%d done, %d skipped, %d failed", done, skipped, failed);
    if (opened->log_fd >= 0)
        close(opened->log_fd);
}
