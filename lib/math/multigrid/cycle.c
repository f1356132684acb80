/* The V-cycle: from zero, relax the red cells and then the black, correct from the coarser grid,
 * and relax the black and then the red. That order, and restriction being the transpose of
 * interpolation, make it symmetric, as conjugate gradients need.
 *
 * A step of relaxation works out every cell, since vectors cannot skip, but only those of one
 * colour are meant. The next step's cells, of the other colour, depend on no others. */
#include "math/multigrid/cycle.h"

calo_sweep *calo_sweep_new(calo_tile *tile, const calo_grid *grid, bool up)
{
    calo_sweep *sweep = calo_tile_alloc(tile, 1, sizeof *sweep);
    sweep->grid = grid;
    sweep->patch = tile->area;
    sweep->window = calo_window_around(tile->area);
    sweep->first = sweep->window.y + 1;
    sweep->end = sweep->window.y + sweep->window.height - 1;
    sweep->open = grid->coarser && grid->open[tile->index];
    for (int y = 0; y < CALO_COUNT(sweep->inverse.rows) && sweep->open; y++)
        for (int x = 0; x < sweep->window.width; x += VF_LANES)
            vf_store(calo_ring_row(&sweep->inverse, y) + x, vf_splat(CALO_OPEN_INVERSE));
    if (up && grid->coarser)
        sweep->coarse = calo_field_load(tile, grid->coarser->solution,
                                        calo_rect_grow(calo_coarser_area(sweep->window), 1));
    else if (grid->coarser)
        sweep->coarse = calo_field_part(grid->coarser->residual, calo_coarser_area(tile->area));
    return sweep;
}

void calo_sweep_load(calo_sweep *sweep, calo_field residual, int y)
{
    const int x = sweep->window.x, width = sweep->window.width;
    if (!sweep->open)
        calo_field_load_row(sweep->grid->inverse, x, y, width, calo_ring_row(&sweep->inverse, y));
    calo_field_load_row(residual, x, y, width, calo_ring_row(&sweep->residual, y));
}

/* The red cells of any vector in row `y`. */
VF_INLINE vi red_lanes(int y)
{
    return ((vf_truncate(vf_iota()) + y) & 1) == 0;
}

/* The first step, in which the neighbours are all zero. */
static void relax_from_zero(calo_sweep *sweep, int y)
{
    const float *inverse = calo_ring_row(&sweep->inverse, y);
    const float *residual = calo_ring_row(&sweep->residual, y);
    float *red = calo_ring_row(&sweep->red, y);
    for (int x = 0; x < sweep->window.width; x += VF_LANES)
        vf_store(red + x, vf_load(inverse + x) * vf_load(residual + x));
}

/* Gives the `chosen` cells the value that meets their equation, and copies the others. */
VF_INLINE void relax(calo_sweep *sweep, calo_ring *from, vi chosen, calo_ring *to, int y)
{
    const calo_links links = calo_sweep_links(sweep, 0, y);
    const calo_rows u = calo_ring_rows(from, 0, y);
    const float *inverse = calo_ring_row(&sweep->inverse, y);
    const float *residual = calo_ring_row(&sweep->residual, y);
    float *out = calo_ring_row(to, y);
    for (int x = 0; x < sweep->window.width; x += VF_LANES) {
        vf relaxed =
            vf_load(inverse + x) * (vf_load(residual + x) + calo_links_gather(links, u, x));
        vf_store(out + x, vf_select(chosen, relaxed, vf_load(u.own + x)));
    }
}

static void relax_black(calo_sweep *sweep, int y)
{
    relax(sweep, &sweep->red, vf_first(VF_LANES), &sweep->black, y);
}

/* The black cells now meet their equations, and the red ones miss by what the black add. */
static void find_what_is_left(calo_sweep *sweep, int y)
{
    const calo_links links = calo_sweep_links(sweep, 0, y);
    const calo_rows black = calo_ring_rows(&sweep->black, 0, y);
    const float *inverse = calo_ring_row(&sweep->inverse, y);
    float *left = calo_ring_row(&sweep->out, y);
    for (int x = 0; x < sweep->window.width; x += VF_LANES)
        vf_store(left + x, vf_keep(red_lanes(y) & (vf_load(inverse + x) > 0),
                                   calo_links_gather(links, black, x)));
}

/* Gathers the coarse row that covers rows `y` and y + 1, from every cell that is interpolated from
 * it. A column keeps most for its own coarse cell, and gives the rest to the next. */
static void restrict_rows(calo_sweep *sweep, int y)
{
    const calo_grid *grid = sweep->grid;
    const float *lean = grid->rows.lean + y, *column_lean = grid->columns.lean + sweep->window.x;
    const float weights[] = {lean[-1], 1 - lean[0], 1 - lean[1], lean[2]};
    float *kept = calo_ring_row(&sweep->spare, 0), *given = calo_ring_row(&sweep->spare, 1);
    for (int x = 0; x < sweep->window.width; x += VF_LANES) {
        vf sum = {0};
        for (int k = 0; k < CALO_COUNT(weights); k++)
            sum += weights[k] * vf_load(calo_ring_row(&sweep->out, y - 1 + k) + x);
        vf share = sum * vf_load(column_lean + x);
        vf_store(kept + x, sum - share);
        vf_store(given + x, share);
    }
    float *coarse = calo_row(sweep->coarse, (y - sweep->patch.y) / 2);
    for (int x = 0; x < sweep->coarse.width; x += VF_LANES) {
        const float *own = kept + CALO_RIM_X + 2 * x, *other = given + CALO_RIM_X + 2 * x;
        vf left = vf_load(own), right = vf_load(own + VF_LANES);
        vf_store(coarse + x, vf_even(left, right) + vf_odd(left, right) +
                                 vf_even(vf_load(other - 1), vf_load(other - 1 + VF_LANES)) +
                                 vf_odd(vf_load(other + 1), vf_load(other + 1 + VF_LANES)));
    }
}

void calo_sweep_down(calo_sweep *sweep, int y)
{
    const int rows = y - sweep->first; /* that came before */
    relax_from_zero(sweep, y);
    if (rows >= 2)
        relax_black(sweep, y - 1);
    if (rows >= 4)
        find_what_is_left(sweep, y - 2);
    if (rows >= 7 && y % 2 == 0 && sweep->grid->coarser)
        restrict_rows(sweep, y - 4);
}

/* The coarser grid's solution at every column of the window, in the coarse row that covers `y`. */
static void widen(calo_sweep *sweep, int y)
{
    const float *lean = sweep->grid->columns.lean + sweep->window.x;
    const float *coarse = calo_row(sweep->coarse, (y + 2 - sweep->window.y) / 2) + 1;
    float *wide = calo_ring_row(&sweep->spare, y >> 1);
    for (int x = 0; x < sweep->window.width; x += VF_LANES) {
        const float *at = coarse + x / 2;
        vf nearest = vf_zip_low(vf_load(at), vf_load(at));
        vf second = vf_zip_low(vf_load(at - 1), vf_load(at + 1));
        vf_store(wide + x, vf_lerp(nearest, second, vf_load(lean + x)));
    }
}

/* The first step again, which is cheaper than having kept it, plus the coarse correction. */
static void relax_and_correct(calo_sweep *sweep, int y)
{
    if (y == sweep->first)
        widen(sweep, y);
    if (y & 1)
        widen(sweep, y + 1);
    const float *nearest = calo_ring_row(&sweep->spare, y >> 1);
    const float *second = calo_ring_row(&sweep->spare, (y >> 1) + (y & 1 ? 1 : -1));
    const vf lean = vf_splat(sweep->grid->rows.lean[y]);
    const float *inverse = calo_ring_row(&sweep->inverse, y);
    const float *residual = calo_ring_row(&sweep->residual, y);
    float *red = calo_ring_row(&sweep->red, y);
    for (int x = 0; x < sweep->window.width; x += VF_LANES) {
        vf scale = vf_load(inverse + x);
        vf correction = vf_lerp(vf_load(nearest + x), vf_load(second + x), lean);
        vf_store(red + x, scale * vf_load(residual + x) + vf_keep(scale > 0, correction));
    }
}

void calo_sweep_up(calo_sweep *sweep, int y)
{
    const int rows = y - sweep->first; /* that came before */
    (sweep->grid->coarser ? relax_and_correct : relax_from_zero)(sweep, y);
    if (rows >= 2)
        relax_black(sweep, y - 1);
    if (rows >= 4)
        relax(sweep, &sweep->black, red_lanes(y), &sweep->out, y - 2);
}

static void down_tile(calo_tile *tile, const void *data)
{
    const calo_grid *grid = data;
    calo_sweep *sweep = calo_sweep_new(tile, grid, false);
    for (int y = sweep->first; y < sweep->end; y++) {
        calo_sweep_load(sweep, grid->residual, y);
        calo_sweep_down(sweep, y);
    }
}

static void up_tile(calo_tile *tile, const void *data)
{
    const calo_grid *grid = data;
    calo_sweep *sweep = calo_sweep_new(tile, grid, true);
    const calo_plane solution = calo_field_part(grid->solution, tile->area);
    for (int y = sweep->first; y < sweep->end; y++) {
        calo_sweep_load(sweep, grid->residual, y);
        calo_sweep_up(sweep, y);
        float *out = calo_sweep_row(sweep, solution, y - 2);
        for (int x = 0; x < solution.width && out; x += VF_LANES)
            vf_store(out + x, vf_load(calo_ring_row(&sweep->out, y - 2) + CALO_RIM_X + x));
    }
}

calo_status calo_cycle(calo_context *ctx, const calo_grid *grid)
{
    if (!grid)
        return CALO_OK;
    CALO_TRY(calo_patches_run(ctx, grid->patches, (calo_job){.run = down_tile, grid}));
    CALO_TRY(calo_cycle(ctx, grid->coarser));
    return calo_patches_run(ctx, grid->patches, (calo_job){.run = up_tile, grid});
}
