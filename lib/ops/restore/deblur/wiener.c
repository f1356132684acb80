/* Wiener's filter (1949), for a scene whose gradients are white noise: its spectrum then falls with
 * the square of the frequency, as those of photographs do. */
#include "ops/restore/deblur/problem.h"

static const float caution = 0.34f; /* tuned */

void calo_deblur_wiener(const calo_problem *problem, int channel)
{
    const calo_optics *optics = problem->optics;
    const calo_evidence evidence = calo_problem_evidence(problem, channel);
    const calo_plane sharp = calo_spectrum_parts(problem->work);
    const float prior = caution * powf(calo_noise_to_contrast(problem, channel), 2);
    CALO_EACH_VECTOR (x, y, sharp)
        vf_put(sharp, x, y,
               vf_at(evidence.sum, x, y) /
                   (vf_at(evidence.weight, x, y) + prior * vf_at(optics->roughness, x, y)));
    calo_fft_backward(optics->fft, problem->work, problem->seen.colour[channel]);
}
