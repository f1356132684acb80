/* What merge, fuse and align share: frames of one scene, ordered and in register. */
#ifndef CALO_OPS_HDR_STACK_H
#define CALO_OPS_HDR_STACK_H

#include <calotype/align.h>

#include "core/operation.h"
#include "math/homography.h"

enum {
    CALO_MAX_FRAMES = 1000
};

/* Declare it as `CALO_SCOPED calo_stack stack = {0}`. Frames keep their places in the input. */
typedef struct calo_stack {
    struct calo_stack_storage *storage;
    calo_homography *maps; /* for each frame, from the reference into it: see calo_block_warp */
    calo_frames frames;    /* those with painted margins have gained alpha: see padding.h */
    int reference;
    int order[CALO_MAX_FRAMES]; /* the frames from dark to bright */
} calo_stack;

/* `reference` counts from 1, and 0 asks for the middle exposure. Refuses frames of different sizes
 * and, unless `align` is off, of different scenes. It is the first fifth of an operation's
 * progress. */
calo_status calo_stack_prepare(calo_context *ctx, calo_frames frames, int reference,
                               calo_alignment align, calo_stack *stack);

extern const calo_choice calo_alignment_choices[];

/* Two rows of a parameter table, for a struct with `int reference` and `calo_alignment align`. */
#define CALO_STACK_PARAMS(type) CALO_REFERENCE_PARAM(type), CALO_ALIGN_PARAM(type)

#define CALO_REFERENCE_PARAM(type)                                                              \
    {                                                                                           \
        "reference", CALO_PARAM_INTEGER, offsetof(type, reference), "0", 0, CALO_MAX_FRAMES,    \
            .unit = "N",                                                                        \
            .help =                                                                             \
                "the frame that the others are made to match, from 1; 0 is the middle exposure" \
    }

#define CALO_ALIGN_PARAM(type)                                               \
    {                                                                        \
        "align", CALO_PARAM_CHOICE, offsetof(type, align), "auto",           \
            .choices = calo_alignment_choices, .unit = "MODEL",              \
            .help = "the most that the camera may have moved between frames" \
    }

#endif
