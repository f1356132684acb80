/* Values that are known in places, carried over a whole plane by Laplace's equation. A membrane
 * never overshoots, and what lies inside a closed border depends on that border alone. */
#include "math/mix.h"
#include "math/multigrid.h"
#include "ops/edit/mask/conform.h"
#include "ops/tone/shadow/border.h"

static const float tolerance = 0.004f; /* stops, or pixels */

void calo_pin(const calo_station *station, float t, const float *values, int count,
              const calo_plane *sums, calo_plane weight)
{
    const float x = calo_clampf(station->x + t * station->inward_x, 0, (float)(weight.width - 1));
    const float y = calo_clampf(station->y + t * station->inward_y, 0, (float)(weight.height - 1));
    for (int j = (int)y; j <= (int)ceilf(y); j++)
        for (int i = (int)x; i <= (int)ceilf(x); i++) {
            const float share = (1 - fabsf(x - (float)i)) * (1 - fabsf(y - (float)j));
            calo_row(weight, j)[i] += share;
            for (int k = 0; k < count; k++)
                calo_row(sums[k], j)[i] += share * values[k];
        }
}

typedef struct stretching {
    calo_plane weight, values, pull;
    const calo_image *loose;
} stretching;

static void loosen_tile(calo_tile *tile, const void *data)
{
    const stretching *job = data;
    const calo_plane weight = calo_plane_crop(job->weight, tile->area);
    const calo_block loose = calo_block_new(tile, tile->area, 1, false);
    CALO_EACH_VECTOR (x, y, weight)
        vf_put(loose.colour[0], x, y, vf_keep(vf_at(weight, x, y) <= 0, vf_splat(1)));
    calo_block_store(tile, (calo_view){job->loose}, &loose);
}

static void divide_tile(calo_tile *tile, const void *data)
{
    const stretching *job = data;
    const calo_plane weight = calo_plane_crop(job->weight, tile->area),
                     values = calo_plane_crop(job->values, tile->area);
    CALO_EACH_VECTOR (x, y, weight) {
        const vf w = vf_at(weight, x, y);
        vf_put(values, x, y, vf_keep(w > 0, vf_at(values, x, y) / w));
    }
}

/* A loose pixel is zero so far, so the pull on it is the sum of its neighbours. */
static void pull_tile(calo_tile *tile, const void *data)
{
    const stretching *job = data;
    const calo_plane around =
        calo_tile_window(tile, job->values, calo_rect_grow(tile->area, 1), CALO_REPEAT);
    const calo_plane pull = calo_plane_crop(job->pull, tile->area);
    CALO_EACH_VECTOR (x, y, pull)
        vf_put(pull, x, y,
               vf_at(around, x + 1, y) + vf_at(around, x, y + 1) + vf_at(around, x + 2, y + 1) +
                   vf_at(around, x + 1, y + 2));
}

calo_status calo_stretch_membranes(calo_context *ctx, calo_plane weight, const calo_plane *sums,
                                   int count)
{
    const int width = weight.width, height = weight.height;
    CALO_SCOPED calo_image *loose = NULL;
    CALO_SCOPED calo_plane pull = {0};
    CALO_SCOPED calo_multigrid *solver = NULL;
    CALO_TRY(calo_mask_new(ctx, width, height, CALO_U8, &loose));
    CALO_TRY(calo_plane_new(ctx, width, height, &pull));
    stretching job = {weight, .pull = pull, .loose = loose};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, loosen_tile, &job}));
    CALO_TRY(calo_multigrid_new(ctx, (calo_domain){width, height, loose}, &solver));
    for (int i = 0; i < count; i++) {
        job.values = sums[i];
        CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, divide_tile, &job}));
        CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, pull_tile, &job}));
        CALO_TRY(calo_multigrid_solve(ctx, solver, pull, pull, tolerance));
        CALO_TRY(calo_plane_mix(ctx, (calo_mix){1, sums[i], 1, pull}, sums[i]));
    }
    return CALO_OK;
}
