/* What loading does to a picture once it is decoded. */
#ifndef CALO_FILE_LOAD_H
#define CALO_FILE_LOAD_H

#include "io/codec.h"

/* Cleans its metadata, turns it upright, and applies the assumption. */
calo_status calo_settle_decoded(calo_context *ctx, calo_decoded *decoded, calo_assume assume);

#endif
