/* What the noise is estimated from: the energy of the Haar details in a sample of patches. */
#ifndef CALO_OPS_DENOISE_SURVEY_H
#define CALO_OPS_DENOISE_SURVEY_H

#include "ops/restore/denoise/noise.h"

enum {
    CALO_SURVEY_SIDE = 32,
    CALO_SURVEY_LEVELS = 4,
};

/* The evenness of Gaussian noise: a little under 2 / pi, to allow for chance. */
#define CALO_GAUSSIAN_EVENNESS 0.63f

typedef struct calo_details {
    float energy; /* their mean square */
    /* Their squared mean size over that: less than Gaussian where a few edges hold the energy. */
    float evenness;
} calo_details;

/* Energies are as they would have been without clipping or a border. */
typedef struct calo_surveyed {
    float brightness;
    calo_details bands[CALO_SURVEY_LEVELS][3]; /* less what a ramp accounts for */
    calo_details diagonal;                     /* luma's finest, which edges touch least */
    float calm;  /* the energy at luma's finest level, judged by the calmest squares of 2 by 2 */
    bool clips;  /* in enough pixels to flatten some of those squares */
    bool usable; /* visible, not all of one brightness, and not mostly clipped */
} calo_surveyed;

typedef struct calo_noise_survey {
    int count, colours;
    calo_surveyed patches[];
} calo_noise_survey;

/* The usable patches, which may be none. The survey is a block for CALO_SCOPED. */
calo_status calo_survey_noise(calo_context *ctx, const calo_noisy *noisy,
                              calo_noise_survey **survey) CALO_PER_ISA(calo_survey_noise);

/* The quantiser's step in luma's lowest frequencies, where white is 1, if the samples in `area`
 * still show that they came from a JPEG of quality 93 or less. Otherwise zero. The area's corner is
 * moved in to the grid of that JPEG's blocks, or else of the picture's own. */
calo_status calo_find_jpeg_step(calo_context *ctx, const calo_image *image, calo_rect *area,
                                float *step) CALO_PER_ISA(calo_find_jpeg_step);

/* Fills in the model from a survey of at least one patch. */
calo_status calo_fit_noise(calo_context *ctx, const calo_noise_survey *survey, float jpeg_step,
                           calo_noise *noise);

#endif
