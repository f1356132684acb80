/* The frame of the simple methods, which filter a tile from the samples around it. */
#ifndef CALO_OPS_DENOISE_LOCAL_H
#define CALO_OPS_DENOISE_LOCAL_H

#include "ops/restore/denoise/methods.h"

/* The planes are larger than the tile by the filter's halo on every side. */
typedef struct calo_surroundings {
    const calo_noisy *noisy;
    int colours;
    calo_plane channel[3];
    float sigma[3];   /* of one sample at mid-grey; never zero */
    calo_plane scale; /* multiplies those, for the brightness of each place; never zero */
} calo_surroundings;

/* Sets `clean` to a plane of the tile's size for each channel. */
typedef void calo_local_filter(calo_tile *tile, const calo_surroundings *around,
                               calo_plane clean[3]);

calo_status calo_denoise_locally(calo_context *ctx, const calo_noisy *noisy,
                                 calo_local_filter *filter, int halo, calo_image *to)
    CALO_PER_ISA(calo_denoise_locally);

/* The RMS of what the filter would remove. It must leave its surroundings as they are. */
calo_status calo_try_locally(calo_context *ctx, const calo_noisy *noisy, calo_local_filter *filter,
                             int halo, float *removed) CALO_PER_ISA(calo_try_locally);

#endif
