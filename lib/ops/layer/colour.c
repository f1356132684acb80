#include "ops/layer/colour.h"

#include <string.h>
#include <strings.h>

#include "core/numeric.h"
#include "core/space.h"
#include "ops/edit/shape/terms.h"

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

static bool read_srgb(calo_context *ctx, calo_span text, float srgb[3])
{
    for (int i = 0; i < CALO_COUNT(names); i++)
        if ((int)strlen(names[i].name) == text.length &&
            strncasecmp(text.start, names[i].name, text.length) == 0)
            text = calo_span_of(names[i].hex);
    /* Six digits are hexadecimal even if all are decimal ones, as in 000080. */
    const bool listed = strcspn(text.start, ", \t") < (size_t)text.length;
    if (listed || (text.length != 6 && read_levels(text, srgb)))
        return read_levels(text, srgb);
    calo_step step = {0};
    const calo_span word = {"colour:", (int)strlen("colour")};
    if (calo_read_term(ctx, word, text, &(calo_canvas){1, 1}, &step) != CALO_OK)
        return false;
    memcpy(srgb, step.range.srgb, sizeof step.range.srgb);
    return true;
}

calo_status calo_read_colour(calo_context *ctx, const char *option, const char *text,
                             const calo_image *model, float stored[3])
{
    if (!read_srgb(ctx, calo_span_trim(calo_span_of(text)), stored))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--%s: '%s' is not a colour; give a name such as white or green, six "
                         "hexadecimal digits, or R,G,B from 0 to 255",
                         option, text);
    if (model->kind == CALO_DATA || model->meta.assumed)
        return CALO_OK;
    const calo_space srgb = calo_space_named(CALO_SRGB);
    const calo_matrix to_own = calo_matrix_between(&srgb, &model->space);
    const bool grey = stored[0] == stored[1] && stored[0] == stored[2];
    float light[3] = {0};
    for (int c = 0; c < 3; c++)
        for (int k = 0; k < 3; k++) /* grey stays exactly grey */
            light[c] +=
                (grey ? c == k : to_own.m[c][k]) * calo_curve_decode(&srgb.curve, stored[k]);
    for (int c = 0; c < 3; c++)
        stored[c] = calo_curve_encode(&model->space.curve, calo_maxf(light[c], 0));
    return CALO_OK;
}

calo_status calo_check_colour(calo_context *ctx, const char *option, const char *text)
{
    return calo_read_colour(ctx, option, text, &(calo_image){.kind = CALO_DATA}, (float[3]){0});
}
