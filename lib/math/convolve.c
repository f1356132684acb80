#include "math/convolve.h"

#include "math/spectrum.h"

enum {
    HALOS_IN_BLOCK = 5,
    LONGEST_BLOCK = 2048, /* bounds each thread's memory; nearly four of the widest halos */
    /* Up to here, summing the taps is quicker than transforming. */
    FEW_TAPS = 12 * VF_LANES,
    NARROW_KERNEL = 33,
    SUMMED_TILE_WIDTH = 256,
    SUMMED_TILE_HEIGHT = 64,
    ABREAST = 8, /* sums run side by side, to hide the latency of each addition */
};

calo_cut calo_cut_side(int length, int margin, int halo, int usual)
{
    const int lanes = CALO_MAX_LANES;
    const int longest =
        calo_fft_quick_size(calo_clampi(HALOS_IN_BLOCK * halo, usual, LONGEST_BLOCK));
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
    CALO_TRY(calo_spectrum_new(ctx, width, height, spectrum));
    CALO_SCOPED calo_fft_plan *plan = NULL;
    CALO_TRY(calo_fft_plan_new(ctx, width, height, &plan));
    calo_wrap_centred(kernel, wrapped);
    calo_fft_forward(plan, wrapped, *spectrum);
    return CALO_OK;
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

typedef struct tap {
    int x, y; /* of the sample that it weighs, from the top left of those that the kernel covers */
    float weight;
} tap;

struct calo_convolved {
    calo_view from;
    calo_cut across, down;
    calo_fft_plan *plan; /* NULL if the taps are summed */
    calo_spectrum factors;
    tap taps[FEW_TAPS];
    int tap_count;
};

static void destroy_convolved(void *object)
{
    calo_convolved *convolved = object;
    calo_release(convolved->plan);
    calo_release_variable(&convolved->factors);
}

/* False if there are too many. */
static bool list_taps(calo_plane kernel, calo_convolved *c)
{
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++) {
            const float weight = calo_row(kernel, kernel.height - 1 - y)[kernel.width - 1 - x];
            if (weight == 0)
                continue;
            if (c->tap_count == FEW_TAPS)
                return false;
            c->taps[c->tap_count++] = (tap){x, y, weight};
        }
    return true;
}

calo_status calo_convolved_new(calo_context *ctx, calo_view from, calo_plane kernel,
                               calo_convolved **convolved)
{
    CALO_SCOPED calo_convolved *c = calo_alloc_object(ctx, sizeof *c, destroy_convolved);
    if (!c)
        return CALO_SYSTEM_FAILURE;
    c->from = from;
    if (calo_maxi(kernel.width, kernel.height) <= NARROW_KERNEL && list_taps(kernel, c)) {
        c->across = (calo_cut){SUMMED_TILE_WIDTH, SUMMED_TILE_WIDTH + kernel.width - 1};
        c->down = (calo_cut){SUMMED_TILE_HEIGHT, SUMMED_TILE_HEIGHT + kernel.height - 1};
    } else {
        c->across =
            calo_cut_side(from.image->width, kernel.width / 2, kernel.width / 2, CALO_USUAL_BLOCK);
        c->down = calo_cut_side(from.image->height, kernel.height / 2, kernel.height / 2,
                                CALO_USUAL_BLOCK);
        CALO_TRY(calo_fft_plan_new(ctx, c->across.block, c->down.block, &c->plan));
        CALO_TRY(calo_kernel_spectrum(ctx, kernel, c->across.block, c->down.block, &c->factors));
    }
    *convolved = CALO_TAKE(c);
    return CALO_OK;
}

calo_status calo_convolved_tiles(calo_context *ctx, const calo_convolved *convolved, calo_job job)
{
    job.width = convolved->from.image->width;
    job.height = convolved->from.image->height;
    job.tile_width = convolved->across.tile;
    job.tile_height = convolved->down.tile;
    return calo_tiles(ctx, &job);
}

/* Both ways take one channel of the block around a tile, which they spoil, and give the tile's.
 * Here each sum replaces the top left sample under it, which no later one needs. */
static calo_plane sum_taps(const calo_convolved *c, calo_plane samples, calo_rect area)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x += ABREAST * VF_LANES) {
            vf sum[ABREAST] = {0};
            for (const tap *t = c->taps; t < c->taps + c->tap_count; t++)
                for (int v = 0; v < ABREAST; v++)
                    sum[v] += t->weight * vf_at(samples, x + t->x + v * VF_LANES, y + t->y);
            for (int v = 0; v < ABREAST; v++)
                vf_put(samples, x + v * VF_LANES, y, sum[v]);
        }
    return calo_plane_crop(samples, (calo_rect){0, 0, area.width, area.height});
}

static calo_plane multiply_spectra(calo_tile *tile, const calo_convolved *c, calo_plane samples)
{
    const size_t mark = calo_tile_mark(tile);
    const calo_spectrum spectrum = calo_tile_spectrum(tile, samples.width, samples.height);
    calo_fft_forward(c->plan, samples, spectrum);
    calo_spectrum_multiply(spectrum, c->factors, CALO_CONVOLVE);
    calo_fft_backward(c->plan, spectrum, samples);
    calo_tile_rewind(tile, mark);
    return calo_plane_crop(samples, (calo_rect){(c->across.block - c->across.tile) / 2,
                                                (c->down.block - c->down.tile) / 2,
                                                tile->area.width, tile->area.height});
}

calo_block calo_convolved_load(calo_tile *tile, const calo_convolved *convolved)
{
    const calo_rect around = calo_block_around(tile->area, convolved->across, convolved->down);
    calo_block block = calo_block_load(tile, convolved->from, around);
    for (int c = 0; c < convolved->from.image->channels; c++) {
        calo_plane *channel = calo_block_channel(&block, c);
        *channel = convolved->plan ? multiply_spectra(tile, convolved, *channel)
                                   : sum_taps(convolved, *channel, tile->area);
    }
    block.area = tile->area;
    return block;
}

typedef struct convolution {
    const calo_convolved *from;
    calo_view to;
} convolution;

static void convolve_tile(calo_tile *tile, const void *data)
{
    const convolution *job = data;
    const calo_block block = calo_convolved_load(tile, job->from);
    calo_block_store(tile, job->to, &block);
}

calo_status calo_convolve(calo_context *ctx, calo_view from, calo_plane kernel, calo_view to)
{
    CALO_SCOPED calo_convolved *convolved = NULL;
    CALO_TRY(calo_convolved_new(ctx, from, kernel, &convolved));
    const convolution job = {convolved, to};
    return calo_convolved_tiles(ctx, convolved,
                                (calo_job){.run = convolve_tile, .data = &job, .progress = true});
}
