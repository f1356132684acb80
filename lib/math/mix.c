#include "math/mix.h"

#include "core/simd.h"
#include "core/tiles.h"
#include "math/totals.h"

typedef struct mix_job {
    calo_mix mix;
    calo_plane sum;
} mix_job;

static void mix_tile(calo_tile *tile, const void *data)
{
    const mix_job *job = data;
    const calo_mix mix = job->mix;
    calo_plane a = calo_plane_crop(mix.plane_a, tile->area);
    calo_plane b = mix.plane_b.data ? calo_plane_crop(mix.plane_b, tile->area) : a;
    calo_plane sum = calo_plane_crop(job->sum, tile->area);
    CALO_EACH_VECTOR (x, y, sum)
        vf_put(sum, x, y, mix.a * vf_at(a, x, y) + mix.b * vf_at(b, x, y) + mix.constant);
}

calo_status calo_plane_mix(calo_context *ctx, calo_mix mix, calo_plane sum)
{
    return calo_tiles(ctx, &(calo_job){sum.width, sum.height, mix_tile, &(mix_job){mix, sum}});
}

static void dot_tile(calo_tile *tile, const void *data)
{
    const calo_plane *planes = data;
    tile->sums[0] = calo_sum_of_products(calo_plane_crop(planes[0], tile->area),
                                         calo_plane_crop(planes[1], tile->area));
}

calo_status calo_plane_dot(calo_context *ctx, calo_plane a, calo_plane b, double *dot)
{
    return calo_tiles(ctx, &(calo_job){a.width, a.height, dot_tile, (calo_plane[]){a, b},
                                       .sums = dot, .sum_count = 1});
}
