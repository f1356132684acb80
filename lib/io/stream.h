/* Where a decoder's bytes come from, and where an encoder's go: a descriptor or memory. */
#ifndef CALO_IO_STREAM_H
#define CALO_IO_STREAM_H

#include "core/image.h"

typedef struct calo_bytes {
    const uint8_t *data;
    size_t size;
} calo_bytes;

/* Sources and sinks are blocks, freed with calo_release. Neither closes its descriptor. */
typedef struct calo_source calo_source;
typedef struct calo_sink calo_sink;

calo_status calo_source_from_fd(calo_context *ctx, int fd, calo_source **source);
calo_status calo_source_from_memory(calo_context *ctx, calo_bytes bytes, calo_source **source);

/* The next `size` bytes, or fewer at the end, without consuming them. They last until the next
 * call on the source. It waits for no more than `size`. */
calo_status calo_source_peek(calo_context *ctx, calo_source *source, size_t size,
                             calo_bytes *bytes);

/* Consumes exactly `size` bytes, straight into `to`, or past them if that is NULL. Fewer are
 * CALO_BAD_INPUT: the file is cut short. */
calo_status calo_source_read(calo_context *ctx, calo_source *source, void *to, size_t size);

/* Consumes one byte, which is -1 at the end. */
calo_status calo_source_byte(calo_context *ctx, calo_source *source, int *byte);

/* Consumes a line, and gives it without its LF or CRLF. What does not fit in `size` is dropped. */
calo_status calo_source_line(calo_context *ctx, calo_source *source, char *line, size_t size);

/* Refuses a file or memory with fewer than `size` bytes left, so that a header's promise is checked
 * before anything is allocated for it. A pipe's length is unknown, and passes. */
calo_status calo_source_expect(calo_context *ctx, const calo_source *source, uint64_t size);

/* How many bytes are left. A pipe is read ahead to find out, and gives UINT64_MAX if it holds more
 * than `most`. */
calo_status calo_source_length(calo_context *ctx, calo_source *source, size_t most,
                               uint64_t *length);

typedef enum calo_row_order {
    CALO_TOP_DOWN,
    CALO_BOTTOM_UP,
} calo_row_order;

/* Consumes a picture's samples, laid out as in memory but without gaps between rows. */
calo_status calo_source_read_rows(calo_context *ctx, calo_source *source, const calo_image *image,
                                  calo_row_order order);

/* Consumes all that is left. The bytes last as long as the source. */
calo_status calo_source_rest(calo_context *ctx, calo_source *source, calo_bytes *bytes);

calo_status calo_sink_to_fd(calo_context *ctx, int fd, calo_sink **sink);
calo_status calo_sink_to_memory(calo_context *ctx, calo_sink **sink);

/* Small writes are gathered; large ones go straight out. */
calo_status calo_sink_write(calo_context *ctx, calo_sink *sink, const void *data, size_t size);
calo_status calo_sink_write_rows(calo_context *ctx, calo_sink *sink, const calo_image *image,
                                 calo_row_order order);
calo_status calo_sink_print(calo_context *ctx, calo_sink *sink, const char *format, ...)
    CALO_PRINTF(3, 4); /* up to 255 bytes */
calo_status calo_sink_flush(calo_context *ctx, calo_sink *sink);

/* A hint that exactly `size` bytes are about to be written in parts. */
void calo_sink_announce(const calo_sink *sink, size_t size);

/* All that was written to a memory sink, until the next write. */
calo_bytes calo_sink_bytes(const calo_sink *sink);

/* Fails with "`action`: what errno says". */
calo_status calo_fail_errno(calo_context *ctx, calo_status status, const char *action);

#endif
