/* What the tone-mapping operators share. Luminance is handled in stops, its logarithm to base 2.
 *
 *   scene.c   measures the scene, and makes a plane of its stops at the working size
 *   (each)    a local operator compresses that plane; a global one is only a curve
 *   tone.c    picks the operator, and sets the exposure
 *   render.c  carries the result to full size, through the curve, and back to colour */
#ifndef CALO_OPS_HDR_TONE_H
#define CALO_OPS_HDR_TONE_H

#include <calotype/tonemap.h>

#include "math/histogram.h"

calo_status calo_map_tones(calo_context *ctx, const calo_image *image,
                           const calo_tonemap_params *params, calo_result *result)
    CALO_PER_ISA(calo_map_tones);

#define CALO_MIDDLE_GREY 0.18f

typedef struct calo_lighting {
    const calo_image *image;
    calo_luminance weights;
    /* Luminance is capped at `ceiling` and has `floor` added, so that no stray sample, black or
     * infinite, stretches the range. */
    float floor, ceiling;
    calo_histogram histogram; /* of the pixels that are neither black nor transparent */
    int factor;               /* from the working size to the picture's */
    calo_plane stops;         /* at the working size; only local operators get it */
    calo_plane lit;           /* how much of each of its pixels counts in histograms */
} calo_lighting;

calo_status calo_measure_lighting(calo_context *ctx, const calo_image *image,
                                  calo_lighting *lighting) CALO_PER_ISA(calo_measure_lighting);

/* Fills `stops` and `lit`, which have the working size. */
calo_status calo_shrink_lighting(calo_context *ctx, const calo_lighting *lighting)
    CALO_PER_ISA(calo_shrink_lighting);

/* Drops the negative samples of a linear block, and gives its luminance, floored and capped. */
calo_plane calo_bounded_luminance(calo_tile *tile, const calo_lighting *lighting, calo_block *block)
    CALO_PER_ISA(calo_bounded_luminance);

/* The params of the same names, with `grey` in stops. NaN until given or estimated. */
typedef struct calo_look {
    float grey, white, black, compression;
} calo_look;

static inline void calo_estimate(float *unknown, float estimate)
{
    if (__builtin_isnan(*unknown))
        *unknown = estimate;
}

/* A global operator fills in the look, and gives the display luminance of x times middle grey. */

void calo_reinhard_estimate(const calo_histogram *stops, calo_look *look);
float calo_reinhard_curve(const calo_look *look, float x);

/* For dodging and burning, which has applied Reinhard's curve itself. */
float calo_dodged_curve(const calo_look *look, float x);

void calo_drago_estimate(const calo_histogram *stops, calo_look *look);
float calo_drago_curve(const calo_look *look, float x);

void calo_filmic_estimate(const calo_histogram *stops, calo_look *look);
float calo_filmic_curve(const calo_look *look, float x);

/* A local operator fills in the look's compression, and `adapted`: stops that rise by that much
 * when the whole scene is twice as bright. These two then expose and show them. */

void calo_print_estimate(const calo_histogram *adapted, calo_look *look);
float calo_print_curve(const calo_look *look, float x);

/* A camera's curve works on each colour, and so adds saturation that the print's would lack. */
#define CALO_PRINT_SATURATION 1.12f

/* The compression that brings a lighting with this histogram within reach of the print. */
float calo_print_compression(const calo_histogram *stops);

typedef calo_status calo_local_operator(calo_context *ctx, const calo_lighting *lighting,
                                        calo_look *look, calo_plane adapted);

calo_local_operator calo_adapt_laplacian CALO_PER_ISA(calo_adapt_laplacian);
calo_local_operator calo_adapt_reinhard CALO_PER_ISA(calo_adapt_reinhard);
calo_local_operator calo_adapt_durand CALO_PER_ISA(calo_adapt_durand);
calo_local_operator calo_adapt_fattal CALO_PER_ISA(calo_adapt_fattal);
calo_local_operator calo_adapt_mantiuk CALO_PER_ISA(calo_adapt_mantiuk);

/* Multiplies the texture in a plane of stops by `gain`, in place. */
calo_status calo_scale_detail(calo_context *ctx, calo_plane stops, float gain)
    CALO_PER_ISA(calo_scale_detail);

/* Everything that decides the picture. */
typedef struct calo_toning {
    const calo_lighting *lighting;
    const calo_tonemap_params *params;
    calo_look look;
    calo_plane adapted; /* `data` is NULL for a global operator */
    float texture;      /* the gain on texture too fine for the working size */
    float saturation;
    float (*curve)(const calo_look *look, float x);
} calo_toning;

calo_status calo_render_tones(calo_context *ctx, const calo_toning *toning, calo_image **picture)
    CALO_PER_ISA(calo_render_tones);

#endif
