/* Durand and Dorsey, "Fast bilateral filtering for the display of high-dynamic-range images", 2002:
 * a bilateral filter splits off the base, whose contrast alone is reduced.
 *
 * The filter is the paper's piecewise-linear one: for each of a ladder of levels, a small plane of
 * the pixels near that level is blurred, and each pixel interpolates between the two around it. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/mix.h"
#include "math/planes.h"
#include "math/shrink.h"
#include "ops/hdr/tonemap/tone.h"

/* The paper's: 2% of the picture's size, and 0.4 decades. */
static const float space_sigma = 0.02f, range_sigma = 1.33f;

enum {
    MAX_SEGMENTS = 32, /* a range sigma apart, from the widest scene's floor to its ceiling */
    SAMPLES_PER_SIGMA = 4,
};

typedef struct bilateral {
    calo_plane stops, base;
    float lowest, spacing; /* of the segments, in stops */
    int segments, factor;
    /* For each segment, the influence of the pixels nearby, and their stops above it times that. */
    calo_plane weight[MAX_SEGMENTS], moment[MAX_SEGMENTS];
} bilateral;

static float level_of(const bilateral *filter, int segment)
{
    return filter->lowest + (float)segment * filter->spacing;
}

static void weigh_tile(calo_tile *tile, const void *data)
{
    const bilateral *filter = data;
    const float falloff = -(float)M_LOG2E / (2 * range_sigma * range_sigma);
    calo_rect source =
        calo_shrink_source(tile->area, filter->factor, filter->stops.width, filter->stops.height);
    calo_plane stops = calo_plane_crop(filter->stops, source);
    calo_plane weight = calo_tile_plane(tile, source.width, source.height);
    calo_plane moment = calo_tile_plane(tile, source.width, source.height);
    for (int s = 0; s < filter->segments; s++) {
        const float level = level_of(filter, s);
        CALO_EACH_VECTOR (x, y, source) {
            vf above = vf_at(stops, x, y) - level, influence = vf_exp2(above * above * falloff);
            vf_put(weight, x, y, influence);
            vf_put(moment, x, y, influence * above);
        }
        calo_shrink_plane(tile, weight, filter->factor,
                          calo_plane_crop(filter->weight[s], tile->area));
        calo_shrink_plane(tile, moment, filter->factor,
                          calo_plane_crop(filter->moment[s], tile->area));
    }
}

static calo_status blur_segment(calo_context *ctx, int segment, void *data)
{
    const bilateral *filter = data;
    float sigma = space_sigma * (float)calo_maxi(filter->weight->width, filter->weight->height);
    CALO_TRY(calo_blur_plane(ctx, filter->weight[segment], sigma, filter->weight[segment]));
    return calo_blur_plane(ctx, filter->moment[segment], sigma, filter->moment[segment]);
}

static void interpolate_tile(calo_tile *tile, const void *data)
{
    const bilateral *filter = data;
    calo_plane stops = calo_plane_crop(filter->stops, tile->area);
    calo_plane base = calo_plane_crop(filter->base, tile->area);
    calo_plane_fill(base, 0);
    for (int s = 0; s < filter->segments; s++) {
        const float level = level_of(filter, s);
        size_t mark = calo_tile_mark(tile);
        calo_plane weight = calo_enlarged(tile, filter->weight[s], filter->factor, tile->area);
        calo_plane moment = calo_enlarged(tile, filter->moment[s], filter->factor, tile->area);
        CALO_EACH_VECTOR (x, y, base) {
            vf place = vf_clamp((vf_at(stops, x, y) - filter->lowest) / filter->spacing, 0,
                                (float)filter->segments - 1);
            vf share = 1 - vf_abs(place - (float)s);
            vf filtered = level + vf_at(moment, x, y) / vf_at_least(vf_at(weight, x, y), 1e-6f);
            vf_put(base, x, y, vf_at(base, x, y) + vf_keep(share > 0, share * filtered));
        }
        calo_tile_rewind(tile, mark);
    }
}

static calo_status filter_bilaterally(calo_context *ctx, const calo_lighting *lighting,
                                      calo_plane base)
{
    float sigma = space_sigma * (float)calo_maxi(base.width, base.height);
    bilateral filter = {lighting->stops, base, log2f(lighting->floor), range_sigma};
    filter.segments = (int)ceilf((log2f(lighting->ceiling) - filter.lowest) / filter.spacing) + 1;
    filter.factor = calo_maxi(1, (int)(sigma / SAMPLES_PER_SIGMA));

    calo_job weighing = calo_shrink_job(base.width, base.height, filter.factor);
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, weighing.width, weighing.height, 2 * filter.segments, &planes));
    for (int s = 0; s < filter.segments; s++) {
        filter.weight[s] = calo_planes_take(&planes);
        filter.moment[s] = calo_planes_take(&planes);
    }
    weighing.run = weigh_tile;
    weighing.data = &filter;
    CALO_TRY(calo_tiles(ctx, &weighing));
    CALO_TRY(calo_tasks(ctx, filter.segments, blur_segment, &filter));
    return calo_tiles(ctx,
                      &(calo_job){base.width, base.height, interpolate_tile, &filter, 128, 32});
}

calo_status calo_adapt_durand(calo_context *ctx, const calo_lighting *lighting, calo_look *look,
                              calo_plane adapted)
{
    calo_plane base = adapted;
    CALO_TRY(filter_bilaterally(ctx, lighting, base));
    calo_histogram histogram;
    calo_histogram_of(base, lighting->lit, &histogram);
    calo_estimate(&look->compression, calo_print_compression(&histogram));
    return calo_plane_mix(ctx, (calo_mix){1, lighting->stops, look->compression - 1, base},
                          adapted);
}
