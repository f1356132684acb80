/* Debevec and Malik, "Recovering high dynamic range radiance maps from photographs", 1997: the
 * smooth curve g, from values to stops, for which g(bright) - g(dark) is each match's gap.
 *
 * Departures. The colours share one curve, as separate ones tint the highlights. Its knots and its
 * smoothness are in a coordinate along which real cameras' curves are nearly straight; even gaps
 * cannot see a ripple of their own period, so smoothness alone must rule that out. And the fit is
 * repeated with less weight on the matches that it misses. */
#include <math.h>
#include <string.h>

#include "math/linear.h"
#include "ops/hdr/bracket/matches.h"

enum {
    KNOTS = 48,
    ROUNDS = 6,
};

/* The weight on second differences. Simulated cameras, from linear to filmic, are recovered to
 * their noise with anything from a thousandth of this up. Fogged film, shot four stops apart or
 * more, needs all of it. */
static const double bending_cost = 1e4;

static const double firmly = 1e9;

/* A logit whose top lies a little past white. */
static double straightened(double value)
{
    return log(value / (1.25 - value));
}

/* Between two knots. Values below the first row of a response are not fitted. */
typedef struct place {
    int knot;
    double part;
} place;

static place locate(double value)
{
    const double first = straightened(1.0 / 255), last = straightened(1);
    double position =
        (straightened(fmin(fmax(value, 1.0 / 255), 1)) - first) / (last - first) * (KNOTS - 1);
    int knot = calo_mini((int)position, KNOTS - 2);
    return (place){knot, position - knot};
}

static double stops_at(const double *knots, double value)
{
    place p = locate(value);
    return knots[p.knot] + p.part * (knots[p.knot + 1] - knots[p.knot]);
}

/* Normal equations for the knots, and after them the gaps. */
typedef struct normal_equations {
    double *matrix, *right;
    int size;
} normal_equations;

typedef struct term {
    int unknown;
    double factor;
} term;

static void require(normal_equations *system, const term *terms, int count, double value,
                    double weight)
{
    for (const term *a = terms; a < terms + count; a++) {
        system->right[a->unknown] += weight * a->factor * value;
        for (const term *b = terms; b < terms + count; b++)
            system->matrix[a->unknown * system->size + b->unknown] +=
                weight * a->factor * b->factor;
    }
}

static void require_smooth(normal_equations *system)
{
    for (int k = 0; k + 2 < KNOTS; k++)
        require(system, (term[]){{k, 1}, {k + 1, -2}, {k + 2, 1}}, 3, 0, bending_cost);
    require(system, (term[]){{KNOTS / 2, 1}}, 1, 0, 1);
}

static void require_gaps(normal_equations *system, const calo_matches *matches,
                         const calo_gaps *gaps, bool free_gaps)
{
    term all[CALO_MAX_NUMBERS];
    double sum = 0;
    for (int pair = 0; pair < matches->pairs; pair++) {
        all[pair] = (term){KNOTS + pair, 1};
        sum += gaps->stops[pair];
        require(system, &all[pair], 1, gaps->stops[pair],
                free_gaps && matches->linked[pair] ? 1 : firmly);
    }
    require(system, all, matches->pairs, sum, firmly);
}

/* `last` is the solution before, or NULL. */
static void require_matches(normal_equations *system, const calo_matches *matches,
                            const double *last)
{
    for (const calo_match *m = matches->match; m < matches->match + matches->count; m++) {
        double miss =
            last ? stops_at(last, m->bright) - stops_at(last, m->dark) - last[KNOTS + m->pair] : 0;
        place bright = locate(m->bright), dark = locate(m->dark);
        const term terms[] = {{bright.knot, 1 - bright.part},
                              {bright.knot + 1, bright.part},
                              {dark.knot, dark.part - 1},
                              {dark.knot + 1, -dark.part},
                              {KNOTS + m->pair, -1}};
        require(system, terms, CALO_COUNT(terms), 0, m->weight / (1 + m->weight * miss * miss / 4));
    }
}

static void tabulate(double *knots, calo_response *response)
{
    const double least_rise = 0.02;
    for (int k = KNOTS / 2 + 1; k < KNOTS; k++)
        knots[k] = fmax(knots[k], knots[k - 1] + least_rise);
    for (int k = KNOTS / 2 - 1; k >= 0; k--)
        knots[k] = fmin(knots[k], knots[k + 1] - least_rise);
    response->light[0] = 0;
    for (int row = 1; row < CALO_RESPONSE_ROWS; row++)
        response->light[row] =
            (float)exp2(stops_at(knots, row / (CALO_RESPONSE_ROWS - 1.0)) - knots[KNOTS - 1]);
}

calo_status calo_debevec(calo_context *ctx, const calo_matches *matches, calo_gaps *gaps,
                         bool free_gaps, calo_response *response)
{
    const int size = KNOTS + matches->pairs;
    CALO_SCOPED double *memory = calo_alloc(ctx, (size_t)size * (size + 1), sizeof(double));
    if (!memory)
        return CALO_SYSTEM_FAILURE;
    normal_equations system = {memory + size, memory, size};
    double solution[KNOTS + CALO_MAX_NUMBERS];
    for (int round = 0; round < ROUNDS; round++) {
        memset(memory, 0, sizeof(double) * size * (size + 1));
        require_smooth(&system);
        require_gaps(&system, matches, gaps, free_gaps);
        require_matches(&system, matches, round > 0 ? solution : NULL);
        if (!calo_solve(size, system.matrix, system.right))
            return CALO_OK; /* the frames say nothing, so the response stays as it was */
        memcpy(solution, system.right, sizeof(double) * size);
    }
    tabulate(solution, response);
    if (free_gaps)
        memcpy(gaps->stops, solution + KNOTS, sizeof(double) * matches->pairs);
    return CALO_OK;
}
