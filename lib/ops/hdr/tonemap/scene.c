/* Measuring a scene's light. */
#include "core/simd.h"
#include "math/shrink.h"
#include "ops/hdr/tonemap/tone.h"

/* Below the darkest two-hundredth lies mostly noise; above the brightest thousandth, the sun. */
static const float stops_below = 2, stops_above = 8, widest_range = 24;

static calo_plane luminance_of(calo_tile *tile, calo_block *block, calo_luminance weights,
                               float cap)
{
    for (int c = 0; c < block->colours; c++)
        CALO_EACH_VECTOR (x, y, block->area)
            vf_put(block->colour[c], x, y, vf_clamp(vf_at(block->colour[c], x, y), 0, cap));
    calo_plane luminance = calo_tile_plane(tile, block->area.width, block->area.height);
    calo_block_luminance(block, weights, luminance);
    return luminance;
}

calo_plane calo_bounded_luminance(calo_tile *tile, const calo_lighting *lighting, calo_block *block)
{
    const float floor = lighting->floor;
    calo_plane luminance = luminance_of(tile, block, lighting->weights, lighting->ceiling);
    CALO_EACH_VECTOR (x, y, luminance)
        vf_put(luminance, x, y, vf_at(luminance, x, y) + floor);
    return luminance;
}

typedef struct sampling {
    const calo_lighting *lighting;
    int step;
    calo_plane samples; /* luminance, or 0 for a pixel that does not count */
} sampling;

static void sample_row(calo_tile *tile, const void *data)
{
    const sampling *job = data;
    const calo_image *image = job->lighting->image;
    const calo_rect area = tile->area;
    calo_rect row = {area.x * job->step, area.y * job->step, (area.width - 1) * job->step + 1, 1};
    calo_block block = calo_block_load(tile, (calo_view){image, CALO_LINEAR}, row);
    const float *luminance = luminance_of(tile, &block, job->lighting->weights, CALO_HUGE).data;
    for (int i = 0, x = 0; i < area.width; i++, x += job->step) {
        bool seen = !block.alpha.data || block.alpha.data[x] > 0;
        bool finite = luminance[x] < CALO_HUGE / 1000;
        calo_row(job->samples, area.y)[area.x + i] = seen && finite ? luminance[x] : 0;
    }
}

calo_status calo_measure_lighting(calo_context *ctx, const calo_image *image,
                                  calo_lighting *lighting)
{
    *lighting = (calo_lighting){image, calo_space_luminance(&image->space)};
    int step = calo_histogram_step(image->width, image->height);
    int width = calo_pieces(image->width, step), height = calo_pieces(image->height, step);
    CALO_SCOPED calo_plane samples = {0};
    CALO_TRY(calo_plane_new(ctx, width, height, &samples));
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){width, height, sample_row, &(sampling){lighting, step, samples}, 256, 1}));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (calo_row(samples, y)[x] > 0)
                calo_histogram_add(&lighting->histogram, log2f(calo_row(samples, y)[x]));

    float top = calo_quantile(&lighting->histogram, 0.999f);
    float bottom = calo_maxf(calo_quantile(&lighting->histogram, 0.005f), top - widest_range);
    lighting->floor = exp2f(bottom - stops_below);
    lighting->ceiling = exp2f(top + stops_above);
    return CALO_OK;
}

static void shrink_tile(calo_tile *tile, const void *data)
{
    const calo_lighting *lighting = data;
    const calo_image *image = lighting->image;
    const float floor = lighting->floor;
    calo_rect source =
        calo_shrink_source(tile->area, lighting->factor, image->width, image->height);
    calo_block block = calo_block_load(tile, (calo_view){image, CALO_LINEAR}, source);
    calo_plane stops = calo_bounded_luminance(tile, lighting, &block), lit = block.colour[0];
    CALO_EACH_VECTOR (x, y, source) {
        vf luminance = vf_at(stops, x, y);
        vi counts = luminance > floor;
        if (block.alpha.data)
            counts &= vf_at(block.alpha, x, y) > 0;
        vf_put(lit, x, y, vf_keep(counts, vf_splat(1)));
        vf_put(stops, x, y, vf_log2(luminance));
    }
    calo_shrink_plane(tile, stops, lighting->factor, calo_plane_crop(lighting->stops, tile->area));
    calo_shrink_plane(tile, lit, lighting->factor, calo_plane_crop(lighting->lit, tile->area));
}

calo_status calo_shrink_lighting(calo_context *ctx, const calo_lighting *lighting)
{
    calo_job job =
        calo_shrink_job(lighting->image->width, lighting->image->height, lighting->factor);
    job.run = shrink_tile;
    job.data = lighting;
    return calo_tiles(ctx, &job);
}
