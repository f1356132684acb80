/* Replacing one field's rows from the other's.
 *
 * The edge method is edge-based line averaging (Doyle and Looymans, 1990): look for the direction
 * in which the rows above and below agree, and interpolate along it. Plain, that scatters specks.
 * Here agreement is judged over a window and three pairs of rows, the directions are blended rather
 * than chosen, and the interpolation is cubic. The constants were tuned on photographs with every
 * other row withheld. */
#include <stdlib.h>

#include "core/simd.h"
#include "math/rescale.h"
#include "math/shrink.h"
#include "ops/restore/deinterlace/fields.h"

enum {
    FLATTEST = 3,                 /* pixels across for each row down, along an edge */
    WINDOW = 4,                   /* on each side */
    HALO = 3 * FLATTEST + WINDOW, /* across; down it is 3 rows */
    DIRECTIONS = 2 * FLATTEST + 1,
    TILE_WIDTH = 256,
    TILE_HEIGHT = 48, /* even, so that every tile starts on the top field */
};

/* Each pixel of slant adds this share to a direction's disagreement, as chance likenesses abound.
 */
static const float slant_cost = 0.6f;

/* A disagreement that is only noise. */
static const float noise = 0.004f;

/* The cubic may fall below the darker of its neighbours by this share of it. More would draw a
 * black line beside a lamp. */
static const float undershoot = 0.25f;

/* Every other row of a plane from `first` on, with its columns counted from `left`. */
static calo_plane alternate_rows(calo_plane plane, int left, int first, int width, int count)
{
    calo_plane field = calo_plane_crop(plane, (calo_rect){left, first, width, count});
    field.stride *= 2;
    return field;
}

/* One channel of a tile. Missing row y lies between kept rows y and y + 1; the kept ones can be
 * read from -1 to two past the last, and HALO beyond each end. */
typedef struct field_pair {
    calo_plane kept, missing;
} field_pair;

VF_INLINE vf disagreement(calo_plane guide, int x, int y, int slant)
{
    return vf_abs(vf_at(guide, x + slant, y) - vf_at(guide, x - slant, y + 1));
}

/* Fills a row of weights for each direction, for missing row y. */
static void weigh_directions(calo_plane guide, int y, float *along, calo_plane weights)
{
    for (int slant = -FLATTEST; slant <= FLATTEST; slant++) {
        for (int x = -WINDOW; x < guide.width + WINDOW; x += VF_LANES)
            vf_store(along + x + WINDOW, 2 * disagreement(guide, x, y, slant) +
                                             disagreement(guide, x + 2 * slant, y - 1, slant) +
                                             disagreement(guide, x - 2 * slant, y + 1, slant));
        const float handicap = 1 + slant_cost * (float)abs(slant);
        for (int x = 0; x < guide.width; x += VF_LANES) {
            vf sum = vf_load(along + x);
            for (int i = 1; i <= 2 * WINDOW; i++)
                sum += vf_load(along + x + i);
            const vf mean = vf_min(sum * (0.25f / (2 * WINDOW + 1)), vf_splat(1e4f));
            const vf cost = handicap * (mean + noise), squared = cost * cost;
            vf_put(weights, x, slant + FLATTEST, 1 / (squared * squared));
        }
    }
}

VF_INLINE vf along_edges(calo_plane kept, int x, int y, calo_plane weights)
{
    vf sum = {0}, total = {0}, darkest = vf_splat(INFINITY);
    for (int slant = -FLATTEST; slant <= FLATTEST; slant++) {
        const vf above = vf_at(kept, x + slant, y), below = vf_at(kept, x - slant, y + 1);
        const vf outer = vf_at(kept, x + 3 * slant, y - 1) + vf_at(kept, x - 3 * slant, y + 2);
        const vf weight = vf_at(weights, x, slant + FLATTEST);
        sum += weight * (9 * (above + below) - outer);
        total += weight;
        darkest = vf_min(darkest, vf_min(above, below));
    }
    return vf_max(sum / (16 * total), darkest - undershoot * vf_abs(darkest));
}

/* What edges are found in: the kept field's luma, mixed with alpha if there is any. */
static calo_plane guide_of(calo_tile *tile, const field_pair *channels, const calo_block *block)
{
    const calo_plane first = channels->kept;
    const calo_plane whole = calo_tile_plane(tile, first.width + 2 * HALO, first.height + 3);
    const calo_plane guide =
        calo_plane_crop(whole, (calo_rect){HALO, 1, first.width, first.height});
    for (int y = -1; y < guide.height + 2; y++)
        for (int x = -HALO; x < guide.width + HALO; x += VF_LANES) {
            vf luma = vf_at(first, x, y);
            if (block->colours == 3)
                luma = 0.3f * luma + 0.55f * vf_at(channels[1].kept, x, y) +
                       0.15f * vf_at(channels[2].kept, x, y);
            if (block->alpha.data)
                luma += vf_at(channels[block->colours].kept, x, y);
            vf_put(guide, x, y, luma);
        }
    return guide;
}

typedef struct replacing {
    calo_view from, to;
    calo_deinterlace_params params;
    calo_plane motion;
} replacing;

VF_INLINE vf interpolate(const replacing *job, calo_plane kept, int x, int y, calo_plane weights)
{
    if (job->params.method == CALO_DEINTERLACE_EDGE)
        return along_edges(kept, x, y, weights);
    if (job->params.method == CALO_DEINTERLACE_LINEAR)
        return 0.5f * (vf_at(kept, x, y) + vf_at(kept, x, y + 1));
    return vf_at(kept, x, job->params.field == CALO_FIELD_TOP ? y : y + 1);
}

static bool any_moves(const float *motion, int width)
{
    vi moves = {0};
    for (int x = 0; x < width; x += VF_LANES)
        moves |= vf_first(width - x) & (vf_load(motion + x) > 0);
    return vf_any(moves);
}

static calo_plane motion_in(calo_tile *tile, const replacing *job)
{
    if (job->motion.data)
        return calo_enlarged(tile, job->motion, CALO_MOTION_CELL, tile->area);
    const calo_plane all = calo_tile_plane(tile, tile->area.width, tile->area.height);
    calo_plane_fill(all, 1);
    return all;
}

static void replace_tile(calo_tile *tile, const void *data)
{
    const replacing job = *(const replacing *)data;
    const calo_rect area = tile->area;
    const int channel_count = job.from.image->channels, width = area.width;
    const int first = job.params.field == CALO_FIELD_TOP, count = (area.height + 1 - first) / 2;
    /* Wide enough for whole vectors, as the missing rows are written in place. */
    const int padded = calo_pieces(width, VF_LANES) * VF_LANES;
    calo_block block = calo_block_load(
        tile, job.from, (calo_rect){area.x - HALO, area.y - 3, padded + 2 * HALO, area.height + 6});
    field_pair channels[4] = {0};
    for (int c = 0; c < channel_count; c++) {
        const calo_plane plane = *calo_block_channel(&block, c);
        channels[c] = (field_pair){alternate_rows(plane, HALO, first + 2, width, count),
                                   alternate_rows(plane, HALO, first + 3, width, count)};
    }
    const calo_plane motion = alternate_rows(motion_in(tile, &job), 0, first, width, count);
    const bool directed = job.params.method == CALO_DEINTERLACE_EDGE && count > 0;
    const calo_plane guide = directed ? guide_of(tile, channels, &block) : (calo_plane){0};
    const calo_plane weights = calo_tile_plane(tile, width, DIRECTIONS);
    float *along = calo_tile_plane(tile, width + 2 * WINDOW, 1).data;

    for (int y = 0; y < count; y++) {
        if (!any_moves(calo_row(motion, y), width))
            continue;
        if (directed)
            weigh_directions(guide, y, along, weights);
        for (int c = 0; c < channel_count; c++)
            for (int x = 0; x < width; x += VF_LANES) {
                const vf share = vf_clamp(vf_at(motion, x, y), 0, 1);
                vf_put(channels[c].missing, x, y,
                       (1 - share) * vf_at(channels[c].missing, x, y) +
                           share * interpolate(&job, channels[c].kept, x, y, weights));
            }
    }
    calo_block_settle_alpha(&block);
    calo_block_store(tile, job.to, &block);
}

calo_status calo_replace_field(calo_context *ctx, calo_view from,
                               const calo_deinterlace_params *params, calo_plane motion,
                               calo_view to)
{
    const replacing job = {from, to, *params, motion};
    return calo_tiles(ctx, &(calo_job){to.image->width, to.image->height, replace_tile, &job,
                                       TILE_WIDTH, TILE_HEIGHT, .progress = true});
}
