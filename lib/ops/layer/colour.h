/* Colours as users type them. */
#ifndef CALO_OPS_LAYER_COLOUR_H
#define CALO_OPS_LAYER_COLOUR_H

#include "core/image.h"
#include "core/text.h"

/* Reads an sRGB colour, such as "white", "#00b140" or "0,177,64", as `model` would store it.
 * `option` is for the message. */
calo_status calo_read_colour(calo_context *ctx, const char *option, const char *text,
                             const calo_image *model, float stored[3]);

/* Whether calo_read_colour could read it. */
calo_status calo_check_colour(calo_context *ctx, const char *option, const char *text);

/* Its two halves, for other syntaxes. The first reads RRGGBB or RGB, with or without a "#". */
bool calo_parse_hex_colour(calo_span text, float srgb[3]);
void calo_colour_as_stored(const calo_image *model, float colour[3]);

#endif
