/* A program's own keywords are left out: their texts may hold the unedited picture, as a diagram's
 * source does, or a copy of the EXIF that would go stale. */
#include "io/metadata/notes.h"

#include <iconv.h>

#include "io/bytes.h"
#include "io/metadata/xmp.h"

#define DUBLIN_CORE "http://purl.org/dc/elements/1.1/"

typedef struct note_kind {
    const char *keyword;
    bool is_public;
    const char *prefix, *space, *property, *list; /* its counterpart in XMP, if it has one */
} note_kind;

static const note_kind kinds[] = {
    {"Title", true, "dc", DUBLIN_CORE, "title", "Alt"},
    {"Author", true, "dc", DUBLIN_CORE, "creator", "Seq"},
    {"Description", true, "dc", DUBLIN_CORE, "description", "Alt"},
    {"Copyright", true, "dc", DUBLIN_CORE, "rights", "Alt"},
    {CALO_COMMENT, false, "exif", "http://ns.adobe.com/exif/1.0/", "UserComment", "Alt"},
    {"Creation Time"},
    {"Software"},
    {"Disclaimer"},
    {"Warning"},
    {"Source"},
    {0},
};

/* The empty row if there is none. */
static const note_kind *kind_of(const char *keyword)
{
    const note_kind *kind = kinds;
    while (kind->keyword && strcmp(kind->keyword, keyword) != 0)
        kind++;
    return kind;
}

const char *calo_note_keyword(int index)
{
    return kinds[index].keyword;
}

static calo_bytes before_zero(calo_bytes bytes)
{
    return calo_bytes_before(bytes, bytes.size ? strnlen((const char *)bytes.data, bytes.size) : 0);
}

calo_status calo_add_note(calo_context *ctx, calo_sink *notes, calo_note note)
{
    const calo_bytes text = before_zero(note.text);
    if (text.size == 0)
        return CALO_OK;
    CALO_TRY(calo_sink_write(ctx, notes, note.keyword, strlen(note.keyword) + 1));
    CALO_TRY(calo_sink_write(ctx, notes, text.data, text.size));
    return calo_sink_write(ctx, notes, "", 1);
}

/* A blob ends in a zero, so even a damaged one's last keyword is a string. */
bool calo_next_note(calo_bytes *rest, calo_note *note)
{
    while (rest->size > 0) {
        note->keyword = (const char *)rest->data;
        *rest = calo_bytes_after(*rest, strlen(note->keyword) + 1);
        note->text = before_zero(*rest);
        *rest = calo_bytes_after(*rest, note->text.size + 1);
        if (kind_of(note->keyword)->keyword)
            return true;
    }
    return false;
}

bool calo_note_is_unicode(calo_note note)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        return false;
    char *from = (char *)note.text.data;
    size_t left = note.text.size, letters = 0;
    for (size_t room = 0; left > 0 && room == 0; letters++) {
        wchar_t letter;
        room = sizeof letter;
        iconv(decoder, &from, &left, &(char *){(char *)&letter}, &room);
    }
    iconv_close(decoder);
    return left == 0 && letters < note.text.size;
}

calo_status calo_notes_strip_private(calo_context *ctx, const calo_blob **notes)
{
    CALO_SCOPED calo_sink *kept = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &kept));
    calo_bytes rest = calo_blob_bytes(*notes);
    for (calo_note note; calo_next_note(&rest, &note);)
        if (kind_of(note.keyword)->is_public)
            CALO_TRY(calo_add_note(ctx, kept, note));
    calo_blob_assign(notes, NULL);
    return calo_keep_bytes(ctx, calo_sink_bytes(kept), notes);
}

/* XML has no control characters but tabs and line ends. */
static calo_status write_as_xml(calo_context *ctx, calo_note note, calo_sink *xml)
{
    const bool is_unicode = calo_note_is_unicode(note);
    for (const uint8_t *at = note.text.data; at < note.text.data + note.text.size; at++) {
        if (strchr("<>&\t\n\r", *at) || (*at > 127 && !is_unicode))
            CALO_TRY(calo_sink_print(ctx, xml, "&#%d;", *at));
        else if (*at >= ' ')
            CALO_TRY(calo_sink_write(ctx, xml, at, 1));
    }
    return CALO_OK;
}

static calo_status add_to_xmp(calo_context *ctx, calo_note note, const calo_blob **xmp)
{
    const note_kind *kind = kind_of(note.keyword);
    CALO_SCOPED calo_sink *xml = NULL;
    CALO_TRY(calo_sink_to_memory(ctx, &xml));
    CALO_TRY(calo_sink_print(ctx, xml,
                             "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">"
                             "<rdf:Description rdf:about=\"\" xmlns:%s=\"%s\"><%s:%s><rdf:%s>"
                             "<rdf:li%s>",
                             kind->prefix, kind->space, kind->prefix, kind->property, kind->list,
                             strcmp(kind->list, "Alt") == 0 ? " xml:lang=\"x-default\"" : ""));
    CALO_TRY(write_as_xml(ctx, note, xml));
    CALO_TRY(calo_sink_print(ctx, xml, "</rdf:li></rdf:%s></%s:%s></rdf:Description></rdf:RDF>",
                             kind->list, kind->prefix, kind->property));
    CALO_SCOPED const calo_blob *joined = NULL;
    CALO_TRY(calo_xmp_join(ctx, *xmp, calo_sink_bytes(xml), &joined));
    calo_blob_assign(xmp, joined);
    return CALO_OK;
}

calo_status calo_notes_to_xmp(calo_context *ctx, calo_metadata *meta, calo_format format)
{
    if (format != CALO_FORMAT_JPEG && format != CALO_FORMAT_TIFF && format != CALO_FORMAT_WEBP)
        return CALO_OK;
    bool is_seen[CALO_COUNT(kinds)] = {0};
    is_seen[kind_of(CALO_COMMENT) - kinds] = format == CALO_FORMAT_JPEG;
    calo_bytes rest = calo_blob_bytes(meta->notes);
    for (calo_note note; calo_next_note(&rest, &note);) {
        const note_kind *kind = kind_of(note.keyword);
        if (!kind->property || is_seen[kind - kinds])
            continue;
        is_seen[kind - kinds] = true;
        char value[2];
        if (!meta->xmp || !calo_xmp_find(calo_blob_bytes(meta->xmp), kind->space, kind->property, 0,
                                         value, sizeof value))
            CALO_TRY(add_to_xmp(ctx, note, &meta->xmp));
    }
    return CALO_OK;
}
