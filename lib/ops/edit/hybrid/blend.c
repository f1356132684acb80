/* Oliva, Torralba and Schyns, "Hybrid images" (2006): blur(far) + near - blur(near), on encoded
 * values. Neither blur is held at full size; each tile asks for its own part of them.
 *
 * The paper has only opaque display pictures of one size. Here radiance is blended under a display
 * gamma, lest each highlight ring itself with black; a near cut-out lies on mid grey, so that its
 * outline is detail and its hidden pixels are not; and detail fades where the near picture ends. */
#include "math/blur.h"
#include "math/resample.h"
#include "math/rgb.h"
#include "ops/edit/hybrid/parts.h"

static const float display_gamma = 2.2f, mid_grey = 0.5f;

/* How far beyond the near picture's edge its mirrored detail lasts, in its sigmas. */
static const float fade_sigmas = 4;

typedef struct blending {
    const calo_hybrid_plan *plan;
    calo_view near, hybrid;
    const calo_blurred *far_blurred, *near_blurred;
    calo_luminance luma;
} blending;

VF_INLINE vf luma_of(const blending *job, rgb colour)
{
    return rgb_weighted(colour, job->luma.weight);
}

static void lay_on_grey(const calo_block *block)
{
    for (int c = 0; c < block->colours && block->alpha.data; c++)
        CALO_EACH_VECTOR (x, y, block->area)
            vf_put(block->colour[c], x, y,
                   vf_at(block->colour[c], x, y) + mid_grey * (1 - vf_at(block->alpha, x, y)));
}

/* 1 where the near picture is, falling to 0 beyond its edge. */
static calo_plane presence(calo_tile *tile, const calo_hybrid_plan *plan)
{
    const float reach = fade_sigmas * plan->sigma_near * calo_similarity_scale(&plan->to_near);
    const float right = plan->near->width - 0.5f, bottom = plan->near->height - 0.5f;
    calo_positions at = calo_positions_of(tile, &plan->to_near, tile->area);
    CALO_EACH_VECTOR (x, y, at.area) {
        vf u = vf_at(at.x, x, y), v = vf_at(at.y, x, y);
        vf beyond = vf_max(vf_max(-0.5f - u, u - right), vf_max(-0.5f - v, v - bottom));
        vf_put(at.x, x, y, vf_smoothstep(beyond, reach, 0));
    }
    return at.x;
}

/* `weight` is the near picture's say at this pixel. */
VF_INLINE rgb blend(const blending *job, rgb low, rgb near, rgb near_low, vf weight)
{
    const calo_hybrid_colour colour = job->plan->colour;
    rgb detail, sum;
    for (int c = 0; c < 3; c++)
        detail.c[c] = (near.c[c] - near_low.c[c]) * weight * job->plan->gain;
    for (int c = 0; c < 3; c++) {
        if (colour == CALO_HYBRID_BOTH)
            sum.c[c] = low.c[c] + detail.c[c];
        else
            sum.c[c] =
                (colour == CALO_HYBRID_FAR ? low.c[c] : luma_of(job, low)) + luma_of(job, detail);
        if (colour == CALO_HYBRID_NEAR)
            sum.c[c] += (near.c[c] - luma_of(job, near)) * weight;
    }
    return sum;
}

static void blend_tile(calo_tile *tile, const void *data)
{
    const blending *job = data;
    calo_block low = calo_blurred_load(tile, job->far_blurred, tile->area);
    calo_block near_low = calo_blurred_load(tile, job->near_blurred, tile->area);
    calo_block near = calo_block_load(tile, job->near, tile->area);
    lay_on_grey(&near_low);
    lay_on_grey(&near);
    calo_plane present = {0};
    if (job->plan->aligned)
        present = presence(tile, job->plan);

    CALO_EACH_VECTOR (x, y, low.area) {
        vf weight = present.data ? vf_at(present, x, y) : vf_splat(1);
        if (low.alpha.data)
            weight *= vf_at(low.alpha, x, y);
        rgb sum =
            blend(job, rgb_at(&low, x, y), rgb_at(&near, x, y), rgb_at(&near_low, x, y), weight);
        for (int c = 0; c < low.colours; c++)
            vf_put(low.colour[c], x, y, vf_at_least(sum.c[c], 0));
    }
    calo_block_store(tile, job->hybrid, &low);
}

/* A description of the same samples under which "light" means the values that are blended. */
static calo_image as_encoded(const calo_image *image, bool radiance)
{
    calo_image encoded = *image;
    encoded.space.curve = calo_curve_gamma(radiance ? 1 / display_gamma : 1);
    return encoded;
}

calo_status calo_hybrid_blend(calo_context *ctx, const calo_hybrid_plan *plan,
                              const calo_image *hybrid)
{
    const bool radiance = plan->far->kind == CALO_RADIANCE;
    const calo_image far = as_encoded(plan->far, radiance), out = as_encoded(hybrid, radiance),
                     near = as_encoded(plan->placed, radiance);
    const calo_view far_view = {&far, CALO_PREMULTIPLIED}, near_view = {&near, CALO_PREMULTIPLIED};

    calo_stage(ctx, "blur", 0.4);
    CALO_SCOPED calo_blurred *far_blurred = NULL;
    CALO_SCOPED calo_blurred *near_blurred = NULL;
    CALO_TRY(calo_blurred_new(ctx, far_view, plan->sigma_far, &far_blurred));
    CALO_TRY(calo_blurred_new(ctx, near_view, plan->sigma_near, &near_blurred));

    calo_stage(ctx, "blend", 0.4);
    const blending job = {plan,        near_view,    {&out, CALO_PREMULTIPLIED},
                          far_blurred, near_blurred, calo_space_luminance(&far.space)};
    return calo_tiles(ctx,
                      &(calo_job){far.width, far.height, blend_tile, &job, CALO_BLUR_TILE_WIDTH,
                                  CALO_BLUR_TILE_HEIGHT, .progress = true});
}
