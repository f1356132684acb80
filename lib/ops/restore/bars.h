/* Plain bars along a picture's sides: a border, or a letterbox. They were added after the blur and
 * the noise, and have neither. */
#ifndef CALO_OPS_RESTORE_BARS_H
#define CALO_OPS_RESTORE_BARS_H

#include "core/block.h"

/* The area within the bars; without any, the whole picture. */
calo_status calo_find_inside_bars(calo_context *ctx, const calo_image *image, calo_rect *inside)
    CALO_PER_ISA(calo_find_inside_bars);

#endif
