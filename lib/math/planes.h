/* Whole planes: several in one block, and one seen as a picture. */
#ifndef CALO_MATH_PLANES_H
#define CALO_MATH_PLANES_H

#include "core/image.h"
#include "core/plane.h"

/* Room for planes of one size, which are taken from it one by one. Their samples are undefined. */
typedef struct calo_planes {
    float *storage; /* for CALO_SCOPED */
    int width, height, taken;
} calo_planes;

static inline calo_status calo_planes_new(calo_context *ctx, int width, int height, int count,
                                          calo_planes *planes)
{
    const size_t size = calo_plane_footprint(width, height) * sizeof(float);
    *planes = (calo_planes){calo_alloc(ctx, count, size), width, height};
    return planes->storage ? CALO_OK : CALO_SYSTEM_FAILURE;
}

/* The same, with every sample zero. */
static inline calo_status calo_planes_zeroed(calo_context *ctx, int width, int height, int count,
                                             calo_planes *planes)
{
    const size_t size = calo_plane_footprint(width, height) * sizeof(float);
    *planes = (calo_planes){calo_alloc_zeroed(ctx, count, size), width, height};
    return planes->storage ? CALO_OK : CALO_SYSTEM_FAILURE;
}

/* The next plane. It lasts as long as the storage. */
static inline calo_plane calo_planes_take(calo_planes *planes)
{
    const size_t floats = calo_plane_footprint(planes->width, planes->height);
    return calo_plane_at(planes->storage + planes->taken++ * floats, planes->width, planes->height);
}

/* A stand-in on the same samples. It is never released. */
static inline calo_image calo_plane_as_image(calo_plane plane)
{
    return (calo_image){plane.width, plane.height, 1,
                        CALO_F32,    plane.data,   plane.stride * sizeof(float),
                        CALO_DATA};
}

#endif
