/* Small convolutional networks, run a tile at a time.
 *
 * A network is a chain of layers: 3x3 convolutions, halvings, and doublings that add an earlier
 * layer's output, which is enough for a U-Net. tools/train makes the weights. */
#ifndef CALO_MATH_NETWORK_H
#define CALO_MATH_NETWORK_H

#include <stdint.h>

#include "core/cpu.h"
#include "core/tiles.h"

enum {
    CALO_NETWORK_PLANES = 16 /* the most inputs, and the most outputs */
};

typedef struct calo_network calo_network;

typedef struct calo_model {
    const uint8_t *weights; /* trusted; network/load.c describes them */
    int first, count;       /* the outputs that are wanted */
    /* A network errs differently on a picture that is turned, so the mean over up to four quarter
     * turns is better than one answer. The outputs must then be squares of `side`, each counted row
     * by row, as must the first `square_inputs` inputs. */
    int turns, side, square_inputs;
} calo_model;

/* Release the network when done. */
calo_status calo_network_load(calo_context *ctx, calo_model model, calo_network **network)
    CALO_PER_ISA(calo_network_load);

/* A strip of the network's inputs or outputs: a plane for each, of the area's size. */
typedef void calo_strip_function(calo_tile *tile, const void *data, calo_rect area,
                                 const calo_plane *planes);

typedef struct calo_inference {
    const calo_network *network;
    calo_strip_function *fetch; /* fills in finite inputs, also beyond the picture */
    calo_strip_function *deliver;
    const void *data;
} calo_inference;

/* Delivers an area from the top down, fetching as it goes; what the two functions allocate from the
 * tile lasts for one call. Each layer keeps only the rows that are still needed, so memory follows
 * the area's width alone, but for the sums of several turns. Any way of cutting a picture gives the
 * same values, up to rounding. */
void calo_network_run(calo_tile *tile, const calo_inference *inference, calo_rect area)
    CALO_PER_ISA(calo_network_run);

#endif
