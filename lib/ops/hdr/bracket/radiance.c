/* The merge: a mean of each frame's estimate of the light, weighted by the inverse of its variance
 * (Granados et al., "Optimal HDR reconstruction with linear digital cameras", 2010). With shot
 * noise over a floor, that weight is time^2 / (signal + floor). A pixel's colours share one weight,
 * so that its hue never comes from a mix of frames. */
#include "core/simd.h"
#include "math/shrink.h"
#include "ops/hdr/bracket/bracket.h"

/* The light below which a frame's noise no longer falls, as a share of what fills it. */
static const float noise_floor = 0.005f;

/* Two last resorts, where the darkest frame's sound values weigh 1 or more. Where the reference is
 * clipped, a darker frame that is bright there too is better than nothing, suspect or not. Where
 * all are clipped, the darkest says most. */
static const float doubted_weight = 1e-4f, clipped_weight = 1e-9f;

typedef struct merging {
    calo_block sum;
    calo_plane weight;
    calo_plane least; /* where the reference is clipped, what clipped frames vouch for; else 0 */
    calo_plane seen;  /* 1 where a trusted frame is not clipped, or is the darkest */
} merging;

/* Clips the block at white, and gives how far each pixel is from that: 1 safely, 0 clipped. */
static calo_plane fade_near_white(calo_tile *tile, calo_block *block, float white)
{
    /* A white above 1 is only a guess from the previews of float frames, which must lose nothing.
     */
    const float most = white > 1 ? CALO_HUGE : white;
    calo_plane fade = calo_tile_plane(tile, block->area.width, block->area.height);
    CALO_EACH_VECTOR (x, y, fade) {
        vf peak = {0};
        for (int c = 0; c < block->colours; c++) {
            vf value = vf_min(vf_at(block->colour[c], x, y), vf_splat(most));
            vf_put(block->colour[c], x, y, value);
            peak = vf_max(peak, value);
        }
        vf_put(fade, x, y, vf_smoothstep(peak, CALO_FADE_END * white, CALO_FADE_START * white));
    }
    return fade;
}

VF_INLINE void add_to(calo_plane plane, int x, int y, vf v)
{
    vf_put(plane, x, y, vf_at(plane, x, y) + v);
}

VF_INLINE void raise_to(calo_plane plane, int x, int y, vf v)
{
    vf_put(plane, x, y, vf_max(vf_at(plane, x, y), v));
}

/* Frames come from the reference towards the darkest, then the brighter ones. */
static void add_frame(calo_tile *tile, const calo_bracket *bracket, const calo_exposure *frame,
                      merging *m)
{
    const calo_rect area = m->sum.area;
    const int colours = bracket->colours;
    const bool is_reference = frame == &bracket->frame[bracket->reference];
    calo_block block = calo_frame_load(tile, frame->image, frame->map, area);
    calo_plane fade = fade_near_white(tile, &block, bracket->response.levels.white), trusts = {0};
    for (int c = 0; c < colours; c++)
        calo_plane_decode(block.colour[c], &bracket->curve[c]);
    if (calo_has_ghosts(bracket, frame, area))
        trusts = calo_enlarged(tile, frame->trust, bracket->factor, area);

    const float full = calo_bracket_full(bracket), to_radiance = 1 / frame->time;
    const float longer = calo_minf(frame->time / bracket->frame->time, 0x1p24f);
    const float precision = longer * longer * full;
    const float last_resort = clipped_weight / (longer * longer * longer);
    CALO_EACH_VECTOR (x, y, area) {
        vf light[3], signal = {0};
        for (int c = 0; c < colours; c++) {
            light[c] = vf_at(block.colour[c], x, y);
            signal += vf_at_least(light[c], 0) * (1 / (float)colours);
        }
        vf sound = vf_at(fade, x, y), least = vf_at(m->least, x, y);
        vf alpha = block.alpha.data ? vf_at(block.alpha, x, y) : vf_splat(1);
        vf trust = trusts.data ? vf_at(trusts, x, y) : vf_splat(1);
        vi bright = (signal * to_radiance > least) & (signal > 2 * noise_floor * full);
        vf rescued = vf_keep((least > 0) & bright, vf_splat(1));
        vf weight = (sound * precision / (signal + noise_floor * full) + last_resort) * alpha *
                    vf_max(trust, rescued * doubted_weight);
        add_to(m->weight, x, y, weight);
        for (int c = 0; c < colours; c++)
            add_to(m->sum.colour[c], x, y, weight * to_radiance * light[c]);
        if (m->sum.alpha.data)
            raise_to(m->sum.alpha, x, y, alpha);

        vi vouches = (sound < 0.5f) & (trust * alpha > 0.5f) & ((least > 0) | -(int)is_reference);
        raise_to(m->least, x, y, vf_keep(vouches, 0.9f * signal * to_radiance));
        vf seen = alpha * vf_max(trust, rescued * vf_clamp(1 + trust, 0, 1));
        raise_to(m->seen, x, y, frame == bracket->frame ? seen : seen * sound);
    }
}

/* Where the darker of two distant frames shows only noise, the brighter is nearer the truth even if
 * it is clipped. It cannot be a ghost there, as the darker has nothing to set against it. */
static void bridge_gap(calo_tile *tile, const calo_bracket *bracket, const calo_exposure *darker,
                       const merging *m)
{
    const calo_exposure *frame = darker + 1;
    const int colours = bracket->colours;
    const float faint = calo_faint_radiance(bracket, darker);
    const bool alone = frame == &bracket->frame[bracket->count - 1];
    calo_block block = calo_frame_load(tile, frame->image, frame->map, m->sum.area);
    calo_plane fade = fade_near_white(tile, &block, bracket->response.levels.white);
    for (int c = 0; c < colours; c++)
        calo_plane_decode(block.colour[c], &bracket->curve[c]);
    CALO_EACH_VECTOR (x, y, fade) {
        vf signal = {0};
        for (int c = 0; c < colours; c++)
            signal += vf_at(m->sum.colour[c], x, y) * (1 / (float)colours);
        vf share = vf_smoothstep(signal, faint, faint / 2);
        if (!alone) /* a brighter frame still knows more of what this one does not clip */
            share *= 1 - vf_at(fade, x, y);
        if (block.alpha.data)
            share *= vf_at(block.alpha, x, y);
        for (int c = 0; c < colours; c++)
            vf_put(m->sum.colour[c], x, y,
                   vf_lerp(vf_at(m->sum.colour[c], x, y),
                           vf_at(block.colour[c], x, y) / frame->time, share));
    }
}

/* Raises the clipped colours that no trusted frame has seen to those of the highlights around. */
static void restore_highlights(calo_tile *tile, const calo_bracket *bracket, const merging *m)
{
    vi lost = {0};
    CALO_EACH_VECTOR (x, y, m->seen)
        lost |= vf_first(m->seen.width - x) & (vf_at(m->seen, x, y) < 0.5f);
    if (!vf_any(lost))
        return;
    calo_plane around[3];
    for (int c = 0; c < bracket->colours; c++)
        around[c] = calo_enlarged(tile, bracket->highlights[c], bracket->factor, m->sum.area);
    CALO_EACH_VECTOR (x, y, m->seen) {
        vf unseen = vf_smoothstep(vf_at(m->seen, x, y), 0.5f, 0), peak = vf_splat(1e-6f);
        for (int c = 0; c < bracket->colours; c++)
            peak = vf_max(peak, vf_at(m->sum.colour[c], x, y));
        for (int c = 0; c < bracket->colours; c++) {
            vf light = vf_at(m->sum.colour[c], x, y),
               clipped = vf_smoothstep(light / peak, 0.6f, 0.9f);
            add_to(m->sum.colour[c], x, y,
                   clipped * unseen * vf_at_least(vf_at(around[c], x, y) - light, 0));
        }
    }
}

calo_block calo_radiance_of(calo_tile *tile, const calo_bracket *bracket, calo_rect area)
{
    const calo_exposure *reference = &bracket->frame[bracket->reference];
    merging m = {calo_block_new(tile, area, bracket->colours, calo_has_alpha(reference->image))};
    m.weight = calo_tile_plane(tile, area.width, area.height);
    m.least = calo_tile_plane(tile, area.width, area.height);
    m.seen = calo_tile_plane(tile, area.width, area.height);
    for (int c = 0; c < bracket->colours; c++)
        calo_plane_fill(m.sum.colour[c], 0);
    calo_plane_fill(m.sum.alpha, 0);
    calo_plane_fill(m.weight, 0);
    calo_plane_fill(m.least, 0);
    calo_plane_fill(m.seen, 0);

    size_t mark = calo_tile_mark(tile);
    for (int i = 0; i < bracket->count; i++) {
        add_frame(tile, bracket,
                  &bracket->frame[i <= bracket->reference ? bracket->reference - i : i], &m);
        calo_tile_rewind(tile, mark);
    }
    CALO_EACH_VECTOR (x, y, area) {
        vf weight = vf_at(m.weight, x, y), share = vf_keep(weight > 0, 1 / weight);
        for (int c = 0; c < bracket->colours; c++)
            vf_put(m.sum.colour[c], x, y, vf_at(m.sum.colour[c], x, y) * share);
    }
    for (int i = 0; i + 1 < bracket->count; i++)
        if (calo_leaves_gap(bracket, &bracket->frame[i]))
            bridge_gap(tile, bracket, &bracket->frame[i], &m);
    if (bracket->highlights->data)
        restore_highlights(tile, bracket, &m);
    return m.sum;
}

typedef struct merge_job {
    const calo_bracket *bracket;
    calo_view radiance;
} merge_job;

static void merge_tile(calo_tile *tile, const void *data)
{
    const merge_job *job = data;
    calo_block block = calo_radiance_of(tile, job->bracket, tile->area);
    calo_block_store(tile, job->radiance, &block);
}

calo_status calo_bracket_merge(calo_context *ctx, const calo_bracket *bracket,
                               const calo_image *reference, calo_image **radiance)
{
    CALO_TRY(calo_image_like(ctx, reference, (calo_layout){.type = CALO_F32}, radiance));
    calo_image *made = *radiance;
    calo_image_set_curve(made, calo_curve_gamma(1));
    made->kind = CALO_RADIANCE;
    made->meta.merged = made->meta.deep = true;
    made->meta.assumed = false;
    return calo_tiles(ctx, &(calo_job){made->width, made->height, merge_tile,
                                       &(merge_job){bracket, {made}}, 512, 16, .progress = true});
}
