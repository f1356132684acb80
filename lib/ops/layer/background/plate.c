/* A blur of the whole photograph would spread the subject around itself as a halo. So the subject
 * and a margin are cut away first, and the hole is filled from around it. */
#include "math/blur.h"
#include "math/shrink.h"
#include "ops/layer/background/parts.h"
#include "ops/layer/holes.h"
#include "ops/layer/tile.h"

/* An alpha is seldom exact, so a pixel counts as background only where a blur of it is below
 * `trace`. The blur's sigma is this share of the picture's size. */
static const float margin_share = 1 / 500.f, least_margin = 1.5f, trace = 0.04f;

/* Where the subject leaves no background at all, its own colours have to serve. */
static const float last_resort = 1e-9f;

typedef struct plating {
    const calo_image *photograph, *cutout, *plate;
    int factor;
    bool has_gaps;        /* where the photograph is clear, there is no background either */
    calo_gaussian margin; /* in the plate's pixels */
    calo_plane cover;     /* the cut-out's alpha at the plate's size */
} plating;

static calo_rect source_of(const plating *job, calo_rect area)
{
    return calo_shrink_source(area, job->factor, job->cutout->width, job->cutout->height);
}

static void shrink_tile(calo_tile *tile, const void *data)
{
    const plating *job = data;
    const calo_rect source = source_of(job, tile->area);
    const calo_block cutout = calo_block_load(tile, (calo_view){job->cutout}, source);
    calo_shrink_plane(tile, cutout.alpha, job->factor, calo_plane_crop(job->cover, tile->area));
    const calo_view light = {job->photograph, job->has_gaps ? CALO_PREMULTIPLIED : CALO_LINEAR};
    calo_block large = calo_block_load(tile, light, source);
    calo_block small = calo_block_new(tile, tile->area, large.colours, job->has_gaps);
    for (int c = 0; c < large.colours + job->has_gaps; c++)
        calo_shrink_plane(tile, *calo_block_channel(&large, c), job->factor,
                          *calo_block_channel(&small, c));
    calo_block_store(tile, (calo_view){job->plate}, &small);
}

static void cut_tile(calo_tile *tile, const void *data)
{
    const plating *job = data;
    const calo_block block = calo_block_load(tile, (calo_view){job->plate}, tile->area);
    const calo_plane near = calo_tile_plane(tile, block.area.width, block.area.height);
    const calo_rect around = calo_rect_grow(tile->area, job->margin.radius);
    calo_blur_tile(tile, calo_tile_window(tile, job->cover, around, CALO_MIRROR), &job->margin,
                   near);
    CALO_EACH_VECTOR (x, y, block.area) {
        const vf known = vf_smoothstep(vf_at(near, x, y), trace, trace / 4) + last_resort;
        vf_put(block.alpha, x, y, known * vf_at(block.alpha, x, y));
        for (int c = 0; c < block.colours; c++)
            vf_put(block.colour[c], x, y, known * vf_at(block.colour[c], x, y));
    }
    calo_block_store(tile, (calo_view){job->plate}, &block);
}

/* Once it is filled, the plate is made as clear as the photograph. */
static void clear_tile(calo_tile *tile, const void *data)
{
    const plating *job = data;
    const calo_block large =
        calo_block_load(tile, (calo_view){job->photograph}, source_of(job, tile->area));
    const calo_block small = calo_block_load(tile, (calo_view){job->plate}, tile->area);
    calo_shrink_plane(tile, large.alpha, job->factor, small.alpha);
    calo_block_store(tile, (calo_view){job->plate}, &small);
}

calo_status calo_clean_plate(calo_context *ctx, const calo_image *photograph,
                             const calo_image *cutout, int factor, bool has_gaps,
                             calo_image **plate)
{
    calo_job shrinking = calo_shrink_job(cutout->width, cutout->height, factor);
    const int width = shrinking.width, height = shrinking.height;
    CALO_TRY(calo_image_new(ctx, width, height, calo_colours(photograph) + 1, CALO_F32, plate));
    CALO_SCOPED calo_plane cover = {0};
    CALO_TRY(calo_plane_new(ctx, width, height, &cover));
    const float margin = calo_clampf(margin_share * sqrtf((float)width * (float)height),
                                     least_margin, CALO_GAUSSIAN_MAX_SIGMA);
    const plating job = {photograph, cutout, *plate, factor, has_gaps, calo_gaussian_of(margin),
                         cover};
    shrinking.run = shrink_tile;
    shrinking.data = &job;
    CALO_TRY(calo_tiles(ctx, &shrinking));
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, cut_tile, &job, CALO_BLUR_TILE_WIDTH,
                                         CALO_BLUR_TILE_HEIGHT}));
    CALO_TRY(calo_fill_holes(ctx, *plate));
    shrinking.run = clear_tile;
    return has_gaps ? calo_tiles(ctx, &shrinking) : CALO_OK;
}
