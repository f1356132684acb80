/* A bracket, understood: how each frame's values relate to the scene's light, and where it shows
 * something other than the reference does. Both merge and fuse work from this.
 *
 *   previews.c   small copies of the frames, in register, from which all is estimated
 *   levels.c     the stored values at which the camera reaches black and white
 *   matches.c    the values that one light gives in neighbouring exposures
 *   calibrate.c  from those, the response (debevec.c, robertson.c) and the exposures
 *   ghosts.c     where each frame is to be trusted
 *   highlights.c a stand-in for highlights that only ghosts would show
 *   radiance.c   the merge itself */
#ifndef CALO_OPS_HDR_BRACKET_H
#define CALO_OPS_HDR_BRACKET_H

#include <calotype/merge.h>

#include "core/block.h"
#include "ops/hdr/bracket/response.h"
#include "ops/hdr/stack.h"

typedef struct calo_exposure {
    const calo_image *image;
    const calo_homography *map; /* from the reference into the frame */
    int input;                  /* its place among the inputs */
    float time;                 /* the light that it gathered, relative to the reference */
    float stated_gap;           /* stops to the next frame, by the metadata; NaN if unknown */
    bool linked;                /* it shares enough with the next frame to measure that gap */
    calo_plane preview[3];      /* stored values */
    calo_plane cover;           /* the share of each preview pixel that the frame shows */
    /* At the preview's size: 1 away from ghosts, 0 in their margins and -1 on them. It has no
     * `data` if there are none. */
    calo_plane trust;
} calo_exposure;

/* A block, for CALO_SCOPED. It borrows its stack. */
typedef struct calo_bracket {
    int count, reference, colours;
    calo_exposure frame[CALO_MAX_NUMBERS]; /* from dark to bright */
    int factor;                            /* from the previews' size to the frames' */
    calo_response response;
    calo_curve curve[3];      /* the response, ready for whole planes */
    calo_plane highlights[3]; /* radiance at the previews' size; no `data` if none was lost */
} calo_bracket;

/* Finds all of the above. The params' `reference` and `align` are not read. */
calo_status calo_bracket_new(calo_context *ctx, const calo_stack *stack,
                             const calo_merge_params *params, calo_bracket **bracket);

calo_status calo_bracket_preview(calo_context *ctx, calo_bracket *bracket)
    CALO_PER_ISA(calo_bracket_preview);

calo_levels calo_bracket_levels(const calo_bracket *bracket);

/* Whether one of the frame's colours is clipped all but everywhere. The levels must be set. */
bool calo_is_blown(const calo_bracket *bracket, const calo_exposure *frame);

/* Sets the response and each frame's time. */
calo_status calo_bracket_calibrate(calo_context *ctx, calo_bracket *bracket,
                                   const calo_merge_params *params);

calo_status calo_bracket_find_ghosts(calo_context *ctx, calo_bracket *bracket)
    CALO_PER_ISA(calo_bracket_find_ghosts);

/* `light` is the radiance that the reference and the darker frames show, up to `ceiling`. */
calo_status calo_bracket_fill_highlights(calo_context *ctx, calo_bracket *bracket,
                                         const calo_plane *light, calo_plane ceiling)
    CALO_PER_ISA(calo_bracket_fill_highlights);

/* Adds the extra "ghost-map": a grey picture of the share of the other frames that is left out. */
calo_status calo_bracket_ghost_map(calo_context *ctx, const calo_bracket *bracket,
                                   calo_result *result) CALO_PER_ISA(calo_bracket_ghost_map);

/* Whether any part of an area of the frame is distrusted. */
bool calo_has_ghosts(const calo_bracket *bracket, const calo_exposure *frame, calo_rect area)
    CALO_PER_ISA(calo_has_ghosts);

/* An area of a frame in the reference's geometry, as stored values. Its alpha, if it has any, also
 * says what the frame does not cover. */
calo_block calo_frame_load(calo_tile *tile, const calo_image *image, const calo_homography *map,
                           calo_rect area) CALO_PER_ISA(calo_frame_load);

/* The radiance of an area. Its alpha is that of the most opaque frame. */
calo_block calo_radiance_of(calo_tile *tile, const calo_bracket *bracket, calo_rect area)
    CALO_PER_ISA(calo_radiance_of);

/* The result has the channels and metadata of `reference`, which is that frame as it was given. */
calo_status calo_bracket_merge(calo_context *ctx, const calo_bracket *bracket,
                               const calo_image *reference, calo_image **radiance)
    CALO_PER_ISA(calo_bracket_merge);

/* Values fade out of use between these shares of white: a camera's shoulder is its least reliable
 * part, and a hard switch between frames would draw a contour. */
#define CALO_FADE_START 0.85f
#define CALO_FADE_END 0.98f

/* The light that fills a frame, and that from which a preview counts as clipped. */
static inline float calo_bracket_full(const calo_bracket *bracket)
{
    return calo_curve_decode(bracket->curve, bracket->response.levels.white);
}

static inline float calo_bracket_ceiling(const calo_bracket *bracket)
{
    return calo_curve_decode(bracket->curve,
                             (CALO_FADE_END - 0.02f) * bracket->response.levels.white);
}

/* The stored value, above black, under which a frame is mostly rounding and JPEG's colour noise.
 * Set by eye on pairs from a real bracket. */
static inline float calo_faint_value(const calo_exposure *frame)
{
    return frame->image->type == CALO_U8 ? 20.f / 255 : 0;
}

static inline float calo_faint_radiance(const calo_bracket *bracket, const calo_exposure *frame)
{
    return calo_response_at(&bracket->response, calo_faint_value(frame)) / frame->time;
}

/* Whether some light is too faint for this frame, and yet clips the next brighter one. */
static inline bool calo_leaves_gap(const calo_bracket *bracket, const calo_exposure *frame)
{
    const float fading = CALO_FADE_START * bracket->response.levels.white;
    return calo_faint_radiance(bracket, frame) >
           calo_curve_decode(bracket->curve, fading) / frame[1].time;
}

extern const calo_choice calo_switch_choices[];

/* Two rows of a parameter table, for a struct with `deghost` and `ghost_map`. */
/* clang-format off */
#define CALO_DEGHOST_PARAMS(type)                                                     \
    {"deghost", CALO_PARAM_CHOICE, offsetof(type, deghost), "auto", .unit = "WHEN",   \
     .choices = calo_switch_choices, .help = "show what moved as the reference saw it"}, \
    {"ghost-map", CALO_PARAM_OUTPUT, offsetof(type, ghost_map), .unit = "FILE",       \
     .help = "save a picture that is brighter where more frames were left out"}
/* clang-format on */

#endif
