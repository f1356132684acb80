/* Surfaces, lights and fog, and the steps of shading them.
 *
 * The eye is at the origin, with x to the right, y down and z into the picture. The nearest thing
 * is at z = 1. */
#ifndef CALO_OPS_DEPTH_RELIGHT_SET_H
#define CALO_OPS_DEPTH_RELIGHT_SET_H

#include <calotype/relight.h>

#include "ops/depth/map.h"

enum {
    CALO_MAX_LIGHTS = 16
};

/* Nothing is placed farther off than this nearness. */
#define CALO_HORIZON 0.002f

typedef enum calo_light_kind {
    CALO_DIRECTIONAL,
    CALO_POINT,
    CALO_SPOT,
} calo_light_kind;

typedef struct calo_light_source {
    calo_light_kind kind;
    float colour[3];    /* linear, times its strength */
    float direction[3]; /* towards the light, from where it is aimed */
    float position[3];
    float distance;     /* at which it has its strength */
    float inner, outer; /* the cosines between which a spot's beam fades out */
} calo_light_source;

typedef struct calo_set {
    const calo_image *photograph;
    float focal_length; /* in pixels */
    /* Nearness and, unless there are normals or no lights, its slopes. NULL: all is at z = 1. */
    const calo_map *depth;
    const calo_map *normals; /* may be NULL */
    float relief;

    int light_count;
    calo_light_source lights[CALO_MAX_LIGHTS];
    float ambient[3];
    float diffuse, specular, shininess;

    calo_fog fog;
    float fog_from, fog_to; /* the z where it starts, and where it has its amount */
    float fog_amount, fog_colour[3];
} calo_set;

/* An sRGB colour as the photograph's linear light, times `strength`. */
calo_status calo_read_light(calo_context *ctx, const char *option, const char *text,
                            double strength, const calo_image *photograph, float light[3]);

/* Places the lights that a text describes, on a set whose photograph and depth are there. Without
 * a set, it only checks the text. */
calo_status calo_read_lights(calo_context *ctx, const char *text, calo_set *set);

/* Gives a map of nearness two more planes: its change for a unit of x / z, and of y / z. Takes the
 * terraces out of all three. */
calo_status calo_add_slopes(calo_context *ctx, const calo_depth_reading *reading,
                            float focal_length, calo_map *map) CALO_PER_ISA(calo_add_slopes);

/* A map of the normals' x, y and z. `*green` is settled if it was CALO_GREEN_AUTO. */
calo_status calo_normals_read(calo_context *ctx, const calo_image *file,
                              const calo_image *photograph, calo_normals_green *green,
                              calo_map **map) CALO_PER_ISA(calo_normals_read);

/* The tile's light seen through the fog, from light and nearness that have a halo of 1. */
calo_block calo_add_fog(calo_tile *tile, const calo_set *set, const calo_block *light,
                        calo_plane nearness) CALO_PER_ISA(calo_add_fog);

calo_status calo_shade_set(calo_context *ctx, const calo_set *set, const calo_image *result)
    CALO_PER_ISA(calo_shade_set);

#endif
