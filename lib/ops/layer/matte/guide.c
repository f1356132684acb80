/* The solver's constants suit display values. Floats may be of any size, so they are copied to 16
 * bits; radiance is exposed and rolled off on the way, much as a camera would. */
#include "ops/layer/matte/hints.h"
#include "ops/layer/tile.h"

/* The mean of the logarithms lands at this share of the light that is halved by the roll-off. */
static const float middle = 0.25f;

enum {
    LOGARITHMS,
    LIT,
    SUMS
};

static void sum_logarithms(calo_tile *tile, const void *picture)
{
    const calo_block block = calo_block_load(tile, (calo_view){picture}, tile->area);
    vf logarithms = {0}, lit = {0};
    CALO_EACH_VECTOR (x, y, block.area) {
        const vf light = rgb_mean(rgb_at(&block, x, y));
        const vi counts = (light > 0) & vf_first(block.area.width - x);
        logarithms += vf_keep(counts, vf_log2(light));
        lit += vf_keep(counts, vf_splat(1));
    }
    tile->sums[LOGARITHMS] = vf_sum(logarithms);
    tile->sums[LIT] = vf_sum(lit);
}

typedef struct exposing {
    const calo_image *picture, *guide;
    float knee;
} exposing;

static void expose_tile(calo_tile *tile, const void *data)
{
    const exposing *job = data;
    const calo_block block = calo_block_load(tile, (calo_view){job->picture}, tile->area);
    for (int c = 0; c < block.colours; c++)
        CALO_EACH_VECTOR (x, y, block.area) {
            const vf light = vf_at_least(vf_at(block.colour[c], x, y), 0);
            vf_put(block.colour[c], x, y, vf_sqrt(light / (light + job->knee)));
        }
    calo_block_store(tile, (calo_view){job->guide}, &block);
}

calo_status calo_matte_guide(calo_context *ctx, const calo_image *picture, calo_image **guide)
{
    if (picture->type != CALO_F32)
        return calo_image_share(ctx, picture, guide);
    if (picture->kind != CALO_RADIANCE)
        return calo_image_convert(ctx, picture, &(calo_conversion){CALO_U16}, guide);
    const int width = picture->width, height = picture->height;
    double sums[SUMS];
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){width, height, sum_logarithms, picture, .sums = sums, .sum_count = SUMS}));
    CALO_TRY(calo_image_new(ctx, width, height, picture->channels, CALO_U16, guide));
    const exposing job = {picture, *guide, exp2(sums[LOGARITHMS] / fmax(sums[LIT], 1)) / middle};
    return calo_tiles(ctx, &(calo_job){width, height, expose_tile, &job});
}
