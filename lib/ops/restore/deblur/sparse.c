/* Priors on the gradient, by half-quadratic splitting: shrink the gradients, then find the picture
 * that best fits both them and the evidence, with the two tied ever more tightly.
 *
 * Total variation is from Wang, Yang, Yin and Zhang, "A new alternating minimization algorithm for
 * total variation image reconstruction" (2008). The power 2/3 is from Krishnan and Fergus, "Fast
 * image deconvolution using hyper-Laplacian priors" (2009). Both work on opponent channels here,
 * and their weights follow the noise. */
#include "core/simd.h"
#include "ops/restore/deblur/problem.h"

/* The w that minimises |w|^(2/3) + (w - v)^2 / 2, by fixed-point steps. */
VF_INLINE vf shrink_hyper_laplacian(vf v)
{
    const float threshold = 1.4756f;
    const vf size = vf_at_least(vf_abs(v), threshold);
    vf w = size;
    for (int i = 0; i < 2; i++)
        w = size - 2.f / 3 * vf_exp2(vf_log2(w) * (-1.f / 3));
    return vf_keep(vf_abs(v) > threshold, vf_with_sign(w, v));
}

/* Gradients are measured in `unit` times the local noise. */
static void shrink_gradients(const calo_problem *problem, calo_plane sharp, float unit,
                             calo_plane across, calo_plane down)
{
    const bool total_variation = problem->plan->method == CALO_DEBLUR_TV;
    calo_wrap_margins(sharp, 1);
    CALO_EACH_VECTOR (x, y, sharp) {
        const vf scale = unit * vf_at(problem->noise, x, y), here = vf_at(sharp, x, y);
        const vf dx = vf_at(sharp, x + 1, y) - here, dy = vf_at(sharp, x, y + 1) - here;
        if (total_variation) {
            const vf kept = vf_at_least(1 - scale / vf_sqrt(dx * dx + dy * dy), 0);
            vf_put(across, x, y, kept * dx);
            vf_put(down, x, y, kept * dy);
        } else {
            vf_put(across, x, y, scale * shrink_hyper_laplacian(dx / scale));
            vf_put(down, x, y, scale * shrink_hyper_laplacian(dy / scale));
        }
    }
}

static void fit(const calo_problem *problem, const calo_evidence *evidence, calo_plane across,
                calo_plane down, float weight, calo_plane sharp)
{
    const calo_optics *optics = problem->optics;
    const calo_plane parts = calo_spectrum_parts(problem->work);
    calo_wrap_margins(across, 1);
    calo_wrap_margins(down, 1);
    CALO_EACH_VECTOR (x, y, sharp)
        vf_put(sharp, x, y,
               vf_at(across, x - 1, y) - vf_at(across, x, y) + vf_at(down, x, y - 1) -
                   vf_at(down, x, y));
    calo_fft_forward(optics->fft, sharp, problem->work);
    CALO_EACH_VECTOR (x, y, parts)
        vf_put(parts, x, y,
               (vf_at(evidence->sum, x, y) + weight * vf_at(parts, x, y)) /
                   (vf_at(evidence->weight, x, y) + weight * vf_at(optics->roughness, x, y)));
    calo_fft_backward(optics->fft, problem->work, sharp);
}

void calo_deblur_sparse(const calo_problem *problem, int channel)
{
    const calo_deblur_plan *plan = problem->plan;
    const float power = plan->method == CALO_DEBLUR_TV ? 1 : 2.f / 3;
    const float noise = calo_noise_to_contrast(problem, channel);
    const float prior = 1.3 * noise * noise;
    const int count = plan->iterations ? plan->iterations : 8;
    const calo_evidence evidence = calo_problem_evidence(problem, channel);
    const calo_plane sharp = calo_problem_plane(problem);
    const calo_plane across = calo_problem_plane(problem), down = calo_problem_plane(problem);
    calo_plane_copy(problem->seen.colour[channel], sharp);
    for (int i = 0; i < count; i++) {
        const float done = count > 1 ? (float)i / (float)(count - 1) : 0;
        const float unit = 2 * powf(.06 / 2, done);
        shrink_gradients(problem, sharp, unit / noise, across, down);
        fit(problem, &evidence, across, down, prior / powf(unit, 2 - power), sharp);
    }
    calo_plane_copy(sharp, problem->seen.colour[channel]);
}
