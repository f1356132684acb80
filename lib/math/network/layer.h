/* A network's layers. Between them, a row holds each pixel's channels together, padded with zeros
 * to whole vectors. */
#ifndef CALO_MATH_NETWORK_LAYER_H
#define CALO_MATH_NETWORK_LAYER_H

#include "core/simd.h"
#include "math/network.h"

enum {
    MOST_LAYERS = 32,
    MOST_TURNS = 4,
    CELL = 4,          /* a convolution makes squares of this side... */
    WINDOW = CELL + 2, /* ...each from a square of this */
    FREQUENCIES = WINDOW * WINDOW,
};

typedef enum layer_kind {
    LAYER_INPUT,
    LAYER_CONVOLVE,
    LAYER_SHRINK,  /* the means of 2x2 blocks */
    LAYER_ENLARGE, /* repeats each pixel 2x2 times, and adds the output from `skip` layers back */
} layer_kind;

typedef struct network_layer {
    layer_kind kind;
    int inputs, channels;
    int skip;
    float leak;          /* negative outputs are multiplied by this */
    const float *bias;   /* padded */
    const float *kernel; /* by Winograd frequency, input and padded output */
} network_layer;

struct calo_network {
    int count, turns;
    /* The turns' outputs add up to the network's. Each one's first layer is the input. */
    network_layer layers[MOST_TURNS][MOST_LAYERS];
};

static inline int padded(int channels)
{
    return calo_pieces(channels, VF_LANES) * VF_LANES;
}

VF_INLINE vf rectified(vf v, float leak)
{
    return vf_max(v, leak * v);
}

/* Turns a 3x3 kernel's taps into frequencies. Both are `size` floats apart, in whole vectors. */
void calo_winograd_kernel(const float *taps, size_t size, float *frequencies)
    CALO_PER_ISA(calo_winograd_kernel);

/* Convolves WINDOW rows into CELL rows of `cells` squares, reading two columns more. */
void calo_winograd_convolve(calo_tile *tile, const network_layer *layer, const float *const *from,
                            int cells, float *const *to) CALO_PER_ISA(calo_winograd_convolve);

#endif
