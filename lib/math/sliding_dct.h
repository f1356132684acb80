/* Denoising a plane, within a tile, by shrinking the DCT of overlapping 8x8 patches. */
#ifndef CALO_MATH_SLIDING_DCT_H
#define CALO_MATH_SLIDING_DCT_H

#include "core/cpu.h"
#include "core/tiles.h"

enum {
    CALO_DCT_SIDE = 8
};

/* In sigmas; tuned on photographs with white noise, for the sake of the Wiener stage. */
#define CALO_DCT_THRESHOLD 2.7f

typedef struct calo_sliding_dct {
    /* The noise in each orthonormal coefficient, by vertical and then horizontal frequency. White
     * noise has its own sigma in all. The mean is never shrunk. */
    float sigma[CALO_DCT_SIDE][CALO_DCT_SIDE];
    /* Between patches: 1, 2 or 4. Each doubling nearly quarters the time. */
    int step;
    /* These two are of the picture's size, or have no `data`. */
    calo_plane scale; /* multiplies the sigmas of the patch that is centred on it */
    calo_plane pilot; /* an earlier estimate: Wiener's gains then replace the hard threshold */
} calo_sliding_dct;

/* The settings for white noise, without scale or pilot. */
calo_sliding_dct calo_sliding_dct_white(float sigma, int step) CALO_PER_ISA(calo_sliding_dct_white);

/* `from` and `to` are of one size; `to` may be `from` or the pilot. Patches start at multiples of
 * the step and lie wholly inside, so samples within CALO_DCT_SIDE - step of an edge are in fewer
 * of them, and one that is in none stays as it is. */
void calo_slide_dct(calo_tile *tile, calo_plane from, const calo_sliding_dct *settings,
                    calo_plane to) CALO_PER_ISA(calo_slide_dct);

#endif
