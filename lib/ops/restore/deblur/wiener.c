/* Wiener's filter (1949), for a scene whose gradients are white noise: its spectrum then falls with
 * the square of the frequency, as those of photographs do. */
#include "core/simd.h"
#include "ops/restore/deblur/problem.h"

void calo_deblur_wiener(const calo_problem *problem, int channel, float contrast)
{
    const calo_optics *optics = problem->optics;
    const calo_plane evidence = calo_problem_evidence(problem, channel);
    const calo_plane sharp = calo_spectrum_parts(problem->work);
    const float weight = powf(problem->plan->grain.sigma / contrast, 2);
    CALO_EACH_VECTOR (x, y, sharp)
        vf_put(sharp, x, y,
               vf_at(evidence, x, y) /
                   (vf_at(optics->power, x, y) + weight * vf_at(optics->roughness, x, y)));
    calo_fft_backward(optics->fft, problem->work, problem->seen.colour[channel]);
}
