/* Where rays meet the room's solids. */
#ifndef CALO_SAMPLES_TRACE_H
#define CALO_SAMPLES_TRACE_H

#include "math/blinn_phong.h"
#include "room.h"

/* A flat face goes by its axis: X, Y or Z. */
enum {
    FACE_CURVED = Z + 1,
    FACES
};

typedef struct scene_hits {
    vf distance; /* `reach` where nothing was met */
    vi face;     /* FACES times the solid's index, plus its face; -1 where nothing was met */
} scene_hits;

/* The first solid within `reach` along each of a vector of rays from one point. */
scene_hits scene_trace(const scene_room *room, vec3 origin, vf3 direction, vf reach)
    CALO_PER_ISA(scene_trace);

/* A point within a solid's box, from -1 to 1 on each axis. */
vec3 scene_local(const scene_solid *solid, vec3 point) CALO_PER_ISA(scene_local);

/* The outward normal at a point on a solid. */
vec3 scene_normal(const scene_solid *solid, int face, vec3 point) CALO_PER_ISA(scene_normal);

#endif
