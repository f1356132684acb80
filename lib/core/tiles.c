#include "core/tiles.h"

#include <assert.h>
#include <setjmp.h>
#include <stdatomic.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "core/pool.h"

enum {
    /* A default tile's planes take 32 KB each, so a dozen of them stay in the L2 cache. Long rows
     * let the hardware prefetch. */
    STRIP_WIDTH = 2048,
    STRIP_PIXELS = 8192,
    BRIEF_STRIPS = 12,
    MOST_STRETCHES = 64,
    FIRST_SCRATCH = 512 << 10,
    ALIGNMENT = CALO_MAX_LANES * sizeof(float),
};

/* One thread's scratch memory, handed out like a stack. */
typedef struct calo_worker {
    calo_context *ctx;
    uint8_t *scratch; /* starts with a pointer to the smaller block that it outgrew, or NULL */
    size_t size, used;
    jmp_buf abandon;
} calo_worker;

static void release_outgrown(uint8_t *scratch)
{
    void *outgrown = scratch ? calo_take_variable(scratch) : NULL;
    while (outgrown) {
        void *older = calo_take_variable(outgrown);
        calo_release(outgrown);
        outgrown = older;
    }
}

/* What the tile already has stays in the old block. Offsets run on in the new one, so marks hold.
 */
static void grow_scratch(calo_worker *worker, size_t needed)
{
    size_t size = needed < FIRST_SCRATCH ? FIRST_SCRATCH : needed + needed / 2;
    void **larger = calo_alloc(worker->ctx, 1, size);
    if (!larger)
        longjmp(worker->abandon, 1);
    *larger = worker->scratch;
    worker->scratch = (uint8_t *)larger;
    worker->size = size;
}

void *calo_tile_alloc(calo_tile *tile, size_t count, size_t size)
{
    calo_worker *worker = tile->worker;
    size_t start = worker->used;
    worker->used += (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (worker->used > worker->size)
        grow_scratch(worker, worker->used);
    return worker->scratch + start;
}

calo_plane calo_tile_plane(calo_tile *tile, int width, int height)
{
    float *memory = calo_tile_alloc(tile, calo_plane_footprint(width, height), sizeof(float));
    return calo_plane_at(memory, width, height);
}

size_t calo_tile_mark(const calo_tile *tile)
{
    return tile->worker->used;
}

void calo_tile_rewind(calo_tile *tile, size_t mark)
{
    tile->worker->used = mark;
}

calo_plane calo_tile_window(calo_tile *tile, calo_plane plane, calo_rect area, calo_edge edge)
{
    calo_rect inside = calo_rect_clip(area, plane.width, plane.height);
    if (inside.width == area.width && inside.height == area.height)
        return calo_plane_crop(plane, area);
    calo_plane window = calo_tile_plane(tile, area.width, area.height);
    calo_plane_extract(plane, area.x, area.y, edge, window);
    return window;
}

/* Subnormal floats are worth nothing here, and cost some x86 processors a hundred cycles each. The
 * mode belongs to the caller's thread, so it is put back. */
static unsigned flush_subnormals(void)
{
#ifdef __SSE2__
    const unsigned flush_results = 0x8000, zero_operands = 0x0040;
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | flush_results | zero_operands);
    return mode;
#else
    return 0;
#endif
}

static void restore_float_mode(unsigned mode)
{
#ifdef __SSE2__
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}

/* A job under way. Its tiles are shared out in stretches, and a thread finishes its own before it
 * helps with the next. Threads on neighbouring tiles would meet on each fresh page of a result,
 * and the system would clear that page once for each of them. */
typedef struct queue {
    calo_context *ctx;
    const calo_job *job;
    int tile_width, tile_height, across, count;
    double *partial_sums; /* sum_count for each tile */
    int stretches;
    atomic_int taken[MOST_STRETCHES]; /* tiles of each */
    atomic_int joined, done;          /* threads, and tiles */
    atomic_bool failed;
} queue;

static int stretch_start(const queue *q, int stretch)
{
    return (int)((int64_t)q->count * stretch / q->stretches);
}

/* -1 if the stretch has none left, or the job is to stop. */
static int take_tile(queue *q, int stretch)
{
    if (q->failed || calo_cancel_pending(q->ctx))
        return -1;
    int index = stretch_start(q, stretch) + atomic_fetch_add(&q->taken[stretch], 1);
    return index < stretch_start(q, stretch + 1) ? index : -1;
}

static bool run_tile(const queue *q, int index, calo_worker *worker)
{
    const calo_job *job = q->job;
    calo_rect whole = {index % q->across * q->tile_width, index / q->across * q->tile_height,
                       q->tile_width, q->tile_height};
    calo_tile tile = {calo_rect_clip(whole, job->width, job->height), index, NULL, worker};
    if (q->partial_sums)
        tile.sums = q->partial_sums + (size_t)index * (size_t)job->sum_count;
    worker->used = ALIGNMENT;
    if (setjmp(worker->abandon))
        return false;
    job->run(&tile, job->data);
    return true;
}

static void work_on_tiles(void *data)
{
    queue *q = data;
    calo_worker worker = {.ctx = q->ctx};
    unsigned mode = flush_subnormals();
    int own = atomic_fetch_add(&q->joined, 1);
    for (int turn = 0; turn < q->stretches; turn++)
        for (int index; (index = take_tile(q, (own + turn) % q->stretches)) >= 0;) {
            if (!run_tile(q, index, &worker))
                q->failed = true;
            release_outgrown(worker.scratch);
            if (q->job->progress)
                calo_progress(q->ctx, (atomic_fetch_add(&q->done, 1) + 1.0) / q->count);
        }
    restore_float_mode(mode);
    calo_release(worker.scratch);
}

static void add_up(const queue *q)
{
    const calo_job *job = q->job;
    for (int k = 0; k < job->sum_count; k++)
        job->sums[k] = 0;
    const double *partial = q->partial_sums;
    for (int index = 0; index < q->count; index++)
        for (int k = 0; k < job->sum_count; k++)
            job->sums[k] += *partial++;
}

static int team_size(const calo_context *ctx, int pieces)
{
    return calo_clampi(pieces, 1, calo_context_threads(ctx));
}

/* A few default strips take less time than waking a thread does on a busy machine. */
static bool is_brief(const queue *q)
{
    return q->job->tile_width == 0 && q->job->tile_height == 0 && q->count <= BRIEF_STRIPS;
}

calo_status calo_tiles(calo_context *ctx, const calo_job *job)
{
    queue q = {ctx, job, job->tile_width, job->tile_height};
    if (q.tile_width == 0)
        q.tile_width = calo_clampi(job->width, 1, STRIP_WIDTH);
    if (q.tile_height == 0)
        q.tile_height = calo_pieces(STRIP_PIXELS, q.tile_width);
    assert(q.tile_width >= job->width || q.tile_width % CALO_MAX_LANES == 0);
    q.across = calo_pieces(job->width, q.tile_width);
    q.count = q.across * calo_pieces(job->height, q.tile_height);

    CALO_SCOPED double *partial_sums = NULL;
    if (job->sum_count > 0) {
        partial_sums = calo_alloc_zeroed(ctx, q.count, job->sum_count * sizeof(double));
        if (!partial_sums)
            return CALO_SYSTEM_FAILURE;
        q.partial_sums = partial_sums;
    }
    int team = is_brief(&q) ? 1 : team_size(ctx, q.count);
    q.stretches = calo_mini(team, MOST_STRETCHES);
    calo_share_work(team, work_on_tiles, &q);

    if (q.failed)
        return CALO_SYSTEM_FAILURE;
    if (partial_sums)
        add_up(&q);
    return calo_check_cancelled(ctx);
}

/* Tasks under way. */
typedef struct task_queue {
    calo_context *ctx;
    calo_task *task;
    void *data;
    calo_failure *first; /* whose index is where the tasks end */
    atomic_int next;
} task_queue;

static void work_on_tasks(void *data)
{
    task_queue *q = data;
    while (!calo_cancel_pending(q->ctx)) {
        int index = atomic_fetch_add(&q->next, 1);
        if (index >= q->first->index)
            break;
        calo_run_task(q->ctx, q->task, index, q->data, q->first);
    }
}

calo_status calo_tasks(calo_context *ctx, int count, calo_task *task, void *data)
{
    calo_failure first = {count};
    calo_share_work(team_size(ctx, count), work_on_tasks, &(task_queue){ctx, task, data, &first});
    return first.status != CALO_OK ? first.status : calo_check_cancelled(ctx);
}
