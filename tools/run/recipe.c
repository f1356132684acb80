#include "run/recipe.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"

/* Users keep recipes. A new step or option leaves the old ones valid, so this rises only if a text
 * comes to mean something else. */
static const char version[] = "1";

/* Far beyond any real one: they stop a file that is no recipe. */
enum {
    MOST_STEPS = 1000,
    MOST_WORDS = 1000,
};

/* What word processors and web pages make of what was typed. Each list ends with NULL. */
static const char *const blanks[] = {" ",      "\t",     "\f",     "\v",     "\u00a0", "\u2009",
                                     "\u200b", "\u202f", "\u3000", "\ufeff", NULL};
static const char *const dashes[] = {"-", "\u2010", "\u2011", "\u2013", "\u2014", "\u2212", NULL};
static const char *const minus_signs[] = {"\u2212", NULL};
static const char *const single_curls[] = {"\u2018", "\u2019", "\u201a", NULL};
static const char *const double_curls[] = {"\u201c", "\u201d", "\u201e", NULL};
static const char *const single_quotes[] = {"'", NULL};
static const char *const double_quotes[] = {"\"", NULL};
static const char *const line_ends[] = {"\r\n", "\n", "\r", NULL};
static const char *const separators[] = {"!", "|", NULL};

typedef struct scanner {
    const char *at, *file;
    int line;
    char *word, *end; /* what has been read of a word, which the whole text could not overfill */
    recipe *read;
    bool step_is_open; /* no separator has followed its words */
    bool line_is_new;  /* nothing has been read on it */
} scanner;

static calo_status refuse(const scanner *in, const char *fault)
{
    if (!in->file)
        return FAIL(CALO_BAD_USAGE, "in the chain, %s", fault);
    return FAIL(CALO_BAD_USAGE, "%s: line %d: %s", in->file, in->line, fault);
}

/* The length of the mark that the text starts with; 0 if there is none. */
static size_t mark_at(const char *text, const char *const *marks)
{
    for (; *marks; marks++)
        if (text[0] == (*marks)[0] && starts_with(text, *marks))
            return strlen(*marks);
    return 0;
}

static bool take(scanner *in, const char *const *marks)
{
    const size_t length = mark_at(in->at, marks);
    in->at += length;
    return length > 0;
}

static const char *after_all(const char *text, const char *const *marks)
{
    for (size_t length; (length = mark_at(text, marks));)
        text += length;
    return text;
}

static bool ends_line(const char *text)
{
    return !*text || mark_at(text, line_ends);
}

/* A backslash at the end of a line, where nobody sees the blanks behind it. */
static bool is_continuation(const char *text)
{
    return *text == '\\' && ends_line(after_all(text + 1, blanks));
}

static bool take_continuation(scanner *in)
{
    if (!is_continuation(in->at))
        return false;
    in->at = after_all(in->at + 1, blanks);
    in->line += take(in, line_ends);
    return true;
}

static bool ends_word(const char *text)
{
    return ends_line(text) || mark_at(text, blanks) || mark_at(text, separators) ||
           is_continuation(text);
}

/* Copies one byte. A backslash before any but the `escapable` ones is itself, as in a path. */
static void take_byte(scanner *in, const char *escapable)
{
    in->at += in->at[0] == '\\' && in->at[1] && strchr(escapable, in->at[1]);
    *in->end++ = *in->at++;
}

/* Passes an opening quote, and returns the marks that close it; NULL if there is none. Within a
 * word a curl is an apostrophe. */
static const char *const *take_opening_quote(scanner *in)
{
    const bool may_curl = in->end == in->word || in->end[-1] == '=';
    return take(in, single_quotes)              ? single_quotes
           : take(in, double_quotes)            ? double_quotes
           : may_curl && take(in, single_curls) ? single_curls
           : may_curl && take(in, double_curls) ? double_curls
                                                : NULL;
}

static calo_status take_quoted(scanner *in, const char *const *closing)
{
    while (!take(in, closing)) {
        if (ends_line(in->at))
            return refuse(in, "a quote is never closed");
        if (take_continuation(in))
            *in->end++ = ' ';
        else
            take_byte(in, closing == double_quotes ? "\"\\" : "");
    }
    return CALO_OK;
}

/* A typographic dash stands for two before a name, and for one before a letter or a number. */
static void take_dashes(scanner *in)
{
    const char *after = after_all(in->at, dashes);
    if (after == in->at + strspn(in->at, "-"))
        return;
    const bool before_name = isalpha((unsigned char)after[0]) && !ends_word(after + 1);
    in->end = stpcpy(in->end, before_name ? "--" : "-");
    in->at = after;
}

static calo_status take_word(scanner *in)
{
    in->end = in->word;
    take_dashes(in);
    while (!ends_word(in->at)) {
        const char *const *closing = take_opening_quote(in);
        if (closing)
            TRY(take_quoted(in, closing));
        else if (take(in, minus_signs))
            *in->end++ = '-';
        else
            take_byte(in, " '\"\\!|#");
    }
    *in->end = 0;
    return CALO_OK;
}

static calo_status add_word(scanner *in)
{
    recipe *read = in->read;
    const int line = in->line;
    TRY(take_word(in));
    if (!in->step_is_open || (in->line_is_new && in->word[0] != '-')) {
        if (read->count == MOST_STEPS)
            return refuse(in, "there are too many steps");
        read->steps = needed(reallocarray(read->steps, read->count + 1, sizeof(phrase)));
        read->steps[read->count++] = (phrase){line};
    }
    text_list *words = &read->steps[read->count - 1].words;
    if (words->count == MOST_WORDS)
        return refuse(in, "a step has too many words");
    text_list_add(words, in->word);
    in->step_is_open = true;
    return CALO_OK;
}

/* `--colour #ff8800` is what it seems. */
static bool is_comment(const scanner *in)
{
    if (*in->at != '#')
        return false;
    const size_t digits = strspn(in->at + 1, "0123456789abcdefABCDEF");
    const bool follows_option = in->step_is_open && !in->line_is_new && starts_with(in->word, "--");
    return !(follows_option && (digits == 3 || digits == 6) && ends_word(in->at + 1 + digits));
}

static calo_status take_token(scanner *in)
{
    if (take(in, blanks) || take_continuation(in))
        return CALO_OK;
    if (is_comment(in)) {
        in->at += strcspn(in->at, "\r\n");
    } else if (take(in, line_ends)) {
        in->line++;
        in->line_is_new = true;
    } else if (take(in, separators)) {
        if (!in->step_is_open && !in->line_is_new)
            return refuse(in, "a step is missing between two separators");
        in->step_is_open = in->line_is_new = false;
    } else {
        TRY(add_word(in));
        in->line_is_new = false;
    }
    return CALO_OK;
}

/* Removes a first line such as "recipe 1". */
static calo_status take_version(scanner *in)
{
    recipe *read = in->read;
    if (read->count == 0 || strcasecmp(read->steps->words.items[0], "recipe") != 0)
        return CALO_OK;
    text_list *words = &read->steps->words;
    if (words->count != 2 || strcmp(words->items[1], version) != 0) {
        in->line = read->steps->line;
        return refuse(in, "this release reads only 'recipe 1'; a later recipe needs a newer "
                          "Calotype");
    }
    text_list_clear(words);
    memmove(read->steps, read->steps + 1, --read->count * sizeof(phrase));
    return CALO_OK;
}

calo_status recipe_read(const char *text, const char *file, recipe *read)
{
    *read = (recipe){0};
    SCOPED char *word = new_array(strlen(text) + 1, 1);
    scanner in = {text, file, 1, word, word, read, .line_is_new = true};
    /* The version comes first, as what follows may be beyond this release. */
    while (*in.at && (read->count == 0 || (in.step_is_open && !in.line_is_new)))
        TRY(take_token(&in));
    TRY(take_version(&in));
    in.step_is_open &= read->count > 0;
    while (*in.at)
        TRY(take_token(&in));
    if (read->count == 0)
        return FAIL(CALO_BAD_USAGE, "%s has no steps; write one such as 'resize --width 800'",
                    file ? file : "the chain");
    return CALO_OK;
}

void recipe_clear(recipe *read)
{
    for (int i = 0; i < read->count; i++)
        text_list_clear(&read->steps[i].words);
    free(read->steps);
    *read = (recipe){0};
}

char *new_quoted(const char *word)
{
    const char *odd = word;
    while (*odd && (isalnum((unsigned char)*odd) || strchr("%+,-./:=@_{}", *odd)))
        odd++;
    if (word[0] && !*odd)
        return new_text("%s", word);
    char *quoted = new_array(2 * strlen(word) + strlen("\"\"") + 1, 1), *end = quoted;
    *end++ = '"';
    for (; *word; word++) {
        if (*word == '"' || *word == '\\')
            *end++ = '\\';
        *end++ = *word;
    }
    *end = '"';
    return quoted;
}
