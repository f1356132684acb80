/* Runs one operator: measure, adapt, expose, render. */
#include "ops/hdr/tonemap/tone.h"

#include <math.h>

#include "core/operation.h"
#include "math/planes.h"
#include "math/shrink.h"

/* Local operators work on at most this many pixels. So a scene looks the same at any larger size,
 * and their time and memory stay level. */
enum {
    WORKING_PIXELS = 1920 * 1100
};

static const struct operator_parts {
    calo_local_operator *adapt;
    void (*estimate)(const calo_histogram *stops, calo_look *look);
    float (*curve)(const calo_look *look, float x);
} operators[] = {
    [CALO_TONEMAP_LAPLACIAN] = {calo_adapt_laplacian, calo_print_estimate, calo_print_curve},
    [CALO_TONEMAP_DURAND] = {calo_adapt_durand, calo_print_estimate, calo_print_curve},
    [CALO_TONEMAP_FATTAL] = {calo_adapt_fattal, calo_print_estimate, calo_print_curve},
    [CALO_TONEMAP_MANTIUK] = {calo_adapt_mantiuk, calo_print_estimate, calo_print_curve},
    [CALO_TONEMAP_REINHARD_LOCAL] = {calo_adapt_reinhard, calo_reinhard_estimate,
                                     calo_dodged_curve},
    [CALO_TONEMAP_REINHARD] = {NULL, calo_reinhard_estimate, calo_reinhard_curve},
    [CALO_TONEMAP_DRAGO] = {NULL, calo_drago_estimate, calo_drago_curve},
    [CALO_TONEMAP_FILMIC] = {NULL, calo_filmic_estimate, calo_filmic_curve},
};

/* Fills the planes of `lighting` and `toning`, which are taken from new `planes`. */
static calo_status adapt(calo_context *ctx, calo_local_operator *adapt_plane,
                         calo_lighting *lighting, calo_toning *toning, calo_planes *planes)
{
    const calo_image *image = lighting->image;
    lighting->factor = calo_shrink_factor(image->width, image->height, WORKING_PIXELS);
    int width = calo_pieces(image->width, lighting->factor);
    int height = calo_pieces(image->height, lighting->factor);
    CALO_TRY(calo_planes_new(ctx, width, height, 3, planes));
    lighting->stops = calo_planes_take(planes);
    lighting->lit = calo_planes_take(planes);
    toning->adapted = calo_planes_take(planes);
    CALO_TRY(calo_shrink_lighting(ctx, lighting));

    calo_stage(ctx, "adapting", 0.5);
    if (!adapt_plane) {
        calo_plane_copy(lighting->stops, toning->adapted);
        return CALO_OK;
    }
    return adapt_plane(ctx, lighting, &toning->look, toning->adapted);
}

calo_status calo_map_tones(calo_context *ctx, const calo_image *image,
                           const calo_tonemap_params *params, calo_result *result)
{
    const struct operator_parts *parts = &operators[params->method];
    const bool compresses = parts->curve == calo_print_curve;
    calo_stage(ctx, "measuring", 0.15);
    calo_lighting lighting;
    CALO_TRY(calo_measure_lighting(ctx, image, &lighting));
    calo_toning toning = {
        .lighting = &lighting,
        .params = params,
        .look = {(float)log2(params->grey), (float)params->white, (float)params->black,
                 compresses ? (float)params->compression : 1},
        .texture = (float)params->detail,
        .saturation = (float)params->saturation * (compresses ? CALO_PRINT_SATURATION : 1),
        .curve = parts->curve,
    };

    CALO_SCOPED calo_planes planes = {0};
    if (parts->adapt || params->detail != 1)
        CALO_TRY(adapt(ctx, parts->adapt, &lighting, &toning, &planes));
    if (compresses)
        calo_histogram_of(toning.adapted, lighting.lit, &lighting.histogram);
    parts->estimate(&lighting.histogram, &toning.look);
    if (params->detail != 1)
        CALO_TRY(calo_scale_detail(ctx, toning.adapted, (float)params->detail));

    calo_estimated(result, "--grey %.5g --white %.3f", exp2f(toning.look.grey), toning.look.white);
    if (compresses)
        calo_estimated(result, "--black %.3f --compression %.4f", toning.look.black,
                       toning.look.compression);
    calo_stage(ctx, "rendering", 1);
    return calo_render_tones(ctx, &toning, &result->image);
}
