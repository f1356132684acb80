#include "names.h"

#include <stdio.h>
#include <string.h>

#include "console.h"
#include "folders.h"
#include "inputs.h"
#include "signals.h"

enum {
    DIR,
    NAME,
    EXT,
};

static const char *const placeholders[] = {"{dir}", "{name}", "{ext}"};

/* The one that `text` starts with, or -1. */
static int placeholder_at(const char *text)
{
    for (int i = 0; i < COUNT(placeholders); i++)
        if (starts_with(text, placeholders[i]))
            return i;
    return -1;
}

bool is_per_input(const char *pattern)
{
    return strstr(pattern, placeholders[NAME]) != NULL;
}

bool has_placeholder(const char *pattern)
{
    while (*pattern && placeholder_at(pattern) < 0)
        pattern++;
    return *pattern != 0;
}

bool names_folder(const char *path)
{
    return path[strlen(path) - 1] == '/' || is_folder(path);
}

calo_status check_pattern(const char *option, const char *pattern)
{
    for (const char *brace = pattern; (brace = strchr(brace, '{')); brace++) {
        const char *end = strchr(brace, '}');
        if (!end || placeholder_at(brace) >= 0)
            continue;
        SCOPED char *word = new_text("%.*s", (int)(end + 1 - brace), brace);
        calo_suggestion suggestion = {word};
        for (int i = 0; i < COUNT(placeholders); i++)
            calo_suggest(&suggestion, placeholders[i]);
        if (suggestion.nearest)
            return FAIL(CALO_BAD_USAGE, "--%s: there is no %s; did you mean %s?", option, word,
                        suggestion.nearest);
    }
    return CALO_OK;
}

/* A folder's path without the parts that could lead out of another: the root, "." and "..". */
static char *confined(const char *folder)
{
    SCOPED char *parts = new_text("%s", folder);
    char *inner = new_array(strlen(folder) + 1, 1), *end = inner, *rest = parts;
    for (char *part; (part = strsep(&rest, "/"));)
        if (part[0] && strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
            end += sprintf(end, "%s%s", end > inner ? "/" : "", part);
    return inner;
}

/* For an input whose name does not say. */
static calo_format format_by_content(const char *path, uint32_t accept)
{
    attempt work = {needed(calo_context_new(NULL))};
    calo_format format = CALO_FORMAT_UNKNOWN;
    input file;
    calo_status status = is_device(path) ? CALO_BAD_INPUT : input_open(&work, path, &file);
    if (status == CALO_OK) {
        calo_image *header = NULL;
        const calo_load_options options = {.accept = accept, .header_only = true};
        status = calo_reader_next(work.ctx, file.reader, &options, &header);
        format = calo_reader_format(file.reader);
        calo_image_free(header);
        input_close(&file);
    }
    if (status == CALO_SYSTEM_FAILURE) /* a guess would give the result another format */
        exit_between_writes(attempt_told(&work, status));
    calo_context_free(work.ctx);
    return format;
}

static const char *extension_for(const char *path, const char *own, calo_format format,
                                 uint32_t accept)
{
    if (!format && calo_format_writable(calo_format_named(own)))
        return own;
    if (!format && !calo_format_named(own))
        format = format_by_content(path, accept);
    return calo_format_extension(calo_format_writable(format) ? format : CALO_FORMAT_JPEG);
}

static char *fill_in(const char *pattern, const char *const values[])
{
    size_t size = 1;
    for (const char *at = pattern; *at; at++) {
        int which = placeholder_at(at);
        size += which >= 0 ? strlen(values[which]) : 1;
    }
    char *text = new_array(size, 1), *end = text;
    while (*pattern) {
        int which = placeholder_at(pattern);
        if (which >= 0)
            end = stpcpy(end, values[which]);
        else if (*pattern != '/' || end == text || end[-1] != '/') /* {dir} may be empty */
            *end++ = *pattern;
        pattern += which >= 0 ? strlen(placeholders[which]) : 1;
    }
    return text;
}

char *expand_pattern(const char *pattern, const char *path, calo_format format, uint32_t accept)
{
    path = is_standard(path) ? "stdin" : path;
    SCOPED char *name = without_extension(base_name(path));
    const char *dot = base_name(path) + strlen(name); /* or the end */
    SCOPED char *folder = folder_of(path);
    SCOPED char *inner = confined(folder);
    bool wants_extension = strstr(pattern, placeholders[EXT]);
    const char *const values[] = {
        /* With no output folder before it, {dir} is the input's own. */
        [DIR] = placeholder_at(pattern) == DIR ? folder : inner,
        [NAME] = name,
        [EXT] = wants_extension ? extension_for(path, *dot ? dot + 1 : "", format, accept) : "",
    };
    return fill_in(pattern, values);
}
