/* The renderer. */
#ifndef CALO_SAMPLES_RENDER_H
#define CALO_SAMPLES_RENDER_H

#include <calotype/image.h>

#include "core/cpu.h"
#include "room.h"

/* Fills a float RGB picture with the room as its eye sees it. */
calo_status scene_render(calo_context *ctx, const scene_room *room, int passes,
                         const calo_image *radiance) CALO_PER_ISA(scene_render);

/* Fills two float pictures of one size, as scene_geometry_of describes them. */
void scene_measure(const scene_room *room, const calo_image *depth, const calo_image *normals)
    CALO_PER_ISA(scene_measure);

#endif
