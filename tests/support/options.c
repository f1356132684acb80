#include "support/options.h"

bool next_option(const calo_op *op, char **text, typed_option *option)
{
    char *name = *text + strspn(*text, " ");
    if (!*name)
        return false;
    ck_assert_msg(strncmp(name, "--", 2) == 0, "'%s' is no option", name);
    char *end = strstr(name, " --");
    *text = end ? end + 1 : name + strlen(name);
    if (end)
        *end = 0;
    char *value = name + strcspn(name, " ");
    if (*value)
        *value++ = 0;
    *option = (typed_option){calo_param_find(op->params, name + 2), value};
    ck_assert_msg(option->param, "%s has no %s", op->name, name);
    return true;
}

void set_options(const calo_op *op, const char *text, void *params)
{
    const size_t size = strlen(text) + 1;
    char *rest = memcpy(keep(calo_alloc(ctx, size, 1)), text, size);
    for (typed_option option; next_option(op, &rest, &option);)
        OK(calo_param_parse(ctx, option.param, option.value, params));
}
