/* Between the three files of registration: matching patches, fitting a motion, and the steps. */
#ifndef CALO_MATH_REGISTER_PARTS_H
#define CALO_MATH_REGISTER_PARTS_H

#include "math/register.h"

/* Flatter than luminance, so that detail in any colour counts. */
#define CALO_REGISTER_GREY ((calo_luminance){{0.3f, 0.5f, 0.2f}})

/* A frame at one scale. Patches are compared in tones, log2(grey + floor), in which a change of
 * exposure is nearly an offset. */
typedef struct calo_level_view {
    calo_image image;
    float floor;
    float white; /* 1, or what stands for it in radiance */
} calo_level_view;

/* Two frames at one scale, and the map between them as far as it is known. */
typedef struct calo_level_pair {
    calo_level_view from, to;
    calo_homography map;
} calo_level_pair;

/* Where a patch was found. A patch on a straight edge is certain of one axis only. */
typedef struct calo_match {
    calo_point from, to;
    calo_point axis;    /* the unit direction that is known best; the other is at right angles */
    double variance[2]; /* of `to` along each, in square pixels; infinite if nothing is known */
    double scale;       /* the size of the level's pixels, in those of the coordinates */
} calo_match;

/* The most detailed square of `side` in an area, judged by what both frames show there. */
calo_point calo_choose_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect area, int side)
    CALO_PER_ISA(calo_choose_patch);

/* The whole-pixel offset from the map's prediction at which a patch correlates best. */
calo_point calo_search_for_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect patch)
    CALO_PER_ISA(calo_search_for_patch);

/* Finds a patch to a fraction of a pixel, within a few pixels of `offset` from the prediction. */
bool calo_match_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect patch,
                      calo_point offset, calo_match *match) CALO_PER_ISA(calo_match_patch);

typedef struct calo_likeness {
    double correlation; /* of the slopes */
    double contrast;    /* the fainter frame's typical slope, as a share of white; 0 for noise */
    bool corner;        /* the shared detail is more than a straight edge */
} calo_likeness;

/* Compares a patch with what lies at the prediction. */
calo_likeness calo_liken_patch(calo_tile *tile, const calo_level_pair *pair, calo_rect patch)
    CALO_PER_ISA(calo_liken_patch);

/* Matches between frames of one size, in their full-size pixels, from the finest level down. */
typedef struct calo_motion_evidence {
    const calo_match *matches;
    int count;
    int width, height;
} calo_motion_evidence;

/* Improves the map and the motion in `found`, or leaves them if too few matches agree. */
calo_status calo_fit_motion(calo_context *ctx, calo_motion_evidence evidence, calo_motion most,
                            calo_registration *found);

#endif
