#ifndef CALO_MATH_KERNEL_SHAKE_H
#define CALO_MATH_KERNEL_SHAKE_H

#include "core/plane.h"

/* Draws a random trail whose longer side is `size` pixels, with its centre of mass at the middle of
 * `weights`. That must reach at least `size` pixels from its middle. */
void calo_draw_shake(calo_plane weights, double size, uint64_t seed);

#endif
