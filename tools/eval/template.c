#include "template.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static const char blanks[] = " \t\r\n";

/* Copies the word at *text without its quoting, and moves past it. */
static calo_status read_word(const char **text, char *word)
{
    const char *at = *text;
    char quote = 0;
    for (; *at && (quote || !strchr(blanks, *at)); at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = quote ? 0 : *at;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *word++ = *++at;
        else if (!quote && strchr("|&;<>", *at))
            return FAIL(CALO_BAD_USAGE,
                        "--external: no shell reads the command, so %c means nothing; quote it, or "
                        "put the command in a script",
                        *at);
        else
            *word++ = *at;
    }
    *word = 0;
    *text = at;
    return quote ? FAIL(CALO_BAD_USAGE, "--external: a %c is never closed", quote) : CALO_OK;
}

static bool is_assignment(const char *text)
{
    size_t length = strspn(text, LETTERS_AND_DIGITS "_");
    return length > 0 && text[length] == '=';
}

calo_status split_command(const char *command, text_list *words)
{
    SCOPED char *word = new_array(strlen(command) + 1, 1);
    while (*(command += strspn(command, blanks))) {
        if (words->count == 0 && is_assignment(command))
            text_list_add(words, "env");
        const char *home = starts_with(command, "~/") ? getenv("HOME") : NULL;
        TRY(read_word(&command, word));
        SCOPED char *whole = new_text("%s%s", home ? home : "", home ? word + 1 : word);
        text_list_add(words, whole);
    }
    return words->count ? CALO_OK : FAIL(CALO_BAD_USAGE, "--external: the command is empty");
}

/* The name of the placeholder that the text starts with, or NULL. */
static char *placeholder_at(const char *text)
{
    if (text[0] != '{')
        return NULL;
    int length = (int)strspn(text + 1, LETTERS_AND_DIGITS "._-");
    return length > 0 && text[1 + length] == '}' ? new_text("%.*s", length, text + 1) : NULL;
}

/* The length of what the text starts with: a placeholder, a doubled brace or a byte. */
static size_t piece_length(const char *text, const char *placeholder)
{
    if (placeholder)
        return strlen(placeholder) + strlen("{}");
    return starts_with(text, "{{") || starts_with(text, "}}") ? 2 : 1;
}

void add_placeholders(text_list *names, const char *text)
{
    while (*text) {
        SCOPED char *name = placeholder_at(text);
        if (name && !text_list_has(names, name))
            text_list_add(names, name);
        text += piece_length(text, name);
    }
}

static calo_status refuse_placeholder(const char *option, const char *name, const bindings *known)
{
    SCOPED char *list = new_joined(&known->names, "}, {");
    return FAIL(CALO_BAD_USAGE, "--%s: there is no {%s} in this run; it has {%s}", option, name,
                list);
}

calo_status check_placeholders(const char *option, const char *text, const bindings *known)
{
    while (*text) {
        SCOPED char *name = placeholder_at(text);
        if (name && !bound_value(known, name))
            return refuse_placeholder(option, name, known);
        text += piece_length(text, name);
    }
    return CALO_OK;
}

char *fill_placeholders(const char *text, const bindings *values)
{
    draft filled;
    FILE *stream = draft_open(&filled);
    while (*text) {
        SCOPED char *name = placeholder_at(text);
        const char *value = name ? bound_value(values, name) : NULL;
        if (value)
            fputs(value, stream);
        else
            fwrite(text, name ? piece_length(text, name) : 1, 1, stream);
        text += piece_length(text, name);
    }
    return draft_close(&filled);
}
