#include "core/memory.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/context.h"
#include "core/headroom.h"

enum {
    VECTOR_BYTES = 64,
    HUGE_PAGE = 2 << 20,
};

struct calo_ledger {
    atomic_size_t bytes;
    atomic_size_t users; /* the context, and each block */
};

/* Stands just before the memory that a caller sees. */
typedef struct header {
    alignas(VECTOR_BYTES) atomic_size_t references;
    size_t size;
    calo_ledger *ledger;
    void (*destroy)(void *object);
} header;

static header *header_of(const void *block)
{
    return (header *)block - 1;
}

calo_ledger *calo_ledger_new(void)
{
    calo_ledger *ledger = malloc(sizeof *ledger);
    if (ledger)
        *ledger = (calo_ledger){.users = 1};
    return ledger;
}

void calo_ledger_close(calo_ledger *ledger)
{
    if (atomic_fetch_sub(&ledger->users, 1) == 1)
        free(ledger);
}

/* Large blocks ask for huge pages: faulting in small ones costs more than a cheap operation. */
static void *obtain(size_t size)
{
    bool large = size >= HUGE_PAGE;
    void *memory = NULL;
    if (!calo_has_headroom(size) ||
        posix_memalign(&memory, large ? HUGE_PAGE : VECTOR_BYTES, size) != 0)
        return NULL;
    if (large)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void *calo_alloc(calo_context *ctx, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) {
        calo_set_message(ctx, "out of memory: more was needed than can be addressed");
        return NULL;
    }
    calo_ledger *ledger = calo_context_ledger(ctx);
    size_t limit = calo_context_settings(ctx)->max_memory;
    size_t total = atomic_fetch_add(&ledger->bytes, bytes) + bytes;
    bool allowed = limit == 0 || total <= limit;
    header *head = allowed ? obtain(sizeof *head + bytes) : NULL;
    if (!head) {
        atomic_fetch_sub(&ledger->bytes, bytes);
        if (allowed)
            calo_set_message(ctx, "out of memory at %.1f MB", (double)total / 1e6);
        else
            calo_set_message(ctx, "needs at least %.1f MB of memory; raise --max-memory",
                             (double)total / 1e6);
        return NULL;
    }
    atomic_fetch_add(&ledger->users, 1);
    *head = (header){.references = 1, .size = bytes, .ledger = ledger};
    return head + 1;
}

void *calo_alloc_zeroed(calo_context *ctx, size_t count, size_t size)
{
    void *block = calo_alloc(ctx, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *calo_alloc_object(calo_context *ctx, size_t size, void (*destroy)(void *object))
{
    void *object = calo_alloc_zeroed(ctx, 1, size);
    if (object)
        header_of(object)->destroy = destroy;
    return object;
}

void *calo_retain(const void *block)
{
    if (block)
        atomic_fetch_add(&header_of(block)->references, 1);
    return (void *)block;
}

void calo_release(const void *block)
{
    if (!block)
        return;
    header *head = header_of(block);
    if (atomic_fetch_sub(&head->references, 1) != 1)
        return;
    if (head->destroy)
        head->destroy(head + 1);
    atomic_fetch_sub(&head->ledger->bytes, head->size);
    calo_ledger_close(head->ledger);
    free(head);
}

void calo_release_variable(const void *variable)
{
    const void *block;
    memcpy(&block, variable, sizeof block);
    calo_release(block);
}

void *calo_take_variable(void *variable)
{
    void *block, *none = NULL;
    memcpy(&block, variable, sizeof block);
    memcpy(variable, &none, sizeof none);
    return block;
}

calo_status calo_blob_reserve(calo_context *ctx, size_t size, calo_blob **blob, uint8_t **bytes)
{
    /* A size that would wrap around is passed on for calo_alloc to refuse. */
    *blob = calo_alloc(ctx, 1, size < SIZE_MAX / 2 ? sizeof **blob + size + 1 : size);
    if (!*blob)
        return CALO_SYSTEM_FAILURE;
    *bytes = (uint8_t *)(*blob + 1);
    (*bytes)[size] = 0;
    **blob = (calo_blob){*bytes, size};
    return CALO_OK;
}

calo_status calo_blob_new(calo_context *ctx, const void *data, size_t size, const calo_blob **blob)
{
    calo_blob *made;
    uint8_t *bytes;
    CALO_TRY(calo_blob_reserve(ctx, size, &made, &bytes));
    if (size > 0)
        memcpy(bytes, data, size);
    *blob = made;
    return CALO_OK;
}

void calo_blob_free(const calo_blob *blob)
{
    calo_release(blob);
}
