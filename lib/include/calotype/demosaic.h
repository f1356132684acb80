/* Demosaicing: from a sensor's Bayer mosaic to a colour picture. */
#ifndef CALOTYPE_DEMOSAIC_H
#define CALOTYPE_DEMOSAIC_H

#include <calotype/operation.h>

/* The top-left 2x2 block, row by row. Bit 0 is the column of its red sample and bit 1 the row. */
typedef enum calo_bayer_pattern {
    CALO_BAYER_RGGB,
    CALO_BAYER_GRBG,
    CALO_BAYER_GBRG,
    CALO_BAYER_BGGR,
    CALO_BAYER_UNKNOWN, /* to be told from the picture, as far as it can be */
} calo_bayer_pattern;

typedef enum calo_demosaic_method {
    CALO_DEMOSAIC_BILINEAR,
    CALO_DEMOSAIC_MALVAR,
    CALO_DEMOSAIC_AHD,
    CALO_DEMOSAIC_RCD,
    CALO_DEMOSAIC_GBTF,
    CALO_DEMOSAIC_GUIDED,
    CALO_DEMOSAIC_REFINED,
    CALO_DEMOSAIC_LEARNED,
} calo_demosaic_method;

typedef struct calo_demosaic_params {
    calo_demosaic_method method;
    calo_bayer_pattern pattern;

    /* The sensor's bits, if fewer than the picture's: 12 makes 4095 white. 0: all the picture's.
     * The levels below count in them; those of a float picture are its own values. */
    int input_bits;
    /* The level of no light: one, or four for the top-left block, row by row. More is darker. */
    calo_numbers black;
    double white; /* the level that becomes 1; more is darker. CALO_AUTO: the highest there is */

    /* For loading a headerless dump, through the operation's `loading`: see calo_dump. */
    const char *size; /* "WxH" */
    bool big_endian;
} calo_demosaic_params;

CALO_API calo_demosaic_params calo_demosaic_defaults(void);

/* `mosaic` is grey, or RGB that is grey or has each sample in its own channel. The measured samples
 * and any alpha are kept. */
CALO_API calo_status calo_demosaic(calo_context *ctx, const calo_image *mosaic,
                                   const calo_demosaic_params *params, calo_result *result);

CALO_API const calo_op calo_demosaic_op;

#endif
