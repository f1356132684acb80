/* The process forks at an allocation. It fails in the child, which then judges how the call ended,
 * and succeeds in the parent, which goes on to the next. So no work is done twice. */
#include "faults/starve.h"

#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/cases.h"

int real_memalign(void **memory, size_t alignment, size_t size) __asm__("__real_posix_memalign");
int forking_memalign(void **memory, size_t alignment, size_t size) __asm__("__wrap_posix_memalign");

/* ASan's, if it is there. It sees what other libraries hold too. */
size_t all_bytes_held(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

enum {
    DEEPEST_STACK = 64,
    MOST_STACKS = 4096,
};

/* With the picture's metadata, which a loader could lose. */
static uint64_t digest_of(const calo_result *made)
{
    const calo_image image = made->image ? *made->image : (calo_image){0};
    const calo_blob *blobs[] = {image.space.profile, image.meta.exif, image.meta.xmp,
                                image.meta.iptc, image.meta.notes};
    uint64_t digest = digest_result(made);
    for (int i = 0; i < CALO_COUNT(blobs); i++)
        digest += digest_result(&(calo_result){.text = blobs[i]});
    return digest;
}

/* One run, and the verdict on it. */

typedef struct outcome {
    calo_status status;
    uint64_t digest;
    bool leaks;
    char message[256];
} outcome;

static struct {
    bool forks, is_child;
    int first_fault; /* the number of the allocation whose child complained, from 1 */
    int count;
    uint64_t stacks[MOST_STACKS];
} allocations;

/* One byte fits under a limit of one only if the context holds nothing else. */
static bool holds_memory(calo_context *own)
{
    calo_context_settings(own)->max_memory = 1;
    CALO_SCOPED void *byte = calo_alloc(own, 1, 1);
    return !byte;
}

static outcome attempt(trial call, calo_settings settings, bool forks)
{
    calo_context *own = calo_context_new(&settings);
    calo_result made = {0};
    allocations.forks = forks;
    outcome ended = {call.run(own, call.data, &made)};
    allocations.forks = false;
    ended.digest = digest_of(&made);
    snprintf(ended.message, sizeof ended.message, "%s", calo_message(own));
    calo_result_clear(&made);
    ended.leaks = holds_memory(own);
    calo_context_free(own);
    return ended;
}

/* NULL if all is well. */
static const char *complaint_about(const outcome *ended, const outcome *with_plenty)
{
    if (ended->leaks)
        return "it leaks";
    if (ended->status == CALO_OK)
        return ended->digest == with_plenty->digest ? NULL : "its result is another";
    if (ended->status != CALO_SYSTEM_FAILURE || !strstr(ended->message, "memory"))
        return "it blames something else";
    return ended->digest == digest_of(&(calo_result){0}) ? NULL : "it leaves a result";
}

/* Each allocation in turn. */

/* A loop's later rounds would only repeat its second. */
static bool is_worth_failing(void)
{
    void *stack[DEEPEST_STACK];
    const calo_blob calls = {(uint8_t *)stack, backtrace(stack, DEEPEST_STACK) * sizeof *stack};
    const uint64_t digest = digest_result(&(calo_result){.text = &calls});
    int times = 0;
    for (int i = 0; i < allocations.count; i++)
        times += allocations.stacks[i] == digest;
    if (times == 2)
        return false;
    if (allocations.count == MOST_STACKS)
        ck_abort_msg("too many places allocate");
    allocations.stacks[allocations.count++] = digest;
    return true;
}

int forking_memalign(void **memory, size_t alignment, size_t size)
{
    if (!allocations.forks || allocations.first_fault || !is_worth_failing())
        return real_memalign(memory, alignment, size);
    const pid_t child = fork();
    if (child == 0) {
        allocations.forks = false;
        allocations.is_child = true;
        return ENOMEM;
    }
    int ending = -1;
    if (waitpid(child, &ending, 0) != child || ending != 0) {
        void *stack[DEEPEST_STACK];
        backtrace_symbols_fd(stack, backtrace(stack, DEEPEST_STACK), STDERR_FILENO);
        allocations.first_fault = allocations.count;
    }
    return real_memalign(memory, alignment, size);
}

static void fail_each_allocation(trial call, const outcome *with_plenty)
{
    backtrace(&(void *){NULL}, 1); /* whose first call loads a library */
    if (!all_bytes_held) /* under ASan a fork is too slow to repeat what the last call has tried */
        allocations.count = 0;
    const size_t held = all_bytes_held ? all_bytes_held() : 0;
    outcome ended = attempt(call, (calo_settings){.threads = 1}, true);
    if (allocations.is_child) {
        ended.leaks |= all_bytes_held && all_bytes_held() > held;
        const char *complaint = complaint_about(&ended, with_plenty);
        if (complaint)
            fprintf(stderr, "%s: %s: %s\n", call.name, complaint, ended.message);
        _exit(complaint != NULL);
    }
    ck_assert_int_gt(allocations.count, 0);
    ck_assert_msg(!allocations.first_fault, "%s: see above for what followed failure %d", call.name,
                  allocations.first_fault);
}

static void raise_the_limit(trial call, const outcome *with_plenty)
{
    outcome ended = {CALO_SYSTEM_FAILURE};
    for (size_t limit = 1000; ended.status != CALO_OK; limit *= 2) {
        ended = attempt(call, (calo_settings){.threads = 3, .max_memory = limit}, false);
        const char *complaint = complaint_about(&ended, with_plenty);
        ck_assert_msg(!complaint, "%s in %zu bytes: %s: %s", call.name, limit, complaint,
                      ended.message);
    }
}

void starve(trial call)
{
    const outcome with_plenty = attempt(call, (calo_settings){.threads = 1}, false);
    ck_assert_msg(with_plenty.status == CALO_OK, "%s: %s", call.name, with_plenty.message);
    fail_each_allocation(call, &with_plenty);
    raise_the_limit(call, &with_plenty);
}
