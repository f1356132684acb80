/* Fields: planes that are stored only in some patches of a grid, and are zero elsewhere. */
#ifndef CALO_MATH_MULTIGRID_FIELD_H
#define CALO_MATH_MULTIGRID_FIELD_H

#include "core/cpu.h"
#include "core/tiles.h"

enum {
    CALO_PATCH_WIDTH = 128,
    CALO_PATCH_HEIGHT = 64,
};

/* A block. Each patch that is present has a slot, numbered from 0 in reading order. */
typedef struct calo_patches {
    int width, height;      /* in pixels */
    int across, down;       /* in patches */
    ptrdiff_t stride, size; /* of a patch's samples */
    int count;              /* of those present */
    int *places;            /* for each slot, its patch's index in `slots` */
    int slots[];            /* for each patch in reading order; negative where it is absent */
} calo_patches;

/* Starts with none present. Set the slots of some to 0, then call calo_patches_number. */
calo_status calo_patches_new(calo_context *ctx, int width, int height, calo_patches **patches)
    CALO_PER_ISA(calo_patches_new);
void calo_patches_number(calo_patches *patches) CALO_PER_ISA(calo_patches_number);

/* Runs a job with a tile for each patch that is present; the job's own sizes are not used. */
calo_status calo_patches_run(calo_context *ctx, const calo_patches *patches, calo_job job)
    CALO_PER_ISA(calo_patches_run);

typedef struct calo_field {
    float *samples; /* for CALO_SCOPED */
    const calo_patches *patches;
} calo_field;

/* A field with undefined samples. It must not outlive its patches. */
calo_status calo_field_new(calo_context *ctx, const calo_patches *patches, calo_field *field)
    CALO_PER_ISA(calo_field_new);
calo_status calo_field_clear(calo_context *ctx, calo_field field) CALO_PER_ISA(calo_field_clear);

/* The field's own samples in an area within one patch that is present. Loops may run on to the
 * next multiple of CALO_MAX_LANES, but no further. */
calo_plane calo_field_part(calo_field field, calo_rect area) CALO_PER_ISA(calo_field_part);

/* Copies `count` samples from any (x, y) on. It may overwrite a vector beyond them. */
void calo_field_load_row(calo_field field, int x, int y, int count, float *to)
    CALO_PER_ISA(calo_field_load_row);

/* A copy of any area, which may overhang the picture. */
calo_plane calo_field_load(calo_tile *tile, calo_field field, calo_rect area)
    CALO_PER_ISA(calo_field_load);

#endif
