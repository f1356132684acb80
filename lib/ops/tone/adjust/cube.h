/* Colour look-up tables in the .cube format, as Adobe and as DaVinci Resolve define it. */
#ifndef CALO_OPS_TONE_ADJUST_CUBE_H
#define CALO_OPS_TONE_ADJUST_CUBE_H

#include "core/context.h"

typedef struct calo_cube_table {
    int size;              /* entries along each axis: 2 or more, or 0 if there is no such table */
    float low[3], high[3]; /* the inputs that the first and the last stand for; low < high */
    float *entries;        /* red, green and blue of each */
} calo_cube_table;

/* Either table or both, and then the curves come first. */
typedef struct calo_cube {
    calo_cube_table curves;  /* 1D */
    calo_cube_table lattice; /* 3D, in which red runs fastest */
} calo_cube;

/* The result is a block for CALO_SCOPED. */
calo_status calo_cube_parse(calo_context *ctx, const char *text, calo_cube **cube);

#endif
