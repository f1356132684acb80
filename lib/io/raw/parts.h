/* What the files of the raw decoder share. */
#ifndef CALO_IO_RAW_PARTS_H
#define CALO_IO_RAW_PARTS_H

#include <calotype/develop.h>
#include <libraw/libraw.h>

#include "io/raw.h"

/* The colour of each site of a Bayer mosaic: 0 red, 1 green, 2 blue. */
static inline int calo_raw_colour_at(calo_bayer_pattern pattern, int x, int y)
{
    return ((x ^ (int)pattern) & 1) + ((y ^ (int)pattern / 2) & 1);
}

/* Both set the sensor's levels. One evens out the black of the visible area of an unpacked Bayer
 * mosaic, in place. The other fills `image` with what LibRaw has interpolated, where each colour
 * was scaled by its `gains`. */
calo_status calo_raw_level_mosaic(calo_context *ctx, const libraw_data_t *raw, calo_image *image,
                                  calo_sensor *sensor);
calo_status calo_raw_copy_pixels(calo_context *ctx, const libraw_data_t *raw, const float gains[4],
                                 calo_image *image, calo_sensor *sensor);

/* Sets the EXIF, XMP and IPTC: the file's own, with gaps filled from what LibRaw knows. */
calo_status calo_raw_read_metadata(calo_context *ctx, calo_bytes file, const libraw_data_t *raw,
                                   calo_metadata *meta);

#endif
