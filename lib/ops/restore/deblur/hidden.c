/* Some of the blurred light is hidden: beyond the picture, where the block wraps round, under
 * transparency and above white. A wrong guess at it rings far into the picture, so it is solved
 * for, as in Reeves, "Fast image restoration without boundary artifacts" (2005). Each method can
 * then take the block as whole. */
#include "math/totals.h"
#include "ops/restore/deblur/problem.h"

enum {
    MOST_STEPS = 40
};

/* Of the Wiener filter that judges a guess. It gets no bolder below the least noise, where the
 * steps would be too many. Tuned. */
static const float judged_contrast = 0.05f, least_judged_noise = 0.003f;

/* The squared misfit, in units of the noise, that each pixel along a tile's side may keep. */
static const float tolerance = 0.02f;

/* A first guess at a row: straight lines across each gap. False if it is all one gap. */
static bool bridge_row(float *row, const float *least, int width)
{
    int last = width - 1;
    while (last >= 0 && least[last] == CALO_MISSING)
        last--;
    if (last < 0)
        return false;
    for (int x = 0, from = last - width; x <= last; x++) {
        if (least[x] == CALO_MISSING)
            continue;
        for (int i = from + 1; i < x; i++)
            row[(i + width) % width] = calo_lerpf(row[(from + width) % width], row[x],
                                                  (float)(i - from) / (float)(x - from));
        from = x;
    }
    return true;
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

/* What is left of `from` when a Wiener filter has explained what it can, at hidden samples. */
static void unexplained(const calo_problem *problem, calo_plane filter, calo_plane least,
                        calo_plane from, calo_plane to)
{
    const calo_plane parts = calo_spectrum_parts(problem->work);
    calo_fft_forward(problem->optics->fft, from, problem->work);
    CALO_EACH_VECTOR (x, y, parts)
        vf_put(parts, x, y, vf_at(parts, x, y) * vf_at(filter, x, y));
    calo_fft_backward(problem->optics->fft, problem->work, to);
    CALO_EACH_VECTOR (x, y, to)
        vf_put(to, x, y, vf_keep(vf_at(least, x, y) < CALO_KNOWN, vf_at(to, x, y)));
}

/* Whether what is left unexplained in and near the tile is too faint to ring. */
static bool is_settled(const calo_problem *problem, calo_plane residual)
{
    const calo_rect tile = problem->wanted, block = problem->seen.area;
    const int reach = calo_maxi(problem->plan->kernel.width, problem->plan->kernel.height) / 2;
    const calo_rect own = {tile.x - block.x, tile.y - block.y, tile.width, tile.height};
    const calo_rect near =
        calo_rect_clip(calo_rect_grow(own, reach + 2), block.width, block.height);
    const calo_plane left = calo_plane_crop(residual, near),
                     noise = calo_plane_crop(problem->noise, near);
    vf sum = {0};
    CALO_EACH_VECTOR (x, y, near) {
        const vf misfit = vf_at(left, x, y) / vf_at(noise, x, y);
        sum += vf_keep(vf_first(near.width - x), misfit * misfit);
    }
    return vf_sum(sum) < tolerance * (float)(near.width + near.height);
}

/* Moves the hidden samples, by conjugate gradients, to where the least is left unexplained. */
static void solve(const calo_problem *problem, calo_plane filter, calo_plane seen, calo_plane least)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane residual = calo_problem_plane(problem), way = calo_problem_plane(problem);
    const calo_plane effect = calo_problem_plane(problem);
    unexplained(problem, filter, least, seen, residual);
    calo_plane_copy(residual, way);
    float size = calo_sum_of_products(residual, residual);
    for (int i = 0; i < MOST_STEPS && (i == 0 || !is_settled(problem, residual)); i++) {
        unexplained(problem, filter, least, way, effect);
        const float step = size / calo_sum_of_products(way, effect), before = size;
        if (!(step > 0 && step < CALO_HUGE))
            break;
        CALO_EACH_VECTOR (x, y, seen) {
            vf_put(seen, x, y, vf_at(seen, x, y) - step * vf_at(way, x, y));
            vf_put(residual, x, y, vf_at(residual, x, y) - step * vf_at(effect, x, y));
        }
        size = calo_sum_of_products(residual, residual);
        CALO_EACH_VECTOR (x, y, way)
            vf_put(way, x, y, vf_at(residual, x, y) + size / before * vf_at(way, x, y));
    }
    CALO_EACH_VECTOR (x, y, seen) {
        const vf bound = vf_at(least, x, y), light = vf_at(seen, x, y);
        vf_put(seen, x, y, vf_select(bound < CALO_KNOWN, vf_max(light, bound), light));
    }
    calo_tile_rewind(problem->tile, mark);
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

/* Colours are alike, so each starts with the change that the one before it needed. */
static void solve_colours(const calo_problem *problem)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane filter = unexplained_shares(problem), change = calo_problem_plane(problem);
    calo_plane_fill(change, 0);
    for (int c = 0; c < problem->seen.colours; c++) {
        const calo_plane seen = problem->seen.colour[c], least = problem->least[c];
        CALO_EACH_VECTOR (x, y, seen) {
            const vf first = vf_at(seen, x, y);
            vf_put(seen, x, y,
                   first + vf_keep(vf_at(least, x, y) < CALO_KNOWN, vf_at(change, x, y)));
            vf_put(change, x, y, first);
        }
        solve(problem, filter, seen, least);
        CALO_EACH_VECTOR (x, y, seen)
            vf_put(change, x, y, vf_at(seen, x, y) - vf_at(change, x, y));
    }
    calo_tile_rewind(problem->tile, mark);
}

void calo_guess_hidden(const calo_problem *problem)
{
    for (int c = 0; c < problem->seen.colours; c++)
        bridge(problem->tile, problem->seen.colour[c], problem->least[c]);
    calo_map_noise(problem);
    solve_colours(problem);
}
