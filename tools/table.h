/* Tables of names and figures, written in any of five formats. In each, a name stays text whatever
 * its bytes: it is never markup, a terminal's control code or a spreadsheet's formula. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <calotype/operation.h>
#include <jansson.h>
#include <stdio.h>

typedef enum table_format {
    TABLE_UNSPECIFIED, /* written as text */
    TABLE_TEXT,        /* aligned, for a terminal */
    TABLE_JSON,        /* an object a line */
    TABLE_CSV,
    TABLE_MARKDOWN,
    TABLE_LATEX, /* a tabular that needs no package */
} table_format;

/* For an option that chooses one. */
extern const calo_choice table_formats[];

/* By a file's extension; unspecified for NULL or any other. */
table_format table_format_of_path(const char *path);

enum {
    TABLE_NAMES = -1, /* in place of a column's decimals: it holds texts, and is set flush left */
};

/* Start with {0}, add the columns, and then the cells row by row. Texts are copied. */
typedef struct data_table {
    struct table_column *columns;
    struct table_cell *cells;
    int column_count, cell_count, cell_capacity;
} data_table;

/* JSON and CSV use the key and keep seven digits. The others show the title, and round. */
void table_add_column(data_table *table, const char *key, const char *title, int decimals);

/* Either kind of cell goes in any column. NULL and NaN leave it empty. */
void table_add_text(data_table *table, const char *text);
void table_add_number(data_table *table, double number);

/* Marks the last cell, which is then bold where the format can show that. */
void table_emphasise(data_table *table);

void table_write(const data_table *table, table_format format, FILE *stream);
void table_clear(data_table *table);

/* JSON has no word for a perfect PSNR: infinity is the string "inf" or "-inf", and NaN is null. */
json_t *json_figure(double number);
double json_figure_value(const json_t *figure);

/* A text escaped as the format's cells are, for a caption. The caller frees it. */
char *table_escape(const char *text, table_format format);

#endif
