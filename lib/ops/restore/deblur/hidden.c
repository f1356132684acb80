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

/* A vector of the block that has hidden samples. They are usually few, so all the work but the
 * filtering keeps to these. */
typedef struct hole {
    int x, y;
    vi hidden;
    vf residual; /* what is left unexplained */
} hole;

typedef struct holes {
    hole *first, *end;
} holes;

static holes find_holes(calo_tile *tile, calo_plane least)
{
    size_t count = 0;
    CALO_EACH_VECTOR (x, y, least)
        count += vf_any(vf_at(least, x, y) < CALO_KNOWN);
    holes all = {calo_tile_alloc(tile, count, sizeof(hole))};
    all.end = all.first;
    CALO_EACH_VECTOR (x, y, least)
        if (vf_any(vf_at(least, x, y) < CALO_KNOWN))
            *all.end++ = (hole){x, y, vf_at(least, x, y) < CALO_KNOWN};
    return all;
}

VF_INLINE vf hidden_at(calo_plane plane, const hole *at)
{
    return vf_keep(at->hidden, vf_at(plane, at->x, at->y));
}

VF_INLINE void add_at(calo_plane plane, const hole *at, vf amount)
{
    vf_put(plane, at->x, at->y, vf_at(plane, at->x, at->y) + amount);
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
static bool is_settled(const calo_problem *problem, holes all)
{
    const calo_rect tile = problem->wanted, block = problem->seen.area;
    const int reach = calo_maxi(problem->plan->kernel.width, problem->plan->kernel.height) / 2;
    const calo_rect own = {tile.x - block.x, tile.y - block.y, tile.width, tile.height};
    const calo_rect near =
        calo_rect_clip(calo_rect_grow(own, reach + 2), block.width, block.height);
    vf sum = {0};
    for (const hole *at = all.first; at < all.end; at++) {
        if (at->y < near.y || at->y >= near.y + near.height)
            continue;
        const vf misfit = at->residual / vf_at(problem->noise, at->x, at->y);
        sum += vf_keep(vf_first(near.x + near.width - at->x) & ~vf_first(near.x - at->x),
                       misfit * misfit);
    }
    return vf_sum(sum) < tolerance * (float)(near.width + near.height);
}

static float squared_residual(holes all)
{
    vf sum = {0};
    for (const hole *at = all.first; at < all.end; at++)
        sum += at->residual * at->residual;
    return vf_sum(sum);
}

/* Moves the hidden samples, by conjugate gradients, to where the least is left unexplained. */
static void solve(const calo_problem *problem, calo_plane filter, calo_plane seen, holes all)
{
    const calo_plane way = calo_problem_plane(problem), effect = calo_problem_plane(problem);
    unexplained(problem, filter, seen, effect);
    for (hole *at = all.first; at < all.end; at++)
        at->residual = hidden_at(effect, at);
    calo_plane_fill(way, 0);
    float before = INFINITY;
    for (int i = 0; i < MOST_STEPS && (i == 0 || !is_settled(problem, all)); i++) {
        const float size = squared_residual(all);
        for (const hole *at = all.first; at < all.end; at++)
            vf_put(way, at->x, at->y, at->residual + size / before * hidden_at(way, at));
        unexplained(problem, filter, way, effect);
        vf curvature = {0};
        for (const hole *at = all.first; at < all.end; at++)
            curvature += hidden_at(way, at) * hidden_at(effect, at);
        const float step = size / vf_sum(curvature);
        if (!(step > 0 && step < CALO_HUGE))
            break;
        for (hole *at = all.first; at < all.end; at++) {
            add_at(seen, at, -step * hidden_at(way, at));
            at->residual -= step * hidden_at(effect, at);
        }
        before = size;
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
    const calo_plane seen = problem->seen.colour[colour], least = problem->least[colour];
    const holes all = find_holes(problem->tile, least);
    for (const hole *at = all.first; at < all.end; at++) {
        const vf first = vf_at(seen, at->x, at->y);
        add_at(seen, at, hidden_at(change, at));
        vf_put(change, at->x, at->y, first);
    }
    solve(problem, filter, seen, all);
    for (const hole *at = all.first; at < all.end; at++) {
        const vf light = vf_at(seen, at->x, at->y);
        const vf bounded = vf_select(at->hidden, vf_max(light, vf_at(least, at->x, at->y)), light);
        vf_put(seen, at->x, at->y, bounded);
        vf_put(change, at->x, at->y, bounded - vf_at(change, at->x, at->y));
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
