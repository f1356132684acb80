/* Names with values, such as noise=25, and every combination of several lists of them. */
#ifndef TOOLS_EVAL_BINDINGS_H
#define TOOLS_EVAL_BINDINGS_H

#include <calotype/operation.h>

#include "support.h"

/* Start with {0}. */
typedef struct bindings {
    text_list names, values;
    char *label; /* of a point of a grid; else NULL */
} bindings;

/* Replaces the value that the name has, if any. */
void bind_value(bindings *all, const char *name, const char *value);
void bind_all(bindings *all, const bindings *more);

/* NULL if the name has none. */
const char *bound_value(const bindings *all, const char *name);

/* Such as "mosaic=RGGB noise=25". No two points of a grid have the same. */
const char *bindings_label(const bindings *all);

void bindings_clear(bindings *all);

/* Names with a list of values for each. Start with {0}. */
typedef struct axes {
    text_list names;
    text_list *values;
} axes;

/* Commas in the text part several values, unless `param`, which may be NULL, could hold them. */
void axes_add(axes *all, const char *name, const char *text, const calo_param *param);
void axes_sort(axes *all, int (*order)(const char *a, const char *b));
void axes_clear(axes *all);

typedef struct grid {
    bindings *points;
    int count;
} grid;

/* Every combination along the axes named in `only`, or along all for NULL. No axes give one point.
 */
grid grid_over(const axes *all, const text_list *only);
void grid_clear(grid *all);

/* Adds the items of a list with commas that `items` lacks, without the blanks around them. */
void add_listed_items(text_list *items, const char *list);
bool text_list_has(const text_list *list, const char *text);

/* The caller frees it. */
char *new_joined(const text_list *items, const char *between);

/* Splits an option's "NAME=VALUE". The caller frees *name. Prints why it fails. */
calo_status split_assignment(const char *option, const char *text, char **name, const char **value);

/* calo_param_parse, but a flag takes "on" or "off". Prints why it fails, blaming `option`. */
calo_status parse_setting(calo_context *ctx, const char *option, const calo_param *param,
                          const char *value, void *params);

#endif
