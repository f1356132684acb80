/* Convolution by a blur kernel (math/kernel.h), through the Fourier transforms of tiles, or tap by
 * tap where it has few. */
#ifndef CALO_MATH_CONVOLVE_H
#define CALO_MATH_CONVOLVE_H

#include "core/block.h"
#include "math/fft.h"

/* The pictures are of one size. Beyond its edges, `from` goes on as its view says. */
calo_status calo_convolve(calo_context *ctx, calo_view from, calo_plane kernel, calo_view to)
    CALO_PER_ISA(calo_convolve);

/* The same picture, never held whole: a job's tiles ask it for their areas. It borrows `from`, and
 * is a block for CALO_SCOPED. */
typedef struct calo_convolved calo_convolved;

calo_status calo_convolved_new(calo_context *ctx, calo_view from, calo_plane kernel,
                               calo_convolved **convolved) CALO_PER_ISA(calo_convolved_new);

/* Runs the job, whose size and tiles are chosen here. */
calo_status calo_convolved_tiles(calo_context *ctx, const calo_convolved *convolved, calo_job job)
    CALO_PER_ISA(calo_convolved_tiles);

/* The area of a tile of that job. */
calo_block calo_convolved_load(calo_tile *tile, const calo_convolved *convolved)
    CALO_PER_ISA(calo_convolved_load);

/* For other work of this kind: how one side of a picture is cut into tiles. Each lies in the middle
 * of a block, whose length suits the transform and is a whole number of vectors. */
typedef struct calo_cut {
    int tile, block;
} calo_cut;

/* Larger blocks waste less on halos; beyond this they lose as much to the cache. */
enum {
    CALO_USUAL_BLOCK = 640
};

/* A block reaches past its tile by `halo` or more; by `margin` or more if one tile spans all. It is
 * about `usual` long, unless the halo needs more. */
calo_cut calo_cut_side(int length, int margin, int halo, int usual) CALO_PER_ISA(calo_cut_side);

static inline calo_rect calo_block_around(calo_rect tile, calo_cut across, calo_cut down)
{
    return (calo_rect){tile.x - (across.block - across.tile) / 2,
                       tile.y - (down.block - down.tile) / 2, across.block, down.block};
}

/* The factors by which a kernel multiplies the spectrum of a plane that is no smaller than it. */
calo_status calo_kernel_spectrum(calo_context *ctx, calo_plane kernel, int width, int height,
                                 calo_spectrum *spectrum) CALO_PER_ISA(calo_kernel_spectrum);

typedef enum calo_sense {
    CALO_CONVOLVE,
    CALO_CORRELATE, /* by the factors' conjugates: the kernel turned half round */
} calo_sense;

void calo_spectrum_multiply(calo_spectrum spectrum, calo_spectrum factors, calo_sense sense)
    CALO_PER_ISA(calo_spectrum_multiply);

/* A spectrum's floats as a plane of whole vectors, with real and imaginary parts in turn. */
static inline calo_plane calo_spectrum_parts(calo_spectrum spectrum)
{
    const int width = calo_pieces(spectrum.width + 2, CALO_MAX_LANES) * CALO_MAX_LANES;
    return (calo_plane){NULL, (float *)spectrum.bins, 2 * spectrum.stride, width, spectrum.height};
}

#endif
