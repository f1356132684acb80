#include "core/simd.h"
#include "math/blur.h"
#include "math/luma.h"
#include "math/shrink.h"
#include "ops/hdr/fuse/fusion.h"

/* The paper's: the spread of well-exposedness about middle grey, and a weight that every pixel has.
 */
static const float exposure_sigma = 0.2f, least_weight = 1e-12f;

/* Added to saturation. Grey frames that are stored as RGB would else be weighed by rounding errors.
 */
static const float faintest_colour = 1e-5f;

/* Focus is judged above the finest noise and over a neighbourhood; sigmas in pixels. */
static const float noise_sigma = 0.8f, focus_sigma = 3;

VF_INLINE vf raised(vf measure, float exponent)
{
    return exponent == 1 ? measure : vf_pow(measure, exponent);
}

/* Of the pixel at (x + 1, y + 1). */
VF_INLINE vf contrast_at(calo_plane grey, int x, int y)
{
    return vf_abs(vf_at(grey, x + 1, y) + vf_at(grey, x, y + 1) + vf_at(grey, x + 2, y + 1) +
                  vf_at(grey, x + 1, y + 2) - 4 * vf_at(grey, x + 1, y + 1));
}

/* The block has a halo of 1. The paper judges each colour's exposure, which passes over every frame
 * that shows a strong colour well; the default method judges the grey, and asks only mildly for
 * contrast and saturation, so that a plain wall is still weighed by its exposure. */
static void weigh_exposure(calo_tile *tile, const calo_fusion *fusion, const calo_block *block,
                           calo_plane weights)
{
    const bool paper = fusion->params.method == CALO_FUSE_MERTENS;
    const float contrast = (float)fusion->params.contrast_weight;
    const float saturation = block->colours == 3 ? (float)fusion->params.saturation_weight : 0;
    const float falloff =
        (float)(-M_LOG2E * fusion->params.exposure_weight) / (2 * exposure_sigma * exposure_sigma);
    const float mildness = paper ? 0 : 0.05f;
    calo_plane grey = calo_tile_plane(tile, block->area.width, block->area.height);
    calo_block_luminance(block, calo_luma, grey);
    CALO_EACH_VECTOR (x, y, weights) {
        vf value[3], mean = {0}, off_centre = {0}, spread = {0};
        for (int c = 0; c < 3; c++) {
            value[c] = vf_at(block->colour[c % block->colours], x + 1, y + 1);
            mean += value[c] * (1.f / 3);
        }
        for (int c = 0; c < 3; c++) {
            off_centre += (value[c] - 0.5f) * (value[c] - 0.5f);
            spread += (value[c] - mean) * (value[c] - mean);
        }
        if (!paper || block->colours == 1)
            off_centre = (mean - 0.5f) * (mean - 0.5f);
        vf weight = vf_exp2(off_centre * falloff);
        if (contrast != 0)
            weight *= raised(contrast_at(grey, x, y) + mildness, contrast);
        if (saturation != 0)
            weight *=
                raised(vf_sqrt(spread * (1.f / 3)) + (mildness + faintest_colour), saturation);
        vf_put(weights, x, y, weight);
    }
}

/* The block has a halo of both Gaussians' radii and 1. */
static void weigh_focus(calo_tile *tile, const calo_fusion *fusion, const calo_block *block,
                        const calo_gaussian blurs[2], calo_plane weights)
{
    const float scale = 300; /* puts faint texture near 1, so that its power stays within a float */
    const int width = weights.width + 2 * blurs[1].radius,
              height = weights.height + 2 * blurs[1].radius;
    calo_plane grey = calo_tile_plane(tile, block->area.width, block->area.height);
    calo_plane smooth = calo_tile_plane(tile, width + 2, height + 2);
    calo_plane contrast = calo_tile_plane(tile, width, height);
    calo_block_luminance(block, calo_luma, grey);
    calo_blur_tile(tile, grey, &blurs[0], smooth);
    CALO_EACH_VECTOR (x, y, contrast)
        vf_put(contrast, x, y, scale * contrast_at(smooth, x, y));
    calo_blur_tile(tile, contrast, &blurs[1], weights);
    CALO_EACH_VECTOR (x, y, weights)
        vf_put(weights, x, y,
               vf_min(raised(vf_at(weights, x, y), (float)fusion->params.contrast_weight),
                      vf_splat(1e30f)));
}

/* Dropping a ghost's weight would not do: its coarse bands would still show. So it is painted over
 * with what this exposure would have recorded of the merged scene. */
static void paint_out_ghosts(calo_tile *tile, const calo_bracket *bracket,
                             const calo_exposure *frame, const calo_block *radiance,
                             calo_block *block)
{
    const float white = bracket->response.levels.white;
    calo_plane trust = calo_enlarged(tile, frame->trust, bracket->factor, block->area);
    calo_plane clean = calo_tile_plane(tile, trust.width, trust.height);
    for (int c = 0; c < block->colours; c++) {
        CALO_EACH_VECTOR (x, y, clean)
            vf_put(clean, x, y, vf_at(radiance->colour[c], x, y) * frame->time);
        calo_plane_encode(clean, &bracket->curve[c]);
        CALO_EACH_VECTOR (x, y, clean)
            vf_put(block->colour[c], x, y,
                   vf_lerp(vf_min(vf_at(clean, x, y), vf_splat(white)),
                           vf_at(block->colour[c], x, y), vf_at_least(vf_at(trust, x, y), 0)));
    }
}

/* `radiance` is merged when the first frame needs it. */
static calo_block load_frame(calo_tile *tile, const calo_fusion *fusion, int index, calo_rect area,
                             calo_block *radiance)
{
    const calo_stack *stack = fusion->stack;
    const int input = stack->order[index];
    calo_block block =
        calo_frame_load(tile, stack->frames.images[input], &stack->maps[input], area);
    if (fusion->bracket && calo_has_ghosts(fusion->bracket, &fusion->bracket->frame[index], area)) {
        if (radiance->colours == 0)
            *radiance = calo_radiance_of(tile, fusion->bracket, area);
        size_t mark = calo_tile_mark(tile);
        paint_out_ghosts(tile, fusion->bracket, &fusion->bracket->frame[index], radiance, &block);
        calo_tile_rewind(tile, mark);
    }
    for (int c = 0; c < block.colours && fusion->gain != 1; c++)
        CALO_EACH_VECTOR (x, y, area)
            vf_put(block.colour[c], x, y, fusion->gain * vf_at(block.colour[c], x, y));
    const calo_curve srgb = calo_curve_srgb();
    for (int c = 0; c < block.colours && fusion->linear; c++)
        calo_plane_encode(block.colour[c], &srgb);
    return block;
}

static void normalise(calo_layer *layers, int count)
{
    CALO_EACH_VECTOR (x, y, layers->weight.plane) {
        vf sum = {0};
        for (calo_layer *layer = layers; layer < layers + count; layer++) {
            vf weight = vf_at(layer->weight.plane, x, y) + least_weight;
            if (layer->alpha.data)
                weight = weight * vf_at(layer->alpha, x, y) + least_weight * least_weight;
            vf_put(layer->weight.plane, x, y, weight);
            sum += weight;
        }
        vf share = 1 / sum;
        for (calo_layer *layer = layers; layer < layers + count; layer++)
            vf_put(layer->weight.plane, x, y, vf_at(layer->weight.plane, x, y) * share);
    }
}

calo_layer *calo_load_layers(calo_tile *tile, const calo_fusion *fusion, calo_rect area)
{
    const int count = fusion->stack->frames.count;
    const bool focus = fusion->params.method == CALO_FUSE_FOCUS;
    calo_gaussian blurs[2] = {0};
    if (focus) {
        blurs[0] = calo_gaussian_of(noise_sigma);
        blurs[1] = calo_gaussian_of(focus_sigma);
    }
    const int halo = 1 + blurs[0].radius + blurs[1].radius;
    const calo_rect inner = {halo, halo, area.width, area.height};

    calo_layer *layers = calo_tile_alloc(tile, count, sizeof *layers);
    calo_block radiance = {0};
    for (int i = 0; i < count; i++) {
        calo_block block = load_frame(tile, fusion, i, calo_rect_grow(area, halo), &radiance);
        layers[i] = (calo_layer){calo_tile_patch(tile, area)};
        size_t mark = calo_tile_mark(tile);
        if (focus)
            weigh_focus(tile, fusion, &block, blurs, layers[i].weight.plane);
        else
            weigh_exposure(tile, fusion, &block, layers[i].weight.plane);
        calo_tile_rewind(tile, mark);
        for (int c = 0; c < block.colours; c++)
            layers[i].colour[c] =
                (calo_patch){calo_plane_crop(block.colour[c], inner), area.x, area.y};
        if (block.alpha.data)
            layers[i].alpha = calo_plane_crop(block.alpha, inner);
    }
    normalise(layers, count);
    return layers;
}
