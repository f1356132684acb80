/* Clipped lights. A lamp's streak has crisp edges where it clips, and is too dim for its faint
 * ends: both speak for the wrong kernel, and louder than the rest of the picture. */
#include "core/simd.h"
#include "math/blur.h"
#include "math/distance.h"
#include "math/planes.h"
#include "ops/restore/deblur/blind/parts.h"

/* Tuned on shaken photographs with lamps or clipped skies. The first two are in kernel lengths. */
static const float glare_radius = 0.5f, smoothing_sigma = 0.3f;
static const float least_kept = 0.6f; /* of the samples that are not clipped */

static float count_above(calo_plane plane, float level)
{
    vi count = {0};
    CALO_EACH_VECTOR (x, y, plane)
        count -= vf_first(plane.width - x) & (vf_at(plane, x, y) > level);
    return vf_sum(vf_from_int(count));
}

static calo_status widen_distrust(calo_context *ctx, calo_plane trust, float radius)
{
    const calo_image mask = calo_plane_as_image(trust);
    CALO_SCOPED calo_plane distance = {0};
    CALO_TRY(calo_signed_distance(ctx, &mask, radius + 2, &distance));
    const float least = least_kept * count_above(distance, 0);
    while (radius > 1 && count_above(distance, radius) < least)
        radius *= 0.8f;
    CALO_EACH_VECTOR (x, y, trust)
        vf_put(trust, x, y, vf_smoothstep(vf_at(distance, x, y), 0.6f * radius, radius + 1));
    return CALO_OK;
}

/* Replaces what is not trusted with the mean of what is, nearby. */
static calo_status paint_over(calo_context *ctx, calo_light light, float sigma)
{
    CALO_SCOPED calo_plane sum = {0}, weight = {0};
    CALO_TRY(calo_plane_new(ctx, light.value.width, light.value.height, &sum));
    CALO_TRY(calo_plane_new(ctx, light.value.width, light.value.height, &weight));
    CALO_EACH_VECTOR (x, y, sum) {
        const vf own = vf_at(light.trust, x, y) + 0.01f; /* a wide patch keeps its own level */
        vf_put(weight, x, y, own);
        vf_put(sum, x, y, own * vf_at(light.value, x, y));
    }
    CALO_TRY(calo_blur_plane(ctx, sum, sigma, sum));
    CALO_TRY(calo_blur_plane(ctx, weight, sigma, weight));
    CALO_EACH_VECTOR (x, y, sum) {
        const vf mean = vf_at(sum, x, y) / vf_at(weight, x, y);
        vf_put(light.value, x, y,
               vf_lerp(mean, vf_at(light.value, x, y), vf_at(light.trust, x, y)));
    }
    return CALO_OK;
}

calo_status calo_hide_glare(calo_context *ctx, calo_light light, int reach)
{
    if (count_above(light.trust, 0) == (float)(light.trust.width * light.trust.height))
        return CALO_OK;
    CALO_TRY(widen_distrust(ctx, light.trust, glare_radius * (float)reach));
    return paint_over(ctx, light, 1 + smoothing_sigma * (float)reach);
}
