/* The two finest levels of the pyramids, fifteen sixteenths of their size, exist only inside tiles:
 * one pass reduces the frames to the third level, the levels from there down are blended whole, and
 * a second pass makes the fine ones again to blend those. */
#include "core/simd.h"
#include "math/planes.h"
#include "ops/hdr/fuse/fusion.h"

typedef struct blending {
    const calo_fusion *fusion;
    int count, colours;
    calo_rect level[3];    /* the extent of the three finest levels */
    calo_layer *third;     /* each frame's third level, whole */
    calo_plane blended[3]; /* the result's third level */
    calo_finishing finish;
    calo_view picture;
} blending;

static calo_rect reduce_source(calo_rect coarse, calo_rect finer)
{
    return calo_reduce_source(coarse, finer.width, finer.height);
}

static calo_patch reduced(calo_tile *tile, calo_patch fine, calo_rect area)
{
    calo_patch coarse = calo_tile_patch(tile, area);
    calo_reduce_patch(tile, fine, coarse);
    return coarse;
}

static void reduce_tile(calo_tile *tile, const void *data)
{
    const blending *job = data;
    const calo_rect second = reduce_source(tile->area, job->level[1]);
    const calo_layer *layers =
        calo_load_layers(tile, job->fusion, reduce_source(second, job->level[0]));
    size_t mark = calo_tile_mark(tile);
    for (int i = 0; i < job->count; i++)
        for (int c = -1; c < job->colours; c++) {
            calo_patch from = c < 0 ? layers[i].weight : layers[i].colour[c];
            calo_patch to = c < 0 ? job->third[i].weight : job->third[i].colour[c];
            calo_reduce_patch(tile, reduced(tile, from, second), calo_patch_crop(to, tile->area));
            calo_tile_rewind(tile, mark);
        }
}

/* Adds a frame's band to `sum`: its level less the next coarser one, if there is any, weighted. */
static void add_band(calo_tile *tile, calo_patch weight, calo_patch level, calo_patch coarser,
                     calo_patch sum)
{
    const calo_rect area = {sum.x, sum.y, sum.plane.width, sum.plane.height};
    size_t mark = calo_tile_mark(tile);
    calo_plane share = calo_patch_crop(weight, area).plane,
               values = calo_patch_crop(level, area).plane;
    calo_patch smooth = calo_tile_patch(tile, area);
    if (coarser.plane.data)
        calo_expand_patch(tile, coarser, smooth);
    else
        calo_plane_fill(smooth.plane, 0);
    CALO_EACH_VECTOR (x, y, area)
        vf_put(sum.plane, x, y,
               vf_at(sum.plane, x, y) +
                   vf_at(share, x, y) * (vf_at(values, x, y) - vf_at(smooth.plane, x, y)));
    calo_tile_rewind(tile, mark);
}

typedef struct band_job {
    const calo_pyramid *weight, *colour, *sum;
    int level;
} band_job;

static void band_tile(calo_tile *tile, const void *data)
{
    const band_job *job = data;
    const int l = job->level;
    add_band(tile, (calo_patch){job->weight->level[l]}, (calo_patch){job->colour->level[l]},
             (calo_patch){job->colour->level[l + 1]},
             calo_patch_crop((calo_patch){job->sum->level[l]}, tile->area));
}

/* The paper's pyramid goes down to a pixel or two. Stopping at a few lets a room and its window
 * come nearer in brightness, and is still too coarse to draw a halo. */
static int coarse_levels(const blending *job)
{
    const calo_rect whole = job->level[0], third = job->level[2];
    if (job->fusion->params.method == CALO_FUSE_EXPOSURE)
        return calo_pyramid_depth(third.width, third.height, 3);
    return calo_maxi(1, (int)log2(calo_mini(whole.width, whole.height)) - 1);
}

/* Blends one colour from the third level down. */
static calo_status blend_coarse_levels(calo_context *ctx, const blending *job, int colour)
{
    const int width = job->level[2].width, height = job->level[2].height;
    const int levels = coarse_levels(job);
    CALO_SCOPED calo_pyramid sum = {0}, weights = {0}, values = {0};
    CALO_TRY(calo_pyramid_new(ctx, width, height, levels, &sum));
    CALO_TRY(calo_pyramid_new(ctx, width, height, levels, &weights));
    CALO_TRY(calo_pyramid_new(ctx, width, height, levels, &values));
    for (int l = 0; l < levels; l++)
        calo_plane_fill(sum.level[l], 0);
    for (int i = 0; i < job->count; i++) {
        weights.level[0] = job->third[i].weight.plane;
        values.level[0] = job->third[i].colour[colour].plane;
        CALO_TRY(calo_pyramid_reduce(ctx, &weights));
        CALO_TRY(calo_pyramid_reduce(ctx, &values));
        for (int l = 0; l < levels; l++)
            CALO_TRY(calo_tiles(ctx, &(calo_job){sum.level[l].width, sum.level[l].height, band_tile,
                                                 &(band_job){&weights, &values, &sum, l}}));
    }
    CALO_TRY(calo_pyramid_collapse(ctx, &sum));
    calo_plane_copy(sum.level[0], job->blended[colour]);
    return CALO_OK;
}

/* The most opaque frame's alpha. */
static calo_plane joint_alpha(calo_tile *tile, const calo_layer *layers, int count)
{
    calo_plane alpha = calo_tile_plane(tile, tile->area.width, tile->area.height);
    calo_plane_fill(alpha, 0);
    for (const calo_layer *layer = layers; layer < layers + count; layer++) {
        if (!layer->alpha.data)
            return (calo_plane){0};
        calo_patch own = calo_patch_crop(
            (calo_patch){layer->alpha, layer->weight.x, layer->weight.y}, tile->area);
        CALO_EACH_VECTOR (x, y, alpha)
            vf_put(alpha, x, y, vf_max(vf_at(alpha, x, y), vf_at(own.plane, x, y)));
    }
    return alpha;
}

static void blend_tile(calo_tile *tile, const void *data)
{
    const blending *job = data;
    const calo_rect area = tile->area;
    const calo_rect second = calo_expand_source(area, job->level[1].width, job->level[1].height);
    const calo_layer *layers =
        calo_load_layers(tile, job->fusion, reduce_source(second, job->level[0]));
    calo_patch *weights = calo_tile_alloc(tile, job->count, sizeof *weights);
    for (int i = 0; i < job->count; i++)
        weights[i] = reduced(tile, layers[i].weight, second);

    calo_block block = calo_block_new(tile, area, job->colours, false);
    for (int c = 0; c < job->colours; c++) {
        size_t mark = calo_tile_mark(tile);
        calo_patch *colours = calo_tile_alloc(tile, job->count, sizeof *colours);
        calo_patch coarse = calo_tile_patch(tile, second), fine = {block.colour[c], area.x, area.y};
        calo_expand_patch(tile, (calo_patch){job->blended[c]}, coarse);
        for (int i = 0; i < job->count; i++) {
            colours[i] = reduced(tile, layers[i].colour[c], second);
            add_band(tile, weights[i], colours[i], job->third[i].colour[c], coarse);
        }
        calo_expand_patch(tile, coarse, fine);
        for (int i = 0; i < job->count; i++)
            add_band(tile, layers[i].weight, layers[i].colour[c], colours[i], fine);
        calo_tile_rewind(tile, mark);
    }

    calo_apply_finish(job->finish, &block);
    const calo_curve srgb = calo_curve_srgb();
    for (int c = 0; c < job->colours && job->fusion->linear; c++)
        calo_plane_decode(block.colour[c], &srgb);
    if (calo_has_alpha(job->picture.image))
        block.alpha = joint_alpha(tile, layers, job->count);
    calo_block_store(tile, job->picture, &block);
}

calo_status calo_blend(calo_context *ctx, const calo_fusion *fusion, calo_result *result)
{
    const int width = fusion->reference->width, height = fusion->reference->height;
    blending job = {fusion, fusion->stack->frames.count, fusion->colours};
    for (int l = 0; l < 3; l++)
        job.level[l] = (calo_rect){0, 0, calo_pieces(width, 1 << l), calo_pieces(height, 1 << l)};
    const calo_rect third = job.level[2];
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, third.width, third.height,
                             job.count * (job.colours + 1) + job.colours, &planes));
    CALO_SCOPED calo_layer *layers = calo_alloc_zeroed(ctx, job.count, sizeof *layers);
    if (!layers)
        return CALO_SYSTEM_FAILURE;
    job.third = layers;
    for (int i = 0; i < job.count; i++) {
        layers[i].weight.plane = calo_planes_take(&planes);
        for (int c = 0; c < job.colours; c++)
            layers[i].colour[c].plane = calo_planes_take(&planes);
    }
    for (int c = 0; c < job.colours; c++)
        job.blended[c] = calo_planes_take(&planes);

    calo_stage(ctx, "weighing", 0.25);
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){third.width, third.height, reduce_tile, &job, 48, 12, .progress = true}));
    calo_stage(ctx, "blending", 1);
    for (int c = 0; c < job.colours; c++)
        CALO_TRY(blend_coarse_levels(ctx, &job, c));
    job.finish = calo_choose_finish(fusion, job.blended);
    if (fusion->params.method == CALO_FUSE_EXPOSURE)
        calo_estimated(result, "--lift %.3f", job.finish.lift);

    CALO_TRY(calo_image_like(ctx, fusion->reference, (calo_layout){0}, &result->image));
    result->image->meta.deep = true;
    job.picture = (calo_view){result->image};
    return calo_tiles(ctx, &(calo_job){width, height, blend_tile, &job, 176, 48, .progress = true});
}
