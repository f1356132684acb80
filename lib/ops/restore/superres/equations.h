/* Super-resolution of a burst, within one tile: what the frames say about a finer grid, and the
 * picture that agrees with it best. */
#ifndef CALO_OPS_SUPERRES_EQUATIONS_H
#define CALO_OPS_SUPERRES_EQUATIONS_H

#include "ops/restore/burst/burst.h"

enum {
    CALO_FINEST_GRID = 4, /* samples along a frame's pixel; it has next to nothing finer to tell */
    CALO_COUPLING_REACH = 2,
    CALO_COUPLING_SPAN = 2 * CALO_COUPLING_REACH + 1,
    CALO_COUPLINGS = CALO_COUPLING_REACH * CALO_COUPLING_SPAN + CALO_COUPLING_REACH + 1,
    CALO_GRID_MARGIN = 4,
};

/* A plane of zeros, with CALO_GRID_MARGIN more of them on every side. */
static inline calo_plane calo_grid_plane(calo_tile *tile, int width, int height)
{
    const calo_plane all =
        calo_tile_plane(tile, width + 2 * CALO_MAX_LANES, height + 2 * CALO_GRID_MARGIN);
    calo_plane_fill(all, 0);
    return calo_plane_crop(all, (calo_rect){CALO_MAX_LANES, CALO_GRID_MARGIN, width, height});
}

/* The normal equations of least squares, for a quadratic spline through all the frames' pixels.
 * Their matrix is symmetric, and one serves every channel. */
typedef struct calo_equations {
    int scale, colours;
    /* Between a sample and the one (dx, dy) further on, at dy * CALO_COUPLING_SPAN + dx. These are
     * from calo_grid_plane. */
    calo_plane coupling[CALO_COUPLINGS];
    calo_plane right[3];
} calo_equations;

/* For an area of the first frame whose width is a multiple of CALO_MAX_LANES, and a scale from 2
 * to CALO_FINEST_GRID. */
calo_equations calo_gather_equations(calo_tile *tile, const calo_burst *burst, calo_rect area,
                                     int scale) CALO_PER_ISA(calo_gather_equations);

/* The picture on the grid, in the burst's channels. `blur` is the lens's, as a Gaussian's sigma in
 * the frames' pixels. */
void calo_solve_equations(calo_tile *tile, const calo_burst *burst, const calo_equations *equations,
                          float blur, calo_plane solution[3]) CALO_PER_ISA(calo_solve_equations);

#endif
