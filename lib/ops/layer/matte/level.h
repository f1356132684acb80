/* One size of a matting problem, and the steps that solve it. */
#ifndef CALO_OPS_LAYER_MATTE_LEVEL_H
#define CALO_OPS_LAYER_MATTE_LEVEL_H

#include <calotype/matte.h>

#include "core/block.h"

typedef struct calo_matte_level {
    const calo_image *picture; /* encoded values from 0 to 1 */
    const calo_image *trimap;  /* exactly 0 and 1 where alpha is known */
    const calo_image *alpha;   /* 16-bit: a first guess, which is improved in place */
    calo_matte_method method;
    float epsilon;
    float share; /* of the stage, that this size and the smaller ones take */
} calo_matte_level;

/* The side of the squares that the unknown region is covered with. A row of one is a whole number
 * of vectors under any instruction set. */
enum {
    CALO_CELL = CALO_MAX_LANES
};

/* Gives a new 16-bit alpha. The level's own is not used. */
calo_status calo_matte_solve(calo_context *ctx, calo_matte_level level, calo_image **alpha)
    CALO_PER_ISA(calo_matte_solve);

typedef struct calo_cell {
    int x, y;      /* of its top left pixel */
    int top, rows; /* the run of its rows that holds its unknown pixels */
    int first_row; /* how many such rows the cells before it have */
} calo_cell;

static inline calo_rect calo_cell_area(const calo_cell *cell)
{
    return (calo_rect){cell->x, cell->y + cell->top, CALO_CELL, cell->rows};
}

typedef struct calo_cells {
    calo_cell *list; /* for CALO_SCOPED */
    int count, rows;
} calo_cells;

/* Minimises the matting cost over the cells' unknown pixels. */
calo_status calo_matte_refine(calo_context *ctx, const calo_matte_level *level, calo_cells cells)
    CALO_PER_ISA(calo_matte_refine);

#endif
