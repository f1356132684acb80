/* Two pictures of one size, as a metric sees them. */
#ifndef CALO_OPS_MEASURE_COMPARE_PAIR_H
#define CALO_OPS_MEASURE_COMPARE_PAIR_H

#include "core/block.h"

enum {
    CALO_REFERENCE,
    CALO_PICTURE,
};

/* What becomes of a pixel's colours. */
typedef enum calo_reading {
    CALO_READ_COLOURS,
    CALO_READ_GREY,  /* one plane: `gain` times their weighted sum less `black` */
    CALO_READ_ALPHA, /* one plane, which is the alpha */
} calo_reading;

typedef struct calo_side {
    calo_view view;
    calo_reading reading;
    calo_luminance weights;
    float black, gain;
    bool multiplied;  /* colours are first multiplied by alpha, so that hidden ones do not count */
    bool nonnegative; /* colours below zero are taken as zero */
} calo_side;

typedef struct calo_pair {
    void *storage; /* for CALO_SCOPED; NULL in a pair that borrows its pictures */
    calo_side side[2];
    calo_rect area; /* that is compared */
    int colours;    /* planes in a block: a grey picture's is repeated to make 3 */
    bool alpha;     /* it is one plane more, and opaque in a picture without any */
} calo_pair;

static inline int calo_pair_planes(const calo_pair *pair)
{
    return pair->colours + pair->alpha;
}

/* One side over `part`, which counts from the top left of the pair's area. */
calo_block calo_pair_load(calo_tile *tile, const calo_pair *pair, int side, calo_rect part)
    CALO_PER_ISA(calo_pair_load);

/* Turns stored values in `space` into L*, a* and b*. Grey gains two planes. */
void calo_stored_to_lab(calo_tile *tile, calo_block *block, const calo_space *space)
    CALO_PER_ISA(calo_stored_to_lab);

/* Replaces a pair, which is the caller's own, with the means of its squares of 2 by 2. The last row
 * and column of an odd size are dropped, unless `keep_odd`. */
calo_status calo_pair_halve(calo_context *ctx, calo_pair *pair, bool keep_odd)
    CALO_PER_ISA(calo_pair_halve);

/* The least and the greatest sample of one side. */
calo_status calo_pair_range(calo_context *ctx, const calo_pair *pair, int side, float range[2])
    CALO_PER_ISA(calo_pair_range);

/* Whether a picture has alpha that is anywhere short of opaque. */
calo_status calo_is_translucent(calo_context *ctx, const calo_image *image, bool *translucent)
    CALO_PER_ISA(calo_is_translucent);

#endif
