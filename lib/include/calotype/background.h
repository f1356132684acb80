/* Compositing: a new background behind a cut-out. */
#ifndef CALOTYPE_BACKGROUND_H
#define CALOTYPE_BACKGROUND_H

#include <calotype/operation.h>

/* Whose size the result has. */
typedef enum calo_background_frame {
    CALO_FRAME_SUBJECT, /* the picture is centred, and scaled to cover it */
    CALO_FRAME_PICTURE,
} calo_background_frame;

typedef struct calo_background_params {
    /* The subject's alpha, if the input is a photograph and not a cut-out. Of its shape, at any
     * size. */
    const calo_image *mask;

    const calo_image *picture; /* of any size */
    /* Such as "white", "336699" or "51,102,153", in sRGB. It lies under a picture that has alpha.
     * With no colour, picture or blur, the background is white. */
    const char *colour;
    /* A Gaussian's sigma in pixels of the result; more is further out of focus. It blurs the
     * picture, or without one the input's own background. */
    double blur;

    calo_background_frame frame;
    double scale;    /* more is a larger subject; CALO_AUTO: 1, or less so that it fits */
    calo_numbers at; /* where its top left corner lands; empty: centred, on the bottom edge */
    double match;    /* 0 to 1: more lends it more of the background's colour and brightness */
} calo_background_params;

CALO_API calo_background_params calo_background_defaults(void);

/* The result has the subject's colour space and metadata. It has alpha only if the background has.
 */
CALO_API calo_status calo_background(calo_context *ctx, const calo_image *subject,
                                     const calo_background_params *params, calo_result *result);
CALO_API const calo_op calo_background_op;

#endif
