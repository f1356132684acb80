/* Blur kernels. A kernel is a plane that shows what one point of light becomes: its sides are odd,
 * the point was at its middle, and its weights sum to 1. Each function makes a new one. */
#ifndef CALO_MATH_KERNEL_H
#define CALO_MATH_KERNEL_H

#include "core/image.h"
#include "core/plane.h"

enum {
    CALO_KERNEL_MAX_SIDE = 511
};

/* From weights at any scale, whose middle is at (width / 2, height / 2). Margins of zeros go. */
calo_status calo_kernel_tidy(calo_context *ctx, calo_plane weights, calo_plane *kernel);

/* From a picture's stored values: the mean of its colours, times its alpha. */
calo_status calo_kernel_from_image(calo_context *ctx, const calo_image *image, calo_plane *kernel);

/* From "gaussian:SIGMA", "disc:RADIUS", "motion:LENGTH,ANGLE" or "shake:SIZE,SEED". */
calo_status calo_kernel_from_formula(calo_context *ctx, const char *formula, calo_plane *kernel);

/* From a matrix of numbers, a row to a line. */
calo_status calo_kernel_from_text(calo_context *ctx, const char *text, calo_plane *kernel);

/* The weights times `scale`, as a float picture of plain numbers. */
calo_status calo_kernel_to_image(calo_context *ctx, calo_plane kernel, float scale,
                                 calo_image **image);

/* A matrix from which every weight is read back exactly. */
calo_status calo_kernel_to_text(calo_context *ctx, calo_plane kernel, const calo_blob **text);

float calo_kernel_peak(calo_plane kernel);

#endif
