/* Gives the picture back its light. It is only multiplied, so its texture is kept. The penumbra is
 * drawn at full size from the enlarged distance, and may be sharper than the survey's pixels. */
#include "math/shrink.h"
#include "ops/tone/shadow/border.h"

typedef struct lifting {
    const calo_image *from, *to;
    const calo_shade *shade;
    float amount;
} lifting;

static calo_plane enlarged(calo_tile *tile, const calo_shade *shade, calo_plane small,
                           calo_rect area)
{
    area.x -= shade->extent.area.x;
    area.y -= shade->extent.area.y;
    return calo_enlarged(tile, small, shade->extent.factor, area);
}

/* Turns each colour's depth into the stops to add. */
static void shape_depths(calo_tile *tile, const lifting *job, const calo_block *light,
                         const calo_plane *stops)
{
    const calo_shade *shade = job->shade;
    const calo_rect area = light->area;
    const calo_plane edge = enlarged(tile, shade, shade->edge, area);
    const calo_plane softened =
        shade->softened.data ? enlarged(tile, shade, shade->softened, area) : (calo_plane){0};
    const calo_plane luminance = calo_tile_plane(tile, area.width, area.height);
    calo_block_luminance(light, calo_space_luminance(&job->from->space), luminance);
    calo_plane rim[3];
    for (int c = 0; c < light->colours; c++)
        rim[c] = enlarged(tile, shade, shade->rim[c], area);
    CALO_EACH_VECTOR (x, y, area) {
        const vf cover = vf_cover(vf_at(edge, x, y));
        const vf tone = vf_tone_depth(shade, vf_log2(vf_at(luminance, x, y)), cover,
                                      vf_at(stops[light->colours / 2], x, y));
        for (int c = 0; c < light->colours; c++) {
            const vf depth = vf_at_least(vf_at(stops[c], x, y) + tone, 0);
            const vf lost = vf_stops_lost(cover, depth) + vf_at(rim[c], x, y);
            const vf left =
                softened.data ? vf_stops_lost(vf_clamp(vf_at(softened, x, y), 0, 1), depth) : lost;
            vf_put(stops[c], x, y, lost - (1 - job->amount) * left);
        }
    }
}

/* Samples that gain nothing keep their very values, which a trip through light might not. */
static void lift_block(calo_tile *tile, const lifting *job, const calo_block *stored)
{
    const calo_block light =
        calo_block_load(tile, (calo_view){job->from, CALO_LINEAR}, stored->area);
    calo_plane stops[3];
    for (int c = 0; c < light.colours; c++)
        stops[c] = enlarged(tile, job->shade, job->shade->depth[c], light.area);
    const bool cast = job->shade->edge.data;
    if (cast)
        shape_depths(tile, job, &light, stops);
    const float share = cast ? 1 : job->amount, imperceptible = 1e-5f;
    for (int c = 0; c < light.colours; c++) {
        const calo_plane lit = light.colour[c], old = stored->colour[c];
        CALO_EACH_VECTOR (x, y, lit)
            vf_put(lit, x, y, vf_at(lit, x, y) * vf_exp2(share * vf_at(stops[c], x, y)));
        calo_plane_encode(lit, &job->from->space.curve);
        CALO_EACH_VECTOR (x, y, lit)
            vf_put(lit, x, y,
                   vf_select(vf_abs(share * vf_at(stops[c], x, y)) > imperceptible,
                             vf_at(lit, x, y), vf_at(old, x, y)));
        calo_plane_copy(lit, old); /* a crop, so whole vectors would spill over its edge */
    }
}

static void lift_tile(calo_tile *tile, const void *data)
{
    const lifting *job = data;
    const calo_block stored = calo_block_load(tile, (calo_view){job->from}, tile->area);
    calo_rect part = job->shade->extent.area;
    part.x -= tile->area.x;
    part.y -= tile->area.y;
    part = calo_rect_clip(part, tile->area.width, tile->area.height);
    if (part.width > 0 && part.height > 0) {
        calo_block shaded = {
            {tile->area.x + part.x, tile->area.y + part.y, part.width, part.height},
            stored.colours};
        for (int c = 0; c < stored.colours; c++)
            shaded.colour[c] = calo_plane_crop(stored.colour[c], part);
        lift_block(tile, job, &shaded);
    }
    calo_block_store(tile, (calo_view){job->to}, &stored);
}

calo_status calo_lift_shade(calo_context *ctx, const calo_image *image, const calo_shade *shade,
                            float amount, const calo_image *lifted)
{
    const lifting job = {image, lifted, shade, amount};
    return calo_tiles(
        ctx, &(calo_job){image->width, image->height, lift_tile, &job, 256, 32, .progress = true});
}
