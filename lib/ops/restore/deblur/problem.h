/* One tile's deconvolution, for files in `simd_sources`. It is solved on a block around the tile,
 * whose sides are whole numbers of vectors. */
#ifndef CALO_OPS_DEBLUR_PROBLEM_H
#define CALO_OPS_DEBLUR_PROBLEM_H

#include "core/simd.h"
#include "math/network.h"
#include "ops/restore/deblur/deconvolve.h"
#include "ops/restore/deblur/optics.h"

/* The noise where there is this much light. */
VF_INLINE vf calo_grain_at(const calo_grain *grain, vf light)
{
    const vf stops = vf_log2(vf_at_least(light * (1 / grain->darkest), 1));
    return vf_interpolate(grain->by_light, CALO_GRAIN_STEPS,
                          vf_clamp(stops * (1.f / CALO_GRAIN_STOPS), 0, 1));
}

/* Light from here up may have been clipped, since noise and compression lower some that was. */
static inline float calo_near_white(const calo_image *image)
{
    const float stored = 252.5f / 255;
    return image->kind == CALO_DISPLAY ? calo_curve_decode(&image->space.curve, stored) : CALO_HUGE;
}

/* Floats that lie well above white were not clipped. */
VF_INLINE vi calo_is_clipped(vf light, float near_white)
{
    return vf_abs(light - 1) <= 1 - near_white;
}

/* Whether samples of a block from calo_load_light say anything about the scene. */
VF_INLINE vi calo_is_shown(const calo_block *block, int colour, int x, int y)
{
    const vi finite = vf_abs(vf_at(block->colour[colour], x, y)) < CALO_HUGE;
    return block->alpha.data ? finite & (vf_at(block->alpha, x, y) > 0) : finite;
}

/* In a plane of `least`: a sample that is what it seems, and one of which nothing is known. */
#define CALO_KNOWN CALO_HUGE
#define CALO_MISSING (-CALO_HUGE)

typedef struct calo_problem {
    calo_tile *tile;
    const calo_deblur_plan *plan;
    const calo_optics *optics;
    const calo_network *network; /* for the method that has one */
    calo_rect wanted;            /* of the picture */
    calo_block seen;             /* the blurred light, with guesses where it is hidden */
    calo_plane least[3];         /* for each colour: the least that a hidden sample can be */
    calo_plane noise;            /* the standard deviation of the samples that bear on each pixel */
    calo_spectrum work;          /* any function may spoil it */
} calo_problem;

/* An area as linear light, in which NaN has become CALO_HUGE, as infinity does. */
calo_block calo_load_light(calo_tile *tile, const calo_image *image, calo_rect area)
    CALO_PER_ISA(calo_load_light);

/* Tools for the methods. */

/* A plane of the block's size, with CALO_MAX_LANES more on every side for calo_wrap_margins. */
calo_plane calo_problem_plane(const calo_problem *problem) CALO_PER_ISA(calo_problem_plane);
void calo_wrap_margins(calo_plane plane, int margin) CALO_PER_ISA(calo_wrap_margins);

/* Filters a plane of the block's size. `from` and `to` may be the same. */
void calo_problem_filter(const calo_problem *problem, calo_plane from, calo_spectrum factors,
                         calo_sense sense, calo_plane to) CALO_PER_ISA(calo_problem_filter);

/* The noise, over the typical gradient of an opponent channel in a sharp photograph. */
float calo_noise_to_contrast(const calo_problem *problem, int channel)
    CALO_PER_ISA(calo_noise_to_contrast);

/* What an opponent channel of `seen` says about each frequency of the sharp light, which is about
 * sum / weight. Both are laid out as calo_spectrum_parts. */
typedef struct calo_evidence {
    calo_plane sum, weight;
} calo_evidence;

calo_evidence calo_problem_evidence(const calo_problem *problem, int channel)
    CALO_PER_ISA(calo_problem_evidence);

/* Draws a fit towards an estimate's gradients, less those that are small. Both are measured in the
 * channel's typical gradient. */
typedef struct calo_pull {
    float strength, small;
} calo_pull;

/* The light that best agrees with the evidence and the pull. `estimate` is a problem's plane. */
void calo_fit(const calo_problem *problem, int channel, const calo_evidence *evidence,
              calo_pull pull, calo_plane estimate, calo_plane fitted) CALO_PER_ISA(calo_fit);

/* Fits and denoises an opponent channel of `seen` in turn, luma first. */
void calo_alternate(const calo_problem *problem, int channel, const calo_evidence *evidence)
    CALO_PER_ISA(calo_alternate);

/* Richardson-Lucy on one colour of `seen`. If `hurried`, n steps go about as far as n * n / 8. */
void calo_run_lucy(const calo_problem *problem, int colour, int steps, bool hurried,
                   calo_plane sharp) CALO_PER_ISA(calo_run_lucy);

/* The steps, in order. */

/* Loads a block, and marks what is hidden. */
void calo_problem_pose(calo_problem *problem, calo_rect area) CALO_PER_ISA(calo_problem_pose);

/* Fills in the hidden samples, and the noise. */
void calo_guess_hidden(const calo_problem *problem) CALO_PER_ISA(calo_guess_hidden);
void calo_map_noise(const calo_problem *problem) CALO_PER_ISA(calo_map_noise);

/* Restores what is far brighter than white, and hides it from the problem. The block's alpha says
 * where it belongs in the result. It has no colours if there is nothing so bright. */
calo_block calo_set_lights_aside(const calo_problem *problem) CALO_PER_ISA(calo_set_lights_aside);

/* Each method replaces a channel of `seen` with the sharp light, and is called for the channels in
 * order. All but Richardson-Lucy get opponent channels. */
typedef void calo_deblur_solver(const calo_problem *problem, int channel);

calo_deblur_solver calo_deblur_dct CALO_PER_ISA(calo_deblur_dct);
calo_deblur_solver calo_deblur_wiener CALO_PER_ISA(calo_deblur_wiener);
calo_deblur_solver calo_deblur_lucy CALO_PER_ISA(calo_deblur_lucy);
calo_deblur_solver calo_deblur_sparse CALO_PER_ISA(calo_deblur_sparse);

/* This one takes all the opponent channels at once. */
void calo_deblur_learned(const calo_problem *problem) CALO_PER_ISA(calo_deblur_learned);

void calo_put_lights_back(const calo_block *lights, const calo_block *sharp)
    CALO_PER_ISA(calo_put_lights_back);

#endif
