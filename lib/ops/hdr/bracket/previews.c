#include "core/simd.h"
#include "math/resample.h"
#include "math/shrink.h"
#include "ops/hdr/bracket/bracket.h"

/* Enough to outline a distant walker, and few enough to average the noise of a large frame. */
enum {
    PREVIEW_PIXELS = 800000
};

calo_block calo_frame_load(calo_tile *tile, const calo_image *image, const calo_homography *map,
                           calo_rect area)
{
    calo_plane cover;
    calo_block block = calo_block_warp(tile, (calo_view){image}, map, area, CALO_BICUBIC, &cover);
    if (!block.alpha.data)
        block.alpha = cover;
    else
        CALO_EACH_VECTOR (x, y, area) {
            vf alpha = vf_clamp(vf_at(block.alpha, x, y), 0, 1);
            vf_put(block.alpha, x, y, cover.data ? alpha * vf_at(cover, x, y) : alpha);
        }
    return block;
}

typedef struct preview_job {
    const calo_image *small;
    calo_homography map;
    const calo_exposure *frame;
} preview_job;

static void preview_tile(calo_tile *tile, const void *data)
{
    const preview_job *job = data;
    calo_block block = calo_frame_load(tile, job->small, &job->map, tile->area);
    for (int c = 0; c < block.colours; c++)
        calo_plane_copy(block.colour[c], calo_plane_crop(job->frame->preview[c], tile->area));
    calo_plane cover = calo_plane_crop(job->frame->cover, tile->area);
    if (block.alpha.data)
        calo_plane_copy(block.alpha, cover);
    else
        calo_plane_fill(cover, 1);
}

/* The same motion, between small copies. */
static calo_homography shrunk(const calo_homography *map, int factor)
{
    if (calo_homography_is_identity(map))
        return *map;
    double centre = (factor - 1) / 2.0;
    calo_homography up = calo_homography_scale_shift(factor, centre, centre);
    calo_homography down =
        calo_homography_scale_shift(1.0 / factor, -centre / factor, -centre / factor);
    calo_homography moved = calo_homography_compose(&up, map);
    return calo_homography_compose(&moved, &down);
}

calo_status calo_bracket_preview(calo_context *ctx, calo_bracket *bracket)
{
    const calo_image *first = bracket->frame[0].image;
    bracket->factor = calo_shrink_factor(first->width, first->height, PREVIEW_PIXELS);
    for (int i = 0; i < bracket->count; i++) {
        calo_exposure *frame = &bracket->frame[i];
        CALO_SCOPED calo_image *small = NULL;
        CALO_TRY(calo_shrink(ctx, (calo_view){frame->image}, bracket->factor, &small));
        for (int c = 0; c < bracket->colours; c++)
            CALO_TRY(calo_plane_new(ctx, small->width, small->height, &frame->preview[c]));
        CALO_TRY(calo_plane_new(ctx, small->width, small->height, &frame->cover));
        preview_job job = {small, shrunk(frame->map, bracket->factor), frame};
        CALO_TRY(
            calo_tiles(ctx, &(calo_job){small->width, small->height, preview_tile, &job, 256, 64}));
    }
    return CALO_OK;
}
