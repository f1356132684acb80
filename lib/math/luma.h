#ifndef CALO_MATH_LUMA_H
#define CALO_MATH_LUMA_H

#include "core/space.h"

/* Rec. 601's weights for stored values, as in JPEG. */
static const calo_luminance calo_luma = {{0.299f, 0.587f, 0.114f}};

#endif
