/* What the ways of turning colour into grey share. Each is a function of a pixel's colour alone, so
 * none makes halos: it is fitted to a sample of the pixels, then applied to them all. */
#ifndef CALO_OPS_TONE_GREY_H
#define CALO_OPS_TONE_GREY_H

#include <calotype/tone.h>

#include "core/block.h"

/* The terms in which a method sees colours, or gives greys. No colour is brighter than white. */
typedef enum calo_grey_terms {
    CALO_GREY_IN_LIGHT,   /* linear RGB; luminance */
    CALO_GREY_IN_DISPLAY, /* under the picture's curve, or sRGB's if the picture is linear */
    CALO_GREY_IN_LAB,     /* L*, a* and b*; L* */
} calo_grey_terms;

enum {
    CALO_GREY_PAIRS = 16384,
    CALO_GREY_MAX_WEIGHTS = 10,
    CALO_GREY_MAX_FLATS = 16,
};

/* Pairs of pixels: each plane has the first of each pair in row 0, and its partner in row 1. */
typedef struct calo_grey_sample {
    calo_plane colour[3];
} calo_grey_sample;

typedef struct calo_grey_map {
    float *table; /* for a method that its weights do not describe; released with the map */
    float weights[CALO_GREY_MAX_WEIGHTS];
    const calo_color2gray_params *params;
    /* How the picture's colours are measured. */
    calo_luminance luminance;
    calo_curve display;
    calo_matrix to_lab;
    float white;
} calo_grey_map;

/* From a pixel to its partner. A step beyond the picture's edge is reflected. */
typedef struct calo_grey_step {
    int x, y;
} calo_grey_step;

typedef struct calo_grey_method {
    calo_grey_terms takes, gives;
    int weight_count;
    /* A step that is drawn with `seed`. NULL: the partner may be any pixel. */
    calo_grey_step (*partner)(int width, int height, uint64_t seed);
    /* NULL where there is nothing to fit. */
    calo_status (*fit)(calo_context *ctx, const calo_grey_sample *sample, calo_grey_map *map);
    /* Leaves the grey in the block's first plane. */
    void (*apply)(const calo_grey_map *map, const calo_block *block);
} calo_grey_method;

calo_grey_method calo_grey_hue(void) CALO_PER_ISA(calo_grey_hue);
calo_grey_method calo_grey_luma(void) CALO_PER_ISA(calo_grey_luma);
calo_grey_method calo_grey_luminance(void) CALO_PER_ISA(calo_grey_luminance);
calo_grey_method calo_grey_lightness(void) CALO_PER_ISA(calo_grey_lightness);
calo_grey_method calo_grey_gooch(void) CALO_PER_ISA(calo_grey_gooch);
calo_grey_method calo_grey_grundland(void) CALO_PER_ISA(calo_grey_grundland);
calo_grey_method calo_grey_lu(void) CALO_PER_ISA(calo_grey_lu);

/* A `partner` that is equally likely to be any pixel. */
calo_grey_step calo_grey_anywhere(int width, int height, uint64_t seed)
    CALO_PER_ISA(calo_grey_anywhere);

/* A step whose two parts are normal, with standard deviation `sigma`. */
calo_grey_step calo_grey_nearby(float sigma, uint64_t seed) CALO_PER_ISA(calo_grey_nearby);

/* A picture's flat colours, with its paper and ink. */
typedef struct calo_grey_palette {
    float flatness; /* the share of what is not grey that they make up */
    int count;
    bool on_paper; /* the first colour fills most of the picture */
    float colour[CALO_GREY_MAX_FLATS][3];
    float say[CALO_GREY_MAX_FLATS]; /* 1, or less for a mere trace */
    float colours;                  /* the sum of those */
} calo_grey_palette;

/* The sample and the palette are in CIELAB. */
calo_status calo_grey_find_palette(calo_context *ctx, const calo_grey_sample *sample,
                                   calo_grey_palette *palette) CALO_PER_ISA(calo_grey_find_palette);

#ifdef CALO_ISA_SUFFIX
#include "core/simd.h"

/* How far apart the colours of a vector of pairs are, from pair `i` on. */
VF_INLINE vf calo_grey_distance(const calo_plane colour[3], int i)
{
    vf squared = {0};
    for (int c = 0; c < 3; c++) {
        vf difference = vf_at(colour[c], i, 0) - vf_at(colour[c], i, 1);
        squared += difference * difference;
    }
    return vf_sqrt(squared);
}
#endif

calo_status calo_make_grey(calo_context *ctx, const calo_image *image,
                           const calo_color2gray_params *params, calo_result *result)
    CALO_PER_ISA(calo_make_grey);

#endif
