#include "table.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "escape.h"
#include "support.h"

typedef struct table_column {
    char *key, *title;
    int decimals;
} table_column;

typedef struct table_cell {
    char *text; /* NULL: it is a number */
    double number;
    bool emphasised;
} table_cell;

/* How the lines of a format look. */
typedef struct table_style {
    const char *start, *between, *end;
    const char *bold; /* a format for a cell's text */
    const char *empty, *infinity;
} table_style;

static const table_style styles[] = {
    [TABLE_TEXT] = {"", "  ", "", "%s", "-", "inf"},
    [TABLE_CSV] = {"", ",", "", "%s", "", "inf"},
    [TABLE_MARKDOWN] = {"| ", " | ", " |", "**%s**", "-", "inf"},
    /* After the line before, LaTeX would take a leading * or [ as an option of its \\. */
    [TABLE_LATEX] = {"\\relax ", " & ", " \\\\", "\\textbf{%s}", "--", "$\\infty$"},
};

const calo_choice table_formats[] = {
    {"text", TABLE_TEXT, ""},         {"json", TABLE_JSON, ""},   {"csv", TABLE_CSV, ""},
    {"markdown", TABLE_MARKDOWN, ""}, {"latex", TABLE_LATEX, ""}, {0},
};

table_format table_format_of_path(const char *path)
{
    static const calo_choice extensions[] = {
        {".txt", TABLE_TEXT},    {".json", TABLE_JSON}, {".csv", TABLE_CSV},
        {".md", TABLE_MARKDOWN}, {".tex", TABLE_LATEX},
    };
    const char *extension = path ? strrchr(path, '.') : NULL;
    for (int i = 0; extension && i < COUNT(extensions); i++)
        if (strcasecmp(extension, extensions[i].name) == 0)
            return extensions[i].value;
    return TABLE_UNSPECIFIED;
}

void table_add_column(data_table *table, const char *key, const char *title, int decimals)
{
    table->columns =
        needed(reallocarray(table->columns, table->column_count + 1, sizeof *table->columns));
    table->columns[table->column_count++] =
        (table_column){new_text("%s", key), new_text("%s", title), decimals};
}

static void add_cell(data_table *table, table_cell cell)
{
    if (table->cell_count == table->cell_capacity) {
        table->cell_capacity = 2 * table->cell_capacity + 32;
        table->cells = needed(reallocarray(table->cells, table->cell_capacity, sizeof cell));
    }
    table->cells[table->cell_count++] = cell;
}

void table_add_text(data_table *table, const char *text)
{
    add_cell(table, (table_cell){text ? new_text("%s", text) : NULL, NAN});
}

void table_add_number(data_table *table, double number)
{
    add_cell(table, (table_cell){NULL, number});
}

void table_emphasise(data_table *table)
{
    table->cells[table->cell_count - 1].emphasised = true;
}

void table_clear(data_table *table)
{
    for (int i = 0; i < table->column_count; i++) {
        free(table->columns[i].key);
        free(table->columns[i].title);
    }
    for (int i = 0; i < table->cell_count; i++)
        free(table->cells[i].text);
    free(table->columns);
    free(table->cells);
    *table = (data_table){0};
}

json_t *json_figure(double number)
{
    if (isinf(number))
        return json_string(number > 0 ? "inf" : "-inf");
    return isnan(number) ? json_null() : json_real(number);
}

double json_figure_value(const json_t *figure)
{
    const char *text = json_string_value(figure);
    if (text)
        return strcmp(text, "inf") == 0 ? INFINITY : strcmp(text, "-inf") == 0 ? -INFINITY : NAN;
    return json_is_number(figure) ? json_number_value(figure) : NAN;
}

static json_t *cell_as_json(const table_cell *cell, const table_column *column)
{
    if (cell->text)
        return json_text(cell->text);
    bool counts =
        column->decimals == 0 && fabs(cell->number) < 1e15 && cell->number == round(cell->number);
    return counts ? json_integer((json_int_t)cell->number) : json_figure(cell->number);
}

static void put_latex(char letter, char next, FILE *stream)
{
    static const char named[] = "\\^~<>|";
    static const char *const names[] = {"backslash", "asciicircum", "asciitilde",
                                        "less",      "greater",     "bar"};
    const char *special = strchr(named, letter);
    if (special)
        fprintf(stream, "\\text%s{}", names[special - named]);
    else if (strchr("#$%&_{}", letter))
        fprintf(stream, "\\%c", letter);
    else /* kept apart, or -- and the like would be set as one sign */
        fprintf(stream, "%c%s", letter,
                next && strchr("-`'", next) && strchr("-`'!?", letter) ? "{}" : "");
}

/* RFC 4180's quotes. A spreadsheet would run what starts like a formula, quoted or not, unless an
 * apostrophe comes first. */
static void put_csv(const char *text, FILE *stream)
{
    const char *first = text + strspn(text, " ");
    bool is_formula = *first && strchr("=+-@", *first);
    const char *quote = is_formula || first > text || strpbrk(text, ",;\"") ? "\"" : "";
    fprintf(stream, "%s%s", quote, is_formula ? "'" : "");
    for (; *text; text++)
        fprintf(stream, "%c%s", *text, *text == '"' ? "\"" : "");
    fputs(quote, stream);
}

char *table_escape(const char *text, table_format format)
{
    SCOPED char *plain = escape_for_terminal(text);
    draft escaped;
    FILE *stream = draft_open(&escaped);
    if (format == TABLE_CSV)
        put_csv(plain, stream);
    for (const char *at = plain; *at && format != TABLE_CSV; at++) {
        if (format == TABLE_LATEX)
            put_latex(at[0], at[1], stream);
        else
            fprintf(stream, "%s%c",
                    format == TABLE_MARKDOWN && strchr("\\`*_[]<>|&~$", *at) ? "\\" : "", *at);
    }
    return draft_close(&escaped);
}

static char *cell_text(const table_cell *cell, const table_column *column, table_format format)
{
    if (cell->text)
        return table_escape(cell->text, format);
    if (isnan(cell->number))
        return new_text("%s", styles[format].empty);
    if (isinf(cell->number))
        return new_text("%s%s", cell->number < 0 ? "-" : "", styles[format].infinity);
    if (format == TABLE_CSV || column->decimals == TABLE_NAMES)
        return new_text("%.*g", column->decimals == 0 ? 15 : 7, cell->number);
    return new_text("%.*f", column->decimals, cell->number);
}

/* The headings, then the cells. */
static text_list written_cells(const data_table *table, table_format format)
{
    text_list texts = {0};
    for (int i = 0; i < table->column_count; i++) {
        const table_column *column = &table->columns[i];
        SCOPED char *text = table_escape(format == TABLE_CSV ? column->key : column->title, format);
        text_list_add(&texts, text);
    }
    for (int i = 0; i < table->cell_count; i++) {
        const table_cell *cell = &table->cells[i];
        SCOPED char *text = cell_text(cell, &table->columns[i % table->column_count], format);
        SCOPED char *styled = new_text(cell->emphasised ? styles[format].bold : "%s", text);
        text_list_add(&texts, styled);
    }
    return texts;
}

/* In a terminal's columns, of which a Chinese character takes two and an accent none. */
static int width_of(const char *text)
{
    static locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    size_t size = strlen(text);
    SCOPED wchar_t *wide = new_array(size + 1, sizeof *wide);
    locale_t before = uselocale(unicode);
    int width = mbstowcs(wide, text, size + 1) <= size ? wcswidth(wide, size) : -1;
    uselocale(before);
    return width < 0 ? (int)size : width;
}

static bool is_flush_left(const data_table *table, int column)
{
    return table->columns[column].decimals == TABLE_NAMES;
}

static void write_row(const data_table *table, table_format format, char *const *texts,
                      const int *widths, FILE *stream)
{
    const table_style *style = &styles[format];
    bool needs_start = format != TABLE_LATEX || texts[0][0] == '*' || texts[0][0] == '[';
    fputs(needs_start ? style->start : "", stream);
    int count = table->column_count;
    while (format == TABLE_TEXT && count > 1 && !texts[count - 1][0])
        count--;
    for (int i = 0; i < count; i++) {
        bool last = i == count - 1, left = is_flush_left(table, i);
        int gap = format == TABLE_CSV ? 0 : widths[i] - width_of(texts[i]);
        fprintf(stream, "%*s%s%*s%s", left ? 0 : gap, "", texts[i],
                left && (!last || style->end[0]) ? gap : 0, "", last ? style->end : style->between);
    }
    fputc('\n', stream);
}

static void write_markdown_rule(const data_table *table, const int *widths, FILE *stream)
{
    for (int i = 0; i < table->column_count; i++) {
        fputc('|', stream);
        for (int x = 0; x <= widths[i]; x++)
            fputc('-', stream);
        fputc(is_flush_left(table, i) ? '-' : ':', stream);
    }
    fputs("|\n", stream);
}

static void write_latex_opening(const data_table *table, FILE *stream)
{
    fputs("\\begin{tabular}{", stream);
    for (int i = 0; i < table->column_count; i++)
        fputc(is_flush_left(table, i) ? 'l' : 'r', stream);
    fputs("}\n\\hline\n", stream);
}

static void write_lines(const data_table *table, table_format format, FILE *stream)
{
    text_list texts = written_cells(table, format);
    SCOPED int *widths = new_array(table->column_count, sizeof *widths);
    for (int i = 0; i < texts.count; i++) {
        int width = width_of(texts.items[i]), *widest = &widths[i % table->column_count];
        *widest = width > *widest ? width : *widest;
    }
    if (format == TABLE_LATEX)
        write_latex_opening(table, stream);
    for (int i = 0; i < texts.count; i += table->column_count) {
        write_row(table, format, texts.items + i, widths, stream);
        if (i == 0 && format == TABLE_MARKDOWN)
            write_markdown_rule(table, widths, stream);
        if (i == 0 && format == TABLE_LATEX)
            fputs("\\hline\n", stream);
    }
    if (format == TABLE_LATEX)
        fputs("\\hline\n\\end{tabular}\n", stream);
    text_list_clear(&texts);
}

static void write_json(const data_table *table, FILE *stream)
{
    for (const table_cell *cell = table->cells; cell < table->cells + table->cell_count;) {
        json_auto_t *row = needed(json_object());
        for (int i = 0; i < table->column_count; i++)
            json_object_set_new(row, table->columns[i].key,
                                cell_as_json(cell++, &table->columns[i]));
        SCOPED char *line = json_line(row);
        fputs(line, stream);
    }
}

void table_write(const data_table *table, table_format format, FILE *stream)
{
    if (format == TABLE_JSON)
        write_json(table, stream);
    else if (table->column_count > 0)
        write_lines(table, format ? format : TABLE_TEXT, stream);
}
