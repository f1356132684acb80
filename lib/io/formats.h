/* The table of formats: how each is named and recognised, and what it can hold. */
#ifndef CALO_IO_FORMATS_H
#define CALO_IO_FORMATS_H

#include "io/codec.h"

/* Sets of sample types and of channel counts have bit (1 << member) for each member. */
enum {
    CALO_HOLDS_U8 = 1 << CALO_U8,
    CALO_HOLDS_INTEGERS = 1 << CALO_U8 | 1 << CALO_U16,
    CALO_HOLDS_FLOAT = 1 << CALO_F32,

    CALO_HOLDS_GREY = 1 << 1,
    CALO_HOLDS_RGB = 1 << 3,
    CALO_HOLDS_RGBA = 1 << 4,
    CALO_HOLDS_ANY_CHANNELS = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4,
};

/* How much a file can say about its colours. */
typedef enum calo_tagging {
    CALO_TAGS_NOTHING,
    CALO_TAGS_PRIMARIES,
    CALO_TAGS_PROFILE,
} calo_tagging;

typedef struct calo_format_info {
    const char *name;
    const char *extensions[4]; /* the usual one first */
    calo_decoder *decode;      /* NULL where this build cannot read it */
    calo_encoder *encode;
    unsigned types, channels; /* that can be written */
    calo_tagging tagging;
    bool linear;   /* its values are taken for light */
    bool lossy;    /* it has a quality */
    bool gain_map; /* it can carry one */
    bool chains;   /* its decoder stops at its end; the others need io/seams.h in a stream */
} calo_format_info;

/* An empty row for CALO_FORMAT_UNKNOWN, and for any number that is no format. */
const calo_format_info *calo_format_info_of(calo_format format);

/* By its signature alone, so the pipe format and most raw files count as TIFF. */
calo_format calo_format_of_start(calo_bytes bytes);

/* Recognises what comes next in a source, and consumes none of it. What is no picture, or is in a
 * format that cannot be read, is refused by name. */
calo_status calo_format_sniff(calo_context *ctx, calo_source *source, calo_format *format);

/* The same from the first bytes alone, so most raw files count as TIFF. */
calo_status calo_format_glance(calo_context *ctx, calo_source *source, calo_format *format);

#endif
