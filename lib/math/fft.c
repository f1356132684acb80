/* Transforms of any size, by FFTW. It starts no threads of its own, so their number changes neither
 * a plan nor the result. Plans are estimated: measured ones differ from run to run, and so would
 * their rounding. */
#include "math/fft.h"

#include <fftw3.h>
#include <pthread.h>
#include <string.h>

#include "core/headroom.h"

enum {
    BAND = CALO_MAX_LANES /* lines that are transformed together */
};

/* Only executing a plan is thread-safe. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

int calo_fft_size(int size)
{
    for (int candidate = calo_maxi(size, 1);; candidate++) {
        int rest = candidate;
        for (int factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return candidate;
    }
}

int calo_fft_quick_size(int size)
{
    int power = 2;
    while (8 * power < size)
        power *= 2;
    const int multiple = calo_pieces(calo_maxi(size, 1), power);
    return (multiple == 7 ? 8 : multiple) * power;
}

/* An odd number of bands, so that a column does not crowd into a few cache sets. */
static ptrdiff_t stride_for(int width)
{
    return (calo_pieces(width / 2 + 1, BAND) | 1) * BAND;
}

/* The bins, and after them a band of lines along either side for fft/blocks.c to work in. */
static size_t bins_for(int width, int height)
{
    const size_t longest = calo_maxi(width / 2, height) + CALO_MAX_LANES;
    return stride_for(width) * height + longest * BAND;
}

calo_status calo_spectrum_new(calo_context *ctx, int width, int height, calo_spectrum *spectrum)
{
    calo_bin *bins = calo_alloc(ctx, bins_for(width, height), sizeof *bins);
    *spectrum = (calo_spectrum){bins, stride_for(width), width, height};
    return bins ? CALO_OK : CALO_SYSTEM_FAILURE;
}

calo_spectrum calo_tile_spectrum(calo_tile *tile, int width, int height)
{
    calo_bin *bins = calo_tile_alloc(tile, bins_for(width, height), sizeof *bins);
    return (calo_spectrum){bins, stride_for(width), width, height};
}

/* FFTW aborts if it cannot have memory for its tables, so room for them is made sure of first. A
 * prime length takes the most. */
static calo_status check_room(calo_context *ctx, int length)
{
    const size_t bytes_per_sample = 128;
    if (!calo_has_headroom(length * bytes_per_sample))
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory for a Fourier transform");
    return CALO_OK;
}

static void discard(fftwf_plan plan)
{
    pthread_mutex_lock(&planner);
    fftwf_destroy_plan(plan);
    pthread_mutex_unlock(&planner);
}

calo_status calo_fft(calo_context *ctx, calo_plane plane, calo_spectrum *spectrum)
{
    CALO_TRY(calo_spectrum_new(ctx, plane.width, plane.height, spectrum));
    CALO_TRY(check_room(ctx, plane.width + plane.height));
    memset(spectrum->bins, 0, spectrum->stride * plane.height * sizeof(calo_bin));
    const fftwf_iodim sides[2] = {{plane.height, (int)plane.stride, (int)spectrum->stride},
                                  {plane.width, 1, 1}};
    pthread_mutex_lock(&planner);
    fftwf_plan plan = fftwf_plan_guru_dft_r2c(2, sides, 0, NULL, plane.data,
                                              (fftwf_complex *)spectrum->bins, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner);
    fftwf_execute(plan);
    discard(plan);
    return CALO_OK;
}

/* The cosine transform of all rows, or of all columns. */
typedef struct cosine_pass {
    float *samples;
    int lines, length;
    ptrdiff_t line_step, sample_step;
    float scale;
    fftwf_plan plan;
} cosine_pass;

static void cosine_band(calo_tile *tile, const void *data)
{
    const cosine_pass *job = data;
    float *line = calo_tile_alloc(tile, job->length, sizeof *line);
    for (int k = tile->area.x; k < tile->area.x + tile->area.width; k++) {
        float *samples = job->samples + k * job->line_step;
        for (int i = 0; i < job->length; i++)
            line[i] = samples[i * job->sample_step];
        fftwf_execute_r2r(job->plan, line, line);
        for (int i = 0; i < job->length; i++)
            samples[i * job->sample_step] = line[i] * job->scale;
    }
}

static calo_status run_cosine_pass(calo_context *ctx, cosine_pass job, fftwf_r2r_kind kind)
{
    CALO_TRY(check_room(ctx, job.length));
    job.scale = kind == FFTW_REDFT10 ? 0.5f / (float)job.length : 1;
    pthread_mutex_lock(&planner);
    job.plan = fftwf_plan_r2r_1d(job.length, job.samples, job.samples, kind,
                                 FFTW_ESTIMATE | FFTW_UNALIGNED);
    pthread_mutex_unlock(&planner);
    const calo_status status =
        calo_tiles(ctx, &(calo_job){job.lines, 1, cosine_band, &job, BAND, 1});
    discard(job.plan);
    return status;
}

static calo_status cosine(calo_context *ctx, calo_plane plane, fftwf_r2r_kind kind)
{
    const cosine_pass across = {plane.data, plane.height, plane.width, plane.stride, 1};
    const cosine_pass down = {plane.data, plane.width, plane.height, 1, plane.stride};
    CALO_TRY(run_cosine_pass(ctx, across, kind));
    return run_cosine_pass(ctx, down, kind);
}

calo_status calo_cosine_transform(calo_context *ctx, calo_plane plane)
{
    return cosine(ctx, plane, FFTW_REDFT10);
}

calo_status calo_cosine_inverse(calo_context *ctx, calo_plane plane)
{
    return cosine(ctx, plane, FFTW_REDFT01);
}
