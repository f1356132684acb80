/* From adapted stops to a finished picture.
 *
 * What a local operator did at the working size is carried to full size as a straight line from
 * scene stops to adapted stops around each pixel (He and Sun, "Fast guided filter", 2015), so that
 * edges stay as sharp as the picture's own. */
#include "core/simd.h"
#include "math/shrink.h"
#include "ops/hdr/tonemap/tone.h"

/* The curve is tabulated this far either side of middle grey, in stops. */
enum {
    CURVE_REACH = 24,
    CURVE_STEPS = 2 * CURVE_REACH * 48,
};

/* Ultra HDR's usual offset, which keeps the gain finite at black. */
static const float gain_offset = 1.f / 64;

typedef struct rendering {
    const calo_toning *toning;
    calo_plane slope, intercept; /* at the working size; no slope where that is the full size */
    float curve[CURVE_STEPS + 1];
    calo_view picture, gain_map;
} rendering;

/* The least-squares slope over 3x3 pixels, which tends to `texture` where they hardly vary. */
static void fit_lines(calo_tile *tile, const void *data)
{
    const float flat_variance = 0.1f * 0.1f;
    const rendering *job = data;
    const float texture = job->toning->texture;
    calo_rect around = calo_rect_grow(tile->area, 1);
    calo_plane scene = calo_tile_window(tile, job->toning->lighting->stops, around, CALO_MIRROR);
    calo_plane adapted = calo_tile_window(tile, job->toning->adapted, around, CALO_MIRROR);
    calo_plane slopes = calo_plane_crop(job->slope, tile->area);
    calo_plane intercepts = calo_plane_crop(job->intercept, tile->area);
    CALO_EACH_VECTOR (x, y, tile->area) {
        vf from = vf_at(scene, x + 1, y + 1), to = vf_at(adapted, x + 1, y + 1);
        vf variance = vf_splat(8 * flat_variance), covariance = variance * texture;
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) {
                vf step = vf_at(scene, x + i, y + j) - from;
                variance += step * step;
                covariance += step * (vf_at(adapted, x + i, y + j) - to);
            }
        vf slope = vf_at_least(covariance / variance, 0);
        vf_put(slopes, x, y, slope);
        vf_put(intercepts, x, y, to - slope * (from - job->toning->look.grey));
    }
}

static calo_plane adapted_stops(calo_tile *tile, const rendering *job, calo_plane luminance)
{
    const calo_toning *toning = job->toning;
    const float grey = toning->look.grey;
    if (toning->adapted.data && !job->slope.data)
        return calo_plane_crop(toning->adapted, tile->area);
    calo_plane stops = calo_tile_plane(tile, luminance.width, luminance.height);
    CALO_EACH_VECTOR (x, y, stops)
        vf_put(stops, x, y, vf_log2(vf_at(luminance, x, y)));
    if (job->slope.data) {
        int factor = toning->lighting->factor;
        calo_plane slope = calo_enlarged(tile, job->slope, factor, tile->area);
        calo_plane intercept = calo_enlarged(tile, job->intercept, factor, tile->area);
        CALO_EACH_VECTOR (x, y, stops)
            vf_put(stops, x, y,
                   vf_at(slope, x, y) * (vf_at(stops, x, y) - grey) + vf_at(intercept, x, y));
    }
    return stops;
}

/* About 1 while x is small, and 1 / x once it is well past 1: x times this never reaches 1. */
VF_INLINE vf restraint(vf x)
{
    vf square = x * x;
    return 1 / vf_sqrt(vf_sqrt(1 + square * square));
}

/* A colour too bright to show keeps its hue. It gives up some luminance, so that a blue sky or a
 * red lamp stays coloured, and then as much saturation as it must, so that highlights end white. */
VF_INLINE void fit_on_screen(vf rgb[3], vf luminance)
{
    const float darkening = 0.5f;
    vf peak = vf_max(rgb[0], vf_max(rgb[1], rgb[2]));
    vf dimming = 1 - darkening * (1 - luminance) * (1 - restraint(peak) / restraint(luminance));
    vf level = luminance * dimming;
    vf chroma = dimming * restraint((peak - luminance) * dimming / vf_at_least(1 - level, 1e-4f));
    for (int c = 0; c < 3; c++)
        rgb[c] = level + (rgb[c] - luminance) * chroma;
}

/* Scales the distance from grey, but no further than to where a channel would turn negative. */
VF_INLINE void saturate(vf rgb[3], vf luminance, float saturation)
{
    vf lowest = vf_min(rgb[0], vf_min(rgb[1], rgb[2]));
    vf scale = vf_min(luminance / vf_at_least(luminance - lowest, 1e-12f), vf_splat(saturation));
    for (int c = 0; c < 3; c++)
        rgb[c] = luminance + (rgb[c] - luminance) * scale;
}

/* An HDR screen gets back the light that tone mapping took from the highlights, eased into the
 * headroom. Lifted shadows stay lifted. */
static void store_gain(calo_tile *tile, const rendering *job, calo_plane scene, calo_plane shown)
{
    const calo_tonemap_params *params = job->toning->params;
    const float exposure =
        CALO_MIDDLE_GREY * exp2f((float)params->exposure - job->toning->look.grey);
    calo_block gain = calo_block_new(tile, tile->area, 1, false);
    CALO_EACH_VECTOR (x, y, tile->area) {
        vf ratio =
            (exposure * vf_at(scene, x, y) + gain_offset) / (vf_at(shown, x, y) + gain_offset);
        vf share = vf_at_least(vf_log2(ratio), 0) / (float)params->headroom;
        vf_put(gain.colour[0], x, y, share * restraint(share));
    }
    calo_block_store(tile, job->gain_map, &gain);
}

static void render_tile(calo_tile *tile, const void *data)
{
    const rendering *job = data;
    const calo_lighting *lighting = job->toning->lighting;
    const float grey = job->toning->look.grey * job->toning->look.compression;
    const float saturation = job->toning->saturation, floor = lighting->floor;
    calo_block block = calo_block_load(tile, (calo_view){lighting->image, CALO_LINEAR}, tile->area);
    calo_plane scene = calo_bounded_luminance(tile, lighting, &block);
    calo_plane stops = adapted_stops(tile, job, scene);

    calo_plane shown = calo_tile_plane(tile, scene.width, scene.height);
    CALO_EACH_VECTOR (x, y, shown) {
        vf place = vf_clamp((vf_at(stops, x, y) - grey) * (0.5f / CURVE_REACH) + 0.5f, 0, 1);
        vf_put(shown, x, y, vf_interpolate(job->curve, CURVE_STEPS, place));
    }
    CALO_EACH_VECTOR (x, y, shown) {
        vf gain = vf_at(shown, x, y) / vf_at(scene, x, y), rgb[3];
        vf luminance = (vf_at(scene, x, y) - floor) * gain;
        if (block.colours == 1) {
            vf_put(block.colour[0], x, y, luminance);
            continue;
        }
        for (int c = 0; c < 3; c++)
            rgb[c] = vf_at(block.colour[c], x, y) * gain;
        if (saturation != 1)
            saturate(rgb, luminance, saturation);
        fit_on_screen(rgb, luminance);
        for (int c = 0; c < 3; c++)
            vf_put(block.colour[c], x, y, rgb[c]);
    }
    calo_block_store(tile, job->picture, &block);
    if (job->gain_map.image)
        store_gain(tile, job, scene, shown);
}

static void tabulate_curve(const calo_toning *toning, float *table)
{
    const float contrast = (float)toning->params->contrast;
    calo_look look = toning->look;
    look.white *= contrast;
    for (int i = 0; i <= CURVE_STEPS; i++) {
        float stops = CURVE_REACH * (2.f * (float)i / CURVE_STEPS - 1);
        stops = calo_minf(stops * contrast + (float)toning->params->exposure, 40);
        table[i] = calo_clampf(toning->curve(&look, exp2f(stops)), 0, 1);
    }
}

static calo_status new_picture(calo_context *ctx, const calo_toning *toning, calo_image **picture)
{
    const calo_image *image = toning->lighting->image;
    const bool radiance = image->kind == CALO_RADIANCE;
    /* Float is a poor default for a picture to look at. */
    calo_type depth = image->meta.depth ? image->meta.depth : image->type;
    depth = radiance && depth == CALO_F32 ? CALO_U8 : depth;
    calo_type type = calo_context_settings(ctx)->type;
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){.type = type ? type : depth}, picture));
    calo_image *made = *picture;
    if (radiance) {
        calo_image_set_curve(made, calo_curve_srgb());
        made->kind = CALO_DISPLAY;
        made->meta.depth = depth;
        made->meta.deep = true;
        made->meta.merged = made->meta.assumed = false;
    }
    if (!toning->params->gain_map)
        return CALO_OK;
    calo_image *map;
    CALO_TRY(calo_image_new(ctx, image->width, image->height, 1, CALO_U8, &map));
    map->kind = CALO_DATA;
    made->meta.gain_map = (calo_gain_map){map, 0, (float)toning->params->headroom, gain_offset};
    return CALO_OK;
}

calo_status calo_render_tones(calo_context *ctx, const calo_toning *toning, calo_image **picture)
{
    CALO_TRY(new_picture(ctx, toning, picture));
    CALO_SCOPED calo_plane slope = {0}, intercept = {0};
    const int width = toning->adapted.width, height = toning->adapted.height;
    const bool enlarge = toning->adapted.data && toning->lighting->factor > 1;
    if (enlarge) {
        CALO_TRY(calo_plane_new(ctx, width, height, &slope));
        CALO_TRY(calo_plane_new(ctx, width, height, &intercept));
    }
    rendering job = {toning, slope, intercept, .picture = {*picture, CALO_LINEAR},
                     .gain_map = {(*picture)->meta.gain_map.map}};
    tabulate_curve(toning, job.curve);
    if (enlarge)
        CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, fit_lines, &job, 256, 32}));
    return calo_tiles(ctx, &(calo_job){(*picture)->width, (*picture)->height, render_tile, &job,
                                       1024, 8, .progress = true});
}
