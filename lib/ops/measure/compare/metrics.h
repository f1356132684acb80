/* The metrics, each over a pair that compare.c has set up for it. One that the pair is too small
 * for gives NaN. */
#ifndef CALO_OPS_MEASURE_COMPARE_METRICS_H
#define CALO_OPS_MEASURE_COMPARE_METRICS_H

#include "ops/measure/compare/pair.h"

/* Of the differences between samples, where white is 1. */
typedef struct calo_errors {
    double mean_square, absolute_sum, worst;
} calo_errors;

calo_status calo_measure_errors(calo_context *ctx, const calo_pair *pair, calo_errors *errors)
    CALO_PER_ISA(calo_measure_errors);

/* Fills an RGB picture of the pair's size. An error of `hottest` is white. */
calo_status calo_draw_heat_map(calo_context *ctx, const calo_pair *pair, float hottest,
                               const calo_image *map) CALO_PER_ISA(calo_draw_heat_map);

typedef struct calo_best_shift {
    double x, y, mean_square;
} calo_best_shift;

/* The picture must extend for more than `reach` pixels beyond the pair's area. */
calo_status calo_find_best_shift(calo_context *ctx, const calo_pair *pair, int reach,
                                 calo_best_shift *best) CALO_PER_ISA(calo_find_best_shift);

/* `multi_scale` may be NULL. */
calo_status calo_measure_ssim(calo_context *ctx, const calo_pair *pair, double *single,
                              double *multi_scale) CALO_PER_ISA(calo_measure_ssim);

/* The mean, for a pair of colours in `space`. */
calo_status calo_measure_ciede2000(calo_context *ctx, const calo_pair *pair,
                                   const calo_space *space, double *mean)
    CALO_PER_ISA(calo_measure_ciede2000);

calo_status calo_measure_tmqi(calo_context *ctx, const calo_image *radiance,
                              const calo_image *picture, calo_rect area, double *quality)
    CALO_PER_ISA(calo_measure_tmqi);

typedef struct calo_contrast_scores {
    double ccpr, ccfr, e_score;
} calo_contrast_scores;

calo_status calo_measure_contrast(calo_context *ctx, const calo_image *colour,
                                  const calo_image *grey, calo_rect area,
                                  calo_contrast_scores *scores) CALO_PER_ISA(calo_measure_contrast);

#endif
