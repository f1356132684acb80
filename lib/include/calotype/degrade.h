/* Spoiling a picture in known ways, to test what restores it. */
#ifndef CALOTYPE_DEGRADE_H
#define CALOTYPE_DEGRADE_H

#include <calotype/demosaic.h>

/* How light becomes stored values. */
typedef enum calo_degrade_response {
    CALO_RESPONSE_OWN,  /* by the picture's own curve; sRGB's for a photograph of radiance */
    CALO_RESPONSE_FILM, /* by an S-curve that the file does not declare, as in a camera's JPEG */
} calo_degrade_response;

/* What is mixed into the seed, so that different pictures get different noise. */
typedef enum calo_degrade_seeding {
    CALO_SEED_BY_CONTENT,
    CALO_SEED_BY_NAME, /* the picture's `meta.name`, without its folder and extension */
    CALO_SEED_BY_NOTHING,
} calo_degrade_seeding;

enum {
    CALO_QUANTISE_AUTO = -1, /* to the input's depth; 8 for a photograph of radiance */
    CALO_QUANTISE_OFF = 0,
};

/* The steps apply in the order of the fields, which is the order in which light meets them. By
 * default each is left out, but for clipping and quantising. */
typedef struct calo_degrade_params {
    /* The hand. */
    calo_numbers bracket; /* a frame for each of these stops; more is brighter */
    /* The seconds at 0 stops, which multiply the light. CALO_AUTO: 1, or what makes radiance mid
     * grey. Given this, a bracket or CALO_RESPONSE_FILM, the result is a photograph. */
    double exposure;
    int burst; /* this many frames at one exposure; 0: a single picture */
    /* Each frame but the first of a burst, or the middle one of a bracket, moves by up to so many
     * pixels of the input, and turns by up to so many degrees. CALO_AUTO: 3 pixels for a burst. */
    double shake, turn;

    /* The lens. */
    calo_numbers distort;  /* calo_undistort's `coeffs`; a more negative first one is more barrel */
    calo_numbers vignette; /* calo_devignette's `coeffs`; more negative is darker */
    const calo_image *blur; /* a kernel, as from calo_load_kernel */

    /* The sensor. */
    int reduce;                /* this many times smaller, as by MATLAB's bicubic imresize */
    calo_bayer_pattern mosaic; /* CALO_BAYER_UNKNOWN: none */
    double shot_noise;         /* photons at white: more give less noise, and 0 gives none */
    double noise;              /* Gaussian sigma, of 255 */
    int clip;                  /* true: to the range from 0 to `saturation`; else it is float */
    double saturation;         /* the share of white at which the sensor is full */
    calo_degrade_response response;
    int quantise; /* bits; off, the result is float */

    /* Move, blur, reduce and add noise in linear light, as a camera does, rather than on stored
     * values, as papers do. A photograph always does. */
    bool linear;
    int seed;
    calo_degrade_seeding seed_by;

    /* Asks for an extra: the input as a perfect restoration would give it back, which is cut to a
     * multiple of `reduce`. */
    bool truth;
    bool motion; /* asks for an extra: a text with a line of "dx dy degrees" for each frame */
} calo_degrade_params;

CALO_API calo_degrade_params calo_degrade_defaults(void);

/* How many `frames` the result will have; 0 if it will be a single `image`. */
CALO_API int calo_degrade_frame_count(const calo_degrade_params *params);

/* A photograph is a display picture, with its exposure in `meta.shot` and in its file's EXIF. */
CALO_API calo_status calo_degrade(calo_context *ctx, const calo_image *image,
                                  const calo_degrade_params *params, calo_result *result);

CALO_API const calo_op calo_degrade_op;

#endif
