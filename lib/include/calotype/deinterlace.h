/* Removing the comb from a frame of interlaced video. */
#ifndef CALOTYPE_DEINTERLACE_H
#define CALOTYPE_DEINTERLACE_H

#include <calotype/operation.h>

typedef enum calo_video_field {
    CALO_FIELD_TOP,    /* rows 0, 2, 4 ... */
    CALO_FIELD_BOTTOM, /* rows 1, 3, 5 ... */
} calo_video_field;

typedef enum calo_deinterlace_method {
    CALO_DEINTERLACE_EDGE,   /* interpolates along edges */
    CALO_DEINTERLACE_LINEAR, /* the mean of the rows above and below */
    CALO_DEINTERLACE_DOUBLE, /* repeats each row */
} calo_deinterlace_method;

typedef struct calo_deinterlace_params {
    calo_video_field field;         /* the one to keep */
    calo_deinterlace_method method; /* how the other's rows are replaced */
    double sensitivity;             /* more takes fainter combs for motion, and keeps less detail */
    bool everywhere;                /* replace them in still areas too */
} calo_deinterlace_params;

CALO_API calo_deinterlace_params calo_deinterlace_defaults(void);

CALO_API calo_status calo_deinterlace(calo_context *ctx, const calo_image *image,
                                      const calo_deinterlace_params *params, calo_result *result);

CALO_API const calo_op calo_deinterlace_op;

#endif
