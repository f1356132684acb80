/* A Poisson edit, once its arguments have been checked. */
#ifndef CALO_OPS_GRADIENT_EDIT_H
#define CALO_OPS_GRADIENT_EDIT_H

#include <calotype/gradient.h>

#include "math/blur.h"
#include "math/multigrid.h"

/* A difference beyond this has an infinite sample at one end, and guides nothing. */
#define CALO_BOUNDLESS 1e12f

typedef struct calo_edit {
    calo_poisson_params params; /* the method is not CALO_POISSON_AUTO */
    const calo_image *canvas;   /* what the region is pasted on */
    const calo_image *target;   /* gives the values around it; its hidden colours may differ */
    const calo_image *guide;    /* gives the gradients: the source, or the picture being edited */
    int guide_x, guide_y;       /* where its top left lies on the target */
    calo_domain region;
    /* Set by calo_guidance_prepare. */
    int channels;           /* that are solved for */
    float white;            /* 1, or for radiance a value that plays that part */
    float pivot;            /* the slope of an edge, or the slope that illumination leaves alone */
    calo_gaussian gaussian; /* under which slopes are measured */
} calo_edit;

#endif
