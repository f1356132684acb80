/* What a demosaicing method works on: a patch of the mosaic, laid out by kind of site.
 *
 * A patch always starts on a red site. Each of its rows holds the even columns and then the odd
 * ones, so a vector covers sites of one kind and no lane is wasted. The rows have a fixed pitch,
 * which makes every neighbour a constant offset. */
#ifndef CALO_OPS_CAMERA_DEMOSAIC_PATCH_H
#define CALO_OPS_CAMERA_DEMOSAIC_PATCH_H

#include "math/network.h"

enum {
    PATCH_PITCH = 9 * CALO_MAX_LANES, /* of half a row: an odd number of cache lines */
};

/* A number for each site of a patch. */
typedef float *field;

typedef struct bayer_patch {
    calo_tile *tile;
    int columns; /* with the halo on both sides */
    int rows;    /* without it: the halo's rows count from -halo, and from `rows` */
    int halo;
    const calo_network *network;
    field mosaic;
    field colour[3]; /* each holds its measured samples, and the method fills in the others */
} bayer_patch;

typedef struct calo_demosaicer {
    void (*run)(const bayer_patch *patch);
    int reach;       /* how far from a site the samples lie that decide its colour; even */
    bool perceptual; /* it does better on display values, so light is given a curve for it */
} calo_demosaicer;

extern const calo_demosaicer calo_bilinear CALO_PER_ISA(calo_bilinear);
extern const calo_demosaicer calo_malvar CALO_PER_ISA(calo_malvar);
extern const calo_demosaicer calo_ahd CALO_PER_ISA(calo_ahd);
extern const calo_demosaicer calo_rcd CALO_PER_ISA(calo_rcd);
extern const calo_demosaicer calo_gbtf CALO_PER_ISA(calo_gbtf);
extern const calo_demosaicer calo_guided CALO_PER_ISA(calo_guided);
extern const calo_demosaicer calo_refined CALO_PER_ISA(calo_refined);
extern const calo_demosaicer calo_learned CALO_PER_ISA(calo_learned);

/* A field with undefined values. */
field calo_patch_field(const bayer_patch *patch) CALO_PER_ISA(calo_patch_field);

#endif
