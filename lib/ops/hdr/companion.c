#include "ops/hdr/companion.h"

#include <calotype/tonemap.h>

#include "core/block.h"

/* calo_run has brought the companion to the input's space, so only its values show that it is
 * radiance. No colour of a wider gamut has this much light. */
static const float beyond_gamut = 2;

static void count_too_bright(calo_tile *tile, const void *image)
{
    const calo_block block =
        CALO_DISPATCH(calo_block_load)(tile, (calo_view){image, CALO_LINEAR}, tile->area);
    int count = 0;
    for (int c = 0; c < block.colours; c++)
        for (int y = 0; y < block.area.height; y++)
            for (int x = 0; x < block.area.width; x++)
                count += calo_row(block.colour[c], y)[x] > beyond_gamut;
    tile->sums[0] = count;
}

calo_status calo_fit_companion(calo_context *ctx, const calo_image *companion,
                               const calo_image *input, calo_image **fitted)
{
    *fitted = NULL;
    if (!companion)
        return CALO_OK;
    double too_bright = 0;
    if (companion->type == CALO_F32 && input->kind == CALO_DISPLAY)
        CALO_TRY(calo_tiles(ctx, &(calo_job){companion->width, companion->height, count_too_bright,
                                             companion, .sums = &too_bright, .sum_count = 1}));
    if (too_bright == 0)
        return calo_image_share(ctx, companion, fitted);

    calo_report(ctx, CALO_NOTICE, "%s is brighter than white, and was tone mapped",
                calo_image_name(companion));
    calo_result mapped;
    CALO_TRY(calo_tonemap(ctx, companion, NULL, &mapped));
    const calo_status status =
        calo_image_convert(ctx, mapped.image, &(calo_conversion){.space = &input->space}, fitted);
    calo_result_clear(&mapped);
    return status;
}
