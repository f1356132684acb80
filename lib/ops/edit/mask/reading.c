/* What a picture means as a mask. No file says, so a count of its pixels decides.
 *
 * A JPEG's ringing is left in: it cannot be told from faint detail that was meant, such as hair,
 * and it does not reach half grey. */
#include "math/rgb.h"
#include "ops/edit/mask/conform.h"

/* Within this of 0 or 1, a sample passes for black or white. It allows for a poor JPEG. */
static const float nearly = 0.125f;

/* Exports often leave an opaque picture's alpha a level or two short. */
static const float opaque = 0.98f;

static vf one_if(vi condition)
{
    return vf_keep(condition, vf_splat(1));
}

typedef struct pixels {
    vf darkest, brightest; /* of the colour channels */
    vf alpha;
} pixels;

VF_INLINE pixels pixels_at(const calo_block *block, int x, int y)
{
    const rgb colour = rgb_at(block, x, y);
    return (pixels){rgb_lowest(colour), rgb_highest(colour),
                    block->alpha.data ? vf_at(block->alpha, x, y) : vf_splat(1)};
}

/* Black and white count only where they are visible. */
enum {
    TRANSLUCENT,
    VISIBLE,
    BLACK,
    WHITE,
    COLOUR_COUNTS
};

static void count_colours(calo_tile *tile, const void *image)
{
    calo_block block = calo_block_load(tile, (calo_view){image}, tile->area);
    vf counts[COLOUR_COUNTS] = {0};
    CALO_EACH_VECTOR (x, y, block.area) {
        pixels p = pixels_at(&block, x, y);
        vi real = vf_first(block.area.width - x), visible = real & (p.alpha >= 0.5f);
        counts[TRANSLUCENT] += one_if(real & (p.alpha < opaque));
        counts[VISIBLE] += one_if(visible);
        counts[BLACK] += one_if(visible & (p.brightest < nearly));
        counts[WHITE] += one_if(visible & (p.darkest > 1 - nearly));
    }
    for (int i = 0; i < COLOUR_COUNTS; i++)
        tile->sums[i] = vf_sum(counts[i]);
}

typedef struct flattening {
    const calo_image *from, *to;
    bool uses_colour, uses_alpha;
    bool has_white; /* then only white is inside; otherwise any full colour is */
} flattening;

static void flatten_tile(calo_tile *tile, const void *data)
{
    const flattening *job = data;
    calo_block block = calo_block_load(tile, (calo_view){job->from}, tile->area);
    calo_block mask = calo_block_new(tile, tile->area, 1, false);
    CALO_EACH_VECTOR (x, y, block.area) {
        pixels p = pixels_at(&block, x, y);
        vf cover = vf_splat(1);
        if (job->uses_colour)
            cover = vf_clamp(job->has_white ? p.darkest : p.brightest, 0, 1);
        if (job->uses_alpha)
            cover *= vf_clamp(p.alpha, 0, 1);
        vf_put(mask.colour[0], x, y, cover);
    }
    calo_block_store(tile, (calo_view){job->to}, &mask);
}

calo_status calo_mask_flatten(calo_context *ctx, const calo_image *any, calo_image *grey)
{
    double counts[COLOUR_COUNTS];
    CALO_TRY(calo_tiles(ctx, &(calo_job){any->width, any->height, count_colours, any,
                                         .sums = counts, .sum_count = COLOUR_COUNTS}));
    /* On a clear layer, paint of one colour or a cut-out photograph marks the inside by being
     * there. Where the paint is both black and white, the black was meant to unmark. */
    bool black_and_white = counts[BLACK] > 0 && counts[WHITE] > 0 &&
                           counts[BLACK] + counts[WHITE] > 0.75 * counts[VISIBLE];
    /* A few stray translucent pixels in a painted mask do not make it a cut-out. */
    bool stray = counts[TRANSLUCENT] < 0.002 * counts[VISIBLE] && counts[BLACK] > 0;
    flattening job = {any, grey,
                      .uses_colour = counts[TRANSLUCENT] == 0 || stray || black_and_white,
                      .uses_alpha = counts[TRANSLUCENT] > 0, .has_white = counts[WHITE] > 0};
    return calo_tiles(ctx, &(calo_job){any->width, any->height, flatten_tile, &job});
}

enum {
    MARKED,    /* not zero */
    ABOVE_ONE, /* in levels */
    LEVEL_COUNTS,
};

static void count_levels(calo_tile *tile, const void *data)
{
    const calo_image *grey = data;
    const float level = 1.0f / (grey->type == CALO_U8 ? UINT8_MAX : UINT16_MAX);
    calo_plane samples = calo_block_load(tile, (calo_view){grey}, tile->area).colour[0];
    vf counts[LEVEL_COUNTS] = {0};
    CALO_EACH_VECTOR (x, y, samples) {
        vf sample = vf_keep(vf_first(samples.width - x), vf_at(samples, x, y));
        counts[MARKED] += one_if(sample > 0);
        counts[ABOVE_ONE] += one_if(sample > 1.5f * level);
    }
    for (int i = 0; i < LEVEL_COUNTS; i++)
        tile->sums[i] = vf_sum(counts[i]);
}

static void whiten_tile(calo_tile *tile, const void *data)
{
    const calo_view *views = data;
    calo_block block = calo_block_load(tile, views[0], tile->area);
    CALO_EACH_VECTOR (x, y, block.area)
        vf_put(block.colour[0], x, y, one_if(vf_at(block.colour[0], x, y) > 0));
    calo_block_store(tile, views[1], &block);
}

calo_status calo_mask_from_labels(calo_context *ctx, const calo_image *grey, calo_image **mask)
{
    double counts[LEVEL_COUNTS];
    CALO_TRY(calo_tiles(ctx, &(calo_job){grey->width, grey->height, count_levels, grey,
                                         .sums = counts, .sum_count = LEVEL_COUNTS}));
    if (counts[MARKED] == 0 || counts[ABOVE_ONE] > 0)
        return CALO_OK;
    CALO_TRY(calo_mask_new(ctx, grey->width, grey->height, grey->type, mask));
    const calo_view views[] = {{grey}, {*mask}};
    return calo_tiles(ctx, &(calo_job){grey->width, grey->height, whiten_tile, views});
}
