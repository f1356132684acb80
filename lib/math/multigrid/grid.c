/* Building the grids: which patches they hold, and how firmly each cell is tied to the ground. */
#include "math/multigrid/grid.h"

#include "core/block.h"
#include "math/totals.h"

enum {
    AXIS_MARGIN = 4 * CALO_MAX_LANES /* more than any window overhangs a grid */
};

/* Interpolation leans this share of the way from the nearest coarse cell towards a straight line.
 * Of the shares from 0 to 1, it took the fewest cycles over the test suite's masks. */
static const double linearity = 2 / 3.0;

calo_plane calo_domain_load(calo_tile *tile, calo_domain domain, calo_rect area)
{
    calo_plane free = calo_tile_plane(tile, area.width, area.height);
    calo_plane_fill(free, 0);
    calo_rect part = calo_rect_clip(area, domain.width, domain.height);
    if (!domain.mask) {
        part.x -= area.x;
        part.y -= area.y;
        calo_plane_fill(calo_plane_crop(free, part), 1);
        return free;
    }
    part.x -= domain.x;
    part.y -= domain.y;
    part = calo_rect_clip(part, domain.mask->width, domain.mask->height);
    if (part.width == 0 || part.height == 0)
        return free;
    calo_plane grey = calo_block_load(tile, (calo_view){domain.mask}, part).colour[0];
    for (int y = 0; y < part.height; y++) {
        float *out = calo_row(free, part.y + domain.y - area.y + y) + part.x + domain.x - area.x;
        for (int x = 0; x < part.width; x += VF_LANES) {
            vi inside = vf_first(part.width - x) & (vf_at(grey, x, y) >= 0.5f);
            vf_store(out + x, vf_keep(inside, vf_splat(1)));
        }
    }
    return free;
}

/* The centre of a cell, in pixels, on an axis of `pixels` cut every `step`. */
static double centre(int cell, double step, int pixels)
{
    return (cell * step + fmin((cell + 1) * step, pixels)) / 2;
}

static calo_status lay_axis(calo_context *ctx, int pixels, int step, calo_grid_axis *axis)
{
    const int cells = calo_pieces(pixels, step), length = cells + 2 * AXIS_MARGIN;
    float *storage = calo_alloc_zeroed(ctx, 3 * (size_t)length, sizeof(float));
    if (!storage)
        return CALO_SYSTEM_FAILURE;
    float *first = storage + AXIS_MARGIN;
    *axis = (calo_grid_axis){storage, first, first + length, first + 2 * length};
    for (int i = 0; i < cells; i++) {
        double at = centre(i, step, pixels), nearest = centre(i / 2, 2 * step, pixels);
        axis->size[i] = (float)(2 * (at / step - i));
        if (i > 0)
            axis->link[i] = (float)(step / (at - centre(i - 1, step, pixels)));
        int second = i / 2 + (i % 2 ? 1 : -1);
        if (second >= 0 && 2 * second < cells)
            axis->lean[i] =
                (float)(linearity * (at - nearest) / (centre(second, 2 * step, pixels) - nearest));
    }
    return CALO_OK;
}

static void destroy(void *object)
{
    const calo_grid *grid = object;
    const void *blocks[] = {
        grid->patches,          grid->columns.storage,  grid->rows.storage, grid->inverse.samples,
        grid->residual.samples, grid->solution.samples, grid->open,         grid->coarser};
    for (int i = 0; i < CALO_COUNT(blocks); i++)
        calo_release(blocks[i]);
}

/* A grid of cells `step` pixels wide, with no patches yet. */
static calo_status lay_grid(calo_context *ctx, calo_domain domain, int step, calo_grid **grid)
{
    *grid = calo_alloc_object(ctx, sizeof **grid, destroy);
    if (!*grid)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(lay_axis(ctx, domain.width, step, &(*grid)->columns));
    CALO_TRY(lay_axis(ctx, domain.height, step, &(*grid)->rows));
    return calo_patches_new(ctx, calo_pieces(domain.width, step), calo_pieces(domain.height, step),
                            &(*grid)->patches);
}

typedef struct finest_job {
    calo_domain domain;
    const calo_grid *grid;
} finest_job;

static int count_free(calo_tile *tile, calo_domain domain)
{
    const calo_rect area = tile->area;
    if (!domain.mask)
        return area.width * area.height;
    calo_rect under = {area.x - domain.x, area.y - domain.y, area.width, area.height};
    under = calo_rect_clip(under, domain.mask->width, domain.mask->height);
    if (under.width == 0 || under.height == 0)
        return 0;
    return (int)calo_plane_sum(calo_domain_load(tile, domain, area));
}

static void survey_tile(calo_tile *tile, const void *data)
{
    const finest_job *job = data;
    int count = count_free(tile, job->domain);
    if (count > 0)
        job->grid->patches->slots[tile->index] = 0;
    tile->sums[0] = count;
}

VF_INLINE vf inverse_where(vi free, vf diagonal)
{
    return vf_keep(free & (diagonal > 0), 1 / diagonal);
}

static void finest_inverse_tile(calo_tile *tile, const void *data)
{
    const finest_job *job = data;
    const calo_rect area = tile->area;
    const vf one = vf_splat(1);
    calo_plane free = calo_domain_load(tile, job->domain, area);
    calo_plane inverse = calo_field_part(job->grid->inverse, area);
    for (int y = 0; y < area.height; y++) {
        calo_links links = calo_links_at(job->grid, area.x, area.y + y);
        for (int x = 0; x < area.width; x += VF_LANES)
            vf_put(inverse, x, y,
                   inverse_where(vf_at(free, x, y) > 0,
                                 calo_links_weigh(links, x, one, one, one, one)));
    }
}

/* 1 where a plane is positive, else 0. */
static calo_plane positive(calo_tile *tile, calo_plane plane)
{
    calo_plane flags = calo_tile_plane(tile, plane.width, plane.height);
    CALO_EACH_VECTOR (x, y, plane)
        vf_put(flags, x, y, vf_keep(vf_at(plane, x, y) > 0, vf_splat(1)));
    return flags;
}

static void add_fours(calo_plane fine, calo_plane coarse)
{
    CALO_EACH_VECTOR (x, y, coarse) {
        vf left = vf_at(fine, 2 * x, 2 * y) + vf_at(fine, 2 * x, 2 * y + 1);
        vf right = vf_at(fine, 2 * x + VF_LANES, 2 * y) + vf_at(fine, 2 * x + VF_LANES, 2 * y + 1);
        vf_put(coarse, x, y, vf_even(left, right) + vf_odd(left, right));
    }
}

static bool is_open(calo_plane inverse)
{
    vi differs = {0};
    CALO_EACH_VECTOR (x, y, inverse)
        differs |= vf_at(inverse, x, y) != CALO_OPEN_INVERSE;
    return !vf_any(differs);
}

VF_INLINE vf gather_at(calo_links links, calo_plane plane, int x, int y)
{
    calo_rows rows = {calo_row(plane, y - 1), calo_row(plane, y), calo_row(plane, y + 1)};
    return calo_links_gather(links, rows, x);
}

VF_INLINE vf area_at(calo_links links, int x)
{
    return links.height * vf_load(links.width + x);
}

/* Turns a window's inverse diagonals into ties: what a diagonal holds beyond its links to free
 * cells. Gives a first guess at each cell's height, as a share of the height nearby. */
static calo_plane find_ties(calo_tile *tile, const calo_grid *grid, calo_plane ties)
{
    const calo_rect window = calo_window_around(tile->area);
    const float rounding = 1e-5f; /* of the diagonal: a tie below this is no tie */
    calo_plane free = positive(tile, ties), guess = calo_tile_plane(tile, ties.width, ties.height);
    for (int y = CALO_RIM_Y - 1; y < window.height - CALO_RIM_Y + 1; y++) {
        calo_links links = calo_links_at(grid, window.x, window.y + y);
        for (int x = 0; x < window.width; x += VF_LANES) {
            vf inverse = vf_at(ties, x, y), share = 1 - inverse * gather_at(links, free, x, y);
            vf tie = vf_keep((inverse > 0) & (share > rounding), share / inverse);
            vf_put(ties, x, y, tie);
            vf_put(guess, x, y, vf_keep(inverse > 0, 1 / (1 + tie)));
        }
    }
    return guess;
}

/* A smooth solution dips towards a tie, so merely adding four ties would make too firm a one. Let
 * each cell settle between its neighbours and the ground: the coarse tie is the one that drains the
 * same current at the same mean height. Until the first cycle, the coarser grid's residual holds
 * that current, and its solution the sum of the heights times their cells' areas. */
static void drain_tile(calo_tile *tile, const void *data)
{
    const calo_grid *grid = data;
    const calo_rect area = tile->area, window = calo_window_around(area);
    const calo_plane currents = calo_field_part(grid->coarser->residual, calo_coarser_area(area));
    const calo_plane volumes = calo_field_part(grid->coarser->solution, calo_coarser_area(area));
    calo_plane current = calo_field_load(tile, grid->inverse, window);
    grid->open[tile->index] = is_open(current);
    if (grid->open[tile->index]) {
        calo_plane_fill(volumes, 4);
        return;
    }
    calo_plane guess = find_ties(tile, grid, current);
    calo_plane volume = calo_tile_plane(tile, window.width, window.height);
    const float faint = 1e-12f; /* a cell with no neighbour and no tie is at full height */
    for (int y = CALO_RIM_Y; y < window.height - CALO_RIM_Y; y++) {
        calo_links links = calo_links_at(grid, window.x, window.y + y);
        for (int x = 0; x < window.width; x += VF_LANES) {
            vf lift = gather_at(links, guess, x, y) + faint, tie = vf_at(current, x, y);
            vf height = vf_keep(vf_at(guess, x, y) > 0, lift / (lift + tie));
            vf_put(current, x, y, tie * height);
            vf_put(volume, x, y, area_at(links, x) * height);
        }
    }
    add_fours(calo_window_core(current, area), currents);
    add_fours(calo_window_core(volume, area), volumes);
}

static void coarse_inverse_tile(calo_tile *tile, const void *data)
{
    const calo_grid *grid = data;
    const calo_rect area = tile->area;
    calo_plane volumes = calo_field_load(tile, grid->solution, calo_window_around(area));
    calo_plane free = calo_window_core(positive(tile, volumes), area);
    calo_plane currents = calo_field_part(grid->residual, area);
    calo_plane inverse = calo_field_part(grid->inverse, area);
    volumes = calo_window_core(volumes, area);
    for (int y = 0; y < area.height; y++) {
        calo_links links = calo_links_at(grid, area.x, area.y + y);
        for (int x = 0; x < area.width; x += VF_LANES) {
            vf height = vf_at(volumes, x, y) / (4 * area_at(links, x));
            vf diagonal = vf_at(currents, x, y) / height + gather_at(links, free, x, y);
            vf_put(inverse, x, y, inverse_where(vf_at(free, x, y) > 0, diagonal));
        }
    }
}

static calo_status coarsen(calo_context *ctx, calo_domain domain, int step, calo_grid *fine)
{
    CALO_TRY(lay_grid(ctx, domain, step, &fine->coarser));
    calo_grid *grid = fine->coarser;
    fine->open = calo_alloc(ctx, fine->patches->count, sizeof *fine->open);
    if (!fine->open)
        return CALO_SYSTEM_FAILURE;
    for (int slot = 0; slot < fine->patches->count; slot++) {
        int place = fine->patches->places[slot], across = fine->patches->across;
        grid->patches->slots[place / across / 2 * grid->patches->across + place % across / 2] = 0;
    }
    calo_patches_number(grid->patches);
    CALO_TRY(calo_field_new(ctx, grid->patches, &grid->inverse));
    CALO_TRY(calo_field_new(ctx, grid->patches, &grid->residual));
    CALO_TRY(calo_field_new(ctx, grid->patches, &grid->solution));
    /* Where no finer patch writes, there is nothing. */
    CALO_TRY(calo_field_clear(ctx, grid->residual));
    CALO_TRY(calo_field_clear(ctx, grid->solution));
    CALO_TRY(calo_patches_run(ctx, fine->patches, (calo_job){.run = drain_tile, fine}));
    return calo_patches_run(ctx, grid->patches, (calo_job){.run = coarse_inverse_tile, grid});
}

calo_status calo_grid_new(calo_context *ctx, calo_domain domain, calo_grid **grid, bool *grounded)
{
    CALO_SCOPED calo_grid *finest = NULL;
    CALO_TRY(lay_grid(ctx, domain, 1, &finest));
    const finest_job job = {domain, finest};
    double free_pixels;
    CALO_TRY(calo_tiles(ctx, &(calo_job){domain.width, domain.height, survey_tile, &job,
                                         CALO_PATCH_WIDTH, CALO_PATCH_HEIGHT, &free_pixels, 1}));
    *grounded = free_pixels < (double)domain.width * domain.height;
    calo_patches_number(finest->patches);
    CALO_TRY(calo_field_new(ctx, finest->patches, &finest->inverse));
    CALO_TRY(calo_patches_run(ctx, finest->patches, (calo_job){.run = finest_inverse_tile, &job}));

    calo_grid *last = finest;
    for (int step = 1; step < calo_maxi(domain.width, domain.height); step *= 2) {
        CALO_TRY(coarsen(ctx, domain, 2 * step, last));
        last = last->coarser;
    }
    *grid = CALO_TAKE(finest);
    return CALO_OK;
}
