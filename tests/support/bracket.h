/* The sample room, and brackets of it. All of these last until the test ends. */
#ifndef CALO_TESTS_BRACKET_H
#define CALO_TESTS_BRACKET_H

#include "scene.h"
#include "support/measures.h"

/* As scene_radiance gives it. */
calo_image *room_radiance(int width, int height, int passes);

/* A draft of that, scaled so that a frame of 1 second shows its walls well. */
calo_image *room(int width, int height);

/* A float copy, to change. */
calo_image *copy_of(const calo_image *image);

/* A copy with a plain, dull blue box standing in it, `left` pixels in. */
calo_image *with_walker(const calo_image *radiance, int left);

calo_image *shoot(const calo_image *radiance, camera_settings camera);

enum {
    BRACKET_FRAMES = 6
};

/* From 1/256 to 4 seconds, two stops apart. */
double bracket_seconds(int frame);
calo_frames bracket_of(const calo_image *radiance);

#endif
