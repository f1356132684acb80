/* Motion from one frame. Weaving two different pictures makes a column zigzag from row to row. A
 * photograph's own texture zigzags too, but has more contrast at twice that period. So the ratio of
 * the two tells a comb from detail, however strong either is.
 *
 * The constants were tuned on photographs woven with themselves, unmoved and moved by 1 to 10
 * pixels. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/pyramid.h"
#include "ops/restore/deinterlace/fields.h"

/* The ratios at which motion is first suspected, and certain. */
static const float still_ratio = 0.27f, comb_ratio = 0.58f;

/* Added to the contrast at four rows, so that the rounding in a flat area is no comb. */
static const float faintest = 0.003f;

/* Sigmas in cells: of the window that is judged, and of how far a verdict spreads. Things move as
 * wholes, so it is enough that a share of the neighbourhood is combed. */
static const float window = 0.8f, spread = 2.1f, stray_share = 0.02f, enough_share = 0.25f;

typedef struct search {
    calo_view frame;
    calo_plane fine, coarse; /* the zigzag, and the contrast at a period of four rows */
    float sensitivity;
} search;

/* The least of the three steps down from row y, if they alternate, and otherwise 0. An edge has one
 * step and a thin line two, so neither counts. */
VF_INLINE vf zigzag(calo_plane plane, int x, int y)
{
    const vf second = vf_at(plane, x, y + 1), third = vf_at(plane, x, y + 2);
    const vf a = second - vf_at(plane, x, y), b = second - third,
             c = vf_at(plane, x, y + 3) - third;
    return vf_at_least(vf_max(vf_min(a, vf_min(b, c)), -vf_max(a, vf_max(b, c))), 0);
}

static void measure_tile(calo_tile *tile, const void *data)
{
    const search *job = data;
    const calo_image *image = job->frame.image;
    const calo_rect area =
        calo_shrink_source(tile->area, CALO_MOTION_CELL, image->width, image->height);
    const calo_block block = calo_block_load(
        tile, job->frame, (calo_rect){area.x, area.y - 2, area.width, area.height + 4});
    const calo_plane fine = calo_tile_plane(tile, area.width, area.height),
                     coarse = calo_tile_plane(tile, area.width, area.height);
    const int channels = image->channels;
    CALO_EACH_VECTOR (x, y, area) {
        vf teeth = {0}, detail = {0};
        for (int c = 0; c < channels; c++) {
            const calo_plane plane = *calo_block_channel(&block, c);
            teeth += zigzag(plane, x, y + 1);
            detail +=
                vf_abs(2 * vf_at(plane, x, y + 2) - vf_at(plane, x, y) - vf_at(plane, x, y + 4));
        }
        vf_put(fine, x, y, teeth * (1.0f / (float)block.colours));
        vf_put(coarse, x, y, detail * (0.25f / (float)block.colours));
    }
    calo_shrink_plane(tile, fine, CALO_MOTION_CELL, calo_plane_crop(job->fine, tile->area));
    calo_shrink_plane(tile, coarse, CALO_MOTION_CELL, calo_plane_crop(job->coarse, tile->area));
}

static void judge_tile(calo_tile *tile, const void *data)
{
    const search *job = data;
    const calo_plane fine = calo_plane_crop(job->fine, tile->area),
                     coarse = calo_plane_crop(job->coarse, tile->area);
    CALO_EACH_VECTOR (x, y, fine) {
        const vf ratio = job->sensitivity * vf_at(fine, x, y) / (vf_at(coarse, x, y) + faintest);
        const vf combed = vf_smoothstep(ratio, still_ratio, comb_ratio);
        vf_put(fine, x, y, (combed - stray_share) * (1 / (enough_share - stray_share)));
    }
}

calo_status calo_find_combs(calo_context *ctx, calo_view frame, float sensitivity,
                            calo_plane *motion)
{
    const int width = calo_pieces(frame.image->width, CALO_MOTION_CELL),
              height = calo_pieces(frame.image->height, CALO_MOTION_CELL);
    CALO_SCOPED calo_plane coarse = {0};
    CALO_TRY(calo_plane_new(ctx, width, height, &coarse));
    CALO_TRY(calo_plane_new(ctx, width, height, motion));
    const search job = {frame, *motion, coarse, sensitivity};
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){width, height, measure_tile, &job, 128, 8, .progress = true}));
    CALO_TRY(calo_blur_plane(ctx, job.fine, window, job.fine));
    CALO_TRY(calo_blur_plane(ctx, job.coarse, window, job.coarse));
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, judge_tile, &job}));
    return calo_blur_plane(ctx, *motion, spread, *motion);
}
