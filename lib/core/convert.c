/* calo_image_convert: another sample type, set of channels or colour space, in one pass. */
#include "core/block.h"
#include "core/profile.h"

typedef struct conversion_job {
    calo_view from, to;
    bool new_primaries;
    calo_matrix matrix;
    calo_luminance luminance;
} conversion_job;

static void lay_over_white(calo_block *block)
{
    for (int c = 0; c < block->colours; c++)
        for (int y = 0; y < block->area.height; y++) {
            float *colour = calo_row(block->colour[c], y);
            const float *alpha = calo_row(block->alpha, y);
            for (int x = 0; x < block->area.width; x++)
                colour[x] = colour[x] * alpha[x] + (1 - alpha[x]);
        }
}

static void convert_tile(calo_tile *tile, const void *data)
{
    const conversion_job *job = data;
    calo_block block = CALO_DISPATCH(calo_block_load)(tile, job->from, tile->area);
    if (block.colours > calo_colours(job->to.image)) {
        CALO_DISPATCH(calo_block_luminance)(&block, job->luminance, block.colour[0]);
        block.colours = 1;
    }
    if (block.colours == 3 && job->new_primaries)
        CALO_DISPATCH(calo_block_transform)(&block, &job->matrix);
    if (block.alpha.data && !calo_has_alpha(job->to.image))
        lay_over_white(&block);
    CALO_DISPATCH(calo_block_store)(tile, job->to, &block);
}

static calo_status convert_by_matrix(calo_context *ctx, const calo_image *from, calo_image *to)
{
    bool mixes_light = !calo_space_equal(&from->space, &to->space) ||
                       calo_colours(to) < calo_colours(from) ||
                       calo_has_alpha(to) < calo_has_alpha(from);
    calo_encoding encoding = mixes_light ? CALO_LINEAR : CALO_STORED;
    conversion_job job = {
        .from = {from, encoding},
        .to = {to, encoding},
        .new_primaries = !calo_same_primaries(&from->space, &to->space),
        .matrix = calo_matrix_between(&from->space, &to->space),
        .luminance = calo_space_luminance(&from->space),
    };
    return calo_tiles(ctx, &(calo_job){to->width, to->height, convert_tile, &job});
}

static calo_status convert_by_profile(calo_context *ctx, const calo_image *from, calo_image *to)
{
    CALO_SCOPED const calo_blob *profile = NULL;
    CALO_TRY(calo_space_to_profile(ctx, &from->space, calo_colours(from), &profile));
    int channels = calo_has_alpha(from) ? 4 : 3;
    if (to->channels == channels)
        return calo_profile_transform(ctx, from, profile, to);

    CALO_SCOPED calo_image *rgb = NULL;
    CALO_TRY(calo_image_like(ctx, to, (calo_layout){.channels = channels, .type = to->type}, &rgb));
    CALO_TRY(calo_profile_transform(ctx, from, profile, rgb));
    return convert_by_matrix(ctx, rgb, to);
}

calo_status calo_image_convert(calo_context *ctx, const calo_image *image,
                               const calo_conversion *conversion, calo_image **converted)
{
    calo_layout layout = {
        .channels = conversion->channels ? conversion->channels : image->channels,
        .type = conversion->type ? conversion->type : image->type,
    };
    bool has_colour = conversion->space && image->kind != CALO_DATA;
    const calo_space *space = has_colour ? conversion->space : &image->space;
    bool same_space = calo_space_equal(space, &image->space);

    CALO_SCOPED calo_image *result = NULL;
    if (same_space && layout.type == image->type && layout.channels == image->channels) {
        CALO_TRY(calo_image_share(ctx, image, &result));
        calo_image_set_space(result, space);
    } else {
        CALO_TRY(calo_image_like(ctx, image, layout, &result));
        calo_image_set_space(result, space);
        bool by_profile = !same_space && (space->approximate || image->space.approximate);
        CALO_TRY((by_profile ? convert_by_profile : convert_by_matrix)(ctx, image, result));
    }
    if (result->kind == CALO_RADIANCE &&
        (result->type != CALO_F32 || !calo_curve_is_linear(&space->curve))) {
        result->kind = CALO_DISPLAY;
        result->meta.merged = false;
    }
    *converted = CALO_TAKE(result);
    return CALO_OK;
}
