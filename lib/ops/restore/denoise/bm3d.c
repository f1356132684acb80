/* BM3D: Dabov, Foi, Katkovnik and Egiazarian, "Image denoising by sparse 3-D transform-domain
 * collaborative filtering" (2007), which in colour groups all channels by luma.
 *
 * A tile loads all that both stages reach, and references lie on one grid over the picture, so
 * tiles agree where they meet. Departures from the paper: the picture is mirrored at its edges; a
 * group's mean is never shrunk; and above a sigma of 40 the blocks keep their size and are matched
 * without prefiltering, under wider limits. */
#include "ops/restore/denoise/bm3d/filter.h"
#include "ops/restore/denoise/methods.h"

enum {
    SIDE = CALO_BM3D_SIDE,
    LARGEST_TILE = 512, /* less spends too long on the margins, and more leaves the cache */
};

typedef struct stage {
    int step, radius, largest; /* as in calo_bm3d_search */
    float limit; /* of the mean squared difference between matching blocks; white is 255 */
    /* A block that overlaps its reference shares its noise, and so seems more alike than it is and
     * averages away less. This many variances count against it. The idea is from Mäkinen, Azzari
     * and Foi, "Collaborative filtering of correlated noise" (2020). */
    float handicap;
    bool sparse_chroma; /* chroma takes every other reference, like a chessboard's white squares */
} stage;

typedef struct profile {
    stage basic, final;
} profile;

/* For a given sigma: the paper's normal profile. */
static const profile normal = {{3, 19, 16, 2500}, {3, 19, 32, 400}};
static const profile very_noisy = {{3, 19, 16, 25000}, {3, 19, 32, 3500}};
static const float very_noisy_sigma = 40.f / 255;

/* For measured noise: a quarter of the work. Tuned on training photographs, with white noise and
 * with simulated camera noise. */
static const profile measured = {{6, 7, 16, 10000, 1.2f}, {4, 15, 16, 3000, 0.3f, true}};

typedef struct bm3d_job {
    const calo_noisy *noisy;
    profile profile;
    calo_image *to;
} bm3d_job;

/* A stage's reference blocks, in the planes' coordinates, with their groups in reading order. */
typedef struct grid {
    int x, y, step, columns, rows;
    calo_bm3d_group *groups;
    float *brightness;
} grid;

/* How far beyond an area a stage reads in order to fill it. */
static int reach(const stage *which)
{
    return 2 * which->radius + SIDE;
}

/* The references whose groups may touch `area`. */
static grid lay_grid(calo_tile *tile, calo_rect frame, calo_rect area, const stage *which)
{
    const int step = which->step, before = which->radius + SIDE - 1;
    grid refs = {area.x - before, area.y - before, step};
    refs.x += (step - (frame.x + refs.x) % step) % step;
    refs.y += (step - (frame.y + refs.y) % step) % step;
    refs.columns = calo_pieces(area.x + area.width + which->radius - refs.x, step);
    refs.rows = calo_pieces(area.y + area.height + which->radius - refs.y, step);
    refs.groups = calo_tile_alloc(tile, (size_t)refs.columns * refs.rows, sizeof *refs.groups);
    refs.brightness = calo_tile_alloc(tile, (size_t)refs.columns * refs.rows, sizeof(float));
    return refs;
}

static float block_mean(calo_plane plane, int x, int y)
{
    float columns[SIDE] = {0}, sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            columns[i] += calo_row(plane, y + j)[x + i];
    for (int i = 0; i < SIDE; i++)
        sum += columns[i];
    return sum / (SIDE * SIDE);
}

static void group_blocks(calo_tile *tile, const calo_noise *noise, const stage *which,
                         const calo_block *guide, grid refs)
{
    const float per_luma = calo_brightness_per_luma(guide->colours);
    const calo_bm3d_search search = {which->step, which->radius, which->largest,
                                     which->limit / (255 * 255 * per_luma * per_luma)};
    const calo_plane luma = guide->colour[0];
    float *handicaps = calo_tile_alloc(tile, refs.columns, sizeof *handicaps);
    for (int row = 0; row < refs.rows; row++) {
        const int y = refs.y + row * refs.step, first = row * refs.columns;
        for (int i = 0; i < refs.columns; i++) {
            refs.brightness[first + i] = per_luma * block_mean(luma, refs.x + i * refs.step, y);
            const float sigma = calo_noise_at(noise, 1, 0, refs.brightness[first + i]);
            handicaps[i] = which->handicap * sigma * sigma;
        }
        calo_bm3d_match(tile, luma, search, refs.x, y, handicaps, refs.columns,
                        refs.groups + first);
    }
}

static void filter_groups(const calo_bm3d_filter *filter, calo_rect frame, grid refs, bool sparse)
{
    for (int row = 0; row < refs.rows; row++) {
        const int y = refs.y + row * refs.step, first = row * refs.columns;
        const bool black = (frame.x + refs.x + frame.y + y) / refs.step % 2 != 0;
        for (int i = sparse && black; i < refs.columns; i += sparse ? 2 : 1)
            calo_bm3d_filter_group(filter, refs.x + i * refs.step, y, &refs.groups[first + i],
                                   refs.brightness[first + i]);
    }
}

/* Fills `area` of `to`, which may be `noisy`. With no `pilot` this is the basic estimate. */
static void estimate(calo_tile *tile, const calo_noise *noise, const stage *which,
                     const calo_block *noisy, const calo_block *pilot, calo_rect area,
                     const calo_block *to)
{
    const size_t start = calo_tile_mark(tile);
    const grid refs = lay_grid(tile, noisy->area, area, which);
    group_blocks(tile, noise, which, pilot ? pilot : noisy, refs);
    for (int c = 0; c < noisy->colours; c++) {
        const size_t mark = calo_tile_mark(tile);
        const calo_bm3d_filter *filter = calo_bm3d_filter_new(
            tile, noisy->colour[c], pilot ? pilot->colour[c] : (calo_plane){0}, noise, c);
        filter_groups(filter, noisy->area, refs, c > 0 && which->sparse_chroma);
        calo_bm3d_filter_finish(tile, filter, area, to->colour[c]);
        calo_tile_rewind(tile, mark);
    }
    calo_tile_rewind(tile, start);
}

static void bm3d_tile(calo_tile *tile, const void *data)
{
    const bm3d_job *job = data;
    const stage *basic = &job->profile.basic, *final = &job->profile.final;
    const int margin = reach(basic) + reach(final);
    const calo_rect own = {margin, margin, tile->area.width, tile->area.height};
    calo_block block = calo_noisy_load(tile, job->noisy, calo_rect_grow(tile->area, margin));
    const calo_block pilot = calo_block_new(tile, block.area, block.colours, false);

    estimate(tile, &job->noisy->noise, basic, &block, NULL, calo_rect_grow(own, reach(final)),
             &pilot);
    estimate(tile, &job->noisy->noise, final, &block, &pilot, own, &block);

    calo_noisy_store(tile, job->noisy, &block, job->to);
}

/* The side of equal tiles. */
static int tile_side(int side)
{
    const int share = calo_pieces(side, calo_pieces(side, LARGEST_TILE));
    return calo_pieces(share, CALO_MAX_LANES) * CALO_MAX_LANES;
}

calo_status calo_denoise_bm3d(calo_context *ctx, const calo_noisy *noisy, calo_image *to)
{
    bm3d_job job = {noisy, measured, to};
    if (noisy->noise.white)
        job.profile = noisy->noise.sigma[0][0][0] > very_noisy_sigma ? very_noisy : normal;
    return calo_tiles(ctx, &(calo_job){to->width, to->height, bm3d_tile, &job, tile_side(to->width),
                                       tile_side(to->height), .progress = true});
}
