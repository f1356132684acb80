/* The pull and push of Gortler et al., "The lumigraph" (1996): what each size lacks comes from the
 * next smaller one. */
#include "ops/layer/holes.h"

#include <float.h>

#include "core/copy.h"
#include "math/blur.h"
#include "ops/layer/tile.h"

/* A sample needs this much of its area known to do without the smaller sizes. */
static const float enough = 0.5f;

/* The data is a size with premultiplied colours, and the finished one above it, or NULL. */
static void push_tile(calo_tile *tile, const void *data)
{
    const calo_image *const *sizes = data;
    calo_block block = calo_block_load(tile, (calo_view){sizes[0]}, tile->area);
    const calo_block above =
        sizes[1] ? load_enlarged(tile, (calo_view){sizes[1]}, 2, tile->area) : block;
    CALO_EACH_VECTOR (x, y, block.area) {
        const vf known = vf_at(block.alpha, x, y),
                 whole = vf_at_least(known, sizes[1] ? enough : FLT_MIN);
        for (int c = 0; c < block.colours; c++)
            vf_put(block.colour[c], x, y,
                   (vf_at(block.colour[c], x, y) + (whole - known) * vf_at(above.colour[c], x, y)) /
                       whole);
    }
    block.alpha.data = NULL;
    calo_block_store(tile, (calo_view){sizes[0]}, &block);
}

calo_status calo_fill_holes(calo_context *ctx, const calo_image *picture)
{
    CALO_SCOPED calo_image *half = NULL;
    if (picture->width > 1 || picture->height > 1) {
        CALO_TRY(calo_shrink(ctx, (calo_view){picture}, 2, &half));
        CALO_TRY(calo_fill_holes(ctx, half));
    }
    const calo_image *sizes[] = {picture, half};
    return calo_tiles(ctx, &(calo_job){picture->width, picture->height, push_tile, sizes,
                                       CALO_BLUR_TILE_WIDTH, CALO_BLUR_TILE_HEIGHT});
}

static void count_tile(calo_tile *tile, const void *picture)
{
    const calo_plane alpha = calo_block_load(tile, (calo_view){picture}, tile->area).alpha;
    vf hidden = {0};
    CALO_EACH_VECTOR (x, y, alpha)
        hidden += vf_tally(vf_at(alpha, x, y) <= 0, alpha.width - x);
    *tile->sums = vf_sum(hidden);
}

typedef struct replacing {
    const calo_image *picture, *half;
} replacing;

/* Stored values are weighted, as the light of a wild sample may overflow. */
static void halve_tile(calo_tile *tile, const void *data)
{
    const replacing *job = data;
    const calo_rect source =
        calo_shrink_source(tile->area, 2, job->picture->width, job->picture->height);
    calo_block large = calo_block_load(tile, (calo_view){job->picture}, source);
    CALO_EACH_VECTOR (x, y, source) {
        const vf alpha = vf_clamp(vf_at(large.alpha, x, y), 0, 1);
        vf_put(large.alpha, x, y, alpha);
        for (int c = 0; c < large.colours; c++)
            vf_put(large.colour[c], x, y, alpha * vf_at(large.colour[c], x, y));
    }
    calo_block small = calo_block_new(tile, tile->area, large.colours, true);
    for (int c = 0; c < job->half->channels; c++)
        calo_shrink_plane(tile, *calo_block_channel(&large, c), 2, *calo_block_channel(&small, c));
    calo_block_store(tile, (calo_view){job->half}, &small);
}

static void replace_tile(calo_tile *tile, const void *data)
{
    const replacing *job = data;
    const calo_block block = calo_block_load(tile, (calo_view){job->picture}, tile->area);
    const calo_block filled = load_enlarged(tile, (calo_view){job->half}, 2, tile->area);
    for (int c = 0; c < block.colours; c++)
        CALO_EACH_VECTOR (x, y, block.area)
            vf_put(block.colour[c], x, y,
                   vf_select(vf_at(block.alpha, x, y) <= 0, vf_at(filled.colour[c], x, y),
                             vf_at(block.colour[c], x, y)));
    calo_block_store(tile, (calo_view){job->picture}, &block);
}

calo_status calo_replace_hidden(calo_context *ctx, const calo_image *picture, calo_image **replaced)
{
    const int width = picture->width, height = picture->height;
    double hidden = 0;
    if (calo_has_alpha(picture))
        CALO_TRY(calo_tiles(
            ctx, &(calo_job){width, height, count_tile, picture, .sums = &hidden, .sum_count = 1}));
    if (hidden == 0)
        return calo_image_share(ctx, picture, replaced);
    CALO_TRY(calo_image_copy(ctx, picture, picture->type, replaced));
    calo_job halving = calo_shrink_job(width, height, 2);
    CALO_SCOPED calo_image *half = NULL;
    CALO_TRY(
        calo_image_new(ctx, halving.width, halving.height, picture->channels, CALO_F32, &half));
    const replacing job = {*replaced, half};
    halving.run = halve_tile;
    halving.data = &job;
    CALO_TRY(calo_tiles(ctx, &halving));
    CALO_TRY(calo_fill_holes(ctx, half));
    return calo_tiles(ctx, &(calo_job){width, height, replace_tile, &job});
}
