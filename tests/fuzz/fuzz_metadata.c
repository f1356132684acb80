/* EXIF, XMP or IPTC on a small picture: cleaned as in loading, then saved each way. XMP
 * may hold a record of corrections, which the operations then build on. */
#include <calotype/devignette.h>
#include <calotype/lens.h>

#include "fuzz.h"
#include "io/metadata.h"
#include "io/metadata/photoshop.h"

static const calo_blob **field_of(calo_metadata *meta)
{
    return strcmp(SUBJECT, "exif") == 0  ? &meta->exif
           : strcmp(SUBJECT, "xmp") == 0 ? &meta->xmp
                                         : &meta->iptc;
}

static void correct(calo_context *ctx, const calo_image *image)
{
    calo_undistort_params bent = calo_undistort_defaults();
    calo_devignette_params darkened = calo_devignette_defaults();
    bent.coeffs = darkened.coeffs = (calo_numbers){1, {-0.1}};
    run_soundly(ctx, &calo_undistort_op, image, &bent);
    run_soundly(ctx, &calo_devignette_op, image, &darkened);
}

static calo_status carry(calo_context *ctx, calo_bytes bytes)
{
    int orientation = 0;
    CALO_SCOPED calo_image *image = fuzz_picture(ctx);
    CALO_TRY(calo_blob_new(ctx, bytes.data, bytes.size, field_of(&image->meta)));
    CALO_TRY(calo_metadata_clean(ctx, image, &orientation));
    require(orientation >= 1 && orientation <= 8);
    if (image->meta.history.width)
        correct(ctx, image);

    const calo_save_options ways[] = {
        {CALO_FORMAT_TIFF},
        {CALO_FORMAT_JPEG, .strip = CALO_STRIP_PRIVATE},
    };
    for (int i = 0; i < CALO_COUNT(ways); i++) {
        CALO_SCOPED const calo_blob *file = NULL;
        CALO_TRY(calo_save_memory(ctx, image, &ways[i], &file));
    }
    return CALO_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    calo_context *ctx = fuzz_context();
    carry(ctx, (calo_bytes){data, size});
    calo_bytes wrapped = calo_photoshop_iptc((calo_bytes){data, size});
    if (wrapped.size > 0)
        carry(ctx, wrapped);
    calo_context_free(ctx);
    return 0;
}
