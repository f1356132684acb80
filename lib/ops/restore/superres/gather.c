/* The frames' pixels, each at its own place among those of the grid, summed into normal equations.
 * After this, neither time nor memory depends on the number of frames. */
#include "core/simd.h"
#include "ops/restore/superres/equations.h"

enum {
    TAPS = CALO_COUPLING_REACH + 1,
    TERMS = CALO_COUPLINGS + 3, /* then the right sides */
};

/* The sums, with the grid's columns dealt out into `scale` phases, so that neighbouring pixels of a
 * frame add to neighbouring floats. The plane has a row for each grid row, phase and term. */
typedef struct ledger {
    calo_plane rows;
    int scale, colours;
} ledger;

/* Where the first term is, for the grid column `offset` from the first of frame column `x`. */
static float *entry(const ledger *sums, int x, int offset, int row)
{
    const int shift = offset < 0 ? -1 : offset >= sums->scale, phase = offset - shift * sums->scale;
    return calo_row(sums->rows, (row * sums->scale + phase) * TERMS) + x + shift;
}

/* A vector of a frame's pixels. Along each axis, `first` counts grid samples from the first that
 * lies in the first frame's pixel. */
typedef struct pixels {
    vf value[3], weight;
    vi first[2];
    vf spline[2][TAPS];
} pixels;

/* `offset` is from the middle of the first frame's pixel, in its pixels. */
VF_INLINE void locate(vf offset, int scale, int axis, pixels *p)
{
    const vf place = (vf_clamp(offset, -0.499f, 0.499f) + 0.5f) * (float)scale;
    const vi nearest = vf_truncate(place);
    const vf t = place - vf_from_int(nearest);
    p->first[axis] = nearest - 1;
    p->spline[axis][0] = 0.5f * (1 - t) * (1 - t);
    p->spline[axis][1] = 0.5f + t * (1 - t);
    p->spline[axis][2] = 0.5f * t * t;
}

VF_INLINE void add_to(float *sum, vf value)
{
    vf_store(sum, vf_load(sum) + value);
}

/* Adds pixels whose taps start at one `offset` and one `row`; the other lanes have no weight. */
VF_INLINE void add_alike(const ledger *sums, const pixels *p, vf weight, int x, int offset, int row)
{
    const ptrdiff_t stride = sums->rows.stride;
    vf share[TAPS * TAPS];
    for (int k = 0; k < TAPS * TAPS; k++)
        share[k] = p->spline[0][k % TAPS] * p->spline[1][k / TAPS];
#pragma GCC unroll 9
    for (int k = 0; k < TAPS * TAPS; k++) {
        float *terms = entry(sums, x, offset + k % TAPS, row + k / TAPS);
        const vf own = weight * share[k];
#pragma GCC unroll 9
        for (int n = k; n < TAPS * TAPS; n++) {
            const int coupling = (n / TAPS - k / TAPS) * CALO_COUPLING_SPAN + n % TAPS - k % TAPS;
            add_to(terms + coupling * stride, own * share[n]);
        }
        for (int c = 0; c < sums->colours; c++)
            add_to(terms + (CALO_COUPLINGS + c) * stride, own * p->value[c]);
    }
}

/* Motion is smooth, so the lanes of a vector seldom fall into more than two groups. */
VF_INLINE void add_pixels(const ledger *sums, const pixels *p, int x, int y)
{
    vi waiting = p->weight > 0;
    for (int lane = 0; vf_any(waiting); lane++) {
        if (!waiting[lane])
            continue;
        const int across = p->first[0][lane], down = p->first[1][lane];
        const vi alike = waiting & (p->first[0] == across) & (p->first[1] == down);
        add_alike(sums, p, vf_keep(alike, p->weight), x, across, y * sums->scale + down);
        waiting &= ~alike;
    }
}

/* Adds a block of pixels, which lie `offsets` from the first frame's. The outermost are left out,
 * since their taps would overhang the grid. */
static void add_block(const ledger *sums, const calo_block *block, const calo_plane offsets[2],
                      calo_plane weights)
{
    const ledger own = *sums;
    for (int y = 1; y < weights.height - 1; y++)
        for (int x = 0; x < weights.width; x += VF_LANES) {
            const vi inner = vf_first(weights.width - 1 - x) & ~vf_first(1 - x);
            pixels p;
            p.weight = vf_keep(inner, vf_clamp(vf_at(weights, x, y), 0, 1));
            for (int c = 0; c < own.colours; c++)
                p.value[c] = vf_at(block->colour[c], x, y);
            for (int axis = 0; axis < 2; axis++)
                locate(vf_at(offsets[axis], x, y), own.scale, axis, &p);
            add_pixels(&own, &p, x, y);
        }
}

static void add_first_frame(calo_tile *tile, const ledger *sums, const calo_burst *burst,
                            calo_rect area)
{
    const calo_block block = calo_burst_load(tile, &burst->frames->image, area);
    const calo_plane zeros = calo_tile_plane(tile, area.width, area.height);
    const calo_plane ones = calo_tile_plane(tile, area.width, area.height);
    calo_plane_fill(zeros, 0);
    calo_plane_fill(ones, 1);
    add_block(sums, &block, (calo_plane[]){zeros, zeros}, block.alpha.data ? block.alpha : ones);
}

/* Moves each position to the frame's nearest pixel, and says how far. A burst turns and scales so
 * little that this half pixel at most is the same in the first frame. */
static void snap(const calo_positions *positions, const calo_plane offsets[2])
{
    const calo_plane xs = positions->x, ys = positions->y;
    CALO_EACH_VECTOR (x, y, xs) {
        const vf u = vf_clamp(vf_at(xs, x, y), -1, CALO_MAX_SIDE);
        const vf v = vf_clamp(vf_at(ys, x, y), -1, CALO_MAX_SIDE);
        const vf column = vf_from_int(vf_floor(u + 0.5f)), row = vf_from_int(vf_floor(v + 0.5f));
        vf_put(xs, x, y, column);
        vf_put(ys, x, y, row);
        vf_put(offsets[0], x, y, column - u);
        vf_put(offsets[1], x, y, row - v);
    }
}

static void add_frame(calo_tile *tile, const ledger *sums, const calo_standard *standard,
                      const calo_burst_frame *frame)
{
    const calo_positions around = calo_burst_positions(tile, frame, standard->first.area);
    const calo_block aligned = calo_burst_sample(tile, frame, &around, CALO_BICUBIC);
    const calo_plane trust = calo_trust(tile, standard, frame, &around, &aligned);

    const calo_rect inner = {CALO_TRUST_HALO, CALO_TRUST_HALO, trust.width, trust.height};
    const calo_positions positions = {calo_rect_grow(around.area, -CALO_TRUST_HALO),
                                      calo_plane_crop(around.x, inner),
                                      calo_plane_crop(around.y, inner)};
    const calo_plane offsets[2] = {calo_tile_plane(tile, inner.width, inner.height),
                                   calo_tile_plane(tile, inner.width, inner.height)};
    snap(&positions, offsets);
    const calo_block untouched = calo_burst_sample(tile, frame, &positions, CALO_NEAREST);
    add_block(sums, &untouched, offsets, trust);
}

/* Puts one term's phases back together. */
static void collect(const ledger *sums, int term, calo_plane to)
{
    const int phase_stride = TERMS * (int)sums->rows.stride;
    for (int x = 0; x < to.width; x += VF_LANES) {
        const vi column = vf_truncate(vf_iota()) + x;
        const vi index = column % sums->scale * phase_stride + column / sums->scale;
        for (int y = 0; y < to.height; y++)
            vf_put(to, x, y,
                   vf_gather(calo_row(sums->rows, y * sums->scale * TERMS + term), index));
    }
}

calo_equations calo_gather_equations(calo_tile *tile, const calo_burst *burst, calo_rect area,
                                     int scale)
{
    const int width = area.width * scale, height = area.height * scale;
    calo_equations equations = {scale, calo_colours(&burst->frames->image)};
    for (int k = 0; k < CALO_COUPLINGS; k++)
        equations.coupling[k] = calo_grid_plane(tile, width, height);
    for (int c = 0; c < equations.colours; c++)
        equations.right[c] = calo_grid_plane(tile, width, height);

    const size_t start = calo_tile_mark(tile);
    const ledger sums = {calo_grid_plane(tile, area.width, height * scale * TERMS), scale,
                         equations.colours};
    add_first_frame(tile, &sums, burst, area);
    const calo_standard standard = calo_standard_of(tile, burst, area);
    const size_t mark = calo_tile_mark(tile);
    for (int i = 1; i < burst->count; i++) {
        add_frame(tile, &sums, &standard, &burst->frames[i]);
        calo_tile_rewind(tile, mark);
    }
    for (int k = 0; k < CALO_COUPLINGS; k++)
        collect(&sums, k, equations.coupling[k]);
    for (int c = 0; c < equations.colours; c++)
        collect(&sums, CALO_COUPLINGS + c, equations.right[c]);
    calo_tile_rewind(tile, start);
    return equations;
}
