/* The error at the best shift, as in Levin, Weiss, Durand and Freeman, "Understanding and
 * evaluating blind deconvolution algorithms" (2009): every whole shift, then quarters of a pixel
 * around the best, with bilinear interpolation. */
#include "core/simd.h"
#include "ops/measure/compare/metrics.h"

enum {
    QUARTERS = 4,
    TILE_WIDTH = 256,
    TILE_HEIGHT = 128,
};

/* A square of shifts, in quarters of a pixel. */
typedef struct search {
    const calo_pair *pair;
    int halo;
    int x, y; /* the middle one */
    int step, steps_each_way;
} search;

static int side_of(const search *job)
{
    return 2 * job->steps_each_way + 1;
}

static void shift_at(const search *job, int index, int *x, int *y)
{
    *x = job->x + (index % side_of(job) - job->steps_each_way) * job->step;
    *y = job->y + (index / side_of(job) - job->steps_each_way) * job->step;
}

/* Between `reference` and `picture` read at (dx, dy) quarters, neither of which is negative. */
VF_INLINE double squared_error(calo_plane reference, calo_plane picture, int dx, int dy, bool whole)
{
    const vf right = vf_splat((float)(dx % QUARTERS) / QUARTERS);
    const vf down = vf_splat((float)(dy % QUARTERS) / QUARTERS);
    vf total = {0};
    for (int y = 0; y < reference.height; y++) {
        const float *above = calo_row(picture, y + dy / QUARTERS) + dx / QUARTERS;
        const float *below = above + picture.stride;
        vf row = {0};
        for (int x = 0; x < reference.width; x += VF_LANES) {
            vf value = vf_load(above + x);
            if (!whole)
                value = vf_lerp(vf_lerp(value, vf_load(above + x + 1), right),
                                vf_lerp(vf_load(below + x), vf_load(below + x + 1), right), down);
            const vf error = vf_keep(vf_first(reference.width - x), value - vf_at(reference, x, y));
            row += error * error;
        }
        total += row;
    }
    return vf_sum(total);
}

static void search_tile(calo_tile *tile, const void *data)
{
    const search *job = data;
    const calo_block a = calo_pair_load(tile, job->pair, CALO_REFERENCE, tile->area);
    const calo_block b =
        calo_pair_load(tile, job->pair, CALO_PICTURE, calo_rect_grow(tile->area, job->halo));
    for (int c = 0; c < calo_pair_planes(job->pair); c++) {
        const calo_plane reference = *calo_block_channel(&a, c);
        const calo_plane picture = *calo_block_channel(&b, c);
        for (int i = 0, dx, dy; i < side_of(job) * side_of(job); i++) {
            shift_at(job, i, &dx, &dy);
            dx += job->halo * QUARTERS;
            dy += job->halo * QUARTERS;
            tile->sums[i] += job->step == QUARTERS
                                 ? squared_error(reference, picture, dx, dy, true)
                                 : squared_error(reference, picture, dx, dy, false);
        }
    }
}

/* Moves the middle of the search to its best shift. In a tie it stays. */
static calo_status improve(calo_context *ctx, search *job, double *squares)
{
    const int count = side_of(job) * side_of(job);
    CALO_SCOPED double *sums = calo_alloc(ctx, count, sizeof *sums);
    if (!sums)
        return CALO_SYSTEM_FAILURE;
    const calo_rect area = job->pair->area;
    CALO_TRY(calo_tiles(ctx, &(calo_job){area.width, area.height, search_tile, job, TILE_WIDTH,
                                         TILE_HEIGHT, sums, count, job->step == QUARTERS}));
    int best = count / 2;
    for (int i = 0; i < count; i++)
        best = sums[i] < sums[best] ? i : best;
    *squares = sums[best];
    shift_at(job, best, &job->x, &job->y);
    return CALO_OK;
}

calo_status calo_find_best_shift(calo_context *ctx, const calo_pair *pair, int reach,
                                 calo_best_shift *best)
{
    double squares;
    search job = {pair, reach + 1, .step = QUARTERS, .steps_each_way = reach};
    CALO_TRY(improve(ctx, &job, &squares));
    job.step = 1;
    job.steps_each_way = QUARTERS - 1;
    CALO_TRY(improve(ctx, &job, &squares));
    const double samples = (double)pair->area.width * pair->area.height * calo_pair_planes(pair);
    *best =
        (calo_best_shift){(double)job.x / QUARTERS, (double)job.y / QUARTERS, squares / samples};
    return CALO_OK;
}
