/* Some of the blurred light is hidden: beyond the picture, where the block wraps round, under
 * transparency and above white. A wrong guess at it rings far into the picture, so it is solved
 * for, as in Reeves, "Fast image restoration without boundary artifacts" (2005). Each method can
 * then take the block as whole. */
#include "ops/restore/deblur/problem.h"

enum {
    MOST_STEPS = 40
};

/* Of the Wiener filter that judges a guess. It gets no bolder below the least noise, where the
 * steps would be too many. Tuned. */
static const float judged_contrast = 0.05f, least_judged_noise = 0.003f;

/* The squared misfit, in units of the noise, that each pixel along a tile's side may keep. */
static const float tolerance = 0.02f;

/* The first sample from `x` on that is missing, or that is not; the width if there is none. */
static int next_where(const float *least, int x, int width, bool missing)
{
    while (x < width && !vf_any((vf_load(least + x) == CALO_MISSING) == -(int)missing))
        x += VF_LANES;
    while (x < width && (least[x] == CALO_MISSING) != missing)
        x++;
    return calo_mini(x, width);
}

/* A first guess at a row: straight lines across each gap. False if it is all one gap. */
static bool bridge_row(float *row, const float *least, int width)
{
    const int first = next_where(least, 0, width, false);
    for (int to = first; to < width;) {
        const int from = next_where(least, to, width, true) - 1;
        to = next_where(least, from + 1, width, false);
        to += to == width ? first : 0;
        const float left = row[from], right = row[to % width];
        for (int x = from + 1; x < to; x++)
            row[x < width ? x : x - width] =
                calo_lerpf(left, right, (float)(x - from) / (float)(to - from));
    }
    return first < width;
}

/* Likewise across rows that are all gap. */
static void bridge(calo_tile *tile, calo_plane seen, calo_plane least)
{
    const int height = seen.height;
    bool *filled = calo_tile_alloc(tile, height, sizeof *filled);
    int last = -1;
    for (int y = 0; y < height; y++) {
        filled[y] = bridge_row(calo_row(seen, y), calo_row(least, y), seen.width);
        last = filled[y] ? y : last;
    }
    if (last < 0)
        calo_plane_fill(seen, 0);
    for (int y = 0, from = last - height; y <= last; y++) {
        if (!filled[y])
            continue;
        for (int i = from + 1; i < y; i++)
            for (int x = 0; x < seen.width; x += VF_LANES)
                vf_put(seen, x, (i + height) % height,
                       vf_lerp(vf_at(seen, x, (from + height) % height), vf_at(seen, x, y),
                               vf_splat((float)(i - from) / (float)(y - from))));
        from = y;
    }
}

typedef struct place {
    int x, y;
} place;

/* The vectors of one colour that have hidden samples. They are usually few, so all the work but the
 * filtering keeps to them. */
typedef struct holes {
    calo_plane least;
    place *first, *end;
} holes;

VF_INLINE vf read_at(calo_plane plane, const place *at)
{
    return vf_at(plane, at->x, at->y);
}

VF_INLINE void write_at(calo_plane plane, const place *at, vf v)
{
    vf_put(plane, at->x, at->y, v);
}

VF_INLINE vi is_hidden(holes all, const place *at)
{
    return read_at(all.least, at) < CALO_KNOWN;
}

static holes find_holes(calo_tile *tile, calo_plane least)
{
    const size_t vectors = (size_t)least.height * (least.width / VF_LANES);
    holes all = {least, calo_tile_alloc(tile, vectors, sizeof(place))};
    all.end = all.first;
    CALO_EACH_VECTOR (x, y, least) {
        *all.end = (place){x, y};
        all.end += vf_any(is_hidden(all, all.end));
    }
    return all;
}

/* What is left of `from` when a Wiener filter has explained what it can. */
static void unexplained(const calo_problem *problem, calo_plane filter, calo_plane from,
                        calo_plane to)
{
    const calo_plane parts = calo_spectrum_parts(problem->work);
    calo_fft_forward(problem->optics->fft, from, problem->work);
    CALO_EACH_VECTOR (x, y, parts)
        vf_put(parts, x, y, vf_at(parts, x, y) * vf_at(filter, x, y));
    calo_fft_backward(problem->optics->fft, problem->work, to);
}

/* Whether what is left unexplained in and near the tile is too faint to ring. */
static bool is_settled(const calo_problem *problem, holes all, calo_plane residual)
{
    const calo_rect tile = problem->wanted, block = problem->seen.area;
    const int reach = calo_maxi(problem->plan->kernel.width, problem->plan->kernel.height) / 2;
    const calo_rect own = {tile.x - block.x, tile.y - block.y, tile.width, tile.height};
    const calo_rect near =
        calo_rect_clip(calo_rect_grow(own, reach + 2), block.width, block.height);
    vf sum = {0};
    for (const place *at = all.first; at < all.end; at++) {
        if (at->y < near.y || at->y >= near.y + near.height)
            continue;
        const vf misfit = read_at(residual, at) / read_at(problem->noise, at);
        sum += vf_keep(vf_first(near.x + near.width - at->x) & ~vf_first(near.x - at->x),
                       misfit * misfit);
    }
    return vf_sum(sum) < tolerance * (float)(near.width + near.height);
}

/* Adds `step` times `effect` to the residual's hidden samples, and gives its squared length. */
static float add_to_residual(holes all, float step, calo_plane effect, calo_plane residual)
{
    vf squares = {0};
    for (const place *at = all.first; at < all.end; at++) {
        const vf left =
            vf_keep(is_hidden(all, at), read_at(residual, at) + step * read_at(effect, at));
        write_at(residual, at, left);
        squares += left * left;
    }
    return vf_sum(squares);
}

/* Moves the hidden samples, by conjugate gradients, to where the least is left unexplained. */
static void solve(const calo_problem *problem, calo_plane filter, calo_plane seen, holes all)
{
    const calo_plane residual = calo_problem_plane(problem), way = calo_problem_plane(problem);
    const calo_plane effect = calo_problem_plane(problem);
    unexplained(problem, filter, seen, residual);
    float size = add_to_residual(all, 0, residual, residual);
    calo_plane_fill(way, 0);
    for (const place *at = all.first; at < all.end; at++)
        write_at(way, at, read_at(residual, at));
    for (int i = 0; i < MOST_STEPS && (i == 0 || !is_settled(problem, all, residual)); i++) {
        unexplained(problem, filter, way, effect);
        vf curvature = {0};
        for (const place *at = all.first; at < all.end; at++)
            curvature += read_at(way, at) * read_at(effect, at);
        const float step = size / vf_sum(curvature), before = size;
        if (!(step > 0 && step < CALO_HUGE))
            break;
        size = add_to_residual(all, -step, effect, residual);
        for (const place *at = all.first; at < all.end; at++) {
            write_at(seen, at, read_at(seen, at) - step * read_at(way, at));
            write_at(way, at, read_at(residual, at) + size / before * read_at(way, at));
        }
    }
}

/* The share of each frequency that a Wiener filter puts down to noise. */
static calo_plane unexplained_shares(const calo_problem *problem)
{
    const calo_optics *optics = problem->optics;
    const calo_plane filter =
        calo_tile_plane(problem->tile, optics->power.width, optics->power.height);
    const float noise = calo_maxf(problem->plan->grain.sigma, least_judged_noise);
    const float caution = powf(noise / judged_contrast, 2);
    CALO_EACH_VECTOR (x, y, filter) {
        const vf prior = caution * vf_at(optics->roughness, x, y);
        vf_put(filter, x, y, prior / (vf_at(optics->power, x, y) + prior));
    }
    return filter;
}

/* Colours are alike, so each starts with the `change` that the one before it needed. */
static void solve_colour(const calo_problem *problem, int colour, calo_plane filter,
                         calo_plane change)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane seen = problem->seen.colour[colour];
    const holes all = find_holes(problem->tile, problem->least[colour]);
    for (const place *at = all.first; at < all.end; at++) {
        const vf first = read_at(seen, at);
        write_at(seen, at, first + vf_keep(is_hidden(all, at), read_at(change, at)));
        write_at(change, at, first);
    }
    solve(problem, filter, seen, all);
    for (const place *at = all.first; at < all.end; at++) {
        const vf light = read_at(seen, at), raised = vf_max(light, read_at(all.least, at));
        write_at(seen, at, vf_select(is_hidden(all, at), raised, light));
        write_at(change, at, read_at(seen, at) - read_at(change, at));
    }
    calo_tile_rewind(problem->tile, mark);
}

void calo_guess_hidden(const calo_problem *problem)
{
    for (int c = 0; c < problem->seen.colours; c++)
        bridge(problem->tile, problem->seen.colour[c], problem->least[c]);
    calo_map_noise(problem);
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane filter = unexplained_shares(problem), change = calo_problem_plane(problem);
    calo_plane_fill(change, 0);
    for (int c = 0; c < problem->seen.colours; c++)
        solve_colour(problem, c, filter, change);
    calo_tile_rewind(problem->tile, mark);
}
