/* How deep a shadow is, and of what colour. Each station compares the light just beyond the two
 * ends of the penumbra. Many straddle two materials, so the readings are pooled robustly: over the
 * whole picture, then each chain, then each stretch of it, each leaning on the one before. */
#include "math/quantile.h"
#include "ops/tone/shadow/border.h"

/* The tuned constants are from shadows of varied depth laid over photographs. These are in stops.
 */
static const float least_error = 0.15f; /* of a reading on a perfectly plain surface */
/* How far a reading may miss before it loses its say in a consensus, a stretch or the tone fit. */
static const float agreement = 0.3f, local_agreement = 0.45f, tone_agreement = 0.7f;
static const float black_error = 3;    /* of a reading on a surface as dark as the survey's black */
static const float near_white = 0.03f; /* closer to white than this may be clipped */
static const float deepest = 7;

static const float tint_weight = 4; /* of a squared miss in colour, against one in brightness */

/* The weight, as so many perfect readings, of the wider estimate in a chain's and a stretch's. */
static const float chain_prior = 0.5f, stretch_prior = 1;

/* The tone fit leans to no slope unless levels vary by more than this, and it has more readings. */
static const float level_variance = 0.3f, tone_prior = 2, steepest = 0.3f;

enum {
    PROFILE = 16, /* samples through the penumbra, and on each side of it */
    LEVEL = 3,    /* luminance comes after the colours */
    ITERATIONS = 8,
    STRETCH = 60, /* stations each way */
};

/* Each colour's is what it loses beyond luminance: texture disturbs that far less. */
typedef struct depths {
    float of[LEVEL + 1];
} depths;

typedef struct reading {
    depths depth;
    float weight[LEVEL + 1]; /* 1 for a perfect one */
    float level;             /* of the surface when lit, from both sides alike */
} reading;

typedef struct measuring {
    const calo_border *border;
    reading *readings;
    depths *of_chain; /* at the index of its first station */
} measuring;

typedef struct side {
    float stops, cover;
} side;

/* The means just beyond the penumbra, or as far out as there is room. Outwards `room` is negative.
 */
static side read_side(calo_plane stops, const calo_station *station, float room)
{
    const float clear = 2 * station->sigma + 1;
    const float far = calo_minf(clear + 3 + station->sigma / 2, fabsf(room));
    const float near = calo_minf(clear, 0.7f * far);
    side mean = {0};
    for (int i = 0; i < PROFILE; i += VF_LANES) {
        const vf t = copysignf(1, room) * (near + (far - near) / PROFILE * (vf_iota() + (float)i));
        mean.stops += vf_sum(vf_across(stops, station, t)) / PROFILE;
        mean.cover += vf_sum(vf_cover(t / station->sigma)) / PROFILE;
    }
    return mean;
}

/* One plane's evidence at one station. */
typedef struct crossing {
    float depth, level;
    float doubt;        /* a variance, from samples that are too dark, clipped or half shaded */
    float lit[PROFILE]; /* the surface through the penumbra, if that is the depth */
} crossing;

static crossing cross(const calo_shade_survey *survey, calo_plane stops,
                      const calo_station *station)
{
    const side in = read_side(stops, station, station->inside),
               out = read_side(stops, station, -station->outside);
    /* Light is 1 - cover * hidden on both sides. */
    const float ratio = exp2f(calo_clampf(in.stops - out.stops, -deepest, 1));
    const float hidden = (1 - ratio) / calo_maxf(in.cover - ratio * out.cover, 0.1f);
    const float noise = black_error * exp2f(survey->black - in.stops),
                partial = 1 - in.cover + out.cover;
    const bool clipped = out.stops > survey->white - near_white;
    crossing found = {-log2f(calo_maxf(1 - hidden, exp2f(-deepest))), (in.stops + out.stops) / 2,
                      noise * noise + partial * partial + (float)clipped};

    const float far = 2.5f * station->sigma + 4, from = -calo_minf(far, station->outside);
    const float step = (calo_minf(far, station->inside) - from) / (PROFILE - 1);
    for (int i = 0; i < PROFILE; i += VF_LANES) {
        const vf t = from + step * (vf_iota() + (float)i);
        const vf lost = vf_stops_lost(vf_cover(t / station->sigma), vf_splat(found.depth));
        vf_store(found.lit + i, vf_across(stops, station, t) + lost);
    }
    return found;
}

/* The surface is taken for a random walk, whose variance is the sum of its squared steps. */
static float weight_of(const crossing *found, const crossing *base)
{
    float variance = found->doubt;
    for (int i = 1; i < PROFILE; i++) {
        const float step = found->lit[i] - found->lit[i - 1] - (base->lit[i] - base->lit[i - 1]);
        variance += step * step;
    }
    return 1 / (1 + variance / (least_error * least_error));
}

static reading read_station(const calo_shade_survey *survey, const calo_station *station)
{
    reading read = {0};
    if (station->inside < 1 || station->outside < 1)
        return read;
    const crossing level = cross(survey, survey->level, station);
    read.level = level.level;
    read.depth.of[LEVEL] = level.depth;
    read.weight[LEVEL] = weight_of(&level, &(crossing){0});
    for (int c = 0; c < survey->colours; c++) {
        const crossing colour = cross(survey, survey->stops[c], station);
        read.depth.of[c] = colour.depth - level.depth;
        read.weight[c] = weight_of(&colour, &level);
    }
    return read;
}

static void read_tile(calo_tile *tile, const void *data)
{
    const measuring *job = data;
    for (int i = tile->area.y; i < tile->area.y + tile->area.height; i++)
        job->readings[i] = read_station(job->border->survey, &job->border->stations[i]);
}

/* Geman and McClure's weight. A change of colour tells of another material more surely than one of
 * brightness does. */
static float trust(const reading *read, depths expected, float scale)
{
    const float miss = read->depth.of[LEVEL] - expected.of[LEVEL];
    float squares = miss * miss;
    for (int c = 0; c < LEVEL; c++) {
        const float tint = read->depth.of[c] - expected.of[c];
        const float surety = calo_minf(read->weight[c] / (read->weight[LEVEL] + 1e-9f), 1);
        squares += tint_weight * surety * tint * tint;
    }
    const float root = 1 / (1 + squares / (scale * scale));
    return root * root;
}

/* A weighted mean in the making. */
typedef struct pool {
    float sum[LEVEL + 1], weight[LEVEL + 1];
} pool;

static void pool_add(pool *into, const reading *read, float share)
{
    for (int c = 0; c <= LEVEL; c++) {
        into->sum[c] += share * read->weight[c] * read->depth.of[c];
        into->weight[c] += share * read->weight[c];
    }
}

static depths pool_mean(const pool *of, depths prior, float prior_weight)
{
    for (int c = 0; c <= LEVEL; c++)
        prior.of[c] = (of->sum[c] + prior_weight * prior.of[c]) / (of->weight[c] + prior_weight);
    return prior;
}

/* Starts from the median, and climbs to the mode. `scratch` has room for `count` values. */
static pool consensus(const reading *readings, int count, float *scratch)
{
    depths centre = {0};
    for (int c = 0; c <= LEVEL; c++) {
        int usable = 0;
        for (int i = 0; i < count; i++)
            if (readings[i].weight[c] > 0)
                scratch[usable++] = readings[i].depth.of[c];
        centre.of[c] = usable ? calo_select_quantile(scratch, usable, 0.5f) : 0;
    }
    pool agreed;
    for (int round = 0; round < ITERATIONS; round++) {
        agreed = (pool){0};
        for (int i = 0; i < count; i++)
            pool_add(&agreed, &readings[i], trust(&readings[i], centre, agreement));
        centre = pool_mean(&agreed, centre, 1e-9f);
    }
    return agreed;
}

/* A camera's tone curve is not sRGB's, so a shadow's depth depends on how bright the surface is.
 * Fits that as a line, and takes it out of the readings. */
static void fit_tone(const measuring *job, calo_shade *shade)
{
    double total = 1e-9, x = 0, y = 0, xx = 0, xy = 0;
    for (int i = 0; i < job->border->count; i++) {
        reading *read = &job->readings[i];
        const depths chain = job->of_chain[job->border->stations[i].chain.first];
        read->level += chain.of[LEVEL] / 2;
        const double weight = read->weight[LEVEL] * trust(read, chain, tone_agreement);
        const double miss = read->depth.of[LEVEL] - chain.of[LEVEL];
        total += weight;
        x += weight * read->level;
        y += weight * miss;
        xx += weight * read->level * read->level;
        xy += weight * read->level * miss;
    }
    shade->pivot = (float)(x / total);
    const double slope =
        (xy - x * y / total) / (xx - x * x / total + level_variance * total + tone_prior);
    shade->slope = calo_clampf((float)slope, -steepest, steepest);
    for (int i = 0; i < job->border->count; i++)
        job->readings[i].depth.of[LEVEL] -= shade->slope * (job->readings[i].level - shade->pivot);
}

static void stretch_tile(calo_tile *tile, const void *data)
{
    const measuring *job = data;
    for (int i = tile->area.y; i < tile->area.y + tile->area.height; i++) {
        calo_station *station = &job->border->stations[i];
        const depths chain = job->of_chain[station->chain.first];
        const int reach = calo_mini(STRETCH, station->chain.count / 2);
        pool near = {0};
        for (int k = -reach; k <= reach; k++) {
            const reading *read = &job->readings[calo_station_along(job->border, i, k)];
            const float taper = 1 - fabsf((float)k) / STRETCH;
            pool_add(&near, read, taper * trust(read, chain, local_agreement));
        }
        const depths depth = pool_mean(&near, chain, stretch_prior);
        station->level_depth = calo_maxf(depth.of[LEVEL], 0);
        for (int c = 0; c < LEVEL; c++)
            station->depth[c] =
                station->level_depth > 0 ? calo_maxf(station->level_depth + depth.of[c], 0) : 0;
    }
}

calo_status calo_measure_depths(calo_context *ctx, const calo_border *border, calo_shade *shade)
{
    CALO_SCOPED reading *readings = calo_alloc(ctx, border->count, sizeof *readings);
    CALO_SCOPED depths *of_chain = calo_alloc(ctx, border->count, sizeof *of_chain);
    CALO_SCOPED float *scratch = calo_alloc(ctx, border->count, sizeof *scratch);
    if (!readings || !of_chain || !scratch)
        return CALO_SYSTEM_FAILURE;
    const measuring job = {border, readings, of_chain};
    CALO_TRY(calo_each_station(ctx, border, read_tile, &job));

    const pool all = consensus(readings, border->count, scratch);
    const depths overall = pool_mean(&all, (depths){0}, 1e-9f);
    for (int i = 0; i < border->count; i += border->stations[i].chain.count) {
        const pool own = consensus(readings + i, border->stations[i].chain.count, scratch);
        of_chain[i] = pool_mean(&own, overall, chain_prior);
    }
    fit_tone(&job, shade);
    return calo_each_station(ctx, border, stretch_tile, &job);
}
