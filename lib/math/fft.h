/* The Fourier transform of planes. */
#ifndef CALO_MATH_FFT_H
#define CALO_MATH_FFT_H

#include "core/cpu.h"
#include "core/tiles.h"

/* The least size from `size` up with no prime factor above 7. */
int calo_fft_size(int size);

/* Likewise, of the even sizes that are quickest for each sample: 1, 3 or 5 times a power of two. */
int calo_fft_quick_size(int size);

typedef struct calo_bin {
    float real, imaginary;
} calo_bin;

/* Row v holds the bins for 0 to width / 2 cycles across and v cycles down, where v and v - height
 * are the same. The other half are their conjugates. Bin (0, 0) is the sum of the samples. */
typedef struct calo_spectrum {
    calo_bin *bins;    /* for CALO_SCOPED */
    ptrdiff_t stride;  /* in bins; rows are padded with zeros to whole vectors */
    int width, height; /* of the plane */
} calo_spectrum;

static inline calo_bin *calo_spectrum_row(calo_spectrum spectrum, int v)
{
    return spectrum.bins + v * spectrum.stride;
}

/* A new spectrum, on the calling thread. The plane is taken to repeat. It may have any size, though
 * those from calo_fft_size are several times quicker. */
calo_status calo_fft(calo_context *ctx, calo_plane plane, calo_spectrum *spectrum);

/* The cosine transform (DCT-II) and the way back, in place and on all threads. Sample (u, v) is for
 * u / 2 cycles across and v / 2 down. Sample (0, 0) is the mean, so a corner is that of a smaller
 * copy. */
calo_status calo_cosine_transform(calo_context *ctx, calo_plane plane);
calo_status calo_cosine_inverse(calo_context *ctx, calo_plane plane);

/* Many transforms of one size, each on the calling thread: for tiles, and for iterations. */

/* A block for CALO_SCOPED. Any number of threads may use one at once. */
typedef struct calo_fft_plan calo_fft_plan;

/* The sides have no prime factor above 7, and the width is even. */
calo_status calo_fft_plan_new(calo_context *ctx, int width, int height, calo_fft_plan **plan)
    CALO_PER_ISA(calo_fft_plan_new);

/* Spectra for planes of the given size, with undefined bins. */
calo_status calo_spectrum_new(calo_context *ctx, int width, int height, calo_spectrum *spectrum);
calo_spectrum calo_tile_spectrum(calo_tile *tile, int width, int height);

/* Planes and spectra are of the plan's size. The way back leaves the bins undefined. */
void calo_fft_forward(const calo_fft_plan *plan, calo_plane plane, calo_spectrum spectrum)
    CALO_PER_ISA(calo_fft_forward);
void calo_fft_backward(const calo_fft_plan *plan, calo_spectrum spectrum, calo_plane plane)
    CALO_PER_ISA(calo_fft_backward);

#endif
