/* Inside the multigrid solver: the grids, each half as fine as the last, and their equations.
 *
 * Think of a network of conductors. Each cell is linked to its four neighbours, and fixed pixels
 * are the ground. A coarse cell stands for 2x2 finer ones, and is free if any of them is. */
#ifndef CALO_MATH_MULTIGRID_GRID_H
#define CALO_MATH_MULTIGRID_GRID_H

#include "core/simd.h"
#include "math/multigrid.h"

/* The columns or the rows of a grid. The last may be narrower than the rest, which is what lets a
 * picture of any size be halved. Beyond the grid, all three arrays hold zeros. */
typedef struct calo_grid_axis {
    float *storage;
    float *size; /* 1 for a whole cell */
    float *link; /* one over the distance from the cell before */
    float *lean; /* in interpolation, the weight of the second nearest coarse cell */
} calo_grid_axis;

typedef struct calo_grid {
    calo_patches *patches;
    calo_grid_axis columns, rows;
    calo_field inverse;            /* one over the diagonal, or 0 where the cell is fixed */
    bool *open;                    /* for each slot: its window meets no tie and no edge */
    calo_field residual, solution; /* of one cycle; the finest grid has none of its own */
    struct calo_grid *coarser;     /* NULL once the grid is a single cell */
} calo_grid;

/* All the grids, in one block. `*grounded` is whether any pixel is fixed. */
calo_status calo_grid_new(calo_context *ctx, calo_domain domain, calo_grid **grid, bool *grounded)
    CALO_PER_ISA(calo_grid_new);

/* A pass works on a window: its patch, and a rim that each step eats one cell of. */
enum {
    CALO_RIM_X = CALO_MAX_LANES / 2,
    CALO_RIM_Y = 4,
};

static inline calo_rect calo_window_around(calo_rect patch)
{
    return (calo_rect){patch.x - CALO_RIM_X, patch.y - CALO_RIM_Y,
                       calo_pieces(patch.width, CALO_MAX_LANES) * CALO_MAX_LANES + 2 * CALO_RIM_X,
                       calo_pieces(patch.height, 2) * 2 + 2 * CALO_RIM_Y};
}

/* The patch's part of a window. */
static inline calo_plane calo_window_core(calo_plane window, calo_rect patch)
{
    return calo_plane_crop(window, (calo_rect){CALO_RIM_X, CALO_RIM_Y, patch.width, patch.height});
}

/* The cells of the next grid that cover a patch or a window. */
static inline calo_rect calo_coarser_area(calo_rect area)
{
    return (calo_rect){area.x / 2, area.y / 2, calo_pieces(area.width, 2),
                       calo_pieces(area.height, 2)};
}

/* The inverse diagonal of a cell with four whole links and no tie. */
#define CALO_OPEN_INVERSE 0.25f

/* The links of one row of cells, from some column on. */
typedef struct calo_links {
    const float *west, *width;
    float north, south, height;
    bool whole; /* all are known to be 1 */
} calo_links;

static inline calo_links calo_links_at(const calo_grid *grid, int x, int y)
{
    return (calo_links){grid->columns.link + x, grid->columns.size + x, grid->rows.link[y],
                        grid->rows.link[y + 1], grid->rows.size[y]};
}

/* The sum of four values for each cell from `x` on, each times its link. */
VF_INLINE vf calo_links_weigh(calo_links links, int x, vf west, vf east, vf north, vf south)
{
    if (links.whole)
        return (west + east) + (north + south);
    return links.height * (vf_load(links.west + x) * west + vf_load(links.west + x + 1) * east) +
           vf_load(links.width + x) * (links.north * north + links.south * south);
}

/* A row of values, and the rows on either side. */
typedef struct calo_rows {
    const float *above, *own, *below;
} calo_rows;

/* That sum over the neighbours' values. */
VF_INLINE vf calo_links_gather(calo_links links, calo_rows u, int x)
{
    return calo_links_weigh(links, x, vf_load(u.own + x - 1), vf_load(u.own + x + 1),
                            vf_load(u.above + x), vf_load(u.below + x));
}

#endif
