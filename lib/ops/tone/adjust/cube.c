/* A .cube file is lines of a keyword and its values, then rows of three numbers. */
#include "ops/tone/adjust/cube.h"

#include <calotype/operation.h>
#include <math.h>
#include <string.h>

#include "core/numeric.h"
#include "core/text.h"

enum {
    LONGEST_CURVES = 65536, /* the format's limits */
    WIDEST_LATTICE = 256,
    MOST_QUOTED = 40, /* letters of a line, in a message */
};

static const double largest_number = 1e9;

/* Video range puts black and white at these levels of 1023. */
static const float video_black = 64.f / 1023, video_span = 876.f / 1023;

typedef enum keyword {
    TITLE,
    LUT_1D_SIZE,
    LUT_3D_SIZE,
    DOMAIN_MIN,
    DOMAIN_MAX,
    LUT_1D_INPUT_RANGE,
    LUT_3D_INPUT_RANGE,
    LUT_IN_VIDEO_RANGE,
    LUT_OUT_VIDEO_RANGE,
    KEYWORDS,
} keyword;

static const struct {
    const char *name;
    int numbers;
} keywords[KEYWORDS] = {
    {"TITLE"},
    {"LUT_1D_SIZE", 1},
    {"LUT_3D_SIZE", 1},
    {"DOMAIN_MIN", 3},
    {"DOMAIN_MAX", 3},
    {"LUT_1D_INPUT_RANGE", 2},
    {"LUT_3D_INPUT_RANGE", 2},
    {"LUT_IN_VIDEO_RANGE"},
    {"LUT_OUT_VIDEO_RANGE"},
};

typedef struct reader {
    calo_context *ctx;
    calo_lines lines;
    calo_span line; /* without its comment; empty at the end of the text */
    bool given[KEYWORDS];
    float values[KEYWORDS][3];
} reader;

static const char separators[] = " \t;,";

/* Skips a row of empty cells too, which a spreadsheet writes for a blank line. */
static void advance(reader *in)
{
    calo_span rest, word;
    while (calo_next_line(&in->lines, &in->line)) {
        const char *comment = memchr(in->line.start, '#', in->line.length);
        in->line.length = comment ? (int)(comment - in->line.start) : in->line.length;
        rest = in->line;
        if (calo_next_field(&rest, separators, &word))
            return;
    }
    in->line.length = 0;
}

/* With a decimal point, or a decimal comma. */
static bool read_number(calo_span cell, float *value)
{
    char plain[64];
    const char *comma = memchr(cell.start, ',', cell.length);
    if (comma && cell.length <= (int)sizeof plain) {
        memcpy(plain, cell.start, cell.length);
        plain[comma - cell.start] = '.';
        cell.start = plain;
    }
    double number;
    if (!calo_parse_number(cell, &number) || fabs(number) > largest_number)
        return false;
    *value = (float)number;
    return true;
}

static bool split_into(calo_span text, const char *between, int count, float *values)
{
    calo_span cell;
    for (int i = 0; i < count; i++)
        if (!calo_next_field(&text, between, &cell) || !read_number(cell, &values[i]))
            return false;
    return !calo_next_field(&text, separators, &cell);
}

/* Commas stand between all of the numbers, or else are decimal signs. */
static calo_status read_numbers(reader *in, calo_span text, int count, float *values)
{
    if ((memchr(text.start, ',', text.length) && split_into(text, ",", count, values)) ||
        split_into(text, " \t;", count, values))
        return CALO_OK;
    return calo_fail(in->ctx, CALO_BAD_INPUT, "line %d needs %d number%s, but has '%.*s'",
                     in->lines.number, count, count == 1 ? "" : "s",
                     calo_mini(in->line.length, MOST_QUOTED), in->line.start);
}

/* Some programs add keywords of their own, but a misspelt one would change the colours unseen. */
static calo_status pass_over(reader *in, calo_span word)
{
    char name[MOST_QUOTED + 1] = "";
    calo_append(name, sizeof name, "%.*s", word.length, word.start);
    calo_suggestion suggestion = {name};
    for (int k = 0; k < KEYWORDS; k++)
        calo_suggest(&suggestion, keywords[k].name);
    if (suggestion.nearest)
        return calo_fail(in->ctx, CALO_BAD_INPUT, "line %d: there is no '%s'; did you mean '%s'?",
                         in->lines.number, name, suggestion.nearest);
    return CALO_OK;
}

static calo_status read_keyword(reader *in, calo_span word, calo_span rest)
{
    int k = 0;
    while (k < KEYWORDS && !calo_span_is(word, keywords[k].name))
        k++;
    if (k == KEYWORDS)
        return pass_over(in, word);
    if (in->given[k] && keywords[k].numbers)
        return calo_fail(in->ctx, CALO_BAD_INPUT, "line %d gives %s again; leave one out",
                         in->lines.number, keywords[k].name);
    in->given[k] = true;
    return keywords[k].numbers ? read_numbers(in, rest, keywords[k].numbers, in->values[k])
                               : CALO_OK;
}

/* Stops at the first row of numbers. */
static calo_status read_header(reader *in)
{
    for (advance(in); in->line.length > 0; advance(in)) {
        calo_span rest = in->line, word;
        float number;
        calo_next_field(&rest, separators, &word);
        if (read_number(word, &number))
            break;
        CALO_TRY(read_keyword(in, word, rest));
    }
    if (!in->given[LUT_1D_SIZE] && !in->given[LUT_3D_SIZE])
        return calo_fail(in->ctx, CALO_BAD_INPUT,
                         "no LUT_3D_SIZE or LUT_1D_SIZE comes before the numbers; check that it is "
                         "a .cube file");
    return CALO_OK;
}

static calo_status set_size(const reader *in, keyword size, int most, calo_cube_table *table)
{
    const float given = in->values[size][0];
    if (in->given[size] && (given < 2 || given > (float)most || given != truncf(given)))
        return calo_fail(in->ctx, CALO_BAD_INPUT,
                         "%s is %g; it must be a whole number from 2 to %d", keywords[size].name,
                         given, most);
    table->size = (int)given;
    return CALO_OK;
}

/* The DOMAIN lines and the video range speak of the picture, so of the `first` table alone. */
static calo_status set_domain(const reader *in, keyword range, bool first, calo_cube_table *table)
{
    for (int c = 0; c < 3; c++) {
        float low = in->values[range][0], high = in->given[range] ? in->values[range][1] : 1;
        if (first && in->given[DOMAIN_MIN])
            low = in->values[DOMAIN_MIN][c];
        if (first && in->given[DOMAIN_MAX])
            high = in->values[DOMAIN_MAX][c];
        const bool video = first && in->given[LUT_IN_VIDEO_RANGE];
        table->low[c] = video ? (low - video_black) / video_span : low;
        table->high[c] = video ? (high - video_black) / video_span : high;
        if (table->high[c] - table->low[c] < 1e-6f)
            return calo_fail(in->ctx, CALO_BAD_INPUT,
                             "its inputs run from %g to %g; the maximum must be above the minimum",
                             low, high);
    }
    return CALO_OK;
}

static calo_status describe_tables(const reader *in, calo_cube *cube)
{
    CALO_TRY(set_size(in, LUT_1D_SIZE, LONGEST_CURVES, &cube->curves));
    CALO_TRY(set_size(in, LUT_3D_SIZE, WIDEST_LATTICE, &cube->lattice));
    /* Some programs name a lone table's range after the other kind. */
    const keyword only = in->given[LUT_3D_INPUT_RANGE] ? LUT_3D_INPUT_RANGE : LUT_1D_INPUT_RANGE;
    const bool both = cube->curves.size && cube->lattice.size;
    CALO_TRY(set_domain(in, both ? LUT_1D_INPUT_RANGE : only, true, &cube->curves));
    return set_domain(in, both ? LUT_3D_INPUT_RANGE : only, !both, &cube->lattice);
}

static calo_status too_few_rows(const reader *in, int count)
{
    return calo_fail(in->ctx, CALO_BAD_INPUT,
                     "ends before the %d rows that its size calls for; it may have been cut short",
                     count);
}

static calo_status read_rows(reader *in, int count, float *entries)
{
    for (int row = 0; row < count; row++, advance(in)) {
        if (in->line.length == 0)
            return too_few_rows(in, count);
        CALO_TRY(read_numbers(in, in->line, 3, entries + (size_t)3 * row));
    }
    if (in->line.length > 0)
        return calo_fail(in->ctx, CALO_BAD_INPUT,
                         "line %d follows the %d rows that its size calls for; check the size",
                         in->lines.number, count);
    return CALO_OK;
}

calo_status calo_cube_parse(calo_context *ctx, const char *text, calo_cube **cube)
{
    reader in = {ctx, {text}};
    calo_cube tables = {0};
    CALO_TRY(read_header(&in));
    CALO_TRY(describe_tables(&in, &tables));
    const int side = tables.lattice.size, count = tables.curves.size + side * side * side;
    if ((size_t)count > strlen(text)) /* before a false size takes memory */
        return too_few_rows(&in, count);

    CALO_SCOPED calo_cube *made = calo_alloc(ctx, 1, sizeof *made + sizeof(float[3]) * count);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    *made = tables;
    float *entries = (float *)(made + 1);
    made->curves.entries = entries;
    made->lattice.entries = entries + (size_t)3 * tables.curves.size;
    CALO_TRY(read_rows(&in, count, entries));
    if (in.given[LUT_OUT_VIDEO_RANGE])
        for (int i = side ? 3 * tables.curves.size : 0; i < 3 * count; i++)
            entries[i] = (entries[i] - video_black) / video_span;
    *cube = CALO_TAKE(made);
    return CALO_OK;
}
