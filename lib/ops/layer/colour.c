#include "ops/layer/colour.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/numeric.h"
#include "core/space.h"

static const struct {
    const char *name, *hex;
} names[] = {
    {"white", "#fff"},   {"black", "#000"},  {"grey", "#808080"}, {"gray", "#808080"},
    {"red", "#f00"},     {"green", "#0f0"},  {"blue", "#00f"},    {"cyan", "#0ff"},
    {"magenta", "#f0f"}, {"yellow", "#ff0"},
};

/* Grey, or red, green and blue, from 0 to 255. */
static bool read_levels(calo_span text, float srgb[3])
{
    int count = 0;
    for (calo_span field; calo_next_field(&text, ", \t", &field); count++) {
        double level;
        if (count == 3 || !calo_parse_number(field, &level) || level < 0 || level > 255)
            return false;
        for (int c = count; c < 3; c++)
            srgb[c] = (float)level / 255;
    }
    return count == 1 || count == 3;
}

bool calo_parse_hex_colour(calo_span text, float srgb[3])
{
    const int hash = text.start[0] == '#', length = text.length - hash;
    if ((length != 3 && length != 6) ||
        (int)strspn(text.start + hash, "0123456789abcdefABCDEF") < length)
        return false;
    for (int c = 0; c < 3; c++) {
        const char *digits = text.start + hash + c * length / 3;
        srgb[c] = strtol((char[]){digits[0], digits[length / 6], 0}, NULL, 16) / 255.0f;
    }
    return true;
}

static bool read_srgb(calo_span text, float srgb[3])
{
    for (int i = 0; i < CALO_COUNT(names); i++)
        if ((int)strlen(names[i].name) == text.length &&
            strncasecmp(text.start, names[i].name, text.length) == 0)
            text = calo_span_of(names[i].hex);
    /* Six digits are hexadecimal even if all are decimal ones, as in 000080; three never are. */
    if (text.length == 6 && calo_parse_hex_colour(text, srgb))
        return true;
    const bool decimal = (int)strspn(text.start, "0123456789") >= text.length;
    return read_levels(text, srgb) || (!decimal && calo_parse_hex_colour(text, srgb));
}

void calo_colour_as_stored(const calo_image *model, float colour[3])
{
    if (model->kind == CALO_DATA || model->meta.assumed)
        return;
    const calo_space srgb = calo_space_named(CALO_SRGB);
    const calo_matrix to_own = calo_matrix_between(&srgb, &model->space);
    const bool grey = colour[0] == colour[1] && colour[0] == colour[2];
    float light[3] = {0};
    for (int c = 0; c < 3; c++)
        for (int k = 0; k < 3; k++) /* grey stays exactly grey */
            light[c] +=
                (grey ? c == k : to_own.m[c][k]) * calo_curve_decode(&srgb.curve, colour[k]);
    for (int c = 0; c < 3; c++)
        colour[c] = calo_curve_encode(&model->space.curve, calo_maxf(light[c], 0));
}

calo_status calo_read_colour(calo_context *ctx, const char *option, const char *text,
                             const calo_image *model, float stored[3])
{
    if (!read_srgb(calo_span_trim(calo_span_of(text)), stored))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--%s: '%s' is not a colour; give a name such as white or green, six "
                         "hexadecimal digits, or R,G,B from 0 to 255",
                         option, text);
    calo_colour_as_stored(model, stored);
    return CALO_OK;
}

calo_status calo_check_colour(calo_context *ctx, const char *option, const char *text)
{
    return calo_read_colour(ctx, option, text, &(calo_image){.kind = CALO_DATA}, (float[3]){0});
}
