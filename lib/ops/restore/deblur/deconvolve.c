/* Cuts a picture into tiles, and has a method solve each on a block of its own. */
#include "math/opponent.h"
#include "math/totals.h"
#include "ops/restore/deblur/problem.h"
#include "ops/restore/deblur/seams.h"
#include "ops/restore/denoise/network.h"

static calo_deblur_solver *const solvers[] = {
    [CALO_DEBLUR_DCT] = calo_deblur_dct,
    [CALO_DEBLUR_WIENER] = calo_deblur_wiener,
    [CALO_DEBLUR_RICHARDSON_LUCY] = calo_deblur_lucy,
    [CALO_DEBLUR_TV] = calo_deblur_sparse,
    [CALO_DEBLUR_HYPER_LAPLACIAN] = calo_deblur_sparse,
};

static void solve_channels(const calo_problem *problem)
{
    for (int c = 0; c < problem->seen.colours; c++) {
        const size_t mark = calo_tile_mark(problem->tile);
        solvers[problem->plan->method](problem, c);
        calo_tile_rewind(problem->tile, mark);
    }
}

static void solve_as_opponents(calo_problem *problem)
{
    const calo_block lights = calo_set_lights_aside(problem);
    if (problem->seen.colours == 3)
        calo_block_transform(&problem->seen, &calo_to_opponent);
    if (problem->network)
        calo_deblur_learned(problem);
    else
        solve_channels(problem);
    if (problem->seen.colours == 3)
        calo_block_transform(&problem->seen, &calo_from_opponent);
    calo_put_lights_back(&lights, &problem->seen);
}

/* A shadow among bright things is known only to within their noise. Where it has come out darker
 * than that it would be a black or tinted blot, so it keeps a little of the blurred light. Negative
 * light is thus left only where the input had it, for a wide gamut. */
static void lift_undershoot(const calo_problem *problem)
{
    const float most_share = 0.1f; /* tuned */
    const calo_view input = {problem->plan->image, CALO_LINEAR};
    const calo_block blurred = calo_block_load(problem->tile, input, problem->seen.area);
    for (int c = 0; c < blurred.colours; c++)
        CALO_EACH_VECTOR (x, y, blurred.area) {
            const vf light = vf_at(blurred.colour[c], x, y);
            const vf least = vf_min(vf_min(light, most_share * light), vf_at(problem->noise, x, y));
            vf_put(problem->seen.colour[c], x, y,
                   vf_max(vf_at(problem->seen.colour[c], x, y), least));
        }
}

/* Each seam costs a trail some detail, since its echoes carry far. A blur that fills a patch, as a
 * lens's does, can have smaller blocks, whose many planes stay nearer in the cache. */
static int usual_block(calo_plane kernel)
{
    const int small_block = 512, side = calo_maxi(kernel.width, kernel.height);
    const float least_fill = 0.125f; /* a Gaussian has 0.17, and trails about 0.06 */
    const float pixels = 1 / calo_sum_of_products(kernel, kernel);
    return pixels > least_fill * (float)(side * side) ? small_block : CALO_USUAL_BLOCK;
}

/* A block's outermost `reach` is hidden. The guess there is felt about twice as far again, and the
 * denoiser's patches carry it a little further. Long kernels make do with less, to save memory. */
static calo_cut cut_side(int length, int kernel_side, int usual)
{
    const int reach = kernel_side / 2, patch = 8, ample = 128;
    const int felt = calo_mini(2 * reach, calo_maxi(reach, ample)) + 2 * patch;
    return calo_cut_side(length, reach + patch, reach + felt, usual);
}

/* Half of what a block shows beyond its tile goes to the overlap. */
static calo_overlap overlap_of(calo_cut cut, int length, int kernel_side)
{
    const int count = calo_pieces(length, cut.tile),
              room = (cut.block - cut.tile - kernel_side) / 2;
    const int width = calo_mini(room, cut.tile) / CALO_MAX_LANES * CALO_MAX_LANES;
    return (calo_overlap){cut.tile, count, count > 1 ? width : 0};
}

typedef struct deconvolution {
    const calo_deblur_plan *plan;
    const calo_optics *optics;
    const calo_network *network;
    calo_overlap across, down;
    const calo_seams *seams;
} deconvolution;

static void deconvolve_tile(calo_tile *tile, const void *data)
{
    const deconvolution *job = data;
    const calo_image *image = job->plan->image;
    const calo_rect wanted = {tile->area.x, tile->area.y, job->across.tile + job->across.width,
                              job->down.tile + job->down.width};
    const calo_cut across = {wanted.width, job->optics->blur.width};
    const calo_cut down = {wanted.height, job->optics->blur.height};
    calo_problem problem = {tile, job->plan, job->optics, job->network,
                            calo_rect_clip(wanted, image->width, image->height)};
    calo_problem_pose(&problem, calo_block_around(wanted, across, down));
    calo_guess_hidden(&problem);
    if (job->plan->method == CALO_DEBLUR_RICHARDSON_LUCY)
        solve_channels(&problem);
    else
        solve_as_opponents(&problem);
    lift_undershoot(&problem);
    calo_seams_store(tile, job->seams, &problem.seen);
}

calo_status calo_deconvolve(calo_context *ctx, const calo_deblur_plan *plan, calo_image *to)
{
    const int usual = usual_block(plan->kernel);
    const calo_cut across = cut_side(to->width, plan->kernel.width, usual);
    const calo_cut down = cut_side(to->height, plan->kernel.height, usual);
    CALO_SCOPED calo_optics *optics = NULL;
    CALO_SCOPED calo_seams *seams = NULL;
    CALO_TRY(calo_optics_new(ctx, plan->kernel, across.block, down.block, &optics));
    CALO_SCOPED calo_network *network = NULL;
    if (plan->method == CALO_DEBLUR_LEARNED)
        CALO_TRY(calo_denoiser_load(ctx, calo_colours(to), 1, &network));
    deconvolution job = {plan, optics, network, overlap_of(across, to->width, plan->kernel.width),
                         overlap_of(down, to->height, plan->kernel.height)};
    CALO_TRY(calo_seams_new(ctx, to, job.across, job.down, &seams));
    job.seams = seams;
    CALO_TRY(calo_tiles(ctx, &(calo_job){to->width, to->height, deconvolve_tile, &job, across.tile,
                                         down.tile, .progress = true}));
    return calo_seams_close(ctx, seams);
}
