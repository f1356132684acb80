/* A segment holds 64 KB at most, and each kind of metadata has its own way round that. A profile's
 * parts are numbered; Photoshop's resources and EXIF simply run on in the next segment; XMP moves
 * to an extension, which the standard packet names by its MD5 digest (XMP specification, part 3).
 */
#include "io/jpeg/metadata.h"

#include <lcms2_plugin.h>
#include <math.h>

#include "core/text.h"
#include "io/bytes.h"
#include "io/metadata/notes.h"
#include "io/metadata/photoshop.h"
#include "io/metadata/xmp.h"

#define XMP_NOTE "http://ns.adobe.com/xmp/note/"

static const calo_jpeg_kind jfif_kind = CALO_JPEG_KIND(0, "JFIF");
static const calo_jpeg_kind exif_kind = CALO_JPEG_KIND(1, "Exif");
static const calo_jpeg_kind xmp_kind = CALO_JPEG_KIND(1, "http://ns.adobe.com/xap/1.0/");
static const calo_jpeg_kind extension_kind =
    CALO_JPEG_KIND(1, "http://ns.adobe.com/xmp/extension/");
static const calo_jpeg_kind profile_kind = CALO_JPEG_KIND(2, "ICC_PROFILE");
static const calo_jpeg_kind photoshop_kind = CALO_JPEG_KIND(13, "Photoshop 3.0");
static const calo_jpeg_kind comment_kind = {CALO_JPEG_COMMENT, {(const uint8_t *)"", 0}};

/* What stands between a segment's signature and its data. */
enum {
    EXIF_PREFIX = 1,    /* padding */
    PROFILE_PREFIX = 2, /* the part's number from 1, and the number of parts */
    DIGEST_DIGITS = 32,
    EXTENSION_PREFIX = DIGEST_DIGITS + 8, /* the digest, the whole size, and the part's offset */
};

/* A JFIF segment has a version, a unit, two densities and the size of a thumbnail. */
enum {
    JFIF_UNIT_AT = 2,
    JFIF_DENSITY_AT = 3,
    JFIF_SIZE = 9,
    PER_INCH = 1,
    PER_CENTIMETRE = 2,
};

/* Reading. */

calo_status calo_jpeg_read_profile(calo_context *ctx, calo_bytes header, const calo_blob **profile)
{
    calo_bytes parts[UINT8_MAX + 1] = {0};
    for (calo_bytes body; calo_jpeg_next_segment(&header, &profile_kind, &body);)
        if (body.size > PROFILE_PREFIX && parts[body.data[0]].size == 0)
            parts[body.data[0]] = calo_bytes_after(body, PROFILE_PREFIX);
    CALO_SCOPED calo_sink *joined = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &joined));
    for (int i = 0; i < CALO_COUNT(parts); i++)
        if (parts[i].size > 0)
            CALO_TRY(calo_sink_write(ctx, joined, parts[i].data, parts[i].size));
    calo_bytes bytes = calo_sink_bytes(joined);
    if (bytes.size < 4 || calo_get_be32(bytes.data) <= bytes.size) /* it starts with its size */
        return calo_keep_bytes(ctx, bytes, profile);
    calo_report(ctx, CALO_NOTICE, "an incomplete ICC profile was ignored");
    return CALO_OK;
}

static calo_status read_exif(calo_context *ctx, calo_bytes header, const calo_blob **exif)
{
    CALO_SCOPED calo_sink *joined = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &joined));
    for (calo_bytes body; calo_jpeg_next_segment(&header, &exif_kind, &body);) {
        body = calo_bytes_after(body, EXIF_PREFIX);
        calo_bytes probe = body;
        bool starts_anew = calo_bytes_cut(&probe, "II*", 4) || calo_bytes_cut(&probe, "MM\0*", 4);
        if (starts_anew && calo_sink_bytes(joined).size > 0)
            break;
        CALO_TRY(calo_sink_write(ctx, joined, body.data, body.size));
    }
    return calo_keep_bytes(ctx, calo_sink_bytes(joined), exif);
}

static calo_status read_iptc(calo_context *ctx, calo_bytes header, const calo_blob **iptc)
{
    CALO_SCOPED calo_sink *joined = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &joined));
    for (calo_bytes body; calo_jpeg_next_segment(&header, &photoshop_kind, &body);)
        CALO_TRY(calo_sink_write(ctx, joined, body.data, body.size));
    return calo_keep_bytes(ctx, calo_photoshop_iptc(calo_sink_bytes(joined)), iptc);
}

static calo_status read_comments(calo_context *ctx, calo_bytes header, const calo_blob **notes)
{
    CALO_SCOPED calo_sink *found = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &found));
    for (calo_bytes body; calo_jpeg_next_segment(&header, &comment_kind, &body);)
        CALO_TRY(calo_add_note(ctx, found, (calo_note){CALO_COMMENT, body}));
    return calo_keep_bytes(ctx, calo_sink_bytes(found), notes);
}

calo_bytes calo_jpeg_find_xmp(calo_bytes header)
{
    calo_bytes packet = {0};
    calo_jpeg_next_segment(&header, &xmp_kind, &packet);
    return packet;
}

/* Its parts may come in any order. Gives how many bytes they hold, and with `to` places them. */
static size_t gather_extension(calo_bytes header, const char *digest, uint8_t *to, size_t room)
{
    size_t total = 0;
    for (calo_bytes body; calo_jpeg_next_segment(&header, &extension_kind, &body);) {
        if (body.size <= EXTENSION_PREFIX || memcmp(body.data, digest, DIGEST_DIGITS) != 0)
            continue;
        size_t offset = calo_get_be32(body.data + EXTENSION_PREFIX - 4);
        calo_bytes part = calo_bytes_after(body, EXTENSION_PREFIX);
        if (to && offset < room && part.size <= room - offset)
            memcpy(to + offset, part.data, part.size);
        total += part.size;
    }
    return total;
}

static calo_status read_xmp(calo_context *ctx, calo_bytes header, const calo_blob **xmp)
{
    calo_bytes standard = calo_jpeg_find_xmp(header);
    CALO_TRY(calo_keep_bytes(ctx, standard, xmp));
    char digest[2 * DIGEST_DIGITS] = "";
    if (!*xmp || !calo_xmp_find(standard, XMP_NOTE, "HasExtendedXMP", 0, digest, sizeof digest))
        return CALO_OK;
    size_t size = gather_extension(header, digest, NULL, 0);
    CALO_SCOPED uint8_t *extension = calo_alloc_zeroed(ctx, 1, size);
    if (!extension)
        return CALO_SYSTEM_FAILURE;
    gather_extension(header, digest, extension, size);
    CALO_SCOPED const calo_blob *joined = NULL;
    CALO_TRY(calo_xmp_join(ctx, *xmp, (calo_bytes){extension, size}, &joined));
    calo_blob_assign(xmp, joined);
    return CALO_OK;
}

static void read_resolution(calo_bytes header, double dpi[2])
{
    calo_bytes jfif;
    if (!calo_jpeg_next_segment(&header, &jfif_kind, &jfif) || jfif.size < JFIF_SIZE)
        return;
    int unit = jfif.data[JFIF_UNIT_AT];
    double scale = unit == PER_INCH ? 1 : unit == PER_CENTIMETRE ? 2.54 : 0;
    for (int i = 0; i < 2; i++)
        dpi[i] = scale * calo_get_be16(jfif.data + JFIF_DENSITY_AT + 2 * i);
}

calo_status calo_jpeg_read_metadata(calo_context *ctx, calo_bytes header, calo_metadata *meta)
{
    read_resolution(header, meta->dpi);
    CALO_TRY(read_exif(ctx, header, &meta->exif));
    CALO_TRY(read_xmp(ctx, header, &meta->xmp));
    CALO_TRY(read_comments(ctx, header, &meta->notes));
    return read_iptc(ctx, header, &meta->iptc);
}

/* Writing. */

static size_t room_in(const calo_jpeg_kind *kind, size_t prefix_size)
{
    return CALO_JPEG_MAX_SEGMENT - kind->signature.size - prefix_size;
}

/* Writes `data` in as many segments as it takes. */
static calo_status write_parts(calo_context *ctx, calo_sink *sink, const calo_jpeg_kind *kind,
                               uint8_t *prefix, size_t prefix_size, calo_bytes data)
{
    const size_t room = room_in(kind, prefix_size);
    for (size_t offset = 0; offset < data.size; offset += room) {
        if (kind == &profile_kind)
            prefix[0]++;
        if (kind == &extension_kind)
            calo_put_be32(prefix + EXTENSION_PREFIX - 4, offset);
        CALO_TRY(calo_jpeg_write_segment(ctx, sink, kind, (calo_bytes){prefix, prefix_size},
                                         calo_bytes_before(calo_bytes_after(data, offset), room)));
    }
    return CALO_OK;
}

static calo_status write_jfif(calo_context *ctx, const double dpi[2], calo_sink *sink)
{
    bool known = dpi[0] >= 1 && dpi[0] <= UINT16_MAX && dpi[1] >= 1 && dpi[1] <= UINT16_MAX;
    uint8_t jfif[JFIF_SIZE] = {1, 1, known ? PER_INCH : 0};
    for (int i = 0; i < 2; i++)
        calo_put_be16(jfif + JFIF_DENSITY_AT + 2 * i, known ? lround(dpi[i]) : 1);
    return write_parts(ctx, sink, &jfif_kind, NULL, 0, CALO_BYTES(jfif));
}

static calo_status write_exif(calo_context *ctx, calo_bytes exif, calo_sink *sink)
{
    if (exif.size > room_in(&exif_kind, EXIF_PREFIX))
        calo_report(ctx, CALO_NOTICE,
                    "the EXIF is over 64 KB; all of it is kept, but some programs read no further");
    return write_parts(ctx, sink, &exif_kind, (uint8_t[EXIF_PREFIX]){0}, EXIF_PREFIX, exif);
}

static calo_status write_profile(calo_context *ctx, calo_bytes profile, calo_sink *sink)
{
    const size_t room = room_in(&profile_kind, PROFILE_PREFIX);
    if (profile.size > UINT8_MAX * room)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the ICC profile is too large for JPEG; add --colorspace srgb");
    uint8_t prefix[PROFILE_PREFIX] = {0, (uint8_t)((profile.size + room - 1) / room)};
    return write_parts(ctx, sink, &profile_kind, prefix, sizeof prefix, profile);
}

static calo_status write_iptc(calo_context *ctx, const calo_blob *iptc, calo_sink *sink)
{
    CALO_SCOPED const calo_blob *resource = NULL;
    if (iptc)
        CALO_TRY(calo_photoshop_wrap_iptc(ctx, iptc, &resource));
    return write_parts(ctx, sink, &photoshop_kind, NULL, 0, calo_blob_bytes(resource));
}

static calo_status write_comments(calo_context *ctx, calo_bytes notes, calo_sink *sink)
{
    for (calo_note note; calo_next_note(&notes, &note);)
        if (strcmp(note.keyword, CALO_COMMENT) == 0)
            CALO_TRY(write_parts(ctx, sink, &comment_kind, NULL, 0, note.text));
    return CALO_OK;
}

/* An extension goes without the instructions that open and close a packet. */
static calo_bytes unwrapped(calo_bytes packet)
{
    const char *opening = "<?xpacket begin", *closing = "<?xpacket end";
    const uint8_t *end = memmem(packet.data, packet.size, closing, strlen(closing));
    if (end)
        packet.size = (size_t)(end - packet.data);
    if (calo_bytes_cut(&packet, opening, strlen(opening)))
        while (packet.size > 0 && packet.data[0] != '<')
            packet = calo_bytes_after(packet, 1);
    return packet;
}

static calo_status spell_digest(calo_context *ctx, calo_bytes bytes, char *text, size_t size)
{
    cmsHANDLE md5 = cmsMD5alloc(NULL);
    if (!md5)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory");
    cmsProfileID digest;
    cmsMD5add(md5, bytes.data, bytes.size);
    cmsMD5finish(&digest, md5);
    for (int i = 0; i < CALO_COUNT(digest.ID8); i++)
        calo_append(text, size, "%02X", digest.ID8[i]);
    return CALO_OK;
}

static calo_status write_extended_xmp(calo_context *ctx, calo_bytes extension,
                                      const char *description, calo_sink *sink)
{
    char prefix[EXTENSION_PREFIX] = "", note[256] = "";
    CALO_TRY(spell_digest(ctx, extension, prefix, sizeof prefix));
    calo_append(note, sizeof note,
                "<rdf:Description rdf:about=\"\" xmlns:xmpNote=\"" XMP_NOTE "\""
                " xmpNote:HasExtendedXMP=\"%s\"/>",
                prefix);
    CALO_SCOPED const calo_blob *described = NULL, *standard = NULL;
    CALO_TRY(calo_xmp_add(ctx, NULL, description, &described));
    CALO_TRY(calo_xmp_add(ctx, described, note, &standard));
    CALO_TRY(write_parts(ctx, sink, &xmp_kind, NULL, 0, calo_blob_bytes(standard)));
    calo_put_be32((uint8_t *)prefix + DIGEST_DIGITS, extension.size);
    return write_parts(ctx, sink, &extension_kind, (uint8_t *)prefix, sizeof prefix, extension);
}

static calo_status write_xmp(calo_context *ctx, const calo_blob *xmp, const char *description,
                             calo_sink *sink)
{
    const size_t room = room_in(&xmp_kind, 0);
    calo_bytes packet = calo_blob_bytes(xmp);
    CALO_SCOPED const calo_blob *rewritten = NULL; /* and thereby rid of its padding */
    if (*description || packet.size > room) {
        CALO_TRY(calo_xmp_add(ctx, xmp, description, &rewritten));
        packet = calo_blob_bytes(rewritten);
    }
    if (xmp && packet.size > room)
        return write_extended_xmp(ctx, unwrapped(calo_blob_bytes(xmp)), description, sink);
    return write_parts(ctx, sink, &xmp_kind, NULL, 0, packet);
}

calo_status calo_jpeg_write_metadata(calo_context *ctx, const calo_metadata *meta,
                                     const calo_blob *profile, const char *description,
                                     calo_sink *sink)
{
    CALO_TRY(calo_sink_write(ctx, sink, (uint8_t[]){0xff, CALO_JPEG_START}, CALO_JPEG_MARKER_SIZE));
    CALO_TRY(write_jfif(ctx, meta->dpi, sink));
    CALO_TRY(write_exif(ctx, calo_blob_bytes(meta->exif), sink));
    CALO_TRY(write_xmp(ctx, meta->xmp, description ? description : "", sink));
    CALO_TRY(write_profile(ctx, calo_blob_bytes(profile), sink));
    CALO_TRY(write_iptc(ctx, meta->iptc, sink));
    return write_comments(ctx, calo_blob_bytes(meta->notes), sink);
}
