/* Lights as users write them: "spot at=800,600 from=120,50 cone=30; directional strength=0.3". */
#include <math.h>
#include <string.h>

#include "core/operation.h"
#include "core/text.h"
#include "ops/depth/relight/set.h"
#include "ops/layer/colour.h"

static const double radians_per_degree = M_PI / 180;

typedef struct lamp {
    calo_light_kind kind;
    calo_numbers from, at;
    double distance, cone, softness, strength;
    const char *colour;
} lamp;

#define AT(field) offsetof(lamp, field)

static const calo_choice kinds[] = {
    {"directional", CALO_DIRECTIONAL, ""},
    {"point", CALO_POINT, ""},
    {"spot", CALO_SPOT, ""},
    {0},
};

/* The names read as options in messages. Each kind takes the rows up to its `last_row`. */
static const calo_param table[] = {
    {"lights", CALO_PARAM_CHOICE, AT(kind), .choices = kinds},
    {"lights: colour", CALO_PARAM_TEXT, AT(colour), "white"},
    {"lights: strength", CALO_PARAM_NUMBER, AT(strength), "1", 0, 1e6},
    {"lights: from", CALO_PARAM_NUMBERS, AT(from), "135,45", -360, 360, 2,
     .unit = "ANGLE,ELEVATION"},
    {"lights: at", CALO_PARAM_NUMBERS, AT(at), NULL, 0, CALO_MAX_SIDE, 2, .unit = "X,Y"},
    {"lights: distance", CALO_PARAM_NUMBER, AT(distance), "0.5", 1e-3, 1e3},
    {"lights: cone", CALO_PARAM_NUMBER, AT(cone), "45", 1, 180},
    {"lights: softness", CALO_PARAM_NUMBER, AT(softness), "0.5", 0, 1},
    {0},
};
static const int last_row[] = {[CALO_DIRECTIONAL] = 3, [CALO_POINT] = 5, [CALO_SPOT] = 7};

static const char *key_of(const calo_param *row)
{
    return row->name + strlen("lights: ");
}

calo_status calo_read_light(calo_context *ctx, const char *option, const char *text,
                            double strength, const calo_image *photograph, float light[3])
{
    CALO_TRY(calo_read_colour(ctx, option, text ? text : "white", photograph, light));
    for (int c = 0; c < 3; c++)
        light[c] = (float)strength * calo_curve_decode(&photograph->space.curve, light[c]);
    return CALO_OK;
}

/* `word` is "key=value". The lamp may borrow from it. */
static calo_status read_setting(calo_context *ctx, const char *word, lamp *l)
{
    const calo_span key = {word, (int)strcspn(word, "=")};
    char keys[128] = "";
    for (const calo_param *row = table + 1; row <= table + last_row[l->kind]; row++) {
        const bool same =
            calo_span_is(key, key_of(row)) || (row == table + 1 && calo_span_is(key, "color"));
        if (same && word[key.length])
            return calo_param_parse(ctx, row, word + key.length + 1, l);
        calo_append(keys, sizeof keys, " %s=", key_of(row));
    }
    return calo_fail(ctx, CALO_BAD_USAGE,
                     "--lights: a %s light has no '%s'; give any of%s, and ';' between lights",
                     kinds[l->kind].name, word, keys);
}

/* Cuts `text` into words, in place. */
static calo_status read_lamp(calo_context *ctx, char *text, lamp *l, bool *found)
{
    static const char blanks[] = " \t\r\n";
    char *rest;
    const char *word = strtok_r(text, blanks, &rest);
    *found = word;
    calo_params_init(table, l);
    if (word)
        CALO_TRY(calo_param_parse(ctx, table, word, l));
    while (word && (word = strtok_r(NULL, blanks, &rest)))
        CALO_TRY(read_setting(ctx, word, l));
    return CALO_OK;
}

/* A point or spot light stands off from the surface that it is aimed at. */
static calo_status aim(calo_context *ctx, const lamp *l, const calo_set *set,
                       calo_light_source *light)
{
    const calo_image *photograph = set->photograph;
    const double middle[] = {(photograph->width - 1) / 2.0, (photograph->height - 1) / 2.0};
    double x = l->at.count ? l->at.values[0] : middle[0],
           y = l->at.count ? l->at.values[1] : middle[1];
    if (!l->at.count && set->depth)
        calo_find_subject(set->depth, &x, &y);
    CALO_TRY(calo_check_point(ctx, "lights", photograph, x, y));
    const double z =
        set->depth ? 1 / calo_maxf(calo_nearness_at(set->depth, x, y), CALO_HORIZON) : 1;
    const double target[] = {(x - middle[0]) / set->focal_length * z,
                             (y - middle[1]) / set->focal_length * z, z};
    light->distance = (float)(l->distance * z);
    for (int i = 0; i < 3; i++)
        light->position[i] = (float)target[i] + light->distance * light->direction[i];
    const double rim = l->cone / 2 * radians_per_degree;
    light->outer = (float)cos(rim);
    light->inner = calo_maxf((float)cos(rim * (1 - l->softness)), light->outer + 1e-6f);
    return CALO_OK;
}

static calo_status add_light(calo_context *ctx, const lamp *l, calo_set *set)
{
    if (set->light_count == CALO_MAX_LIGHTS)
        return calo_fail(ctx, CALO_BAD_USAGE, "--lights takes at most %d lights", CALO_MAX_LIGHTS);
    const double angle = l->from.values[0] * radians_per_degree,
                 elevation = l->from.values[1] * radians_per_degree;
    calo_light_source *light = &set->lights[set->light_count++];
    *light = (calo_light_source){l->kind, .direction = {(float)(cos(angle) * cos(elevation)),
                                                        (float)(-sin(angle) * cos(elevation)),
                                                        (float)-sin(elevation)}};
    CALO_TRY(calo_read_light(ctx, "lights: colour", l->colour, l->strength, set->photograph,
                             light->colour));
    return l->kind == CALO_DIRECTIONAL ? CALO_OK : aim(ctx, l, set, light);
}

/* A copy without the blanks that people type around "=" and after ",". */
static void copy_tightly(const char *text, char *copy)
{
    for (char last = 0; *text; text++) {
        const size_t blanks = strspn(text, " \t");
        if (blanks == 0) {
            *copy++ = last = *text;
            continue;
        }
        text += blanks - 1;
        if (last != '=' && last != ',' && text[1] != '=' && text[1] != ',')
            *copy++ = ' ';
    }
    *copy = 0;
}

calo_status calo_read_lights(calo_context *ctx, const char *text, calo_set *set)
{
    CALO_SCOPED char *copy = calo_alloc(ctx, strlen(text) + 1, 1);
    if (!copy)
        return CALO_SYSTEM_FAILURE;
    copy_tightly(text, copy);
    char *rest;
    for (char *part = strtok_r(copy, ";\n", &rest); part; part = strtok_r(NULL, ";\n", &rest)) {
        lamp l;
        bool found;
        CALO_TRY(read_lamp(ctx, part, &l, &found));
        if (found && set)
            CALO_TRY(add_light(ctx, &l, set));
    }
    return CALO_OK;
}
