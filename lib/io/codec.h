/* What each format provides. Codecs translate; lib/file decides. */
#ifndef CALO_IO_CODEC_H
#define CALO_IO_CODEC_H

#include <calotype/file.h>

#include "core/image.h"
#include "io/stream.h"

/* A picture as its file holds it. */
typedef struct calo_decoded {
    /* With the file's space, kind, and metadata blobs as stored. lib/file cleans the metadata and
     * reads `shot` from it. Released by the caller, also after a failure. */
    calo_image *image;
    /* How to turn it upright, 1 to 8 as in EXIF. 0: as its EXIF or XMP says. */
    int orientation;
} calo_decoded;

/* Reads one picture; with `header_only`, without its pixels. A message leaves out the file's name.
 */
typedef calo_status calo_decoder(calo_context *ctx, calo_source *source,
                                 const calo_load_options *options, calo_decoded *decoded);

typedef struct calo_encoding_options {
    int quality; /* 1 to 100; 100 makes WebP lossless */
    /* The ICC profile to embed. NULL: none, as the picture is sRGB or its values were assumed. */
    const calo_blob *profile;
    calo_type depth; /* as the caller asked, if at all: it chooses between half and full floats */
} calo_encoding_options;

/* Writes a picture, with all of its metadata that the format can hold. lib/file has already
 * brought it to a type, a number of channels and a space that the format has. */
typedef calo_status calo_encoder(calo_context *ctx, const calo_image *image,
                                 const calo_encoding_options *options, calo_sink *sink);

/* Tags a decoded picture with an embedded RGB or grey profile. One that is damaged, or does not
 * fit the picture's channels, is ignored with a notice. */
calo_status calo_attach_profile(calo_context *ctx, calo_image *image, calo_bytes profile);

/* The curve for a code of ITU-T H.273, as in PNG and HEIF. Rare codes count as sRGB's. */
calo_status calo_coded_curve(calo_context *ctx, int code, calo_curve *curve);

/* Replaces a picture of four inks (0 for none) by an sRGB one of the same type and metadata:
 * through `profile` if that is a sound CMYK one, else by the plain formula. */
calo_status calo_inks_to_rgb(calo_context *ctx, calo_image **image, calo_bytes profile);

#endif
