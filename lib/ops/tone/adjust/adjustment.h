/* Adjusting, in two steps: settle every number from a sample of the pixels, then make the picture
 * in one pass.
 *
 *   plan.c      from the options to the numbers, a stage at a time
 *   estimate.c  white balance, exposure and levels
 *   transfer.c  another photo's colours, as a matrix
 *   curve.c     splines, as tables
 *   cube.c      .cube files
 *   render.c    the pass, which takes each tile through lighting.c, tones.c, colours.c, look_up.c,
 *               sharpen.c and vision.c */
#ifndef CALO_OPS_TONE_ADJUST_ADJUSTMENT_H
#define CALO_OPS_TONE_ADJUST_ADJUSTMENT_H

#include <calotype/adjust.h>
#include <math.h>

#include "core/operation.h"
#include "math/blur.h"
#include "ops/tone/adjust/cube.h"

/* In order. A picture can be rendered up to any of them, to estimate that one. */
typedef enum calo_adjust_stage {
    CALO_STAGE_BALANCE,
    CALO_STAGE_EXPOSURE,
    CALO_STAGE_LIGHTING,
    CALO_STAGE_MATRIX,
    CALO_STAGE_LEVELS,
    CALO_STAGE_CONTRAST,
    CALO_STAGE_CURVES,
    CALO_STAGE_HSV,
    CALO_STAGE_LUT,
    CALO_STAGE_SHARPEN,
    CALO_STAGE_VISION,
    CALO_STAGES,
} calo_adjust_stage;

enum {
    CALO_TONE_STEPS = 4096
};

typedef struct calo_affine {
    calo_matrix matrix;
    float offset[3];
} calo_affine;

typedef struct calo_levels {
    float black, white, gamma;
} calo_levels;

/* The local gain, in stops, for each place in the picture and each brightness there. */
typedef struct calo_lighting_grid {
    int width, height;
    float gain[];
} calo_lighting_grid;

typedef struct calo_adjustment {
    calo_adjust_params params;
    bool wanted[CALO_STAGES];

    calo_space space;   /* with the curve of the stored values, which plain numbers lack */
    calo_curve display; /* of the encoded values: that same curve, or sRGB's if it is linear */
    calo_luminance luminance;
    bool bounded; /* not radiance: nothing lies beyond black and white */

    float multipliers[3], gain;
    calo_lighting_grid *lighting;
    calo_affine affine;
    calo_levels levels;
    float curves[3][CALO_TONE_STEPS + 1];
    calo_cube *cube;
    calo_gaussian gaussian; /* of the sharpening; its radius is 0 without */
} calo_adjustment;

/* Refuses a calo_adjust_params that cannot be planned for any picture. */
calo_status calo_check_adjustment(calo_context *ctx, const void *untyped);

/* The plan is a block for CALO_SCOPED. Estimates are recorded in `result`. */
calo_status calo_plan_adjustment(calo_context *ctx, const calo_image *image,
                                 const calo_adjust_params *params, calo_result *result,
                                 calo_adjustment **plan);

calo_status calo_render_adjusted(calo_context *ctx, const calo_adjustment *plan,
                                 const calo_image *from, const calo_image *to)
    CALO_PER_ISA(calo_render_adjusted);

/* Evenly spaced pixels of a picture, after the stages wanted so far, as `stage` will see them:
 * linear or encoded. They are float RGBA, whatever the picture's form. */
calo_status calo_survey(calo_context *ctx, const calo_adjustment *plan, const calo_image *image,
                        calo_adjust_stage stage, calo_image **survey) CALO_PER_ISA(calo_survey);

static inline int calo_survey_size(const calo_image *survey)
{
    return survey->width * survey->height;
}

/* Counted in reading order. */
static inline const float *calo_survey_pixel(const calo_image *survey, int index)
{
    return (const float *)survey->pixels + (size_t)4 * index;
}

/* Whether a pixel is opaque enough to count. */
static inline bool calo_shows(const float *pixel)
{
    return pixel[3] >= 0.25f;
}

/* Estimates. A light's colour is linear and positive, at any scale. */

calo_status calo_estimate_light(calo_context *ctx, const calo_adjustment *plan,
                                const calo_image *survey, float light[3]);
calo_status calo_light_at(calo_context *ctx, const calo_adjustment *plan, const calo_image *image,
                          float light[3]);
calo_status calo_estimate_exposure(calo_context *ctx, const calo_adjustment *plan,
                                   const calo_image *survey, double *stops);
calo_levels calo_estimate_levels(const calo_image *survey);

/* What gives one survey the colours of another, by `strength` from 0 to 1. */
calo_affine calo_colour_transfer(const calo_image *from, const calo_image *to, double strength);

calo_status calo_lighting_grid_new(calo_context *ctx, const calo_adjustment *plan,
                                   const calo_image *survey, calo_lighting_grid **grid)
    CALO_PER_ISA(calo_lighting_grid_new);

/* Fills each colour's table from the curve for all, followed by its own. */
calo_status calo_tabulate_curves(calo_context *ctx, calo_adjustment *plan);

/* Whether they could be tabulated. */
calo_status calo_check_curves(calo_context *ctx, const calo_adjust_params *params);

/* A tile on its way through the stages, each of which changes the block in place. */
typedef struct calo_adjusting {
    calo_tile *tile;
    const calo_adjustment *plan;
    const calo_image *image;
    calo_block block;
} calo_adjusting;

void calo_adjust_white(calo_adjusting *work) CALO_PER_ISA(calo_adjust_white);
void calo_adjust_exposure(calo_adjusting *work) CALO_PER_ISA(calo_adjust_exposure);
void calo_adjust_lighting(calo_adjusting *work) CALO_PER_ISA(calo_adjust_lighting);
void calo_adjust_matrix(calo_adjusting *work) CALO_PER_ISA(calo_adjust_matrix);
void calo_adjust_levels(calo_adjusting *work) CALO_PER_ISA(calo_adjust_levels);
void calo_adjust_contrast(calo_adjusting *work) CALO_PER_ISA(calo_adjust_contrast);
void calo_adjust_curves(calo_adjusting *work) CALO_PER_ISA(calo_adjust_curves);
void calo_adjust_hsv(calo_adjusting *work) CALO_PER_ISA(calo_adjust_hsv);
void calo_adjust_lut(calo_adjusting *work) CALO_PER_ISA(calo_adjust_lut);
/* This one uses up the block's halo. */
void calo_adjust_sharpness(calo_adjusting *work) CALO_PER_ISA(calo_adjust_sharpness);
void calo_adjust_vision(calo_adjusting *work) CALO_PER_ISA(calo_adjust_vision);

#endif
