/* Cuts a picture into tiles, and has a method solve each on a block of its own. */
#include "core/simd.h"
#include "ops/restore/deblur/problem.h"

static const calo_matrix to_opponent = {{{0.57735027f, 0.57735027f, 0.57735027f},
                                         {0.70710678f, 0, -0.70710678f},
                                         {0.40824829f, -0.81649658f, 0.40824829f}}};

typedef struct deconvolution {
    const calo_deblur_plan *plan;
    calo_image *to;
    calo_cut across, down;
    calo_optics optics;
} deconvolution;

static calo_deblur_solver *solver_for(calo_deblur_method method)
{
    switch (method) {
    case CALO_DEBLUR_DCT:
        return calo_deblur_dct;
    case CALO_DEBLUR_WIENER:
        return calo_deblur_wiener;
    case CALO_DEBLUR_RICHARDSON_LUCY:
        return calo_deblur_lucy;
    default:
        return calo_deblur_sparse;
    }
}

static void deconvolve_tile(calo_tile *tile, const void *data)
{
    const deconvolution *job = data;
    calo_problem problem = {tile, job->plan, &job->optics};
    calo_problem_pose(&problem, calo_block_around(tile->area, job->across, job->down));

    const bool opponent =
        problem.seen.colours == 3 && job->plan->method != CALO_DEBLUR_RICHARDSON_LUCY;
    if (opponent)
        calo_block_transform(&problem.seen, &to_opponent);
    for (int c = 0; c < problem.seen.colours; c++) {
        const size_t mark = calo_tile_mark(tile);
        solver_for(job->plan->method)(&problem, c);
        calo_tile_rewind(tile, mark);
    }
    calo_matrix to_rgb;
    if (opponent && calo_matrix_invert(&to_opponent, &to_rgb))
        calo_block_transform(&problem.seen, &to_rgb);
    calo_block_store(tile, (calo_view){job->to, CALO_LINEAR}, &problem.seen);
}

static void tabulate(const calo_optics *optics)
{
    const calo_spectrum blur = optics->blur;
    for (int v = 0; v < blur.height; v++) {
        const calo_bin *bins = calo_spectrum_row(blur, v);
        float *power = calo_row(optics->power, v), *roughness = calo_row(optics->roughness, v);
        const float down = calo_difference_power((float)v / (float)blur.height);
        for (int x = 0; x < optics->power.width; x++) {
            const calo_bin bin = bins[x / 2];
            power[x] = bin.real * bin.real + bin.imaginary * bin.imaginary;
            roughness[x] = v == 0 ? calo_difference_power(floorf((float)x / 2) / (float)blur.width)
                                  : optics->roughness.data[x] + down;
        }
    }
}

static calo_cut cut_side(int length, int kernel_side)
{
    const int reach = kernel_side / 2;
    return calo_cut_side(length, reach + 8, 3 * reach + 16);
}

calo_status calo_deconvolve(calo_context *ctx, const calo_deblur_plan *plan, calo_image *to)
{
    const calo_cut across = cut_side(to->width, plan->kernel.width);
    const calo_cut down = cut_side(to->height, plan->kernel.height);
    CALO_SCOPED calo_fft_plan *fft = NULL;
    CALO_SCOPED calo_spectrum blur = {0};
    CALO_SCOPED calo_plane power = {0}, roughness = {0};
    CALO_TRY(calo_fft_plan_new(ctx, across.block, down.block, &fft));
    CALO_TRY(calo_kernel_spectrum(ctx, plan->kernel, across.block, down.block, &blur));
    CALO_TRY(calo_plane_new(ctx, calo_spectrum_parts(blur).width, down.block, &power));
    CALO_TRY(calo_plane_new(ctx, power.width, power.height, &roughness));
    const deconvolution job = {plan, to, across, down, {fft, blur, power, roughness}};
    tabulate(&job.optics);
    return calo_tiles(ctx, &(calo_job){to->width, to->height, deconvolve_tile, &job, across.tile,
                                       down.tile, .progress = true});
}
