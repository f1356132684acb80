/* Camera raw files, unpacked by LibRaw. Decoding gives the sensor's samples: see calo_sensor. */
#ifndef CALO_IO_RAW_H
#define CALO_IO_RAW_H

#include "io/codec.h"

/* These two need no LibRaw. Whether a file that starts as a TIFF is a raw file, whose first page
 * is then often a preview; and whether its directories show damage that LibRaw would miss or crash
 * on. */
bool calo_tiff_is_raw(calo_bytes file);
bool calo_raw_is_damaged(calo_bytes file);

/* With `header_only`, the picture has the size and channels that it would be developed to. */
calo_decoder calo_raw_decode;

#endif
