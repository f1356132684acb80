/* Running a network over an area. Rows are pulled through it: a layer makes its next few only when
 * the layer after it asks for them, and reuses those that every reader has passed. */
#include "math/network.h"

#include <assert.h>

#include "math/network/layer.h"
#include "math/transpose.h"

enum {
    STRIP_ROWS = 8 /* fetched at a time: a multiple of CELL */
};

/* A layer at work. Rows and columns count from its area's top left. */
typedef struct stage {
    const network_layer *layer;
    calo_rect area; /* in the layer's own pixels */
    int pitch;      /* floats from one pixel to the next */
    float **rows;   /* those from `oldest` up to `made` are valid */
    int oldest, made;
    const struct stage *late_reader; /* the doubling that adds this layer's output, or NULL */
} stage;

typedef struct pipeline {
    calo_tile *tile;
    const calo_inference *inference;
    stage *last;
} pipeline;

/* Rounding down, also below zero. */
static int half(int coordinate)
{
    return coordinate >> 1;
}

/* The area of the layer before, which `area` of this one depends on. */
static calo_rect source_area(layer_kind kind, calo_rect area)
{
    if (kind == LAYER_SHRINK)
        return (calo_rect){2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height};
    if (kind == LAYER_ENLARGE)
        return (calo_rect){half(area.x), half(area.y), half(area.x + area.width + 1) - half(area.x),
                           half(area.y + area.height + 1) - half(area.y)};
    return calo_rect_grow(area, 1);
}

/* The first row that a reader has yet to finish with. The last layer's are delivered at once. */
static int first_needed(const pipeline *line, const stage *s)
{
    if (s == line->last)
        return s->made;
    const stage *next = s + 1, *late = s->late_reader;
    const calo_rect rest = {.y = next->area.y + next->made};
    const int first = source_area(next->layer->kind, rest).y;
    return (late ? calo_mini(first, late->area.y + late->made) : first) - s->area.y;
}

/* Gives a stage its next rows. Cells and vectors overhang the area, and Winograd's sums take in
 * all that they overhang, so what is never written must be zero. */
static float *const *claim_rows(const pipeline *line, stage *s, int count)
{
    const size_t size = sizeof(float) * s->pitch * (s->area.width + CALO_MAX_LANES);
    const int spent = calo_mini(first_needed(line, s), s->made);
    float **rows = s->rows + s->made;
    for (int i = 0; i < count; i++)
        rows[i] = s->oldest < spent ? s->rows[s->oldest++]
                                    : memset(calo_tile_alloc(line->tile, 1, size), 0, size);
    return rows;
}

/* Planes to rows of pixels, and back: each is a transposition of squares of one vector a side. */

static void interleave(const calo_plane *planes, calo_rect strip, const stage *s,
                       float *const *rows)
{
    CALO_EACH_VECTOR (x, y, strip)
        for (int first = 0; first < s->pitch; first += VF_LANES) {
            const vi inside = vf_first(strip.width - x);
            vf square[VF_LANES];
            for (int c = 0; c < VF_LANES; c++)
                square[c] = first + c < s->layer->channels
                                ? vf_keep(inside, vf_at(planes[first + c], x, y))
                                : (vf){0};
            vf_transpose(square);
            for (int i = 0; i < VF_LANES; i++)
                vf_store(rows[y] + (x + i) * s->pitch + first, square[i]);
        }
}

static void separate(const stage *s, float *const *rows, calo_rect strip, const calo_plane *planes)
{
    CALO_EACH_VECTOR (x, y, strip)
        for (int first = 0; first < s->pitch; first += VF_LANES) {
            vf square[VF_LANES];
            for (int i = 0; i < VF_LANES; i++)
                square[i] = vf_load(rows[y] + (x + i) * s->pitch + first);
            vf_transpose(square);
            for (int c = 0; c < calo_mini(VF_LANES, s->layer->channels - first); c++)
                vf_put(planes[first + c], x, y, square[c]);
        }
}

/* Makes planes for up to `count` of a stage's rows from `y`, and returns their area. */
static calo_rect strip_new(calo_tile *tile, const stage *s, int y, int count, calo_plane *planes)
{
    const calo_rect strip = {s->area.x, s->area.y + y, s->area.width,
                             calo_mini(count, s->area.height - y)};
    for (int c = 0; c < s->layer->channels; c++)
        planes[c] = calo_tile_plane(tile, strip.width, strip.height);
    return strip;
}

static const float *row_of(const pipeline *line, stage *s, int y);

/* Each of these makes a stage's next rows, and returns how many. */

static int fetch(const pipeline *line, stage *s)
{
    float *const *rows = claim_rows(line, s, STRIP_ROWS);
    const size_t mark = calo_tile_mark(line->tile);
    calo_plane planes[CALO_NETWORK_PLANES];
    const calo_rect strip = strip_new(line->tile, s, s->made, STRIP_ROWS, planes);
    line->inference->fetch(line->tile, line->inference->data, strip, planes);
    interleave(planes, strip, s, rows);
    calo_tile_rewind(line->tile, mark);
    return STRIP_ROWS;
}

static int convolve(const pipeline *line, stage *s)
{
    const float *window[WINDOW];
    for (int y = 0; y < WINDOW; y++)
        window[y] = row_of(line, s - 1, calo_mini(s->made + y, s[-1].area.height - 1));
    calo_winograd_convolve(line->tile, s->layer, window, calo_pieces(s->area.width, CELL),
                           claim_rows(line, s, CELL));
    return CELL;
}

static int shrink(const pipeline *line, stage *s)
{
    const float *upper = row_of(line, s - 1, 2 * s->made);
    const float *lower = row_of(line, s - 1, 2 * s->made + 1);
    float *to = *claim_rows(line, s, 1);
    const int pitch = s->pitch;
    for (int x = 0; x < s->area.width; x++, upper += 2 * pitch, lower += 2 * pitch, to += pitch)
        for (int c = 0; c < pitch; c += VF_LANES)
            vf_store(to + c, (vf_load(upper + c) + vf_load(upper + pitch + c) + vf_load(lower + c) +
                              vf_load(lower + pitch + c)) /
                                 4);
    return 1;
}

static int enlarge(const pipeline *line, stage *s)
{
    stage *coarse = s - 1, *fine = s - s->layer->skip;
    const int y = s->area.y + s->made, pitch = s->pitch;
    const float *small = row_of(line, coarse, half(y) - coarse->area.y);
    const float *added = row_of(line, fine, y - fine->area.y) + (s->area.x - fine->area.x) * pitch;
    float *to = *claim_rows(line, s, 1);
    for (int x = 0; x < s->area.width; x++, added += pitch, to += pitch) {
        const float *repeated = small + (half(s->area.x + x) - coarse->area.x) * pitch;
        for (int c = 0; c < pitch; c += VF_LANES)
            vf_store(to + c, rectified(vf_load(repeated + c) + vf_load(added + c), s->layer->leak));
    }
    return 1;
}

static const float *row_of(const pipeline *line, stage *s, int y)
{
    static int (*const makers[])(const pipeline *, stage *) = {
        [LAYER_INPUT] = fetch,
        [LAYER_CONVOLVE] = convolve,
        [LAYER_SHRINK] = shrink,
        [LAYER_ENLARGE] = enlarge,
    };
    while (s->made <= y)
        s->made += makers[s->layer->kind](line, s);
    return s->rows[y];
}

/* Works back from the output to find each layer's area. */
static void lay_out(calo_tile *tile, const network_layer *layers, int count, calo_rect area,
                    stage *stages)
{
    for (int i = count - 1; i >= 0; i--) {
        const network_layer *layer = &layers[i];
        stages[i] = (stage){layer, area, padded(layer->channels),
                            calo_tile_alloc(tile, area.height + STRIP_ROWS, sizeof(float *)),
                            .late_reader = stages[i].late_reader};
        if (layer->kind == LAYER_ENLARGE) {
            assert(!stages[i - layer->skip].late_reader);
            stages[i - layer->skip].late_reader = &stages[i];
        }
        area = source_area(layer->kind, area);
    }
}

static void deliver(const pipeline *line, int y)
{
    const size_t mark = calo_tile_mark(line->tile);
    calo_plane planes[CALO_NETWORK_PLANES];
    const calo_rect strip = strip_new(line->tile, line->last, y, CELL, planes);
    separate(line->last, line->last->rows + y, strip, planes);
    line->inference->deliver(line->tile, line->inference->data, strip, planes);
    calo_tile_rewind(line->tile, mark);
}

/* `sums` carries the outputs of the whole area from each turn to the next. */
static void run_turn(calo_tile *tile, const calo_inference *inference, calo_rect area, int turn,
                     float *sums)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_network *network = inference->network;
    stage stages[MOST_LAYERS] = {0}, *last = &stages[network->count - 1];
    lay_out(tile, network->layers[turn], network->count, area, stages);
    const pipeline line = {tile, inference, last};
    const bool final = turn == network->turns - 1;
    const int length = area.width * last->pitch;
    for (int y = 0; y < area.height; y++) {
        row_of(&line, last, y); /* the last layer convolves, so it keeps a cell's rows */
        float *row = last->rows[y];
        for (int at = 0; turn > 0 && at < length; at += VF_LANES)
            vf_store(row + at, vf_load(row + at) + vf_load(sums + y * length + at));
        if (!final)
            memcpy(sums + y * length, row, sizeof *row * length);
        else if (y % CELL == CELL - 1 || y == area.height - 1)
            deliver(&line, y - y % CELL);
    }
    calo_tile_rewind(tile, mark);
}

/* The turns do not go abreast, as their weights would drive each other out of the cache. */
void calo_network_run(calo_tile *tile, const calo_inference *inference, calo_rect area)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_network *network = inference->network;
    assert(network->count > 1);
    const size_t pixels = network->turns > 1 ? (size_t)area.width * area.height : 0;
    const int pitch = padded(network->layers[0][network->count - 1].channels);
    float *sums = calo_tile_alloc(tile, pixels * pitch, sizeof *sums);
    for (int turn = 0; turn < network->turns; turn++)
        run_turn(tile, inference, area, turn, sums);
    calo_tile_rewind(tile, mark);
}
