/* Colours as users type them. */
#ifndef CALO_OPS_LAYER_COLOUR_H
#define CALO_OPS_LAYER_COLOUR_H

#include "core/image.h"

/* Reads an sRGB colour, such as "white", "#00b140" or "0,177,64", as `model` would store it.
 * `option` is for the message. */
calo_status calo_read_colour(calo_context *ctx, const char *option, const char *text,
                             const calo_image *model, float stored[3]);

/* Whether it could be read. */
calo_status calo_check_colour(calo_context *ctx, const char *option, const char *text);

#endif
