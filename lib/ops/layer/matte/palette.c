/* The known colours of each cell are clustered, and the clusters are merged up a pyramid of ever
 * larger cells. On the way down again each cell adds its neighbours' clusters to a fraction of its
 * parents'. So every known colour has a say everywhere, which falls with a power of the distance,
 * at a cost that does not grow with the width of the unknown region. */
#include "ops/layer/matte/palette.h"

#include "math/pyramid.h"
#include "math/totals.h"
#include "ops/layer/tile.h"

enum {
    /* Nine neighbours and four parents, in whole vectors. A cell's pixels are fewer. */
    POOL_SIZE = (13 * CALO_SWATCHES / CALO_MAX_LANES + 1) * CALO_MAX_LANES
};

/* These were tuned on synthetic hair, fur and solid shapes over photographs. */

/* The share of brightness that is ignored: shading changes it far more than it changes hue. */
static const float shading = 0.75f;

/* A pixel that the guess puts within `sure` of one side counts as this much of a known one. */
static const float hearsay = 0.5f, sure = 0.01f;

/* What a cell's neighbours count for, and its parents. */
static const float neighbourly = 0.15f, inherited = 0.02f;

/* Colours within this squared distance share a swatch. */
static const float alike = 2e-5f;

/* The power that a finished palette's weights are raised to, which evens them a little. */
static const float levelling = 0.7f;

/* Colours are rounded to so many steps of white, which makes their squared distances exact. Else
 * the processor's way of rounding would decide between equals, and with that the whole clustering.
 */
static const float colour_steps = 2048;

typedef struct pool {
    int count;
    float colour[3][POOL_SIZE], variance[POOL_SIZE], weight[POOL_SIZE];
} pool;

/* One level of the pyramid of cells. */
typedef struct storey {
    int across, down;
    calo_palette (*own)[CALO_SIDES];    /* of each cell's known pixels */
    calo_palette (*around)[CALO_SIDES]; /* of all, by their nearness; not kept for the lowest */
} storey;

struct calo_palettes {
    int count;
    storey storeys[CALO_MAX_LEVELS];
    calo_palette store[][CALO_SIDES];
};

static void pool_add(pool *all, calo_swatch swatch)
{
    for (int c = 0; c < 3; c++)
        all->colour[c][all->count] = swatch.colour[c];
    all->variance[all->count] = swatch.variance;
    all->weight[all->count++] = swatch.weight;
}

static void pool_merge(pool *all, const calo_palette *palette, float share)
{
    for (int i = 0; i < palette->count; i++) {
        calo_swatch swatch = palette->swatches[i];
        swatch.weight *= share;
        pool_add(all, swatch);
    }
}

/* Gonzalez's clustering: the worst served member becomes the next seed. Here weight has a part in
 * that, but a small one, so that rare colours keep swatches of their own. Gives the number of
 * seeds, and each member's nearest, which must start at 0. */
static int choose_seeds(pool *all, float *nearest)
{
    float distance[POOL_SIZE], urgency[POOL_SIZE];
    while (all->count % VF_LANES)
        pool_add(all, (calo_swatch){0});
    for (int i = 0; i < all->count; i += VF_LANES) {
        vf_store(distance + i, vf_splat(CALO_HUGE));
        vf_store(urgency + i, vf_sqrt(vf_load(all->weight + i)));
    }
    int seeds = 0;
    for (int seed = 0; seed >= 0 && seeds < CALO_SWATCHES; seeds++) {
        const rgb centre =
            rgb_splat((float[]){all->colour[0][seed], all->colour[1][seed], all->colour[2][seed]});
        vf worst = {0}, worst_at = {0};
        for (int i = 0; i < all->count; i += VF_LANES) {
            const rgb member = {{vf_load(all->colour[0] + i), vf_load(all->colour[1] + i),
                                 vf_load(all->colour[2] + i)}};
            const vf before = vf_load(distance + i);
            const vf now = vf_min(rgb_distance(member, centre), before);
            vf_store(distance + i, now);
            vf_store(nearest + i, vf_select(now < before, vf_splat(seeds), vf_load(nearest + i)));
            const vf need = (now - alike) * vf_load(urgency + i);
            worst_at = vf_select(need > worst, vf_iota() + (float)i, worst_at);
            worst = vf_max(need, worst);
        }
        /* Equals are common among 8-bit colours. The first wins, whichever lane it lies in. */
        const float most = vf_greatest(worst);
        seed =
            most > 0 ? (int)vf_least(vf_select(worst == most, worst_at, vf_splat(POOL_SIZE))) : -1;
    }
    return seeds;
}

static calo_palette condense(pool *all)
{
    calo_palette palette = {0};
    const int members = all->count;
    if (members == 0)
        return palette;
    float nearest[POOL_SIZE] = {0};
    const int seeds = choose_seeds(all, nearest);
    calo_swatch sums[CALO_SWATCHES] = {0};
    for (int i = 0; i < members; i++) {
        calo_swatch *sum = &sums[(int)nearest[i]];
        float square = all->variance[i];
        for (int c = 0; c < 3; c++) {
            sum->colour[c] += all->weight[i] * all->colour[c][i];
            square += all->colour[c][i] * all->colour[c][i];
        }
        sum->variance += all->weight[i] * square;
        sum->weight += all->weight[i];
    }
    for (calo_swatch *sum = sums; sum < sums + seeds; sum++) {
        if (sum->weight == 0)
            continue;
        sum->variance /= sum->weight;
        for (int c = 0; c < 3; c++) {
            sum->colour[c] /= sum->weight;
            sum->variance -= sum->colour[c] * sum->colour[c];
        }
        sum->variance = calo_maxf(sum->variance, 0);
        palette.swatches[palette.count++] = *sum;
    }
    return palette;
}

calo_block calo_palette_colours(calo_tile *tile, const calo_image *picture, calo_rect area)
{
    const calo_block stored = calo_block_load(tile, (calo_view){picture}, area);
    const calo_block block = calo_block_new(tile, area, 3, false);
    CALO_EACH_VECTOR (x, y, area) {
        const rgb pixel = rgb_at(&stored, x, y);
        for (int c = 0; c < 3; c++) {
            const vi steps = vf_round((pixel.c[c] - shading * rgb_mean(pixel)) * colour_steps);
            vf_put(block.colour[c], x, y, vf_from_int(steps) * (1 / colour_steps));
        }
    }
    return block;
}

typedef struct building {
    const calo_matte_level *level;
    const calo_palettes *palettes;
    int storey;
    bool climbing;
} building;

static void survey_cell(calo_tile *tile, const void *data)
{
    const building *job = data;
    const calo_block colours = calo_palette_colours(tile, job->level->picture, tile->area);
    const calo_plane trimap = load_grey(tile, job->level->trimap, tile->area);
    const calo_plane guess = load_grey(tile, job->level->alpha, tile->area);
    for (calo_side side = 0; side < CALO_SIDES; side++) {
        pool all;
        all.count = 0;
        for (int y = 0; y < trimap.height; y++)
            for (int x = 0; x < trimap.width; x++) {
                const bool known = calo_row(trimap, y)[x] == (float)side;
                if (known || fabsf(calo_row(guess, y)[x] - (float)side) < sure)
                    pool_add(&all, (calo_swatch){{calo_row(colours.colour[0], y)[x],
                                                  calo_row(colours.colour[1], y)[x],
                                                  calo_row(colours.colour[2], y)[x]},
                                                 .weight = known ? 1 : hearsay});
            }
        job->palettes->storeys[0].own[tile->index][side] = condense(&all);
    }
}

static bool holds(const storey *cells, int x, int y)
{
    return x >= 0 && y >= 0 && x < cells->across && y < cells->down;
}

static calo_palette of_children(const calo_palettes *palettes, int index, calo_side side, int x,
                                int y)
{
    const storey *below = &palettes->storeys[index - 1];
    pool all;
    all.count = 0;
    for (int j = 2 * y; j < 2 * y + 2; j++)
        for (int i = 2 * x; i < 2 * x + 2; i++)
            if (holds(below, i, j))
                pool_merge(&all, &below->own[j * below->across + i][side], 1);
    return condense(&all);
}

static calo_palette of_surroundings(const calo_palettes *palettes, int index, calo_side side, int x,
                                    int y)
{
    const storey *here = &palettes->storeys[index], *above = here + 1;
    const float near[] = {neighbourly, 1, neighbourly};
    pool all;
    all.count = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if (holds(here, x + i, y + j))
                pool_merge(&all, &here->own[(y + j) * here->across + x + i][side],
                           near[i + 1] * near[j + 1]);
    for (int k = 0; k < 4 && index + 1 < palettes->count; k++) {
        const int i = (x + 1) / 2 - k % 2, j = (y + 1) / 2 - k / 2;
        const float bilinear = (i == x / 2 ? 0.75f : 0.25f) * (j == y / 2 ? 0.75f : 0.25f);
        if (holds(above, i, j))
            pool_merge(&all, &above->around[j * above->across + i][side], bilinear * inherited);
    }
    return condense(&all);
}

static void merge_row(calo_tile *tile, const void *data)
{
    const building *job = data;
    const storey *cells = &job->palettes->storeys[job->storey];
    for (int x = 0, y = tile->area.y; x < cells->across; x++)
        for (calo_side side = 0; side < CALO_SIDES; side++)
            if (job->climbing)
                cells->own[y * cells->across + x][side] =
                    of_children(job->palettes, job->storey, side, x, y);
            else
                cells->around[y * cells->across + x][side] =
                    of_surroundings(job->palettes, job->storey, side, x, y);
}

static calo_palettes *allocate(calo_context *ctx, int width, int height)
{
    storey storeys[CALO_MAX_LEVELS];
    int count = 0;
    size_t total = 0;
    for (int side = CALO_CELL; count == 0 || side / 2 < calo_maxi(width, height); side *= 2) {
        storeys[count] = (storey){calo_pieces(width, side), calo_pieces(height, side)};
        total += (size_t)storeys[count].across * storeys[count].down * (count ? 2 : 1);
        count++;
    }
    calo_palettes *made = calo_alloc(ctx, 1, sizeof *made + total * sizeof made->store[0]);
    if (!made)
        return NULL;
    made->count = count;
    for (size_t i = 0, used = 0; i < (size_t)count; i++) {
        const size_t cells = (size_t)storeys[i].across * storeys[i].down;
        made->storeys[i] = (storey){storeys[i].across, storeys[i].down, made->store + used,
                                    i ? made->store + used + cells : NULL};
        used += cells * (i ? 2 : 1);
    }
    return made;
}

calo_status calo_palettes_new(calo_context *ctx, const calo_matte_level *level,
                              calo_palettes **palettes)
{
    const int width = level->picture->width, height = level->picture->height;
    CALO_SCOPED calo_palettes *made = allocate(ctx, width, height);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    building job = {level, made, .climbing = true};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, survey_cell, &job, CALO_CELL, CALO_CELL}));
    for (job.storey = 1; job.storey < made->count; job.storey++)
        CALO_TRY(
            calo_tiles(ctx, &(calo_job){1, made->storeys[job.storey].down, merge_row, &job, 1, 1}));
    job.climbing = false;
    for (job.storey = made->count - 1; job.storey > 0; job.storey--)
        CALO_TRY(
            calo_tiles(ctx, &(calo_job){1, made->storeys[job.storey].down, merge_row, &job, 1, 1}));
    *palettes = CALO_TAKE(made);
    return CALO_OK;
}

calo_palette calo_palette_at(const calo_palettes *palettes, calo_side side, const calo_cell *cell)
{
    calo_palette palette =
        of_surroundings(palettes, 0, side, cell->x / CALO_CELL, cell->y / CALO_CELL);
    float total = 0;
    for (int i = 0; i < palette.count; i++) {
        palette.swatches[i].weight = powf(palette.swatches[i].weight, levelling);
        total += palette.swatches[i].weight;
    }
    for (int i = 0; i < palette.count; i++)
        palette.swatches[i].weight /= total;
    return palette;
}
