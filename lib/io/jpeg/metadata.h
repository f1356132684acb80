/* What a JPEG says before its pixels: profile, EXIF, XMP, IPTC, comments and resolution. */
#ifndef CALO_IO_JPEG_METADATA_H
#define CALO_IO_JPEG_METADATA_H

#include "core/image.h"
#include "io/jpeg/segments.h"

/* Each leaves NULL where the header has none. What is damaged is left out, with a notice. */
calo_status calo_jpeg_read_profile(calo_context *ctx, calo_bytes header, const calo_blob **profile);
calo_status calo_jpeg_read_metadata(calo_context *ctx, calo_bytes header, calo_metadata *meta);

/* The standard XMP packet, without any extension. Empty if there is none. */
calo_bytes calo_jpeg_find_xmp(calo_bytes header);

/* Writes the start marker and the application segments. `description` is an rdf:Description to add
 * to the XMP where every reader will see it. It and `profile` may be NULL. */
calo_status calo_jpeg_write_metadata(calo_context *ctx, const calo_metadata *meta,
                                     const calo_blob *profile, const char *description,
                                     calo_sink *sink);

#endif
