/* Each tile gathers its frames' equations and solves them on its own. Other scales than the grid's
 * whole ones are reached by resampling. */
#include "ops/restore/superres/fusion.h"

#include "core/simd.h"
#include "ops/restore/superres/enlarge.h"
#include "ops/restore/superres/equations.h"

/* In the frames' pixels. With its halo, a tile has about 300 samples of the grid along a side. */
enum {
    HALO = 8,
    HALO_SIGMAS = 16, /* undoing a blur reaches much further than the blur */
    COARSE_TILE = 112,
    FINE_TILE = 64,
};

typedef struct fusion {
    const calo_burst *burst;
    int scale;
    float blur;
    calo_image *to;
} fusion;

/* The first frame's, since it sets the geometry. */
static calo_plane enlarged_alpha(calo_tile *tile, const fusion *job, calo_rect area)
{
    const double step = 1.0 / job->scale;
    const calo_homography to_frame =
        calo_homography_scale_shift(step, (step - 1) / 2, (step - 1) / 2);
    const calo_view view = {&job->burst->frames->image, CALO_STORED, CALO_REPEAT};
    return calo_block_warp(tile, view, &to_frame, area, CALO_LANCZOS_CLAMPED, NULL).alpha;
}

static void resolve_tile(calo_tile *tile, const void *data)
{
    const fusion *job = data;
    const int scale = job->scale;
    const calo_rect own = {tile->area.x / scale, tile->area.y / scale, tile->area.width / scale,
                           tile->area.height / scale};
    calo_rect area = calo_rect_grow(own, calo_maxi(HALO, (int)(HALO_SIGMAS * job->blur)));
    area.width = calo_pieces(area.width, CALO_MAX_LANES) * CALO_MAX_LANES;
    const calo_equations equations = calo_gather_equations(tile, job->burst, area, scale);
    calo_block block = {{area.x * scale, area.y * scale, area.width * scale, area.height * scale},
                        equations.colours};
    calo_solve_equations(tile, job->burst, &equations, job->blur, block.colour);
    if (calo_has_alpha(job->to))
        block.alpha = enlarged_alpha(tile, job, block.area);
    calo_burst_store(tile, &block, job->to);
}

static calo_status resolve(calo_context *ctx, const fusion *job)
{
    const int side = job->scale * (job->scale == 2 ? COARSE_TILE : FINE_TILE);
    return calo_tiles(ctx, &(calo_job){job->to->width, job->to->height, resolve_tile, job, side,
                                       side, .progress = true});
}

calo_status calo_resolve_burst(calo_context *ctx, const calo_burst *burst, float blur,
                               calo_image *to)
{
    const int width = burst->frames->image.width, height = burst->frames->image.height;
    const int scale = calo_clampi(calo_pieces(to->width, width), 2, CALO_FINEST_GRID);
    calo_stage(ctx, "resolving", 1);
    if (to->width == scale * width && to->height == scale * height)
        return resolve(ctx, &(fusion){burst, scale, blur, to});

    CALO_SCOPED calo_image *whole = NULL;
    const calo_layout layout = {scale * width, scale * height,
                                .type = to->type == CALO_F32 ? CALO_F32 : CALO_U16};
    CALO_TRY(calo_image_like(ctx, to, layout, &whole));
    CALO_TRY(resolve(ctx, &(fusion){burst, scale, blur, whole}));
    return calo_enlarge_by_filter(ctx, whole, CALO_LANCZOS, to);
}
