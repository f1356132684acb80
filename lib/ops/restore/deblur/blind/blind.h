/* Finding a picture's blur from the picture alone. */
#ifndef CALO_OPS_DEBLUR_BLIND_BLIND_H
#define CALO_OPS_DEBLUR_BLIND_BLIND_H

#include <calotype/deblur.h>

#include "core/cpu.h"
#include "core/plane.h"

typedef struct calo_found_blur {
    /* The picture, for CALO_SCOPED. If the blur fits its stored values better than it fits their
     * light, this says that they are linear. */
    calo_image *image;
    calo_deblur_cause cause; /* CALO_DEBLUR_ANY if there is no blur */
    bool doubtful;           /* there may be a shake, on too little evidence to undo it */
} calo_found_blur;

/* The kernel is as in math/kernel.h, centred on its weight. Without a blur it is 1 by 1. */
calo_status calo_find_blur(calo_context *ctx, const calo_image *image,
                           const calo_deblur_params *params, calo_found_blur *found,
                           calo_plane *kernel) CALO_PER_ISA(calo_find_blur);

#endif
