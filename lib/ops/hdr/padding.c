/* Padding runs along a side of the frame, up to a straight, crisp line. It is painted black or a
 * pure primary, or in a frame with alpha is transparent. Paint would be taken for something that
 * moved, and a pyramid spreads even a hidden colour. White is never paint: a clipped sky above a
 * roof looks the same, and tells how bright it was. */
#include "ops/hdr/padding.h"

#include <math.h>
#include <string.h>

#include "core/block.h"
#include "core/copy.h"
#include "math/sides.h"

enum {
    PROBES = 64,        /* along each side */
    FEWEST_PROBES = 10, /* that end on a line; a turned frame's padding takes half a side */
    DEEPEST_ONE_IN = 8,
    STEP_WIDTH = 2, /* pixels, over which interpolation has blurred the line */
};

/* Of white, in 8-bit frames: JPEG's ringing stays below the first, and a step reaches the second.
 */
static const float paint_tolerance = 6.f / 255, least_step = 14.f / 255;
static const float slack = 1.5f; /* pixels that the padding's end may lie off its line */

/* A run of padding, from a side inwards. */
typedef struct probe {
    int place, depth;
    bool crisp; /* it ends in a step */
} probe;

/* The padding's depth along a side, where that is positive. */
typedef struct line {
    bool found;
    float start, slope;
} line;

typedef struct survey {
    calo_frames frames;
    line (*lines)[CALO_SIDES];
} survey;

static calo_rect pixel_at(const calo_image *image, int side, int place, int depth)
{
    return calo_side_run(image, side, place, depth, 1);
}

static float off_paint(const calo_block *pixel)
{
    float highest = 0, second = 0;
    for (int c = 0; c < pixel->colours; c++) {
        const float value = fabsf(pixel->colour[c].data[0]);
        second = calo_maxf(second, calo_minf(value, highest));
        highest = calo_maxf(highest, value);
    }
    const float off_primary =
        pixel->colours == 3 ? calo_maxf(second, fabsf(1 - highest)) : INFINITY;
    return calo_minf(highest, off_primary);
}

/* How far a pixel is from being padding, as a share of white. */
static float off_padding(calo_tile *tile, const calo_image *image, calo_rect at)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_block pixel = CALO_DISPATCH(calo_block_load)(tile, (calo_view){image}, at);
    const float off = pixel.alpha.data ? pixel.alpha.data[0] : off_paint(&pixel);
    calo_tile_rewind(tile, mark);
    return off;
}

static bool is_padding(calo_tile *tile, const calo_image *image, calo_rect pixel)
{
    return off_padding(tile, image, pixel) <= (image->type == CALO_U8 ? paint_tolerance : 0);
}

/* In strides that double and then halve, as a dark frame may be black all over. */
static probe probe_at(calo_tile *tile, const calo_image *image, int side, int place)
{
    const int deepest = calo_side_breadth(image, side) / DEEPEST_ONE_IN;
    int depth = 0;
    bool growing = true;
    for (int stride = 1; stride > 0; stride = growing ? 2 * stride : stride / 2)
        if (depth + stride <= deepest &&
            is_padding(tile, image, pixel_at(image, side, place, depth + stride - 1)))
            depth += stride;
        else
            growing = false;
    const bool crisp = depth > 0 && depth < deepest &&
                       off_padding(tile, image, pixel_at(image, side, place, depth + STEP_WIDTH)) >
                           (image->type == CALO_U8 ? least_step : 0);
    return (probe){place, depth, crisp};
}

static float depth_on(line edge, int place)
{
    return edge.start + edge.slope * (float)place;
}

/* A probe may overshoot the line, where the scene is black too, but hardly fall short of it. */
static float support_for(line edge, const probe *probes)
{
    const float overshoot_cost = 0.5f, shortfall_cost = 4;
    float support = 0;
    for (const probe *p = probes; p < probes + PROBES; p++) {
        const float expected = depth_on(edge, p->place), beyond = (float)p->depth - expected;
        if (expected < 0.5f)
            continue;
        if (p->depth == 0 || beyond < -slack)
            support -= shortfall_cost;
        else if (p->crisp)
            support += beyond > slack ? -overshoot_cost : 1;
    }
    return support;
}

/* The best of the lines through two probes. */
static line fit_line(const probe *probes)
{
    line best = {0};
    float most = FEWEST_PROBES - 1;
    for (const probe *a = probes; a < probes + PROBES; a++)
        for (const probe *b = probes; a->crisp && b < probes + PROBES; b++) {
            if (a == b)
                continue;
            const float slope = (float)(b->depth - a->depth) / (float)(b->place - a->place);
            const line edge = {true, (float)a->depth - slope * (float)a->place, slope};
            const float support = support_for(edge, probes);
            if (support > most) {
                most = support;
                best = edge;
            }
        }
    return best;
}

/* Each tile is one side of one frame. */
static void survey_tile(calo_tile *tile, const void *data)
{
    const survey *job = data;
    const int frame = tile->index / CALO_SIDES, side = tile->index % CALO_SIDES;
    const calo_image *image = job->frames.images[frame];
    const int length = calo_side_length(image, side);
    if (length < PROBES)
        return;
    probe probes[PROBES];
    for (int i = 0; i < PROBES; i++)
        probes[i] = probe_at(tile, image, side, (int)((i + 0.5) * length / PROBES));
    job->lines[frame][side] = fit_line(probes);
}

/* A bar that lies alike in every frame belongs to the picture. */
static bool is_common(const survey *job, int side)
{
    const int ends[] = {0, calo_side_length(job->frames.images[0], side) - 1};
    const line first = job->lines[0][side];
    for (int frame = 0; frame < job->frames.count; frame++)
        for (int i = 0; i < CALO_COUNT(ends); i++) {
            const line own = job->lines[frame][side];
            if (!own.found || fabsf(depth_on(own, ends[i]) - depth_on(first, ends[i])) > slack)
                return false;
        }
    return true;
}

/* Makes paint transparent, and continues the picture under what is transparent. */
static void clear_side(const calo_image *image, int side, line edge, bool painted)
{
    static const uint8_t transparent[sizeof(float)] = {0};
    const size_t alpha_size = calo_type_size(image->type);
    const size_t colour_size = calo_pixel_size(image) - alpha_size;
    const float deepest = (float)calo_side_breadth(image, side) - 1;
    for (int place = 0; place < calo_side_length(image, side); place++) {
        const int end = (int)ceilf(calo_clampf(depth_on(edge, place) + slack, 0, deepest));
        const uint8_t *first_true =
            calo_image_part(image, pixel_at(image, side, place, end)).pixels;
        for (int depth = 0; depth < end; depth++) {
            uint8_t *pixel = calo_image_part(image, pixel_at(image, side, place, depth)).pixels;
            if (painted)
                memcpy(pixel + colour_size, transparent, alpha_size);
            if (memcmp(pixel + colour_size, transparent, alpha_size) == 0)
                memcpy(pixel, first_true, colour_size);
        }
    }
}

static calo_status clear_frame(calo_context *ctx, const calo_image *frame, const line *lines,
                               calo_image **cleared)
{
    bool padded = false;
    for (int side = 0; side < CALO_SIDES; side++)
        padded |= lines[side].found;
    if (!padded) {
        *cleared = calo_retain(frame);
        return CALO_OK;
    }
    const bool painted = !calo_has_alpha(frame);
    const calo_conversion with_alpha = {.channels = frame->channels + 1};
    CALO_TRY(painted ? calo_image_convert(ctx, frame, &with_alpha, cleared)
                     : calo_image_copy(ctx, frame, frame->type, cleared));
    for (int side = 0; side < CALO_SIDES; side++)
        if (lines[side].found)
            clear_side(*cleared, side, lines[side], painted);
    return CALO_OK;
}

calo_status calo_clear_padding(calo_context *ctx, calo_frames frames, calo_image **cleared)
{
    CALO_SCOPED line(*lines)[CALO_SIDES] = calo_alloc_zeroed(ctx, frames.count, sizeof *lines);
    if (!lines)
        return CALO_SYSTEM_FAILURE;
    const survey job = {frames, lines};
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){1, frames.count * CALO_SIDES, survey_tile, &job, .tile_height = 1}));
    for (int side = 0; side < CALO_SIDES; side++)
        if (is_common(&job, side))
            for (int frame = 0; frame < frames.count; frame++)
                lines[frame][side].found = false;
    for (int frame = 0; frame < frames.count; frame++)
        CALO_TRY(clear_frame(ctx, frames.images[frame], lines[frame], &cleared[frame]));
    return CALO_OK;
}
