#include "math/shrink.h"
#include "ops/layer/background/parts.h"
#include "ops/layer/tile.h"

/* Two copies of a photograph differ by less than this share of their values, on average. It allows
 * for JPEG and for the removal of spill. */
static const double same_photograph = 0.1;

/* Hidden pixels whose variance is less than this share of their mean square have been wiped. */
static const double wiped = 1e-4;

enum {
    LIGHT_PIXELS = 1 << 14 /* so small that lamps and glints are averaged away */
};

enum {
    APART, /* where the cut-out is opaque */
    SIZE,
    HIDDEN, /* where it is clear */
    HIDDEN_SUM,
    HIDDEN_SQUARES,
    SUMS
};

static void compare_tile(calo_tile *tile, const void *data)
{
    const calo_image *const *pair = data;
    const calo_block photograph = calo_block_load(tile, (calo_view){pair[0]}, tile->area);
    const calo_block cutout = calo_block_load(tile, (calo_view){pair[1]}, tile->area);
    vf sums[SUMS] = {0};
    CALO_EACH_VECTOR (x, y, cutout.area) {
        const vi real = vf_first(cutout.area.width - x);
        const vf alpha = vf_at(cutout.alpha, x, y), there = rgb_mean(rgb_at(&photograph, x, y));
        const vi opaque = real & (alpha > 0.9f), clear = real & (alpha <= 0);
        sums[APART] += vf_keep(opaque, vf_abs(there - rgb_mean(rgb_at(&cutout, x, y))));
        sums[SIZE] += vf_keep(opaque, vf_abs(there));
        sums[HIDDEN] += vf_keep(clear, vf_splat(1));
        sums[HIDDEN_SUM] += vf_keep(clear, there);
        sums[HIDDEN_SQUARES] += vf_keep(clear, there * there);
    }
    for (int i = 0; i < SUMS; i++)
        tile->sums[i] = vf_sum(sums[i]);
}

calo_status calo_compare_with_cutout(calo_context *ctx, const calo_image *photograph,
                                     const calo_image *cutout, calo_kinship *kinship)
{
    const calo_image *pair[] = {photograph, cutout};
    double sums[SUMS];
    CALO_TRY(calo_tiles(ctx, &(calo_job){cutout->width, cutout->height, compare_tile, pair,
                                         .sums = sums, .sum_count = SUMS}));
    kinship->shows_subject = sums[APART] <= same_photograph * sums[SIZE];
    kinship->shows_background =
        sums[HIDDEN_SUM] * sums[HIDDEN_SUM] < (1 - wiped) * sums[HIDDEN] * sums[HIDDEN_SQUARES];
    return CALO_OK;
}

/* Finlayson and Trezzi, "Shades of gray and colour constancy" (2004): a high power mean of each
 * channel leans on the bright surfaces, which are the likeliest to be white. */
calo_status calo_find_light(calo_context *ctx, const calo_image *picture, float light[3])
{
    const double power = 6;
    CALO_SCOPED calo_image *small = NULL;
    const int factor = calo_shrink_factor(picture->width, picture->height, LIGHT_PIXELS);
    CALO_TRY(calo_shrink(ctx, (calo_view){picture, CALO_PREMULTIPLIED}, factor, &small));
    const int colours = calo_colours(small);
    double sums[3] = {0}, total = 0;
    for (int y = 0; y < small->height; y++)
        for (int x = 0; x < small->width; x++) {
            const float *pixel = (const float *)calo_image_row(small, y) + x * small->channels;
            const double cover = calo_has_alpha(small) ? pixel[colours] : 1;
            for (int c = 0; c < 3 && cover > 0; c++)
                sums[c] += cover * pow(pixel[c % colours] / cover, power);
            total += fmax(cover, 0);
        }
    for (int c = 0; c < 3; c++)
        light[c] = total > 0 ? pow(sums[c] / total, 1 / power) : 0;
    return CALO_OK;
}
