/* Where the penumbra lies and how wide it is, all along the border.
 *
 * The right profile is the one whose removal leaves the least gradient. One station says little on
 * a textured surface, so the offset and width are the state of a Markov chain along the border, and
 * the forward-backward algorithm gives their means. That needs no starting guess. */
#include "ops/tone/shadow/border.h"

enum {
    OFFSETS = 48, /* half a pixel apart */
    WIDTHS = 14,
    LONGEST = 64,                  /* pixels from a profile's middle to its end */
    STRIP = 4 * LONGEST + OFFSETS, /* samples across the border, half a pixel apart */
    RUN_UP = 32,                   /* stations, after which the chain has forgotten its start */
};

static const float narrowest = 0.6f, width_ratio = 1.33f;

/* Tuned on shadows laid over photographs. */
static const float evidence_power = 0.35f; /* neighbouring gradients are not independent */
static const float most_bits = 7;          /* that one station may count against a state */
/* The odds, from one station to the next, of a step in offset, in width, or to any state at all. */
static const float offset_drift = 0.06f, width_drift = 0.002f, leap = 1e-9f;
static const float drift_growth = 0.02f;  /* for each width: a soft edge is drawn less exactly */
static const float offset_prior = 0.002f; /* bits for each squared pixel from the present border */

/* A probability for each width and offset. The margins are zero. */
typedef struct belief {
    float of[WIDTHS + 2][OFFSETS + 2];
} belief;

#define EACH_STATE(w, o)                   \
    for (int(w) = 1; (w) <= WIDTHS; (w)++) \
        for (int(o) = 1; (o) <= OFFSETS; (o) += VF_LANES)

static vf offsets_at(int o)
{
    return (vf_iota() + (float)(o - 1) - OFFSETS / 2.f) / 2;
}

static float sigma_of(float w)
{
    return narrowest * powf(width_ratio, w - 1);
}

/* The gradient across the border, in units of its usual size there. */
typedef struct strip {
    float gradient[STRIP], usable[STRIP], misfit[STRIP];
    float grain; /* that size, in stops per pixel */
} strip;

static void read_strip(calo_plane level, const calo_station *station, strip *read)
{
    float stops[STRIP + CALO_MAX_LANES], sizes[STRIP];
    for (int i = 0; i < STRIP + 2; i += VF_LANES)
        vf_store(stops + i,
                 vf_across(level, station, (vf_iota() + (float)i - STRIP / 2.f - 1) / 2));
    int count = 0;
    for (int i = STRIP / 2 - OFFSETS; i <= STRIP / 2 + OFFSETS; i += 2)
        sizes[count++] = fabsf(stops[i + 2] - stops[i]);
    read->grain = calo_grain_of(sizes, count);
    for (int i = 0; i < STRIP; i += VF_LANES) {
        const vf t = (vf_iota() + (float)i - STRIP / 2.f) / 2;
        const vf gradient = (vf_load(stops + i + 2) - vf_load(stops + i)) / read->grain;
        vf_store(read->gradient + i, gradient);
        vf_store(read->misfit + i, vf_misfit(gradient));
        vf_store(read->usable + i,
                 vf_keep((t <= station->inside) & (t >= -station->outside), vf_splat(1)));
    }
}

/* How much removing a penumbra of one width lessens the strip's misfit, at each offset. */
static void try_width(const strip *read, float sigma, float depth, float *gain)
{
    const int half = calo_mini((int)(3 * sigma) + 1, LONGEST);
    float lost[2 * LONGEST + 2 * CALO_MAX_LANES] = {0};
    for (int i = 0; i < 2 * half + 2; i += VF_LANES) {
        const vf t = vf_iota() + (float)(i - half) - 0.5f;
        vf_store(lost + i, vf_stops_lost(vf_cover(t / sigma), vf_splat(depth)) / read->grain);
    }
    for (int o = 0; o < OFFSETS; o += VF_LANES) {
        vf sum = {0};
        for (int i = 0, at = o + 2 * (LONGEST - half); i <= 2 * half; i++, at += 2) {
            const vf left = vf_load(read->gradient + at) + (lost[i + 1] - lost[i]);
            sum += vf_load(read->usable + at) * (vf_load(read->misfit + at) - vf_misfit(left));
        }
        vf_store(gain + o, sum);
    }
}

static void weigh_states(calo_plane level, const calo_station *station, belief *likelihood)
{
    strip read;
    read_strip(level, station, &read);
    float best = -INFINITY;
    for (int w = 1; w <= WIDTHS; w++) {
        try_width(&read, sigma_of((float)w), station->level_depth, &likelihood->of[w][1]);
        for (int o = 1; o <= OFFSETS; o++)
            best = calo_maxf(best, likelihood->of[w][o]);
    }
    EACH_STATE (w, o) {
        float *at = &likelihood->of[w][o];
        const vf bits = vf_at_least(evidence_power * (vf_load(at) - best), -most_bits);
        vf_store(at, vf_exp2(bits - offset_prior * offsets_at(o) * offsets_at(o)));
    }
}

/* Takes in a station's evidence, and moves on to the next station. */
static void advance(belief *state, const belief *likelihood)
{
    belief seen = {0};
    vf total = {0};
    EACH_STATE (w, o) {
        const vf product = vf_load(&state->of[w][o]) * vf_load(&likelihood->of[w][o]);
        vf_store(&seen.of[w][o], product);
        total += product;
    }
    const float scale = 1 / vf_sum(total);
    EACH_STATE (w, o) {
        const vf moved = vf_load(&seen.of[w][o - 1]) + vf_load(&seen.of[w][o + 1]);
        const vf widened = vf_load(&seen.of[w - 1][o]) + vf_load(&seen.of[w + 1][o]);
        const float drift = offset_drift + drift_growth * (float)w;
        const vf next =
            (1 - 2 * drift) * vf_load(&seen.of[w][o]) + drift * moved + width_drift * widened;
        vf_store(&state->of[w][o], scale * next + leap);
    }
}

static belief ignorance(void)
{
    belief state = {0};
    EACH_STATE (w, o)
        vf_store(&state.of[w][o], vf_splat(1));
    return state;
}

static void conclude(const belief *before, const belief *likelihood, const belief *after,
                     calo_station *station)
{
    vf total = {0}, offset = {0}, width = {0};
    EACH_STATE (w, o) {
        const vf p =
            vf_load(&before->of[w][o]) * vf_load(&likelihood->of[w][o]) * vf_load(&after->of[w][o]);
        total += p;
        offset += p * offsets_at(o);
        width += p * (float)w;
    }
    station->offset = vf_sum(offset) / vf_sum(total);
    station->sigma = sigma_of(vf_sum(width) / vf_sum(total));
}

/* For `count` stations of one chain. */
static void fit_run(calo_tile *tile, const calo_border *border, int first, int count)
{
    const int run_up = calo_mini(RUN_UP, border->stations[first].chain.count / 2);
    const int length = count + 2 * run_up;
    belief *likelihood = calo_tile_alloc(tile, length, sizeof(belief));
    belief *before = calo_tile_alloc(tile, length, sizeof(belief));
    belief state = ignorance();
    for (int i = 0; i < length; i++) {
        const int index = calo_station_along(border, first, i - run_up);
        weigh_states(border->survey->level, &border->stations[index], &likelihood[i]);
        before[i] = state;
        advance(&state, &likelihood[i]);
    }
    state = ignorance();
    for (int i = length - 1; i >= run_up; i--) {
        if (i < run_up + count)
            conclude(&before[i], &likelihood[i], &state, &border->stations[first + i - run_up]);
        advance(&state, &likelihood[i]);
    }
}

static void fit_tile(calo_tile *tile, const void *data)
{
    const calo_border *border = data;
    const size_t mark = calo_tile_mark(tile);
    for (int i = tile->area.y, end = i + tile->area.height; i < end;) {
        const calo_chain chain = border->stations[i].chain;
        const int count = calo_mini(end, chain.first + chain.count) - i;
        fit_run(tile, border, i, count);
        calo_tile_rewind(tile, mark);
        i += count;
    }
}

calo_status calo_fit_penumbra(calo_context *ctx, const calo_border *border)
{
    return calo_each_station(ctx, border, fit_tile, border);
}
