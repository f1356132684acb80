/* Conjugate gradients, preconditioned by one V-cycle, in the arrangement of Chronopoulos and Gear
 * (1989): both inner products come from the pass that ends the cycle. */
#include "math/multigrid.h"

#include "math/multigrid/cycle.h"
#include "math/totals.h"

enum {
    MOST_CYCLES = 60, /* far more than any mask has needed, so only a tolerance of 0 meets it */
    PEAK_POWER = 16,  /* high enough that the root of a sum of powers is little above the largest */
};

struct calo_multigrid {
    calo_grid *grid;
    bool grounded;
    calo_field solution, direction, spare;
    calo_field staged; /* for solves on planes; made by the first */
    int cycles;
};

static void destroy(void *object)
{
    const calo_multigrid *solver = object;
    calo_release(solver->solution.samples);
    calo_release(solver->direction.samples);
    calo_release(solver->spare.samples);
    calo_release(solver->staged.samples);
    calo_release(solver->grid);
}

calo_status calo_multigrid_new(calo_context *ctx, calo_domain domain, calo_multigrid **solver)
{
    CALO_SCOPED calo_multigrid *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_grid_new(ctx, domain, &made->grid, &made->grounded));
    CALO_TRY(calo_field_new(ctx, made->grid->patches, &made->solution));
    CALO_TRY(calo_field_new(ctx, made->grid->patches, &made->direction));
    CALO_TRY(calo_field_new(ctx, made->grid->patches, &made->spare));
    *solver = CALO_TAKE(made);
    return CALO_OK;
}

const calo_patches *calo_multigrid_patches(const calo_multigrid *solver)
{
    return solver->grid->patches;
}

bool calo_multigrid_grounded(const calo_multigrid *solver)
{
    return solver->grounded;
}

int calo_multigrid_cycles(const calo_multigrid *solver)
{
    return solver->cycles;
}

/* A solve under way. */
typedef struct descent {
    const calo_multigrid *solver;
    calo_field residual;
    calo_field error; /* as the cycle estimates it; before that, room for the next residual */
    calo_field result;
    bool moved;                      /* the solution and the direction hold something */
    float step, carry;               /* alpha and beta */
    float residual_mean, error_mean; /* to be removed where no pixel is fixed; else 0 */
} descent;

static void sum_tile(calo_tile *tile, const void *data)
{
    calo_plane part = calo_field_part(*(const calo_field *)data, tile->area);
    for (int y = 0; y < part.height; y++) /* a row at a time, which rounds less */
        tile->sums[0] += calo_plane_sum(calo_plane_crop(part, (calo_rect){0, y, part.width, 1}));
}

/* The left side of the equation. Taking differences first keeps the digits that a smooth u would
 * otherwise lose. */
VF_INLINE vf outflow(calo_links links, calo_rows u, int x)
{
    vf own = vf_load(u.own + x);
    return calo_links_weigh(links, x, own - vf_load(u.own + x - 1), own - vf_load(u.own + x + 1),
                            own - vf_load(u.above + x), own - vf_load(u.below + x));
}

/* Takes the last step's effect from a row of the residual. */
static void update_residual(descent d, calo_sweep *sweep, calo_ring *direction, int y)
{
    const calo_links links = calo_sweep_links(sweep, 0, y);
    const calo_rows along = calo_ring_rows(direction, 0, y);
    const float *inverse = calo_ring_row(&sweep->inverse, y);
    float *residual = calo_ring_row(&sweep->residual, y);
    for (int x = 0; x < sweep->window.width; x += VF_LANES) {
        vf left = vf_load(residual + x) - d.residual_mean;
        if (d.moved)
            left -= d.step * outflow(links, along, x);
        vf_store(residual + x, vf_keep(vf_load(inverse + x) > 0, left));
    }
}

/* Brings the residual up to date, and starts the cycle on it. */
static void down_tile(calo_tile *tile, const void *data)
{
    const descent d = *(const descent *)data;
    calo_sweep *sweep = calo_sweep_new(tile, d.solver->grid, false);
    calo_ring *direction = calo_tile_alloc(tile, 1, sizeof *direction);
    const calo_plane next = calo_field_part(d.error, tile->area);
    vf sum = {0};
    for (int y = sweep->first - 2; y < sweep->end; y++) {
        if (d.moved)
            calo_field_load_row(d.solver->direction, sweep->window.x, y + 1, sweep->window.width,
                                calo_ring_row(direction, y + 1));
        if (y < sweep->first)
            continue;
        calo_sweep_load(sweep, d.residual, y);
        update_residual(d, sweep, direction, y);
        calo_sweep_down(sweep, y);
        float *out = calo_sweep_row(sweep, next, y);
        for (int x = 0; x < next.width && out; x += VF_LANES) {
            vf value = vf_load(calo_ring_row(&sweep->residual, y) + CALO_RIM_X + x);
            vf_store(out + x, value);
            sum += value;
        }
    }
    tile->sums[0] += vf_sum(sum);
}

/* What is summed over the estimate of the error. */
enum {
    TIMES_RESIDUAL,
    ENERGY,
    TOTAL,
    PEAKS, /* the largest in each patch, to the power PEAK_POWER */
    SUM_COUNT
};

/* Ends the cycle, whose solution is an estimate of the error. */
static void up_tile(calo_tile *tile, const void *data)
{
    const descent d = *(const descent *)data;
    calo_sweep *sweep = calo_sweep_new(tile, d.solver->grid, true);
    const calo_plane estimate = calo_field_part(d.error, tile->area);
    vf product = {0}, energy = {0}, total = {0}, worst = {0};
    for (int y = sweep->first; y < sweep->end; y++) {
        calo_sweep_load(sweep, d.residual, y);
        calo_sweep_up(sweep, y);
        float *out = calo_sweep_row(sweep, estimate, y - 3);
        const calo_links links = calo_sweep_links(sweep, CALO_RIM_X, y - 3);
        const calo_rows error = calo_ring_rows(&sweep->out, CALO_RIM_X, y - 3);
        const float *residual = calo_ring_row(&sweep->residual, y - 3) + CALO_RIM_X;
        for (int x = 0; x < estimate.width && out; x += VF_LANES) {
            vf value = vf_load(error.own + x);
            vf_store(out + x, value);
            product += value * vf_load(residual + x);
            energy += value * outflow(links, error, x);
            total += value;
            worst = vf_max(vf_abs(value), worst);
        }
    }
    tile->sums[TIMES_RESIDUAL] += vf_sum(product);
    tile->sums[ENERGY] += vf_sum(energy);
    tile->sums[TOTAL] += vf_sum(total);
    tile->sums[PEAKS] += pow(vf_greatest(worst), PEAK_POWER);
}

/* Turns the direction towards the error and steps along it. The last step goes to the result. */
static void step_tile(calo_tile *tile, const void *data)
{
    const descent d = *(const descent *)data;
    const calo_rect area = tile->area;
    const bool last = d.result.samples;
    calo_plane error = calo_field_part(d.error, area);
    calo_plane direction = calo_field_part(d.solver->direction, area);
    calo_plane solution = calo_field_part(d.solver->solution, area);
    calo_plane out = last ? calo_field_part(d.result, area) : solution;
    CALO_EACH_VECTOR (x, y, area) {
        vf along = vf_at(error, x, y) - d.error_mean, from = {0};
        if (d.moved) {
            along += d.carry * vf_at(direction, x, y);
            from = vf_at(solution, x, y);
        }
        if (!last)
            vf_put(direction, x, y, along);
        vf_put(out, x, y, from + d.step * along);
    }
}

static float mean_to_remove(const calo_multigrid *solver, double sum)
{
    const calo_patches *patches = solver->grid->patches;
    return solver->grounded ? 0 : (float)(sum / patches->width / patches->height);
}

/* Brings the residual up to date, and estimates the error from it. */
static calo_status estimate_error(calo_context *ctx, descent *d, double sums[SUM_COUNT])
{
    const calo_grid *grid = d->solver->grid;
    double drift; /* from rounding, which would otherwise pile up */
    CALO_TRY(calo_patches_run(ctx, grid->patches,
                              (calo_job){.run = down_tile, d, .sums = &drift, .sum_count = 1}));
    d->residual_mean = mean_to_remove(d->solver, drift);
    calo_field outdated = d->residual;
    d->residual = d->error;
    d->error = outdated;
    CALO_TRY(calo_cycle(ctx, grid->coarser));
    CALO_TRY(calo_patches_run(ctx, grid->patches,
                              (calo_job){.run = up_tile, d, .sums = sums, .sum_count = SUM_COUNT}));
    d->error_mean = mean_to_remove(d->solver, sums[TOTAL]);
    return CALO_OK;
}

/* What a step can be trusted to multiply the error by, from what the last one did to it overall and
 * at its worst. Relying on this saves a cycle that would only confirm it. */
static double shrinkage(double overall, double worst)
{
    const double margin = 3, best = 0.25;
    return fmin(1, fmax(best, margin * fmax(overall, worst)));
}

calo_status calo_multigrid_solve_field(calo_context *ctx, calo_multigrid *solver, calo_field field,
                                       float tolerance)
{
    const calo_patches *patches = solver->grid->patches;
    solver->cycles = 0;
    if (patches->count == 0)
        return CALO_OK;
    descent d = {solver, field, solver->spare};
    if (!solver->grounded) {
        double sum;
        CALO_TRY(calo_patches_run(
            ctx, patches, (calo_job){.run = sum_tile, &field, .sums = &sum, .sum_count = 1}));
        d.residual_mean = mean_to_remove(solver, sum);
    }
    double last_product = INFINITY, last_peak = INFINITY, curvature = 0;
    while (!d.result.samples) {
        double sums[SUM_COUNT];
        CALO_TRY(estimate_error(ctx, &d, sums));
        double product = sums[TIMES_RESIDUAL], carry = product / last_product;
        curvature = sums[ENERGY] - carry * carry * curvature;
        last_product = product;
        bool descends = product > 0 && curvature > 0; /* else only rounding is left */
        d.carry = descends ? (float)carry : 0;
        d.step = descends ? (float)(product / curvature) : 0;
        double peak = pow(sums[PEAKS], 1.0 / PEAK_POWER);
        double error_after = peak * (d.moved ? shrinkage(sqrt(carry), peak / last_peak) : 1);
        last_peak = peak;
        if (++solver->cycles == MOST_CYCLES || error_after <= tolerance || !descends)
            d.result = field;
        CALO_TRY(calo_patches_run(ctx, patches, (calo_job){.run = step_tile, &d}));
        d.moved = true;
    }
    return CALO_OK;
}

typedef struct copy_job {
    calo_plane plane;
    calo_field field;
} copy_job;

static void stage_tile(calo_tile *tile, const void *data)
{
    const copy_job *job = data;
    calo_plane_copy(calo_plane_crop(job->plane, tile->area),
                    calo_field_part(job->field, tile->area));
}

static void unstage_tile(calo_tile *tile, const void *data)
{
    const copy_job *job = data;
    calo_plane_copy(calo_field_load(tile, job->field, tile->area),
                    calo_plane_crop(job->plane, tile->area));
}

calo_status calo_multigrid_solve(calo_context *ctx, calo_multigrid *solver, calo_plane b,
                                 calo_plane u, float tolerance)
{
    const calo_patches *patches = solver->grid->patches;
    if (!solver->staged.samples)
        CALO_TRY(calo_field_new(ctx, patches, &solver->staged));
    CALO_TRY(calo_patches_run(ctx, patches,
                              (calo_job){.run = stage_tile, &(copy_job){b, solver->staged}}));
    CALO_TRY(calo_multigrid_solve_field(ctx, solver, solver->staged, tolerance));
    return calo_tiles(ctx, &(calo_job){u.width, u.height, unstage_tile,
                                       &(copy_job){u, solver->staged}, .tile_height = 16});
}
