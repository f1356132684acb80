/* One step of half-quadratic splitting: shrink an estimate's gradients, then find the light that
 * best fits both them and the evidence. */
#include "ops/restore/deblur/problem.h"

/* The w that minimises |w|^(2/3) + (w - v)^2 / 2, to about a hundredth. */
VF_INLINE vf shrink_hyper_laplacian(vf v)
{
    const float threshold = 1.4756f;
    const vf size = vf_at_least(vf_abs(v), threshold);
    /* w = v - 2 / (3 cbrt w), where w is near v - 0.7. A third of a float's bits is about its cube
     * root. */
    const vf root = (vf)(vf_truncate(vf_from_int((vi)(size - 0.7f)) * (1.f / 3)) + 0x2a514067);
    return vf_keep(vf_abs(v) > threshold, vf_with_sign(size - 2.f / 3 / root, v));
}

/* Of row y. Gradients are measured in `unit` times the local noise. */
static void shrink_gradients(const calo_problem *problem, calo_plane estimate, float unit, int y,
                             float *across, float *down)
{
    const bool total_variation = problem->plan->method == CALO_DEBLUR_TV;
    for (int x = 0; x < estimate.width; x += VF_LANES) {
        const vf scale = unit * vf_at(problem->noise, x, y), here = vf_at(estimate, x, y);
        const vf dx = vf_at(estimate, x + 1, y) - here, dy = vf_at(estimate, x, y + 1) - here;
        if (total_variation) {
            const vf kept = vf_at_least(1 - scale / vf_sqrt(dx * dx + dy * dy), 0);
            vf_store(across + x, kept * dx);
            vf_store(down + x, kept * dy);
        } else {
            vf_store(across + x, scale * shrink_hyper_laplacian(dx / scale));
            vf_store(down + x, scale * shrink_hyper_laplacian(dy / scale));
        }
    }
    across[-1] = across[estimate.width - 1];
}

/* Minus the divergence of the shrunk gradients. */
static void gather_inflow(const calo_problem *problem, calo_plane estimate, float unit,
                          calo_plane inflow)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane rows = calo_tile_plane(problem->tile, inflow.width + CALO_MAX_LANES, 3);
    float *across = calo_row(rows, 2) + CALO_MAX_LANES;
    calo_wrap_margins(estimate, 1);
    shrink_gradients(problem, estimate, unit, -1, across, calo_row(rows, 1));
    for (int y = 0; y < inflow.height; y++) {
        float *below = calo_row(rows, y % 2), *above = calo_row(rows, 1 - y % 2);
        shrink_gradients(problem, estimate, unit, y, across, below);
        for (int x = 0; x < inflow.width; x += VF_LANES)
            vf_put(inflow, x, y,
                   vf_load(across + x - 1) - vf_load(across + x) + vf_load(above + x) -
                       vf_load(below + x));
    }
    calo_tile_rewind(problem->tile, mark);
}

void calo_fit(const calo_problem *problem, int channel, const calo_evidence *evidence,
              calo_pull pull, calo_plane estimate, calo_plane fitted)
{
    const calo_optics *optics = problem->optics;
    const calo_plane parts = calo_spectrum_parts(problem->work);
    const float noise = calo_noise_to_contrast(problem, channel);
    const float weight = pull.strength * noise * noise;
    gather_inflow(problem, estimate, pull.small / noise, fitted);
    calo_fft_forward(optics->fft, fitted, problem->work);
    CALO_EACH_VECTOR (x, y, parts)
        vf_put(parts, x, y,
               (vf_at(evidence->sum, x, y) + weight * vf_at(parts, x, y)) /
                   (vf_at(evidence->weight, x, y) + weight * vf_at(optics->roughness, x, y)));
    calo_fft_backward(optics->fft, problem->work, fitted);
}
