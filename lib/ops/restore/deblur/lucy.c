/* Richardson, "Bayesian-based iterative method of image restoration" (1972), and Lucy, "An
 * iterative technique for the rectification of observed distributions" (1974).
 *
 * A hidden sample agrees with any estimate that it does not rule out, so no ringing creeps in from
 * borders or highlights however long it runs. The hurried form looks ahead along its last step, as
 * in Biggs and Andrews, "Acceleration of iterative image restoration algorithms" (1997). */
#include "ops/restore/deblur/problem.h"

/* Noise grows with each step, so the noisier the picture, the fewer it can take. */
static int default_iterations(float sigma)
{
    const float step_budget = 0.2f; /* 20 steps at a noise of 1% */
    return calo_clampi((int)(step_budget / sigma), 5, 100);
}

/* What to multiply `sharp` by. */
static void find_correction(const calo_problem *problem, int colour, float faintest,
                            calo_plane sharp, calo_plane correction)
{
    const calo_plane seen = problem->seen.colour[colour], least = problem->least[colour];
    calo_problem_filter(problem, sharp, problem->optics->blur, CALO_CONVOLVE, correction);
    CALO_EACH_VECTOR (x, y, correction) {
        const vf expected = vf_at_least(vf_at(correction, x, y), faintest);
        const vf bound = vf_at(least, x, y);
        const vf light = vf_select(bound < CALO_KNOWN, vf_max(expected, bound),
                                   vf_at_least(vf_at(seen, x, y), faintest));
        vf_put(correction, x, y, light / expected);
    }
    calo_problem_filter(problem, correction, problem->optics->blur, CALO_CORRELATE, correction);
}

void calo_run_lucy(const calo_problem *problem, int colour, int steps, bool hurried,
                   calo_plane sharp)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane ahead = calo_problem_plane(problem), correction = calo_problem_plane(problem);
    const float faintest = problem->plan->grain.darkest / 1024; /* zero could never grow */
    CALO_EACH_VECTOR (x, y, sharp)
        vf_put(sharp, x, y, vf_at_least(vf_at(problem->seen.colour[colour], x, y), faintest));
    calo_plane_copy(sharp, ahead);
    for (int i = 0; i < steps; i++) {
        const float momentum = hurried ? (float)i / (float)(i + 3) : 0;
        find_correction(problem, colour, faintest, ahead, correction);
        CALO_EACH_VECTOR (x, y, sharp) {
            const vf light = vf_at(ahead, x, y) * vf_at_least(vf_at(correction, x, y), 0);
            vf_put(ahead, x, y, vf_max(light + momentum * (light - vf_at(sharp, x, y)), light / 2));
            vf_put(sharp, x, y, light);
        }
    }
    calo_tile_rewind(problem->tile, mark);
}

void calo_deblur_lucy(const calo_problem *problem, int channel)
{
    const calo_deblur_plan *plan = problem->plan;
    const calo_plane sharp = calo_problem_plane(problem);
    const int steps = plan->iterations ? plan->iterations : default_iterations(plan->grain.sigma);
    calo_run_lucy(problem, channel, steps, false, sharp);
    calo_plane_copy(sharp, problem->seen.colour[channel]);
}
