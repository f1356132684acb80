/* Small copies of pictures. Each pixel is the mean of a square of `factor` by `factor`, cut short
 * at the right and bottom edges; so pixel i is centred on (i + 0.5) factor - 0.5. */
#ifndef CALO_MATH_SHRINK_H
#define CALO_MATH_SHRINK_H

#include "core/block.h"

/* The least factor that leaves at most about `pixels`. */
int calo_shrink_factor(int width, int height, int pixels) CALO_PER_ISA(calo_shrink_factor);

/* The area that shrinking to `small` reads, in a picture of the given size. */
static inline calo_rect calo_shrink_source(calo_rect small, int factor, int width, int height)
{
    calo_rect large = {small.x * factor, small.y * factor, small.width * factor,
                       small.height * factor};
    return calo_rect_clip(large, width, height);
}

/* A job whose tiles, over the small copy, each read a cache-sized area of the picture. */
calo_job calo_shrink_job(int width, int height, int factor) CALO_PER_ISA(calo_shrink_job);

/* Within a tile: `large` is exactly the source area of `small`. */
void calo_shrink_plane(calo_tile *tile, calo_plane large, int factor, calo_plane small)
    CALO_PER_ISA(calo_shrink_plane);

/* The way back: a new tile plane with `area` of the picture, interpolated bilinearly from a whole
 * small copy. The area may overhang the picture, whose edge then repeats. */
calo_plane calo_enlarged(calo_tile *tile, calo_plane small, int factor, calo_rect area)
    CALO_PER_ISA(calo_enlarged);

/* A float picture with the same channels and metadata, of kind CALO_DATA: its samples are means in
 * the view's encoding. */
calo_status calo_shrink(calo_context *ctx, calo_view view, int factor, calo_image **small)
    CALO_PER_ISA(calo_shrink);

#endif
