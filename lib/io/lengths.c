#include "io/lengths.h"

#include "core/numeric.h"
#include "io/bmp.h"
#include "io/bytes.h"
#include "io/config.h"
#include "io/exr.h"
#include "io/formats.h"
#include "io/hdr.h"
#include "io/ifd.h"
#include "io/png/chunks.h"

enum {
    RIFF_HEAD = 8,
    BOX_HEAD = 8,
    LONG_BOX_HEAD = 16,
    LONGEST_ENTRY = 20,    /* of a TIFF directory */
    DEEPEST_DIRECTORY = 4, /* a page, a sub-picture, its EXIF, and that one's child */
    MOST_VISITS = 4 << 20, /* to fields and strips, however large the file */
};

static size_t png_length(calo_bytes bytes)
{
    calo_bytes rest = calo_bytes_after(bytes, CALO_PNG_SIGNATURE_SIZE);
    for (calo_png_chunk chunk; calo_png_next_chunk(&rest, &chunk);)
        if (calo_png_chunk_is(chunk, "IEND"))
            return (size_t)(chunk.body.data - bytes.data) + chunk.body.size + CALO_PNG_CHUNK_TAIL;
    return SIZE_MAX;
}

/* HEIC, AVIF and CR3 are rows of boxes, each with its size and then a name of four letters. */

static bool is_further_box(calo_bytes box)
{
    if (box.size < BOX_HEAD || calo_format_of_start(box) || memcmp(box.data + 4, "ftyp", 4) == 0)
        return false;
    for (int i = 4; i < BOX_HEAD; i++)
        if (box.data[i] < ' ' || box.data[i] > '~')
            return false;
    return true;
}

static size_t boxes_length(calo_bytes bytes)
{
    calo_bytes rest = bytes;
    do {
        uint64_t size = calo_get_be32(rest.data);
        if (size == 1 && rest.size >= LONG_BOX_HEAD)
            size = calo_get_unsigned(rest.data + BOX_HEAD, 8, true);
        if (size < BOX_HEAD || size > rest.size) /* 0 stands for all the rest */
            return SIZE_MAX;
        rest = calo_bytes_after(rest, size);
    } while (is_further_box(rest));
    return bytes.size - rest.size;
}

/* A TIFF's directories, their values and the pixels may lie in any order. */

typedef struct tiff_walk {
    double end;
    bool points_outside; /* to a directory or a value: damage, unless more bytes are to come */
    size_t visits;
} tiff_walk;

/* Each field and strip takes up bytes of its own, so with more visits than bytes the directories
 * point in a circle. */
static bool may_go_on(const tiff_walk *walk, const calo_ifd *ifd)
{
    return walk->end <= (double)ifd->file.size && (double)walk->visits <= walk->end &&
           walk->visits < MOST_VISITS;
}

static void reach(tiff_walk *walk, double end)
{
    walk->end = end > walk->end ? end : walk->end;
    walk->visits++;
}

static void reach_part(tiff_walk *walk, const calo_ifd *ifd, calo_bytes part)
{
    reach(walk, part.data ? (double)((size_t)(part.data - ifd->file.data) + part.size) : 0);
}

static void walk_fields(tiff_walk *walk, const calo_ifd *ifd)
{
    static const int pieces[][2] = {
        {CALO_TAG_STRIP_OFFSETS, CALO_TAG_STRIP_SIZES},
        {CALO_TAG_TILE_OFFSETS, CALO_TAG_TILE_SIZES},
        {CALO_TAG_THUMBNAIL_OFFSET, CALO_TAG_THUMBNAIL_SIZE},
    };
    const calo_bytes table = calo_ifd_table(ifd);
    reach_part(walk, ifd, table);
    walk->points_outside |=
        !table.data || ifd->offset + table.size + LONGEST_ENTRY > ifd->file.size;
    for (int i = 0; i < ifd->count; i++) {
        const calo_field field = calo_ifd_field(ifd, i);
        reach_part(walk, ifd, calo_field_bytes(field));
        walk->points_outside |= !field.data && calo_field_word(field) > 0;
    }
    for (int kind = 0; kind < CALO_COUNT(pieces); kind++) {
        const calo_field offsets = calo_ifd_find(ifd, pieces[kind][0]),
                         sizes = calo_ifd_find(ifd, pieces[kind][1]);
        for (size_t i = 0; i < offsets.count && may_go_on(walk, ifd); i++)
            reach(walk, calo_field_number(offsets, i) + calo_field_number(sizes, i));
    }
}

static bool has_next(const calo_ifd *ifd)
{
    const calo_bytes link = calo_ifd_link(ifd);
    return calo_get_unsigned(link.data, (int)link.size, ifd->big_endian) != 0;
}

/* Only pictures' directories are `chained`: where the link would be, EXIF's may hold anything. */
static void walk_directories(tiff_walk *walk, calo_ifd ifd, bool chained, int depth)
{
    static const int children[] = {CALO_TAG_SUB_IFDS, CALO_TAG_EXIF_IFD, CALO_TAG_GPS_IFD,
                                   CALO_TAG_INTEROP_IFD};
    for (; may_go_on(walk, &ifd); ifd = calo_ifd_next(&ifd)) {
        walk_fields(walk, &ifd);
        for (int kind = 0; kind < CALO_COUNT(children) && depth < DEEPEST_DIRECTORY; kind++) {
            const calo_field offsets = calo_ifd_find(&ifd, children[kind]);
            for (size_t i = 0; i < offsets.count && may_go_on(walk, &ifd); i++)
                walk_directories(walk, calo_ifd_at(&ifd, calo_field_number(offsets, i)),
                                 children[kind] == CALO_TAG_SUB_IFDS, depth + 1);
        }
        if (!chained || !has_next(&ifd))
            break;
    }
}

static size_t tiff_length(calo_bytes bytes, bool are_all)
{
    tiff_walk walk = {0};
    walk_directories(&walk, calo_ifd_first(bytes), true, 1);
    const bool goes_on = walk.end > (double)bytes.size || (walk.points_outside && !are_all);
    return goes_on ? SIZE_MAX : (size_t)walk.end;
}

static size_t raw_length(calo_bytes bytes, bool are_all)
{
    if (calo_ifd_first(bytes).count > 0)
        return tiff_length(bytes, are_all);
    calo_bytes name = calo_bytes_after(bytes, 4);
    return calo_bytes_cut(&name, "ftyp", 4) ? boxes_length(bytes) : 0;
}

size_t calo_stated_length(calo_format format, calo_bytes bytes, bool are_all)
{
    switch (format) {
    case CALO_FORMAT_PNG:
        return png_length(bytes);
    case CALO_FORMAT_WEBP:
        return RIFF_HEAD + calo_get_unsigned(bytes.data + 4, 4, false);
    case CALO_FORMAT_TIFF:
        return tiff_length(bytes, are_all);
    case CALO_FORMAT_RAW:
        return raw_length(bytes, are_all);
    case CALO_FORMAT_HEIC:
    case CALO_FORMAT_AVIF:
        return boxes_length(bytes);
    case CALO_FORMAT_BMP:
        return calo_bmp_length(bytes);
    case CALO_FORMAT_HDR:
        return calo_hdr_length(bytes);
    case CALO_FORMAT_EXR:
        return CALO_HAS_OPENEXR ? calo_exr_length(bytes) : 0;
    default:
        return 0;
    }
}
