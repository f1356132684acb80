/* Each tile filters down the columns, a strip at a time as they are loaded, then is transposed and
 * does the same again; so every pass is whole vectors times one weight. */
#include "math/rescale.h"

#include "math/filter.h"
#include "math/transpose.h"

enum {
    /* A larger step is taken in stages, since a tile's halo grows with it. The last stage's step
     * is at least LAST_STEP: a tent before it then lets at most 1% of any wave fold back. */
    MAX_STEP = 16,
    LAST_STEP = 5,
    /* For the L2 cache: the samples in one plane of a loaded strip, and the width that a tile
     * reads. */
    STRIP_SAMPLES = 1 << 14,
    SOURCE_WIDTH = 384,
    TILE_HEIGHT = 64,
    /* Sums run side by side, to hide the latency of each addition. */
    ABREAST = 4,
};

/* `offsets` say where each new sample's first tap lies from it. */
static void fill_table(calo_filter filter, float step, const float *offsets, calo_plane table)
{
    for (int i = 0; i < table.width; i += VF_LANES) {
        vf total = {0};
        for (int k = 0; k < table.height; k++) {
            const vf weight = calo_filter_weight(filter, vf_load(offsets + i) + (float)k, step);
            vf_put(table, i, k, weight);
            total += weight;
        }
        for (int k = 0; k < table.height; k++)
            vf_put(table, i, k, vf_at(table, i, k) / total);
    }
}

static void fold_at_edges(calo_tile *tile, int origin, int size, calo_weights *w)
{
    const int reach = w->first[w->count - 1] + w->taps;
    int *folded = calo_tile_alloc(tile, reach, sizeof *folded);
    int low = size, high = 0;
    for (int j = 0; j < reach; j++) {
        folded[j] = calo_edge_index(CALO_REFLECT, origin + j, size);
        low = calo_mini(low, folded[j]);
        high = calo_maxi(high, folded[j]);
    }
    for (int j = 0; j < reach; j++)
        folded[j] -= low;
    w->folded = folded;
    w->source = low;
    w->source_count = high + 1 - low;
}

/* The taps on one side of a new sample, for a filter that is `radius` old samples wide there. */
static int taps_within(double radius)
{
    return (int)ceil(radius - 1e-9);
}

calo_weights calo_weights_of(calo_tile *tile, calo_filter filter, calo_axis axis, int first,
                             int count)
{
    const double stretch = filter == CALO_NEAREST ? 1 : fmax(axis.step, 1);
    const int half = taps_within(stretch * calo_filter_taps(filter) / 2);
    calo_weights w = {count, .taps = 2 * half, .table = calo_tile_plane(tile, count, 2 * half)};
    if (filter == CALO_LANCZOS_CLAMPED)
        w.near_taps = 2 * taps_within(stretch); /* the central lobe */

    int *firsts = calo_tile_alloc(tile, count, sizeof *firsts);
    float *offsets = calo_tile_plane(tile, count, 1).data;
    const double origin = floor(axis.start + first * axis.step);
    for (int i = 0; i < count; i++) {
        const double position = axis.start + (first + i) * axis.step, whole = floor(position);
        firsts[i] = (int)(whole - origin);
        /* Rounded to where every tap's offset is exact, so that a tie falls to one tap. */
        offsets[i] = (float)(1 - half) - (float)(round((position - whole) * 0x1p16) * 0x1p-16);
    }
    w.first = firsts;
    fill_table(filter, (float)axis.step, offsets, w.table);
    fold_at_edges(tile, (int)origin + 1 - half, axis.size, &w);
    return w;
}

/* Holds a sum to the range of the `count` rows under the filter's central lobe. */
VF_INLINE vf clamp_to_rows(vf sum, calo_plane from, int x, const int *rows, int count)
{
    if (count == 2)
        return calo_filter_clamp(sum, vf_at(from, x, rows[-1]), vf_at(from, x, rows[0]),
                                 vf_at(from, x, rows[1]), vf_at(from, x, rows[2]));
    vf low = vf_at(from, x, rows[0]), high = low;
    for (int k = 1; k < count; k++) {
        low = vf_min(low, vf_at(from, x, rows[k]));
        high = vf_max(high, vf_at(from, x, rows[k]));
    }
    return vf_min(vf_max(sum, low), high);
}

/* New sample `i` of `vectors` vectors of columns, starting at column `x`. */
VF_INLINE void sum_taps(int vectors, const calo_weights *w, int i, calo_plane from, int x,
                        float *out)
{
    const int *rows = w->folded + w->first[i], *near = rows + (w->taps - w->near_taps) / 2;
    vf sum[ABREAST] = {0};
    for (int k = 0; k < w->taps; k++)
        for (int v = 0; v < vectors; v++)
            sum[v] += calo_row(w->table, k)[i] * vf_at(from, x + v * VF_LANES, rows[k]);
    for (int v = 0; v < vectors; v++, x += VF_LANES)
        vf_store(out + x,
                 w->near_taps ? clamp_to_rows(sum[v], from, x, near, w->near_taps) : sum[v]);
}

void calo_weights_apply(const calo_weights *weights, calo_plane from, calo_plane to)
{
    const calo_weights w = *weights;
    for (int i = 0; i < w.count; i++) {
        int x = 0;
        for (; x + (ABREAST - 1) * VF_LANES < from.width; x += ABREAST * VF_LANES)
            sum_taps(ABREAST, &w, i, from, x, calo_row(to, i));
        for (; x < from.width; x += VF_LANES)
            sum_taps(1, &w, i, from, x, calo_row(to, i));
    }
}

void calo_block_settle_alpha(calo_block *premultiplied)
{
    const calo_block block = *premultiplied;
    if (!block.alpha.data)
        return;
    CALO_EACH_VECTOR (x, y, block.area) {
        const vf alpha = vf_at(block.alpha, x, y);
        const vf scale = vf_keep(alpha > 0, 1 / vf_at_least(alpha, 1));
        for (int c = 0; c < block.colours; c++)
            vf_put(block.colour[c], x, y, vf_at(block.colour[c], x, y) * scale);
        vf_put(block.alpha, x, y, vf_clamp(alpha, 0, 1));
    }
}

typedef struct rescale_job {
    calo_view from, to;
    calo_axis across, down;
    calo_filter filter;
} rescale_job;

/* The tile's rows of the result, still at the source's columns from `x` on. */
static calo_block filter_columns(calo_tile *tile, const rescale_job *job, int x, int width)
{
    const calo_image *image = job->from.image;
    const calo_rect area = {x, tile->area.y, width, tile->area.height};
    const calo_weights down = calo_weights_of(tile, job->filter, job->down, area.y, area.height);
    calo_block result = calo_block_new(tile, area, calo_colours(image), calo_has_alpha(image));
    const int unit = ABREAST * CALO_MAX_LANES;
    const int strip_width = calo_pieces(STRIP_SAMPLES / down.source_count + 1, unit) * unit;
    const size_t mark = calo_tile_mark(tile);
    for (int left = 0; left < width; left += strip_width) {
        const calo_rect part = {left, 0, calo_mini(strip_width, width - left), area.height};
        calo_block strip = calo_block_load(
            tile, job->from, (calo_rect){x + left, down.source, part.width, down.source_count});
        for (int c = 0; c < image->channels; c++)
            calo_weights_apply(&down, *calo_block_channel(&strip, c),
                               calo_plane_crop(*calo_block_channel(&result, c), part));
        calo_tile_rewind(tile, mark);
    }
    return result;
}

static void rescale_tile(calo_tile *tile, const void *data)
{
    const rescale_job *job = data;
    const calo_rect area = tile->area;
    const calo_weights across = calo_weights_of(tile, job->filter, job->across, area.x, area.width);
    calo_block block = filter_columns(tile, job, across.source, across.source_count);
    const calo_plane turned = calo_tile_plane(tile, area.height, area.width);
    for (int c = 0; c < job->from.image->channels; c++) {
        calo_plane *channel = calo_block_channel(&block, c);
        const size_t mark = calo_tile_mark(tile);
        calo_weights_apply(&across, calo_transposed(tile, *channel), turned);
        calo_tile_rewind(tile, mark);
        *channel = calo_transposed(tile, turned);
    }
    block.area = area;
    if (job->to.encoding == CALO_PREMULTIPLIED)
        calo_block_settle_alpha(&block);
    calo_block_store(tile, job->to, &block);
}

/* Cuts a long step in two, with a whole number of samples between for each new one. The number is
 * odd, so that one of them lies where the new one does. Leaves the second stage in `axis`, and the
 * first stage's number of samples in `count`. */
static calo_axis first_stage(calo_axis *axis, int *count)
{
    if (axis->step <= MAX_STEP) {
        *count = axis->size;
        return (calo_axis){0, 1, axis->size};
    }
    const int parts = calo_maxi(LAST_STEP, (int)ceil(axis->step / MAX_STEP) | 1);
    const double step = axis->step / parts, middle = (parts - 1) / 2.0;
    const calo_axis first = {axis->start - middle * step, step, axis->size};
    *count *= parts;
    *axis = (calo_axis){middle, parts, *count};
    return first;
}

calo_status calo_rescale(calo_context *ctx, calo_view from, calo_axis across, calo_axis down,
                         calo_filter filter, calo_view to)
{
    CALO_SCOPED calo_image *between = NULL;
    if (across.step > MAX_STEP || down.step > MAX_STEP) {
        int width = to.image->width, height = to.image->height;
        const calo_axis first_across = first_stage(&across, &width);
        const calo_axis first_down = first_stage(&down, &height);
        /* Nearest and box, taken twice, are themselves exactly. */
        CALO_TRY(calo_rescaled(ctx, from, first_across, first_down,
                               filter < CALO_TENT ? filter : CALO_TENT, width, height, &between));
        return calo_rescale(ctx, (calo_view){between}, across, down, filter, to);
    }
    const int vectors = (int)ceil(SOURCE_WIDTH / fmax(across.step, 1) / CALO_MAX_LANES);
    const rescale_job job = {from, to, across, down, filter};
    return calo_tiles(ctx, &(calo_job){to.image->width, to.image->height, rescale_tile, &job,
                                       calo_maxi(vectors, 4) * CALO_MAX_LANES, TILE_HEIGHT,
                                       .progress = true});
}

calo_status calo_rescaled(calo_context *ctx, calo_view from, calo_axis across, calo_axis down,
                          calo_filter filter, int width, int height, calo_image **rescaled)
{
    CALO_SCOPED calo_image *made = NULL;
    CALO_TRY(calo_image_new(ctx, width, height, from.image->channels, CALO_F32, &made));
    made->kind = CALO_DATA;
    CALO_TRY(calo_rescale(ctx, from, across, down, filter, (calo_view){made}));
    *rescaled = CALO_TAKE(made);
    return CALO_OK;
}
