/* Rows, then columns, each by a one-dimensional plan. FFTW starts no threads of its own, so their
 * number changes neither a plan nor the result. */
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
    int power = 1;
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

calo_status calo_spectrum_new(calo_context *ctx, int width, int height, calo_spectrum *spectrum)
{
    const ptrdiff_t stride = stride_for(width);
    *spectrum =
        (calo_spectrum){calo_alloc(ctx, height, stride * sizeof(calo_bin)), stride, width, height};
    return spectrum->bins ? CALO_OK : CALO_SYSTEM_FAILURE;
}

calo_spectrum calo_tile_spectrum(calo_tile *tile, int width, int height)
{
    const ptrdiff_t stride = stride_for(width);
    return (calo_spectrum){calo_tile_alloc(tile, height, stride * sizeof(calo_bin)), stride, width,
                           height};
}

/* Rows go straight between the plane and the spectrum, which is the quicker way, if the plane is
 * aligned as FFTW wants. Otherwise they are copied, and transformed in place like the columns. */
enum {
    IN_PLACE,
    STRAIGHT,
};

struct calo_fft_plan {
    fftwf_plan row_forward[2], row_back[2], columns_forward, columns_back;
};

static void destroy(void *object)
{
    const calo_fft_plan *plan = object;
    pthread_mutex_lock(&planner);
    for (int way = IN_PLACE; way <= STRAIGHT; way++) {
        fftwf_destroy_plan(plan->row_forward[way]);
        fftwf_destroy_plan(plan->row_back[way]);
    }
    fftwf_destroy_plan(plan->columns_forward);
    fftwf_destroy_plan(plan->columns_back);
    pthread_mutex_unlock(&planner);
}

static fftwf_plan plan_columns(fftwf_complex *bins, int width, int height, int direction)
{
    const int stride = (int)stride_for(width);
    return fftwf_plan_many_dft(1, &height, BAND, bins, NULL, stride, 1, bins, NULL, stride, 1,
                               direction, FFTW_ESTIMATE);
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

/* Plans are estimated: measured ones differ from run to run, and so would their rounding. */
calo_status calo_fft_plan_new(calo_context *ctx, int width, int height, calo_fft_plan **plan)
{
    *plan = NULL;
    CALO_TRY(check_room(ctx, width + height));
    /* Estimating looks at the arrays' addresses, and never at their contents. */
    CALO_SCOPED fftwf_complex *bins = calo_alloc(ctx, 2 * (size_t)BAND, sizeof *bins);
    *plan = bins ? calo_alloc_object(ctx, sizeof **plan, destroy) : NULL;
    if (!*plan)
        return CALO_SYSTEM_FAILURE;
    pthread_mutex_lock(&planner);
    for (int way = IN_PLACE; way <= STRAIGHT; way++) {
        float *samples = (float *)(way == IN_PLACE ? bins : bins + BAND);
        (*plan)->row_forward[way] = fftwf_plan_dft_r2c_1d(width, samples, bins, FFTW_ESTIMATE);
        (*plan)->row_back[way] = fftwf_plan_dft_c2r_1d(width, bins, samples, FFTW_ESTIMATE);
    }
    (*plan)->columns_forward = plan_columns(bins, width, height, FFTW_FORWARD);
    (*plan)->columns_back = plan_columns(bins, width, height, FFTW_BACKWARD);
    pthread_mutex_unlock(&planner);
    return CALO_OK;
}

static int way_for(float *row)
{
    return fftwf_alignment_of(row) == 0 ? STRAIGHT : IN_PLACE;
}

static void transform_columns(fftwf_plan columns, calo_spectrum spectrum)
{
    for (int x = 0; x <= spectrum.width / 2; x += BAND) {
        fftwf_complex *band = (fftwf_complex *)spectrum.bins + x;
        fftwf_execute_dft(columns, band, band);
    }
}

void calo_fft_forward(const calo_fft_plan *plan, calo_plane plane, calo_spectrum spectrum)
{
    const int used = plane.width / 2 + 1;
    for (int y = 0; y < plane.height; y++) {
        calo_bin *bins = calo_spectrum_row(spectrum, y);
        float *samples = calo_row(plane, y);
        const int way = way_for(samples);
        if (way == IN_PLACE)
            samples = memcpy(bins, samples, plane.width * sizeof *samples);
        fftwf_execute_dft_r2c(plan->row_forward[way], samples, (fftwf_complex *)bins);
        memset(bins + used, 0, (spectrum.stride - used) * sizeof *bins);
    }
    transform_columns(plan->columns_forward, spectrum);
}

void calo_fft_backward(const calo_fft_plan *plan, calo_spectrum spectrum, calo_plane plane)
{
    const float scale = 1 / ((float)plane.width * (float)plane.height);
    transform_columns(plan->columns_back, spectrum);
    for (int y = 0; y < plane.height; y++) {
        fftwf_complex *bins = (fftwf_complex *)calo_spectrum_row(spectrum, y);
        float *out = calo_row(plane, y);
        const int way = way_for(out);
        float *samples = way == IN_PLACE ? (float *)bins : out;
        fftwf_execute_dft_c2r(plan->row_back[way], bins, samples);
        for (int x = 0; x < plane.width; x++)
            out[x] = samples[x] * scale;
    }
}

calo_status calo_fft(calo_context *ctx, calo_plane plane, calo_spectrum *spectrum)
{
    CALO_SCOPED calo_fft_plan *plan = NULL;
    CALO_TRY(calo_fft_plan_new(ctx, plane.width, plane.height, &plan));
    CALO_TRY(calo_spectrum_new(ctx, plane.width, plane.height, spectrum));
    calo_fft_forward(plan, plane, *spectrum);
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
    pthread_mutex_lock(&planner);
    fftwf_destroy_plan(job.plan);
    pthread_mutex_unlock(&planner);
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
