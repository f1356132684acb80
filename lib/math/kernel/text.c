/* Kernels as text: what NumPy, MATLAB, spreadsheets and people write for a matrix. */
#include <string.h>

#include "core/text.h"
#include "math/kernel.h"

enum {
    WIDEST = 2 * CALO_KERNEL_MAX_SIDE, /* margins of zeros may come off later */
    LONGEST_NUMBER = 64,
};

/* The punctuation of one text. */
typedef struct dialect {
    const char *row_ends;   /* within a line */
    const char *separators; /* between the numbers of a row */
    char delimiter;         /* the separator of which two in a row leave an empty cell */
    bool rows_wrap;         /* a row goes on past the end of a line */
} dialect;

static calo_span without_comment(calo_span line)
{
    const char *comment = memchr(line.start, '#', line.length);
    return comment ? (calo_span){line.start, (int)(comment - line.start)} : line;
}

/* Whether blanks alone stand between two numbers. */
static bool has_bare_gap(calo_span line)
{
    calo_span word;
    for (bool open = false; calo_next_field(&line, " \t", &word);) {
        if (open && word.start[0] != ',')
            return true;
        open = word.start[word.length - 1] != ',';
    }
    return false;
}

/* A comma is a decimal sign wherever something else separates the numbers. */
static dialect dialect_of(const char *text)
{
    calo_lines lines = {text};
    calo_span line = {text, 0};
    calo_next_line(&lines, &line);
    line = without_comment(line);
    if (line.start[0] == '[') {
        const bool nested = line.start[1 + strspn(line.start + 1, " \t\r\n")] == '[';
        return (dialect){"];", "[, \t", 0, nested};
    }
    if (memchr(line.start, ';', line.length))
        return (dialect){"", ";", ';'};
    if (memchr(line.start, ',', line.length) && !has_bare_gap(line))
        return (dialect){"", ",", ','};
    return (dialect){"", " \t", '\t'};
}

/* Counts the rows and columns, and stores the numbers if there is a plane for them. */
typedef struct reader {
    calo_plane weights;
    int width, height, column, line;
} reader;

static calo_status read_number(calo_context *ctx, reader *matrix, calo_span cell)
{
    char plain[LONGEST_NUMBER + 1] = "";
    calo_append(plain, sizeof plain, "%.*s", cell.length, cell.start);
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    double number;
    if (!calo_parse_number(calo_span_of(plain), &number))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "line %d: '%.*s' is not a number; give a row of weights to a line, and "
                         "put # before any other",
                         matrix->line, calo_mini(cell.length, 40), cell.start);
    if (matrix->column == WIDEST || matrix->height == WIDEST)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "line %d: too many weights; the limit is %d pixels a side", matrix->line,
                         CALO_KERNEL_MAX_SIDE);
    if (matrix->weights.data)
        calo_row(matrix->weights, matrix->height)[matrix->column] = (float)number;
    matrix->column++;
    return CALO_OK;
}

/* Spreadsheets put quotes around a cell that holds the separator. */
static bool next_cell(calo_span *row, const char *separators, calo_span *cell)
{
    if (!calo_next_field(row, separators, cell))
        return false;
    *cell = calo_span_trim(*cell);
    if (cell->length == 0 || cell->start[0] != '"')
        return true;
    const char *end = row->start + row->length;
    *row = (calo_span){cell->start, (int)(end - cell->start)};
    calo_next_field(row, "\"", cell);
    *row = row->length > 0 ? (calo_span){row->start + 1, row->length - 1} : *row;
    return true;
}

static calo_status read_cells(calo_context *ctx, reader *matrix, const dialect *style,
                              calo_span row)
{
    calo_span cell;
    for (const char *gap = row.start; next_cell(&row, style->separators, &cell);) {
        if (cell.length == 0)
            continue;
        int delimiters = matrix->column == 0;
        for (; gap < cell.start; gap++)
            delimiters += *gap == style->delimiter;
        if (delimiters > 1)
            return calo_fail(ctx, CALO_BAD_INPUT, "line %d has an empty cell; write 0 there",
                             matrix->line);
        CALO_TRY(read_number(ctx, matrix, cell));
        gap = row.start;
    }
    return CALO_OK;
}

static calo_status end_row(calo_context *ctx, reader *matrix)
{
    if (matrix->column == 0)
        return CALO_OK;
    if (matrix->height > 0 && matrix->column != matrix->width)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "line %d has %d numbers but the first row has %d; give each row as many",
                         matrix->line, matrix->column, matrix->width);
    matrix->width = matrix->column;
    matrix->height++;
    matrix->column = 0;
    return CALO_OK;
}

static calo_status read_line(calo_context *ctx, reader *matrix, const dialect *style,
                             calo_span line)
{
    line = without_comment(line);
    if (line.length > 0 && strchr(style->row_ends, line.start[0]))
        CALO_TRY(end_row(ctx, matrix));
    for (calo_span row; calo_next_field(&line, style->row_ends, &row);) {
        CALO_TRY(read_cells(ctx, matrix, style, row));
        if (line.length > 0 || !style->rows_wrap)
            CALO_TRY(end_row(ctx, matrix));
    }
    return CALO_OK;
}

static calo_status read_matrix(calo_context *ctx, const char *text, reader *matrix)
{
    const dialect style = dialect_of(text);
    calo_lines lines = {text};
    int indent = 0;
    for (calo_span line; calo_next_line(&lines, &line);) {
        matrix->line = lines.number;
        /* Tabs before a row are its empty cells, unless they indent the first row too. */
        int tabs = 0;
        while (line.start - tabs > text && line.start[-tabs - 1] == '\t')
            tabs++;
        indent = matrix->height == 0 ? tabs : indent;
        if (tabs > indent)
            line = (calo_span){line.start - tabs, line.length + tabs};
        CALO_TRY(read_line(ctx, matrix, &style, line));
    }
    return end_row(ctx, matrix);
}

/* "0,25" on each line is one column with decimal commas, or two with zeros in the first. */
static bool may_be_one_column(const char *text, calo_plane weights)
{
    bool doubtful = weights.width == 2 && dialect_of(text).delimiter == ',' && !strchr(text, '.');
    for (int y = 0; y < weights.height && doubtful; y++)
        doubtful = calo_row(weights, y)[0] == 0;
    return doubtful;
}

/* A spreadsheet's failed cell would pass for a comment, and take its row with it. */
static calo_status check_for_failed_cells(calo_context *ctx, const char *text)
{
    static const char *const failures[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                           "#NUM!",   "#REF!", "#VALUE!"};
    for (int i = 0; i < CALO_COUNT(failures); i++) {
        const char *found = strstr(text, failures[i]);
        int line = 1;
        for (const char *at = text; found && at < found; at++)
            line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        if (found)
            return calo_fail(ctx, CALO_BAD_INPUT, "line %d: '%s' is not a number; mend that cell",
                             line, failures[i]);
    }
    return CALO_OK;
}

calo_status calo_kernel_from_text(calo_context *ctx, const char *text, calo_plane *kernel)
{
    reader size = {0};
    CALO_TRY(check_for_failed_cells(ctx, text));
    CALO_TRY(read_matrix(ctx, text, &size));
    if (size.height == 0)
        return calo_fail(ctx, CALO_BAD_INPUT, "holds no numbers; give a row of weights to a line");
    CALO_SCOPED calo_plane weights = {0};
    CALO_TRY(calo_plane_new(ctx, size.width, size.height, &weights));
    CALO_TRY(read_matrix(ctx, text, &(reader){weights}));
    if (may_be_one_column(text, weights))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "line %d may hold one number or two; write decimals with a point",
                         size.line);
    return calo_kernel_tidy(ctx, weights, kernel);
}

calo_status calo_kernel_to_text(calo_context *ctx, calo_plane kernel, const calo_blob **text)
{
    const size_t longest = sizeof "-1.23456789e-38 ";
    calo_blob *blob;
    uint8_t *bytes;
    CALO_TRY(calo_blob_reserve(ctx, longest * kernel.width * kernel.height, &blob, &bytes));
    char *end = (char *)bytes;
    *end = 0;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++) {
            calo_append(end, longest, "%.9g%c", calo_row(kernel, y)[x],
                        x + 1 < kernel.width ? ' ' : '\n');
            end += strlen(end);
        }
    blob->size = end - (char *)bytes;
    *text = blob;
    return CALO_OK;
}
