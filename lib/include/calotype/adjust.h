/* Adjusting exposure, tones and colours, all in one pass. */
#ifndef CALOTYPE_ADJUST_H
#define CALOTYPE_ADJUST_H

#include <calotype/operation.h>

typedef enum calo_adjust_balance {
    CALO_ADJUST_BALANCE_KEEP,
    CALO_ADJUST_BALANCE_ESTIMATE,
} calo_adjust_balance;

typedef enum calo_vision {
    CALO_VISION_NORMAL,
    CALO_PROTANOPIA,    /* no long-wave cones */
    CALO_DEUTERANOPIA,  /* no medium-wave cones */
    CALO_TRITANOPIA,    /* no short-wave cones */
    CALO_ACHROMATOPSIA, /* luminance alone */
} calo_vision;

/* The adjustments, in the order in which they are made. The defaults change nothing. */
typedef struct calo_adjust_params {
    /* On linear light. First the white balance, by at most one of these four. */
    calo_adjust_balance white_balance;
    double temperature;       /* of the light, in kelvins, or NaN; more gives a warmer picture */
    calo_numbers multipliers; /* for red, green and blue; only their ratios count */
    calo_numbers neutral;     /* x and y of a spot that should be grey */
    double tint;              /* on top of that balance: more is more magenta, less greener */
    const char *exposure;     /* stops, such as "0.5", or "auto", or NULL; more is brighter */
    double shadows;           /* -1 to 1: more makes dark areas brighter */
    double highlights;        /* -1 to 1: less makes bright areas darker */

    /* On encoded values, from 0 to 1. First a colour transfer, by a picture or by its matrix. */
    const calo_image *match;  /* whose mean colour and spread of colours to take on */
    double match_strength;    /* 0 to 1: more goes further towards them */
    calo_numbers matrix;      /* three rows of three factors, or of three and an offset */
    const char *levels;       /* "BLACK,WHITE", "BLACK,WHITE,GAMMA", "auto" or NULL */
    double contrast;          /* -1 to 1: more spreads the middle tones */
    calo_numbers curve;       /* x, y, x, y ...: points on a curve for every colour */
    calo_numbers curves[3];   /* the same for red, green and blue alone */
    double hue;               /* degrees: more turns red towards yellow */
    double saturation;        /* a factor: more is more vivid */
    double value;             /* a factor: more is brighter */
    const char *lut;          /* the contents of a .cube file, or NULL */
    double lut_strength;      /* 0 to 1: more goes further towards its colours */
    double sharpen;           /* more is crisper */
    double sharpen_radius;    /* a sigma in pixels: more reaches coarser detail */
    double sharpen_threshold; /* more leaves stronger grain alone */

    /* Last, on linear light again. */
    calo_vision simulate;
    double severity; /* 0 to 1: more is further from normal vision */
} calo_adjust_params;

CALO_API calo_adjust_params calo_adjust_defaults(void);

/* The result keeps the picture's colour space and alpha. A grey picture becomes RGB if an
 * adjustment can colour it. */
CALO_API calo_status calo_adjust(calo_context *ctx, const calo_image *image,
                                 const calo_adjust_params *params, calo_result *result);

CALO_API const calo_op calo_adjust_op;

#endif
