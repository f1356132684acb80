/* Orthonormal opponent colours, for calo_block_transform: luma (R + G + B) / sqrt 3, then the
 * chromas (R - B) / sqrt 2 and (R - 2G + B) / sqrt 6. White noise keeps its sigma in each. */
#ifndef CALO_MATH_OPPONENT_H
#define CALO_MATH_OPPONENT_H

#include <calotype/colour.h>

static const calo_matrix calo_to_opponent = {{{0.57735027f, 0.57735027f, 0.57735027f},
                                              {0.70710678f, 0, -0.70710678f},
                                              {0.40824829f, -0.81649658f, 0.40824829f}}};
static const calo_matrix calo_from_opponent = {{{0.57735027f, 0.70710678f, 0.40824829f},
                                                {0.57735027f, 0, -0.81649658f},
                                                {0.57735027f, -0.70710678f, 0.40824829f}}};

#endif
