/* As in Perez, Gangnet and Blake's section 4, each side becomes the mean of itself and its
 * opposite. The paper does not say what happens at the corners, where the two pairs disagree. Here
 * each side is also tilted so that both its ends come to the mean of the four corners. */
#include "ops/gradient/tiling.h"

#include "core/block.h"
#include "core/copy.h"

/* Both planes are one row or one column. The result is left in the first. */
static void reconcile(calo_plane side, calo_plane opposite)
{
    const ptrdiff_t step = side.height > 1 ? side.stride : 1;
    const int last = side.width * side.height - 1;
    for (int i = 0; i <= last; i++)
        side.data[i * step] = (side.data[i * step] + opposite.data[i * step]) / 2;
    const float rise = side.data[last * step] - side.data[0];
    for (int i = 0; i <= last && last > 0; i++)
        side.data[i * step] += rise * (0.5f - (float)i / (float)last);
    side.data[last * step] = side.data[0];
}

static void frame_sides(calo_tile *tile, const calo_view *views, calo_rect first, calo_rect second)
{
    calo_block side = CALO_DISPATCH(calo_block_load)(tile, views[0], first);
    calo_block opposite = CALO_DISPATCH(calo_block_load)(tile, views[0], second);
    for (int c = 0; c < views[0].image->channels; c++)
        reconcile(*calo_block_channel(&side, c), *calo_block_channel(&opposite, c));
    side.area = tile->area = first;
    CALO_DISPATCH(calo_block_store)(tile, views[1], &side);
    side.area = tile->area = second;
    CALO_DISPATCH(calo_block_store)(tile, views[1], &side);
}

/* The only tile of its job. `views` are the picture and its framed copy. */
static void frame_tile(calo_tile *tile, const void *data)
{
    const calo_view *views = data;
    const int width = views[0].image->width, height = views[0].image->height;
    frame_sides(tile, views, (calo_rect){0, 0, width, 1}, (calo_rect){0, height - 1, width, 1});
    frame_sides(tile, views, (calo_rect){0, 0, 1, height}, (calo_rect){width - 1, 0, 1, height});
}

calo_status calo_frame_for_tiling(calo_context *ctx, const calo_image *picture, calo_image **framed)
{
    CALO_TRY(calo_image_copy(ctx, picture, 0, framed));
    const calo_view views[] = {{picture}, {*framed}};
    return calo_tiles(ctx, &(calo_job){1, 1, frame_tile, views});
}
