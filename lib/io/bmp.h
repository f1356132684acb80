/* Windows and OS/2 bitmaps, which are only read. */
#ifndef CALO_IO_BMP_H
#define CALO_IO_BMP_H

#include "io/codec.h"

calo_decoder calo_bmp_decode;

/* As calo_stated_length. */
size_t calo_bmp_length(calo_bytes bytes);

#endif
