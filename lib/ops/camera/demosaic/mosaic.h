/* A whole picture that holds a mosaic. */
#ifndef CALO_OPS_CAMERA_DEMOSAIC_MOSAIC_H
#define CALO_OPS_CAMERA_DEMOSAIC_MOSAIC_H

#include "ops/camera/demosaic/bayer.h"

typedef struct calo_mosaic_survey {
    unsigned patterns; /* bit (1 << pattern) for each that it could have; none if it is in colour */
    calo_bayer_pattern likeliest;
    bool overflows; /* a sample is above the ceiling */
} calo_mosaic_survey;

calo_status calo_survey_mosaic(calo_context *ctx, const calo_image *image, float ceiling,
                               calo_mosaic_survey *survey) CALO_PER_ISA(calo_survey_mosaic);

typedef struct calo_mosaic {
    const calo_image *image;
    calo_bayer bayer;
    float black[4], gain[4]; /* for the top-left block, row by row: (sample - black) * gain */
} calo_mosaic;

/* Fills `colour`, an RGB picture of the mosaic's size. */
calo_status calo_interpolate_mosaic(calo_context *ctx, const calo_mosaic *mosaic,
                                    const calo_image *colour) CALO_PER_ISA(calo_interpolate_mosaic);

/* Makes a block grey by keeping the one colour that the pattern measures at each site. */
void calo_keep_sites(calo_bayer_pattern pattern, calo_block *block) CALO_PER_ISA(calo_keep_sites);

/* The channel that a pattern measures at one of its sites, which count row by row. */
static inline int calo_bayer_channel(calo_bayer_pattern pattern, int site_index)
{
    const int from_red = site_index ^ (int)pattern;
    return from_red / 2 + from_red % 2;
}

#endif
