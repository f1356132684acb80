#include "ops/measure/compare/pair.h"

#include "core/lab.h"
#include "math/shrink.h"
#include "math/totals.h"
#include "ops/measure/compare/extreme.h"

/* Float samples are held within this, so that no sum of their squares overflows. */
static const float largest_sample = 1e12f;

static void prepare_colours(const calo_side *side, const calo_block *block)
{
    const float lowest = side->nonnegative ? 0 : -largest_sample;
    for (int c = 0; c < block->colours; c++) {
        const calo_plane colour = block->colour[c];
        if (side->multiplied && block->alpha.data)
            CALO_EACH_VECTOR (x, y, colour)
                vf_put(colour, x, y, vf_at(colour, x, y) * vf_at(block->alpha, x, y));
        if (side->view.image->type == CALO_F32)
            CALO_EACH_VECTOR (x, y, colour)
                vf_put(colour, x, y, vf_clamp(vf_at(colour, x, y), lowest, largest_sample));
    }
}

static void mix_to_grey(const calo_side *side, const calo_block *block)
{
    const calo_plane grey = block->colour[0];
    calo_block_luminance(block, side->weights, grey);
    CALO_EACH_VECTOR (x, y, grey)
        vf_put(grey, x, y, (vf_at(grey, x, y) - side->black) * side->gain);
}

calo_block calo_pair_load(calo_tile *tile, const calo_pair *pair, int side, calo_rect part)
{
    const calo_side *own = &pair->side[side];
    const calo_rect area = {pair->area.x + part.x, pair->area.y + part.y, part.width, part.height};
    calo_block block = calo_block_load(tile, own->view, area);
    if (own->reading == CALO_READ_ALPHA)
        block.colour[0] = block.alpha;
    prepare_colours(own, &block);
    if (own->reading == CALO_READ_GREY)
        mix_to_grey(own, &block);

    for (int c = block.colours; c < pair->colours; c++)
        block.colour[c] = block.colour[0];
    if (!pair->alpha) {
        block.alpha = (calo_plane){0};
    } else if (!block.alpha.data) {
        block.alpha = calo_tile_plane(tile, part.width, part.height);
        calo_plane_fill(block.alpha, 1);
    }
    block.colours = pair->colours;
    block.area = part;
    return block;
}

void calo_stored_to_lab(calo_tile *tile, calo_block *block, const calo_space *space)
{
    const bool grey = block->colours == 1 || block->colour[1].data == block->colour[0].data;
    calo_plane_decode(block->colour[0], &space->curve);
    for (int c = 1; c < 3; c++)
        if (grey) {
            block->colour[c] = calo_tile_plane(tile, block->area.width, block->area.height);
            calo_plane_copy(block->colour[0], block->colour[c]);
        } else {
            calo_plane_decode(block->colour[c], &space->curve);
        }
    block->colours = 3;
    const calo_matrix matrix = calo_lab_matrix(space);
    calo_block_to_lab(block, &matrix);
}

/* Halving. */

typedef struct halves {
    calo_image *image[2];
    const calo_pair *whole; /* while they are being made */
} halves;

static void release_halves(void *object)
{
    const halves *both = object;
    calo_release(both->image[0]);
    calo_release(both->image[1]);
}

static void halve_tile(calo_tile *tile, const void *data)
{
    const halves *job = data;
    const calo_pair *pair = job->whole;
    const calo_rect source = calo_shrink_source(tile->area, 2, pair->area.width, pair->area.height);
    const calo_block small = calo_block_new(tile, tile->area, pair->colours, pair->alpha);
    for (int side = 0; side < 2; side++) {
        const calo_block large = calo_pair_load(tile, pair, side, source);
        for (int c = 0; c < calo_pair_planes(pair); c++)
            calo_shrink_plane(tile, *calo_block_channel(&large, c), 2,
                              *calo_block_channel(&small, c));
        calo_block_store(tile, (calo_view){job->image[side]}, &small);
    }
}

calo_status calo_pair_halve(calo_context *ctx, calo_pair *pair, bool keep_odd)
{
    const int width = (pair->area.width + keep_odd) / 2,
              height = (pair->area.height + keep_odd) / 2;
    CALO_SCOPED halves *made = calo_alloc_object(ctx, sizeof *made, release_halves);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->whole = pair;
    for (int side = 0; side < 2; side++)
        CALO_TRY(calo_image_new(ctx, width, height, calo_pair_planes(pair), CALO_F32,
                                &made->image[side]));
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, halve_tile, made, 256, 16}));

    calo_release(pair->storage);
    for (int side = 0; side < 2; side++)
        pair->side[side] = (calo_side){{made->image[side]}};
    pair->area = (calo_rect){0, 0, width, height};
    pair->storage = CALO_TAKE(made);
    return CALO_OK;
}

/* The range. */

typedef struct ranging {
    const calo_pair *pair;
    int side;
    _Atomic float *least_negated, *greatest;
} ranging;

static void range_tile(calo_tile *tile, const void *data)
{
    const ranging *job = data;
    const calo_block block = calo_pair_load(tile, job->pair, job->side, tile->area);
    for (int c = 0; c < block.colours; c++) {
        const calo_range range = calo_plane_range(block.colour[c]);
        calo_raise_to(job->least_negated, -range.low);
        calo_raise_to(job->greatest, range.high);
    }
}

calo_status calo_pair_range(calo_context *ctx, const calo_pair *pair, int side, float range[2])
{
    _Atomic float least_negated = -INFINITY, greatest = -INFINITY;
    const ranging job = {pair, side, &least_negated, &greatest};
    CALO_TRY(calo_tiles(ctx, &(calo_job){pair->area.width, pair->area.height, range_tile, &job}));
    range[0] = -least_negated;
    range[1] = greatest;
    return CALO_OK;
}

calo_status calo_is_translucent(calo_context *ctx, const calo_image *image, bool *translucent)
{
    const calo_pair alone = {.side = {{{image}, CALO_READ_ALPHA}},
                             .area = {0, 0, image->width, image->height},
                             .colours = 1};
    float range[2] = {1, 1};
    if (calo_has_alpha(image))
        CALO_TRY(calo_pair_range(ctx, &alone, 0, range));
    *translucent = range[0] < 1 - 0.5f / 65535;
    return CALO_OK;
}
