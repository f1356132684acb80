/* What a Gaussian penumbra leaves behind. A real one has another profile, and a camera adds halos
 * and colour fringes, so lifting the model alone would draw the shadow's outline. The outline is
 * whatever neighbouring stations have in common, while the surface's texture differs among them. */
#include "math/quantile.h"
#include "ops/tone/shadow/border.h"

enum {
    SAMPLES = 32,   /* across the penumbra */
    END = 4,        /* of them at each end give the surface's own level */
    NEIGHBOURS = 8, /* stations each way */
    VOTES = 2 * NEIGHBOURS + 1,
};

/* Tuned on shadows laid over photographs. */
static const float doubt = 1.2f; /* a median counts by half at this many times the votes' scatter */
/* The voters are further apart under a wider penumbra, by this share of its sigma. */
static const float stride_share = 0.3f;
/* More than this share of the depth is a feature of the surface that runs along the border. */
static const float strongest = 0.25f;
static const float other_material = 0.6f; /* stops between a profile's ends */

typedef struct profile {
    float of[3][SAMPLES];
} profile;

typedef struct rimming {
    const calo_border *border;
    const calo_shade *shade;
    profile *own, *shared;
} rimming;

static void lift_tile(calo_tile *tile, const void *data)
{
    const rimming *job = data;
    const calo_shade_survey *survey = job->border->survey;
    const calo_shade *shade = job->shade;
    CALO_EACH_VECTOR (i, j, tile->area) {
        const int x = tile->area.x + i, y = tile->area.y + j;
        const vf cover = vf_cover(vf_at(shade->edge, x, y));
        const vf tone = vf_tone_depth(shade, vf_at(survey->level, x, y), cover,
                                      vf_at(shade->depth[survey->colours / 2], x, y));
        for (int c = 0; c < survey->colours; c++)
            vf_put(survey->stops[c], x, y,
                   vf_at(survey->stops[c], x, y) +
                       vf_stops_lost(cover, vf_at(shade->depth[c], x, y) + tone));
    }
}

/* Where sample `i` lies. */
static vf place_of(const calo_station *station, int i)
{
    const float reach = calo_minf(2.5f * station->sigma + 3.5f, CALO_BORDER_REACH / 2.f);
    return (vf_iota() + (float)i - (SAMPLES - 1) / 2.f) * (2 * reach / (SAMPLES - 1));
}

/* How far each sample falls short of the line between the two ends. Gives their difference. */
static float read_profile(calo_plane stops, const calo_station *station, float *shortfall)
{
    for (int i = 0; i < SAMPLES; i += VF_LANES)
        vf_store(shortfall + i, vf_across(stops, station, place_of(station, i)));
    float outer = 0, inner = 0;
    for (int i = 0; i < END; i++) {
        outer += shortfall[i] / END;
        inner += shortfall[SAMPLES - 1 - i] / END;
    }
    for (int i = 0; i < SAMPLES; i++)
        shortfall[i] =
            calo_lerpf(outer, inner, ((float)i - (END - 1) / 2.f) / (SAMPLES - END)) - shortfall[i];
    return fabsf(inner - outer);
}

static void read_tile(calo_tile *tile, const void *data)
{
    const rimming *job = data;
    const calo_shade_survey *survey = job->border->survey;
    for (int s = tile->area.y; s < tile->area.y + tile->area.height; s++) {
        profile *own = &job->own[s];
        float step = 0;
        for (int c = 0; c < survey->colours; c++)
            step = calo_maxf(step,
                             read_profile(survey->stops[c], &job->border->stations[s], own->of[c]));
        /* Across two materials, the shortfall is their edge, which must stay sharp. */
        const vf say = vf_smoothstep(vf_splat(step), other_material, other_material / 2);
        for (int c = 0; c < survey->colours; c++)
            for (int i = 0; i < SAMPLES; i += VF_LANES)
                vf_store(own->of[c] + i, say * vf_load(own->of[c] + i));
    }
}

/* The median of each lane, by exchanges between neighbours. The order is changed. */
static vf median_of(vf *values, int count)
{
    for (int pass = 0; pass <= count / 2; pass++)
        for (int i = 1; i < count - pass; i++) {
            const vf low = vf_min(values[i - 1], values[i]);
            values[i] = vf_max(values[i - 1], values[i]);
            values[i - 1] = low;
        }
    return values[count / 2];
}

static vf shared_part(const profile *const *near, int c, int i)
{
    vf values[VOTES];
    for (int k = 0; k < VOTES; k++)
        values[k] = vf_load(near[k]->of[c] + i);
    const vf median = median_of(values, VOTES);
    for (int k = 0; k < VOTES; k++)
        values[k] = vf_abs(values[k] - median);
    const vf scatter = doubt * median_of(values, VOTES);
    const vf from_end = (SAMPLES - 1) / 2.f - vf_abs(vf_iota() + (float)i - (SAMPLES - 1) / 2.f);
    return median * vf_smoothstep(from_end, 1, 2 * END) * median * median /
           (median * median + scatter * scatter + 1e-9f);
}

static void share_tile(calo_tile *tile, const void *data)
{
    const rimming *job = data;
    for (int s = tile->area.y; s < tile->area.y + tile->area.height; s++) {
        const int stride = 1 + (int)(stride_share * job->border->stations[s].sigma);
        const profile *near[VOTES];
        for (int k = -NEIGHBOURS; k <= NEIGHBOURS; k++)
            near[k + NEIGHBOURS] = &job->own[calo_station_along(job->border, s, k * stride)];
        const float most = strongest * job->border->stations[s].level_depth;
        for (int c = 0; c < job->border->survey->colours; c++)
            for (int i = 0; i < SAMPLES; i += VF_LANES)
                vf_store(job->shared[s].of[c] + i, vf_clamp(shared_part(near, c, i), -most, most));
    }
}

static void pin_profile(const rimming *job, int index, calo_plane weight)
{
    const calo_station *station = &job->border->stations[index];
    const int colours = job->border->survey->colours;
    for (int i = 0; i < SAMPLES; i++) {
        const float t = place_of(station, i)[0];
        float values[3];
        for (int c = 0; c < colours; c++)
            values[c] = job->shared[index].of[c][i];
        if (t <= station->inside && t >= -station->outside)
            calo_pin(station, t, values, colours, job->shade->rim, weight);
    }
}

calo_status calo_measure_rim(calo_context *ctx, const calo_border *border, const calo_shade *shade)
{
    const calo_shade_survey *survey = border->survey;
    CALO_SCOPED calo_plane weight = {0};
    CALO_TRY(calo_plane_new(ctx, survey->width, survey->height, &weight));
    CALO_SCOPED profile *profiles = calo_alloc(ctx, border->count, 2 * sizeof *profiles);
    if (!profiles)
        return CALO_SYSTEM_FAILURE;
    const rimming job = {border, shade, profiles, profiles + border->count};
    CALO_TRY(calo_tiles(ctx, &(calo_job){survey->width, survey->height, lift_tile, &job}));
    CALO_TRY(calo_each_station(ctx, border, read_tile, &job));
    CALO_TRY(calo_each_station(ctx, border, share_tile, &job));

    /* Far from the penumbra the rim is pinned to nothing. */
    CALO_EACH_VECTOR (x, y, weight)
        vf_put(weight, x, y, vf_keep(vf_abs(vf_at(shade->edge, x, y)) > 4, vf_splat(1e-3f)));
    for (int i = 0; i < border->count; i++)
        pin_profile(&job, i, weight);
    return calo_stretch_membranes(ctx, weight, shade->rim, survey->colours);
}
