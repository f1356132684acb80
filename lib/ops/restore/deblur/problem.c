/* Poses a block's problem. Some of the blurred light is hidden: beyond the picture, where the block
 * wraps round, under transparency and above white. A wrong guess at it rings far into the picture,
 * so it is solved for, as in Reeves, "Fast image restoration without boundary artifacts" (2005). */
#include "ops/restore/deblur/problem.h"

#include "core/simd.h"

enum {
    MARGIN = CALO_MAX_LANES,
    GUESSING_STEPS = 12,
};

static const float clipped_from = 0.995f;

calo_plane calo_problem_plane(const calo_problem *problem)
{
    const calo_rect area = {MARGIN, MARGIN, problem->work.width, problem->work.height};
    const calo_rect whole = calo_rect_grow(area, MARGIN);
    return calo_plane_crop(calo_tile_plane(problem->tile, whole.width, whole.height), area);
}

void calo_wrap_margins(calo_plane plane, int margin)
{
    for (int y = 0; y < plane.height; y++) {
        float *row = calo_row(plane, y);
        memcpy(row - margin, row + plane.width - margin, margin * sizeof *row);
        memcpy(row + plane.width, row, margin * sizeof *row);
    }
    const calo_rect above = {-margin, -margin, plane.width + 2 * margin, margin};
    const calo_plane top = calo_plane_crop(plane, above);
    for (int y = 0; y < margin; y++) {
        const size_t size = top.width * sizeof(float);
        memcpy(calo_row(top, y), calo_row(top, y + plane.height), size);
        memcpy(calo_row(top, margin + plane.height + y), calo_row(top, margin + y), size);
    }
}

void calo_problem_blur(const calo_problem *problem, calo_plane from, calo_sense sense,
                       calo_plane to)
{
    calo_fft_forward(problem->optics->fft, from, problem->work);
    calo_spectrum_multiply(problem->work, problem->optics->blur, sense);
    calo_fft_backward(problem->optics->fft, problem->work, to);
}

static float contrast_of(const calo_problem *problem, int channel)
{
    const float grey = 0.05f, opponent[3] = {0.087f, 0.016f, 0.012f};
    return problem->seen.colours == 1 ? grey : opponent[channel];
}

float calo_noise_to_contrast(const calo_problem *problem, int channel)
{
    return problem->plan->grain.sigma / contrast_of(problem, channel);
}

calo_evidence calo_problem_evidence(const calo_problem *problem, int channel)
{
    const calo_optics *optics = problem->optics;
    const calo_plane seen = problem->seen.colour[channel];
    const calo_spectrum spectrum = calo_tile_spectrum(problem->tile, seen.width, seen.height);
    calo_fft_forward(optics->fft, seen, spectrum);
    calo_spectrum_multiply(spectrum, optics->blur, CALO_CORRELATE);
    if (problem->plan->mismatch == 0)
        return (calo_evidence){calo_spectrum_parts(spectrum), optics->power};

    const calo_evidence evidence = {
        calo_spectrum_parts(spectrum),
        calo_tile_plane(problem->tile, optics->power.width, optics->power.height)};
    const float share = channel ? .1 : 1, mismatch = share * problem->plan->mismatch, knee = .05;
    CALO_EACH_VECTOR (x, y, evidence.sum) {
        const vf roughness = vf_at(optics->roughness, x, y) + knee;
        const vf trust = roughness / (roughness + mismatch);
        vf_put(evidence.sum, x, y, trust * vf_at(evidence.sum, x, y));
        vf_put(evidence.weight, x, y, trust * vf_at(optics->power, x, y));
    }
    return evidence;
}

/* The part of the block that lies in the picture, and whose light comes from within the block. */
static calo_rect window_of(const calo_problem *problem)
{
    const calo_rect area = problem->seen.area;
    const calo_image *image = problem->plan->image;
    const int dx = problem->plan->kernel.width / 2 + 4, dy = problem->plan->kernel.height / 2 + 4;
    const calo_rect inner = {area.x + dx, area.y + dy, area.width - 2 * dx, area.height - 2 * dy};
    const calo_rect inside = calo_rect_clip(inner, image->width, image->height);
    return (calo_rect){inside.x - area.x, inside.y - area.y, inside.width, inside.height};
}

static calo_plane find_hidden(const calo_problem *problem, calo_plane seen, calo_rect window)
{
    const calo_plane least = calo_problem_plane(problem), alpha = problem->seen.alpha;
    const float clipped = problem->plan->image->kind == CALO_DISPLAY ? clipped_from : CALO_HUGE;
    CALO_EACH_VECTOR (x, y, least) {
        const vf light = vf_at(seen, x, y);
        vi shown = vf_first(window.x + window.width - x) & ~vf_first(window.x - x);
        shown &= -(y >= window.y && y < window.y + window.height) & (vf_abs(light) < CALO_HUGE);
        if (alpha.data)
            shown &= vf_at(alpha, x, y) > 0;
        const vf bound = vf_select(light >= clipped, light, vf_splat(CALO_KNOWN));
        vf_put(least, x, y, vf_select(shown, bound, vf_splat(CALO_MISSING)));
    }
    return least;
}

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

static float dot(calo_plane a, calo_plane b)
{
    vf sum = {0};
    CALO_EACH_VECTOR (x, y, a)
        sum += vf_at(a, x, y) * vf_at(b, x, y);
    return vf_sum(sum);
}

/* Whether what is left unexplained in and near the tile is too faint to ring. */
static bool is_settled(const calo_problem *problem, calo_plane residual)
{
    const calo_rect tile = problem->tile->area, block = problem->seen.area;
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
    return vf_sum(sum) < .05 * (float)(near.width + near.height);
}

/* Moves the hidden samples, by conjugate gradients, to where the least is left unexplained. */
static void guess_hidden(const calo_problem *problem, calo_plane filter, calo_plane seen,
                         calo_plane least)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane residual = calo_problem_plane(problem), way = calo_problem_plane(problem);
    const calo_plane effect = calo_problem_plane(problem);
    unexplained(problem, filter, least, seen, residual);
    calo_plane_copy(residual, way);
    float size = dot(residual, residual);
    for (int i = 0; i < 40 && (i < 2 || !is_settled(problem, residual)); i++) {
        unexplained(problem, filter, least, way, effect);
        const float step = size / dot(way, effect), before = size;
        if (!(step > 0 && step < CALO_HUGE))
            break;
        CALO_EACH_VECTOR (x, y, seen) {
            vf_put(seen, x, y, vf_at(seen, x, y) - step * vf_at(way, x, y));
            vf_put(residual, x, y, vf_at(residual, x, y) - step * vf_at(effect, x, y));
        }
        size = dot(residual, residual);
        CALO_EACH_VECTOR (x, y, way)
            vf_put(way, x, y, vf_at(residual, x, y) + size / before * vf_at(way, x, y));
    }
    if (1)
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
    const float weight = powf(calo_maxf(problem->plan->grain.sigma, .002) / .07, 2);
    CALO_EACH_VECTOR (x, y, filter) {
        const vf prior = weight * (vf_at(optics->roughness, x, y));
        vf_put(filter, x, y, prior / (vf_at(optics->power, x, y) + prior));
    }
    return filter;
}

/* Colours are alike, so each starts with the change that the one before it needed. */
static void guess_all(const calo_problem *problem)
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
        guess_hidden(problem, filter, seen, least);
        CALO_EACH_VECTOR (x, y, seen)
            vf_put(change, x, y, vf_at(seen, x, y) - vf_at(change, x, y));
    }
    calo_tile_rewind(problem->tile, mark);
}

/* The noise in a sharpened pixel comes from all those that its light was spread over. */
static void map_noise(const calo_problem *problem)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_grain *grain = &problem->plan->grain;
    const calo_plane noise = problem->noise, gathered = calo_problem_plane(problem);
    calo_block_luminance(&problem->seen, (calo_luminance){{1.f / 3, 1.f / 3, 1.f / 3}}, noise);
    CALO_EACH_VECTOR (x, y, noise) {
        const vf sigma = calo_grain_at(grain, vf_at(noise, x, y));
        vf_put(noise, x, y, sigma * sigma);
    }
    calo_problem_blur(problem, noise, CALO_CORRELATE, gathered);
    CALO_EACH_VECTOR (x, y, noise)
        vf_put(noise, x, y, vf_sqrt(vf_max(vf_at(gathered, x, y), vf_at(noise, x, y) / 4)));
    calo_wrap_margins(noise, MARGIN);
    calo_tile_rewind(problem->tile, mark);
}

void calo_problem_pose(calo_problem *problem, calo_rect area)
{
    problem->work = calo_tile_spectrum(problem->tile, area.width, area.height);
    problem->seen =
        calo_block_load(problem->tile, (calo_view){problem->plan->image, CALO_LINEAR}, area);
    for (int c = 0; c < problem->seen.colours; c++) {
        problem->least[c] = find_hidden(problem, problem->seen.colour[c], window_of(problem));
        bridge(problem->tile, problem->seen.colour[c], problem->least[c]);
    }
    problem->noise = calo_problem_plane(problem);
    map_noise(problem);
    guess_all(problem);
}
