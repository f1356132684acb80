/* A shadow's corners. The border is smooth, and cover is taken from the distance to it alone, so a
 * corner would be left as a dark speck and a notch as a light one.
 *
 * Wherever the border turns sharply, its two flanks are continued into a wedge whose tip may be cut
 * round, and that is blurred as a whole. The wedge is moved until its removal leaves the least
 * gradient, and replaces the border's own cover if it leaves less than that does. */
#include "math/shrink.h"
#include "ops/tone/shadow/border.h"

enum {
    CUTS = 8,   /* that are tried first */
    SWEEPS = 5, /* of the search, over all the unknowns */
    NODES = 4,  /* of a quadrature */
};

/* Tuned on polygons, stars and fingers laid over photographs. */
static const float least_bulge = 0.2f; /* of a corner beyond its chord, as a share of its arms */
static const float short_arm = 0.6f; /* of the usual one: a second try, where corners are crowded */
static const float reach = 1.5f;     /* of the redrawing, in arms, */
static const float fade_start = 0.55f; /* and the share of that which is the wedge's alone */
static const float flank_prior = 2, tip_prior = 0.3f; /* bits for each squared step */

typedef struct point {
    float x, y;
} point;

static point between(point from, point to)
{
    return (point){to.x - from.x, to.y - from.y};
}

static float dot(point a, point b)
{
    return a.x * b.x + a.y * b.y;
}

static point unit(point p)
{
    const float length = calo_maxf(hypotf(p.x, p.y), 1e-3f);
    return (point){p.x / length, p.y / length};
}

static point place_along(const calo_border *border, int index, int steps)
{
    const calo_station *station = &border->stations[calo_station_along(border, index, steps)];
    return (point){station->x, station->y};
}

/* How a wedge departs from what the border suggests. All are 0 at first, and 1 is a fair step. */
enum {
    SHIFT,            /* each flank outwards */
    TURN = SHIFT + 2, /* each flank */
    WIDEN = TURN + 2, /* the penumbra */
    CUT,              /* how much of the tip is kept */
    ROUND,            /* the curvature of that cut */
    UNKNOWNS
};

typedef struct corner {
    const calo_station *station; /* at its middle */
    float sign;                  /* 1 if the wedge is shadow, and -1 if it is light */
    point flank[2], normal[2];   /* a place on each, from the station, and the way into the wedge */
    point axis;                  /* out through the tip */
    float arm, tip; /* pixels that the border takes to turn, and on to where the flanks meet */
    float sigma;
    point centre; /* of the circle that is redrawn */
    float radius;
    float change[UNKNOWNS];
    float gain; /* bits, over the border's own cover */
} corner;

/* The stations each way over which the border rounds a corner off. */
static int arm_of(const calo_station *station)
{
    return 3 + (int)station->sigma;
}

/* Positive where the shadow juts out. */
static float bulge_at(const calo_border *border, int index, int arm)
{
    const point here = place_along(border, index, 0), before = place_along(border, index, -arm),
                after = place_along(border, index, arm);
    const point chord = unit(between(before, after));
    return dot(between(here, before), (point){-chord.y, chord.x}) / (2.f * (float)arm);
}

static bool is_corner(const calo_border *border, int index)
{
    const calo_chain chain = border->stations[index].chain;
    const int arm = arm_of(&border->stations[index]), at = index - chain.first;
    if (chain.closed ? chain.count < 6 * arm : at < 2 * arm || at + 2 * arm >= chain.count)
        return false;
    const float bulge = bulge_at(border, index, arm);
    if (fabsf(bulge) < least_bulge)
        return false;
    for (int k = -arm; k <= arm; k++)
        if (k && bulge_at(border, calo_station_along(border, index, k), arm) / bulge > 1)
            return false;
    return true;
}

static corner corner_at(const calo_border *border, int index, int arm)
{
    const calo_station *station = &border->stations[index];
    const point here = {station->x, station->y};
    corner found = {station, copysignf(1, bulge_at(border, index, arm)), .arm = 2.f * (float)arm};
    point toward[2];
    for (int side = 0; side < 2; side++) {
        const int steps = side ? arm : -arm, far = calo_station_along(border, index, 2 * steps);
        const point near = place_along(border, index, steps);
        const float way = side ? -found.sign : found.sign;
        toward[side] = unit(between(place_along(border, far, 0), near));
        found.flank[side] = between(here, near);
        found.normal[side] = (point){-way * toward[side].y, way * toward[side].x};
        found.sigma += border->stations[far].sigma / 2;
    }
    found.axis = unit((point){toward[0].x + toward[1].x, toward[0].y + toward[1].y});
    for (int side = 0; side < 2; side++)
        found.tip += dot(found.flank[side], found.normal[side]) /
                     calo_minf(dot(found.axis, found.normal[side]), -0.01f) / 2;
    found.tip = calo_clampf(found.tip, 0, calo_minf(2 * found.arm, CALO_BORDER_REACH / 2.f));
    found.centre =
        (point){here.x + found.axis.x * found.tip / 2, here.y + found.axis.y * found.tip / 2};
    found.radius = reach * found.arm + found.tip / 2;
    return found;
}

/* Distances are in sigmas, and places count from the corner's station. */
typedef struct wedge {
    point normal[2];
    float offset[2];
    point axis;
    float cut, curvature; /* of the parabola that ends the tip */
    float spread[NODES], skew[NODES], weight[NODES];
} wedge;

/* A blurred wedge is the normal distribution of two variables, the distances to its sides.
 * Sheppard's formula gives that as their product plus an integral over the angle between them. */
static void set_nodes(wedge *shape)
{
    static const float nodes[NODES] = {0.0694f, 0.33f, 0.67f, 0.9306f}; /* Gauss and Legendre's */
    static const float weights[NODES] = {0.1739f, 0.3261f, 0.3261f, 0.1739f};
    const float angle =
        asinf(calo_clampf(dot(shape->normal[0], shape->normal[1]), -0.999f, 0.999f));
    for (int i = 0; i < NODES; i++) {
        const float sine = sinf(angle * nodes[i]);
        shape->spread[i] = (float)M_LOG2E / (2 * (1 - sine * sine));
        shape->skew[i] = 2 * sine;
        shape->weight[i] = weights[i] * angle / (2 * (float)M_PI);
    }
}

static wedge wedge_of(const corner *at, const float *change)
{
    const float sigma = at->sigma * exp2f(0.25f * change[WIDEN]), step = 0.5f + 0.15f * at->sigma;
    wedge shape = {.axis = {at->axis.x / sigma, at->axis.y / sigma},
                   .cut = (at->tip + 2 * at->sigma) * (1 + change[CUT] / CUTS) / sigma,
                   .curvature = sigma / (2 * at->arm) * exp2f(change[ROUND])};
    for (int side = 0; side < 2; side++) {
        const point n = at->normal[side];
        const float turn = change[TURN + side] * step / at->arm;
        shape.normal[side] = unit((point){n.x - turn * n.y, n.y + turn * n.x});
    }
    set_nodes(&shape);
    for (int side = 0; side < 2; side++) {
        shape.normal[side] = (point){shape.normal[side].x / sigma, shape.normal[side].y / sigma};
        shape.offset[side] =
            change[SHIFT + side] * step / sigma - dot(at->flank[side], shape.normal[side]);
    }
    return shape;
}

/* The share of the blur that falls in the wedge; and how far inside its nearest side a place is. */
VF_INLINE vf wedge_share(const wedge *shape, vf x, float y, vf *inside)
{
    const vf h = x * shape->normal[0].x + (y * shape->normal[0].y + shape->offset[0]),
             k = x * shape->normal[1].x + (y * shape->normal[1].y + shape->offset[1]);
    vf share = vf_cover(h) * vf_cover(k);
    for (int i = 0; i < NODES; i++)
        share +=
            shape->weight[i] *
            vf_exp2(vf_at_least(shape->spread[i] * (shape->skew[i] * h * k - h * h - k * k), -40));
    const vf along = x * shape->axis.x + y * shape->axis.y,
             aside = x * shape->axis.y - y * shape->axis.x;
    const vf slope = 2 * shape->curvature * aside;
    const vf cap = (shape->cut - along - 0.5f * slope * aside) / vf_sqrt(1 + slope * slope);
    *inside = vf_min(vf_min(h, k), cap);
    return vf_clamp(share, 0, 1) * vf_cover(cap);
}

/* Some places of a row: their cover, and their distance into the shadow in sigmas. */
typedef struct shading {
    vf cover, edge;
} shading;

VF_INLINE shading redrawn(const corner *at, const wedge *shape, vf x, float y, shading old)
{
    vf inside;
    const vf share = wedge_share(shape, x - at->station->x, y - at->station->y, &inside);
    const vf dx = x - at->centre.x;
    const float dy = y - at->centre.y;
    const vf say = vf_smoothstep(vf_sqrt(dx * dx + dy * dy), at->radius, fade_start * at->radius);
    return (shading){vf_lerp(old.cover, 0.5f + at->sign * (share - 0.5f), say),
                     vf_lerp(old.edge, at->sign * inside, say)};
}

static calo_rect area_of(const corner *at, calo_plane plane)
{
    const calo_rect centre = {(int)at->centre.x, (int)at->centre.y, 2, 2};
    return calo_rect_clip(calo_rect_grow(centre, (int)at->radius), plane.width, plane.height);
}

/* A corner's surroundings, in cells of about half a sigma. */
typedef struct patch {
    calo_extent extent;
    calo_plane level, cover, alpha;
    calo_plane lit; /* the level without the shadow */
    float grain;    /* the usual size of its gradient */
} patch;

static calo_plane cells_of(calo_tile *tile, calo_plane plane, calo_extent extent)
{
    const calo_plane cells = calo_tile_plane(tile, calo_pieces(extent.area.width, extent.factor),
                                             calo_pieces(extent.area.height, extent.factor));
    calo_shrink_plane(tile, calo_plane_crop(plane, extent.area), extent.factor, cells);
    return cells;
}

/* With no `shape`, the shadow is as the border has it. */
static void lift_patch(const corner *at, const wedge *shape, const patch *near)
{
    const calo_rect area = near->extent.area;
    const float side = (float)near->extent.factor, middle = (side - 1) / 2;
    CALO_EACH_VECTOR (x, y, near->lit) {
        shading drawn = {vf_at(near->cover, x, y)};
        if (shape)
            drawn = redrawn(at, shape, (float)area.x + middle + side * (vf_iota() + (float)x),
                            (float)area.y + middle + side * (float)y, drawn);
        const vf lost = vf_stops_lost(drawn.cover, vf_splat(at->station->level_depth));
        vf_put(near->lit, x, y, vf_at(near->level, x, y) + lost);
    }
}

VF_INLINE vf gradient_at(calo_plane plane, int x, int y)
{
    const vf falling = vf_at(plane, x + 1, y + 1) - vf_at(plane, x, y),
             rising = vf_at(plane, x + 1, y) - vf_at(plane, x, y + 1);
    return vf_sqrt(0.5f * (falling * falling + rising * rising));
}

static patch patch_of(calo_tile *tile, const corner *at, const calo_shade_survey *survey,
                      calo_plane edge)
{
    const calo_extent extent = {area_of(at, edge), calo_maxi((int)(0.5f * at->sigma + 0.5f), 1)};
    patch near = {extent, cells_of(tile, survey->level, extent), cells_of(tile, edge, extent),
                  cells_of(tile, survey->alpha, extent)};
    CALO_EACH_VECTOR (x, y, near.cover)
        vf_put(near.cover, x, y, vf_cover(vf_at(near.cover, x, y)));
    near.lit = calo_tile_plane(tile, near.level.width, near.level.height);
    lift_patch(at, NULL, &near);
    const calo_rect squares = {0, 0, near.lit.width - 1, near.lit.height - 1};
    const int count = squares.width * squares.height;
    float *sizes = calo_tile_alloc(tile, count + CALO_MAX_LANES, sizeof *sizes);
    CALO_EACH_VECTOR (x, y, squares)
        vf_store(sizes + y * squares.width + x, gradient_at(near.lit, x, y));
    near.grain = calo_grain_of(sizes, count);
    return near;
}

/* In bits. With no `change`, of the border's own cover. */
static float misfit(const corner *at, const float *change, const patch *near)
{
    const wedge shape = change ? wedge_of(at, change) : (wedge){0};
    lift_patch(at, change ? &shape : NULL, near);
    const calo_rect squares = {0, 0, near->lit.width - 1, near->lit.height - 1};
    vf sum = {0};
    CALO_EACH_VECTOR (x, y, squares)
        sum += vf_keep(vf_first(squares.width - x) &
                           (vf_at(near->alpha, x, y) >= CALO_SHADE_SURVEY_CLEAR),
                       vf_misfit(gradient_at(near->lit, x, y) / near->grain));
    float bits = vf_sum(sum);
    for (int i = 0; change && i < UNKNOWNS; i++)
        bits += (i < CUT ? flank_prior : tip_prior) * change[i] * change[i];
    return bits;
}

/* Keeps a value of one unknown if it lessens the `least` misfit. */
static bool try_value(corner *at, int unknown, float value, const patch *near, float *least)
{
    const float before = at->change[unknown];
    at->change[unknown] = value;
    const float bits = misfit(at, at->change, near);
    if (bits < *least) {
        *least = bits;
        return true;
    }
    at->change[unknown] = before;
    return false;
}

/* A compass search, after a scan along the tip, where a hard shadow's misfit has many dips. */
static void fit_corner(corner *at, const patch *near)
{
    float least = INFINITY, steps[UNKNOWNS];
    for (int cut = 0; cut < CUTS; cut++)
        try_value(at, CUT, (float)-cut, near, &least);
    for (int i = 0; i < UNKNOWNS; i++)
        steps[i] = 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < UNKNOWNS; i++)
            if (!try_value(at, i, at->change[i] + steps[i], near, &least))
                steps[i] *= try_value(at, i, at->change[i] - steps[i], near, &least) ? -1 : 0.5f;
    at->gain = misfit(at, NULL, near) - least;
}

typedef struct cornering {
    const calo_border *border;
    calo_plane edge;
    corner *corners;
} cornering;

static void fit_tile(calo_tile *tile, const void *data)
{
    const cornering *job = data;
    corner *best = &job->corners[tile->index];
    const int index = (int)(best->station - job->border->stations), arm = arm_of(best->station);
    const int arms[] = {arm, (int)lroundf(short_arm * (float)arm)};
    for (int i = 0; i < CALO_COUNT(arms); i++) {
        corner at = corner_at(job->border, index, arms[i]);
        const patch near = patch_of(tile, &at, job->border->survey, job->edge);
        fit_corner(&at, &near);
        if (at.gain > best->gain)
            *best = at;
    }
}

static void redraw(const corner *at, calo_plane edge)
{
    const wedge shape = wedge_of(at, at->change);
    const calo_rect area = area_of(at, edge);
    const calo_plane part = calo_plane_crop(edge, area);
    CALO_EACH_VECTOR (x, y, part) {
        const vf old = vf_at(part, x, y);
        const shading drawn = redrawn(at, &shape, vf_iota() + (float)(area.x + x),
                                      (float)(area.y + y), (shading){vf_cover(old), old});
        /* Where cover is full or none, the edge runs on as a distance, so that it can be enlarged.
         */
        const vf fresh = drawn.edge + (vf_edge_of(drawn.cover) - vf_edge_of(vf_cover(drawn.edge)));
        vf_put(part, x, y, vf_select(vf_first(part.width - x), fresh, old));
    }
}

calo_status calo_redraw_corners(calo_context *ctx, const calo_border *border, calo_plane edge)
{
    CALO_SCOPED corner *corners = calo_alloc(ctx, border->count, sizeof *corners);
    if (!corners)
        return CALO_SYSTEM_FAILURE;
    int count = 0;
    for (int i = 0; i < border->count; i++)
        if (is_corner(border, i))
            corners[count++] = (corner){&border->stations[i]};
    if (count == 0)
        return CALO_OK;
    const cornering job = {border, edge, corners};
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, count, fit_tile, &job, .tile_height = 1}));
    for (int i = 0; i < count; i++)
        if (corners[i].gain > 0)
            redraw(&corners[i], edge);
    return CALO_OK;
}
