/* Interpolation, and the iterative back-projection of Irani and Peleg, "Improving resolution by
 * image registration" (1991): shrink the estimate, and add to it the enlarged error.
 *
 * Every step is linear, so the errors are summed at the small size and enlarged once. Every step is
 * separable too, so the rounds are run along the columns and then along the rows, which has the
 * same limit and needs no halo. */
#include "ops/restore/superres/enlarge.h"

#include "core/simd.h"
#include "math/rescale.h"
#include "math/transpose.h"
#include "ops/restore/encoded.h"

enum {
    ROUNDS = 4, /* each at least halves the error */
    LINES = 64, /* to a tile */
};

/* Radiance has highlights so bright that a filter's rings around them would be negative light. */
static calo_status interpolate(calo_context *ctx, calo_view from, calo_filter filter,
                               calo_image *to)
{
    const int width = from.image->width, height = from.image->height;
    const calo_image target = calo_encoded(to);
    return calo_rescale(ctx, from, calo_axis_whole(width, to->width),
                        calo_axis_whole(height, to->height),
                        to->kind == CALO_RADIANCE ? CALO_LANCZOS_CLAMPED : filter,
                        (calo_view){&target, CALO_PREMULTIPLIED});
}

calo_status calo_enlarge_by_filter(calo_context *ctx, const calo_image *from, calo_filter filter,
                                   calo_image *to)
{
    const calo_image source = calo_encoded(from);
    return interpolate(ctx, (calo_view){&source, CALO_PREMULTIPLIED}, filter, to);
}

/* One direction's rounds, on whole lines. */
typedef struct pass {
    calo_view from, to;
    bool across;
    int enlarged; /* the length of a line in the result */
    bool clamped; /* no sample may leave the range of its neighbours and itself */
} pass;

VF_INLINE vf within_neighbours(vf value, calo_plane columns, int x, int y)
{
    const vf above = vf_at(columns, x, calo_maxi(y - 1, 0)), own = vf_at(columns, x, y);
    const vf below = vf_at(columns, x, calo_mini(y + 1, columns.height - 1));
    value = vf_max(value, vf_min(own, vf_min(above, below)));
    return vf_min(value, vf_max(own, vf_max(above, below)));
}

/* Replaces each column with the one that, enlarged and then shrunk, gives it back. */
static void project_columns(calo_tile *tile, const pass *job, calo_plane columns)
{
    const int small = columns.height, large = job->enlarged;
    const calo_weights up =
        calo_weights_of(tile, CALO_LANCZOS, calo_axis_whole(small, large), 0, large);
    const calo_weights down =
        calo_weights_of(tile, CALO_BICUBIC, calo_axis_whole(large, small), 0, small);
    const calo_plane given = calo_tile_plane(tile, columns.width, small);
    const calo_plane shrunk = calo_tile_plane(tile, columns.width, small);
    const calo_plane estimate = calo_tile_plane(tile, columns.width, large);
    calo_plane_copy(columns, given);
    for (int round = 0; round < ROUNDS; round++) {
        calo_weights_apply(&up, columns, estimate);
        calo_weights_apply(&down, estimate, shrunk);
        CALO_EACH_VECTOR (x, y, columns) {
            const vf next = vf_at(columns, x, y) + vf_at(given, x, y) - vf_at(shrunk, x, y);
            vf_put(columns, x, y, job->clamped ? within_neighbours(next, given, x, y) : next);
        }
    }
}

static void project_tile(calo_tile *tile, const void *data)
{
    const pass *job = data;
    const calo_block block = calo_block_load(tile, job->from, tile->area);
    const size_t mark = calo_tile_mark(tile);
    for (int c = 0; c < job->from.image->channels; c++) {
        const calo_plane channel = *calo_block_channel(&block, c);
        const calo_plane columns = job->across ? calo_transposed(tile, channel) : channel;
        project_columns(tile, job, columns);
        if (job->across)
            calo_plane_copy(calo_transposed(tile, columns), channel);
        calo_tile_rewind(tile, mark);
    }
    calo_block_store(tile, job->to, &block);
}

calo_status calo_enlarge_by_backprojection(calo_context *ctx, const calo_image *from,
                                           calo_image *to)
{
    const int width = from->width, height = from->height;
    CALO_SCOPED calo_image *sharpened = NULL;
    CALO_TRY(calo_image_new(ctx, width, height, from->channels, CALO_F32, &sharpened));
    const calo_image source = calo_encoded(from);
    const calo_view sums = {sharpened};
    const bool clamped = from->kind == CALO_RADIANCE;
    const pass down = {{&source, CALO_PREMULTIPLIED}, sums, false, to->height, clamped};
    const pass across = {sums, sums, true, to->width, clamped};
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, project_tile, &down, LINES, height}));
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, project_tile, &across, width, LINES}));
    return interpolate(ctx, sums, CALO_LANCZOS, to);
}
