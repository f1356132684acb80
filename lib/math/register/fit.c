/* A motion from matches of which many are wrong, or lie on things that move: random sample
 * consensus (Fischler and Bolles, 1981), reweighted least squares for each model, and then the
 * model whose robust cost and number of parameters are least together. */
#include <math.h>

#include "math/linear.h"
#include "math/quantile.h"
#include "math/register/parts.h"

enum {
    TRIALS = 64, /* with a quarter of the matches right, one pair in 16 is */
    FEWEST_AGREEING = 4,
    ROUNDS = 3, /* of reweighting */
};

/* In pixels of a match's own level: how far it may miss before the spread is known, and how far
 * even a perfect one may. */
static const double first_tolerance = 0.3, least_tolerance = 0.025;

/* In squared deviations: the most that one match can cost, and what a parameter must save. */
static const double outlier_cost = 6, parameter_cost = 8;

/* A match as two equations, each of unit variance: sharpness[k] . (map(from) - to) = 0. */
typedef struct constraint {
    calo_point from, to, sharpness[2];
    double votes;
} constraint;

typedef struct problem {
    calo_motion_evidence evidence;
    constraint *constraints;
    float *scratch; /* one for each match */
} problem;

/* Subjects stand in the middle of a picture and the background reaches its edges, so a match counts
 * for more the further out it lies. The mean is about 1. */
static double votes_at(const problem *p, calo_point at)
{
    const double out =
        fmax(fabs(2 * at.x / p->evidence.width - 1), fabs(2 * at.y / p->evidence.height - 1));
    return 0.3 + 1.5 * out * out;
}

/* `tolerance` is what the model may miss by beyond each match's own error: lens distortion and
 * parallax. It is in pixels of the finest level. */
static void weigh_matches(const problem *p, double tolerance)
{
    tolerance *= p->evidence.matches[0].scale;
    for (int i = 0; i < p->evidence.count; i++) {
        const calo_match *m = &p->evidence.matches[i];
        const double least = least_tolerance * m->scale;
        const double slack = tolerance * tolerance + least * least;
        const double u = 1 / sqrt(m->variance[0] + slack), v = 1 / sqrt(m->variance[1] + slack);
        p->constraints[i] =
            (constraint){m->from,
                         m->to,
                         {{u * m->axis.x, u * m->axis.y}, {-v * m->axis.y, v * m->axis.x}},
                         votes_at(p, m->from)};
    }
}

static double dot(calo_point a, calo_point b)
{
    return a.x * b.x + a.y * b.y;
}

static calo_point miss_of(const constraint *c, const calo_homography *map)
{
    const calo_point at = calo_homography_apply(map, c->from);
    return (calo_point){at.x - c->to.x, at.y - c->to.y};
}

/* The loss of Geman and McClure, from the other side: 1 for a match that is met, falling to 0. */
static double agreement(const constraint *c, const calo_homography *map)
{
    const calo_point miss = miss_of(c, map);
    const double u = dot(c->sharpness[0], miss), v = dot(c->sharpness[1], miss);
    return outlier_cost / (outlier_cost + u * u + v * v);
}

static double support(const problem *p, const calo_homography *map)
{
    double total = 0;
    for (int i = 0; i < p->evidence.count; i++)
        total += p->constraints[i].votes * agreement(&p->constraints[i], map);
    return total;
}

/* The best of `guess` and its corrections by a similarity through two matches. */
static calo_homography consensus(const problem *p, const calo_homography *guess)
{
    calo_homography best = *guess;
    double most = support(p, guess);
    uint32_t state = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        calo_point from[2], to[2];
        for (int k = 0; k < 2; k++) {
            state = state * 1664525 + 1013904223;
            const constraint *c = &p->constraints[(uint64_t)state * p->evidence.count >> 32];
            from[k] = calo_homography_apply(guess, c->from);
            to[k] = c->to;
        }
        calo_homography map;
        if (!calo_homography_from_two(from, to, &map))
            continue;
        map = calo_homography_compose(guess, &map);
        const double votes = support(p, &map);
        if (votes > most) {
            most = votes;
            best = map;
        }
    }
    return best;
}

/* Whether a fair part of the scene stands still against `map`. In a hand-held frame nothing does,
 * so the camera is on a tripod and `map` follows a subject, however large. */
static bool background_is_still(const problem *p, const calo_homography *map)
{
    const calo_homography still = calo_homography_identity();
    const double clear_lead = 0.6, fair_part = 1.0 / 3;
    double staying = 0, going = 0;
    for (int i = 0; i < p->evidence.count; i++) {
        if (isinf(p->evidence.matches[i].variance[1]))
            continue; /* a straight edge, such as a black border */
        const double lead =
            agreement(&p->constraints[i], &still) - agreement(&p->constraints[i], map);
        staying += lead > clear_lead ? p->constraints[i].votes : 0;
        going += lead < -clear_lead ? p->constraints[i].votes : 0;
    }
    return staying >= FEWEST_AGREEING && staying >= fair_part * going;
}

/* Adds the equation sharpness . (map(from) - to) = 0, in coordinates that span -1 to 1. The
 * unknowns are the map's departures from the identity, ordered so that each motion takes the first
 * few: shift, scale and turn, stretch and shear, perspective. */
static void add_equation(calo_least_squares *system, calo_point from, calo_point to,
                         calo_point sharpness, double weight)
{
    const double u = sharpness.x, v = sharpness.y, x = from.x, y = from.y, w = dot(sharpness, to);
    const double row[] = {u,      v,     u * x + v * y, v * x - u * y, u * x - v * y, v * x + u * y,
                          -w * x, -w * y};
    calo_least_squares_add(system, row, w - dot(sharpness, from), weight);
}

/* Holds whatever the matches leave open near zero, as loosely as a hand moves between frames. A
 * camera that has `moved` little cannot have bent the picture much. */
static void add_prior(calo_least_squares *system, double moved)
{
    const double bend = 0.001 + 0.3 * moved;
    const double usual[8] = {0.1, 0.1, 0.02, 0.03, bend, bend, bend, bend};
    for (int k = 0; k < calo_mini(system->unknowns, CALO_COUNT(usual)); k++)
        system->normal[k][k] += 1 / (usual[k] * usual[k]);
}

/* One round of reweighted least squares from `map`. */
static calo_homography refit(const problem *p, const calo_homography *map, calo_motion motion)
{
    const double unit = calo_maxi(p->evidence.width, p->evidence.height) / 2.0;
    const calo_point middle = {(p->evidence.width - 1) / 2.0, (p->evidence.height - 1) / 2.0};
    const calo_homography outward = calo_homography_scale_shift(unit, middle.x, middle.y);
    const calo_homography inward =
        calo_homography_scale_shift(1 / unit, -middle.x / unit, -middle.y / unit);

    calo_least_squares system = {2 * (int)motion};
    for (int i = 0; i < p->evidence.count; i++) {
        const constraint *c = &p->constraints[i];
        const double root = agreement(c, map) * unit, weight = root * root;
        const calo_point from = calo_homography_apply(&inward, c->from);
        const calo_point to = calo_homography_apply(&inward, c->to);
        for (int k = 0; k < 2; k++)
            add_equation(&system, from, to, c->sharpness[k], weight);
    }
    const calo_homography still = calo_homography_identity();
    add_prior(&system,
              calo_homography_distance(map, &still, p->evidence.width, p->evidence.height) / unit);

    double d[8] = {0};
    if (!calo_least_squares_solve(&system, d))
        return *map;
    const calo_homography fitted = {{{1 + d[2] + d[4], d[5] - d[3], d[0]},
                                     {d[5] + d[3], 1 + d[2] - d[4], d[1]},
                                     {d[6], d[7], 1}}};
    const calo_homography half = calo_homography_compose(&inward, &fitted);
    return calo_homography_compose(&half, &outward);
}

/* The tolerance that the finest agreeing matches call for: the median of what each misses by beyond
 * its own error, as a standard deviation. */
static double spread(const problem *p, const calo_homography *map)
{
    const calo_match *matches = p->evidence.matches;
    const double median_square = 0.455; /* of a standard normal variable */
    const double agreeing = 0.3;        /* within about four deviations */
    int count = 0;
    for (int i = 0; i < p->evidence.count && matches[i].scale == matches[0].scale; i++)
        if (agreement(&p->constraints[i], map) > agreeing) {
            const double miss = dot(matches[i].axis, miss_of(&p->constraints[i], map));
            p->scratch[count++] = (float)(miss * miss / median_square - matches[i].variance[0]);
        }
    if (count < FEWEST_AGREEING)
        return first_tolerance;
    const float median = calo_select_quantile(p->scratch, count, 0.5f);
    return sqrtf(calo_maxf(median, 0)) / matches[0].scale;
}

calo_homography calo_settle(const calo_homography *map, int width, int height)
{
    const double least_motion = 0.06; /* pixels; less is not worth the softening of resampling */
    const calo_point corner = calo_homography_apply(map, (calo_point){0});
    const calo_homography whole = calo_homography_scale_shift(1, round(corner.x), round(corner.y));
    return calo_homography_distance(map, &whole, width, height) < least_motion ? whole : *map;
}

static void choose_motion(const problem *p, calo_homography map, calo_motion most,
                          calo_registration *found)
{
    const calo_homography still = calo_homography_identity();
    double least = INFINITY;
    for (int motion = most; motion >= CALO_STILL; motion--) {
        for (int round = 0; round < 2; round++)
            map = motion == CALO_STILL ? still : refit(p, &map, motion);
        const double cost = 2 * motion * parameter_cost - outlier_cost * support(p, &map);
        if (cost <= least) {
            least = cost;
            found->map = map;
            found->motion = motion;
        }
    }
    found->map = calo_settle(&found->map, p->evidence.width, p->evidence.height);
    if (calo_homography_is_identity(&found->map))
        found->motion = CALO_STILL;
}

calo_status calo_fit_motion(calo_context *ctx, calo_motion_evidence evidence, calo_motion most,
                            calo_registration *found)
{
    if (evidence.count < FEWEST_AGREEING)
        return CALO_OK;
    CALO_SCOPED constraint *constraints = calo_alloc(ctx, evidence.count, sizeof *constraints);
    CALO_SCOPED float *scratch = calo_alloc(ctx, evidence.count, sizeof *scratch);
    if (!constraints || !scratch)
        return CALO_SYSTEM_FAILURE;
    const problem p = {evidence, constraints, scratch};

    weigh_matches(&p, first_tolerance);
    calo_homography map = consensus(&p, &found->map);
    for (int round = 0; round < ROUNDS; round++)
        map = refit(&p, &map, round == 0 ? CALO_SIMILARITY : CALO_PERSPECTIVE);
    if (background_is_still(&p, &map))
        map = calo_homography_identity();
    if (support(&p, &map) < FEWEST_AGREEING)
        return CALO_OK;
    for (int round = 0; round < ROUNDS; round++) {
        weigh_matches(&p, spread(&p, &map));
        map = refit(&p, &map, CALO_PERSPECTIVE);
    }
    choose_motion(&p, map, most, found);
    return CALO_OK;
}
