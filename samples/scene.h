/* The project's own pictures: a rendered room whose truth is known, and a camera to photograph it.
 * A fixture for the tests and the demo, and no part of the library. */
#ifndef CALO_SAMPLES_SCENE_H
#define CALO_SAMPLES_SCENE_H

#include <calotype/image.h>

/* Passes over each pixel. Time grows with them, and the grain in soft shadows falls. */
enum {
    SCENE_DRAFT = 1,
    SCENE_FINE = 3,
};

/* A dim room with a sunlit window, as linear sRGB radiance. The walls are near 0.5, the clouds near
 * 100 and the deepest shadows near 0.01. The width spans the same view at any size. */
calo_status scene_radiance(calo_context *ctx, int width, int height, int passes,
                           calo_image **radiance);

/* The names of the places that the room can be seen from, ending with NULL. The first is the view
 * of scene_radiance. */
extern const char *const scene_view_names[];

/* A view after those, from outside the window. It has no depth. */
enum {
    SCENE_LAKE = 4,
};

calo_status scene_view(calo_context *ctx, int view, int width, int height, int passes,
                       calo_image **radiance);

/* The truth at the centre of each pixel of a view, in float pictures that the caller frees. */
typedef struct scene_geometry {
    calo_image *depth;   /* metres along the camera's axis; infinite out of doors */
    calo_image *normals; /* right, up and towards the eye, from -1 to 1; zero out of doors */
    double focal_length; /* in pixels. The axis is level, and may miss the picture's middle. */
} scene_geometry;

calo_status scene_geometry_of(calo_context *ctx, int view, int width, int height,
                              scene_geometry *geometry);

/* A camera at f/8 and ISO 100, whose sensor is full where radiance times seconds reaches 1. */
typedef struct camera_settings {
    double seconds;
    double full_well;  /* electrons in a full sensor: fewer give more shot noise, 0 no noise */
    double read_noise; /* standard deviation, in electrons */
    double clip;   /* the share of a full sensor at which it saturates; below 1, white is grey */
    uint64_t seed; /* frames of different times have independent noise under one seed */
} camera_settings;

/* A good compact camera. */
camera_settings camera_defaults(double seconds);

/* The stored value for a share of a full sensor, both from 0 to 1: an S-curve that is not sRGB. */
float camera_response(float exposure);

/* An 8-bit frame with EXIF, from any float picture without alpha. */
calo_status camera_shoot(calo_context *ctx, const calo_image *radiance, camera_settings camera,
                         calo_image **frame);

#endif
