#include "core/block.h"

#include <assert.h>

#include "core/samples.h"
#include "core/simd.h"

/* A curve without a table, in either direction: a straight line up to the knee, and from there
 * ((x * scale + offset) ^ power - drop) * gain. Negative values mirror positive ones. */
typedef struct power_law {
    float knee, slope, scale, offset, power, drop, gain;
} power_law;

/* The power is taken in two loops. In one, its chain of steps is too long for the processor to
 * overlap with the next vector's, and takes half as long again. */
VF_INLINE void follow_law(power_law law, const float *in, float *out, int count)
{
    enum {
        RUN = 256
    };
    for (; count > 0; count -= RUN, in += RUN, out += RUN) {
        const int run = calo_mini(count, RUN);
        vf logs[RUN / VF_LANES], *log = logs;
        for (int x = 0; x < run; x += VF_LANES)
            *log++ = vf_log2(vf_abs(vf_load(in + x)) * law.scale + law.offset) * law.power;
        log = logs;
        for (int x = 0; x < run; x += VF_LANES) {
            const vf value = vf_load(in + x), size = vf_abs(value);
            const vf raised = vf_keep(size * law.scale + law.offset > 0, vf_exp2(*log++));
            const vf bent =
                vf_select(size < law.knee, size * law.slope, (raised - law.drop) * law.gain);
            vf_store(out + x, vf_with_sign(bent, value));
        }
    }
}

VF_INLINE void follow_table(const float *table, bool by_root, const float *in, float *out,
                            int count)
{
    for (int x = 0; x < count; x += VF_LANES) {
        const vf value = vf_load(in + x), size = vf_abs(value);
        const vf bent = vf_interpolate(table, CALO_CURVE_STEPS, by_root ? vf_sqrt(size) : size);
        vf_store(out + x, vf_with_sign(bent, value));
    }
}

static void decode_row(const calo_curve *c, const float *in, float *out, int count)
{
    if (c->table)
        follow_table((const float *)c->table->data, false, in, out, count);
    else
        follow_law((power_law){c->knee, c->slope, c->scale, c->offset, c->gamma, 0, 1}, in, out,
                   count);
}

static void encode_row(const calo_curve *c, const float *in, float *out, int count)
{
    if (c->table)
        follow_table((const float *)c->table->data + CALO_CURVE_STEPS + 1, true, in, out, count);
    else
        follow_law((power_law){c->knee * c->slope, 1 / c->slope, 1, 0, 1 / c->gamma, c->offset,
                               1 / c->scale},
                   in, out, count);
}

void calo_plane_decode(calo_plane plane, const calo_curve *curve)
{
    if (!calo_curve_is_linear(curve))
        for (int y = 0; y < plane.height; y++)
            decode_row(curve, calo_row(plane, y), calo_row(plane, y), plane.width);
}

void calo_plane_encode(calo_plane plane, const calo_curve *curve)
{
    if (!calo_curve_is_linear(curve))
        for (int y = 0; y < plane.height; y++)
            encode_row(curve, calo_row(plane, y), calo_row(plane, y), plane.width);
}

/* The curve between the view's floats and the picture's samples, or NULL. */
static const calo_curve *curve_of(calo_view view)
{
    const calo_curve *curve = &view.image->space.curve;
    bool plain = view.encoding == CALO_STORED || view.image->kind == CALO_DATA;
    return plain || calo_curve_is_linear(curve) ? NULL : curve;
}

calo_block calo_block_new(calo_tile *tile, calo_rect area, int colours, bool alpha)
{
    calo_block block = {area, colours};
    for (int c = 0; c < colours; c++)
        block.colour[c] = calo_tile_plane(tile, area.width, area.height);
    if (alpha)
        block.alpha = calo_tile_plane(tile, area.width, area.height);
    return block;
}

/* Fills columns `from` to `to` of `rows`, which lie beyond the picture's left or right edge. */
static void load_overhang(calo_view view, calo_rect area, int y, int from, int to,
                          float *const rows[4])
{
    const calo_image *image = view.image;
    for (int i = from; i < to; i++) {
        int source = calo_edge_index(view.edge, area.x + i, image->width) - area.x;
        bool loaded = source >= 0 && source < area.width;
        float pixel[4][VF_LANES];
        if (!loaded)
            calo_unpack_row(image, area.x + source, y, 1,
                            (float *[]){pixel[0], pixel[1], pixel[2], pixel[3]});
        for (int c = 0; c < image->channels; c++)
            rows[c][i] = loaded ? rows[c][source] : pixel[c][0];
    }
}

static void load_row(calo_view view, calo_rect area, int y, float *const rows[4])
{
    int first = calo_clampi(-area.x, 0, area.width);
    int end = calo_clampi(view.image->width - area.x, first, area.width);
    if (end > first) {
        float *inside[4] = {0};
        for (int c = 0; c < view.image->channels; c++)
            inside[c] = rows[c] + first;
        calo_unpack_row(view.image, area.x + first, y, end - first, inside);
    }
    load_overhang(view, area, y, 0, first, rows);
    load_overhang(view, area, y, end, area.width, rows);
}

/* A tile's rows are too short for the processor to see the next one coming. */
static void prefetch_row(const calo_image *image, calo_rect area, int y)
{
    const size_t cache_line = 64, most = 4096;
    calo_rect row =
        calo_rect_clip((calo_rect){area.x, y, area.width, 1}, image->width, image->height);
    size_t size = (size_t)row.width * row.height * calo_pixel_size(image);
    for (size_t at = 0; at < size && at < most; at += cache_line)
        __builtin_prefetch((const char *)calo_image_row(image, y) + row.x * calo_pixel_size(image) +
                           at);
}

/* Enough to be working for as long as the memory takes to answer. */
static int rows_to_prefetch(const calo_image *image, calo_rect area)
{
    const size_t bytes_ahead = 2048;
    return 2 + (int)(bytes_ahead / (calo_maxi(area.width, 1) * calo_pixel_size(image)));
}

calo_block calo_block_load(calo_tile *tile, calo_view view, calo_rect area)
{
    const calo_image *image = view.image;
    assert(image->width > 0 && image->height > 0);
    const calo_curve *curve = curve_of(view);
    calo_block block = calo_block_new(tile, area, calo_colours(image), calo_has_alpha(image));
    bool premultiply = view.encoding == CALO_PREMULTIPLIED && block.alpha.data;
    const int lead = rows_to_prefetch(image, area);
    for (int y = 0, fetched = 1; y < area.height; y++) {
        float *rows[4] = {0};
        for (int c = 0; c < image->channels; c++)
            rows[c] = calo_row(*calo_block_channel(&block, c), y);
        for (; fetched < area.height && fetched <= y + lead; fetched++)
            prefetch_row(image, area, area.y + fetched);
        load_row(view, area, calo_edge_index(view.edge, area.y + y, image->height), rows);
        for (int c = 0; c < block.colours && curve; c++)
            decode_row(curve, rows[c], rows[c], area.width);
        for (int c = 0; c < block.colours && premultiply; c++)
            for (int x = 0; x < area.width; x += VF_LANES)
                vf_store(rows[c] + x, vf_load(rows[c] + x) * vf_load(rows[block.colours] + x));
    }
    return block;
}

static void divide_by_alpha(const float *colour, const float *alpha, float *out, int count)
{
    const float faintest = 1e-6f; /* below this, the quotient is rounding noise */
    for (int x = 0; x < count; x += VF_LANES) {
        vf cover = vf_load(alpha + x);
        vf_store(out + x, vf_keep(cover > faintest, vf_load(colour + x) / cover));
    }
}

void calo_block_store(calo_tile *tile, calo_view view, const calo_block *block)
{
    const calo_rect area = tile->area;
    const int dx = area.x - block->area.x, dy = area.y - block->area.y;
    const int colours = calo_colours(view.image);
    const calo_curve *curve = curve_of(view);
    const bool divide = view.encoding == CALO_PREMULTIPLIED && block->alpha.data;

    size_t mark = calo_tile_mark(tile);
    calo_plane staged = calo_tile_plane(tile, area.width, 3);
    calo_plane opaque = calo_tile_plane(tile, area.width, 1);
    if (calo_has_alpha(view.image) && !block->alpha.data)
        calo_plane_fill(opaque, 1);
    for (int y = 0; y < area.height; y++) {
        const float *rows[4] = {0};
        const float *alpha = block->alpha.data ? calo_row(block->alpha, y + dy) + dx : opaque.data;
        for (int c = 0; c < block->colours; c++) {
            rows[c] = calo_row(block->colour[c], y + dy) + dx;
            if (divide) {
                divide_by_alpha(rows[c], alpha, calo_row(staged, c), area.width);
                rows[c] = calo_row(staged, c);
            }
            if (curve) {
                encode_row(curve, rows[c], calo_row(staged, c), area.width);
                rows[c] = calo_row(staged, c);
            }
        }
        for (int c = block->colours; c < colours; c++)
            rows[c] = rows[0];
        rows[colours] = alpha;
        calo_pack_row(view.image, area.x, area.y + y, area.width, rows);
    }
    calo_tile_rewind(tile, mark);
}

void calo_block_luminance(const calo_block *block, calo_luminance weights, calo_plane luminance)
{
    if (block->colours == 1) {
        if (luminance.data != block->colour[0].data)
            calo_plane_copy(block->colour[0], luminance);
        return;
    }
    for (int y = 0; y < luminance.height; y++) {
        const float *r = calo_row(block->colour[0], y), *g = calo_row(block->colour[1], y),
                    *b = calo_row(block->colour[2], y);
        float *out = calo_row(luminance, y);
        for (int x = 0; x < luminance.width; x += VF_LANES)
            vf_store(out + x, weights.weight[0] * vf_load(r + x) +
                                  weights.weight[1] * vf_load(g + x) +
                                  weights.weight[2] * vf_load(b + x));
    }
}

void calo_block_transform(calo_block *block, const calo_matrix *matrix)
{
    const calo_matrix t = *matrix;
    for (int y = 0; y < block->area.height; y++) {
        float *rows[3] = {calo_row(block->colour[0], y), calo_row(block->colour[1], y),
                          calo_row(block->colour[2], y)};
        for (int x = 0; x < block->area.width; x += VF_LANES) {
            vf r = vf_load(rows[0] + x), g = vf_load(rows[1] + x), b = vf_load(rows[2] + x);
            for (int c = 0; c < 3; c++)
                vf_store(rows[c] + x, t.m[c][0] * r + t.m[c][1] * g + t.m[c][2] * b);
        }
    }
}
