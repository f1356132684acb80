/* The files that go with pictures: texts and colour profiles. */
#include <calotype/file.h>
#include <iconv.h>

#include "file/input.h"
#include "file/output.h"
#include "io/bytes.h"

enum {
    LARGEST_FILE = 64 << 20 /* far beyond any real one: it stops /dev/zero, or a video by mistake */
};

static calo_status read_whole(calo_context *ctx, calo_source *source, calo_bytes *bytes)
{
    CALO_TRY(calo_source_peek(ctx, source, LARGEST_FILE + 1, bytes));
    if (bytes->size > LARGEST_FILE)
        return calo_fail(ctx, CALO_BAD_INPUT, "is over %d MB; check that it is the right file",
                         LARGEST_FILE >> 20);
    return CALO_OK;
}

static calo_status from_utf16(calo_context *ctx, calo_bytes bytes, const calo_blob **text)
{
    CALO_SCOPED calo_blob *blob = NULL;
    uint8_t *start;
    size_t room = bytes.size / 2 * 3;
    CALO_TRY(calo_blob_reserve(ctx, room, &blob, &start));
    iconv_t converter = iconv_open("UTF-8", "UTF-16"); /* which heeds the mark, and drops it */
    if ((intptr_t)converter == -1)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "cannot convert UTF-16 here; save it as UTF-8");
    char *from = (char *)bytes.data, *to = (char *)start;
    bool converted = iconv(converter, &from, &bytes.size, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted)
        return calo_fail(ctx, CALO_BAD_INPUT, "is damaged UTF-16 text; save it as UTF-8");
    *to = 0;
    blob->size -= room;
    *text = CALO_TAKE(blob);
    return CALO_OK;
}

static bool is_binary(const calo_blob *text)
{
    for (size_t i = 0; i < text->size; i++) {
        uint8_t byte = text->data[i];
        if (byte < ' ' && (byte < '\t' || byte > '\r'))
            return true;
    }
    return false;
}

calo_status calo_read_text(calo_context *ctx, calo_source *source, void *data)
{
    calo_bytes bytes;
    CALO_SCOPED const calo_blob *text = NULL;
    CALO_TRY(read_whole(ctx, source, &bytes));
    calo_bytes_cut(&bytes, "\xef\xbb\xbf", 3);
    uint32_t mark = bytes.size >= 2 ? calo_get_be16(bytes.data) : 0;
    if (mark == 0xfeff || mark == 0xfffe)
        CALO_TRY(from_utf16(ctx, bytes, &text));
    else
        CALO_TRY(calo_blob_new(ctx, bytes.data, bytes.size, &text));
    if (is_binary(text))
        return calo_fail(ctx, CALO_BAD_INPUT, "is not a text file; save it as plain UTF-8 text");
    *(const calo_blob **)data = CALO_TAKE(text);
    return CALO_OK;
}

calo_status calo_load_text(calo_context *ctx, const char *path, const calo_blob **text)
{
    *text = NULL;
    return calo_read_file(ctx, path, calo_read_text, text);
}

static calo_status write_text(calo_context *ctx, calo_sink *sink, const void *data)
{
    const calo_blob *text = data;
    return calo_sink_write(ctx, sink, text->data, text->size);
}

calo_status calo_save_text(calo_context *ctx, const calo_blob *text, const char *path, bool replace)
{
    return calo_write_file(ctx, path, replace, write_text, text);
}

static calo_status read_space(calo_context *ctx, calo_source *source, void *space)
{
    calo_bytes bytes;
    CALO_SCOPED const calo_blob *profile = NULL;
    CALO_TRY(read_whole(ctx, source, &bytes));
    CALO_TRY(calo_blob_new(ctx, bytes.data, bytes.size, &profile));
    return calo_space_from_profile(ctx, profile, space);
}

calo_status calo_load_space(calo_context *ctx, const char *path, calo_space *space)
{
    return calo_read_file(ctx, path, read_space, space);
}
