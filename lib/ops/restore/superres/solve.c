/* The most likely picture, given the frames' equations and an edge-preserving prior, as in Farsiu,
 * Robinson, Elad and Milanfar, "Fast and robust multiframe super resolution" (2004).
 *
 * Their prior is the absolute difference between neighbours. Here neighbours are tied by springs
 * that slacken where the picture changes along them, judged over 3 by 3 so that noise does not pass
 * for an edge; the chroma's also slacken at the luma's edges. The steps are Polyak's heavy ball,
 * which takes no sums over the tile, so that tiles agree where they meet. */
#include <math.h>

#include "core/simd.h"
#include "math/blur.h"
#include "ops/restore/superres/equations.h"

/* All the constants were tuned on simulated bursts of photographs, at a scale of 2. */
enum {
    ROUNDS = 4, /* of setting the springs */
    STEPS = 4,  /* in each round */
    LINKS = 4,
};

static const struct {
    int dx, dy;
    float share;
} links[LINKS] = {{1, 0, 1}, {0, 1, 1}, {1, 1, 0.35f}, {-1, 1, 0.35f}};

/* A spring's stiffness is strength / (change^2 / noise^2 + calm). */
static const struct {
    float strength, calm;
} springs[2] = {{0.7f, 1}, {2.2f, 0.6f}};
static const float luma_in_chroma = 0.02f; /* the share of its squared change that counts there */

/* Frames disagree at edges by more than their noise, through errors of registration and of focus.
 * So no spring is slacker than this for each frame. */
static const float least_stiffness = 0.0004f;

/* In the frames' pixels. It matters only on the finer grids, where detail that no lens passes would
 * otherwise be made up to explain small errors. */
static const float sharpest_lens = 0.14f;

/* The steps are stable for a rate below 2 (1 + momentum). */
static const float rate = 2.5f, momentum = 0.6f;

/* The spline passes a little more of the finest detail than a pixel's area does. */
static const calo_gaussian spline_to_area = {1, {1.05f, -0.025f}};

/* The prior of the luma, or of both chromas. */
typedef struct prior {
    calo_plane variance; /* of the noise */
    calo_plane stiffness[LINKS];
    calo_plane step;
} prior;

typedef struct solver {
    calo_tile *tile;
    const calo_equations *equations;
    calo_gaussian blur; /* what the spline leaves of the frames' own */
    calo_plane density; /* the weight of the frames' pixels at each sample */
    calo_plane now[3], before[3], pull[3];
    prior priors[2];
} solver;

static calo_plane grid_like(calo_tile *tile, calo_plane model)
{
    return calo_grid_plane(tile, model.width, model.height);
}

/* The planes may be the same. */
static void blur_plane(calo_tile *tile, calo_plane from, const calo_gaussian *blur, calo_plane to)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_rect around = calo_rect_grow((calo_rect){0, 0, to.width, to.height}, blur->radius);
    if (blur->radius > 0)
        calo_blur_tile(tile, calo_tile_window(tile, from, around, CALO_MIRROR), blur, to);
    calo_tile_rewind(tile, mark);
}

/* The equations' matrix times each of `colours` planes, at one vector. */
VF_INLINE void couple(const calo_equations *e, int colours, const calo_plane *planes, int x, int y,
                      vf *sums)
{
    const ptrdiff_t stride = planes->stride, at = y * stride + x;
    for (int c = 0; c < colours; c++)
        sums[c] = vf_load(e->coupling[0].data + at) * vf_load(planes[c].data + at);
#pragma GCC unroll 12
    for (int k = 1; k < CALO_COUPLINGS; k++) {
        const int dy = (k + CALO_COUPLING_REACH) / CALO_COUPLING_SPAN;
        const ptrdiff_t apart = dy * stride + k - dy * CALO_COUPLING_SPAN;
        const vf ahead = vf_load(e->coupling[k].data + at);
        const vf behind = vf_load(e->coupling[k].data + at - apart);
        for (int c = 0; c < colours; c++)
            sums[c] += ahead * vf_load(planes[c].data + at + apart) +
                       behind * vf_load(planes[c].data + at - apart);
    }
}

/* Starts from the mean of the pixels near each sample. */
static void start(solver *s)
{
    const calo_equations *e = s->equations;
    const size_t mark = calo_tile_mark(s->tile);
    const calo_plane ones = grid_like(s->tile, s->density), total = grid_like(s->tile, s->density);
    calo_plane_fill(ones, 1);
    CALO_EACH_VECTOR (x, y, ones) {
        vf sum;
        couple(e, 1, &ones, x, y, &sum);
        vf_put(s->density, x, y, sum);
    }
    const calo_gaussian near = calo_gaussian_of(0.3f * (float)e->scale);
    blur_plane(s->tile, s->density, &near, total);
    for (int c = 0; c < e->colours; c++) {
        blur_plane(s->tile, e->right[c], &near, s->now[c]);
        CALO_EACH_VECTOR (x, y, total)
            vf_put(s->now[c], x, y,
                   vf_at(s->now[c], x, y) / vf_at_least(vf_at(total, x, y), 1e-9f));
        calo_plane_copy(s->now[c], s->before[c]);
    }
    blur_plane(s->tile, s->density, &s->blur, s->density);
    calo_tile_rewind(s->tile, mark);
}

VF_INLINE vf squared_change(calo_plane plane, int x, int y, int link)
{
    const vf change = vf_at(plane, x + links[link].dx, y + links[link].dy) - vf_at(plane, x, y);
    return change * change;
}

VF_INLINE vf mean_of_nine(calo_plane plane, int x, int y)
{
    vf sum = {0};
    for (int j = y - 1; j <= y + 1; j++)
        sum += vf_at(plane, x - 1, j) + vf_at(plane, x, j) + vf_at(plane, x + 1, j);
    return sum * (1.f / 9);
}

static void set_springs(const solver *s, int link)
{
    const int scale = s->equations->scale, priors = s->equations->colours == 3 ? 2 : 1;
    const calo_plane luma = s->pull[0], chroma = s->pull[1]; /* free between steps */
    const float area = 4.f / (float)(scale * scale); /* of a sample, beside one at a scale of 2 */
    const float least = least_stiffness * links[link].share * (float)(scale * scale);
    for (int i = 0; i < priors; i++) {
        const calo_plane changes = i ? chroma : luma, stiffness = s->priors[i].stiffness[link];
        CALO_EACH_VECTOR (x, y, changes)
            vf_put(changes, x, y,
                   i == 0 ? squared_change(s->now[0], x, y, link)
                          : squared_change(s->now[1], x, y, link) +
                                squared_change(s->now[2], x, y, link) +
                                luma_in_chroma * vf_at(luma, x, y));
        const float strength = springs[i].strength * links[link].share * area;
        const float calm = springs[i].calm * area;
        CALO_EACH_VECTOR (x, y, changes) {
            const vf noise = vf_at(s->priors[i].variance, x, y);
            vf_put(stiffness, x, y,
                   least * vf_at(s->density, x, y) +
                       strength * noise / (mean_of_nine(changes, x, y) + calm * noise));
        }
    }
}

/* Each sample's step is bounded by the sum of its row of the whole matrix, after Gershgorin. */
static void choose_steps(const solver *s, const prior *p)
{
    CALO_EACH_VECTOR (x, y, p->step) {
        vf bound = vf_at(s->density, x, y);
        for (int k = 0; k < LINKS; k++)
            bound += 2 * (vf_at(p->stiffness[k], x, y) +
                          vf_at(p->stiffness[k], x - links[k].dx, y - links[k].dy));
        vf_put(p->step, x, y, rate / vf_at_least(bound, 1e-6f));
    }
}

VF_INLINE void pull_by_frames(const solver *s, int colours, const calo_plane *seen)
{
    const calo_equations e = *s->equations;
    CALO_EACH_VECTOR (x, y, s->density) {
        vf sums[3];
        couple(&e, colours, seen, x, y, sums);
        for (int c = 0; c < colours; c++)
            vf_put(s->pull[c], x, y, vf_at(e.right[c], x, y) - sums[c]);
    }
}

/* The way in which each sample would agree better with the frames. */
static void find_pull(const solver *s)
{
    const int colours = s->equations->colours;
    const size_t mark = calo_tile_mark(s->tile);
    calo_plane seen[3] = {s->now[0], s->now[1], s->now[2]};
    for (int c = 0; c < colours && s->blur.radius > 0; c++) {
        seen[c] = grid_like(s->tile, s->density);
        blur_plane(s->tile, s->now[c], &s->blur, seen[c]);
    }
    if (colours == 1)
        pull_by_frames(s, 1, seen);
    else
        pull_by_frames(s, 3, seen);
    for (int c = 0; c < colours; c++)
        blur_plane(s->tile, s->pull[c], &s->blur, s->pull[c]);
    calo_tile_rewind(s->tile, mark);
}

static void advance(solver *s, int c, float stride)
{
    const prior p = s->priors[c > 0];
    const calo_plane now = s->now[c], next = s->before[c], pull = s->pull[c];
    CALO_EACH_VECTOR (x, y, now) {
        const vf here = vf_at(now, x, y);
        vf force = vf_at(pull, x, y);
#pragma GCC unroll 8
        for (int k = 0; k < LINKS; k++) {
            const int dx = links[k].dx, dy = links[k].dy;
            force += vf_at(p.stiffness[k], x, y) * (vf_at(now, x + dx, y + dy) - here) +
                     vf_at(p.stiffness[k], x - dx, y - dy) * (vf_at(now, x - dx, y - dy) - here);
        }
        vf_put(next, x, y,
               here + momentum * (here - vf_at(next, x, y)) + stride * vf_at(p.step, x, y) * force);
    }
    s->before[c] = now;
    s->now[c] = next;
}

/* A frame's pixel is the mean of scale by scale samples, which has a variance of (scale^2 - 1) / 12
 * along each axis. The spline has 1 / 4 of its own, and three taps make up the rest. */
static calo_gaussian blur_beyond_spline(int scale, float lens)
{
    if (scale == 2)
        return calo_gaussian_of(2 * lens);
    const calo_gaussian soft = calo_gaussian_of((float)scale * hypotf(lens, sharpest_lens));
    const float side = (float)(scale * scale - 4) / 24, *w = soft.weight;
    calo_gaussian both = {soft.radius + 1};
    for (int i = 0; i <= both.radius; i++)
        both.weight[i] = (1 - 2 * side) * w[i] + side * (w[i > 0 ? i - 1 : 1] + w[i + 1]);
    return both;
}

static prior new_prior(const solver *s, const calo_burst *burst, int channel)
{
    prior made = {calo_burst_variance(s->tile, burst, channel, s->now[0]),
                  .step = grid_like(s->tile, s->density)};
    for (int k = 0; k < LINKS; k++)
        made.stiffness[k] = grid_like(s->tile, s->density);
    return made;
}

void calo_solve_equations(calo_tile *tile, const calo_burst *burst, const calo_equations *equations,
                          float blur, calo_plane solution[3])
{
    const int colours = equations->colours, priors = colours == 3 ? 2 : 1;
    solver s = {tile, equations, blur_beyond_spline(equations->scale, blur),
                grid_like(tile, equations->right[0])};
    for (int c = 0; c < colours; c++) {
        s.now[c] = grid_like(tile, s.density);
        s.before[c] = grid_like(tile, s.density);
        s.pull[c] = grid_like(tile, s.density);
    }
    start(&s);
    for (int i = 0; i < priors; i++)
        s.priors[i] = new_prior(&s, burst, i);
    for (int step = 0; step < ROUNDS * STEPS; step++) {
        for (int k = 0; k < LINKS && step % STEPS == 0; k++)
            set_springs(&s, k);
        for (int i = 0; i < priors && step % STEPS == 0; i++)
            choose_steps(&s, &s.priors[i]);
        find_pull(&s);
        for (int c = 0; c < colours; c++)
            advance(&s, c, step == 0 ? 0.5f : 1); /* the first has no momentum to check it */
    }
    for (int c = 0; c < colours; c++) {
        solution[c] = s.now[c];
        blur_plane(tile, solution[c], &spline_to_area, solution[c]);
    }
}
