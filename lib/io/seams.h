/* Files that follow one another in a stream, though their decoders read to the end of it: the
 * frames of a video, or photographs from `cat`. */
#ifndef CALO_IO_SEAMS_H
#define CALO_IO_SEAMS_H

#include <calotype/file.h>

#include "io/stream.h"

typedef struct calo_seam {
    size_t at;     /* where the second file starts; 0 unless that is in the bytes */
    bool doubtful; /* before it is a JPEG that was taken for a part of the first, without proof */
} calo_seam;

bool calo_has_seams(calo_format format);

/* `bytes` start with a file of such a format. */
calo_seam calo_find_seam(calo_format format, calo_bytes bytes);

#endif
