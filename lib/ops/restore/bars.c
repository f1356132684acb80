/* A bar is opaque, of one colour, and ends in a step from one line to the next. A blank sky or page
 * that was photographed ends more softly. */
#include "ops/restore/bars.h"

#include "math/luma.h"
#include "math/rgb.h"
#include "math/sides.h"
#include "math/totals.h"

enum {
    RINGING = 16,   /* lines of a bar that JPEG's blocks may disturb */
    SETTLED = 3,    /* lines after the step, by which a soft edge would have risen further */
    NARROWEST = 48, /* pixels across a picture that can have bars */
};

static const float deepest_share = 0.4f; /* an upright video in a wide frame leaves 0.34 */

/* How far a line is from the colour of its side's first pixel, where white is 1. */
typedef struct departure {
    float most; /* of any sample, and of alpha from opaque */
    float mean; /* of luma, which JPEG does not spread as it does colour */
} departure;

static departure departure_at(calo_tile *tile, const calo_image *image, int side, int depth)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_view view = {image, CALO_STORED};
    const calo_rect area = calo_side_run(image, side, 0, depth, calo_side_length(image, side));
    const calo_block first = calo_block_load(tile, view, calo_side_run(image, side, 0, 0, 1));
    const calo_block line = calo_block_load(tile, view, area);
    vf most = {0}, sum = {0};
    CALO_EACH_VECTOR (x, y, area) {
        const vf alpha = line.alpha.data ? vf_at(line.alpha, x, y) : vf_splat(1);
        vf largest = 1 - alpha, lighter = {0};
        for (int c = 0; c < 3; c++) {
            const vf difference = vf_at(rgb_plane(&line, c), x, y) - *rgb_plane(&first, c).data;
            largest = vf_max(largest, vf_abs(difference));
            lighter += calo_luma.weight[c] * difference;
        }
        const vi within = vf_first(area.width - x);
        most = vf_max(most, vf_keep(within, largest));
        sum += vf_keep(within, alpha * vf_abs(lighter));
    }
    calo_tile_rewind(tile, mark);
    return (departure){vf_greatest(most), vf_sum(sum) / (float)(area.width * area.height)};
}

typedef struct bar {
    int depth; /* zero if no step was found */
    int reach; /* the deepest that it could be, going by its plain lines */
} bar;

typedef struct survey {
    const calo_image *image;
    bar *bars;
} survey;

static bar bar_along(calo_tile *tile, const calo_image *image, int side)
{
    const float least_step = 8.f / 255, ringing_share = 0.1f, settled_share = 0.7f;
    const int breadth = calo_side_breadth(image, side);
    const int deepest = breadth < NARROWEST ? 0 : (int)(deepest_share * (float)breadth);
    const bool lossy = image->type == CALO_U8;
    const float tolerance = lossy ? 3.5f / 255 : 0;
    int plain = 0;
    while (plain < deepest && departure_at(tile, image, side, plain).most <= tolerance)
        plain++;
    if (plain == 0)
        return (bar){0};

    const int reach = calo_mini(plain + (lossy ? RINGING : 0), deepest - 1);
    float ringing = 0;
    for (int depth = plain; depth <= reach; depth++) {
        const float step = departure_at(tile, image, side, depth).mean;
        if (step > least_step && ringing < ringing_share * step &&
            step > settled_share * departure_at(tile, image, side, depth + SETTLED).mean)
            return (bar){depth, reach};
        ringing = calo_maxf(ringing, step);
    }
    return (bar){0, reach};
}

/* Each tile is one side. */
static void survey_tile(calo_tile *tile, const void *data)
{
    const survey *job = data;
    job->bars[tile->index] = bar_along(tile, job->image, tile->index);
}

/* Beside a scene of its own shade a bar shows no step, and is as deep as the one opposite. */
static int depth_of(bar own, bar opposite)
{
    return own.depth == 0 && opposite.depth <= own.reach ? opposite.depth : own.depth;
}

calo_status calo_find_inside_bars(calo_context *ctx, const calo_image *image, calo_rect *inside)
{
    bar bars[CALO_SIDES] = {0};
    const survey job = {image, bars};
    CALO_TRY(calo_tiles(ctx, &(calo_job){1, CALO_SIDES, survey_tile, &job, 1, 1}));
    int depths[CALO_SIDES];
    for (int side = 0; side < CALO_SIDES; side++)
        depths[side] = depth_of(bars[side], bars[side ^ 1]);
    const int left = depths[CALO_LEFT_SIDE], top = depths[CALO_TOP_SIDE];
    *inside = (calo_rect){left, top, image->width - left - depths[CALO_RIGHT_SIDE],
                          image->height - top - depths[CALO_BOTTOM_SIDE]};
    return CALO_OK;
}
