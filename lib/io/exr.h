/* OpenEXR. It is read through the library, in a module, and written without. */
#ifndef CALO_IO_EXR_H
#define CALO_IO_EXR_H

#include "io/codec.h"

calo_decoder calo_exr_decode;
calo_encoder calo_exr_encode;

/* As calo_stated_length. */
size_t calo_exr_length(calo_bytes bytes);

#endif
