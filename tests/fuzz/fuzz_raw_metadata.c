/* What this project reads from a raw file by itself: the checks for damage, and each maker's EXIF.
 * LibRaw is left out, as it turns most inputs away before they get that far. */
#include "fuzz.h"
#include "io/metadata.h"
#include "io/raw/parts.h"

static calo_status read_metadata(calo_context *ctx, calo_bytes file)
{
    static const libraw_data_t nothing_known;
    int orientation = 0;
    CALO_SCOPED calo_image *image = fuzz_picture(ctx);
    CALO_TRY(calo_raw_read_metadata(ctx, file, &nothing_known, &image->meta));
    return calo_metadata_clean(ctx, image, &orientation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const calo_bytes file = {data, size};
    calo_context *ctx = fuzz_context();
    calo_tiff_is_raw(file);
    calo_raw_is_damaged(file);
    require(read_metadata(ctx, file) == CALO_OK || calo_message(ctx)[0]);
    calo_context_free(ctx);
    return 0;
}
