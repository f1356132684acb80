/* Matting: cutting a subject out of a photograph, with its hair and its soft edges. */
#ifndef CALOTYPE_MATTE_H
#define CALOTYPE_MATTE_H

#include <calotype/operation.h>

typedef enum calo_matte_method {
    CALO_MATTE_SAMPLING,    /* closed-form matting, led by the colours of the known regions */
    CALO_MATTE_CLOSED_FORM, /* Levin, Lischinski and Weiss */
} calo_matte_method;

typedef enum calo_matte_emit {
    CALO_MATTE_CUTOUT, /* the subject's own colours and its alpha; black where that is zero */
    CALO_MATTE_ALPHA,  /* a mask */
} calo_matte_emit;

/* Give one of `trimap`, `scribbles`, `mask` and `key`. */
typedef struct calo_matte_params {
    const calo_image *trimap; /* white is subject, black is background, and grey is to be found */
    /* White or green strokes on the subject and black or red ones on the background, painted on a
     * clear layer, on grey or on the photograph. */
    const calo_image *scribbles;
    const calo_image *mask; /* roughly the subject; of the picture's shape, at any size */
    const char *key;        /* a screen's colour: "auto", "green", "00b140" or "0,177,64" */

    double band; /* pixels either side of the mask's outline; more reaches longer hair */
    /* More takes colours further from the key's for screen. Grey lies at 1. */
    double tolerance;
    double spill; /* with a key: more takes more of the screen's tint off the subject */

    calo_matte_method method;
    double epsilon; /* more gives a smoother alpha, which follows faint detail and noise less */
    calo_matte_emit emit;
    bool save_trimap; /* asks for an extra: the trimap that was solved */
} calo_matte_params;

CALO_API calo_matte_params calo_matte_defaults(void);

/* Alpha that the picture already has is multiplied by the matte. */
CALO_API calo_status calo_matte(calo_context *ctx, const calo_image *image,
                                const calo_matte_params *params, calo_result *result);
CALO_API const calo_op calo_matte_op;

#endif
