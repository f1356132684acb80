/* Making a Poisson edit. */
#ifndef CALO_OPS_GRADIENT_REBUILD_H
#define CALO_OPS_GRADIENT_REBUILD_H

#include "ops/gradient/edit.h"

/* Gives the result its picture. Refuses a region that holds no pixel of the target. */
calo_status calo_rebuild(calo_context *ctx, calo_edit *edit, calo_result *result)
    CALO_PER_ISA(calo_rebuild);

#endif
