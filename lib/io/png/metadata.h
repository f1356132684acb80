/* What a PNG says beside its pixels: colour space, EXIF, XMP, IPTC, notes and resolution. */
#ifndef CALO_IO_PNG_METADATA_H
#define CALO_IO_PNG_METADATA_H

#include "io/codec.h"

/* `chunks` is the file after its signature. What is damaged is left out, with a notice. */
calo_status calo_png_read_metadata(calo_context *ctx, calo_bytes chunks, calo_image *image);

/* `profile` may be NULL. */
calo_status calo_png_write_metadata(calo_context *ctx, const calo_image *image,
                                    const calo_blob *profile, calo_sink *sink);

#endif
