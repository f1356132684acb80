#include "core/context.h"

#include <calotype/version.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/machine.h"

enum {
    MESSAGE_SIZE = 4096 + 512 /* the longest path, and the cause */
};

/* What a context has in common with those of its tasks. */
typedef struct shared {
    calo_ledger *ledger;
    int default_threads;
    atomic_bool cancelled;
    pthread_mutex_t lock; /* guards the messages, the progress and the callbacks */
    struct {
        const char *name;
        double from, share; /* of the operation */
        double done;        /* of the stage */
        double started;     /* seconds */
    } stage;
} shared;

struct calo_context {
    calo_settings settings;
    shared *all;
    const char *subject;
    char message[MESSAGE_SIZE];
    shared own[]; /* one, except in a task's context */
};

calo_context *calo_context_new(const calo_settings *settings)
{
    calo_context *ctx = calloc(1, sizeof *ctx + sizeof(shared));
    if (!ctx)
        return NULL;
    ctx->all = ctx->own;
    ctx->all->ledger = calo_ledger_new();
    if (!ctx->all->ledger) {
        free(ctx);
        return NULL;
    }
    ctx->all->default_threads = calo_default_threads();
    if (settings)
        ctx->settings = *settings;
    pthread_mutex_init(&ctx->all->lock, NULL);
    return ctx;
}

void calo_context_free(calo_context *ctx)
{
    if (!ctx)
        return;
    pthread_mutex_destroy(&ctx->all->lock);
    calo_ledger_close(ctx->all->ledger);
    free(ctx);
}

calo_settings *calo_context_settings(calo_context *ctx)
{
    return &ctx->settings;
}

calo_ledger *calo_context_ledger(const calo_context *ctx)
{
    return ctx->all->ledger;
}

int calo_context_threads(const calo_context *ctx)
{
    return ctx->settings.threads > 0 ? ctx->settings.threads : ctx->all->default_threads;
}

const char *calo_version(void)
{
    return CALO_VERSION;
}

const char *calo_message(const calo_context *ctx)
{
    return ctx->message;
}

void calo_set_message(calo_context *ctx, const char *format, ...)
{
    char message[MESSAGE_SIZE]; /* apart, as an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&ctx->all->lock);
    vsnprintf(message, sizeof message, format, arguments);
    memcpy(ctx->message, message, strlen(message) + 1);
    pthread_mutex_unlock(&ctx->all->lock);
    va_end(arguments);
}

calo_status calo_blame(calo_context *ctx, calo_status status, const char *name)
{
    if (status != CALO_OK)
        calo_set_message(ctx, "%s: %s", name, ctx->message);
    return status;
}

void calo_run_task(calo_context *ctx, calo_task *task, int index, void *data, calo_failure *first)
{
    calo_context apart = {ctx->settings, ctx->all, ctx->subject};
    calo_status status = task(&apart, index, data);
    if (status == CALO_OK)
        return;
    pthread_mutex_lock(&ctx->all->lock);
    if (index < first->index) {
        first->index = index;
        first->status = status;
        if (apart.message[0])
            memcpy(ctx->message, apart.message, sizeof ctx->message);
    }
    pthread_mutex_unlock(&ctx->all->lock);
}

const char *calo_set_subject(calo_context *ctx, const char *name)
{
    const char *before = ctx->subject;
    ctx->subject = name;
    return before;
}

void calo_report(calo_context *ctx, calo_level level, const char *format, ...)
{
    if (!ctx->settings.report)
        return;
    char message[MESSAGE_SIZE] = "";
    if (ctx->subject && level == CALO_NOTICE)
        snprintf(message, sizeof message, "%s: ", ctx->subject);
    size_t length = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&ctx->all->lock);
    ctx->settings.report(ctx->settings.user, level, message);
    pthread_mutex_unlock(&ctx->all->lock);
}

void calo_stage(calo_context *ctx, const char *name, double share)
{
    double now = calo_seconds();
    if (ctx->all->stage.name)
        calo_report(ctx, CALO_DETAIL, "%s: %.1f ms", ctx->all->stage.name,
                    (now - ctx->all->stage.started) * 1e3);
    ctx->all->stage.from += ctx->all->stage.share;
    ctx->all->stage.name = name;
    ctx->all->stage.share = share < 1 - ctx->all->stage.from ? share : 1 - ctx->all->stage.from;
    ctx->all->stage.done = 0;
    ctx->all->stage.started = now;
    calo_progress(ctx, 0);
}

void calo_progress(calo_context *ctx, double done)
{
    if (!ctx->settings.progress || !ctx->all->stage.name)
        return;
    pthread_mutex_lock(&ctx->all->lock);
    if (done > ctx->all->stage.done)
        ctx->all->stage.done = done;
    double overall = ctx->all->stage.from + ctx->all->stage.share * ctx->all->stage.done;
    if (!ctx->settings.progress(ctx->settings.user, ctx->all->stage.name,
                                overall < 1 ? overall : 1))
        calo_cancel(ctx);
    pthread_mutex_unlock(&ctx->all->lock);
}

void calo_finish(calo_context *ctx)
{
    calo_stage(ctx, NULL, 0);
    ctx->all->stage.from = 0;
}

void calo_cancel(calo_context *ctx)
{
    atomic_store(&ctx->all->cancelled, true);
}

bool calo_cancel_pending(const calo_context *ctx)
{
    return atomic_load(&ctx->all->cancelled);
}

calo_status calo_check_cancelled(calo_context *ctx)
{
    if (atomic_exchange(&ctx->all->cancelled, false))
        return calo_fail(ctx, CALO_CANCELLED, "cancelled");
    return CALO_OK;
}
