/* Most files say where they end. A camera's JPEG does not: it may be followed by padding, a
 * preview, a gain map, a depth map, a video or the unedited shot, and those are not the next
 * photograph. Some are listed in its Multi-Picture Format index (CIPA DC-007), and some are not. */
#include "io/seams.h"

#include "io/bytes.h"
#include "io/formats.h"
#include "io/jpeg/segments.h"
#include "io/lengths.h"
#include "io/metadata/exif.h"
#include "io/raw.h"

enum {
    MPF_ENTRIES = 0xb002, /* a tag, with an entry for each picture */
    MPF_ENTRY_SIZE = 16,
    BOX_SIZE_BYTES = 4,
    MOST_INNER_TIFFS = 64, /* in a raw file, as maker notes and the EXIF of previews */
    RAW_SIGNATURE = 16,    /* so many first bytes are the same in all files of a camera */
};

static bool starts_with(calo_bytes bytes, const char *start)
{
    return calo_bytes_cut(&bytes, start, strlen(start));
}

static bool starts_jpeg(calo_bytes bytes)
{
    return starts_with(bytes, "\xff\xd8\xff");
}

static bool starts_other_format(calo_bytes bytes, size_t at)
{
    const calo_format format = calo_format_of_start(calo_bytes_after(bytes, at));
    return format != CALO_FORMAT_UNKNOWN && format != CALO_FORMAT_JPEG;
}

static size_t skip_padding(calo_bytes bytes, size_t from)
{
    size_t end = from;
    while (end < bytes.size && (bytes.data[end] <= ' ' || bytes.data[end] == 0xff) &&
           !starts_jpeg(calo_bytes_after(bytes, end)))
        end++;
    /* HEIC and AVIF start with a size, which would pass for padding. */
    for (size_t at = end - from > BOX_SIZE_BYTES ? end - BOX_SIZE_BYTES : from; at < end; at++)
        if (starts_other_format(bytes, at))
            return at;
    return end;
}

/* JPEG. */

typedef struct jpeg {
    bool is_there;        /* at least its header */
    calo_bytes exif, mpf; /* NULL where it has none */
    size_t end;           /* after its end marker; 0 if that is not in the bytes */
    size_t listed_end;    /* of all that its index lists; 0 without one */
} jpeg;

/* The offset of the next such marker, or the size of the bytes. */
static size_t find_marker(calo_bytes bytes, size_t from, int marker)
{
    for (; from + 1 < bytes.size; from++) {
        const uint8_t *found = memchr(bytes.data + from, 0xff, bytes.size - from - 1);
        if (!found)
            break;
        from = (size_t)(found - bytes.data);
        if (found[1] == marker)
            return from;
    }
    return bytes.size;
}

static size_t end_of_listed(calo_bytes bytes, calo_bytes mpf)
{
    const calo_ifd index = calo_ifd_first(mpf);
    const calo_bytes entries = calo_ifd_bytes(&index, MPF_ENTRIES);
    size_t end = 0;
    for (size_t at = 0; at + MPF_ENTRY_SIZE <= entries.size; at += MPF_ENTRY_SIZE) {
        const size_t offset = calo_get_unsigned(entries.data + at + 8, 4, index.big_endian);
        const size_t size = calo_get_unsigned(entries.data + at + 4, 4, index.big_endian);
        const size_t start = (size_t)(mpf.data - bytes.data) + offset;
        /* An editor may have dropped the pictures and kept the index. */
        const bool is_there = offset > 0 && starts_jpeg(calo_bytes_after(bytes, start));
        const size_t reach = is_there ? start + size : 1;
        end = reach > end ? reach : end;
    }
    return end;
}

static calo_bytes find_segment(calo_bytes header, calo_jpeg_kind kind)
{
    calo_bytes body = {0};
    calo_jpeg_next_segment(&header, &kind, &body);
    return body;
}

static jpeg survey(calo_bytes bytes, size_t start)
{
    calo_jpeg_header header;
    if (!calo_jpeg_find_header(calo_bytes_after(bytes, start), &header))
        return (jpeg){0};
    jpeg found = {
        true,
        calo_bytes_after(find_segment(header.bytes, (calo_jpeg_kind)CALO_JPEG_KIND(1, "Exif")), 1),
        find_segment(header.bytes, (calo_jpeg_kind)CALO_JPEG_KIND(2, "MPF")),
    };
    const size_t end = find_marker(bytes, start + header.bytes.size, CALO_JPEG_END);
    found.end = end < bytes.size ? end + CALO_JPEG_MARKER_SIZE : 0;
    found.listed_end = end_of_listed(bytes, found.mpf);
    return found;
}

/* A start marker, then a whole segment and the next marker, which a video has no chance to mimic.
 */
static size_t find_start(calo_bytes bytes, size_t from)
{
    for (; (from = find_marker(bytes, from, CALO_JPEG_START)) < bytes.size; from++) {
        const calo_bytes first = calo_bytes_after(bytes, from + CALO_JPEG_MARKER_SIZE);
        if (first.size >= CALO_JPEG_SEGMENT_HEAD && starts_with(first, "\xff") &&
            starts_with(calo_bytes_after(first, 2 + calo_get_be16(first.data + 2)), "\xff"))
            break;
    }
    return from;
}

static double time_taken(const jpeg *photo)
{
    const calo_exif exif = calo_exif_open(photo->exif);
    return calo_exif_shot(&exif).time;
}

/* Within a maker's own trailer, a photograph of the same moment is the unedited shot. */
static bool stands_alone(const jpeg *first, double first_time, const jpeg *next, bool adjoins)
{
    if (next->mpf.data && !next->listed_end) /* it is in another's index */
        return false;
    if (!next->exif.data && !next->mpf.data)
        return adjoins && !first->exif.data && !first->mpf.data;
    return adjoins || time_taken(next) != first_time;
}

static calo_seam find_jpeg_seam(calo_bytes bytes)
{
    const jpeg first = survey(bytes, 0);
    const double first_time = time_taken(&first);
    calo_seam seam = {0};
    for (size_t end = first.end; end > 0;) {
        const size_t adjoining = skip_padding(bytes, end);
        if (starts_other_format(bytes, adjoining))
            return (calo_seam){adjoining, seam.doubtful};
        const size_t start = find_start(bytes, end);
        const jpeg next = survey(bytes, start);
        const bool is_listed = start < first.listed_end;
        if (next.is_there && !is_listed &&
            stands_alone(&first, first_time, &next, start == adjoining))
            return (calo_seam){start, seam.doubtful};
        seam.doubtful |= next.is_there && !is_listed;
        end = next.end;
    }
    return seam;
}

/* The others. Raw files need a search, since makers keep parts where no directory points. */

/* The offset of the next raw file of the first one's kind, or 0. */
static size_t find_raw(calo_bytes bytes, size_t from)
{
    const bool is_tiff = calo_ifd_first(bytes).count > 0;
    const calo_bytes signature = calo_bytes_before(bytes, is_tiff ? 4 : RAW_SIGNATURE);
    size_t at = from > 0 ? from : 1;
    for (int tries = 0; tries < MOST_INNER_TIFFS && at < bytes.size; tries++, at++) {
        const uint8_t *found =
            memmem(bytes.data + at, bytes.size - at, signature.data, signature.size);
        if (!found)
            break;
        at = (size_t)(found - bytes.data);
        if (!is_tiff || calo_tiff_is_raw(calo_bytes_after(bytes, at)))
            return at;
    }
    return 0;
}

/* What seems to follow a raw file may be more of it: a preview, which has no EXIF, or samples that
 * mimic a signature as short as PNM's. */
static bool may_follow_raw(calo_format format, calo_bytes next)
{
    if (format == CALO_FORMAT_JPEG)
        return survey(next, 0).exif.data != NULL;
    return !calo_format_info_of(format)->chains;
}

calo_seam calo_find_seam(calo_format format, calo_bytes bytes, bool are_all)
{
    if (format == CALO_FORMAT_JPEG)
        return find_jpeg_seam(bytes);
    const size_t end = calo_stated_length(format, bytes, are_all);
    if (end > bytes.size)
        return (calo_seam){.doubtful = true};
    const bool is_raw = format == CALO_FORMAT_RAW || calo_tiff_is_raw(bytes);
    const size_t adjoining = skip_padding(bytes, end);
    const calo_bytes next = calo_bytes_after(bytes, adjoining);
    const calo_format following = calo_format_of_start(next);
    if (end > 0 && following && (!is_raw || may_follow_raw(following, next)))
        return (calo_seam){adjoining};
    return (calo_seam){is_raw ? find_raw(bytes, end) : 0, next.size > 0};
}
