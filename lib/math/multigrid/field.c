#include "math/multigrid/field.h"

#include "core/simd.h"

/* In samples. With other work between one row and the next, the processor does not fetch ahead. */
enum {
    READ_AHEAD = 6 * CALO_PATCH_WIDTH
};

calo_status calo_patches_new(calo_context *ctx, int width, int height, calo_patches **patches)
{
    int across = calo_pieces(width, CALO_PATCH_WIDTH);
    int down = calo_pieces(height, CALO_PATCH_HEIGHT);
    size_t total = (size_t)across * down;
    calo_patches *made = calo_alloc(ctx, 1, sizeof *made + 2 * total * sizeof(int));
    if (!made)
        return CALO_SYSTEM_FAILURE;
    /* A picture smaller than a patch takes no more room than it needs. */
    int stride = calo_mini(CALO_PATCH_WIDTH, calo_pieces(width, CALO_MAX_LANES) * CALO_MAX_LANES);
    ptrdiff_t size = stride * calo_mini(CALO_PATCH_HEIGHT, height);
    *made = (calo_patches){width, height, across, down, stride, size, 0, made->slots + total};
    for (size_t i = 0; i < total; i++)
        made->slots[i] = -1;
    *patches = made;
    return CALO_OK;
}

void calo_patches_number(calo_patches *patches)
{
    for (int i = 0; i < patches->across * patches->down; i++)
        if (patches->slots[i] >= 0) {
            patches->slots[i] = patches->count;
            patches->places[patches->count++] = i;
        }
}

typedef struct patch_job {
    const calo_patches *patches;
    const calo_job *job;
} patch_job;

/* The rows of `batch` stand for slots. */
static void run_batch(calo_tile *batch, const void *data)
{
    const patch_job *each = data;
    const calo_patches *patches = each->patches;
    size_t mark = calo_tile_mark(batch);
    for (int slot = batch->area.y; slot < batch->area.y + batch->area.height; slot++) {
        int place = patches->places[slot];
        calo_rect whole = {place % patches->across * CALO_PATCH_WIDTH,
                           place / patches->across * CALO_PATCH_HEIGHT, CALO_PATCH_WIDTH,
                           CALO_PATCH_HEIGHT};
        calo_tile tile = {calo_rect_clip(whole, patches->width, patches->height), slot, batch->sums,
                          batch->worker};
        each->job->run(&tile, each->job->data);
        calo_tile_rewind(batch, mark);
    }
}

calo_status calo_patches_run(calo_context *ctx, const calo_patches *patches, calo_job job)
{
    /* Neighbours read each other's rims, so a thread takes several in a row. */
    int batch = calo_clampi(patches->count / 16, 1, 16);
    return calo_tiles(ctx, &(calo_job){1, patches->count, run_batch, &(patch_job){patches, &job}, 1,
                                       batch, job.sums, job.sum_count, job.progress});
}

/* Loading reaches past the last patch. */
static size_t field_size(const calo_patches *patches)
{
    return patches->size * patches->count + CALO_MAX_LANES + READ_AHEAD;
}

calo_status calo_field_new(calo_context *ctx, const calo_patches *patches, calo_field *field)
{
    *field = (calo_field){calo_alloc(ctx, field_size(patches), sizeof(float)), patches};
    return field->samples ? CALO_OK : CALO_SYSTEM_FAILURE;
}

static void clear_tile(calo_tile *tile, const void *data)
{
    const calo_field *field = data;
    const size_t size = field->patches->size;
    memset(field->samples + tile->index * size, 0, size * sizeof(float));
}

calo_status calo_field_clear(calo_context *ctx, calo_field field)
{
    const size_t used = field.patches->size * field.patches->count;
    memset(field.samples + used, 0, (field_size(field.patches) - used) * sizeof(float));
    return calo_patches_run(ctx, field.patches, (calo_job){.run = clear_tile, &field});
}

/* NULL where the pixel is not stored. */
static inline float *sample_at(calo_field field, int x, int y)
{
    const calo_patches *patches = field.patches;
    if (x < 0 || y < 0 || x >= patches->width || y >= patches->height)
        return NULL;
    int slot = patches->slots[y / CALO_PATCH_HEIGHT * patches->across + x / CALO_PATCH_WIDTH];
    if (slot < 0)
        return NULL;
    return field.samples + slot * patches->size + y % CALO_PATCH_HEIGHT * patches->stride +
           x % CALO_PATCH_WIDTH;
}

calo_plane calo_field_part(calo_field field, calo_rect area)
{
    return (calo_plane){NULL, sample_at(field, area.x, area.y), field.patches->stride, area.width,
                        area.height};
}

/* How far it is from column `x` to the next edge of a patch or of the picture. */
static int reach(const calo_patches *patches, int x)
{
    if (x < 0 || x >= patches->width)
        return x < 0 ? -x : INT32_MAX;
    return calo_mini(CALO_PATCH_WIDTH - x % CALO_PATCH_WIDTH, patches->width - x);
}

void calo_field_load_row(calo_field field, int x, int y, int count, float *to)
{
    const calo_patches *patches = field.patches;
    for (int done = 0, length; done < count; done += length) {
        length = calo_mini(reach(patches, x + done), count - done);
        const float *from = sample_at(field, x + done, y);
        /* Whole vectors spill to the right, where the next piece or the padding lies. */
        for (int i = 0; i < length; i += VF_LANES) {
            vf_store(to + done + i, from ? vf_load(from + i) : (vf){0});
            if (from)
                __builtin_prefetch(from + i + READ_AHEAD);
        }
    }
}

calo_plane calo_field_load(calo_tile *tile, calo_field field, calo_rect area)
{
    calo_plane copy = calo_tile_plane(tile, area.width, area.height);
    for (int y = 0; y < area.height; y++)
        calo_field_load_row(field, area.x, area.y + y, area.width, calo_row(copy, y));
    return copy;
}
