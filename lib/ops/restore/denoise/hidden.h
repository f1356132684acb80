/* The colours under transparent pixels, which must not bleed into those that show. */
#ifndef CALO_OPS_DENOISE_HIDDEN_H
#define CALO_OPS_DENOISE_HIDDEN_H

#include "core/block.h"

/* A copy whose hidden colours continue the visible ones. It stays NULL if none is hidden. */
calo_status calo_cover_hidden(calo_context *ctx, const calo_image *image, calo_image **covered)
    CALO_PER_ISA(calo_cover_hidden);

/* Gives `to` the hidden colours of `original` back. */
calo_status calo_restore_hidden(calo_context *ctx, const calo_image *original, calo_image *to)
    CALO_PER_ISA(calo_restore_hidden);

#endif
