/* A hidden pixel becomes a mean of the visible ones around it, under a narrow Gaussian or, where
 * that finds none, a wide one. */
#include "ops/restore/denoise/hidden.h"

#include "core/simd.h"
#include "math/blur.h"

/* In pixels. Beyond the wider one's reach the cover fades to black, too far off to matter. */
static const float near_sigma = 1.5f, far_sigma = 16;
static const float far_share = 0.01f, least_weight = 1e-5f;

typedef struct hidden_job {
    const calo_image *original;
    calo_image *to;
    const calo_blurred *near, *far; /* of the stored values times alpha */
} hidden_job;

static void count_tile(calo_tile *tile, const void *data)
{
    const calo_plane alpha = calo_block_load(tile, (calo_view){data}, tile->area).alpha;
    vi hidden = {0};
    CALO_EACH_VECTOR (x, y, alpha)
        hidden -= vf_first(alpha.width - x) & (vf_at(alpha, x, y) <= 0);
    *tile->sums = vf_sum(vf_from_int(hidden));
}

static void cover_tile(calo_tile *tile, const void *data)
{
    const hidden_job *job = data;
    const calo_block block = calo_block_load(tile, (calo_view){job->original}, tile->area);
    const calo_block near = calo_blurred_load(tile, job->near, tile->area);
    const calo_block far = calo_blurred_load(tile, job->far, tile->area);
    CALO_EACH_VECTOR (x, y, tile->area) {
        const vi hidden = vf_at(block.alpha, x, y) <= 0;
        const vf weight = vf_at(near.alpha, x, y) + far_share * vf_at(far.alpha, x, y);
        for (int c = 0; c < block.colours; c++) {
            const vf sum = vf_at(near.colour[c], x, y) + far_share * vf_at(far.colour[c], x, y);
            const vf cover = sum / vf_at_least(weight, least_weight);
            vf_put(block.colour[c], x, y, vf_select(hidden, cover, vf_at(block.colour[c], x, y)));
        }
    }
    calo_block_store(tile, (calo_view){job->to}, &block);
}

calo_status calo_cover_hidden(calo_context *ctx, const calo_image *image, calo_image **covered)
{
    double hidden = 0;
    if (calo_has_alpha(image))
        CALO_TRY(calo_tiles(ctx, &(calo_job){image->width, image->height, count_tile, image,
                                             .sums = &hidden, .sum_count = 1}));
    if (hidden == 0)
        return CALO_OK;

    calo_image plain = *image;
    plain.space.curve = calo_curve_gamma(1);
    CALO_SCOPED calo_blurred *near = NULL, *far = NULL;
    CALO_TRY(calo_blurred_new(ctx, (calo_view){&plain, CALO_PREMULTIPLIED}, near_sigma, &near));
    CALO_TRY(calo_blurred_new(ctx, (calo_view){&plain, CALO_PREMULTIPLIED}, far_sigma, &far));
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){.type = image->type}, covered));
    const hidden_job job = {image, *covered, near, far};
    return calo_tiles(ctx, &(calo_job){image->width, image->height, cover_tile, &job,
                                       CALO_BLUR_TILE_WIDTH, CALO_BLUR_TILE_HEIGHT});
}

static void restore_tile(calo_tile *tile, const void *data)
{
    const hidden_job *job = data;
    const calo_block before = calo_block_load(tile, (calo_view){job->original}, tile->area);
    const calo_block after = calo_block_load(tile, (calo_view){job->to}, tile->area);
    for (int c = 0; c < after.colours; c++)
        CALO_EACH_VECTOR (x, y, tile->area)
            vf_put(after.colour[c], x, y,
                   vf_select(vf_at(before.alpha, x, y) <= 0, vf_at(before.colour[c], x, y),
                             vf_at(after.colour[c], x, y)));
    calo_block_store(tile, (calo_view){job->to}, &after);
}

calo_status calo_restore_hidden(calo_context *ctx, const calo_image *original, calo_image *to)
{
    const hidden_job job = {original, to};
    return calo_tiles(ctx, &(calo_job){to->width, to->height, restore_tile, &job});
}
