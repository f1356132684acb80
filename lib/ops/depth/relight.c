#include <calotype/relight.h>
#include <math.h>
#include <string.h>

#include "core/operation.h"
#include "ops/depth/relight/set.h"
#include "ops/idle.h"

#define AT(field) offsetof(calo_relight_params, field)

/* With the usual light, a surface that faces the eye keeps about its brightness. */
static const double usual_ambient = 0.35;

/* A terraced map holds no more shape than this many samples do. */
static const double terraced_pixels = 1.5e6;

static const calo_choice greens[] = {
    {"auto", CALO_GREEN_AUTO, "whichever makes the map a possible surface"},
    {"up", CALO_GREEN_UP, "as in OpenGL"},
    {"down", CALO_GREEN_DOWN, "as in DirectX"},
    {0},
};

static const calo_choice fogs[] = {
    {"none", CALO_FOG_NONE, "clear air"},
    {"linear", CALO_FOG_LINEAR, "grows evenly with distance"},
    {"exponential", CALO_FOG_EXPONENTIAL,
     "each step hides the same share of what is left, as in real air"},
    {0},
};

static const calo_param table[] = {
    CALO_DEPTH_ROWS(AT(depth)),
    {"normals", CALO_PARAM_MAP, AT(normals), .unit = "MAP",
     .help = "the way that each surface faces, instead of --depth or beside it"},
    {"green", CALO_PARAM_CHOICE, AT(green), "auto", .choices = greens, .unit = "WAY",
     .help = "where the normals' green points"},
    {"relief", CALO_PARAM_NUMBER, AT(relief), "1", 0, 100, .unit = "FACTOR",
     .help = "makes every slope steeper or gentler"},
    {"lights", CALO_PARAM_TEXT, AT(lights), .unit = "LIGHTS",
     .help = "all of them, with ';' between; by default 'directional', or none if there is fog"},
    {"ambient", CALO_PARAM_NUMBER, AT(ambient), "auto", 0, 100, .unit = "SHARE",
     .help = "how much of the old light stays; by default 0.35, or 1 with no lights"},
    {"ambient-colour", CALO_PARAM_TEXT, AT(ambient_colour), "white", .unit = "COLOUR",
     .help = "its tint: a name, RRGGBB or R,G,B"},
    {"diffuse", CALO_PARAM_NUMBER, AT(diffuse), "1", 0, 100, .unit = "SHARE",
     .help = "how much of the lights the surfaces scatter"},
    {"specular", CALO_PARAM_NUMBER, AT(specular), "0.02", 0, 100, .unit = "SHARE",
     .help = "how much they reflect as highlights"},
    {"shininess", CALO_PARAM_NUMBER, AT(shininess), "30", 1, 1e4, .unit = "EXPONENT",
     .help = "higher gives smaller, brighter highlights"},
    {"fog", CALO_PARAM_CHOICE, AT(fog), "none", .choices = fogs, .unit = "KIND",
     .help = "fog in the air"},
    {"fog-amount", CALO_PARAM_NUMBER, AT(fog_amount), "0.4", 0, 1, .unit = "SHARE",
     .help = "how much of the farthest surface it hides"},
    {"fog-start", CALO_PARAM_NUMBER, AT(fog_start), "0", 0, 0.99, .unit = "SHARE",
     .help = "where it starts, on the way from the nearest surface to the farthest"},
    {"fog-colour", CALO_PARAM_TEXT, AT(fog_colour), "d8d8d8", .unit = "COLOUR",
     .help = "its colour"},
    {0},
};

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_relight_params *params = untyped;
    const bool has_depth = params->depth.map || params->depth.disparity;
    if (params->fog && !has_depth)
        return calo_fail(ctx, CALO_BAD_USAGE, "fog needs distances; give --depth MAP");
    if (!has_depth && !params->normals)
        return calo_fail(
            ctx, CALO_BAD_USAGE,
            "nothing says what shape the scene has; give --depth MAP or --normals MAP");
    return params->lights ? calo_read_lights(ctx, params->lights, NULL) : CALO_OK;
}

static const char *lights_of(const calo_relight_params *params)
{
    return params->lights ? params->lights : params->fog ? "" : "directional";
}

static void notice_idle_options(calo_context *ctx, const calo_relight_params *params)
{
    const calo_relight_params usual = calo_relight_defaults();
    const bool clear = !params->fog, unlit = !*lights_of(params);
    const bool recoloured = params->fog_colour && strcmp(params->fog_colour, usual.fog_colour) != 0;
    calo_note_idle(ctx, !params->normals && params->green != usual.green, "green",
                   "without --normals");
    calo_note_idle(ctx, clear && params->fog_amount != usual.fog_amount, "fog-amount",
                   "without --fog");
    calo_note_idle(ctx, clear && params->fog_start != usual.fog_start, "fog-start",
                   "without --fog");
    calo_note_idle(ctx, clear && recoloured, "fog-colour", "without --fog");
    calo_note_idle(ctx, unlit && params->normals, "normals", "without --lights");
    calo_note_idle(ctx, unlit && params->relief != usual.relief, "relief", "without --lights");
    calo_note_idle(ctx, unlit && params->diffuse != usual.diffuse, "diffuse", "without --lights");
    calo_note_idle(ctx, unlit && params->specular != usual.specular, "specular",
                   "without --lights");
    calo_note_idle(ctx, unlit && params->shininess != usual.shininess, "shininess",
                   "without --lights");
}

static calo_status read_depth(calo_context *ctx, const calo_relight_params *params, calo_set *set,
                              calo_map **map, calo_result *result)
{
    const calo_image *file;
    calo_depth_reading reading;
    CALO_TRY(calo_depth_survey(ctx, &params->depth, &file, &reading, result));
    if (!file)
        return CALO_OK;
    CALO_TRY(CALO_DISPATCH(calo_depth_read)(ctx, file, &reading, set->photograph,
                                            reading.quantum > 0 ? terraced_pixels : INFINITY, map));
    const bool needs_slopes = *lights_of(params) && !params->normals;
    if (needs_slopes || reading.quantum > 0) /* terraces are taken out by way of the slopes */
        CALO_TRY(CALO_DISPATCH(calo_add_slopes)(ctx, &reading, set->focal_length, *map));
    set->depth = *map;
    /* A flat map, or a cut-out before the sky, still has some way for the fog to grow over. */
    set->fog_to = calo_maxf(1 / calo_maxf(reading.farthest, CALO_HORIZON), 1.05f);
    set->fog_from = calo_lerpf(1, set->fog_to, (float)params->fog_start);
    return CALO_OK;
}

static calo_status read_normals(calo_context *ctx, const calo_relight_params *params, calo_set *set,
                                calo_map **map, calo_result *result)
{
    calo_normals_green green = params->green;
    CALO_TRY(CALO_DISPATCH(calo_normals_read)(ctx, params->normals, set->photograph, &green, map));
    if (params->green == CALO_GREEN_AUTO)
        calo_estimated(result, "--green %s", greens[green].name);
    set->normals = *map;
    return CALO_OK;
}

static calo_status read_light(calo_context *ctx, const calo_relight_params *params, calo_set *set)
{
    CALO_TRY(calo_read_lights(ctx, lights_of(params), set));
    const double ambient = !isnan(params->ambient) ? params->ambient
                           : set->light_count      ? usual_ambient
                                                   : 1;
    CALO_TRY(calo_read_light(ctx, "ambient-colour", params->ambient_colour, ambient,
                             set->photograph, set->ambient));
    return calo_read_light(ctx, "fog-colour", params->fog_colour, 1, set->photograph,
                           set->fog_colour);
}

static bool is_tinted(const float colour[3])
{
    return colour[0] != colour[1] || colour[0] != colour[2];
}

static int channels_for(const calo_set *set)
{
    bool tinted = is_tinted(set->ambient) || (set->fog && is_tinted(set->fog_colour));
    for (int i = 0; i < set->light_count; i++)
        tinted |= is_tinted(set->lights[i].colour);
    return (tinted ? 3 : calo_colours(set->photograph)) + calo_has_alpha(set->photograph);
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_relight_params *params = data;
    const calo_image *image = inputs.images[0];
    notice_idle_options(ctx, params);
    calo_set set = {
        .photograph = image,
        .focal_length =
            (float)(calo_focal_length(&params->depth, image) * calo_pixels_per_millimetre(image)),
        .relief = (float)params->relief,
        .diffuse = (float)params->diffuse,
        .specular = (float)params->specular,
        .shininess = (float)params->shininess,
        .fog = params->fog,
        .fog_amount = (float)params->fog_amount,
    };
    calo_stage(ctx, "shape", 0.4);
    CALO_SCOPED calo_map *depth = NULL;
    CALO_SCOPED calo_map *normals = NULL;
    CALO_TRY(read_depth(ctx, params, &set, &depth, result));
    if (params->normals)
        CALO_TRY(read_normals(ctx, params, &set, &normals, result));
    CALO_TRY(read_light(ctx, params, &set));

    calo_stage(ctx, "shade", 1);
    CALO_TRY(
        calo_image_like(ctx, image, (calo_layout){.channels = channels_for(&set)}, &result->image));
    return CALO_DISPATCH(calo_shade_set)(ctx, &set, result->image);
}

const calo_op calo_relight_op = {
    .name = "relight",
    .summary = "add lights or fog to a photograph, from a depth or normal map",
    .input_label = "PHOTO",
    .description =
        "Dims the photograph's own light and adds new ones, in linear light. A light is "
        "'directional', 'point' or 'spot', followed by any of colour=COLOUR, strength=1 and "
        "from=135,45: degrees anticlockwise from the right, then from the picture's plane towards "
        "the eye. Point and spot lights are aimed at=X,Y from a distance=0.5 times that surface's "
        "own. A spot has a cone=45 degrees wide, with softness=0.5.",
    .examples =
        "# light from the upper left\n"
        "calo relight room.jpg --depth depth.png -o lit.jpg\n"
        "# a warm spot on a face, and a cold rim from the right\n"
        "calo relight me.jpg --depth depth.png --lights "
        "'spot at=240,120 colour=ffd9a0; directional from=10,5 colour=80a8ff' -o stage.jpg\n"
        "# morning mist\n"
        "calo relight wood.jpg --depth depth.png --fog exponential -o mist.jpg\n",
    .params = table,
    .params_size = sizeof(calo_relight_params),
    .check = check,
    .run = run,
};

calo_relight_params calo_relight_defaults(void)
{
    calo_relight_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_relight(calo_context *ctx, const calo_image *image,
                         const calo_relight_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_relight_op, image, params, result);
}
