#include "escape.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

/* The length of the well-formed UTF-8 character at `text` (RFC 3629), or 0. */
static int character_length(const uint8_t *text)
{
    uint8_t lead = text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    /* The second byte's range keeps out long forms, surrogates and all beyond U+10FFFF. */
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (text[1] < low || text[1] > high)
        return 0;
    int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (int i = 2; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

static bool is_control(const uint8_t *text)
{
    return text[0] < 0x20 || text[0] == 0x7f || (text[0] == 0xc2 && text[1] < 0xa0);
}

static char *escape_into(char *text, const char *bytes, bool keep_controls)
{
    char *end = text;
    for (const uint8_t *at = (const uint8_t *)bytes; *at;) {
        int length = character_length(at);
        if (length > 0 && (keep_controls || !is_control(at))) {
            end = mempcpy(end, at, length);
            at += length;
        } else {
            end += sprintf(end, "\\x%02x", *at++);
        }
    }
    *end = 0;
    return text;
}

static char *escape(const char *bytes, bool keep_controls)
{
    return escape_into(new_array(strlen(bytes) + 1, ESCAPE_LENGTH), bytes, keep_controls);
}

char *escape_line(char *text, const char *bytes)
{
    return escape_into(text, bytes, false);
}

char *escape_for_terminal(const char *bytes)
{
    return escape(bytes, false);
}

static void *allocate(size_t size)
{
    return needed(malloc(size));
}

void json_needs_memory(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *json_text(const char *bytes)
{
    if (!bytes)
        return json_null();
    SCOPED char *text = escape(bytes, true);
    return needed(json_string(text));
}

char *json_line(const json_t *value)
{
    SCOPED char *text = needed(json_dumps(value, JSON_REAL_PRECISION(7)));
    return new_text("%s\n", text);
}
