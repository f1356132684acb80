#include "math/resample.h"

#include "math/filter.h"
#include "math/totals.h"

enum {
    /* With lanes more rows apart than this, gathering is quicker than permuting every row. */
    MAX_DRIFT = 24,
    /* An area is cut in two while the source that it needs has more pixels than MAX_SOURCE, or
     * more than WASTE for each of its own and SMALL_SOURCE besides. */
    MAX_SOURCE = 1 << 16,
    WASTE = 4,
    SMALL_SOURCE = 4096,
    GREEN = 1,
};

/* Four lanes are permuted one by one, which is no quicker than gathering them. */
static const bool permutes_pay = VF_LANES > 4;

/* What one vector of pixels takes from the source along one axis. */
typedef struct footprint {
    vi first; /* the index of the first tap */
    vi late;  /* once widened, the lanes whose own taps start one further on */
    vf weights[CALO_MAX_FILTER_TAPS + 1];
} footprint;

VF_INLINE void find_footprint(calo_filter filter, int taps, vf position, int origin, footprint *f)
{
    if (taps == 1) { /* a tie goes to the later sample */
        f->first = vf_floor(position - 0.5f) + 1 - origin;
        f->weights[0] = vf_splat(1);
        return;
    }
    const vi whole = vf_floor(position);
    f->first = whole - (origin + taps / 2 - 1);
    calo_filter_phase(filter, taps, position - vf_from_int(whole), f->weights);
}

/* Adds a tap of no weight: before the others in the `late` lanes, after them in the rest. */
VF_INLINE void widen(int taps, vi late, footprint *f)
{
    f->late = late;
    f->weights[taps] = vf_keep(late, f->weights[taps - 1]);
    for (int k = taps - 1; k > 0; k--)
        f->weights[k] = vf_select(late, f->weights[k - 1], f->weights[k]);
    f->weights[0] = vf_keep(~late, f->weights[0]);
}

/* Filters a line of samples. An odd number of taps is a widened filter. */
VF_INLINE vf weigh(int taps, bool clamped, const footprint *f, const vf *samples)
{
    vf sum = {0};
#pragma GCC unroll 7
    for (int k = 0; k < taps; k++)
        sum += f->weights[k] * samples[k];
    if (!clamped || taps < CALO_MAX_FILTER_TAPS)
        return sum;
    vf near[4];
    for (int k = 0; k < 4; k++)
        near[k] = taps % 2 ? vf_select(f->late, samples[k + 2], samples[k + 1]) : samples[k + 1];
    return calo_filter_clamp(sum, near[0], near[1], near[2], near[3]);
}

/* The channels of a loaded piece of the source, and those of the result. */
typedef struct transfer {
    calo_filter filter;
    const calo_positions *positions;
    calo_rect loaded;
    int channels;
    calo_plane from[4], to[4];
} transfer;

/* The filtered value of each channel. The first taps are at `corner` and the samples that follow
 * it, or, given `scattered`, at those offsets. */
VF_INLINE void convolve(int taps, const transfer *t, ptrdiff_t corner, const vi *scattered,
                        const footprint *across, const footprint *down, vf *values)
{
    const bool clamped = t->filter == CALO_LANCZOS_CLAMPED;
    for (int c = 0; c < t->channels; c++) {
        const float *row = t->from[c].data + corner;
        vf samples[CALO_MAX_FILTER_TAPS + 1], lines[CALO_MAX_FILTER_TAPS + 1];
#pragma GCC unroll 7
        for (int j = 0; j < taps; j++, row += t->from[0].stride) {
#pragma GCC unroll 7
            for (int i = 0; i < taps; i++)
                samples[i] = scattered ? vf_gather(row + i, *scattered) : vf_load(row + i);
            lines[j] = weigh(taps, clamped, across, samples);
        }
        values[c] = weigh(taps, clamped, down, lines);
    }
}

/* The same where the lanes' first taps lie in one vector from `corner`, or two if `wide`, and up to
 * `drift` rows down. All lanes filter all of those rows, each keeping the last few until its own
 * end.
 */
VF_INLINE void convolve_nearby(int taps, bool wide, const transfer *t, ptrdiff_t corner, int drift,
                               const footprint *across, const footprint *down, vf *values)
{
    const bool clamped = t->filter == CALO_LANCZOS_CLAMPED;
    const vi lane = across->first, beyond = lane >= VF_LANES;
    for (int c = 0; c < t->channels; c++) {
        const float *row = t->from[c].data + corner;
        vf samples[CALO_MAX_FILTER_TAPS], lines[CALO_MAX_FILTER_TAPS] = {0};
        for (int j = 0; j < taps + drift; j++, row += t->from[0].stride) {
#pragma GCC unroll 6
            for (int i = 0; i < taps; i++) {
                samples[i] = vf_permute(vf_load(row + i), lane);
                if (wide)
                    samples[i] = vf_select(beyond, vf_permute(vf_load(row + i + VF_LANES), lane),
                                           samples[i]);
            }
            const vf line = weigh(taps, clamped, across, samples);
            const vi wanted = down->first > j - taps;
#pragma GCC unroll 6
            for (int k = 0; k < taps; k++)
                lines[k] = vf_select(wanted, k + 1 < taps ? lines[k + 1] : line, lines[k]);
        }
        values[c] = weigh(taps, clamped, down, lines);
    }
}

/* For lanes that a turn or a scale has moved apart. Under a smooth map the first and the last lane
 * bound the rest, and permuting a few rows is several times quicker than gathering. */
VF_INLINE void convolve_spread(int taps, const transfer *t, footprint *across, footprint *down,
                               vf *values)
{
    const ptrdiff_t stride = t->from[0].stride;
    const vi offsets = down->first * (int)stride + across->first;
    const int left = calo_mini(across->first[0], across->first[VF_LANES - 1]);
    const int top = calo_mini(down->first[0], down->first[VF_LANES - 1]);
    const int drift = calo_maxi(down->first[0], down->first[VF_LANES - 1]) - top;
    across->first -= left;
    down->first -= top;
    const vi strays = (across->first < 0) | (across->first >= 2 * VF_LANES) | (down->first < 0) |
                      (down->first > drift);
    if (!permutes_pay || drift > MAX_DRIFT || vf_any(strays))
        convolve(taps, t, 0, &offsets, across, down, values);
    else if (vf_any(across->first >= VF_LANES))
        convolve_nearby(taps, true, t, top * stride + left, drift, across, down, values);
    else
        convolve_nearby(taps, false, t, top * stride + left, drift, across, down, values);
}

/* Under a gentle map, neighbouring lanes read neighbouring samples of the same rows, so plain loads
 * serve. Where some lanes have slipped by one sample, a filter one tap wider covers them all. */
VF_INLINE void interpolate(int taps, const transfer *t, vf x, vf y, vf *values)
{
    footprint across, down;
    find_footprint(t->filter, taps, x, t->loaded.x, &across);
    find_footprint(t->filter, taps, y, t->loaded.y, &down);

    const ptrdiff_t stride = t->from[0].stride;
    const vi start = across.first - vf_truncate(vf_iota());
    const int left = calo_mini(start[0], start[VF_LANES - 1]);
    const int top = calo_mini(down.first[0], down.first[VF_LANES - 1]);
    const vi slip_x = start - left, slip_y = down.first - top, slip = slip_x | slip_y;
    if (!vf_any(slip != 0)) {
        convolve(taps, t, top * stride + left, NULL, &across, &down, values);
    } else if (!vf_any((slip & ~1) != 0)) {
        widen(taps, -slip_x, &across);
        widen(taps, -slip_y, &down);
        convolve(taps + 1, t, top * stride + left, NULL, &across, &down, values);
    } else {
        convolve_spread(taps, t, &across, &down, values);
    }
}

/* Positions far outside a picture of `size`, and NaN, are brought to one picture away. */
VF_INLINE vf load_positions(const float *from, int size)
{
    return vf_clamp(vf_load(from), (float)-size, 2 * (float)size);
}

/* One block to resample. */
typedef struct request {
    calo_tile *tile;
    calo_view view;
    const calo_positions *positions;
    int position_sets; /* one for all channels, or one for each colour */
    calo_filter filter;
    calo_block result;
} request;

VF_INLINE void interpolate_part(int taps, const request *r, const transfer *t, calo_rect part)
{
    const int width = r->view.image->width, height = r->view.image->height;
    const int end = part.x + part.width;
    for (int j = part.y; j < part.y + part.height; j++) {
        const float *xs = calo_row(t->positions->x, j), *ys = calo_row(t->positions->y, j);
        for (int i = part.x; i < end; i += VF_LANES) {
            vf x = load_positions(xs + i, width), y = load_positions(ys + i, height), values[4];
            if (end - i < VF_LANES) { /* spare lanes run on into the padding of the first's rows */
                x = vf_select(vf_first(end - i), x, x[0] + vf_iota());
                y = vf_select(vf_first(end - i), y, vf_splat(y[0]));
            }
            interpolate(taps, t, x, y, values);
            for (int c = 0; c < t->channels; c++) {
                float *out = calo_row(t->to[c], j) + i;
                const vf value = values[c];
                if (i % VF_LANES == 0)
                    vf_store(out, value);
                else
                    memcpy(out, &value, calo_mini(end - i, VF_LANES) * sizeof(float));
            }
        }
    }
}

/* The samples along one axis that a part's positions can reach, even with a widened filter. */
static void reach_of(const request *r, bool down, calo_rect part, int *first, int *count)
{
    const int size = down ? r->view.image->height : r->view.image->width;
    const int taps = calo_filter_taps(r->filter);
    vf low = vf_splat(INFINITY), high = vf_splat(-INFINITY);
    for (int j = 0; j < part.height * r->position_sets; j++) {
        const calo_positions *set = &r->positions[j / part.height];
        const float *row = calo_row(down ? set->y : set->x, part.y + j % part.height) + part.x;
        for (int i = 0; i < part.width; i += VF_LANES) {
            vf position = load_positions(row + i, size);
            if (part.width - i < VF_LANES)
                position = vf_select(vf_first(part.width - i), position, vf_splat(position[0]));
            low = vf_min(low, position);
            high = vf_max(high, position);
        }
    }
    *first = (int)floorf(vf_least(low)) - taps / 2;
    *count = (int)floorf(vf_greatest(high)) + taps / 2 + 2 - *first;
}

static void interpolate_planes(const request *r, const transfer *t, calo_rect part)
{
    const int taps = calo_filter_taps(t->filter);
    if (t->filter == CALO_NEAREST)
        interpolate_part(1, r, t, part);
    else if (taps == 2)
        interpolate_part(2, r, t, part);
    else if (taps == 4)
        interpolate_part(4, r, t, part);
    else
        interpolate_part(6, r, t, part);
}

static void resample_from(const request *r, calo_rect source, calo_rect part)
{
    const size_t mark = calo_tile_mark(r->tile);
    const calo_block block = calo_block_load(r->tile, r->view, source);
    for (int set = 0; set < r->position_sets; set++) {
        transfer t = {r->filter, &r->positions[set], source};
        for (int c = 0; c < r->view.image->channels; c++) {
            if (r->position_sets > 1 && set != (c < block.colours ? c : GREEN))
                continue;
            t.from[t.channels] = *calo_block_channel(&block, c);
            t.to[t.channels++] = *calo_block_channel(&r->result, c);
        }
        interpolate_planes(r, &t, part);
    }
    calo_tile_rewind(r->tile, mark);
}

/* Halves are done from left to right, so a store that runs past one is overwritten by the next. */
static void resample_part(const request *r, calo_rect part)
{
    calo_rect source;
    reach_of(r, false, part, &source.x, &source.width);
    reach_of(r, true, part, &source.y, &source.height);
    const int64_t needed = (int64_t)calo_maxi(source.width, CALO_MAX_LANES) * source.height;
    if (needed <= MAX_SOURCE &&
        needed <= (int64_t)part.width * part.height * WASTE + SMALL_SOURCE) {
        resample_from(r, source, part);
        return;
    }
    const bool across = part.width > part.height && (part.width > VF_LANES || part.height == 1);
    calo_rect second;
    const calo_rect first =
        calo_rect_halve(part, across, part.width > VF_LANES ? VF_LANES : 1, &second);
    resample_part(r, first);
    resample_part(r, second);
}

static calo_block resample(calo_tile *tile, calo_view view, const calo_positions *positions,
                           int sets, calo_filter filter)
{
    const calo_rect area = positions->area;
    const request r = {
        tile,
        view,
        positions,
        sets,
        filter,
        calo_block_new(tile, area, calo_colours(view.image), calo_has_alpha(view.image))};
    if (area.width > 0 && area.height > 0)
        resample_part(&r, (calo_rect){0, 0, area.width, area.height});
    return r.result;
}

calo_block calo_block_resample(calo_tile *tile, calo_view view, const calo_positions *positions,
                               calo_filter filter)
{
    return resample(tile, view, positions, 1, filter);
}

calo_block calo_block_resample_apart(calo_tile *tile, calo_view view,
                                     const calo_positions positions[3], calo_filter filter)
{
    if (calo_colours(view.image) == 1)
        return resample(tile, view, &positions[GREEN], 1, filter);
    return resample(tile, view, positions, 3, filter);
}

calo_positions calo_positions_of(calo_tile *tile, const calo_homography *map, calo_rect area)
{
    const calo_positions positions = {area, calo_tile_plane(tile, area.width, area.height),
                                      calo_tile_plane(tile, area.width, area.height)};
    for (int j = 0; j < area.height; j++) {
        float slope[3], start[3];
        for (int k = 0; k < 3; k++) {
            slope[k] = (float)map->m[k][0];
            start[k] = (float)(map->m[k][1] * (area.y + j) + map->m[k][2]);
        }
        float *xs = calo_row(positions.x, j), *ys = calo_row(positions.y, j);
        for (int i = 0; i < area.width; i += VF_LANES) {
            const vf x = vf_iota() + (float)(area.x + i), w = slope[2] * x + start[2];
            const vf scale = vf_select(w > 0, 1 / w, vf_splat(NAN));
            vf_store(xs + i, (slope[0] * x + start[0]) * scale);
            vf_store(ys + i, (slope[1] * x + start[1]) * scale);
        }
    }
    return positions;
}

VF_INLINE vf share_inside(vf position, int size)
{
    return vf_clamp(vf_min(position + 1, (float)size - position), 0, 1);
}

calo_plane calo_coverage(calo_tile *tile, const calo_image *image, const calo_positions *positions)
{
    const calo_plane coverage = calo_tile_plane(tile, positions->x.width, positions->x.height);
    const int width = image->width, height = image->height;
    for (int j = 0; j < coverage.height; j++) {
        const float *xs = calo_row(positions->x, j), *ys = calo_row(positions->y, j);
        float *out = calo_row(coverage, j);
        for (int i = 0; i < coverage.width; i += VF_LANES)
            vf_store(out + i,
                     share_inside(vf_load(xs + i), width) * share_inside(vf_load(ys + i), height));
    }
    return coverage;
}

/* A projective map keeps an area convex on the near side of its horizon, so the corners decide. */
static bool covers(const calo_image *image, const calo_homography *map, calo_rect area)
{
    for (int i = 0; i < 4; i++) {
        const calo_point corner = {area.x + (i & 1 ? area.width - 1 : 0),
                                   area.y + (i & 2 ? area.height - 1 : 0)};
        const calo_point p = calo_homography_apply(map, corner);
        const bool near = map->m[2][0] * corner.x + map->m[2][1] * corner.y + map->m[2][2] > 0;
        if (!(near && p.x >= 0 && p.x <= image->width - 1 && p.y >= 0 && p.y <= image->height - 1))
            return false;
    }
    return true;
}

calo_block calo_block_warp(calo_tile *tile, calo_view view, const calo_homography *map,
                           calo_rect area, calo_filter filter, calo_plane *coverage)
{
    int dx, dy;
    const bool whole = calo_homography_is_whole_shift(map, &dx, &dy);
    const bool partial = coverage && !covers(view.image, map, area);
    calo_positions positions = {area};
    if (partial || !whole)
        positions = calo_positions_of(tile, map, area);
    if (coverage)
        *coverage = partial ? calo_coverage(tile, view.image, &positions) : (calo_plane){0};
    if (!whole)
        return calo_block_resample(tile, view, &positions, filter);

    calo_block block =
        calo_block_load(tile, view, (calo_rect){area.x + dx, area.y + dy, area.width, area.height});
    block.area = area;
    return block;
}
