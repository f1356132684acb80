/* The ways to enlarge one picture. Each fills all of `to`, which has the channels and the kind of
 * `from`, spans the same view, and may be of any size. They work on stored values times alpha. */
#ifndef CALO_OPS_SUPERRES_ENLARGE_H
#define CALO_OPS_SUPERRES_ENLARGE_H

#include <calotype/geometry.h>

#include "core/block.h"

/* A plain filter. It also takes a method of fixed scales the rest of the way, up or down. */
calo_status calo_enlarge_by_filter(calo_context *ctx, const calo_image *from, calo_filter filter,
                                   calo_image *to) CALO_PER_ISA(calo_enlarge_by_filter);

/* `to` is no smaller than `from`. */
calo_status calo_enlarge_by_backprojection(calo_context *ctx, const calo_image *from,
                                           calo_image *to)
    CALO_PER_ISA(calo_enlarge_by_backprojection);

/* The same. The network works at 2x, 3x or 4x, and other sizes are resampled from the next one.
 * It is asked about 1 to 4 `turns` of the picture. */
calo_status calo_enlarge_by_network(calo_context *ctx, const calo_image *from,
                                    const uint8_t *weights, int turns, calo_image *to)
    CALO_PER_ISA(calo_enlarge_by_network);

#endif
