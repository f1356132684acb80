/* The colours under transparent pixels, which must not bleed into those that show. */
#ifndef CALO_OPS_DENOISE_HIDDEN_H
#define CALO_OPS_DENOISE_HIDDEN_H

#include "core/block.h"

/* Colours that continue the visible ones. It borrows the picture, and is a block for CALO_SCOPED.
 */
typedef struct calo_cover calo_cover;

/* It stays NULL if no pixel is hidden. */
calo_status calo_cover_new(calo_context *ctx, const calo_image *image, calo_cover **cover)
    CALO_PER_ISA(calo_cover_new);

/* Any area's stored values, with the cover's where they are hidden. `cover` may be NULL. */
calo_block calo_load_covered(calo_tile *tile, const calo_image *image, const calo_cover *cover,
                             calo_rect area) CALO_PER_ISA(calo_load_covered);

/* Gives `to` the hidden colours of `original` back. */
calo_status calo_restore_hidden(calo_context *ctx, const calo_image *original, calo_image *to)
    CALO_PER_ISA(calo_restore_hidden);

#endif
