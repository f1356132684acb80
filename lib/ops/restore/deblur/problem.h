/* One tile's deconvolution. It is solved on a block around the tile, which is taken to repeat, so
 * that the blur is a product of spectra. */
#ifndef CALO_OPS_DEBLUR_PROBLEM_H
#define CALO_OPS_DEBLUR_PROBLEM_H

#include "core/simd.h"
#include "math/convolve.h"
#include "ops/restore/deblur/deconvolve.h"

/* The noise where there is this much light. */
VF_INLINE vf calo_grain_at(const calo_grain *grain, vf light)
{
    const vf stops = vf_log2(vf_at_least(light * (1 / grain->darkest), 1));
    return vf_interpolate(grain->by_light, CALO_GRAIN_STEPS,
                          vf_clamp(stops * (1.f / CALO_GRAIN_STOPS), 0, 1));
}

/* The squared gain of a difference between neighbours, at a frequency in cycles a pixel. */
static inline float calo_difference_power(float frequency)
{
    return 2 - 2 * cosf(2 * (float)M_PI * frequency);
}

/* What all blocks share. The planes are real factors, laid out as calo_spectrum_parts. */
typedef struct calo_optics {
    const calo_fft_plan *fft;
    calo_spectrum blur;
    calo_plane power;     /* the blur's squared magnitude */
    calo_plane roughness; /* the gradient's */
} calo_optics;

/* In a plane of `least`: a sample that is what it seems, and one of which nothing is known. */
#define CALO_KNOWN CALO_HUGE
#define CALO_MISSING (-CALO_HUGE)

typedef struct calo_problem {
    calo_tile *tile;
    const calo_deblur_plan *plan;
    const calo_optics *optics;
    calo_block seen;     /* the blurred light, with guesses where it is hidden */
    calo_plane least[3]; /* for each colour: the least that a hidden sample can be */
    calo_plane noise;    /* the standard deviation of `seen` around each pixel */
    calo_spectrum work;  /* any function may spoil it */
} calo_problem;

/* Loads a block, and guesses what is hidden. */
void calo_problem_pose(calo_problem *problem, calo_rect area) CALO_PER_ISA(calo_problem_pose);

/* A plane of the block's size, with CALO_MAX_LANES more on every side for calo_wrap_margins. */
calo_plane calo_problem_plane(const calo_problem *problem) CALO_PER_ISA(calo_problem_plane);
void calo_wrap_margins(calo_plane plane, int margin) CALO_PER_ISA(calo_wrap_margins);

/* Blurs a plane of the block's size. `from` and `to` may be the same. */
void calo_problem_blur(const calo_problem *problem, calo_plane from, calo_sense sense,
                       calo_plane to) CALO_PER_ISA(calo_problem_blur);

/* What an opponent channel of `seen` says about each frequency of the sharp light, which is about
 * sum / weight. Both are laid out as calo_spectrum_parts. */
typedef struct calo_evidence {
    calo_plane sum, weight;
} calo_evidence;

calo_evidence calo_problem_evidence(const calo_problem *problem, int channel)
    CALO_PER_ISA(calo_problem_evidence);

/* The noise, over the typical gradient of an opponent channel in a sharp photograph. */
float calo_noise_to_contrast(const calo_problem *problem, int channel)
    CALO_PER_ISA(calo_noise_to_contrast);

/* The methods. Each replaces a channel of `seen` with the sharp light, and is called for the
 * channels in order. All but Richardson-Lucy get opponent channels. */
typedef void calo_deblur_solver(const calo_problem *problem, int channel);

calo_deblur_solver calo_deblur_dct CALO_PER_ISA(calo_deblur_dct);
calo_deblur_solver calo_deblur_wiener CALO_PER_ISA(calo_deblur_wiener);
calo_deblur_solver calo_deblur_lucy CALO_PER_ISA(calo_deblur_lucy);
calo_deblur_solver calo_deblur_sparse CALO_PER_ISA(calo_deblur_sparse);

#endif
