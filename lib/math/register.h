/* Registration: how the camera moved between two frames of one scene.
 *
 * The frames may differ in exposure, response, noise and focus, and things in them may move. The
 * search reaches about a tenth of the longer side and several degrees. */
#ifndef CALO_MATH_REGISTER_H
#define CALO_MATH_REGISTER_H

#include "math/homography.h"
#include "math/shrink.h"

/* Each has two parameters more than the one before. */
typedef enum calo_motion {
    CALO_STILL,
    CALO_SHIFT,
    CALO_SIMILARITY,
    CALO_AFFINE,
    CALO_PERSPECTIVE,
} calo_motion;

/* What registration needs of one frame, made once however many pairs the frame is in. It takes a
 * few megabytes at most, and borrows the picture. */
typedef struct calo_survey calo_survey;

/* The caller ends with calo_release, or CALO_SCOPED. */
calo_status calo_survey_new(calo_context *ctx, const calo_image *image, calo_survey **survey)
    CALO_PER_ISA(calo_survey_new);

typedef enum calo_kinship {
    CALO_NO_EVIDENCE, /* too little detail is in both frames: black, blown, flat or tiny */
    CALO_SAME_SCENE,
    CALO_OTHER_SCENE,
} calo_kinship;

typedef struct calo_registration {
    calo_homography map; /* from the first frame into the second; exactly the identity if still */
    calo_motion motion;  /* the simplest that the frames support; still unless the scene is one */
    calo_kinship kinship;
    double likeness; /* how the frames' detail correlates: near 0 by chance, and 1 at most */
} calo_registration;

/* The frames are of one size. `most` bounds the motion. */
calo_status calo_register(calo_context *ctx, const calo_survey *from, const calo_survey *to,
                          calo_motion most, calo_registration *found) CALO_PER_ISA(calo_register);

/* The first steps alone: the same kinship and likeness, and a map good to a few thousandths of the
 * width. */
calo_status calo_register_roughly(calo_context *ctx, const calo_survey *from, const calo_survey *to,
                                  calo_registration *found) CALO_PER_ISA(calo_register_roughly);

/* The exact whole-pixel shift that a map of frames of this size all but is, else the map. */
calo_homography calo_settle(const calo_homography *map, int width, int height);

#endif
