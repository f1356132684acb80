#include "core/image.h"

#include <inttypes.h>

#include "core/space.h"

static const uint64_t default_max_pixels = 500000000;

/* Calls `visit` on each block that a picture refers to, other than its pixels. */
static void each_reference(const calo_image *image, void (*visit)(const void *block))
{
    const calo_metadata *meta = &image->meta;
    const void *blocks[] = {
        image->space.curve.table,
        image->space.profile,
        meta->name,
        meta->exif,
        meta->xmp,
        meta->iptc,
        meta->notes,
        meta->sensor,
        meta->gain_map.map,
    };
    for (int i = 0; i < CALO_COUNT(blocks); i++)
        visit(blocks[i]);
}

static void retain(const void *block)
{
    calo_retain(block);
}

/* Changes a picture's description to that of `wanted`, which holds no references of its own. */
static void redescribe(calo_image *image, const calo_image *wanted)
{
    each_reference(wanted, retain);
    each_reference(image, calo_release);
    *image = *wanted;
}

static void destroy(void *object)
{
    const calo_image *image = object;
    each_reference(image, calo_release);
    calo_release(image->storage);
}

const char *calo_image_name(const calo_image *image)
{
    return image->meta.name ? (const char *)image->meta.name->data : "the picture";
}

calo_status calo_check_size(calo_context *ctx, int64_t width, int64_t height)
{
    if (width < 1 || height < 1 || width > CALO_MAX_SIDE || height > CALO_MAX_SIDE)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "a picture of %" PRId64 "x%" PRId64 " pixels cannot be; a side is 1 to %d",
                         width, height, CALO_MAX_SIDE);
    uint64_t limit = calo_context_settings(ctx)->max_pixels;
    limit = limit ? limit : default_max_pixels;
    if ((uint64_t)(width * height) > limit)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%" PRId64 "x%" PRId64 " is more than %g megapixels; raise --max-pixels",
                         width, height, (double)limit / 1e6);
    return CALO_OK;
}

calo_status calo_image_describe(calo_context *ctx, int64_t width, int64_t height, int channels,
                                calo_type type, calo_image **image)
{
    if (channels < 1 || channels > 4 || type < CALO_U8 || type > CALO_F32)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "a picture has 1 to 4 channels of 8-bit, 16-bit or float samples");
    CALO_TRY(calo_check_size(ctx, width, height));
    calo_image *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    *made = (calo_image){
        .width = (int)width,
        .height = (int)height,
        .channels = channels,
        .type = type,
        .stride = (size_t)width * channels * calo_type_size(type),
        .kind = type == CALO_F32 ? CALO_RADIANCE : CALO_DISPLAY,
        .space = calo_space_named(type == CALO_F32 ? CALO_LINEAR_SRGB : CALO_SRGB),
    };
    *image = made;
    return CALO_OK;
}

calo_status calo_image_allocate(calo_context *ctx, calo_image *image)
{
    image->storage = image->pixels = calo_alloc(ctx, image->height, image->stride);
    return image->pixels ? CALO_OK : CALO_SYSTEM_FAILURE;
}

calo_status calo_image_new(calo_context *ctx, int width, int height, int channels, calo_type type,
                           calo_image **image)
{
    CALO_SCOPED calo_image *made = NULL;
    CALO_TRY(calo_image_describe(ctx, width, height, channels, type, &made));
    CALO_TRY(calo_image_allocate(ctx, made));
    *image = CALO_TAKE(made);
    return CALO_OK;
}

calo_status calo_image_wrap(calo_context *ctx, int width, int height, int channels, calo_type type,
                            const void *pixels, size_t stride, calo_image **image)
{
    CALO_SCOPED calo_image *made = NULL;
    CALO_TRY(calo_image_describe(ctx, width, height, channels, type, &made));
    stride = stride ? stride : made->stride;
    if (!pixels || stride < made->stride || (stride | (uintptr_t)pixels) % calo_type_size(type))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "rows must be aligned for their samples, and at least %zu bytes apart",
                         made->stride);
    made->pixels = (void *)pixels;
    made->stride = stride;
    *image = CALO_TAKE(made);
    return CALO_OK;
}

void calo_image_free(const calo_image *image)
{
    calo_release(image);
}

calo_status calo_image_share(calo_context *ctx, const calo_image *image, calo_image **shared)
{
    calo_image *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    redescribe(made, image);
    calo_retain(image->storage);
    *shared = made;
    return CALO_OK;
}

void calo_image_set_space(calo_image *image, const calo_space *space)
{
    calo_image wanted = *image;
    wanted.space = *space;
    redescribe(image, &wanted);
}

void calo_image_set_curve(calo_image *image, calo_curve curve)
{
    const calo_space space = calo_space_with_curve(&image->space, curve);
    calo_image_set_space(image, &space);
}

void calo_image_inherit(calo_image *image, const calo_image *model)
{
    calo_image wanted = *image;
    wanted.kind = model->kind;
    wanted.space = model->space;
    wanted.meta = model->meta;
    wanted.meta.gain_map = (calo_gain_map){0};
    if (wanted.meta.depth == CALO_TYPE_AUTO)
        wanted.meta.depth = model->type;
    redescribe(image, &wanted);
}

calo_status calo_image_like(calo_context *ctx, const calo_image *model, calo_layout layout,
                            calo_image **image)
{
    calo_type type = layout.type;
    if (type == CALO_TYPE_AUTO && model->kind != CALO_RADIANCE)
        type = calo_context_settings(ctx)->type;
    CALO_TRY(calo_image_new(ctx, layout.width ? layout.width : model->width,
                            layout.height ? layout.height : model->height,
                            layout.channels ? layout.channels : model->channels,
                            type ? type : model->type, image));
    calo_image_inherit(*image, model);
    return CALO_OK;
}

void calo_blob_assign(const calo_blob **field, const calo_blob *blob)
{
    calo_retain(blob);
    calo_release(*field);
    *field = blob;
}
