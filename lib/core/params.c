/* Parameter tables: defaults, written forms and ranges. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "core/operation.h"
#include "core/text.h"

#define FIELD(type, param, params) ((type *)((char *)(params) + (param)->offset))

const calo_param *calo_param_find(const calo_param *table, const char *name)
{
    for (const calo_param *param = table; param->name; param++)
        if (strcmp(param->name, name) == 0)
            return param;
    return NULL;
}

double calo_param_clamp(const calo_param *table, const char *name, double value)
{
    const calo_param *param = calo_param_find(table, name);
    assert(param);
    return fmin(fmax(value, param->min), param->max);
}

const char *calo_param_choice(const calo_param *param, const void *params)
{
    for (const calo_choice *choice = param->choices; choice->name; choice++)
        if (choice->help && choice->value == *FIELD(const int, param, params))
            return choice->name;
    return NULL;
}

/* A number that has no default, or is estimated by default, stands at NaN until it is given. */
static bool may_be_unset(const calo_param *param)
{
    return param->type == CALO_PARAM_NUMBER &&
           (!param->initial || strcmp(param->initial, "auto") == 0);
}

static calo_status check_range(calo_context *ctx, const calo_param *param, double value)
{
    if (value >= param->min && value <= param->max)
        return CALO_OK;
    return calo_fail(ctx, CALO_BAD_USAGE, "--%s: %.10g is out of range; give %.10g to %.10g",
                     param->name, value, param->min, param->max);
}

static calo_status check_list(calo_context *ctx, const calo_param *param, const calo_numbers *list)
{
    if (list->count < 0 || list->count > CALO_MAX_NUMBERS)
        return calo_fail(ctx, CALO_BAD_USAGE, "--%s takes at most %d numbers", param->name,
                         CALO_MAX_NUMBERS);
    if (param->count && list->count && list->count != param->count)
        return calo_fail(ctx, CALO_BAD_USAGE, "--%s takes %d numbers (%s), not %d", param->name,
                         param->count, param->unit, list->count);
    for (int i = 0; i < list->count; i++)
        CALO_TRY(check_range(ctx, param, list->values[i]));
    return CALO_OK;
}

static calo_status check_value(calo_context *ctx, const calo_param *param, const void *params)
{
    switch (param->type) {
    case CALO_PARAM_INTEGER:
        return check_range(ctx, param, *FIELD(const int, param, params));
    case CALO_PARAM_NUMBER: {
        double value = *FIELD(const double, param, params);
        return isnan(value) && may_be_unset(param) ? CALO_OK : check_range(ctx, param, value);
    }
    case CALO_PARAM_CHOICE:
        if (!calo_param_choice(param, params))
            return calo_fail(ctx, CALO_BAD_USAGE, "--%s has no such value", param->name);
        return CALO_OK;
    case CALO_PARAM_NUMBERS:
    case CALO_PARAM_PER_FRAME:
        return check_list(ctx, param, FIELD(const calo_numbers, param, params));
    default:
        return CALO_OK;
    }
}

static bool is_given(const calo_param *param, const void *params)
{
    switch (param->type) {
    case CALO_PARAM_NUMBER:
        return !isnan(*FIELD(const double, param, params));
    case CALO_PARAM_NUMBERS:
    case CALO_PARAM_PER_FRAME:
        return FIELD(const calo_numbers, param, params)->count > 0;
    case CALO_PARAM_TEXT:
    case CALO_PARAM_TEXT_FILE:
        return *FIELD(const char *const, param, params) != NULL;
    case CALO_PARAM_PICTURE:
    case CALO_PARAM_MASK:
    case CALO_PARAM_KERNEL:
    case CALO_PARAM_MAP:
        return *FIELD(const calo_image *const, param, params) != NULL;
    default:
        return true;
    }
}

calo_status calo_params_check(calo_context *ctx, const calo_param *table, const void *params)
{
    for (const calo_param *param = table; param->name; param++) {
        if (param->required && !is_given(param, params))
            return calo_fail(ctx, CALO_BAD_USAGE, "--%s %s is needed", param->name, param->unit);
        CALO_TRY(check_value(ctx, param, params));
    }
    return CALO_OK;
}

/* A list of any length would take 0,05 or -0,25 for two numbers, though nobody writes those so. */
static bool has_decimal_comma(const char *text)
{
    calo_span rest = calo_span_of(text), word;
    while (!strchr(text, '.') && calo_next_field(&rest, " \t", &word)) {
        const bool negative = word.start[0] == '-';
        const char *digits = word.start + negative;
        const int length = word.length - negative;
        if (length > 2 && strncmp(digits, "0,", 2) == 0 &&
            (int)strspn(digits + 2, "0123456789") == length - 2 &&
            (negative || (digits[2] == '0' && length > 3)))
            return true;
    }
    return false;
}

/* A pair may be written as a size: 800x600. */
static bool parse_list(const char *text, bool pair, calo_numbers *list)
{
    calo_span rest = calo_span_of(text), field;
    list->count = 0;
    for (double value; calo_next_field(&rest, pair ? ", \txX" : ", \t", &field); list->count++) {
        if (!calo_parse_number(field, &value))
            return false;
        if (list->count < CALO_MAX_NUMBERS) /* a longer list is refused by its count */
            list->values[list->count] = value;
    }
    return list->count > 0 && !strstr(text, ",,");
}

/* False if the text is not of the parameter's form. */
static bool assign(const calo_param *param, const char *text, void *params)
{
    double number = NAN;
    switch (param->type) {
    case CALO_PARAM_FLAG:
    case CALO_PARAM_OUTPUT:
        *FIELD(bool, param, params) = true;
        return true;
    case CALO_PARAM_INTEGER:
        if (!calo_parse_number(calo_span_of(text), &number) || number != trunc(number))
            return false;
        *FIELD(int, param, params) = (int)fmax(INT32_MIN, fmin(number, INT32_MAX));
        return true;
    case CALO_PARAM_NUMBER:
        if (!calo_parse_number(calo_span_of(text), &number) &&
            !(param->initial && may_be_unset(param) && strcasecmp(text, "auto") == 0))
            return false;
        *FIELD(double, param, params) = number;
        return true;
    case CALO_PARAM_CHOICE:
        for (const calo_choice *choice = param->choices; choice->name; choice++)
            if (strcasecmp(choice->name, text) == 0) {
                *FIELD(int, param, params) = choice->value;
                return true;
            }
        return false;
    case CALO_PARAM_NUMBERS:
    case CALO_PARAM_PER_FRAME:
        return parse_list(text, param->count == 2, FIELD(calo_numbers, param, params));
    case CALO_PARAM_TEXT:
    case CALO_PARAM_TEXT_FILE:
        *FIELD(const char *, param, params) = text;
        return true;
    default:
        return false;
    }
}

static calo_status refuse_choice(calo_context *ctx, const calo_param *param, const char *text)
{
    calo_suggestion suggestion = {text};
    char names[512] = "";
    for (const calo_choice *choice = param->choices; choice->name; choice++) {
        calo_suggest(&suggestion, choice->name);
        calo_append(names, sizeof names, "%s%s", names[0] ? ", " : "", choice->name);
    }
    if (suggestion.nearest)
        return calo_fail(ctx, CALO_BAD_USAGE, "--%s: there is no '%s'; did you mean '%s'?",
                         param->name, text, suggestion.nearest);
    return calo_fail(ctx, CALO_BAD_USAGE, "--%s: there is no '%s'; choose from %s", param->name,
                     text, names);
}

calo_status calo_param_parse(calo_context *ctx, const calo_param *param, const char *text,
                             void *params)
{
    text = text ? text : "";
    const bool is_list = param->type == CALO_PARAM_NUMBERS || param->type == CALO_PARAM_PER_FRAME;
    if (is_list && param->count == 0 && has_decimal_comma(text))
        return calo_fail(
            ctx, CALO_BAD_USAGE,
            "--%s: commas stand between the numbers in '%s'; write decimals with a point",
            param->name, text);
    if (assign(param, text, params))
        return check_value(ctx, param, params);
    if (param->type == CALO_PARAM_CHOICE)
        return refuse_choice(ctx, param, text);
    const char *form = param->type == CALO_PARAM_INTEGER   ? "a whole number"
                       : param->type == CALO_PARAM_NUMBER  ? "a number, such as 0.25 or 1/4"
                       : param->type >= CALO_PARAM_PICTURE ? "a picture"
                                                           : "numbers with commas between";
    return calo_fail(ctx, CALO_BAD_USAGE, "--%s takes %s, not '%s'", param->name, form, text);
}

static size_t field_size(calo_param_type type)
{
    switch (type) {
    case CALO_PARAM_FLAG:
    case CALO_PARAM_OUTPUT:
        return sizeof(bool);
    case CALO_PARAM_INTEGER:
    case CALO_PARAM_CHOICE:
        return sizeof(int);
    case CALO_PARAM_NUMBER:
        return sizeof(double);
    case CALO_PARAM_NUMBERS:
    case CALO_PARAM_PER_FRAME:
        return sizeof(calo_numbers);
    default:
        return sizeof(void *);
    }
}

void calo_params_init(const calo_param *table, void *params)
{
    for (const calo_param *param = table; param->name; param++) {
        memset(FIELD(char, param, params), 0, field_size(param->type));
        if (param->initial) {
            bool understood = assign(param, param->initial, params);
            assert(understood);
            (void)understood;
        } else if (param->type == CALO_PARAM_NUMBER) {
            *FIELD(double, param, params) = NAN;
        }
    }
}
