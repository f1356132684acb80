/* The search for a block. The paper tries every place in the texture at full size. Here that is
 * done on the finest level of a pyramid that a fixed effort allows, and the best places are then
 * followed down to full size; so the time for each pixel of the result has a bound. */
#include "core/random.h"
#include "core/simd.h"
#include "ops/edit/quilt/parts.h"

enum {
    CELL = 4, /* places are judged in squares of this side, each of which offers its best */
    SHORTLIST = 16,
};

/* Comparisons of one sample at one place, for each pixel of the block. */
static const double effort = 4000;

/* On a reduced level, a pixel that is less known than this is mostly the blur's tail. */
static const float least_known = 0.4f;

/* One sample that counts: `from` is where the block at place (0, 0) has it. */
typedef struct probe {
    const float *from;
    float value, weight;
} probe;

/* A wish on one level. */
typedef struct query {
    probe *probes;
    size_t count;
    ptrdiff_t stride;
    int last_x, last_y; /* the last place at which the block fits */
} query;

typedef struct place {
    int x, y;
    float error;
} place;

/* The best first. */
typedef struct shortlist {
    int count;
    place places[SHORTLIST];
} shortlist;

static query make_query(calo_tile *tile, const calo_quilt_features *features,
                        const calo_quilt_wish *wish, int level)
{
    const calo_plane known = wish->known, texture = features->pyramid[0].level[level];
    const size_t most = (size_t)known.width * known.height * features->count;
    query q = {calo_tile_alloc(tile, most, sizeof(probe)), 0, texture.stride,
               texture.width - known.width, texture.height - known.height};
    for (int i = 0; i < features->count; i++) {
        const bool is_tone = i == features->channels;
        for (int y = 0; y < known.height; y++)
            for (int x = 0; x < known.width; x++) {
                const float share = is_tone ? 1 : calo_row(known, y)[x];
                if (share >= least_known)
                    q.probes[q.count++] =
                        (probe){calo_row(features->pyramid[i].level[level], y) + x,
                                calo_row(wish->value[i], y)[x] / share,
                                share * (is_tone ? wish->tone_weight : wish->channel_weight)};
            }
    }
    return q;
}

static calo_plane reduced(calo_tile *tile, calo_plane plane)
{
    const calo_rect area = {0, 0, (plane.width + 1) / 2, (plane.height + 1) / 2};
    const calo_patch half = calo_tile_patch(tile, area);
    calo_reduce_patch(tile, (calo_patch){plane}, half);
    return half.plane;
}

static double places_in(const query *q)
{
    return (q->last_x + 1.) * (q->last_y + 1.);
}

/* Makes a query for each level down to the one to be searched, and gives that level. */
static int make_queries(calo_tile *tile, const calo_quilt_features *features, calo_quilt_wish wish,
                        double budget, query *queries)
{
    for (int level = 0;; level++) {
        queries[level] = make_query(tile, features, &wish, level);
        if (level > 0 && queries[level].count == 0)
            return level - 1;
        const int side = calo_maxi(wish.known.width, wish.known.height);
        if (places_in(&queries[level]) * (double)queries[level].count <= budget ||
            level + 1 == features->pyramid[0].levels || (side + 1) / 2 < CALO_QUILT_LEAST_SIDE)
            return level;
        wish.known = reduced(tile, wish.known);
        for (int i = 0; i < features->count; i++)
            wish.value[i] = reduced(tile, wish.value[i]);
    }
}

static void offer(shortlist *list, place found)
{
    if (list->count == SHORTLIST && found.error >= list->places[SHORTLIST - 1].error)
        return;
    for (int i = 0; i < list->count; i++)
        if (list->places[i].x == found.x && list->places[i].y == found.y)
            return;
    list->count = calo_mini(list->count + 1, SHORTLIST);
    int at = list->count - 1;
    for (; at > 0 && found.error < list->places[at - 1].error; at--)
        list->places[at] = list->places[at - 1];
    list->places[at] = found;
}

/* Judges the cells that lie side by side from (x, y), over `width` places: at most a vector. */
static void judge(const query *q, int x, int y, int width, shortlist *list)
{
    ptrdiff_t offsets[CELL];
    vf errors[CELL] = {0};
    for (int row = 0; row < CELL; row++)
        offsets[row] = calo_mini(y + row, q->last_y) * q->stride + x;
    for (const probe *p = q->probes; p < q->probes + q->count; p++)
        for (int row = 0; row < CELL; row++) {
            const vf difference = vf_load(p->from + offsets[row]) - p->value;
            errors[row] += p->weight * difference * difference;
        }

    vf least = errors[0], least_row = {0};
    for (int row = 1; row < CELL; row++) {
        least_row = vf_select(errors[row] < least, vf_splat((float)row), least_row);
        least = vf_min(errors[row], least);
    }
    width = calo_mini(width, q->last_x + 1 - x);
    for (int first = 0; first < width; first += CELL) {
        int best = first;
        for (int i = first + 1; i < calo_mini(first + CELL, width); i++)
            best = least[i] < least[best] ? i : best;
        offer(list, (place){x + best, y + (int)least_row[best], least[best]});
    }
}

/* Tries every run of cells or, beyond the budget, an even scatter of them. */
static shortlist survey(const query *q, double budget, uint64_t seed)
{
    const int run = CALO_MAX_LANES, across = q->last_x / run + 1;
    const int64_t runs = (int64_t)across * (q->last_y / CELL + 1);
    const double share = fmin(budget / (places_in(q) * (double)q->count), 1);
    const int64_t visits = (int64_t)ceil(share * (double)runs);
    shortlist list = {0};
    for (int64_t i = 0; i < visits; i++) {
        const int64_t first = i * runs / visits, next = (i + 1) * runs / visits;
        const int64_t index = first + calo_random_below(seed, i, (int)(next - first));
        const int x = (int)(index % across) * run, y = (int)(index / across) * CELL;
        for (int lane = 0; lane < run && x + lane <= q->last_x; lane += VF_LANES)
            judge(q, x + lane, y, VF_LANES, &list);
    }
    return list;
}

static shortlist refine(const query *q, const shortlist *coarse)
{
    shortlist list = {0};
    for (int i = 0; i < coarse->count; i++)
        judge(q, calo_clampi(2 * coarse->places[i].x - 1, 0, q->last_x),
              calo_clampi(2 * coarse->places[i].y - 1, 0, q->last_y), CELL, &list);
    return list;
}

/* A block's own neighbour in the texture fits it perfectly. If the tolerance were measured from
 * that, as in the paper, the result would copy the texture whole. */
static place draw(const shortlist *list, float tolerance, uint64_t seed)
{
    const place *best = &list->places[list->count > 1 && list->places[0].error == 0];
    int count = 1;
    while (count < list->count && list->places[count].error <= best->error * (1 + tolerance))
        count++;
    return list->places[calo_random_below(seed, UINT32_MAX, count)];
}

calo_rect calo_quilt_search(calo_tile *tile, const calo_quilt_features *features,
                            const calo_quilt_wish *wish, float tolerance, uint64_t seed)
{
    const int width = wish->known.width, height = wish->known.height;
    const double budget = effort * width * height;
    query queries[CALO_MAX_LEVELS];
    int level = make_queries(tile, features, *wish, budget, queries);
    if (queries[0].count == 0)
        return (calo_rect){calo_random_below(seed, 0, queries[0].last_x + 1),
                           calo_random_below(seed, 1, queries[0].last_y + 1), width, height};
    shortlist list = survey(&queries[level], budget, seed);
    while (level-- > 0)
        list = refine(&queries[level], &list);
    const place chosen = draw(&list, tolerance, seed);
    return (calo_rect){chosen.x, chosen.y, width, height};
}
