/* The pipe format: a TIFF file that can be read and written as a stream. See docs/pipe-format.md.
 */
#ifndef CALO_IO_PIPE_H
#define CALO_IO_PIPE_H

#include "io/codec.h"

enum {
    CALO_PIPE_SIGNATURE = 32 /* bytes that recognising it takes */
};

/* False once another program has rewritten the file, which leaves it an ordinary TIFF. */
bool calo_pipe_recognise(calo_bytes start);

calo_decoder calo_pipe_decode;
calo_encoder calo_pipe_encode;

/* Encodes and decodes, but only the head: the samples are shared. */
calo_status calo_pipe_pass(calo_context *ctx, const calo_image *image, const calo_blob *profile,
                           calo_decoded *decoded);

/* Applies the private tag, which may be empty, as far as it still fits the picture. */
calo_status calo_pipe_read_tag(calo_context *ctx, calo_bytes tag, calo_image *image);

#endif
