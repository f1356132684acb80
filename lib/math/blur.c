/* A narrow Gaussian is convolved directly. A wide one is taken in three steps whose variances add
 * up: a cubic B-spline gathers the pixels onto a coarse grid, the grid is blurred, and the same
 * spline spreads it back. Each pixel meets four nodes a side, whatever sigma is. */
#include "math/blur.h"

#include <assert.h>

#include "core/simd.h"
#include "math/planes.h"
#include "math/transpose.h"

/* The radius in sigmas. The tails beyond it weigh less than 0.0005. */
static const float reach = 3.5f;

/* With two nodes to a sigma, the grid aliases less than 0.0002 of any wave. */
static const double nodes_per_sigma = 2;

/* A grid pays from this spacing up. Beyond the widest, its own blur takes a coarser grid in turn,
 * which keeps tiles small and many. */
static const double closest_spacing = 2.5, widest_spacing = 16;

/* Of a cubic B-spline, in squared spacings. */
static const double spline_variance = 1.0 / 3;

/* At this many lengths of a line, a Gaussian has flattened it, and a wider one does no more. */
static const double flattening_sigma = 1.5;

enum {
    TAPS = 4, /* nodes under the spline */
    GATHER_TILE_PIXELS = 1024,
    ABREAST = 4, /* sums run side by side, to hide the latency of each addition */
};

calo_gaussian calo_gaussian_of(float sigma)
{
    assert(sigma >= 0 && sigma <= CALO_GAUSSIAN_MAX_SIGMA);
    calo_gaussian gaussian = {(int)ceilf(reach * sigma), {1}};
    float sum = 1;
    for (int i = 1; i <= gaussian.radius; i++) {
        float sigmas = i / sigma;
        gaussian.weight[i] = expf(-sigmas * sigmas / 2);
        sum += 2 * gaussian.weight[i];
    }
    for (int i = 0; i <= gaussian.radius; i++)
        gaussian.weight[i] /= sum;
    return gaussian;
}

/* The taps of each output lie `step` floats apart, around its place in `in`. */
VF_INLINE void sum_taps(int vectors, const float *in, ptrdiff_t step, const calo_gaussian *gaussian,
                        float *out)
{
    vf sum[ABREAST];
    for (int v = 0; v < vectors; v++)
        sum[v] = gaussian->weight[0] * vf_load(in + v * VF_LANES);
    for (int i = 1; i <= gaussian->radius; i++)
        for (int v = 0; v < vectors; v++)
            sum[v] += gaussian->weight[i] * (vf_load(in - i * step + v * VF_LANES) +
                                             vf_load(in + i * step + v * VF_LANES));
    for (int v = 0; v < vectors; v++)
        vf_store(out + v * VF_LANES, sum[v]);
}

static void convolve(const float *in, ptrdiff_t step, const calo_gaussian *gaussian, float *out,
                     int count)
{
    int x = 0;
    for (; x + (ABREAST - 1) * VF_LANES < count; x += ABREAST * VF_LANES)
        sum_taps(ABREAST, in + x, step, gaussian, out + x);
    for (; x < count; x += VF_LANES)
        sum_taps(1, in + x, step, gaussian, out + x);
}

static void convolve_both_ways(calo_tile *tile, calo_plane from, const calo_gaussian *across,
                               const calo_gaussian *down, calo_plane to)
{
    size_t mark = calo_tile_mark(tile);
    float *row = calo_tile_plane(tile, from.width, 1).data;
    for (int y = 0; y < to.height; y++) {
        convolve(calo_row(from, y + down->radius), from.stride, down, row, from.width);
        convolve(row + across->radius, 1, across, calo_row(to, y), to.width);
    }
    calo_tile_rewind(tile, mark);
}

void calo_blur_tile(calo_tile *tile, calo_plane from, const calo_gaussian *gaussian, calo_plane to)
{
    assert(from.width == to.width + 2 * gaussian->radius);
    convolve_both_ways(tile, from, gaussian, gaussian, to);
}

/* How a pixel is tied to the nodes around it. */
typedef struct tie {
    int node; /* the first */
    float spread[TAPS];
    float gather[TAPS]; /* scaled so that each node's add up to 1 */
} tie;

/* The grid along one side. Its first and last nodes lie on the first and last pixels, so the
 * mirrored grid is the grid of the mirrored picture. */
typedef struct axis {
    int nodes;
    double spacing;
    int margin; /* pixels beyond each end that reach a node */
    tie *ties;  /* from pixel -margin on */
} axis;

struct calo_blurred {
    calo_view view;
    calo_gaussian across, down; /* where there is no grid */
    axis x, y;
    /* Blurred, and transposed: vectors lie along rows, so each filter runs down columns, and a
     * tile is turned once between its two. */
    calo_image *grid;
};

static const tie *tie_of(const axis *side, int pixel)
{
    return &side->ties[pixel + side->margin];
}

static tie tie_at(double position)
{
    float t = position - floor(position), u = 1 - t;
    return (tie){(int)floor(position) - 1,
                 {u * u * u / 6, 2.0f / 3 - t * t * (1 - t / 2), 2.0f / 3 - u * u * (1 - u / 2),
                  t * t * t / 6}};
}

static bool is_wide(double sigma)
{
    return sigma >= closest_spacing * nodes_per_sigma;
}

static calo_status lay_axis(calo_context *ctx, int pixels, double sigma, axis *side)
{
    double most = is_wide(sigma) ? fmin(sigma / nodes_per_sigma, widest_spacing) : 1;
    side->nodes = (int)ceil((pixels - 1) / most) + 1;
    side->spacing = pixels > 1 ? (pixels - 1.0) / (side->nodes - 1) : 1;
    side->margin = (int)(side->spacing * TAPS / 2);
    int count = pixels + 2 * side->margin;
    side->ties = calo_alloc(ctx, count, sizeof(tie));
    CALO_SCOPED float *totals = calo_alloc_zeroed(ctx, side->nodes + 2 * TAPS, sizeof(float));
    if (!side->ties || !totals)
        return CALO_SYSTEM_FAILURE;

    float *total = totals + TAPS;
    for (int i = 0; i < count; i++) {
        tie *t = &side->ties[i];
        *t = tie_at((i - side->margin) / side->spacing);
        for (int k = 0; k < TAPS; k++)
            total[t->node + k] += t->spread[k];
    }
    for (tie *t = side->ties; t < side->ties + count; t++)
        for (int k = 0; k < TAPS; k++)
            t->gather[k] = t->spread[k] > 0 ? t->spread[k] / total[t->node + k] : 0;
    return CALO_OK;
}

/* What is left of `sigma` for the grid's own blur, in nodes. */
static double sigma_on_grid(const axis *side, double sigma)
{
    return sqrt(fmax(0, pow(sigma / side->spacing, 2) - 2 * spline_variance));
}

typedef struct range {
    int first, count;
} range;

/* The pixels that reach a run of nodes. */
static range pixels_under(const axis *side, range nodes)
{
    int first = (int)floor((nodes.first - TAPS / 2.0) * side->spacing) + 1;
    int end = (int)ceil((nodes.first + nodes.count - 1 + TAPS / 2.0) * side->spacing);
    return (range){first, end - first};
}

/* The nodes that a run of pixels reaches. */
static range nodes_over(const axis *side, range pixels)
{
    int first = tie_of(side, pixels.first)->node;
    return (range){first, tie_of(side, pixels.first + pixels.count - 1)->node + TAPS - first};
}

/* How many pixels from `first` on, and before `end`, are tied to the same nodes. */
static int cell_length(const axis *side, int first, int end)
{
    int length = 1;
    while (first + length < end && tie_of(side, first + length)->node == tie_of(side, first)->node)
        length++;
    return length;
}

/* Zeroed rows for a run of nodes, between spare ones that catch what falls to their neighbours. */
static calo_plane node_rows(calo_tile *tile, int width, range nodes)
{
    calo_plane rows = calo_tile_plane(tile, width, nodes.count + 2 * TAPS);
    memset(rows.data, 0, rows.stride * rows.height * sizeof(float));
    return calo_plane_crop(rows, (calo_rect){0, TAPS, width, nodes.count});
}

/* Adds rows of one cell to the rows of their nodes, of which `sums` starts with `first_node`. */
static void gather_cell(calo_plane cell, const tie *ties, calo_plane sums, int first_node)
{
    float *top = calo_row(sums, ties->node - first_node);
    for (int x = 0; x < cell.width; x += VF_LANES) {
        vf sum[TAPS];
        for (int k = 0; k < TAPS; k++)
            sum[k] = vf_load(top + k * sums.stride + x);
        for (int y = 0; y < cell.height; y++)
            for (int k = 0; k < TAPS; k++)
                sum[k] += ties[y].gather[k] * vf_load(calo_row(cell, y) + x);
        for (int k = 0; k < TAPS; k++)
            vf_store(top + k * sums.stride + x, sum[k]);
    }
}

/* Gathers the picture's rows, a cell at a time so that they stay in the cache. */
static void gather_down(calo_tile *tile, const calo_blurred *blurred, range columns, range nodes,
                        calo_plane sums[4])
{
    const int channels = blurred->view.image->channels;
    const range rows = pixels_under(&blurred->y, nodes);
    for (int c = 0; c < channels; c++)
        sums[c] = node_rows(tile, columns.count, nodes);
    size_t mark = calo_tile_mark(tile);
    for (int y = rows.first, end = y + rows.count, length; y < end; y += length) {
        length = cell_length(&blurred->y, y, end);
        calo_rect area = {columns.first, y, columns.count, length};
        calo_block cell = calo_block_load(tile, blurred->view, area);
        for (int c = 0; c < channels; c++)
            gather_cell(*calo_block_channel(&cell, c), tie_of(&blurred->y, y), sums[c],
                        nodes.first);
        calo_tile_rewind(tile, mark);
    }
}

static calo_plane gather_across(calo_tile *tile, const axis *side, calo_plane rows, range nodes)
{
    const range columns = pixels_under(side, nodes);
    calo_plane sums = node_rows(tile, rows.height, nodes);
    size_t mark = calo_tile_mark(tile);
    calo_plane turned = calo_transposed(tile, rows);
    for (int x = columns.first, end = x + columns.count, length; x < end; x += length) {
        length = cell_length(side, x, end);
        calo_rect cell = {0, x - columns.first, turned.width, length};
        gather_cell(calo_plane_crop(turned, cell), tie_of(side, x), sums, nodes.first);
    }
    calo_tile_rewind(tile, mark);
    return sums;
}

static void gather_tile(calo_tile *tile, const void *data)
{
    const calo_blurred *blurred = data;
    const range across = {tile->area.y, tile->area.height}, down = {tile->area.x, tile->area.width};
    calo_plane sums[4] = {0};
    gather_down(tile, blurred, pixels_under(&blurred->x, across), down, sums);

    calo_block nodes = {tile->area, calo_colours(blurred->grid)};
    for (int c = 0; c < blurred->grid->channels; c++)
        *calo_block_channel(&nodes, c) = gather_across(tile, &blurred->x, sums[c], across);
    calo_block_store(tile, (calo_view){blurred->grid}, &nodes);
}

/* Interpolates a row for each of `ties`. `nodes` starts with the first one's first node. */
static void spread(calo_plane nodes, const tie *ties, calo_plane to)
{
    for (int y = 0; y < to.height; y++) {
        const tie t = ties[y];
        const float *top = calo_row(nodes, t.node - ties->node);
        float *out = calo_row(to, y);
        for (int x = 0; x < to.width; x += VF_LANES) {
            vf sum = t.spread[0] * vf_load(top + x);
            for (int k = 1; k < TAPS; k++)
                sum += t.spread[k] * vf_load(top + k * nodes.stride + x);
            vf_store(out + x, sum);
        }
    }
}

static void spread_grid(calo_tile *tile, const calo_blurred *blurred, const calo_block *block)
{
    const calo_rect area = block->area;
    const range across = nodes_over(&blurred->x, (range){area.x, area.width});
    const range down = nodes_over(&blurred->y, (range){area.y, area.height});
    calo_block nodes =
        calo_block_load(tile, (calo_view){blurred->grid},
                        (calo_rect){down.first, across.first, down.count, across.count});
    calo_plane columns = calo_tile_plane(tile, down.count, area.width);
    size_t mark = calo_tile_mark(tile);
    for (int c = 0; c < blurred->grid->channels; c++) {
        spread(*calo_block_channel(&nodes, c), tie_of(&blurred->x, area.x), columns);
        spread(calo_transposed(tile, columns), tie_of(&blurred->y, area.y),
               *calo_block_channel(block, c));
        calo_tile_rewind(tile, mark);
    }
}

static void convolve_picture(calo_tile *tile, const calo_blurred *blurred, const calo_block *block)
{
    const calo_rect area = block->area;
    const int dx = blurred->across.radius, dy = blurred->down.radius;
    calo_rect halo = {area.x - dx, area.y - dy, area.width + 2 * dx, area.height + 2 * dy};
    calo_block sharp = calo_block_load(tile, blurred->view, halo);
    for (int c = 0; c < blurred->view.image->channels; c++)
        convolve_both_ways(tile, *calo_block_channel(&sharp, c), &blurred->across, &blurred->down,
                           *calo_block_channel(block, c));
}

calo_block calo_blurred_load(calo_tile *tile, const calo_blurred *blurred, calo_rect area)
{
    const calo_image *image = blurred->view.image;
    calo_block block = calo_block_new(tile, area, calo_colours(image), calo_has_alpha(image));
    size_t mark = calo_tile_mark(tile);
    (blurred->grid ? spread_grid : convolve_picture)(tile, blurred, &block);
    calo_tile_rewind(tile, mark);
    return block;
}

typedef struct storing_job {
    const calo_blurred *from;
    calo_view to;
} storing_job;

static void store_tile(calo_tile *tile, const void *data)
{
    const storing_job *job = data;
    calo_block block = calo_blurred_load(tile, job->from, tile->area);
    calo_block_store(tile, job->to, &block);
}

static calo_status store(calo_context *ctx, const calo_blurred *blurred, calo_view to)
{
    return calo_tiles(ctx, &(calo_job){to.image->width, to.image->height, store_tile,
                                       &(storing_job){blurred, to}, CALO_BLUR_TILE_WIDTH,
                                       CALO_BLUR_TILE_HEIGHT});
}

static calo_status prepare(calo_context *ctx, calo_view view, double sigma_x, double sigma_y,
                           calo_blurred **blurred);

static calo_status make_grid(calo_context *ctx, calo_blurred *blurred, double sigma_x,
                             double sigma_y)
{
    const calo_image *image = blurred->view.image;
    const axis *x = &blurred->x, *y = &blurred->y;
    CALO_TRY(lay_axis(ctx, image->width, sigma_x, &blurred->x));
    CALO_TRY(lay_axis(ctx, image->height, sigma_y, &blurred->y));
    CALO_TRY(calo_image_new(ctx, y->nodes, x->nodes, image->channels, CALO_F32, &blurred->grid));
    CALO_TRY(calo_tiles(ctx, &(calo_job){y->nodes, x->nodes, gather_tile, blurred,
                                         2 * CALO_MAX_LANES, GATHER_TILE_PIXELS / x->spacing}));

    CALO_SCOPED calo_image *gathered = CALO_TAKE(blurred->grid);
    CALO_SCOPED calo_blurred *smooth = NULL;
    CALO_TRY(prepare(ctx, (calo_view){gathered}, sigma_on_grid(y, sigma_y),
                     sigma_on_grid(x, sigma_x), &smooth));
    CALO_TRY(calo_image_new(ctx, y->nodes, x->nodes, image->channels, CALO_F32, &blurred->grid));
    return store(ctx, smooth, (calo_view){blurred->grid});
}

static void destroy(void *object)
{
    const calo_blurred *blurred = object;
    calo_release(blurred->x.ties);
    calo_release(blurred->y.ties);
    calo_release(blurred->grid);
}

static calo_status prepare(calo_context *ctx, calo_view view, double sigma_x, double sigma_y,
                           calo_blurred **blurred)
{
    CALO_SCOPED calo_blurred *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->view = (calo_view){view.image, view.encoding, CALO_MIRROR};
    sigma_x = fmin(sigma_x, flattening_sigma * (view.image->width - 1));
    sigma_y = fmin(sigma_y, flattening_sigma * (view.image->height - 1));
    if (is_wide(sigma_x) || is_wide(sigma_y)) {
        CALO_TRY(make_grid(ctx, made, sigma_x, sigma_y));
    } else {
        made->across = calo_gaussian_of(sigma_x);
        made->down = calo_gaussian_of(sigma_y);
    }
    *blurred = CALO_TAKE(made);
    return CALO_OK;
}

calo_status calo_blurred_new(calo_context *ctx, calo_view view, float sigma, calo_blurred **blurred)
{
    return prepare(ctx, view, sigma, sigma, blurred);
}

calo_status calo_blur_image(calo_context *ctx, calo_view from, float sigma, calo_view to)
{
    CALO_SCOPED calo_blurred *blurred = NULL;
    CALO_TRY(calo_blurred_new(ctx, from, sigma, &blurred));
    return store(ctx, blurred, to);
}

calo_status calo_blur_plane(calo_context *ctx, calo_plane from, float sigma, calo_plane to)
{
    calo_image source = calo_plane_as_image(from), target = calo_plane_as_image(to);
    CALO_SCOPED calo_blurred *blurred = NULL;
    CALO_TRY(calo_blurred_new(ctx, (calo_view){&source}, sigma, &blurred));
    /* Without a grid, tiles read their halos from the source while their neighbours are stored. */
    CALO_SCOPED calo_plane copy = {0};
    if (from.data == to.data && !blurred->grid) {
        CALO_TRY(calo_plane_new(ctx, from.width, from.height, &copy));
        calo_plane_copy(from, copy);
        source = calo_plane_as_image(copy);
    }
    return store(ctx, blurred, (calo_view){&target});
}
