#include "bindings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "folders.h"

static int index_in(const text_list *list, const char *text)
{
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return i;
    return -1;
}

bool text_list_has(const text_list *list, const char *text)
{
    return index_in(list, text) >= 0;
}

char *new_joined(const text_list *items, const char *between)
{
    char *text = new_text("%s", "");
    for (int i = 0; i < items->count; i++) {
        SCOPED char *before = text;
        text = new_text("%s%s%s", before, i ? between : "", items->items[i]);
    }
    return text;
}

void bind_value(bindings *all, const char *name, const char *value)
{
    int index = index_in(&all->names, name);
    if (index < 0) {
        text_list_add(&all->names, name);
        text_list_add(&all->values, value);
        return;
    }
    char *copy = new_text("%s", value);
    free(all->values.items[index]);
    all->values.items[index] = copy;
}

void bind_all(bindings *all, const bindings *more)
{
    for (int i = 0; i < more->names.count; i++)
        bind_value(all, more->names.items[i], more->values.items[i]);
}

const char *bound_value(const bindings *all, const char *name)
{
    int index = index_in(&all->names, name);
    return index < 0 ? NULL : all->values.items[index];
}

const char *bindings_label(const bindings *all)
{
    return all->label ? all->label : "";
}

void bindings_clear(bindings *all)
{
    text_list_clear(&all->names);
    text_list_clear(&all->values);
    free(all->label);
    all->label = NULL;
}

void axes_add(axes *all, const char *name, const char *text, const calo_param *param)
{
    if (!text_list_has(&all->names, name)) {
        all->values = needed(reallocarray(all->values, all->names.count + 1, sizeof(text_list)));
        all->values[all->names.count] = (text_list){0};
        text_list_add(&all->names, name);
    }
    text_list *values = &all->values[index_in(&all->names, name)];
    if (!param || param->type <= CALO_PARAM_CHOICE)
        add_listed_items(values, text);
    else if (!text_list_has(values, text))
        text_list_add(values, text);
}

void axes_sort(axes *all, int (*order)(const char *a, const char *b))
{
    char **names = all->names.items;
    for (int i = 1; i < all->names.count; i++) {
        char *name = names[i];
        const text_list values = all->values[i];
        int at = i;
        for (; at > 0 && order(names[at - 1], name) > 0; at--) {
            names[at] = names[at - 1];
            all->values[at] = all->values[at - 1];
        }
        names[at] = name;
        all->values[at] = values;
    }
}

void axes_clear(axes *all)
{
    for (int i = 0; i < all->names.count; i++)
        text_list_clear(&all->values[i]);
    free(all->values);
    text_list_clear(&all->names);
}

/* A file goes by its base name, unless another of the values has that too. */
static const char *short_form(const text_list *values, int index)
{
    const char *value = values->items[index];
    for (int i = 0; i < values->count; i++)
        if (i != index && strcmp(base_name(values->items[i]), base_name(value)) == 0)
            return value;
    return access(value, F_OK) == 0 ? base_name(value) : value;
}

static void grid_extend(grid *all, const char *name, const text_list *values)
{
    grid wider = {new_array((size_t)all->count * values->count, sizeof(bindings))};
    for (int i = 0; i < all->count; i++)
        for (int k = 0; k < values->count; k++) {
            bindings *point = &wider.points[wider.count++];
            bind_all(point, &all->points[i]);
            bind_value(point, name, values->items[k]);
            const char *before = bindings_label(&all->points[i]);
            point->label =
                new_text("%s%s%s=%s", before, before[0] ? " " : "", name, short_form(values, k));
        }
    grid_clear(all);
    *all = wider;
}

grid grid_over(const axes *all, const text_list *only)
{
    grid made = {new_array(1, sizeof(bindings)), 1};
    for (int i = 0; i < all->names.count; i++)
        if (!only || text_list_has(only, all->names.items[i]))
            grid_extend(&made, all->names.items[i], &all->values[i]);
    return made;
}

void grid_clear(grid *all)
{
    for (int i = 0; i < all->count; i++)
        bindings_clear(&all->points[i]);
    free(all->points);
    *all = (grid){0};
}

void add_listed_items(text_list *items, const char *list)
{
    SCOPED char *copy = new_text("%s", list);
    for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
        item += strspn(item, " ");
        for (char *end = strchr(item, 0); end > item && end[-1] == ' ';)
            *--end = 0;
        if (!text_list_has(items, item))
            text_list_add(items, item);
    }
}

calo_status split_assignment(const char *option, const char *text, char **name, const char **value)
{
    size_t length = strcspn(text, "= ");
    if (length == 0 || text[length] != '=' || !text[length + 1])
        return FAIL(CALO_BAD_USAGE, "--%s: '%s' must start with a name and =", option, text);
    *name = new_text("%.*s", (int)length, text);
    *value = text + length + 1;
    return CALO_OK;
}

calo_status parse_setting(calo_context *ctx, const char *option, const calo_param *param,
                          const char *value, void *params)
{
    calo_param renamed = *param;
    renamed.name = option;
    if (param->type != CALO_PARAM_FLAG || strcmp(value, "on") == 0)
        return reported(ctx, calo_param_parse(ctx, &renamed, value, params));
    if (strcmp(value, "off") != 0)
        return FAIL(CALO_BAD_USAGE, "--%s is on or off, not '%s'", option, value);
    return CALO_OK;
}
