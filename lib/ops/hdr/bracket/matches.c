/* The papers take their equations from single pixels. Here each comes from all the pixels of one
 * brightness, as the mean of their middle half in the darker frame, which neither noise nor a
 * passer-by moves. */
#include "ops/hdr/bracket/matches.h"

#include <math.h>
#include <string.h>

enum {
    DARK_BINS = 256,
    SAMPLES = 40000,
};

/* A pixel counts for less where its neighbours differ by more than this, as its value then depends
 * on the registration. */
static const float roughness_scale = 0.04f;

/* What no number of pixels averages away: the camera's own processing, in stops, and its rounding
 * and flare, in stored values. */
static const float curve_error = 0.01f, value_error = 0.25f / 255;

/* Fog differs from frame to frame and across each, by up to this share of itself. All the matches
 * near black are then wrong together. Tuned on simulated film. */
static const float fog_error = 0.1f;

typedef struct cell {
    float weight, dark, bright; /* the last two are weighted sums */
} cell;

typedef cell comparagram[CALO_MATCHES_PER_PAIR][DARK_BINS];

/* Bins are even in the square root, which gives the shadows their share. */
static int bin_of(float share, int bins)
{
    return calo_mini((int)(sqrtf(share) * (float)bins), bins - 1);
}

static void add_pixel(const calo_bracket *bracket, const calo_exposure *pair, int x, int y,
                      comparagram table)
{
    const calo_levels *levels = &bracket->response.levels;
    const calo_plane guide = pair[1].preview[bracket->colours / 2];
    float weight = calo_row(pair[0].cover, y)[x] * calo_row(pair[1].cover, y)[x];
    /* Once one colour clips, a camera's processing bends the others. */
    for (int c = 0; c < bracket->colours; c++)
        if (calo_row(pair[1].preview[c], y)[x] > CALO_FADE_END * levels->white)
            weight = 0;
    if (weight < 0.99f)
        return;
    float here = calo_row(guide, y)[x];
    float across = here - calo_row(guide, y)[calo_mirror(x + 1, guide.width)];
    float down = here - calo_row(guide, calo_mirror(y + 1, guide.height))[x];
    float scale = roughness_scale * levels->white;
    weight /= 1 + (across * across + down * down) / (scale * scale);

    for (int c = 0; c < bracket->colours; c++) {
        float black = levels->black[c], range = 1 - black;
        float dark = calo_maxf(calo_row(pair[0].preview[c], y)[x] - black, 0) / range;
        float bright = calo_maxf(calo_row(pair[1].preview[c], y)[x] - black, 0) / range;
        cell *at = &table[bin_of(bright / levels->white, CALO_MATCHES_PER_PAIR)]
                         [bin_of(calo_minf(dark / levels->white, 1), DARK_BINS)];
        *at = (cell){at->weight + weight, at->dark + weight * dark, at->bright + weight * bright};
    }
}

/* A scan's border or a date stamp does not brighten with the rest. It is so plain that its one
 * match would outweigh all the faint ones between distant frames. */
static void drop_overlays(comparagram table, float white)
{
    const float visible = white * 8 / 255;
    float lead = 0; /* of the pixels that more than double, over the others */
    for (int row = 0; row < CALO_MATCHES_PER_PAIR; row++)
        for (const cell *c = table[row]; c < table[row] + DARK_BINS; c++)
            if (c->bright > visible * c->weight)
                lead += c->bright > 2 * c->dark ? c->weight : -c->weight;
    for (int row = 0; lead > 0 && row < CALO_MATCHES_PER_PAIR; row++)
        for (cell *c = table[row]; c < table[row] + DARK_BINS; c++)
            if (c->dark > visible * c->weight && c->bright < 1.1f * c->dark)
                *c = (cell){0};
}

/* The match for one row of the table; its weight is 0 if it says too little. */
static calo_match middle_half(const cell *row, const calo_levels *levels)
{
    const float white = levels->white;
    float total = 0, passed = 0, square = 0;
    for (int bin = 0; bin < DARK_BINS; bin++)
        total += row[bin].weight;
    cell sum = {0};
    for (int bin = 0; bin < DARK_BINS; passed += row[bin++].weight) {
        float inside =
            calo_minf(passed + row[bin].weight, 0.75f * total) - calo_maxf(passed, 0.25f * total);
        if (inside <= 0)
            continue;
        float dark = row[bin].dark / row[bin].weight;
        sum.weight += inside;
        sum.dark += inside * dark;
        sum.bright += inside * row[bin].bright / row[bin].weight;
        square += inside * dark * dark;
    }
    calo_match match = {.dark = sum.dark / sum.weight, .bright = sum.bright / sum.weight};
    if (!(calo_minf(match.dark, match.bright) >= white / 255))
        return (calo_match){0};
    /* The middle half has a seventh of the whole's variance; a stop is about a third of a value. */
    float spread = 7 * calo_maxf(square / sum.weight - match.dark * match.dark, 0);
    float offset = value_error * white + fog_error * levels->black[0];
    float noise = (spread + 1e-5f * white * white) / total + offset * offset;
    match.weight = 1 / (curve_error * curve_error + 9 * noise / (match.dark * match.dark));
    return match;
}

/* Frames so far apart that the darker has barely left black where the brighter is well lit. A
 * response drawn through the darker's few values would be a guess. */
static bool too_distant(const calo_match *matches, const calo_exposure *darker, float white)
{
    float dark = 0, bright = 0;
    for (int row = 0; row < CALO_MATCHES_PER_PAIR; row++) {
        dark = calo_maxf(dark, matches[row].dark);
        bright = calo_maxf(bright, matches[row].bright);
    }
    return dark < calo_faint_value(darker) / 2 * white && bright > 12 * dark;
}

typedef struct matching {
    const calo_bracket *bracket;
    calo_match *matches; /* CALO_MATCHES_PER_PAIR for each pair */
} matching;

static calo_status match_pair(calo_context *ctx, int pair, void *data)
{
    const matching *job = data;
    const calo_exposure *frames = &job->bracket->frame[pair];
    CALO_SCOPED comparagram *table = calo_alloc_zeroed(ctx, 1, sizeof *table);
    if (!table)
        return CALO_SYSTEM_FAILURE;
    const int width = frames->cover.width, height = frames->cover.height;
    const int step = calo_maxi(1, (int)sqrt((double)width * height / SAMPLES));
    for (int y = 0; y < height; y += step)
        for (int x = y / step % step; x < width; x += step)
            add_pixel(job->bracket, frames, x, y, *table);
    const float white = job->bracket->response.levels.white;
    drop_overlays(*table, white);
    calo_match *matches = &job->matches[pair * CALO_MATCHES_PER_PAIR];
    for (int row = 0; row < CALO_MATCHES_PER_PAIR; row++) {
        matches[row] = middle_half((*table)[row], &job->bracket->response.levels);
        matches[row].pair = pair;
    }
    if (too_distant(matches, frames, white))
        memset(matches, 0, CALO_MATCHES_PER_PAIR * sizeof *matches);
    return CALO_OK;
}

calo_status calo_find_matches(calo_context *ctx, const calo_bracket *bracket,
                              calo_matches **matches)
{
    const int pairs = bracket->count - 1, room = pairs * CALO_MATCHES_PER_PAIR;
    CALO_SCOPED calo_matches *found =
        calo_alloc_zeroed(ctx, 1, sizeof *found + room * sizeof(calo_match));
    if (!found)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(calo_tasks(ctx, pairs, match_pair, &(matching){bracket, found->match}));
    found->pairs = pairs;
    for (int i = 0; i < room; i++)
        if (found->match[i].weight > 0) {
            found->linked[found->match[i].pair] = true;
            found->match[found->count++] = found->match[i];
        }
    *matches = CALO_TAKE(found);
    return CALO_OK;
}

static double implied_gap(const calo_match *match, const calo_response *response)
{
    return log2((calo_response_at(response, match->bright) + 1e-12) /
                (calo_response_at(response, match->dark) + 1e-12));
}

/* The weighted median of what one pair's matches imply. */
static double median_gap(const calo_match *first, int count, const calo_response *response)
{
    double gaps[CALO_MATCHES_PER_PAIR], median = 0, least = INFINITY;
    for (int i = 0; i < count; i++)
        gaps[i] = implied_gap(&first[i], response);
    for (int i = 0; i < count; i++) {
        double distance = 0;
        for (int j = 0; j < count; j++)
            distance += first[j].weight * fabs(gaps[j] - gaps[i]);
        if (distance < least) {
            least = distance;
            median = gaps[i];
        }
    }
    return median;
}

calo_gaps calo_measure_gaps(const calo_matches *matches, const calo_response *response)
{
    calo_gaps gaps = {0};
    for (int first = 0, end = 0; first < matches->count; first = end) {
        int pair = matches->match[first].pair;
        while (end < matches->count && matches->match[end].pair == pair)
            end++;
        gaps.stops[pair] = median_gap(&matches->match[first], end - first, response);
    }
    return gaps;
}

double calo_misfit(const calo_matches *matches, const calo_response *response,
                   const calo_gaps *gaps)
{
    double sum = 0;
    for (const calo_match *m = matches->match; m < matches->match + matches->count; m++)
        sum += fabs(implied_gap(m, response) - gaps->stops[m->pair]) * sqrtf(m->weight);
    return sum;
}
