#include "math/outline.h"

#include <math.h>

#include "core/image.h"

enum {
    MAX_CROSSINGS = 16, /* of one row; a lens's outline has four at most */
    FIRST_TOPS = 128,   /* rows tried as the rectangle's top, before closing in on the best */
    CLOSING_IN = 8,
};

/* A pixel may stick out by this much, so that rounding costs an upright picture no row. */
static const double slack = 1e-3;

/* The share of its area that a rectangle forfeits for lying a whole outline away from the middle:
 * enough to outweigh the rounding to pixels among rectangles that can slide. */
static const double off_centre_cost = 0.05;

/* The pixels of one row from `first` up to `end`. */
typedef struct span {
    int first, end;
} span;

static span overlap(span a, span b)
{
    return (span){calo_maxi(a.first, b.first), calo_mini(a.end, b.end)};
}

void calo_outline_bounds(calo_polygon outline, calo_point *low, calo_point *high)
{
    *low = *high = outline.points[0];
    for (int i = 1; i < outline.count; i++) {
        const calo_point p = outline.points[i];
        *low = (calo_point){fmin(low->x, p.x), fmin(low->y, p.y)};
        *high = (calo_point){fmax(high->x, p.x), fmax(high->y, p.y)};
    }
}

/* Where the outline crosses a level line, from left to right. */
static int find_crossings(calo_polygon outline, double y, double crossings[MAX_CROSSINGS])
{
    int count = 0;
    calo_point from = outline.points[outline.count - 1];
    for (int i = 0; i < outline.count && count < MAX_CROSSINGS; from = outline.points[i++]) {
        const calo_point to = outline.points[i];
        if ((from.y < y) == (to.y < y))
            continue;
        const double x = from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x);
        int place = count++;
        for (; place > 0 && crossings[place - 1] > x; place--)
            crossings[place] = crossings[place - 1];
        crossings[place] = x;
    }
    return count;
}

static span widest_span(calo_polygon outline, double y)
{
    double crossings[MAX_CROSSINGS];
    const int count = find_crossings(outline, y, crossings);
    span widest = {0};
    for (int i = 0; i + 1 < count; i += 2) {
        const span inside = {(int)ceil(crossings[i] + 0.5 - slack),
                             (int)floor(crossings[i + 1] + 0.5 + slack)};
        if (inside.end - inside.first > widest.end - widest.first)
            widest = inside;
    }
    return widest;
}

typedef struct search {
    const span *rows;
    int first_row, row_count;
    calo_point middle;
    double extent, aspect;
    calo_rect best;
    double score;
} search;

/* Offers the rectangle that is `height` rows high within `across`. False once no higher one fits.
 */
static bool offer(search *s, int top, int height, span across)
{
    const int room = across.end - across.first;
    const double wanted = s->aspect > 0 ? fmax(round(height * s->aspect), 1) : room;
    if (room <= 0 || wanted > room)
        return false;
    const int width = (int)wanted;
    if ((double)width * height <= s->score)
        return true;
    const int centred = (int)lround(s->middle.x - (width - 1) / 2.0);
    const calo_rect rect = {calo_clampi(centred, across.first, across.end - width),
                            s->first_row + top, width, height};
    const double offset = fabs(rect.x + (width - 1) / 2.0 - s->middle.x) +
                          fabs(rect.y + (height - 1) / 2.0 - s->middle.y);
    const double score = (double)width * height * (1 - off_centre_cost * offset / s->extent);
    if (score > s->score) {
        s->best = rect;
        s->score = score;
    }
    return true;
}

static void try_top(search *s, int top)
{
    span across = s->rows[top];
    for (int bottom = top; bottom < s->row_count; bottom++) {
        across = overlap(across, s->rows[bottom]);
        if (!offer(s, top, bottom + 1 - top, across))
            return;
    }
}

static void close_in(search *s)
{
    int first = 0, end = s->row_count, step = calo_pieces(s->row_count, FIRST_TOPS);
    for (;; step = calo_pieces(step, CLOSING_IN)) {
        for (int top = first; top < end; top += step)
            try_top(s, top);
        if (step <= 1 || s->score == 0)
            return;
        first = calo_maxi(s->best.y - s->first_row - step, 0);
        end = calo_mini(s->best.y - s->first_row + step, s->row_count);
    }
}

calo_status calo_outline_largest_rect(calo_context *ctx, calo_polygon outline, double aspect,
                                      calo_rect *rect)
{
    for (int i = 0; i < outline.count; i++)
        if (!(fabs(outline.points[i].x) <= CALO_MAX_SIDE &&
              fabs(outline.points[i].y) <= CALO_MAX_SIDE))
            return calo_fail(ctx, CALO_BAD_INPUT, "the result would be over %d pixels long",
                             CALO_MAX_SIDE);
    calo_point low, high;
    calo_outline_bounds(outline, &low, &high);
    const int first_row = (int)floor(low.y), row_count = (int)ceil(high.y) + 1 - first_row;
    CALO_SCOPED span *rows = calo_alloc(ctx, row_count, sizeof *rows);
    if (!rows)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < row_count; i++)
        rows[i] = overlap(widest_span(outline, first_row + i - 0.5 + slack),
                          widest_span(outline, first_row + i + 0.5 - slack));

    search s = {rows,
                first_row,
                row_count,
                .middle = {(low.x + high.x) / 2, (low.y + high.y) / 2},
                .extent = high.x - low.x + high.y - low.y,
                .aspect = aspect};
    close_in(&s);
    *rect = s.best;
    return CALO_OK;
}
