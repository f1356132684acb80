/* New light and fog on a photograph whose shape is known. */
#ifndef CALOTYPE_RELIGHT_H
#define CALOTYPE_RELIGHT_H

#include <calotype/depth.h>

/* Which way a normal map's green channel points. */
typedef enum calo_normals_green {
    CALO_GREEN_AUTO,
    CALO_GREEN_UP,   /* OpenGL's way */
    CALO_GREEN_DOWN, /* DirectX's way */
} calo_normals_green;

typedef enum calo_fog {
    CALO_FOG_NONE,
    CALO_FOG_LINEAR,
    CALO_FOG_EXPONENTIAL,
} calo_fog;

/* Colours are written as "white", "ffcc88" or "255,204,136", in sRGB. */
typedef struct calo_relight_params {
    /* Either map, or both: then the normals give the slopes, and the depth the distances. */
    calo_depth_params depth;
    const calo_image *normals; /* plain numbers, of any size: red is right, blue towards the eye */
    calo_normals_green green;
    double relief; /* more makes every slope steeper; 1 is as the map says */

    /* Such as "directional from=135,45; point at=800,600 colour=ffcc88": see docs/relight.md.
     * NULL: one from the upper left, or none if there is fog. */
    const char *lights;
    double ambient; /* more leaves more of the old light; CALO_AUTO: 0.35, or 1 with no lights */
    const char *ambient_colour;
    double diffuse;   /* more strengthens the lights on matt surfaces */
    double specular;  /* more gives brighter highlights */
    double shininess; /* more gives smaller ones */

    calo_fog fog;
    double fog_amount; /* 0 to 1: more hides more of the farthest surface */
    double fog_start;  /* 0 to 1: more keeps more of the scene's depth clear */
    const char *fog_colour;
} calo_relight_params;

CALO_API calo_relight_params calo_relight_defaults(void);

/* Coloured light or fog makes a grey picture RGB. */
CALO_API calo_status calo_relight(calo_context *ctx, const calo_image *image,
                                  const calo_relight_params *params, calo_result *result);
CALO_API const calo_op calo_relight_op;

#endif
