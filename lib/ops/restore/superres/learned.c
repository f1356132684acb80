/* A small network adds detail to bicubic enlargement. It sees the luma of the small picture, and
 * has an output for each part of a pixel at each of its scales. The detail may be the mean
 * of its answers for several turns of the picture. See docs/models.md. */
#include "core/simd.h"
#include "math/filter.h"
#include "math/luma.h"
#include "math/network.h"
#include "math/rescale.h"
#include "ops/restore/encoded.h"
#include "ops/restore/superres/enlarge.h"

enum {
    LARGEST_SCALE = 4,
    REACH = 2, /* of the bicubic filter */
    TAPS = 2 * REACH + 1,
    TILE_SIDE = 256, /* in small pixels */
};

/* This, and luma, are as tools/train/superres.py has them. */
static const int first_output[LARGEST_SCALE + 1] = {[2] = 0, [3] = 4, [4] = 13};

typedef struct enlarging {
    const calo_network *network;
    calo_view from, to;
    int scale;
    bool positive;                      /* light, which a dark ring must not take below zero */
    float weights[LARGEST_SCALE][TAPS]; /* bicubic, for each part of a pixel */
} enlarging;

static void fetch(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *luma)
{
    const enlarging *job = data;
    const calo_block block = calo_block_load(tile, job->from, strip);
    calo_block_luminance(&block, calo_luma, *luma);
}

/* The lowest and highest of the samples within `reach`. */
VF_INLINE void extremes(calo_plane plane, int x, int y, int reach, vf *low, vf *high)
{
    *low = *high = vf_at(plane, x, y);
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            *low = vf_min(*low, vf_at(plane, x + dx, y + dy));
            *high = vf_max(*high, vf_at(plane, x + dx, y + dy));
        }
}

/* Alpha gets no detail, so at a cut-out's edge the colours must get none, or they would fringe. */
static void mute_edges(const enlarging *job, calo_plane alpha, const calo_plane *detail)
{
    CALO_EACH_VECTOR (x, y, alpha) {
        vf low, high;
        extremes(alpha, x, y, REACH, &low, &high);
        const vf share = vf_smoothstep(low / vf_at_least(high, 1e-9f), 0.5f, 1);
        for (int part = 0; part < job->scale * job->scale; part++)
            vf_put(detail[part], x, y, share * vf_at(detail[part], x, y));
    }
}

VF_INLINE vf weighted(const float weights[TAPS], const float *middle, ptrdiff_t stride)
{
    vf sum = {0};
    for (int tap = -REACH; tap <= REACH; tap++)
        sum += weights[REACH + tap] * vf_load(middle + tap * stride);
    return sum;
}

/* Stores parts[0][0], parts[1][0] ... parts[0][1], parts[1][1] ... */
VF_INLINE void store_interleaved(const vf *parts, int count, float *to)
{
    for (int i = 0; i < count; i++) {
        const vi position = vf_truncate(vf_iota()) + i * VF_LANES;
        vf woven = {0};
        for (int part = 0; part < count; part++)
            woven = vf_select(position % count == part, vf_permute(parts[part], position / count),
                              woven);
        vf_store(to + i * VF_LANES, woven);
    }
}

/* `scale` is a constant. `detail` may be NULL. */
VF_INLINE void enlarge_plane(calo_tile *tile, const enlarging *job, int scale, calo_plane small,
                             const calo_plane *detail, calo_plane large)
{
    float *line = calo_tile_plane(tile, small.width + 2 * REACH, 1).data + REACH;
    for (int row = 0; row < large.height; row++) {
        const int y = row / scale, first_part = row % scale * scale;
        for (int x = -REACH; x < small.width + REACH; x += VF_LANES)
            vf_store(line + x,
                     weighted(job->weights[row % scale], calo_row(small, y) + x, small.stride));
        for (int x = 0; x < small.width; x += VF_LANES) {
            vf parts[LARGEST_SCALE], low = vf_splat(-CALO_HUGE), high;
            if (job->positive)
                extremes(small, x, y, 1, &low, &high);
            for (int i = 0; i < scale; i++) {
                const vf added = detail ? vf_at(detail[first_part + i], x, y) : (vf){0};
                parts[i] =
                    vf_max(weighted(job->weights[i], line + x, 1) + added, low - vf_abs(low) / 2);
            }
            store_interleaved(parts, scale, calo_row(large, row) + scale * x);
        }
    }
}

static void deliver(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *detail)
{
    const enlarging *job = data;
    const int scale = job->scale;
    const calo_rect inner = {REACH, REACH, strip.width, strip.height};
    const calo_block small = calo_block_load(tile, job->from, calo_rect_grow(strip, REACH));
    if (small.alpha.data)
        mute_edges(job, calo_plane_crop(small.alpha, inner), detail);

    /* Wider than need be, as each vector of small pixels is enlarged whole. */
    const calo_rect area = {scale * strip.x, scale * strip.y, scale * strip.width,
                            scale * strip.height};
    const calo_rect room = {0, 0, area.width + scale * VF_LANES, area.height};
    calo_block large = calo_block_new(tile, room, small.colours, small.alpha.data);
    large.area = area;
    for (int c = 0; c < job->from.image->channels; c++) {
        const calo_plane from = calo_plane_crop(*calo_block_channel(&small, c), inner);
        const calo_plane *added = c < small.colours ? detail : NULL;
        calo_plane *to = calo_block_channel(&large, c);
        to->width = area.width;
        if (scale == 2)
            enlarge_plane(tile, job, 2, from, added, *to);
        else if (scale == 3)
            enlarge_plane(tile, job, 3, from, added, *to);
        else
            enlarge_plane(tile, job, 4, from, added, *to);
    }
    calo_block_settle_alpha(&large);
    calo_tile part = *tile;
    part.area = area;
    calo_block_store(&part, job->to, &large);
}

static void enlarge_tile(calo_tile *tile, const void *data)
{
    const enlarging *job = data;
    const int scale = job->scale;
    const calo_rect area = {tile->area.x / scale, tile->area.y / scale, tile->area.width / scale,
                            tile->area.height / scale};
    calo_network_run(tile, &(calo_inference){job->network, fetch, deliver, job}, area);
}

/* `to` is exactly `scale` times as large. */
static calo_status enlarge_exactly(calo_context *ctx, const calo_image *from,
                                   const uint8_t *weights, int turns, int scale,
                                   const calo_image *to)
{
    const calo_image source = calo_encoded(from), target = calo_encoded(to);
    CALO_SCOPED calo_network *network = NULL;
    const calo_model model = {weights, first_output[scale], scale * scale, turns, scale};
    CALO_TRY(calo_network_load(ctx, model, &network));
    enlarging job = {.network = network,
                     .from = {&source, CALO_PREMULTIPLIED, CALO_REFLECT},
                     .to = {&target, CALO_PREMULTIPLIED},
                     .scale = scale,
                     .positive = from->kind == CALO_RADIANCE};
    for (int part = 0; part < scale; part++)
        for (int tap = 0; tap < TAPS; tap++) {
            const float offset = (float)(tap - REACH) + 0.5f - ((float)part + 0.5f) / (float)scale;
            job.weights[part][tap] = calo_filter_weight(CALO_BICUBIC, vf_splat(offset), 1)[0];
        }
    return calo_tiles(ctx, &(calo_job){to->width, to->height, enlarge_tile, &job, scale * TILE_SIDE,
                                       scale * TILE_SIDE, .progress = true});
}

calo_status calo_enlarge_by_network(calo_context *ctx, const calo_image *from,
                                    const uint8_t *weights, int turns, calo_image *to)
{
    const int across = calo_pieces(to->width, from->width);
    const int scale =
        calo_mini(calo_maxi(across, calo_pieces(to->height, from->height)), LARGEST_SCALE);
    if (scale == 1)
        return calo_enlarge_by_filter(ctx, from, CALO_LANCZOS, to);
    if (to->width == scale * from->width && to->height == scale * from->height)
        return enlarge_exactly(ctx, from, weights, turns, scale, to);

    CALO_SCOPED calo_image *nearest = NULL;
    const calo_layout layout = {scale * from->width, scale * from->height,
                                .type = to->type == CALO_F32 ? CALO_F32 : CALO_U16};
    CALO_TRY(calo_image_like(ctx, from, layout, &nearest));
    CALO_TRY(enlarge_exactly(ctx, from, weights, turns, scale, nearest));
    return calo_enlarge_by_filter(ctx, nearest, CALO_LANCZOS, to);
}
