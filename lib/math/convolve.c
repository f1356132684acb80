#include "math/convolve.h"

#include "math/spectrum.h"

enum {
    /* Larger blocks waste less on halos; beyond this they lose as much to the cache. */
    USUAL_BLOCK = 640,
    HALOS_IN_BLOCK = 5,
    LONGEST_BLOCK = 2048, /* bounds each thread's memory; nearly four of the widest halos */
};

calo_cut calo_cut_side(int length, int margin, int halo)
{
    const int lanes = CALO_MAX_LANES;
    const int longest =
        calo_fft_quick_size(calo_clampi(HALOS_IN_BLOCK * halo, USUAL_BLOCK, LONGEST_BLOCK));
    if (length + 2 * margin <= longest + 2 * halo)
        return (calo_cut){length, lanes * calo_fft_size(calo_pieces(length + 2 * margin, lanes))};
    const int count = calo_pieces(length, (longest - 2 * halo) / lanes * lanes);
    const int tile = lanes * calo_pieces(length, count * lanes);
    return (calo_cut){tile, calo_fft_quick_size(tile + 2 * halo)};
}

calo_status calo_kernel_spectrum(calo_context *ctx, calo_plane kernel, int width, int height,
                                 calo_spectrum *spectrum)
{
    CALO_SCOPED calo_plane wrapped = {0};
    CALO_TRY(calo_plane_new(ctx, width, height, &wrapped));
    calo_wrap_centred(kernel, wrapped);
    return calo_fft(ctx, wrapped, spectrum);
}

void calo_spectrum_multiply(calo_spectrum spectrum, calo_spectrum factors, calo_sense sense)
{
    const calo_plane parts = calo_spectrum_parts(spectrum);
    CALO_EACH_VECTOR (x, y, parts) {
        const vf by = vf_bins_at(factors, x, y);
        vf_put(
            parts, x, y,
            vf_bins_times(vf_at(parts, x, y), sense == CALO_CONVOLVE ? by : vf_bins_conjugate(by)));
    }
}

typedef struct convolution {
    calo_view from, to;
    calo_cut across, down;
    const calo_fft_plan *plan;
    calo_spectrum factors;
} convolution;

static void convolve_tile(calo_tile *tile, const void *data)
{
    const convolution *job = data;
    const calo_rect area = calo_block_around(tile->area, job->across, job->down);
    const calo_block block = calo_block_load(tile, job->from, area);
    const calo_spectrum spectrum = calo_tile_spectrum(tile, area.width, area.height);
    for (int c = 0; c < job->from.image->channels; c++) {
        calo_fft_forward(job->plan, *calo_block_channel(&block, c), spectrum);
        calo_spectrum_multiply(spectrum, job->factors, CALO_CONVOLVE);
        calo_fft_backward(job->plan, spectrum, *calo_block_channel(&block, c));
    }
    calo_block_store(tile, job->to, &block);
}

calo_status calo_convolve(calo_context *ctx, calo_view from, calo_plane kernel, calo_view to)
{
    const int width = from.image->width, height = from.image->height;
    const calo_cut across = calo_cut_side(width, kernel.width / 2, kernel.width / 2);
    const calo_cut down = calo_cut_side(height, kernel.height / 2, kernel.height / 2);
    CALO_SCOPED calo_fft_plan *plan = NULL;
    CALO_SCOPED calo_spectrum factors = {0};
    CALO_TRY(calo_fft_plan_new(ctx, across.block, down.block, &plan));
    CALO_TRY(calo_kernel_spectrum(ctx, kernel, across.block, down.block, &factors));
    const convolution job = {from, to, across, down, plan, factors};
    return calo_tiles(ctx, &(calo_job){width, height, convolve_tile, &job, across.tile, down.tile,
                                       .progress = true});
}
