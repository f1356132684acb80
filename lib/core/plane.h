/* Planes: one channel of floats, of a whole picture or of one tile. */
#ifndef CALO_CORE_PLANE_H
#define CALO_CORE_PLANE_H

#include "core/context.h"
#include "core/numeric.h"

typedef struct calo_rect {
    int x, y, width, height;
} calo_rect;

static inline calo_rect calo_rect_grow(calo_rect rect, int by)
{
    return (calo_rect){rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

/* The part of `rect` inside a picture of the given size. Its sides are zero if there is none. */
static inline calo_rect calo_rect_clip(calo_rect rect, int width, int height)
{
    int x = calo_clampi(rect.x, 0, width), y = calo_clampi(rect.y, 0, height);
    return (calo_rect){x, y, calo_clampi(rect.x + rect.width, x, width) - x,
                       calo_clampi(rect.y + rect.height, y, height) - y};
}

/* The lanes of the widest vector. */
enum {
    CALO_MAX_LANES = 16
};

/* Rows are padded so that a loop over whole vectors needs no tail. It may write up to the next
 * multiple of CALO_MAX_LANES, and may read a further 2 * CALO_MAX_LANES floats, or CALO_MAX_LANES
 * before the row. What it reads outside the row is undefined, and may be NaN. */
typedef struct calo_plane {
    void *storage; /* for CALO_SCOPED; NULL in a plane that borrows its samples */
    float *data;
    ptrdiff_t stride; /* in floats */
    int width, height;
} calo_plane;

static inline float *calo_row(calo_plane plane, int y)
{
    return plane.data + y * plane.stride;
}

/* A part of a plane, on the same samples. Rows and columns around it stay within reach. */
static inline calo_plane calo_plane_crop(calo_plane plane, calo_rect part)
{
    return (calo_plane){NULL, calo_row(plane, part.y) + part.x, plane.stride, part.width,
                        part.height};
}

/* The same for a plane without a margin on every side. */
static inline calo_plane calo_plane_inset(calo_plane plane, int margin)
{
    return calo_plane_crop(plane,
                           calo_rect_grow((calo_rect){0, 0, plane.width, plane.height}, -margin));
}

/* A plane with undefined samples. */
calo_status calo_plane_new(calo_context *ctx, int width, int height, calo_plane *plane);

/* For placing planes in memory that is already there: the floats that one takes, and the plane. */
size_t calo_plane_footprint(int width, int height);
calo_plane calo_plane_at(float *memory, int width, int height);

/* These two touch nothing outside the planes' own width. */
void calo_plane_fill(calo_plane plane, float value);
void calo_plane_copy(calo_plane from, calo_plane to);

/* What lies beyond a picture's edge. */
typedef enum calo_edge {
    CALO_MIRROR,  /* 2 1 0 1 2 */
    CALO_REPEAT,  /* 0 0 0 1 2 */
    CALO_REFLECT, /* 1 0 0 1 2 */
} calo_edge;

static inline int calo_edge_index(calo_edge edge, int index, int count)
{
    if (edge == CALO_REFLECT) /* a mirror between the samples is one on a grid twice as fine */
        return calo_mirror(2 * index + 1, 2 * count + 1) / 2;
    return edge == CALO_MIRROR ? calo_mirror(index, count) : calo_clampi(index, 0, count - 1);
}

/* Fills `to` from the area of `from` whose top left is (x, y), which may overhang any edge. */
void calo_plane_extract(calo_plane from, int x, int y, calo_edge edge, calo_plane to);

#endif
