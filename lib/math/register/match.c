/* One patch of one frame, found in another: by correlation over whole pixels, then by the
 * least-squares steps of Lucas and Kanade (1981).
 *
 * Departures: the steps allow a tone curve and a blur within the patch, for unknown exposure,
 * response and focus. Their normal equations multiply one frame's slopes by the other's, not by
 * themselves, so noise, which the frames do not share, neither counts as detail nor shortens the
 * steps. */
#include "core/simd.h"
#include "math/nine.h"
#include "math/register/parts.h"
#include "math/resample.h"
#include "math/totals.h"

enum {
    MARGIN = 2,         /* around a patch: one pixel for smoothing, one for slopes */
    SEARCH_RADIUS = 15, /* so that a row of offsets is a whole number of vectors */
    MAX_STEPS = 6,
};

/* In pixels. */
static const double longest_step = 1.5, settled_step = 0.12, vaguest_axis = 0.6;

static calo_plane tones_of(const calo_block *block, float floor)
{
    const calo_plane tones = block->colour[0];
    calo_block_luminance(block, CALO_REGISTER_GREY, tones);
    CALO_EACH_VECTOR (x, y, tones)
        vf_put(tones, x, y, vf_log2(vf_at_least(vf_at(tones, x, y), 0) + floor));
    return tones;
}

static calo_plane load_from(calo_tile *tile, const calo_level_pair *pair, calo_rect area)
{
    const calo_block block = calo_block_load(tile, (calo_view){&pair->from.image}, area);
    return tones_of(&block, pair->from.floor);
}

/* The second frame in the first's geometry, `offset` further on. */
static calo_plane load_to(calo_tile *tile, const calo_level_pair *pair, calo_rect area,
                          calo_point offset)
{
    const calo_homography shift = calo_homography_scale_shift(1, offset.x, offset.y);
    const calo_homography map = calo_homography_compose(&shift, &pair->map);
    const calo_block block =
        calo_block_warp(tile, (calo_view){&pair->to.image}, &map, area, CALO_BICUBIC, NULL);
    return tones_of(&block, pair->to.floor);
}

static calo_point middle_of(calo_rect area)
{
    return (calo_point){area.x + (area.width - 1) / 2.0, area.y + (area.height - 1) / 2.0};
}

/* Where the middle of a patch lies in the second frame. False if the patch overhangs it. */
static bool locate(const calo_level_pair *pair, calo_rect patch, calo_point offset, calo_point *at)
{
    const calo_point middle = middle_of(patch);
    const double reach = (patch.width - 1) / 2.0;
    *at = calo_homography_apply(&pair->map, (calo_point){middle.x + offset.x, middle.y + offset.y});
    return at->x >= reach && at->x <= pair->to.image.width - 1 - reach && at->y >= reach &&
           at->y <= pair->to.image.height - 1 - reach;
}

/* All three are taken at (x + 1, y + 1). */

VF_INLINE vf slope_x(calo_plane plane, int x, int y)
{
    return 0.5f * (vf_at(plane, x + 2, y + 1) - vf_at(plane, x, y + 1));
}

VF_INLINE vf slope_y(calo_plane plane, int x, int y)
{
    return 0.5f * (vf_at(plane, x + 1, y + 2) - vf_at(plane, x + 1, y));
}

VF_INLINE vf laplacian(calo_plane plane, int x, int y)
{
    return vf_at(plane, x, y + 1) + vf_at(plane, x + 2, y + 1) + vf_at(plane, x + 1, y) +
           vf_at(plane, x + 1, y + 2) - 4 * vf_at(plane, x + 1, y + 1);
}

/* The corner measure of Harris and Stephens (1988) in its harmonic form, with a little credit for
 * plain edges. */
static float detail_of(float xx, float xy, float yy)
{
    const float trace = xx + yy, edge_credit = 0.02f;
    return trace > 0 ? (xx * yy - xy * xy) / trace + edge_credit * trace : 0;
}

calo_point calo_choose_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect area, int side)
{
    const int across = area.width / side, down = area.height / side;
    calo_point best = middle_of(area);
    if (across * down < 2)
        return best;
    area = (calo_rect){area.x, area.y, across * side, down * side};
    const calo_plane a = load_from(tile, pair, calo_rect_grow(area, 1));
    const calo_plane b = load_to(tile, pair, calo_rect_grow(area, 1), (calo_point){0});
    const calo_block products = calo_block_new(tile, area, 3, false);
    CALO_EACH_VECTOR (x, y, area) {
        const vf ax = slope_x(a, x, y), ay = slope_y(a, x, y);
        const vf bx = slope_x(b, x, y), by = slope_y(b, x, y);
        vf_put(products.colour[0], x, y, ax * bx);
        vf_put(products.colour[1], x, y, 0.5f * (ax * by + ay * bx));
        vf_put(products.colour[2], x, y, ay * by);
    }
    const calo_block means = calo_block_new(tile, (calo_rect){0, 0, across, down}, 3, false);
    for (int c = 0; c < 3; c++)
        calo_shrink_plane(tile, products.colour[c], side, means.colour[c]);

    float most = 0;
    for (int j = 0; j < down; j++)
        for (int i = 0; i < across; i++) {
            const float detail =
                detail_of(calo_row(means.colour[0], j)[i], calo_row(means.colour[1], j)[i],
                          calo_row(means.colour[2], j)[i]);
            if (detail > most) {
                most = detail;
                best =
                    (calo_point){area.x + (i + 0.5) * side - 0.5, area.y + (j + 0.5) * side - 0.5};
            }
        }
    return best;
}

/* Subtracts the mean, and gives the root of the sum of squares that is left. */
static float centre(calo_plane plane)
{
    const float mean = calo_plane_mean(plane);
    vf squares = {0};
    CALO_EACH_VECTOR (x, y, plane) {
        const vf centred = vf_keep(vf_first(plane.width - x), vf_at(plane, x, y) - mean);
        vf_put(plane, x, y, centred);
        squares += centred * centred;
    }
    return sqrtf(vf_sum(squares));
}

/* The correlation of a centred patch with the window at (x, y) and the offsets to its right, times
 * the patch's norm. */
static vf correlate(calo_plane patch, calo_plane window, int x, int y)
{
    vf sum = {0}, squares = {0}, products = {0};
    for (int j = 0; j < patch.height; j++)
        for (int i = 0; i < patch.width; i++) {
            const vf b = vf_at(window, x + i, y + j);
            sum += b;
            squares += b * b;
            products += b * calo_row(patch, j)[i];
        }
    const float flat = 1e-3f;
    const vf spread = squares - sum * sum / (float)(patch.width * patch.height);
    return products / vf_sqrt(vf_at_least(spread, flat));
}

calo_point calo_search_for_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect patch)
{
    const calo_plane a = load_from(tile, pair, patch);
    const calo_plane b = load_to(tile, pair, calo_rect_grow(patch, SEARCH_RADIUS), (calo_point){0});
    centre(b);
    /* Among the equal peaks of an edge or a pattern, the nearest wins. */
    const float cost_of_distance = 0.003f * centre(a);

    calo_point best = {0};
    float highest = 0;
    for (int y = 0; y <= 2 * SEARCH_RADIUS; y++)
        for (int x = 0; x <= 2 * SEARCH_RADIUS; x += VF_LANES) {
            const float dy = (float)(y - SEARCH_RADIUS);
            const vf dx = vf_iota() + (float)(x - SEARCH_RADIUS);
            const vf score = correlate(a, b, x, y) - cost_of_distance * vf_sqrt(dx * dx + dy * dy);
            for (int lane = 0; lane < VF_LANES && dx[lane] <= SEARCH_RADIUS; lane++)
                if (score[lane] > highest) {
                    highest = score[lane];
                    best = (calo_point){dx[lane], dy};
                }
        }
    return best;
}

/* A 3 by 3 binomial filter, which takes a pixel off each side. It removes the finest detail, where
 * noise, aliasing and the errors of interpolation lie. */
static calo_plane smooth(calo_tile *tile, calo_plane plane)
{
    const calo_plane out = calo_tile_plane(tile, plane.width - 2, plane.height - 2);
    CALO_EACH_VECTOR (x, y, out)
        vf_put(out, x, y, calo_softened(plane, x, y));
    return out;
}

/* What is known at each pixel of a patch: A is the first frame's tone and B the second's. The terms
 * before B make up what may differ between the frames besides position: a tone curve and a blur. */
enum {
    ONE,
    A,
    A_SQUARED,
    A_LAPLACIAN,
    B,
    A_X,
    A_Y,
    B_X,
    B_Y,
    TERMS
};

/* The sums over a patch of the product of each two terms. */
typedef struct moments {
    double of[TERMS][TERMS];
} moments;

static moments moments_of(calo_plane a, calo_plane b)
{
    const calo_rect inner = {0, 0, a.width - 2, a.height - 2};
    const float a_middle = calo_row(a, a.height / 2)[a.width / 2];
    const float b_middle = calo_row(b, b.height / 2)[b.width / 2];
    vf sums[TERMS][TERMS] = {0};
    CALO_EACH_VECTOR (x, y, inner) {
        const vf tone = vf_at(a, x + 1, y + 1) - a_middle;
        vf terms[TERMS] = {vf_splat(1),
                           tone,
                           tone * tone,
                           laplacian(a, x, y),
                           vf_at(b, x + 1, y + 1) - b_middle,
                           slope_x(a, x, y),
                           slope_y(a, x, y),
                           slope_x(b, x, y),
                           slope_y(b, x, y)};
#pragma GCC unroll 9
        for (int i = 0; i < TERMS; i++) {
            terms[i] = vf_keep(vf_first(inner.width - x), terms[i]);
#pragma GCC unroll 9
            for (int j = 0; j <= i; j++)
                sums[i][j] += terms[i] * terms[j];
        }
    }
    moments m;
    for (int i = 0; i < TERMS; i++)
        for (int j = 0; j <= i; j++)
            m.of[i][j] = m.of[j][i] = vf_sum(sums[i][j]);
    return m;
}

/* Takes out of the later terms whatever this one explains. */
static void discount(moments *m, int term)
{
    const double negligible = 1e-9;
    if (m->of[term][term] > negligible)
        for (int i = term + 1; i < TERMS; i++)
            for (int j = term + 1; j < TERMS; j++)
                m->of[i][j] -= m->of[i][term] * m->of[term][j] / m->of[term][term];
}

/* The sum of products of two frames' slopes along a direction. `p` and `q` are A_X or B_X. */
static double along(const moments *m, int p, int q, calo_point u)
{
    return u.x * u.x * m->of[p][q] + u.x * u.y * (m->of[p][q + 1] + m->of[p + 1][q]) +
           u.y * u.y * m->of[p + 1][q + 1];
}

/* The shift of the second frame that best explains what tone curve and blur cannot. It is solved
 * along the two principal axes, where the equations part, and not taken along one that is vague. */
static calo_point step_of(moments m, calo_match *match)
{
    /* Smoothing leaves about one pixel in six independent. The least noise is that of rounding. */
    const double independent = m.of[ONE][ONE] / 6, least_noise = 1e-6 * m.of[ONE][ONE];
    for (int term = ONE; term < B; term++)
        discount(&m, term);
    const double angle =
        atan2(m.of[A_X][B_Y] + m.of[A_Y][B_X], m.of[A_X][B_X] - m.of[A_Y][B_Y]) / 2;
    match->axis = (calo_point){cos(angle), sin(angle)};
    const calo_point axes[2] = {match->axis, {-match->axis.y, match->axis.x}};

    const double noise = fmax(m.of[B][B], least_noise) / independent;
    calo_point step = {0};
    for (int k = 0; k < 2; k++) {
        const double shared = along(&m, A_X, B_X, axes[k]), own = along(&m, A_X, A_X, axes[k]);
        match->variance[k] = INFINITY;
        if (!(shared > 0 && own > least_noise && sqrt(noise * own) < vaguest_axis * shared))
            continue;
        match->variance[k] = noise * own / (shared * shared);
        const double pull = -(axes[k].x * m.of[A_X][B] + axes[k].y * m.of[A_Y][B]);
        const double length = fmin(fmax(pull / shared, -longest_step), longest_step);
        step.x += length * axes[k].x;
        step.y += length * axes[k].y;
    }
    return step;
}

bool calo_match_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect patch,
                      calo_point offset, calo_match *match)
{
    const calo_rect area = calo_rect_grow(patch, MARGIN);
    const calo_plane a = smooth(tile, load_from(tile, pair, area));
    const size_t mark = calo_tile_mark(tile);
    for (int i = 0; i < MAX_STEPS; i++) {
        calo_tile_rewind(tile, mark);
        const calo_plane b = load_to(tile, pair, area, offset);
        const calo_point step = step_of(moments_of(a, smooth(tile, b)), match);
        offset = (calo_point){offset.x + step.x, offset.y + step.y};
        if (hypot(step.x, step.y) < settled_step) {
            match->from = middle_of(patch);
            return isfinite(match->variance[0]) && locate(pair, patch, offset, &match->to);
        }
    }
    return false;
}

/* A patch's typical slope in stored values, or 0 if it is no coarser than noise: smoothed white
 * noise has slopes whose squares add up to 0.83 of its variance. */
static double contrast_of(const calo_level_view *level, calo_plane tones, double variance,
                          double slopes)
{
    const double grey = exp2f(calo_row(tones, tones.height / 2)[tones.width / 2]);
    return slopes > 0 && slopes < 0.55 * variance ? sqrt(slopes) * grey * M_LN2 / level->white : 0;
}

calo_likeness calo_liken_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect patch)
{
    const calo_rect area = calo_rect_grow(patch, MARGIN);
    calo_point at;
    if (!locate(pair, patch, (calo_point){0}, &at))
        return (calo_likeness){0};
    const calo_plane a = smooth(tile, load_from(tile, pair, area));
    const calo_plane b = smooth(tile, load_to(tile, pair, area, (calo_point){0}));
    moments m = moments_of(a, b);
    discount(&m, ONE); /* also the mean slope: any two skies share that */
    const double count = m.of[ONE][ONE];
    const double a_slopes = m.of[A_X][A_X] + m.of[A_Y][A_Y];
    const double b_slopes = m.of[B_X][B_X] + m.of[B_Y][B_Y];
    const double contrast = fmin(contrast_of(&pair->from, a, m.of[A][A] / count, a_slopes / count),
                                 contrast_of(&pair->to, b, m.of[B][B] / count, b_slopes / count));
    if (contrast == 0)
        return (calo_likeness){0};
    const double xx = m.of[A_X][B_X], xy = (m.of[A_X][B_Y] + m.of[A_Y][B_X]) / 2,
                 yy = m.of[A_Y][B_Y];
    const bool corner =
        detail_of(xx, xy, yy) > 0.12 * (xx + yy); /* 0.27 with no direction at all */
    return (calo_likeness){(xx + yy) / sqrt(a_slopes * b_slopes), contrast, corner};
}
