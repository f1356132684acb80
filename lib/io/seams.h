/* Files that follow one another in a stream, though their decoders read to the end of it: the
 * frames of a video, or photographs from `cat`. */
#ifndef CALO_IO_SEAMS_H
#define CALO_IO_SEAMS_H

#include <calotype/file.h>

#include "io/stream.h"

typedef struct calo_seam {
    size_t at;     /* where the second file starts; 0 unless that is in the bytes */
    bool doubtful; /* what is taken for a part of the first, without proof, may be a picture */
} calo_seam;

/* `bytes` start with a file of a format that does not chain. Unless `are_all`, more may follow. */
calo_seam calo_find_seam(calo_format format, calo_bytes bytes, bool are_all);

#endif
