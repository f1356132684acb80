/* One pass over the whole picture, which notes each cell's edges.
 *
 * Softness is read from the steepest slope in each direction, as in Delbracio and others,
 * "Polyblur", 2021. They compare the slope with the picture's range; here it is compared with the
 * slope after a further blur, so that the edge's own contrast cancels. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/totals.h"
#include "ops/restore/deblur/blind/parts.h"

/* Light from which a pixel counts as clipped. JPEG leaves white a little uneven. */
static const float clipped_from = 0.96f;

/* Sigmas in pixels. The fine one only calms the noise. */
static const float fine_sigma = 0.7f, coarse_sigma = 2;
static const float difference_variance = 1.0f / 3; /* that a central difference adds */

calo_light calo_light_of(calo_tile *tile, const calo_image *image, const calo_block *block)
{
    const calo_rect area = block->area;
    const calo_light light = {calo_tile_plane(tile, area.width, area.height),
                              calo_tile_plane(tile, area.width, area.height)};
    calo_block_luminance(block, calo_space_luminance(&image->space), light.value);
    const float limit = image->kind == CALO_RADIANCE ? INFINITY : clipped_from;
    const calo_plane green = block->colour[block->colours / 2]; /* most of the luminance */
    CALO_EACH_VECTOR (x, y, area) {
        vi obeys = vf_at(green, x, y) < limit;
        if (block->alpha.data)
            obeys &= vf_at(block->alpha, x, y) > 0.99f;
        vf_put(light.trust, x, y, vf_keep(obeys, vf_splat(1)));
    }
    return light;
}

typedef struct survey_job {
    const calo_image *image;
    calo_gaussian fine, coarse;
    calo_edge_survey survey;
} survey_job;

VF_INLINE void slopes_at(calo_plane plane, int x, int y, vf slope[CALO_DIRECTIONS])
{
    slope[0] = (vf_at(plane, x + 1, y) - vf_at(plane, x - 1, y)) * 0.5f;
    slope[1] = (vf_at(plane, x, y + 1) - vf_at(plane, x, y - 1)) * 0.5f;
    slope[2] = (slope[0] + slope[1]) * (float)M_SQRT1_2;
    slope[3] = (slope[0] - slope[1]) * (float)M_SQRT1_2;
}

static calo_edge_cell measure_cell(calo_plane fine, calo_plane coarse)
{
    vf steepest[2][CALO_DIRECTIONS] = {0}, xx = {0}, xy = {0}, yy = {0};
    CALO_EACH_VECTOR (x, y, fine) {
        vf slope[2][CALO_DIRECTIONS];
        slopes_at(fine, x, y, slope[0]);
        slopes_at(coarse, x, y, slope[1]);
        for (int scale = 0; scale < 2; scale++)
            for (int d = 0; d < CALO_DIRECTIONS; d++)
                steepest[scale][d] = vf_max(vf_abs(slope[scale][d]), steepest[scale][d]);
        xx += slope[1][0] * slope[1][0];
        xy += slope[1][0] * slope[1][1];
        yy += slope[1][1] * slope[1][1];
    }
    calo_edge_cell cell = {.xx = vf_sum(xx), .xy = vf_sum(xy), .yy = vf_sum(yy)};
    for (int d = 0; d < CALO_DIRECTIONS; d++) {
        cell.fine[d] = vf_greatest(steepest[0][d]);
        cell.coarse[d] = vf_greatest(steepest[1][d]);
    }
    return cell;
}

static bool is_trusted(calo_plane trust)
{
    vi doubted = {0};
    CALO_EACH_VECTOR (x, y, trust)
        doubted |= vf_first(trust.width - x) & (vf_at(trust, x, y) < 1);
    return !vf_any(doubted);
}

static calo_plane smoothed(calo_tile *tile, calo_plane from, const calo_gaussian *gaussian,
                           int halo)
{
    const calo_rect kept = calo_rect_grow((calo_rect){0, 0, from.width, from.height}, -halo);
    const calo_plane to = calo_tile_plane(tile, kept.width, kept.height);
    calo_blur_tile(tile, calo_plane_crop(from, calo_rect_grow(kept, gaussian->radius)), gaussian,
                   to);
    return to;
}

static void survey_tile(calo_tile *tile, const void *data)
{
    const survey_job *job = data;
    const int halo = job->coarse.radius;
    const calo_block block = calo_block_load(tile, (calo_view){job->image, CALO_LINEAR},
                                             calo_rect_grow(tile->area, halo + 1));
    const calo_light light = calo_light_of(tile, job->image, &block);
    const calo_plane fine = smoothed(tile, light.value, &job->fine, halo);
    const calo_plane coarse = smoothed(tile, light.value, &job->coarse, halo);
    for (int y = 0; y < tile->area.height; y += CALO_CELL)
        for (int x = 0; x < tile->area.width; x += CALO_CELL) {
            const calo_rect part = {x + 1, y + 1, CALO_CELL, CALO_CELL};
            const calo_rect near = {x + halo - 2, y + halo - 2, CALO_CELL + 6, CALO_CELL + 6};
            const int index = (tile->area.y + y) / CALO_CELL * job->survey.across +
                              (tile->area.x + x) / CALO_CELL;
            if (is_trusted(calo_plane_crop(light.trust, near)))
                job->survey.cells[index] =
                    measure_cell(calo_plane_crop(fine, part), calo_plane_crop(coarse, part));
        }
}

calo_status calo_survey_edges(calo_context *ctx, const calo_image *image, calo_edge_survey *survey)
{
    const int across = calo_pieces(image->width, CALO_CELL);
    const int down = calo_pieces(image->height, CALO_CELL);
    *survey = (calo_edge_survey){
        calo_alloc_zeroed(ctx, (size_t)across * down, sizeof(calo_edge_cell)), across, down};
    if (!survey->cells)
        return CALO_SYSTEM_FAILURE;
    const survey_job job = {image, calo_gaussian_of(fine_sigma), calo_gaussian_of(coarse_sigma),
                            *survey};
    return calo_tiles(ctx, &(calo_job){across * CALO_CELL, down * CALO_CELL, survey_tile, &job,
                                       8 * CALO_CELL, 4 * CALO_CELL});
}

float calo_survey_worth(const calo_edge_survey *survey, calo_rect area)
{
    const calo_rect cells = calo_rect_clip((calo_rect){area.x / CALO_CELL, area.y / CALO_CELL,
                                                       calo_pieces(area.width, CALO_CELL),
                                                       calo_pieces(area.height, CALO_CELL)},
                                           survey->across, survey->down);
    double xx = 0, xy = 0, yy = 0;
    for (int y = cells.y; y < cells.y + cells.height; y++)
        for (int x = cells.x; x < cells.x + cells.width; x++) {
            const calo_edge_cell *cell = &survey->cells[y * survey->across + x];
            /* By slope rather than by its square, so that many edges outweigh one bright one. */
            const double weight = 1 / sqrt((double)cell->xx + cell->yy + 1e-30);
            xx += weight * cell->xx;
            xy += weight * cell->xy;
            yy += weight * cell->yy;
        }
    return (float)(xx + yy - hypot(xx - yy, 2 * xy));
}

/* How much steeper the picture's steepest edges are at the fine scale than at the coarse. */
static double crispness_along(const calo_edge_survey *survey, int direction)
{
    double fine = 0, coarse = 0;
    for (int i = 0; i < survey->across * survey->down; i++) {
        const calo_edge_cell *cell = &survey->cells[i];
        const double slope = cell->fine[direction], square = slope * slope;
        fine += square * square * slope;
        coarse += square * square * cell->coarse[direction];
    }
    return coarse > 0 ? fine / coarse : INFINITY;
}

/* A step that is blurred to a variance v has a slope in proportion to 1 / sqrt(v). Lines and
 * texture pass for sharper than they are, which errs on the side of doing less. */
static float variance_of(double crispness)
{
    const double ratio = fmax(crispness * crispness, 1.01);
    return (float)((coarse_sigma * coarse_sigma - fine_sigma * fine_sigma) / (ratio - 1) -
                   fine_sigma * fine_sigma - difference_variance);
}

calo_spread calo_survey_softness(const calo_edge_survey *survey)
{
    float along[CALO_DIRECTIONS], mean = 0;
    for (int d = 0; d < CALO_DIRECTIONS; d++) {
        along[d] = variance_of(crispness_along(survey, d));
        mean += along[d] / CALO_DIRECTIONS;
    }
    const float stretch = (along[0] - along[1]) / 2;
    return (calo_spread){mean + stretch, (along[2] - along[3]) / 2, mean - stretch};
}
