/* A mask that was made for a picture, perhaps at another size. */
#ifndef CALO_OPS_LAYER_FIT_H
#define CALO_OPS_LAYER_FIT_H

#include "core/image.h"

/* Gives one channel at the picture's size. Refuses a mask of other proportions. */
calo_status calo_fit_mask(calo_context *ctx, const calo_image *mask, const calo_image *picture,
                          calo_image **fitted);

#endif
