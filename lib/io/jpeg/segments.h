/* The segments that stand before a JPEG's compressed data (ITU-T T.81, annex B). */
#ifndef CALO_IO_JPEG_SEGMENTS_H
#define CALO_IO_JPEG_SEGMENTS_H

#include "io/stream.h"

/* The byte that follows 0xff. */
enum {
    CALO_JPEG_RESTART = 0xd0, /* the first of eight, used in turn */
    CALO_JPEG_START = 0xd8,
    CALO_JPEG_END = 0xd9,
    CALO_JPEG_SCAN = 0xda,
    CALO_JPEG_APP = 0xe0, /* the first of sixteen */
    CALO_JPEG_COMMENT = 0xfe,
};

enum {
    CALO_JPEG_MARKER_SIZE = 2,
    CALO_JPEG_SEGMENT_HEAD = 4,    /* the marker and the length */
    CALO_JPEG_MAX_SEGMENT = 65533, /* bytes after those */
};

typedef struct calo_jpeg_header {
    calo_bytes bytes; /* from the start of the file to the first scan's compressed data */
    int frame_marker; /* says which coding process the file uses */
    int precision;    /* bits in a sample */
    size_t height_at; /* offset of the frame's height: two bytes, high first */
} calo_jpeg_header;

/* False if the bytes end before there has been a frame and the head of a scan. */
bool calo_jpeg_find_header(calo_bytes file, calo_jpeg_header *header);

/* Application segments of one kind share a marker, and a signature at the start of each. */
typedef struct calo_jpeg_kind {
    int marker;
    calo_bytes signature;
} calo_jpeg_kind;

/* The signature ends in the string's zero byte. */
#define CALO_JPEG_KIND(app, text)                 \
    {                                             \
        CALO_JPEG_APP + (app),                    \
        {                                         \
            (const uint8_t *)(text), sizeof(text) \
        }                                         \
    }

/* Cuts `rest` up to the end of its next segment of that kind, and gives what follows the
 * signature. False when none is left. */
bool calo_jpeg_next_segment(calo_bytes *rest, const calo_jpeg_kind *kind, calo_bytes *body);

/* Writes the signature, `prefix` and `body` as one segment, which they must fit. */
calo_status calo_jpeg_write_segment(calo_context *ctx, calo_sink *sink, const calo_jpeg_kind *kind,
                                    calo_bytes prefix, calo_bytes body);

#endif
