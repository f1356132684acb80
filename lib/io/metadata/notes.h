/* Notes: a JPEG's comments, and a PNG's texts under the keywords that its specification defines.
 * Their bytes are kept as they are, since a JPEG does not say how they are encoded. */
#ifndef CALO_IO_NOTES_H
#define CALO_IO_NOTES_H

#include <calotype/file.h>

#include "io/stream.h"

#define CALO_COMMENT "Comment"

typedef struct calo_note {
    const char *keyword;
    calo_bytes text;
} calo_note;

/* Counts from 0, and ends with NULL. */
const char *calo_note_keyword(int index);

/* Adds one to the bytes for a picture's `notes`. The text ends at its first zero, if it has one. */
calo_status calo_add_note(calo_context *ctx, calo_sink *notes, calo_note note);

/* Cuts the next off `rest`. False when none is left. */
bool calo_next_note(calo_bytes *rest, calo_note *note);

/* If not, the text is taken for Latin-1, of which ASCII is a part. */
bool calo_note_is_unicode(calo_note note);

/* Keeps only the title, the author, the description and the copyright. */
calo_status calo_notes_strip_private(calo_context *ctx, const calo_blob **notes);

/* Copies those that a format has no place for into the XMP, unless that already says such a thing.
 */
calo_status calo_notes_to_xmp(calo_context *ctx, calo_metadata *meta, calo_format format);

#endif
