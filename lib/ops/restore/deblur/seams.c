#include "ops/restore/deblur/seams.h"

#include "core/simd.h"

struct calo_seams {
    calo_overlap across, down;
    /* [0][0] is the result. The others hold what the tiles spill below [1][] and to the right
     * [][1], strip against strip; they are NULL along a side that has one tile. */
    calo_image *layer[2][2];
};

static void destroy(void *object)
{
    const calo_seams *seams = object;
    for (int i = 1; i < 4; i++)
        calo_release(seams->layer[i / 2][i % 2]);
}

calo_status calo_seams_new(calo_context *ctx, calo_image *to, calo_overlap across,
                           calo_overlap down, calo_seams **seams)
{
    CALO_SCOPED calo_seams *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    *made = (calo_seams){across, down, {{to}}};
    for (int i = 1; i < 4; i++) {
        const calo_layout size = {i % 2 ? (across.count - 1) * across.width : to->width,
                                  i / 2 ? (down.count - 1) * down.width : to->height, to->channels,
                                  to->type};
        if (size.width > 0 && size.height > 0)
            CALO_TRY(calo_image_like(ctx, to, size, &made->layer[i / 2][i % 2]));
    }
    *seams = CALO_TAKE(made);
    return CALO_OK;
}

/* How far back a spilt strip lies in its layer from its place in the picture. */
static int setback(calo_overlap side, int strip)
{
    return (strip + 1) * side.tile - strip * side.width;
}

void calo_seams_store(calo_tile *tile, const calo_seams *seams, const calo_block *block)
{
    const calo_overlap across = seams->across, down = seams->down;
    const int column = tile->index % across.count, row = tile->index / across.count;
    for (int below = 0; below <= (row + 1 < down.count); below++)
        for (int right = 0; right <= (column + 1 < across.count); right++) {
            calo_tile part = *tile;
            calo_block moved = *block;
            if (right) {
                part.area.x = column * across.width;
                part.area.width = across.width;
                moved.area.x -= setback(across, column);
            }
            if (below) {
                part.area.y = row * down.width;
                part.area.height = down.width;
                moved.area.y -= setback(down, row);
            }
            calo_block_store(&part, (calo_view){seams->layer[below][right], CALO_LINEAR}, &moved);
        }
}

typedef struct fade {
    const calo_image *spilt, *into;
    calo_overlap side;
    bool downwards;
} fade;

/* The tile is one strip's width of `spilt`. */
static void fade_tile(calo_tile *tile, const void *data)
{
    const fade *job = data;
    calo_tile place = *tile;
    int *start = job->downwards ? &place.area.y : &place.area.x;
    *start += setback(job->side, *start / job->side.width);
    place.area = calo_rect_clip(place.area, job->into->width, job->into->height);
    const calo_view into = {job->into, CALO_STORED};
    const calo_block early = calo_block_load(tile, (calo_view){job->spilt}, tile->area);
    const calo_block late = calo_block_load(tile, into, place.area);
    for (int c = 0; c < late.colours; c++)
        CALO_EACH_VECTOR (x, y, late.area) {
            const vf along = job->downwards ? vf_splat((float)y) : vf_iota() + (float)x;
            const vf share = vf_smoothstep(along, -1, (float)job->side.width);
            vf_put(late.colour[c], x, y,
                   vf_lerp(vf_at(early.colour[c], x, y), vf_at(late.colour[c], x, y), share));
        }
    calo_block_store(&place, into, &late);
}

static calo_status run_fade(calo_context *ctx, fade job)
{
    const int length = 256; /* along a seam */
    if (!job.spilt)
        return CALO_OK;
    return calo_tiles(ctx, &(calo_job){job.spilt->width, job.spilt->height, fade_tile, &job,
                                       job.downwards ? length : job.side.width,
                                       job.downwards ? job.side.width : length});
}

calo_status calo_seams_close(calo_context *ctx, const calo_seams *seams)
{
    for (int below = 0; below < 2; below++)
        CALO_TRY(run_fade(
            ctx, (fade){seams->layer[below][1], seams->layer[below][0], seams->across, false}));
    return run_fade(ctx, (fade){seams->layer[1][0], seams->layer[0][0], seams->down, true});
}
