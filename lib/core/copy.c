#include "core/copy.h"

#include <string.h>

#include "core/block.h"

static void copy_tile(calo_tile *tile, const void *data)
{
    const calo_view *views = data;
    const calo_image *from = views[0].image, *to = views[1].image;
    const calo_rect area = tile->area;
    if (from->type != to->type || from->type == CALO_F32) { /* floats may hold NaN */
        calo_block block = CALO_DISPATCH(calo_block_load)(tile, views[0], area);
        CALO_DISPATCH(calo_block_store)(tile, views[1], &block);
        return;
    }
    const size_t pixel = calo_pixel_size(from);
    for (int y = area.y; y < area.y + area.height; y++)
        memcpy((char *)calo_image_row(to, y) + area.x * pixel,
               (char *)calo_image_row(from, y) + area.x * pixel, area.width * pixel);
}

calo_status calo_image_copy(calo_context *ctx, const calo_image *picture, calo_type type,
                            calo_image **copy)
{
    CALO_TRY(calo_image_like(ctx, picture, (calo_layout){.type = type}, copy));
    const calo_view views[] = {{picture}, {*copy}};
    return calo_tiles(
        ctx, &(calo_job){picture->width, picture->height, copy_tile, views, .tile_height = 64});
}
