#include "io/codec.h"

#include "core/block.h"
#include "core/profile.h"

static calo_status ignore_profile(calo_context *ctx, const char *reason)
{
    calo_report(ctx, CALO_NOTICE, "ignored the embedded colour profile, which %s", reason);
    return CALO_OK;
}

calo_status calo_attach_profile(calo_context *ctx, calo_image *image, calo_bytes profile)
{
    CALO_SCOPED const calo_blob *blob = NULL;
    CALO_TRY(calo_blob_new(ctx, profile.data, profile.size, &blob));
    /* An RGB profile on a grey picture still says what its greys are. */
    int colours = calo_profile_colours(blob);
    if (colours == 4 || (colours == 1 && calo_colours(image) == 3))
        return ignore_profile(ctx, "is for other channels");
    calo_space space;
    calo_status status = calo_space_from_profile(ctx, blob, &space);
    if (status != CALO_OK)
        return status == CALO_BAD_INPUT ? ignore_profile(ctx, "is damaged") : status;
    calo_image_set_space(image, &space);
    bool linear = calo_curve_is_linear(&space.curve);
    image->kind = image->type == CALO_F32 && linear ? CALO_RADIANCE : CALO_DISPLAY;
    calo_space_release(&space);
    return CALO_OK;
}

calo_status calo_coded_curve(calo_context *ctx, int code, calo_curve *curve)
{
    enum {
        GAMMA_22 = 4,
        GAMMA_28 = 5,
        LINEAR = 8,
        PQ = 16,
        HLG = 18
    };
    if (code == PQ || code == HLG)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "high dynamic range in %s is not supported; export it as OpenEXR or JPEG",
                         code == PQ ? "PQ" : "HLG");
    /* Rec. 709, 601 and 2020 share one curve. */
    const bool is_video = code == 1 || code == 6 || code == 14 || code == 15;
    *curve = is_video           ? calo_space_named(CALO_REC2020).curve
             : code == GAMMA_22 ? calo_curve_gamma(2.2f)
             : code == GAMMA_28 ? calo_curve_gamma(2.8f)
             : code == LINEAR   ? calo_curve_gamma(1)
                                : calo_curve_srgb();
    return CALO_OK;
}

/* The plain formula: each of cyan, magenta and yellow takes away its primary, and black all three.
 * A block takes the black for alpha. */
static void subtract_inks(calo_tile *tile, const void *data)
{
    const calo_view *views = data;
    calo_block block = CALO_DISPATCH(calo_block_load)(tile, views[0], tile->area);
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < block.area.height; y++) {
            float *ink = calo_row(block.colour[c], y);
            const float *black = calo_row(block.alpha, y);
            for (int x = 0; x < block.area.width; x++)
                ink[x] = (1 - ink[x]) * (1 - black[x]);
        }
    CALO_DISPATCH(calo_block_store)(tile, views[1], &block);
}

static calo_status print_inks(calo_context *ctx, const calo_image *inks, calo_bytes profile,
                              calo_image *rgb)
{
    CALO_TRY(calo_image_allocate(ctx, rgb));
    if (profile.size > 0) {
        CALO_SCOPED const calo_blob *blob = NULL;
        CALO_TRY(calo_blob_new(ctx, profile.data, profile.size, &blob));
        calo_status status = calo_profile_colours(blob) == 4
                                 ? calo_profile_transform(ctx, inks, blob, rgb)
                                 : CALO_BAD_INPUT;
        if (status != CALO_BAD_INPUT)
            return status;
        ignore_profile(ctx, "cannot convert CMYK");
    }
    const calo_view views[] = {{inks}, {rgb}};
    return calo_tiles(ctx, &(calo_job){rgb->width, rgb->height, subtract_inks, views});
}

calo_status calo_inks_to_rgb(calo_context *ctx, calo_image **image, calo_bytes profile)
{
    const calo_image *inks = *image;
    const calo_space srgb = calo_space_named(CALO_SRGB);
    CALO_SCOPED calo_image *rgb = NULL;
    CALO_TRY(calo_image_describe(ctx, inks->width, inks->height, 3, inks->type, &rgb));
    calo_image_inherit(rgb, inks);
    calo_image_set_space(rgb, &srgb);
    rgb->kind = CALO_DISPLAY;
    if (inks->pixels)
        CALO_TRY(print_inks(ctx, inks, profile, rgb));
    calo_release(inks);
    *image = CALO_TAKE(rgb);
    return CALO_OK;
}
