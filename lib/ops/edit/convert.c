#include <calotype/edit.h>

#include "core/copy.h"
#include "core/operation.h"

static calo_status run(calo_context *ctx, calo_frames inputs, const void *params,
                       calo_result *result)
{
    (void)params;
    const calo_image *image = inputs.images[0];
    if (image->type == CALO_F32) /* only floats can hold NaN, which no operation passes on */
        return calo_image_copy(ctx, image, CALO_F32, &result->image);
    return calo_image_share(ctx, image, &result->image);
}

const calo_op calo_convert_op = {
    .name = "convert",
    .summary = "change a picture's format, depth or colour space",
    .input_label = "PICTURE",
    .description = "Decodes and encodes again, changing no sample that it need not. The picture is "
                   "turned upright, and its profile and metadata are kept.",
    .examples = "# a phone photo as a JPEG for the web, without its location\n"
                "calo convert IMG_0042.heic --colorspace srgb --strip private -o photo.jpg\n"
                "# a folder of scans as PNG\n"
                "calo convert scans/*.tif -o 'png/{name}.png'\n"
                "# the best JPEG that fits in 500 kB\n"
                "calo convert photo.tif --max-bytes 500k -o upload.jpg\n",
    .keeps_samples = true,
    .params = (const calo_param[]){{0}},
    .run = run,
};
