/* Scenes with depth, for the suites of defocus and relight. */
#ifndef CALO_TESTS_DEPTHS_H
#define CALO_TESTS_DEPTHS_H

#include "scene.h"
#include "support/measures.h"

/* Sets every channel over a rectangle. */
static inline void paint(calo_image *image, int left, int top, int width, int height, double value)
{
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            for (int c = 0; c < image->channels; c++)
                set_sample(image, x, y, c, value);
}

static inline scene_geometry room_geometry(int view, int width, int height)
{
    scene_geometry geometry;
    OK(scene_geometry_of(ctx, view, width, height, &geometry));
    keep(geometry.depth);
    keep(geometry.normals);
    return geometry;
}

/* In millimetres on 35 mm film. */
static inline double focal_length_of(scene_geometry geometry)
{
    return geometry.focal_length * hypot(36, 24) /
           hypot(geometry.depth->width, geometry.depth->height);
}

/* 1 at `nearest` metres. */
static inline calo_image *disparity_of(const calo_image *depth, calo_type type, double nearest)
{
    calo_image *map = flat_picture(depth->width, depth->height, 1, type, 0);
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++)
            set_sample(map, x, y, 0, fmin(nearest / sample_at(depth, x, y, 0), 1));
    return map;
}

#endif
