/* Richardson, "Bayesian-based iterative method of image restoration" (1972), and Lucy, "An
 * iterative technique for the rectification of observed distributions" (1974).
 *
 * A hidden sample agrees with any estimate that it does not rule out, so no ringing creeps in from
 * borders or highlights however long it runs. */
#include "core/simd.h"
#include "ops/restore/deblur/problem.h"

/* Noise grows with each step, so the noisier the picture, the fewer it can take. */
static int default_iterations(float sigma)
{
    return calo_clampi((int)(.2 / sigma), 5, 100);
}

void calo_deblur_lucy(const calo_problem *problem, int channel)
{
    const calo_deblur_plan *plan = problem->plan;
    const calo_plane seen = problem->seen.colour[channel], least = problem->least[channel];
    const calo_plane sharp = calo_problem_plane(problem), ratio = calo_problem_plane(problem);
    const float faintest = plan->grain.darkest / 256; /* zero could never grow */
    CALO_EACH_VECTOR (x, y, sharp)
        vf_put(sharp, x, y, vf_at_least(vf_at(seen, x, y), faintest));

    const int count = plan->iterations ? plan->iterations : default_iterations(plan->grain.sigma);
    for (int i = 0; i < count; i++) {
        calo_problem_blur(problem, sharp, CALO_CONVOLVE, ratio);
        CALO_EACH_VECTOR (x, y, ratio) {
            const vf expected = vf_at_least(vf_at(ratio, x, y), faintest),
                     bound = vf_at(least, x, y);
            const vf light = vf_select(bound < CALO_KNOWN, vf_max(expected, bound),
                                       vf_at_least(vf_at(seen, x, y), faintest));
            vf_put(ratio, x, y, light / expected);
        }
        calo_problem_blur(problem, ratio, CALO_CORRELATE, ratio);
        CALO_EACH_VECTOR (x, y, sharp)
            vf_put(sharp, x, y, vf_at(sharp, x, y) * vf_at_least(vf_at(ratio, x, y), 0));
    }
    calo_plane_copy(sharp, seen);
}
