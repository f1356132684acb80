/* Scoring a picture against a reference. docs/compare.md has the formulas. */
#ifndef CALOTYPE_COMPARE_H
#define CALOTYPE_COMPARE_H

#include <calotype/operation.h>

typedef enum calo_metric {
    CALO_PSNR,
    CALO_SSIM,
    CALO_MS_SSIM,
    CALO_CIEDE2000,
    CALO_WORST_ERROR,
    CALO_SHIFTED_PSNR, /* at the best shift, which blind deblurring is free to choose */
    CALO_SAD,          /* of mattes: a picture's alpha, or else its grey */
    CALO_TMQI,         /* the reference is radiance, and the picture is tone mapped from it */
    CALO_CCPR,         /* for these three the reference is in colour, and the picture is its grey */
    CALO_CCFR,
    CALO_E_SCORE,
    CALO_METRIC_COUNT,
} calo_metric;

/* Those that are measured by default, as a bit for each. */
#define CALO_USUAL_METRICS ((1u << (CALO_WORST_ERROR + 1)) - 1)

typedef struct calo_metric_info {
    const char *name;  /* in options and as a key, such as "ms_ssim" */
    const char *label; /* for people, such as "MS-SSIM" */
    const char *unit;  /* such as "dB", or "" */
    bool higher_is_better;
    int decimals;    /* that are worth printing */
    bool by_channel; /* it depends on the channels, so a table should name those beside it */
    const char *help;
} calo_metric_info;

/* Indexed by calo_metric. */
CALO_API const calo_metric_info calo_metrics[CALO_METRIC_COUNT];

/* Reads names with commas between, such as "psnr,ms-ssim", as a bit (1 << metric) for each. */
CALO_API calo_status calo_metrics_parse(calo_context *ctx, const char *names, unsigned *metrics);

typedef enum calo_compare_channels {
    CALO_COMPARE_RGB, /* every colour alike */
    CALO_COMPARE_Y,   /* BT.601 luma from 16 to 235, as super-resolution papers take it */
} calo_compare_channels;

typedef struct calo_compare_params {
    unsigned metrics; /* bit (1 << metric) for each; 0: CALO_USUAL_METRICS */
    calo_compare_channels channels;
    int border;     /* pixels left out on every side */
    int max_shift;  /* pixels that CALO_SHIFTED_PSNR searches each way */
    bool heat_map;  /* asks for a picture of where the two differ */
    double hottest; /* the error that the map shows as white, of 255; more shows less */
} calo_compare_params;

typedef struct calo_scores {
    unsigned metrics; /* those that were measured */
    /* The others are NaN, as is one that the pair is too small for. Equal pictures have an infinite
     * PSNR. */
    double value[CALO_METRIC_COUNT];
    const char *channels; /* what was compared: "RGB", "Y", "grey", "RGBA" and so on */
    double shift[2];      /* how far right and down CALO_SHIFTED_PSNR found the picture to lie */
    calo_image *heat_map; /* if it was asked for. The caller frees it. */
} calo_scores;

CALO_API calo_compare_params calo_compare_defaults(void);

/* Works on stored values, with 1 as white whatever the sample type. The two must be of one size
 * and, except for the metrics of tone mapping and of conversion to grey, in one colour space.
 * `params` may be NULL. */
CALO_API calo_status calo_compare(calo_context *ctx, const calo_image *reference,
                                  const calo_image *picture, const calo_compare_params *params,
                                  calo_scores *scores);

/* The rows for `channels`, `border`, `max_shift` and `hottest`. */
CALO_API const calo_param calo_compare_table[];

#endif
