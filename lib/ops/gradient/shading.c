/* Not in the paper, which flattens small regions. Over a large one the gentle slopes that are
 * dropped add up, so that a sky turns grey or clips. Giving back a wide blur of all that was
 * dropped takes the broad part out of the change, and leaves the edges as they are. */
#include "ops/gradient/shading.h"

#include "core/simd.h"
#include "math/shrink.h"
#include "ops/gradient/guidance.h"

enum {
    ACROSS,
    DOWN,
    AXES
};

static calo_plane plane_for(const calo_shading *shading, int colour, int axis)
{
    const int top = (colour * AXES + axis) * shading->rows;
    return calo_plane_crop(shading->planes,
                           (calo_rect){0, top, shading->planes.width, shading->rows});
}

typedef struct measuring {
    const calo_edit *edit;
    const calo_shading *shading;
} measuring;

static void measure_tile(calo_tile *tile, const void *data)
{
    const measuring *job = data;
    const calo_rect area = tile->area, reach = {area.x, area.y, area.width + 1, area.height + 1};
    const calo_block guide = calo_guide_load(tile, job->edit, reach);
    const calo_plane gain = calo_guidance_gain(tile, job->edit, &guide);
    const calo_plane inside = calo_domain_load(tile, job->edit->region, area);
    const calo_plane dropped = calo_tile_plane(tile, area.width, area.height);
    const int cell = job->shading->cell;
    const calo_rect cells = {area.x / cell, area.y / cell, calo_pieces(area.width, cell),
                             calo_pieces(area.height, cell)};
    const calo_plane means = calo_tile_plane(tile, cells.width, cells.height);
    for (int c = 0; c < guide.colours; c++)
        for (int axis = 0; axis < AXES; axis++) {
            CALO_EACH_VECTOR (x, y, area) {
                const int i = x + (axis == ACROSS), j = y + (axis == DOWN);
                vf rise = vf_at(guide.colour[c], i, j) - vf_at(guide.colour[c], x, y);
                vf share = vf_at(inside, x, y) * (1 - vf_min(vf_at(gain, x, y), vf_at(gain, i, j)));
                vf_put(dropped, x, y, vf_keep(vf_abs(rise) < CALO_BOUNDLESS, share * rise));
            }
            calo_shrink_plane(tile, dropped, cell, means);
            calo_plane_copy(means, calo_plane_crop(plane_for(job->shading, c, axis), cells));
        }
}

calo_status calo_shading_measure(calo_context *ctx, const calo_patches *patches,
                                 const calo_edit *edit, calo_shading *shading)
{
    const float sigma = (float)edit->params.shading;
    if (edit->params.method != CALO_POISSON_FLATTEN || sigma == 0)
        return CALO_OK;
    /* Cells divide a patch, so that no two tiles share one. */
    int cell = CALO_PATCH_HEIGHT;
    while (cell > 1 && (float)cell > sigma / 2)
        cell /= 2;
    *shading = (calo_shading){.cell = cell, .rows = calo_pieces(patches->height, cell)};
    CALO_TRY(calo_plane_new(ctx, calo_pieces(patches->width, cell),
                            edit->channels * AXES * shading->rows, &shading->planes));
    calo_plane_fill(shading->planes, 0);
    const measuring job = {edit, shading};
    CALO_TRY(calo_patches_run(ctx, patches, (calo_job){.run = measure_tile, &job}));
    for (int c = 0; c < edit->channels; c++)
        for (int axis = 0; axis < AXES; axis++) {
            const calo_plane plane = plane_for(shading, c, axis);
            CALO_TRY(calo_blur_plane(ctx, plane, sigma / (float)cell, plane));
        }
    return CALO_OK;
}

void calo_shading_restore(calo_tile *tile, const calo_edit *edit, const calo_shading *shading,
                          int colour, calo_plane right_side)
{
    const calo_rect area = tile->area, around = calo_rect_grow(area, 1);
    const calo_plane across =
        calo_enlarged(tile, plane_for(shading, colour, ACROSS), shading->cell, around);
    const calo_plane down =
        calo_enlarged(tile, plane_for(shading, colour, DOWN), shading->cell, around);
    /* No link crosses the target's edge. */
    const int last_x = edit->target->width - 1 - area.x, last_y = edit->target->height - 1 - area.y;
    CALO_EACH_VECTOR (x, y, area) {
        vf total = vf_keep(~vf_first(1 - area.x - x), vf_at(across, x, y + 1)) -
                   vf_keep(vf_first(last_x - x), vf_at(across, x + 1, y + 1));
        if (area.y + y > 0)
            total += vf_at(down, x + 1, y);
        if (y < last_y)
            total -= vf_at(down, x + 1, y + 1);
        vf_put(right_side, x, y, vf_at(right_side, x, y) + total);
    }
}
