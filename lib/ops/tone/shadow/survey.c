/* The small copy that is measured: in stops, where a shadow is a difference and not a ratio. */
#include "core/simd.h"
#include "math/shrink.h"
#include "ops/tone/shadow/parts.h"

/* Of the mean luminance: for a usual 8-bit picture, between levels 1 and 2. */
static const float black_share = 0.003f, least_black = 1e-20f;

typedef struct surveying {
    const calo_image *image;
    const calo_shade_survey *survey;
} surveying;

/* Leaves light in the planes, and sums the luminance. */
static void shrink_tile(calo_tile *tile, const void *data)
{
    const surveying *job = data;
    const calo_shade_survey *survey = job->survey;
    const calo_extent extent = survey->extent;
    const calo_rect source = calo_extent_source(extent, tile->area);
    const calo_block large = calo_block_load(tile, (calo_view){job->image, CALO_LINEAR}, source);
    calo_block small = {tile->area, large.colours};
    for (int c = 0; c < large.colours; c++) {
        small.colour[c] = calo_plane_crop(survey->stops[c], tile->area);
        calo_shrink_plane(tile, large.colour[c], extent.factor, small.colour[c]);
    }
    const calo_plane alpha = calo_plane_crop(survey->alpha, tile->area);
    if (large.alpha.data)
        calo_shrink_plane(tile, large.alpha, extent.factor, alpha);
    else
        calo_plane_fill(alpha, 1);
    const calo_plane level = calo_plane_crop(survey->level, tile->area);
    calo_block_luminance(&small, calo_space_luminance(&job->image->space), level);
    /* Roots, so that a lamp or an infinite sample does not decide what counts as black. */
    CALO_EACH_VECTOR (x, y, level)
        tile->sums[0] += vf_sum(
            vf_keep(vf_first(level.width - x), vf_sqrt(vf_clamp(vf_at(level, x, y), 0, 1e6f))));
}

static void log_tile(calo_tile *tile, const void *data)
{
    const calo_shade_survey *survey = data;
    for (int c = 0; c <= survey->colours; c++) {
        const calo_plane plane =
            calo_plane_crop(c < survey->colours ? survey->stops[c] : survey->level, tile->area);
        CALO_EACH_VECTOR (x, y, plane)
            vf_put(plane, x, y,
                   vf_at_least(vf_log2(vf_at_least(vf_at(plane, x, y), 0)), survey->black));
    }
}

calo_status calo_shade_survey_new(calo_context *ctx, const calo_image *image, calo_extent extent,
                                  calo_shade_survey *survey)
{
    calo_job job = calo_shrink_job(extent.area.width, extent.area.height, extent.factor);
    const int colours = calo_colours(image);
    calo_planes planes;
    CALO_TRY(calo_planes_zeroed(ctx, job.width, job.height, 2 + colours, &planes));
    *survey = (calo_shade_survey){planes.storage, extent, job.width, job.height, colours};
    survey->white = image->kind == CALO_RADIANCE ? INFINITY : 0;
    survey->level = calo_planes_take(&planes);
    survey->alpha = calo_planes_take(&planes);
    for (int c = 0; c < colours; c++)
        survey->stops[c] = calo_planes_take(&planes);

    double roots = 0;
    job.run = shrink_tile;
    job.data = &(surveying){image, survey};
    job.sums = &roots;
    job.sum_count = 1;
    CALO_TRY(calo_tiles(ctx, &job));
    const double root = roots / job.width / job.height;
    survey->black = log2f(calo_maxf(black_share * (float)(root * root), least_black));
    return calo_tiles(ctx, &(calo_job){job.width, job.height, log_tile, survey});
}
