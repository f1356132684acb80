/* Depth of field, after the fact. */
#ifndef CALOTYPE_DEFOCUS_H
#define CALOTYPE_DEFOCUS_H

#include <calotype/depth.h>

typedef struct calo_defocus_params {
    calo_depth_params depth;
    bool tilt_shift; /* instead of a map: a band across the picture stays sharp */
    double angle;    /* of that band, in degrees: more turns it anticlockwise */

    calo_numbers focus; /* x and y of a point to keep sharp; empty: on the subject */
    /* More keeps more sharp: a share of the map's range or, for tilt-shift, of the picture's
     * height. CALO_AUTO: 0 and 0.15. */
    double band;

    /* Give one of these two, or neither for a blur of a hundredth of the diagonal. */
    double f_number; /* more is sharper */
    double blur;     /* the radius in pixels of what is furthest out of focus */
    /* Metres to the nearest thing in the picture: more is sharper at one f-number. CALO_AUTO: what
     * a map of distances says, or else 1. */
    double nearest;

    int blades;      /* the aperture's sides, from 3 up; 0 is a disc */
    double rotation; /* of the blades, in degrees anticlockwise */
    /* Stops by which small clipped spots are taken to exceed white: more gives brighter discs.
     * CALO_AUTO: 4, or 0 for radiance. */
    double highlights;
} calo_defocus_params;

CALO_API calo_defocus_params calo_defocus_defaults(void);
CALO_API calo_status calo_defocus(calo_context *ctx, const calo_image *image,
                                  const calo_defocus_params *params, calo_result *result);
CALO_API const calo_op calo_defocus_op;

#endif
