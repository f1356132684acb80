/* Pictures from inside: rows, and making a result that inherits from its input. */
#ifndef CALO_CORE_IMAGE_H
#define CALO_CORE_IMAGE_H

#include <calotype/image.h>

#include "core/context.h"

/* No side may be longer, so that coordinates are exact in a float and sums of them fit an int. */
enum {
    CALO_MAX_SIDE = 1 << 24
};

static inline size_t calo_type_size(calo_type type)
{
    return type == CALO_U8 ? 1 : type == CALO_U16 ? 2 : 4;
}

static inline size_t calo_pixel_size(const calo_image *image)
{
    return (size_t)image->channels * calo_type_size(image->type);
}

static inline void *calo_image_row(const calo_image *image, int y)
{
    return (uint8_t *)image->pixels + (size_t)y * image->stride;
}

/* 1 for grey, 3 for RGB. */
static inline int calo_colours(const calo_image *image)
{
    return image->channels < 3 ? 1 : 3;
}

static inline bool calo_has_alpha(const calo_image *image)
{
    return image->channels % 2 == 0;
}

/* The file's name, or "the picture". */
const char *calo_image_name(const calo_image *image);

/* Refuses sizes beyond the context's limit. They are wide so that a header's can be passed raw. */
calo_status calo_check_size(calo_context *ctx, int64_t width, int64_t height);

/* calo_image_new in two steps, for decoders that may be asked for the header alone. */
calo_status calo_image_describe(calo_context *ctx, int64_t width, int64_t height, int channels,
                                calo_type type, calo_image **image);
calo_status calo_image_allocate(calo_context *ctx, calo_image *image);

/* Another picture on the same pixels, whose space and metadata can be changed on their own. */
calo_status calo_image_share(calo_context *ctx, const calo_image *image, calo_image **shared);

/* Gives `image` the kind, space and metadata of `model`, except for the gain map. */
void calo_image_inherit(calo_image *image, const calo_image *model);

/* calo_image_set_space for the curve alone. */
void calo_image_set_curve(calo_image *image, calo_curve curve);

/* How a result differs from its input. Zero keeps a property as it is. */
typedef struct calo_layout {
    int width, height, channels;
    calo_type type; /* by default what the context asks for; radiance stays float */
} calo_layout;

/* A picture with undefined samples, to hold the result of an operation on `model`. */
calo_status calo_image_like(calo_context *ctx, const calo_image *model, calo_layout layout,
                            calo_image **image);

/* Stores `blob`, which may be NULL, in a field of a picture's metadata. */
void calo_blob_assign(const calo_blob **field, const calo_blob *blob);

#endif
