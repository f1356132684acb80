/* A cast shadow's border, as chains of stations, and the steps that measure across it. Lengths are
 * in the survey's pixels, and count inwards. */
#ifndef CALO_OPS_TONE_SHADOW_BORDER_H
#define CALO_OPS_TONE_SHADOW_BORDER_H

#include "core/simd.h"
#include "math/quantile.h"
#include "ops/tone/shadow/parts.h"

enum {
    CALO_BORDER_REACH = 96 /* nothing is read or changed further from the border */
};

typedef struct calo_chain {
    int first, count;
    bool closed; /* or else both ends run off the frame */
} calo_chain;

typedef struct calo_station {
    calo_chain chain;
    float x, y, inward_x, inward_y;
    float inside, outside; /* how far each way until another part of the border is much nearer */
    float offset, sigma;   /* the penumbra's middle and its width */
    float depth[3];        /* in stops */
    float level_depth;     /* the same for luminance */
} calo_station;

typedef struct calo_border {
    calo_station *stations; /* first, for CALO_SCOPED; about two pixels apart */
    int count;
    const calo_shade_survey *survey;
} calo_border;

/* The index of the station `steps` along from station `index`, round a loop or back from an end. */
static inline int calo_station_along(const calo_border *border, int index, int steps)
{
    const calo_chain chain = border->stations[index].chain;
    const int at = index - chain.first + steps;
    return chain.first + (chain.closed ? (at % chain.count + chain.count) % chain.count
                                       : calo_mirror(at, chain.count));
}

/* A job whose tiles' rows are stations. */
static inline calo_status calo_each_station(calo_context *ctx, const calo_border *border,
                                            void (*run)(calo_tile *, const void *),
                                            const void *data)
{
    return calo_tiles(ctx, &(calo_job){1, border->count, run, data, 1, 256});
}

/* A plane's bilinear values at distances `t` along a station's normal. */
VF_INLINE vf vf_across(calo_plane plane, const calo_station *station, vf t)
{
    const vf x = vf_clamp(station->x + t * station->inward_x, 0, (float)(plane.width - 1));
    const vf y = vf_clamp(station->y + t * station->inward_y, 0, (float)(plane.height - 1));
    const vi left = vf_truncate(x), top = vf_truncate(y), at = top * (int)plane.stride + left;
    const vi right = (left < plane.width - 1) & 1,
             below = at + ((top < plane.height - 1) & (int)plane.stride);
    const vf part = x - vf_from_int(left);
    return vf_lerp(
        vf_lerp(vf_gather(plane.data, at), vf_gather(plane.data, at + right), part),
        vf_lerp(vf_gather(plane.data, below), vf_gather(plane.data, below + right), part),
        y - vf_from_int(top));
}

/* The share of the light source that is hidden, `edge` sigmas into the shadow: the normal
 * distribution, by a logistic curve of a cubic, and exactly 0 or 1 from 3.5 sigmas on. */
VF_INLINE vf vf_cover(vf edge)
{
    const vf z = vf_clamp(edge, -4, 4), share = 1 / (1 + vf_exp2(-z * (2.3049f + 0.1018f * z * z)));
    return vf_clamp(share * 1.0004f - 0.0002f, 0, 1);
}

/* The way back from cover, as far as 3.5 sigmas, by Newton's method. */
VF_INLINE vf vf_edge_of(vf cover)
{
    const vf logit = vf_log2((cover + 0.0002f) / (1.0002f - cover));
    vf z = logit / 3;
    for (int i = 0; i < 2; i++)
        z -= (z * (2.3049f + 0.1018f * z * z) - logit) / (2.3049f + 3 * 0.1018f * z * z);
    return z;
}

/* The usual size of a surface's gradients, given some; their order is changed. Tuned on shadows
 * laid over photographs. */
static inline float calo_grain_of(float *sizes, int count)
{
    const float share = 1.5f, quantile = 0.4f, least = 0.01f;
    return least + (count ? share * calo_select_quantile(sizes, count, quantile) : 0);
}

/* The bits that a gradient counts against a shadow whose removal leaves it, in units of its usual
 * size: Cauchy's law, since a surface's own edges are rare and large. */
VF_INLINE vf vf_misfit(vf gradient)
{
    return vf_log2(1 + gradient * gradient);
}

/* The stops lost under a cover, where full cover loses `depth`. */
VF_INLINE vf vf_stops_lost(vf cover, vf depth)
{
    return -vf_log2(1 - cover + cover * vf_exp2(-depth));
}

/* What a shade's `slope` adds to the depth on a surface that shows `level` under `cover`. */
VF_INLINE vf vf_tone_depth(const calo_shade *shade, vf level, vf cover, vf depth)
{
    const float furthest = 2; /* stops from the pivot: a border seldom shows more */
    return shade->slope *
           vf_clamp(level + vf_stops_lost(cover, depth) - shade->pivot, -furthest, furthest);
}

/* The border where `distance` passes zero, with each station's sigma from a plane of its log2. */
calo_status calo_trace_border(calo_context *ctx, const calo_shade_survey *survey,
                              calo_plane distance, calo_plane log_sigma, calo_border *border)
    CALO_PER_ISA(calo_trace_border);

/* Sets each station's depths, given its sigma, and the shade's slope and pivot. */
calo_status calo_measure_depths(calo_context *ctx, const calo_border *border, calo_shade *shade)
    CALO_PER_ISA(calo_measure_depths);

/* Sets each station's offset and sigma, given its depth. */
calo_status calo_fit_penumbra(calo_context *ctx, const calo_border *border)
    CALO_PER_ISA(calo_fit_penumbra);

/* Corrects the shade's `edge` where the border turns sharply, given each station's depth. */
calo_status calo_redraw_corners(calo_context *ctx, const calo_border *border, calo_plane edge)
    CALO_PER_ISA(calo_redraw_corners);

/* Fills the shade's rim, given the rest of it. The survey is left without its shadow. */
calo_status calo_measure_rim(calo_context *ctx, const calo_border *border, const calo_shade *shade)
    CALO_PER_ISA(calo_measure_rim);

/* Adds values at distance `t` from a station to the sums and weight of calo_stretch_membranes. */
void calo_pin(const calo_station *station, float t, const float *values, int count,
              const calo_plane *sums, calo_plane weight) CALO_PER_ISA(calo_pin);

#endif
