/* True detail from the frames of a burst. */
#ifndef CALO_OPS_SUPERRES_FUSION_H
#define CALO_OPS_SUPERRES_FUSION_H

#include "ops/restore/burst/burst.h"

/* Fills `to`, which has the first frame's channels and kind, spans its view, and is no smaller. The
 * burst has two frames or more. `blur` is as in calo_superres_params. */
calo_status calo_resolve_burst(calo_context *ctx, const calo_burst *burst, float blur,
                               calo_image *to) CALO_PER_ISA(calo_resolve_burst);

#endif
