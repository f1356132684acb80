/* Blinn, "Models of light reflection for computer synthesized pictures" (1977), a vector at a
 * time. The highlight is normalised, so that a tighter one is brighter and holds the same light. */
#ifndef CALO_MATH_BLINN_PHONG_H
#define CALO_MATH_BLINN_PHONG_H

#include "core/simd.h"

/* One direction in each lane. */
typedef struct vf3 {
    vf x, y, z;
} vf3;

VF_INLINE vf vf3_dot(vf3 a, vf3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

VF_INLINE vf3 vf3_unit(vf3 v)
{
    vf scale = 1 / vf_sqrt(vf_at_least(vf3_dot(v, v), 1e-12f));
    return (vf3){v.x * scale, v.y * scale, v.z * scale};
}

/* What a surface sends to the eye, relative to white paper that faces the light. The caller scales
 * the first by the surface's colour and the second by its gloss. */
typedef struct blinn_phong_terms {
    vf diffuse, specular;
} blinn_phong_terms;

/* The directions have unit length and point away from the surface. */
VF_INLINE blinn_phong_terms blinn_phong(vf3 normal, vf3 light, vf3 eye, float shininess)
{
    vf3 halfway = vf3_unit((vf3){light.x + eye.x, light.y + eye.y, light.z + eye.z});
    vf facing = vf_at_least(vf3_dot(normal, light), 0);
    vf highlight = vf_pow(vf3_dot(normal, halfway), shininess);
    return (blinn_phong_terms){facing, facing * highlight * ((shininess + 8) / 8)};
}

#endif
