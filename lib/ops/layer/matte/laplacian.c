/* Levin, Lischinski and Weiss, "A closed-form solution to natural image matting" (2008). In each
 * window of 3 by 3 pixels alpha should be an affine function of colour. Eliminating the functions
 * leaves a quadratic cost in alpha, whose matrix L ties each pixel to 24 others. This solves
 *
 *     (L + T) alpha = T opinion
 *
 * at the unknown pixels, where the diagonal T is the trust in the palettes' opinion: zero in the
 * paper. The paper solves directly; conjugate gradients need memory only for the matrix. */
#include "ops/layer/matte/palette.h"
#include "ops/layer/tile.h"

enum {
    WINDOW = 9, /* pixels */
    REACH = 2,  /* of a pixel's ties */
    SPAN = 2 * REACH + 1,
    TIES = SPAN * SPAN, /* the middle one, to the pixel itself, is unused */
    CELLS_IN_TILE = 16,
    MOST_STEPS = 2000,
};

/* Keeps a pixel in no window, or a region with no known pixel, at its guess. */
static const float anchor = 1e-6f;

/* The root mean square of the residual at which to stop. Without the palettes the equations are
 * far worse conditioned, so the same error in alpha takes a smaller one. */
static const double sampled_tolerance = 1e-4, plain_tolerance = 1e-6;

/* With the palettes, alpha this near to 0 or 1 is noise, and is taken for it. */
static const float dead_zone = 0.01f;

/* For the preconditioner, in a picture too narrow to hold a window. */
static const float least_diagonal = 0.01f;

/* The equations of one row of a cell. */
typedef struct row_ties {
    float weight[TIES][CALO_CELL]; /* minus L's entries */
    float trust[CALO_CELL];
} row_ties;

typedef struct row_state {
    float alpha[CALO_CELL], residual[CALO_CELL], product[CALO_CELL];
    float inverse[CALO_CELL]; /* of the diagonal; zero at known pixels, which so never move */
} row_state;

typedef struct equations {
    const calo_matte_level *level;
    const calo_palettes *palettes; /* NULL for the paper's method */
    calo_cells cells;
    row_ties *ties;
    row_state *state;
    calo_plane direction; /* of the search; zero at known pixels and in a margin */
    float step, turn;     /* along the direction; and the share of it that the next one keeps */
} equations;

/* A tile's rows stand for cells. */

static const calo_cell *first_cell(const equations *system, const calo_tile *tile)
{
    return system->cells.list + tile->area.y;
}

static const calo_cell *end_cell(const equations *system, const calo_tile *tile)
{
    return first_cell(system, tile) + tile->area.height;
}

/* For each window, the constant and the three colours as orthonormal vectors over its pixels. The
 * dot product of two pixels' entries is the paper's affinity. */
typedef struct bases {
    calo_plane constant;
    calo_plane colour[3][WINDOW];
} bases;

/* Gram-Schmidt, with epsilon as three more entries. Inverting the covariance, as the paper writes
 * it, would square the condition number, which is more than a float can bear. */
VF_INLINE void orthonormalise(vf vectors[3][WINDOW + 3], float epsilon)
{
    for (int c = 0; c < 3; c++) {
        vf *v = vectors[c], mean = {0}, square = {0};
        for (int i = 0; i < WINDOW; i++)
            mean += v[i] * (1.f / WINDOW);
        for (int i = 0; i < WINDOW + 3; i++)
            v[i] = i < WINDOW ? v[i] - mean : vf_splat(i == WINDOW + c ? sqrtf(epsilon) : 0);
        for (int earlier = 0; earlier < c; earlier++) {
            vf along = {0};
            for (int i = 0; i < WINDOW + 3; i++)
                along += v[i] * vectors[earlier][i];
            for (int i = 0; i < WINDOW + 3; i++)
                v[i] -= along * vectors[earlier][i];
        }
        for (int i = 0; i < WINDOW + 3; i++)
            square += v[i] * v[i];
        const vf scale = 1 / vf_sqrt(square);
        for (int i = 0; i < WINDOW + 3; i++)
            v[i] *= scale;
    }
}

/* Of the windows centred in an area. Those that overhang the picture are zero. */
static bases bases_of(calo_tile *tile, const calo_matte_level *level, calo_rect area)
{
    const calo_image *picture = level->picture;
    const calo_block block = calo_block_load(tile, (calo_view){picture}, calo_rect_grow(area, 1));
    bases windows = {calo_tile_plane(tile, area.width, area.height)};
    for (int i = 0; i < 3 * WINDOW; i++)
        windows.colour[i / WINDOW][i % WINDOW] = calo_tile_plane(tile, area.width, area.height);
    CALO_EACH_VECTOR (x, y, area) {
        vf vectors[3][WINDOW + 3];
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < WINDOW; i++) /* the differences are exact, and the mean is not */
                vectors[c][i] = vf_at(rgb_plane(&block, c), x + i % 3, y + i / 3) -
                                vf_at(rgb_plane(&block, c), x + 1, y + 1);
        orthonormalise(vectors, level->epsilon);
        const bool row_inside = area.y + y > 0 && area.y + y < picture->height - 1;
        const vi inside =
            ~vf_first(1 - area.x - x) & vf_first(row_inside ? picture->width - 1 - area.x - x : 0);
        vf_put(windows.constant, x, y, vf_keep(inside, vf_splat(1.f / WINDOW)));
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < WINDOW; i++)
                vf_put(windows.colour[c][i], x, y, vf_keep(inside, vectors[c][i]));
    }
    return windows;
}

/* Sums the affinities over the nine windows that hold each pixel. Gives L's diagonal. */
static vf tie_pixels(const bases *windows, int x, int y, row_ties *ties)
{
    vf weight[TIES] = {0}, diagonal = {0};
    for (int k = 0; k < WINDOW; k++) {
        const int wx = x + k % 3, wy = y + k / 3, own = WINDOW - 1 - k;
        for (int i = 0; i < WINDOW; i++) {
            vf affinity = vf_at(windows->constant, wx, wy);
            for (int c = 0; c < 3; c++)
                affinity +=
                    vf_at(windows->colour[c][own], wx, wy) * vf_at(windows->colour[c][i], wx, wy);
            weight[(k / 3 + i / 3) * SPAN + k % 3 + i % 3] += affinity;
        }
    }
    weight[TIES / 2] = (vf){0};
    for (int t = 0; t < TIES; t++) {
        vf_store(ties->weight[t] + x, weight[t]);
        diagonal += weight[t];
    }
    return diagonal;
}

/* (L + T) times a plane. Taking differences keeps a constant's cost at exactly zero. */
VF_INLINE vf multiply(const row_ties *ties, int x, const float *centre, ptrdiff_t stride)
{
    const vf own = vf_load(centre);
    vf sum = vf_load(ties->trust + x) * own;
#pragma GCC unroll 5
    for (int j = 0; j < SPAN; j++) {
        vf part = {0};
#pragma GCC unroll 5
        for (int i = 0; i < SPAN; i++)
            if (j * SPAN + i != TIES / 2)
                part += vf_load(ties->weight[j * SPAN + i] + x) *
                        (own - vf_load(centre + (j - REACH) * stride + i - REACH));
        sum += part;
    }
    return sum;
}

/* Gives the cell's share of the residual's preconditioned square. */
static float set_up_cell(calo_tile *tile, const equations *system, const calo_cell *cell)
{
    const calo_matte_level *level = system->level;
    const calo_rect area = calo_cell_area(cell);
    calo_opinion opinion = {0};
    if (system->palettes)
        calo_sample_cell(tile, level, system->palettes, cell, &opinion);
    const bases windows = bases_of(tile, level, calo_rect_grow(area, 1));
    const calo_plane trimap = load_grey(tile, level->trimap, area);
    const calo_plane guess = load_grey(tile, level->alpha, calo_rect_grow(area, REACH));
    vf energy = {0};
    CALO_EACH_VECTOR (x, y, calo_cell_area(cell)) {
        row_ties *ties = &system->ties[cell->first_row + y];
        row_state *state = &system->state[cell->first_row + y];
        const float *centre = calo_row(guess, y + REACH) + x + REACH;
        const vf given = vf_at(trimap, x, y), trust = vf_load(&opinion.trust[y][x]);
        const vi unknown = vf_is_fraction(given) & vf_first(level->alpha->width - area.x - x);
        const vf diagonal = vf_at_least(tie_pixels(&windows, x, y, ties), least_diagonal) + trust;
        vf_store(ties->trust + x, trust + anchor);
        const vf residual = trust * vf_load(&opinion.alpha[y][x]) + anchor * vf_load(centre) -
                            multiply(ties, x, centre, guess.stride);
        const vf inverse = vf_keep(unknown, 1 / diagonal);
        vf_store(state->alpha + x, vf_load(centre));
        vf_store(state->residual + x, residual);
        vf_store(state->inverse + x, inverse);
        energy += residual * residual * inverse;
    }
    return vf_sum(energy);
}

static void set_up(calo_tile *tile, const void *data)
{
    const equations *system = data;
    const size_t mark = calo_tile_mark(tile);
    for (const calo_cell *cell = first_cell(system, tile); cell < end_cell(system, tile); cell++) {
        tile->sums[0] += set_up_cell(tile, system, cell);
        calo_tile_rewind(tile, mark);
    }
}

/* The three passes of a step of conjugate gradients, with the diagonal as preconditioner. */

static float *direction_at(const equations *system, const calo_cell *cell, int x, int y)
{
    return calo_row(system->direction, cell->y + cell->top + y) + cell->x + x;
}

static void aim(calo_tile *tile, const void *data)
{
    const equations *system = data;
    for (const calo_cell *cell = first_cell(system, tile); cell < end_cell(system, tile); cell++)
        CALO_EACH_VECTOR (x, y, calo_cell_area(cell)) {
            const row_state *state = &system->state[cell->first_row + y];
            float *direction = direction_at(system, cell, x, y);
            vf_store(direction, vf_load(state->residual + x) * vf_load(state->inverse + x) +
                                    system->turn * vf_load(direction));
        }
}

static void probe(calo_tile *tile, const void *data)
{
    const equations *system = data;
    vf curvature = {0};
    for (const calo_cell *cell = first_cell(system, tile); cell < end_cell(system, tile); cell++)
        CALO_EACH_VECTOR (x, y, calo_cell_area(cell)) {
            const int row = cell->first_row + y;
            const float *direction = direction_at(system, cell, x, y);
            const vf product = multiply(&system->ties[row], x, direction, system->direction.stride);
            vf_store(system->state[row].product + x, product);
            curvature += product * vf_load(direction);
        }
    tile->sums[0] = vf_sum(curvature);
}

static void advance(calo_tile *tile, const void *data)
{
    const equations *system = data;
    vf energy = {0};
    for (const calo_cell *cell = first_cell(system, tile); cell < end_cell(system, tile); cell++)
        CALO_EACH_VECTOR (x, y, calo_cell_area(cell)) {
            row_state *state = &system->state[cell->first_row + y];
            const vf direction = vf_load(direction_at(system, cell, x, y));
            const vf residual =
                vf_load(state->residual + x) - system->step * vf_load(state->product + x);
            vf_store(state->alpha + x, vf_load(state->alpha + x) + system->step * direction);
            vf_store(state->residual + x, residual);
            energy += residual * residual * vf_load(state->inverse + x);
        }
    tile->sums[0] = vf_sum(energy);
}

static void write_back(calo_tile *tile, const void *data)
{
    const equations *system = data;
    const calo_image *alpha = system->level->alpha;
    const float dead = system->palettes ? dead_zone : 0;
    for (const calo_cell *cell = first_cell(system, tile); cell < end_cell(system, tile); cell++)
        for (int y = 0; y < cell->rows; y++) {
            uint16_t *row = calo_image_row(alpha, cell->y + cell->top + y), levels[CALO_CELL];
            for (int x = 0; x < CALO_CELL; x += VF_LANES) {
                const vf solved = vf_load(system->state[cell->first_row + y].alpha + x);
                const vf stretched = (solved - dead) * (1 / (1 - 2 * dead));
                vi_store_u16(levels + x, vf_round(vf_clamp(stretched, 0, 1) * UINT16_MAX));
            }
            memcpy(row + cell->x, levels,
                   calo_mini(CALO_CELL, alpha->width - cell->x) * sizeof *row);
        }
}

/* `sum` may be NULL. */
static calo_status pass(calo_context *ctx, const equations *system,
                        void (*run)(calo_tile *, const void *), double *sum)
{
    return calo_tiles(
        ctx, &(calo_job){1, system->cells.count, run, system, 1, CELLS_IN_TILE, sum, sum != NULL});
}

static calo_status descend(calo_context *ctx, equations *system, double energy)
{
    const double tolerance = system->palettes ? sampled_tolerance : plain_tolerance;
    const double enough = tolerance * tolerance * system->cells.rows * CALO_CELL;
    for (int i = 0; i < MOST_STEPS && energy > enough; i++) {
        double curvature, before = energy;
        CALO_TRY(pass(ctx, system, aim, NULL));
        CALO_TRY(pass(ctx, system, probe, &curvature));
        if (curvature <= 0)
            break;
        system->step = (float)(energy / curvature);
        CALO_TRY(pass(ctx, system, advance, &energy));
        system->turn = (float)(energy / before);
    }
    return CALO_OK;
}

static void clear_tile(calo_tile *tile, const void *data)
{
    calo_plane_fill(calo_plane_crop(*(const calo_plane *)data, tile->area), 0);
}

calo_status calo_matte_refine(calo_context *ctx, const calo_matte_level *level, calo_cells cells)
{
    const int width = calo_pieces(level->alpha->width, CALO_CELL) * CALO_CELL;
    const calo_rect inner = {CALO_CELL, REACH, width, level->alpha->height};
    CALO_SCOPED calo_palettes *palettes = NULL;
    if (level->method == CALO_MATTE_SAMPLING)
        CALO_TRY(calo_palettes_new(ctx, level, &palettes));
    calo_progress(ctx, 0.4 * level->share);
    CALO_SCOPED row_ties *ties = calo_alloc(ctx, cells.rows, sizeof *ties);
    CALO_SCOPED row_state *state = calo_alloc(ctx, cells.rows, sizeof *state);
    if (!ties || !state)
        return CALO_SYSTEM_FAILURE;
    CALO_SCOPED calo_plane direction = {0};
    CALO_TRY(calo_plane_new(ctx, inner.x + width + REACH, inner.height + 2 * REACH, &direction));
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){direction.width, direction.height, clear_tile, &direction}));

    equations system = {level, palettes, cells, ties, state, calo_plane_crop(direction, inner)};
    double energy;
    CALO_TRY(pass(ctx, &system, set_up, &energy));
    calo_progress(ctx, 0.7 * level->share);
    CALO_TRY(descend(ctx, &system, energy));
    return pass(ctx, &system, write_back, NULL);
}
