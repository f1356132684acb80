/* Differences sample by sample: their sums, their greatest, and a map of them. */
#include "math/totals.h"
#include "ops/measure/compare/extreme.h"
#include "ops/measure/compare/metrics.h"

enum {
    SQUARES,
    MAGNITUDES,
    SUM_COUNT,
    /* So that both sides of a strip stay in the first-level cache. */
    STRIP_WIDTH = 1024,
    STRIP_ROWS = 32,
};

typedef struct summing {
    const calo_pair *pair;
    _Atomic float *worst;
} summing;

static void sum_tile(calo_tile *tile, const void *data)
{
    const summing *job = data;
    const size_t mark = calo_tile_mark(tile);
    vf worst = {0};
    for (int y = 0; y < tile->area.height; y++) {
        const calo_rect row = {tile->area.x, tile->area.y + y, tile->area.width, 1};
        const calo_block a = calo_pair_load(tile, job->pair, CALO_REFERENCE, row);
        const calo_block b = calo_pair_load(tile, job->pair, CALO_PICTURE, row);
        vf squares = {0}, magnitudes = {0};
        for (int c = 0; c < calo_pair_planes(job->pair); c++) {
            const float *from = calo_block_channel(&a, c)->data;
            const float *to = calo_block_channel(&b, c)->data;
            for (int x = 0; x < row.width; x += VF_LANES) {
                const vf error =
                    vf_keep(vf_first(row.width - x), vf_abs(vf_load(to + x) - vf_load(from + x)));
                squares += error * error;
                magnitudes += error;
                worst = vf_max(worst, error);
            }
        }
        tile->sums[SQUARES] += vf_sum(squares);
        tile->sums[MAGNITUDES] += vf_sum(magnitudes);
        calo_tile_rewind(tile, mark);
    }
    calo_raise_to(job->worst, vf_greatest(worst));
}

calo_status calo_measure_errors(calo_context *ctx, const calo_pair *pair, calo_errors *errors)
{
    _Atomic float worst = 0;
    double sums[SUM_COUNT];
    const calo_rect area = pair->area;
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){area.width, area.height, sum_tile, &(summing){pair, &worst},
                                    STRIP_WIDTH, STRIP_ROWS, sums, SUM_COUNT}));
    const double samples = (double)area.width * area.height * calo_pair_planes(pair);
    *errors = (calo_errors){sums[SQUARES] / samples, sums[MAGNITUDES], worst};

    /* One value in two forms, such as 8 and 16 bits, may differ in a float's last places. */
    const float rounding = 3e-7f;
    const calo_image *a = pair->side[0].view.image, *b = pair->side[1].view.image;
    if ((a->type != b->type || a->channels != b->channels) && errors->worst < rounding)
        *errors = (calo_errors){0};
    return CALO_OK;
}

/* The heat map. */

enum {
    RAMP_STEPS = 5
};

/* Black, indigo, crimson, orange, yellow, white: each is lighter than the last, so that the map can
 * be read without colour. */
static const float ramp[3][RAMP_STEPS + 1] = {
    {0, 0.20f, 0.72f, 0.98f, 1.00f, 1},
    {0, 0.08f, 0.13f, 0.48f, 0.85f, 1},
    {0, 0.52f, 0.42f, 0.08f, 0.20f, 1},
};

typedef struct mapping {
    const calo_pair *pair;
    float hottest;
    const calo_image *map;
} mapping;

/* The ramp follows the error's square root, which keeps a single level visible. */
static void map_tile(calo_tile *tile, const void *data)
{
    const mapping *job = data;
    const calo_block a = calo_pair_load(tile, job->pair, CALO_REFERENCE, tile->area);
    const calo_block b = calo_pair_load(tile, job->pair, CALO_PICTURE, tile->area);
    const calo_block map = calo_block_new(tile, tile->area, 3, false);
    CALO_EACH_VECTOR (x, y, tile->area) {
        vf error = {0};
        for (int c = 0; c < calo_pair_planes(job->pair); c++)
            error = vf_max(error, vf_abs(vf_at(*calo_block_channel(&a, c), x, y) -
                                         vf_at(*calo_block_channel(&b, c), x, y)));
        const vf heat = vf_sqrt(vf_clamp(error / job->hottest, 0, 1));
        for (int c = 0; c < 3; c++)
            vf_put(map.colour[c], x, y, vf_interpolate(ramp[c], RAMP_STEPS, heat));
    }
    calo_block_store(tile, (calo_view){job->map}, &map);
}

calo_status calo_draw_heat_map(calo_context *ctx, const calo_pair *pair, float hottest,
                               const calo_image *map)
{
    return calo_tiles(
        ctx, &(calo_job){map->width, map->height, map_tile, &(mapping){pair, hottest, map}});
}
