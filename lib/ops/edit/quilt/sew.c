/* Efros and Freeman, "Image quilting for texture synthesis and transfer" (2001).
 *
 * Each block is chosen to agree with those that it overlaps, and joined to them along the path of
 * least error. Departures: blocks are spaced to fit the result exactly, and for a tileable result
 * the last of each row and column also overlap the first. search.c has those of the search. */
#include "core/copy.h"
#include "core/random.h"
#include "core/simd.h"
#include "ops/edit/quilt/parts.h"

/* The paper's schedule for a target: each pass has smaller blocks, and heeds the texture more. */
static const double block_shrinkage = 2. / 3;
static const float first_alpha = 0.1f, last_alpha = 0.9f, only_alpha = 0.3f;
static const int least_shrunk_block = 4;

/* The blocks along one axis: they share out `span`, and each reaches `overlap` further. */
typedef struct axis {
    int size, span, count, overlap;
    bool wraps;
} axis;

static axis lay_axis(int size, int block, double overlap, bool wraps)
{
    axis line = {size, size, 1, 0, wraps && size > 1};
    if (!line.wraps && size <= block)
        return line;
    line.overlap = calo_mini((int)lround(overlap * block), block / 2);
    if (!line.wraps)
        line.span -= line.overlap;
    line.count = calo_maxi(calo_pieces(line.span, block - line.overlap), 2);
    /* Blocks that are not neighbours must not meet. */
    line.overlap = calo_mini(line.overlap, line.span / line.count);
    if (!line.wraps)
        line.span = size - line.overlap;
    return line;
}

static int block_start(axis line, int index)
{
    return (int)((int64_t)index * line.span / line.count);
}

static int block_length(axis line, int index)
{
    return block_start(line, index + 1) - block_start(line, index) + line.overlap;
}

static int closing_overlap(axis line, int index)
{
    return line.wraps && index == line.count - 1 ? line.overlap : 0;
}

static int wrapped(axis line, int at)
{
    return at < line.size ? at : at - line.size;
}

/* The pixel of the texture that a pixel of the result copies. */
typedef struct origin {
    int x, y;
} origin;

typedef struct pass {
    const calo_quilt_params *params;
    const calo_quilt_features *features;
    origin *origins;
    int index;
    axis across, down;
    float alpha; /* the share of a block's error that is the texture's rather than the target's */
    int column, row; /* of the first block of the wave under way */
} pass;

static origin *origin_at(const pass *p, int x, int y)
{
    return &p->origins[(size_t)wrapped(p->down, y) * p->across.size + wrapped(p->across, x)];
}

static float feature_at(const pass *p, int feature, int x, int y)
{
    return calo_row(p->features->pyramid[feature].level[0], y)[x];
}

static bool in_overlap(calo_rect area, calo_quilt_overlaps overlaps, int x, int y)
{
    return x < overlaps.left || y < overlaps.top || x >= area.width - overlaps.right ||
           y >= area.height - overlaps.bottom;
}

/* A block should agree with its neighbours, with the pass before, and with the target. */
static calo_quilt_wish make_wish(calo_tile *tile, const pass *p, calo_rect area,
                                 calo_quilt_overlaps overlaps)
{
    const calo_quilt_features *features = p->features;
    calo_quilt_wish wish = {.known = calo_tile_plane(tile, area.width, area.height),
                            .channel_weight = p->alpha / (float)features->channels,
                            .tone_weight = (1 - p->alpha) * features->tone_weight *
                                           (float)p->params->likeness};
    for (int i = 0; i < features->count; i++)
        wish.value[i] = calo_tile_plane(tile, area.width, area.height);
    const bool fits = p->params->method != CALO_QUILT_RANDOM;
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++) {
            const bool known = fits && (p->index > 0 || in_overlap(area, overlaps, x, y));
            const origin *from = origin_at(p, area.x + x, area.y + y);
            calo_row(wish.known, y)[x] = known;
            for (int c = 0; c < features->channels; c++)
                calo_row(wish.value[c], y)[x] = known ? feature_at(p, c, from->x, from->y) : 0;
            if (features->target.data)
                calo_row(wish.value[features->channels], y)[x] = calo_row(
                    features->target, wrapped(p->down, area.y + y))[wrapped(p->across, area.x + x)];
        }
    return wish;
}

static calo_plane error_surface(calo_tile *tile, const calo_quilt_features *features,
                                const calo_quilt_wish *wish, calo_rect source)
{
    const calo_plane error = calo_tile_plane(tile, source.width, source.height);
    CALO_EACH_VECTOR (x, y, error) {
        vf sum = {0};
        for (int c = 0; c < features->channels; c++) {
            const vf difference = vf_at(features->pyramid[c].level[0], source.x + x, source.y + y) -
                                  vf_at(wish->value[c], x, y);
            sum += difference * difference;
        }
        vf_put(error, x, y, sum);
    }
    return error;
}

/* A wave runs down and to the left, by knight's moves: its blocks do not touch each other. */
static void place_block(calo_tile *tile, const void *data)
{
    const pass *p = data;
    const int column = p->column - 2 * tile->index, row = p->row + tile->index;
    const calo_rect area = {block_start(p->across, column), block_start(p->down, row),
                            block_length(p->across, column), block_length(p->down, row)};
    const calo_quilt_overlaps overlaps = {
        column > 0 ? p->across.overlap : 0, row > 0 ? p->down.overlap : 0,
        closing_overlap(p->across, column), closing_overlap(p->down, row)};
    const uint64_t number = (uint64_t)p->index << 56 | (uint64_t)row << 28 | (uint64_t)column;

    const calo_quilt_wish wish = make_wish(tile, p, area, overlaps);
    const calo_rect source =
        calo_quilt_search(tile, p->features, &wish, (float)p->params->tolerance,
                          calo_random_bits(p->params->seed, number));
    const calo_plane error = error_surface(tile, p->features, &wish, source);
    const bool *inside = calo_quilt_cut(tile, error, overlaps, p->params->method == CALO_QUILT_CUT);
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            if (inside[y * error.stride + x])
                *origin_at(p, area.x + x, area.y + y) = (origin){source.x + x, source.y + y};
}

static calo_status place_wave(calo_context *ctx, pass *p, int column, int row, int count)
{
    p->column = column;
    p->row = row;
    return calo_tiles(ctx, &(calo_job){1, count, place_block, p, 1, 1});
}

/* Waves give what reading order would. The blocks that close a tileable result come last. */
static calo_status place_blocks(calo_context *ctx, pass *p)
{
    const int columns = p->across.count - p->across.wraps, rows = p->down.count - p->down.wraps;
    const int waves = columns + 2 * (rows - 1);
    for (int wave = 0; wave < waves; wave++) {
        const int first = calo_maxi((wave - columns + 2) / 2, 0),
                  last = calo_mini(wave / 2, rows - 1);
        if (first <= last)
            CALO_TRY(place_wave(ctx, p, wave - 2 * first, first, last - first + 1));
        calo_progress(ctx, (wave + 1.) / waves);
    }
    for (int row = 0; p->across.wraps && row < rows; row++)
        CALO_TRY(place_wave(ctx, p, columns, row, 1));
    for (int column = 0; p->down.wraps && column < p->across.count; column++)
        CALO_TRY(place_wave(ctx, p, column, rows, 1));
    return CALO_OK;
}

typedef struct copy_job {
    const calo_image *texture;
    const origin *origins;
    calo_image *result;
} copy_job;

static void copy_tile(calo_tile *tile, const void *data)
{
    const copy_job *job = data;
    const calo_rect area = tile->area;
    const size_t size = calo_pixel_size(job->result);
    for (int y = area.y; y < area.y + area.height; y++) {
        const origin *from = job->origins + (size_t)y * job->result->width;
        uint8_t *row = calo_image_row(job->result, y);
        for (int x = area.x; x < area.x + area.width; x++)
            memcpy(row + x * size,
                   (uint8_t *)calo_image_row(job->texture, from[x].y) + from[x].x * size, size);
    }
}

static calo_status copy_pixels(calo_context *ctx, const calo_image *texture, const origin *origins,
                               calo_image *result)
{
    CALO_SCOPED calo_image *converted = NULL;
    CALO_TRY(calo_image_copy(ctx, texture, 0, &converted));
    const copy_job job = {converted, origins, result};
    return calo_tiles(ctx, &(calo_job){result->width, result->height, copy_tile, &job});
}

static float alpha_of(const calo_quilt_params *params, int index)
{
    if (!params->target)
        return 1;
    if (params->passes == 1)
        return only_alpha;
    return calo_lerpf(first_alpha, last_alpha, (float)index / (float)(params->passes - 1));
}

calo_status calo_quilt_sew(calo_context *ctx, const calo_image *texture,
                           const calo_quilt_params *params, calo_image *result)
{
    const int passes = params->target ? params->passes : 1;
    int block = (int)lround(params->block);
    calo_stage(ctx, "preparing", 0.04);
    __attribute__((cleanup(calo_quilt_features_clear))) calo_quilt_features features = {0};
    CALO_TRY(calo_quilt_describe(ctx, texture, params->target, result, block, &features));
    CALO_SCOPED origin *origins =
        calo_alloc(ctx, (size_t)result->width * result->height, sizeof *origins);
    if (!origins)
        return CALO_SYSTEM_FAILURE;

    for (int index = 0; index < passes; index++) {
        calo_stage(ctx, "quilting", 0.96 / passes);
        pass p = {params,
                  &features,
                  origins,
                  index,
                  lay_axis(result->width, block, params->overlap, params->tileable),
                  lay_axis(result->height, block, params->overlap, params->tileable),
                  alpha_of(params, index)};
        CALO_TRY(place_blocks(ctx, &p));
        block =
            calo_maxi((int)lround(block * block_shrinkage), calo_mini(block, least_shrunk_block));
    }
    return copy_pixels(ctx, texture, origins, result);
}
