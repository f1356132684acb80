/* Super-resolution: a larger picture from one, or true detail from a burst of several. */
#ifndef CALOTYPE_SUPERRES_H
#define CALOTYPE_SUPERRES_H

#include <calotype/operation.h>

typedef enum calo_superres_method {
    CALO_SUPERRES_BICUBIC, /* Keys's, with a = -0.5: the papers' baseline */
    CALO_SUPERRES_LANCZOS,
    CALO_SUPERRES_BACKPROJECTION, /* sharpened until it shrinks back to the input */
    CALO_SUPERRES_LEARNED,        /* a small built-in network */
    CALO_SUPERRES_DEEP,           /* a larger one */
} calo_superres_method;

typedef struct calo_superres_params {
    double scale;                /* lengthens both sides; each is rounded to whole pixels */
    calo_superres_method method; /* for one picture */
    bool burst;  /* the inputs are frames of one scene; calo_superres_burst sets it */
    double blur; /* sharpens a burst: the lens's softness, as a Gaussian's sigma in its pixels */
} calo_superres_params;

CALO_API calo_superres_params calo_superres_defaults(void);

/* The result spans the same view as the picture, from edge to edge. */
CALO_API calo_status calo_superres(calo_context *ctx, const calo_image *image,
                                   const calo_superres_params *params, calo_result *result);

/* From frames of one size, whatever `burst` says. The first sets the geometry and the exposure. */
CALO_API calo_status calo_superres_burst(calo_context *ctx, calo_frames frames,
                                         const calo_superres_params *params, calo_result *result);
CALO_API const calo_op calo_superres_op;

#endif
