/* The scene's verticals meet at a vanishing point, which is the direction of "up" as the camera saw
 * it, and so gives both its pitch and its roll. Pairs of long segments propose the point, all vote
 * by length, and least squares refines the winner. The vanishing points of level lines lie at right
 * angles to it, which gives the focal length. A picture without verticals may still have a horizon.
 */
#include "ops/geometry/upright.h"

#include <math.h>

#include "core/numeric.h"
#include "math/linear.h"
#include "ops/geometry/segments.h"

enum {
    MAX_LINES = 1500, /* the longest; shorter ones have little to say */
    PROPOSERS = 60,
    REFINEMENTS = 8,
    FOCAL_STEPS = 24, /* each way from the guess */
};

/* The figures below were tuned on the CID22 and CLIC photographs. */

/* How far a true line may miss its vanishing point: by the builder's and the lens's error, and by a
 * distance at its ends in pixels of the copy that it was found in. */
static const double angle_tolerance = 0.6 * CALO_DEGREE, end_tolerance = 0.8;

/* Beyond these the slant is the photographer's intent, or the lines are not verticals. */
static const double most_pitch = 35 * CALO_DEGREE, most_roll = 20 * CALO_DEGREE;
static const double most_horizon_roll = 10 * CALO_DEGREE;
static const double most_widening = 2; /* of any corner against the centre */

/* A line within this of a direction competes for it, whether it agrees or not. */
static const double rival_angle = 20 * CALO_DEGREE;

/* Verticals convince by their length in picture diagonals, less the share of their rivals that
 * would agree by chance; and by how widely they stand, as a standard deviation in picture widths.
 */
static const double least_length = 0.42, chance_share = 0.3, least_spread = 0.1;

/* In picture widths: the length of a horizon, and of a line that counts against it, as waves do
 * not. Such lines may add up to a share of the horizon's length. */
static const double least_horizon = 0.5, least_dissenter = 0.08, most_dissent = 0.8;

/* A hand seldom leans further than this, but a path or a wing often does. So a steeper line is a
 * horizon only if it crosses nearly all of the picture's width. These two are not tuned. */
static const double usual_roll = 5 * CALO_DEGREE, least_steep_horizon = 0.9;

/* A focal length replaces the guess if level lines agree so much better with it. */
static const double focal_step = 1.04, focal_advantage = 1.25;

typedef struct direction {
    double x, y, z; /* right, down, and along the lens's axis */
} direction;

static direction cross(direction a, direction b)
{
    return (direction){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The segments, with the lens's axis as their origin. */
typedef struct evidence {
    const calo_segment *lines;
    int count;
    double grain, width, diagonal, focal;
    calo_point corner; /* the furthest that the picture reaches along each axis */
} evidence;

/* At right angles to every direction that the line could have in the scene. */
static direction normal_of(const calo_segment *line, double focal)
{
    return cross((direction){line->middle.x, line->middle.y, focal},
                 (direction){line->direction.x, line->direction.y, 0});
}

/* In the picture, from a line's middle towards the vanishing point of a direction. */
static calo_point way_to(const calo_segment *line, direction to, double focal)
{
    return (calo_point){focal * to.x - line->middle.x * to.z, focal * to.y - line->middle.y * to.z};
}

/* The sine of the angle by which a line misses that point. */
static double miss(const calo_segment *line, direction to, double focal)
{
    const calo_point way = way_to(line, to, focal);
    return fabs(way.x * line->direction.y - way.y * line->direction.x) /
           sqrt(way.x * way.x + way.y * way.y + 1e-300);
}

static double tolerance_of(const evidence *e, const calo_segment *line)
{
    return angle_tolerance + end_tolerance * e->grain / line->length;
}

/* From 1 for a line that points exactly that way, down to 0. */
static double agreement(const evidence *e, const calo_segment *line, direction to)
{
    const double off = miss(line, to, e->focal) / tolerance_of(e, line);
    return off < 1 ? 1 - off * off : 0;
}

static double support_for(const evidence *e, direction to)
{
    double support = 0;
    for (int i = 0; i < e->count; i++)
        support += e->lines[i].length * agreement(e, &e->lines[i], to);
    return support;
}

static double rivals_for(const evidence *e, direction to)
{
    double length = 0;
    for (int i = 0; i < e->count; i++)
        length += miss(&e->lines[i], to, e->focal) < rival_angle ? e->lines[i].length : 0;
    return length;
}

/* The verticals. "Up" is kept with y = -1. */

static double pitch_of(direction up)
{
    return atan(up.z / hypot(up.x, up.y));
}

static bool is_plausible(const evidence *e, direction up)
{
    const double reach = (fabs(up.x) * e->corner.x + e->corner.y) / (1 + up.x * up.x) / e->focal;
    return fabs(atan(up.x)) <= most_roll && fabs(pitch_of(up)) <= most_pitch &&
           1 - reach * fabs(up.z) >= 1 / most_widening;
}

static direction elect_up(const evidence *e)
{
    direction normals[PROPOSERS], best = {0, -1, 0};
    int count = 0;
    for (int i = 0; i < e->count && count < PROPOSERS; i++)
        if (fabs(e->lines[i].direction.y) > M_SQRT1_2)
            normals[count++] = normal_of(&e->lines[i], e->focal);
    double most = support_for(e, best);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            const direction both = cross(normals[i], normals[j]);
            const direction up = {-both.x / both.y, -1, -both.z / both.y};
            const double support = is_plausible(e, up) ? support_for(e, up) : 0;
            if (support > most) {
                most = support;
                best = up;
            }
        }
    return best;
}

/* Each line that agrees asks for its miss to be zero. */
static direction refine_up(const evidence *e, direction up)
{
    for (int round = 0; round < REFINEMENTS; round++) {
        calo_least_squares system = {2};
        for (int i = 0; i < e->count; i++) {
            const calo_segment *line = &e->lines[i];
            const direction normal = normal_of(line, e->focal);
            const calo_point way = way_to(line, up, e->focal);
            const double weight = agreement(e, line, up) * line->length /
                                  pow(tolerance_of(e, line) * hypot(way.x, way.y), 2);
            if (weight > 0)
                calo_least_squares_add(&system, (double[]){normal.x, normal.z}, normal.y, weight);
        }
        double solution[2];
        if (!calo_least_squares_solve(&system, solution))
            break;
        up = (direction){solution[0], -1, solution[1]};
    }
    return up;
}

static bool verticals_convince(const evidence *e, direction up)
{
    double support = 0, sum = 0, squares = 0;
    for (int i = 0; i < e->count; i++) {
        const calo_segment *line = &e->lines[i];
        const double weight = line->length * agreement(e, line, up);
        /* Where it crosses the level of the lens's axis, so that one long pole has no spread. */
        const double x =
            weight > 0 ? line->middle.x - line->middle.y * line->direction.x / line->direction.y
                       : 0;
        support += weight;
        sum += weight * x;
        squares += weight * x * x;
    }
    const double spread = sqrt(squares / support - pow(sum / support, 2));
    return is_plausible(e, up) && spread >= least_spread * e->width &&
           support - chance_share * rivals_for(e, up) >= least_length * e->diagonal;
}

/* The focal length. */

/* The support for the best two level directions at right angles, as of a building's walls. */
static double support_for_walls(const evidence *e, direction up)
{
    double most = 0;
    for (int i = 0, tried = 0; i < e->count && tried < PROPOSERS / 4; i++) {
        if (miss(&e->lines[i], up, e->focal) < rival_angle)
            continue;
        const direction wall = cross(normal_of(&e->lines[i], e->focal), up);
        most = fmax(most, support_for(e, wall) + support_for(e, cross(wall, up)));
        tried++;
    }
    return most;
}

/* The same vanishing point, through a lens of another length. */
static void refocus(evidence *e, direction *up, double focal)
{
    up->z *= focal / e->focal;
    e->focal = focal;
}

static void refine_focal(evidence *e, direction *up)
{
    double best = e->focal;
    double most = fmax(focal_advantage * support_for_walls(e, *up), e->diagonal);
    for (int step = -FOCAL_STEPS; step <= FOCAL_STEPS; step++) {
        evidence trial = *e;
        direction trial_up = *up;
        refocus(&trial, &trial_up, e->focal * pow(focal_step, step));
        const double support =
            is_plausible(&trial, trial_up) ? support_for_walls(&trial, trial_up) : 0;
        if (support > most) {
            most = support;
            best = trial.focal;
        }
    }
    refocus(e, up, best);
}

/* The horizon. */

/* The length of all that lies along one segment's line, and the slope of the line through it. */
static double follow_horizon(const evidence *e, const calo_segment *seed, double *slope)
{
    const direction along = {seed->direction.x, seed->direction.y, 0};
    calo_least_squares system = {2};
    double length = 0, solution[2];
    for (int i = 0; i < e->count; i++) {
        const calo_segment *line = &e->lines[i];
        const calo_point apart = {line->middle.x - seed->middle.x, line->middle.y - seed->middle.y};
        const double reach = 2 * e->grain + fabs(apart.x) * end_tolerance * e->grain / seed->length;
        if (agreement(e, line, along) == 0 || fabs(apart.x * along.y - apart.y * along.x) > reach)
            continue;
        length += line->length;
        for (int end = -1; end <= 1; end += 2) {
            const double half = end * line->length / 2;
            calo_least_squares_add(&system, (double[]){apart.x + half * line->direction.x, 1},
                                   apart.y + half * line->direction.y, line->length);
        }
    }
    if (!calo_least_squares_solve(&system, solution))
        return 0;
    *slope = solution[0];
    return length;
}

static bool find_horizon(const evidence *e, double *roll)
{
    double longest = 0, slope = 0;
    for (int i = 0; i < calo_mini(e->count, PROPOSERS); i++) {
        if (fabs(e->lines[i].direction.y) > sin(most_horizon_roll))
            continue;
        double its_slope = 0;
        const double length = follow_horizon(e, &e->lines[i], &its_slope);
        if (length > longest) {
            longest = length;
            slope = its_slope;
        }
    }
    const direction along = {1, slope, 0};
    *roll = -atan(slope);
    double dissent = 0;
    for (int i = 0; i < e->count && e->lines[i].length >= least_dissenter * e->width; i++)
        if (miss(&e->lines[i], along, e->focal) < rival_angle && !agreement(e, &e->lines[i], along))
            dissent += e->lines[i].length;
    const double least = fabs(*roll) > usual_roll ? least_steep_horizon : least_horizon;
    return longest >= least * e->width && dissent <= most_dissent * longest;
}

calo_status calo_estimate_pose(calo_context *ctx, const calo_image *image, bool guess,
                               calo_camera_pose *pose, bool *found)
{
    CALO_SCOPED calo_segments segments = {0};
    CALO_TRY(CALO_DISPATCH(calo_find_segments)(ctx, image, &segments));
    for (int i = 0; i < segments.count; i++) {
        segments.list[i].middle.x -= pose->centre.x;
        segments.list[i].middle.y -= pose->centre.y;
    }
    evidence e = {
        .lines = segments.list,
        .count = calo_mini(segments.count, MAX_LINES),
        .grain = segments.grain,
        .width = image->width,
        .diagonal = hypot(image->width, image->height),
        .focal = pose->focal,
        .corner = {fmax(pose->centre.x, image->width - pose->centre.x),
                   fmax(pose->centre.y, image->height - pose->centre.y)},
    };
    direction up = refine_up(&e, elect_up(&e));
    double roll;
    *found = true;
    if (verticals_convince(&e, up)) {
        if (guess)
            refine_focal(&e, &up);
        *pose = (calo_camera_pose){pose->centre, e.focal, pitch_of(up), -atan(up.x)};
    } else if (find_horizon(&e, &roll)) {
        *pose = (calo_camera_pose){pose->centre, e.focal, 0, roll};
    } else {
        *found = false;
    }
    return CALO_OK;
}
