/* A band of one width around an outline is too wide for a shoulder or too narrow for hair. So alpha
 * is tried on a small copy, and the unknown region grows wherever that is soft over a broad area.
 */
#include "math/blur.h"
#include "ops/edit/mask/conform.h"
#include "ops/layer/matte/hints.h"
#include "ops/layer/tile.h"

enum {
    TRIAL_PIXELS = 1 << 18,
    ROUNDS = 3,
};

/* Softness is 1 at an alpha of a half. Hair has more than this of it under a blur as wide as the
 * band, and a sharp edge has less. Tuned on synthetic hair, fur and solid shapes. */
static const float soft = 0.1f;

typedef struct widening {
    const calo_image *trimap, *alpha, *wider;
    calo_plane softness; /* at the small size, like `alpha` */
    int factor;
} widening;

static void measure_softness(calo_tile *tile, const void *data)
{
    const widening *job = data;
    const calo_plane alpha = load_grey(tile, job->alpha, tile->area);
    CALO_EACH_VECTOR (x, y, alpha) {
        const vf a = vf_at(alpha, x, y);
        vf_put(job->softness, tile->area.x + x, tile->area.y + y, 4 * a * (1 - a));
    }
}

static void widen_tile(calo_tile *tile, const void *data)
{
    const widening *job = data;
    const calo_plane given = load_grey(tile, job->trimap, tile->area);
    const calo_plane softness = calo_enlarged(tile, job->softness, job->factor, tile->area);
    CALO_EACH_VECTOR (x, y, given)
        vf_put(given, x, y,
               vf_select(vf_at(softness, x, y) > soft, vf_splat(0.5f), vf_at(given, x, y)));
    store_grey(tile, job->wider, given);
}

/* `small` is the picture, `factor` times smaller. Leaves the trimap alone if it would lose a side.
 */
static calo_status widen_once(calo_context *ctx, calo_matte_level small, int factor, float band,
                              const calo_image *trimap)
{
    const int width = small.picture->width, height = small.picture->height;
    CALO_SCOPED calo_image *shrunk = NULL;
    CALO_SCOPED calo_image *alpha = NULL;
    CALO_TRY(calo_shrink(ctx, (calo_view){trimap}, factor, &shrunk));
    CALO_TRY(calo_trimap_from_greys(ctx, shrunk, shrunk));
    small.trimap = shrunk;
    CALO_TRY(calo_matte_solve(ctx, small, &alpha));

    CALO_SCOPED calo_plane softness = {0};
    CALO_SCOPED calo_image *wider = NULL;
    CALO_TRY(calo_plane_new(ctx, width, height, &softness));
    CALO_TRY(calo_mask_new(ctx, trimap->width, trimap->height, CALO_U8, &wider));
    const widening job = {trimap, alpha, wider, softness, factor};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, measure_softness, &job}));
    CALO_TRY(calo_blur_plane(ctx, softness, band / (float)factor, softness));
    CALO_TRY(calo_tiles(ctx, &(calo_job){wider->width, wider->height, widen_tile, &job,
                                         CALO_BLUR_TILE_WIDTH, CALO_BLUR_TILE_HEIGHT}));
    calo_trimap_counts counts;
    CALO_TRY(calo_trimap_count(ctx, wider, &counts));
    return counts.front > 0 && counts.back > 0 ? calo_trimap_from_greys(ctx, wider, trimap)
                                               : CALO_OK;
}

calo_status calo_trimap_widen(calo_context *ctx, calo_matte_level level, float band)
{
    const int factor =
        calo_shrink_factor(level.picture->width, level.picture->height, TRIAL_PIXELS);
    CALO_SCOPED calo_image *picture = NULL;
    CALO_TRY(calo_shrink(ctx, (calo_view){level.picture}, factor, &picture));
    const calo_matte_level small = {picture, .method = CALO_MATTE_SAMPLING,
                                    .epsilon = level.epsilon};
    for (int round = 0; round < ROUNDS && band >= 1; round++)
        CALO_TRY(widen_once(ctx, small, factor, band, level.trimap));
    return CALO_OK;
}
