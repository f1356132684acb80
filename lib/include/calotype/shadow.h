/* Cast shadows, and the uneven light on a photographed page. */
#ifndef CALOTYPE_SHADOW_H
#define CALOTYPE_SHADOW_H

#include <calotype/operation.h>

typedef struct calo_shadow_params {
    /* Roughly where the shadow is, from half grey up. Of the picture's shape, at any size. Without
     * one the picture is taken for a page. */
    const calo_image *mask;
    /* The share of the shadow's stops to take away: 1 removes it, and -1 makes it twice as deep.
     * CALO_AUTO: 1, or 0 if it is being softened. */
    double amount;
    double
        soften;  /* a Gaussian's sigma in pixels; more blurs the edge of the shadow that is left */
    bool whiten; /* a page's paper becomes white, rather than the colour of its best-lit part */
} calo_shadow_params;

CALO_API calo_shadow_params calo_shadow_defaults(void);

/* Where no shadow or no page is found, the picture is unchanged and there is a notice. */
CALO_API calo_status calo_shadow(calo_context *ctx, const calo_image *image,
                                 const calo_shadow_params *params, calo_result *result);
CALO_API const calo_op calo_shadow_op;

#endif
