/* What eval does to pictures on the way to scoring and showing them. */
#ifndef TOOLS_EVAL_PICTURES_H
#define TOOLS_EVAL_PICTURES_H

#include <calotype/image.h>

#include "support.h"

/* Frees a picture when its variable's scope ends. */
#define SCOPED_PICTURE __attribute__((cleanup(free_picture_variable)))
void free_picture_variable(calo_image *const *variable);

typedef struct area {
    int x, y, width, height;
} area;

/* The area, shrunk and moved as little as brings it inside the picture. */
area area_inside(area wanted, const calo_image *picture);

bool is_same_size(const calo_image *a, const calo_image *b);
uint8_t *picture_row(const calo_image *picture, int y);

/* These replace *picture by another, or leave it as it is if they fail. */
calo_status convert_picture(calo_context *ctx, calo_image **picture, calo_conversion conversion);
calo_status crop_picture(calo_context *ctx, calo_image **picture, area kept);
calo_status stretch_picture(calo_context *ctx, calo_image **picture, int width, int height);
calo_status tone_map_picture(calo_context *ctx, calo_image **picture);
calo_status drop_alpha(calo_context *ctx, calo_image **picture);

/* Float and linear, with its median at middle grey or, given a `model` of the same size, at the
 * scale that suits that best. */
calo_status expose_radiance(calo_context *ctx, calo_image **picture, const calo_image *model);

/* Radiance under the mu-law of Kalantari and Ramamoorthi, "Deep high dynamic range imaging of
 * dynamic scenes" (2017), on which merges are scored. `white` becomes 1. */
calo_status compress_radiance(calo_context *ctx, calo_image **picture, double white);

/* Of a float picture's finite samples. */
double brightest_sample(const calo_image *picture);

/* Another reference to the same samples, for the functions above to replace. */
calo_status share_picture(calo_context *ctx, const calo_image *picture, calo_image **shared);

#endif
