/* Quilting: a texture of any size from a sample, or a picture rendered in that texture. */
#ifndef CALOTYPE_QUILT_H
#define CALOTYPE_QUILT_H

#include <calotype/operation.h>

typedef enum calo_quilt_method {
    CALO_QUILT_CUT,     /* blocks that fit their neighbours, joined where they differ least */
    CALO_QUILT_OVERLAP, /* the same, with straight joins */
    CALO_QUILT_RANDOM,  /* any blocks, with straight joins */
} calo_quilt_method;

typedef struct calo_quilt_params {
    calo_quilt_method method;
    /* Of the result. Zero follows the other side; with both zero it has the target's size, or
     * twice the texture's. */
    int width, height;
    double block;     /* in pixels, or CALO_AUTO: keeps larger features whole, and repeats more */
    double overlap;   /* as a share of the block: gives the seams more room to hide */
    double tolerance; /* accepts worse fits, for more variety: 0.1 is a tenth worse than the best */
    bool tileable;    /* opposite edges of the result join */
    int seed;         /* each gives another result */

    const calo_image *target; /* a picture whose light and dark the result follows, or NULL */
    double likeness;          /* follows the target more closely, at the cost of the texture */
    int passes; /* over the target, each with smaller blocks: brings out finer detail */
} calo_quilt_params;

CALO_API calo_quilt_params calo_quilt_defaults(void);

/* Every pixel of the result is one of the texture's, whose metadata it has. */
CALO_API calo_status calo_quilt(calo_context *ctx, const calo_image *texture,
                                const calo_quilt_params *params, calo_result *result);
CALO_API const calo_op calo_quilt_op;

#endif
