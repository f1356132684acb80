#include "ops/layer/fit.h"

#include <math.h>

#include "math/rescale.h"
#include "ops/edit/mask/conform.h"

/* To within the rounding of the smaller one's sides. */
static bool same_proportions(const calo_image *a, const calo_image *b)
{
    const int longest = calo_maxi(calo_maxi(a->width, a->height), calo_maxi(b->width, b->height));
    return fabs((double)a->width * b->height - (double)a->height * b->width) <= longest;
}

calo_status calo_fit_mask(calo_context *ctx, const calo_image *mask, const calo_image *picture,
                          calo_image **fitted)
{
    const int width = picture->width, height = picture->height;
    if (mask->width == width && mask->height == height)
        return calo_mask_conform(ctx, mask, fitted);
    if (!same_proportions(mask, picture))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the mask is %dx%d but %s is %dx%d; give a mask of the same proportions",
                         mask->width, mask->height, calo_image_name(picture), width, height);
    CALO_SCOPED calo_image *grey = NULL;
    CALO_TRY(calo_mask_conform(ctx, mask, &grey));
    CALO_TRY(calo_mask_new(ctx, width, height, CALO_U16, fitted));
    return CALO_DISPATCH(calo_rescale)(ctx, (calo_view){grey}, calo_axis_whole(grey->width, width),
                                       calo_axis_whole(grey->height, height), CALO_TENT,
                                       (calo_view){*fitted});
}
