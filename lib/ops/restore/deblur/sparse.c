/* Priors on the gradient, by half-quadratic splitting: the fit is tied ever more tightly to
 * gradients that are shrunk ever less.
 *
 * Total variation is from Wang, Yang, Yin and Zhang, "A new alternating minimization algorithm for
 * total variation image reconstruction" (2008). The power 2/3 is from Krishnan and Fergus, "Fast
 * image deconvolution using hyper-Laplacian priors" (2009). Both work on opponent channels here,
 * and their weights follow the noise. */
#include "ops/restore/deblur/problem.h"

enum {
    DEFAULT_STEPS = 8
};

/* Tuned, in units of a channel's typical gradient. A gradient costs weight * size^power. */
static const float luma_weight = 0.9f, chroma_weight = 0.33f;
static const float first_small = 5, last_small = 0.07f;

void calo_deblur_sparse(const calo_problem *problem, int channel)
{
    const calo_deblur_plan *plan = problem->plan;
    const float power = plan->method == CALO_DEBLUR_TV ? 1 : 2.f / 3;
    const float weight = channel == 0 ? luma_weight : chroma_weight;
    const int steps = plan->iterations ? plan->iterations : DEFAULT_STEPS;
    const calo_evidence evidence = calo_problem_evidence(problem, channel);
    const calo_plane sharp = problem->seen.colour[channel], estimate = calo_problem_plane(problem);
    for (int i = 0; i < steps; i++) {
        const float done = (float)i / (float)calo_maxi(steps - 1, 1);
        const float small = first_small * powf(last_small / first_small, done);
        const calo_pull pull = {weight / powf(small, 2 - power), small};
        calo_plane_copy(sharp, estimate);
        calo_fit(problem, channel, &evidence, pull, estimate, sharp);
    }
}
