/* Levenberg-Marquardt over the intrinsics and every pose. A pose touches only its own view, so each
 * is eliminated there, and what is left is one small system in the intrinsics (the Schur
 * complement). A step's time is therefore linear in the number of views. */
#include <math.h>
#include <string.h>

#include "core/tiles.h"
#include "math/linear.h"
#include "ops/lens/calibrate/fit.h"

enum {
    POSE = 6, /* unknowns: a turn about the board's origin, then a shift */
    UNKNOWNS = POSE + CALO_INTRINSICS,
    MAX_STEPS = 200,
    CORNERS_PER_TILE = 2000, /* fewer are not worth waking a thread for at every step */
};

/* A step that gains less than this share of the cost is the last. */
static const double least_gain = 1e-5;

/* For derivatives by differences, which serve any model. They are taken in units of order 1. */
static const double nudge = 1e-7;

static double *intrinsic(calo_lens *lens, int index)
{
    calo_camera *c = &lens->camera;
    double *const camera[] = {&c->fx, &c->fy, &c->cx, &c->cy};
    return index < CALO_FIRST_COEFFICIENT ? camera[index]
                                          : &lens->distortion.k[index - CALO_FIRST_COEFFICIENT];
}

/* A corner on its way to the picture. */
typedef struct projection {
    double arm[3]; /* from the board's origin */
    double depth;
    calo_point ideal, distorted;
    calo_point miss; /* pixels, from there to where it was seen */
} projection;

static projection project(const calo_lens *lens, const calo_pose *pose, const calo_corner *corner)
{
    const double nearest = 1e-3; /* squares; what lies behind the camera is drawn at the rim */
    const calo_camera *c = &lens->camera;
    projection p;
    for (int i = 0; i < 3; i++)
        p.arm[i] = corner->x * pose->across[i] + corner->y * pose->down[i];
    p.depth = fmax(pose->origin[2] + p.arm[2], nearest);
    p.ideal = (calo_point){(pose->origin[0] + p.arm[0]) / p.depth,
                           (pose->origin[1] + p.arm[1]) / p.depth};
    p.distorted = calo_distort(&lens->distortion, p.ideal);
    p.miss = (calo_point){corner->at.x - c->fx * p.distorted.x - c->cx,
                          corner->at.y - c->fy * p.distorted.y - c->cy};
    return p;
}

double calo_corner_error(const calo_lens *lens, const calo_pose *pose, const calo_corner *corner)
{
    const calo_point miss = project(lens, pose, corner).miss;
    return sqrt(miss.x * miss.x + miss.y * miss.y);
}

/* In pixels for each unit, given where a nudge took the distorted point. */
static calo_point slope(const calo_camera *camera, calo_point from, calo_point to)
{
    return (calo_point){camera->fx * (to.x - from.x) / nudge, camera->fy * (to.y - from.y) / nudge};
}

/* How the corner's x, in rows[0], and its y move with each unknown. */
static void differentiate(const calo_camera_fit *fit, const projection *p, double rows[2][UNKNOWNS])
{
    const calo_camera *camera = &fit->lens.camera;
    calo_distortion lens = fit->lens.distortion;
    const calo_point at = p->ideal;
    const calo_point dx =
        slope(camera, p->distorted, calo_distort(&lens, (calo_point){at.x + nudge, at.y}));
    const calo_point dy =
        slope(camera, p->distorted, calo_distort(&lens, (calo_point){at.x, at.y + nudge}));
    for (int axis = 0; axis < 2; axis++) {
        double *row = rows[axis], *shift = row + POSE / 2;
        shift[0] = (axis ? dx.y : dx.x) / p->depth;
        shift[1] = (axis ? dy.y : dy.x) / p->depth;
        shift[2] = -shift[0] * at.x - shift[1] * at.y;
        calo_cross3(p->arm, shift, row);
        row[POSE + axis] = axis ? p->distorted.y : p->distorted.x;
        row[POSE + 2 + axis] = 1;
    }
    for (int i = CALO_FIRST_COEFFICIENT; i < CALO_INTRINSICS; i++) {
        if (fit->held & 1u << i)
            continue;
        const int k = i - CALO_FIRST_COEFFICIENT;
        lens.k[k] += nudge;
        const calo_point dk = slope(camera, p->distorted, calo_distort(&lens, at));
        lens.k[k] = fit->lens.distortion.k[k];
        rows[0][POSE + i] = dk.x;
        rows[1][POSE + i] = dk.y;
    }
}

/* A fit, with the normal equations of each view about it. */
typedef struct estimate {
    calo_camera_fit fit;
    calo_least_squares *systems;
    double tolerance, cost;
} estimate;

/* The cost is Cauchy's, which is the squared error while that is small. */
static double linearise_view(const estimate *e, const calo_sighting *view,
                             calo_least_squares *system)
{
    const double tolerance2 = e->tolerance * e->tolerance;
    double cost = 0;
    *system = (calo_least_squares){UNKNOWNS};
    for (int i = 0; i < view->board.count; i++) {
        const projection p = project(&e->fit.lens, &view->pose, &view->board.corners[i]);
        const double excess = (p.miss.x * p.miss.x + p.miss.y * p.miss.y) / tolerance2;
        double rows[2][UNKNOWNS] = {0};
        differentiate(&e->fit, &p, rows);
        calo_least_squares_add(system, rows[0], p.miss.x, 1 / (1 + excess));
        calo_least_squares_add(system, rows[1], p.miss.y, 1 / (1 + excess));
        cost += tolerance2 * log1p(excess);
    }
    return cost;
}

/* The job has a row for each view. */
static void linearise_tile(calo_tile *tile, const void *data)
{
    const estimate *e = data;
    for (int v = tile->area.y; v < tile->area.y + tile->area.height; v++)
        tile->sums[0] += linearise_view(e, &e->fit.views[v], &e->systems[v]);
}

static calo_status linearise(calo_context *ctx, estimate *e)
{
    const int views = calo_pieces(CORNERS_PER_TILE, e->fit.views->board.count);
    return calo_tiles(ctx, &(calo_job){1, e->fit.count, linearise_tile, e, 1, views, &e->cost, 1});
}

/* Gaussian elimination of the pose, in a damped copy of a view's equations. */
static void eliminate_pose(const calo_least_squares *view, double damping, calo_least_squares *s)
{
    *s = *view;
    for (int i = 0; i < UNKNOWNS; i++)
        s->normal[i][i] *= 1 + damping;
    for (int k = 0; k < POSE; k++)
        for (int i = k + 1; i < UNKNOWNS; i++) {
            const double factor = s->normal[i][k] / s->normal[k][k];
            for (int j = k + 1; j <= i; j++)
                s->normal[i][j] -= factor * s->normal[j][k];
            s->right[i] -= factor * s->right[k];
        }
}

/* The equations in the intrinsics alone. Leaves each view's in `eliminated`. */
static calo_least_squares reduce(const estimate *e, double damping, calo_least_squares *eliminated)
{
    calo_least_squares reduced = {CALO_INTRINSICS};
    for (int v = 0; v < e->fit.count; v++) {
        eliminate_pose(&e->systems[v], damping, &eliminated[v]);
        for (int i = 0; i < CALO_INTRINSICS; i++) {
            for (int j = 0; j <= i; j++)
                reduced.normal[i][j] += eliminated[v].normal[POSE + i][POSE + j];
            reduced.right[i] += eliminated[v].right[POSE + i];
        }
    }
    for (int i = 0; i < CALO_INTRINSICS; i++)
        if (e->fit.held & 1u << i)
            reduced.normal[i][i] = 1;
    return reduced;
}

/* `step` holds the intrinsics' part, and receives the pose's. */
static void move_pose(const calo_least_squares *eliminated, double step[UNKNOWNS], calo_pose *pose)
{
    for (int k = POSE - 1; k >= 0; k--) {
        step[k] = eliminated->right[k];
        for (int i = k + 1; i < UNKNOWNS; i++)
            step[k] -= eliminated->normal[i][k] * step[i];
        step[k] /= eliminated->normal[k][k];
    }
    double across[3], down[3];
    calo_cross3(step, pose->across, across);
    calo_cross3(step, pose->down, down);
    for (int i = 0; i < 3; i++) {
        pose->across[i] += across[i];
        pose->down[i] += down[i];
        pose->origin[i] += step[POSE / 2 + i];
    }
    calo_pose_square_up(pose);
}

/* Makes `next` the estimate one step on from `now`. False if the equations are singular. */
static bool take_step(const estimate *now, double damping, estimate *next)
{
    const calo_least_squares reduced = reduce(now, damping, next->systems);
    double step[UNKNOWNS];
    if (!calo_least_squares_solve(&reduced, step + POSE))
        return false;
    next->fit.lens = now->fit.lens;
    for (int i = 0; i < CALO_INTRINSICS; i++)
        *intrinsic(&next->fit.lens, i) += step[POSE + i];
    for (int v = 0; v < now->fit.count; v++) {
        next->fit.views[v] = now->fit.views[v];
        move_pose(&next->systems[v], step, &next->fit.views[v].pose);
    }
    return next->fit.lens.camera.fx >= 1 && next->fit.lens.camera.fy >= 1;
}

static calo_status descend(calo_context *ctx, estimate *now, estimate *next)
{
    const double hopeless = 1e6;
    double damping = 1e-5;
    CALO_TRY(linearise(ctx, now));
    for (int i = 0; i < MAX_STEPS && damping < hopeless; i++) {
        next->cost = INFINITY;
        if (take_step(now, damping, next))
            CALO_TRY(linearise(ctx, next));
        const double gain = 1 - next->cost / now->cost;
        if (gain > 0) {
            const estimate last = *now;
            *now = *next;
            *next = last;
        }
        if (fabs(gain) < least_gain)
            break;
        damping *= gain > 0 ? 0.1 : 10;
    }
    return CALO_OK;
}

/* From the diagonal of the inverse of the normal equations. Infinite where that is singular. */
static void find_deviations(const estimate *e, calo_least_squares *scratch, double *deviation)
{
    int freedom = -CALO_INTRINSICS;
    for (int v = 0; v < e->fit.count; v++)
        freedom += 2 * e->fit.views[v].board.count - POSE;
    calo_least_squares reduced = reduce(e, 0, scratch);
    for (int i = 0; i < CALO_INTRINSICS; i++) {
        double column[CALO_INTRINSICS];
        for (int j = 0; j < CALO_INTRINSICS; j++)
            reduced.right[j] = i == j;
        const bool known =
            calo_least_squares_solve(&reduced, column) && column[i] > 0 && freedom > 0;
        deviation[i] = known ? sqrt(column[i] * e->cost / freedom) : INFINITY;
    }
}

calo_status calo_fit_refine(calo_context *ctx, double tolerance, calo_camera_fit *fit)
{
    CALO_SCOPED calo_least_squares *systems = calo_alloc(ctx, fit->count, 2 * sizeof *systems);
    CALO_SCOPED calo_sighting *spare = calo_alloc(ctx, fit->count, sizeof *spare);
    if (!systems || !spare)
        return CALO_SYSTEM_FAILURE;
    estimate now = {*fit, systems, tolerance}, next = {*fit, systems + fit->count, tolerance};
    next.fit.views = spare;
    CALO_TRY(descend(ctx, &now, &next));
    fit->lens = now.fit.lens;
    memmove(fit->views, now.fit.views, fit->count * sizeof *fit->views);
    find_deviations(&now, next.systems, fit->deviation);
    return CALO_OK;
}
