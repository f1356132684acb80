/* Deinterlacing, in two passes: motion.c finds where the fields disagree, and rows.c replaces one
 * of them there. */
#ifndef CALO_OPS_RESTORE_DEINTERLACE_FIELDS_H
#define CALO_OPS_RESTORE_DEINTERLACE_FIELDS_H

#include <calotype/deinterlace.h>

#include "core/block.h"

enum {
    CALO_MOTION_CELL = 4 /* pixels along the side of one sample of a motion map */
};

/* A new plane that is 0 where the frame is still, and 1 where it surely moved. */
calo_status calo_find_combs(calo_context *ctx, calo_view frame, float sensitivity,
                            calo_plane *motion) CALO_PER_ISA(calo_find_combs);

/* An empty `motion` stands for motion everywhere. */
calo_status calo_replace_field(calo_context *ctx, calo_view from,
                               const calo_deinterlace_params *params, calo_plane motion,
                               calo_view to) CALO_PER_ISA(calo_replace_field);

#endif
