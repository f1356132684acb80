/* Text in a picture, with no font to install. */
#ifndef TOOLS_EVAL_LETTERING_H
#define TOOLS_EVAL_LETTERING_H

#include "pictures.h"

/* One black line, centred in a box within an 8-bit RGB picture, and made smaller if it is too long.
 * A character outside ASCII is drawn as a small square. */
void draw_text(const calo_image *sheet, const char *text, area box);

#endif
