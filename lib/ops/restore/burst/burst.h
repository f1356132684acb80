/* A burst: hand-held frames of one scene, in register with the first to a small part of a pixel.
 *
 * Frames are seen as display values (see encoded.h), at the first one's exposure, in orthonormal
 * opponent channels: luma, then two chromas. Grey is its own luma. */
#ifndef CALO_OPS_RESTORE_BURST_H
#define CALO_OPS_RESTORE_BURST_H

#include <calotype/operation.h>

#include "math/resample.h"

enum {
    CALO_BURST_CELL = 8, /* pixels between the samples of a frame's drift */
    CALO_BURST_STEPS = 8,
};

typedef struct calo_burst_frame {
    calo_image image;    /* a stand-in from calo_encoded */
    calo_homography map; /* from the first frame into this one */
    calo_plane drift[2]; /* what parallax and slow motion add to the map, across and down */
    float gain[3];       /* for red, green and blue */
    float merit;         /* 1, or less if it matches far worse than the others: shaken, say */
} calo_burst_frame;

/* It borrows the pictures, and is a block for CALO_SCOPED. */
typedef struct calo_burst {
    int count;   /* without the frames that show another scene */
    float white; /* the luma of the brightest parts */
    /* The deviation of one frame's noise, by channel and by luma in even steps up to `white`. Noise
     * that is not white counts as the white noise that has as much in the lower half of the band.
     */
    float noise[3][CALO_BURST_STEPS + 1];
    calo_burst_frame frames[];
} calo_burst;

/* Refuses frames that differ in size. It is a stage, of `share` of the operation. */
calo_status calo_burst_new(calo_context *ctx, calo_frames frames, double share, calo_burst **burst)
    CALO_PER_ISA(calo_burst_new);

/* Where the pixels of an area of the first frame lie in another. */
calo_positions calo_burst_positions(calo_tile *tile, const calo_burst_frame *frame, calo_rect area)
    CALO_PER_ISA(calo_burst_positions);

/* A frame's channels at those positions. */
calo_block calo_burst_sample(calo_tile *tile, const calo_burst_frame *frame,
                             const calo_positions *positions, calo_filter filter)
    CALO_PER_ISA(calo_burst_sample);

/* An area of a picture in the first frame's geometry, given as a stand-in; and the way back, which
 * spoils the block. */
calo_block calo_burst_load(calo_tile *tile, const calo_image *image, calo_rect area)
    CALO_PER_ISA(calo_burst_load);
void calo_burst_store(calo_tile *tile, calo_block *block, calo_image *to)
    CALO_PER_ISA(calo_burst_store);

/* The variance of a channel's noise at each sample of a plane of luma. */
calo_plane calo_burst_variance(calo_tile *tile, const calo_burst *burst, int channel,
                               calo_plane luma) CALO_PER_ISA(calo_burst_variance);

/* Robustness: how far another frame shows, at each pixel, what the first does. */

enum {
    CALO_TRUST_HALO = 6
};

/* The first frame over an area and its halo, and how much others may differ from it there. */
typedef struct calo_standard {
    calo_block first;
    calo_plane strictness[3]; /* without the outermost pixels */
} calo_standard;

calo_standard calo_standard_of(calo_tile *tile, const calo_burst *burst, calo_rect area)
    CALO_PER_ISA(calo_standard_of);

/* From 0 to 1, over the standard's area without its halo. `positions`, and `aligned` which was
 * sampled at them, include the halo. */
calo_plane calo_trust(calo_tile *tile, const calo_standard *standard, const calo_burst_frame *frame,
                      const calo_positions *positions, const calo_block *aligned)
    CALO_PER_ISA(calo_trust);

#endif
