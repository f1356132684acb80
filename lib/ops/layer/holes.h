/* Colours for the places where a picture has none, continued from those around them. */
#ifndef CALO_OPS_LAYER_HOLES_H
#define CALO_OPS_LAYER_HOLES_H

#include "core/block.h"

/* Makes a premultiplied float picture opaque, in place. One that is all clear turns black. */
calo_status calo_fill_holes(calo_context *ctx, const calo_image *picture)
    CALO_PER_ISA(calo_fill_holes);

/* The picture with the colours under its fully transparent pixels replaced, so that they can do no
 * harm to those that show. If it has none, its samples are shared. */
calo_status calo_replace_hidden(calo_context *ctx, const calo_image *picture, calo_image **replaced)
    CALO_PER_ISA(calo_replace_hidden);

#endif
