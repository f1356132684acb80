/* Radiance pictures (RGBE and XYZE). */
#ifndef CALO_IO_HDR_H
#define CALO_IO_HDR_H

#include "io/codec.h"

calo_decoder calo_hdr_decode;
calo_encoder calo_hdr_encode;

/* As calo_stated_length. */
size_t calo_hdr_length(calo_bytes bytes);

#endif
