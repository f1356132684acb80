#include <calotype/matte.h>
#include <math.h>
#include <strings.h>

#include "core/operation.h"
#include "ops/edit/mask/conform.h"
#include "ops/idle.h"
#include "ops/layer/colour.h"
#include "ops/layer/fit.h"
#include "ops/layer/holes.h"
#include "ops/layer/matte/hints.h"
#include "ops/layer/matte/key.h"
#include "ops/layer/matte/level.h"
#include "ops/layer/unmix.h"

#define AT(field) offsetof(calo_matte_params, field)

/* Of the square root of the picture's area: enough for a hand-drawn outline and short hair. */
static const double default_band = 0.03;

/* A screen covers at least this share of the picture, and a key has at least this chroma. */
static const float least_screen = 0.02f, least_key_chroma = 0.05f;

static const calo_choice methods[] = {
    {"auto", CALO_MATTE_SAMPLING},
    {"fast", CALO_MATTE_SAMPLING},
    {"best", CALO_MATTE_SAMPLING},
    {"sampling", CALO_MATTE_SAMPLING, "closed-form matting, led by the known regions' colours"},
    {"closed-form", CALO_MATTE_CLOSED_FORM, "Levin, Lischinski and Weiss's"},
    {0},
};

static const calo_choice emissions[] = {
    {"cutout", CALO_MATTE_CUTOUT, "the subject in its own colours, with alpha"},
    {"cut-out", CALO_MATTE_CUTOUT},
    {"alpha", CALO_MATTE_ALPHA, "alpha alone, as a grey mask"},
    {0},
};

static const calo_param table[] = {
    {"trimap", CALO_PARAM_MASK, AT(trimap), .unit = "FILE",
     .help = "white on the subject, black on the background, grey where alpha is to be found"},
    {"scribbles", CALO_PARAM_PICTURE, AT(scribbles), .unit = "FILE",
     .help = "white or green strokes on the subject, black or red ones on the background"},
    {"mask", CALO_PARAM_MASK, AT(mask), .unit = "MASK", .help = "roughly the subject"},
    {"key", CALO_PARAM_TEXT, AT(key), .unit = "COLOUR",
     .help = "a screen to remove: auto, green, blue, RRGGBB or R,G,B"},
    {"band", CALO_PARAM_NUMBER, AT(band), "auto", 0, 1e6, .unit = "PIXELS",
     .help = "how far the subject's edge may be from the mask's; it widens at hair"},
    {"tolerance", CALO_PARAM_NUMBER, AT(tolerance), "auto", 0.01, 0.9, .unit = "SHARE",
     .help = "how far the screen's colour varies, on the way to grey"},
    {"spill", CALO_PARAM_NUMBER, AT(spill), "1", 0, 1, .unit = "SHARE",
     .help = "how much of the screen's tint is taken off the subject"},
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "how alpha is found"},
    {"epsilon", CALO_PARAM_NUMBER, AT(epsilon), "1e-7", 1e-9, 1, .unit = "NUMBER",
     .help = "more gives a smoother alpha"},
    {"emit", CALO_PARAM_CHOICE, AT(emit), "cutout", .choices = emissions, .unit = "WHAT",
     .help = "what to write"},
    {"save-trimap", CALO_PARAM_OUTPUT, AT(save_trimap), .unit = "FILE",
     .help = "also write the trimap that was solved, to correct and use again"},
    {0},
};

static calo_status check_hints(calo_context *ctx, const calo_matte_params *params,
                               const calo_image *picture)
{
    calo_note_idle(ctx, params->spill != 1 && (!params->key || params->emit == CALO_MATTE_ALPHA),
                   "spill", params->key ? "with --emit alpha" : "without --key");
    const calo_image *drawn = params->trimap ? params->trimap : params->scribbles;
    if (drawn && (drawn->width != picture->width || drawn->height != picture->height))
        return calo_fail(ctx, CALO_BAD_INPUT, "--%s is %dx%d but %s is %dx%d; draw it at that size",
                         params->trimap ? "trimap" : "scribbles", drawn->width, drawn->height,
                         calo_image_name(picture), picture->width, picture->height);
    return CALO_OK;
}

/* Without both sides, the unknown pixels would all take the one that is there. */
static calo_status check_sides(calo_context *ctx, const calo_matte_params *params,
                               const calo_image *trimap)
{
    calo_trimap_counts counts;
    CALO_TRY(CALO_DISPATCH(calo_trimap_count)(ctx, trimap, &counts));
    const char *option = params->trimap ? "trimap" : "scribbles";
    if ((counts.unknown > 0 || params->scribbles) && (counts.front == 0 || counts.back == 0))
        return calo_fail(ctx, CALO_BAD_INPUT, "--%s marks no %s; paint some of it %s", option,
                         counts.front ? "background" : "subject", counts.front ? "black" : "white");
    if (counts.unknown == 0 && counts.front > 0 && counts.back > 0)
        calo_report(ctx, CALO_NOTICE, "--%s leaves no pixel unknown, so the edge stays hard; %s",
                    option,
                    params->trimap ? "a rough mask is for --mask, and a clear layer for --scribbles"
                                   : "paint on a clear layer, on grey or on the photograph");
    return CALO_OK;
}

static float usual_band(const calo_image *picture)
{
    return (float)ceil(default_band * sqrt((double)picture->width * picture->height));
}

/* Each of these three fills the level's trimap. */

static calo_status from_trimap(calo_context *ctx, const calo_matte_params *params,
                               const calo_matte_level *level)
{
    CALO_SCOPED calo_image *grey = NULL;
    CALO_TRY(calo_mask_conform(ctx, params->trimap, &grey));
    CALO_TRY(CALO_DISPATCH(calo_trimap_from_greys)(ctx, grey, level->trimap));
    return check_sides(ctx, params, level->trimap);
}

static calo_status from_mask(calo_context *ctx, const calo_image *mask, float band,
                             const calo_matte_level *level)
{
    CALO_SCOPED calo_image *grey = NULL;
    CALO_TRY(calo_fit_mask(ctx, mask, level->picture, &grey));
    CALO_TRY(CALO_DISPATCH(calo_trimap_from_mask)(ctx, grey, band, level->trimap));
    calo_trimap_counts counts;
    CALO_TRY(CALO_DISPATCH(calo_trimap_count)(ctx, level->trimap, &counts));
    if (counts.front == 0 || counts.back == 0)
        calo_report(ctx, CALO_NOTICE, "the mask selects %s of the picture",
                    counts.front ? "all" : "none");
    return CALO_DISPATCH(calo_trimap_widen)(ctx, *level, band);
}

/* Far from any stroke, alpha keeps a ghost of the picture. So except under the paper's method, the
 * first solution only serves as a rough mask. */
static calo_status from_scribbles(calo_context *ctx, const calo_matte_params *params,
                                  const calo_image *picture, const calo_matte_level *level)
{
    CALO_SCOPED calo_image *strokes = NULL;
    CALO_TRY(calo_mask_new(ctx, picture->width, picture->height, CALO_U8, &strokes));
    CALO_TRY(CALO_DISPATCH(calo_trimap_from_scribbles)(ctx, params->scribbles, picture, strokes));
    CALO_TRY(check_sides(ctx, params, strokes));
    if (level->method == CALO_MATTE_CLOSED_FORM)
        return CALO_DISPATCH(calo_trimap_from_greys)(ctx, strokes, level->trimap);
    CALO_SCOPED calo_image *rough = NULL;
    const calo_matte_level trial = {level->picture, strokes, .epsilon = level->epsilon};
    CALO_TRY(CALO_DISPATCH(calo_matte_solve)(ctx, trial, &rough));
    CALO_TRY(from_mask(ctx, rough, usual_band(picture), level));
    return CALO_DISPATCH(calo_trimap_overlay)(ctx, strokes, level->trimap);
}

static calo_status find_named_screen(calo_context *ctx, const calo_image *guide, const char *key,
                                     calo_screen *screen)
{
    float rgb[3];
    CALO_TRY(calo_read_colour(ctx, "key", key, guide, rgb));
    if (fabsf(rgb[0] - rgb[1]) + fabsf(rgb[1] - rgb[2]) < least_key_chroma)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--key %s has no hue; for a white or grey backdrop try --mask "
                         "'like:0,0 invert'",
                         key);
    return CALO_DISPATCH(calo_find_screen)(ctx, guide, rgb, screen);
}

static calo_status find_screen(calo_context *ctx, const calo_matte_params *params,
                               const calo_image *guide, calo_screen *screen, calo_result *result)
{
    const bool either = strcasecmp(params->key, "auto") == 0;
    CALO_TRY(find_named_screen(ctx, guide, either ? "green" : params->key, screen));
    if (either) {
        calo_screen blue;
        CALO_TRY(find_named_screen(ctx, guide, "blue", &blue));
        calo_estimated(result, "--key %s", blue.share > screen->share ? "blue" : "green");
        *screen = blue.share > screen->share ? blue : *screen;
    }
    if (screen->share < least_screen)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s shows no %s screen; give its colour as --key RRGGBB, or use --mask",
                         calo_image_name(guide), either ? "green or blue" : params->key);
    const bool measured = isnan(params->tolerance);
    if (measured && screen->uneven)
        calo_report(ctx, CALO_NOTICE,
                    "the background's colour varies too much for a screen; if the cut-out is poor, "
                    "use --mask or --trimap");
    screen->tolerance = measured ? roundf(screen->tolerance * 100) / 100 : (float)params->tolerance;
    if (measured)
        calo_estimated(result, "--tolerance %.2f", screen->tolerance);
    return CALO_OK;
}

static calo_status make_trimap(calo_context *ctx, const calo_matte_params *params,
                               const calo_image *picture, const calo_matte_level *level,
                               calo_screen *screen, calo_result *result)
{
    if (params->trimap)
        return from_trimap(ctx, params, level);
    if (params->scribbles)
        return from_scribbles(ctx, params, picture, level);
    const float band = isnan(params->band) ? usual_band(picture) : (float)params->band;
    if (params->mask) {
        if (isnan(params->band))
            calo_estimated(result, "--band %g", band);
        return from_mask(ctx, params->mask, band, level);
    }
    CALO_TRY(find_screen(ctx, params, level->picture, screen, result));
    CALO_TRY(CALO_DISPATCH(calo_trimap_from_screen)(ctx, level->picture, screen, level->trimap));
    return CALO_DISPATCH(calo_trimap_widen)(ctx, *level, band);
}

static calo_status find_alpha(calo_context *ctx, const calo_matte_params *params,
                              const calo_image *picture, const calo_image *shown,
                              calo_screen *screen, calo_result *result, calo_image **alpha)
{
    calo_stage(ctx, "trimap", 0.05);
    CALO_SCOPED calo_image *guide = NULL;
    CALO_SCOPED calo_image *trimap = NULL;
    CALO_TRY(CALO_DISPATCH(calo_matte_guide)(ctx, shown, &guide));
    CALO_TRY(calo_mask_new(ctx, picture->width, picture->height, CALO_U8, &trimap));
    const calo_matte_level level = {guide,     trimap, NULL, params->method, (float)params->epsilon,
                                    .share = 1};
    CALO_TRY(make_trimap(ctx, params, picture, &level, screen, result));
    if (params->save_trimap)
        calo_result_add(result, "save-trimap")->image = calo_retain(trimap);

    calo_stage(ctx, "alpha", 0.85);
    return CALO_DISPATCH(calo_matte_solve)(ctx, level, alpha);
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_matte_params *params = untyped;
    const int given = !!params->trimap + !!params->scribbles + !!params->mask + !!params->key;
    if (given != 1)
        return calo_fail(
            ctx, CALO_BAD_USAGE, "%s; give one of --trimap, --scribbles, --mask and --key",
            given ? "the subject is marked in several ways" : "nothing marks the subject");
    if (!params->mask && !isnan(params->band))
        return calo_fail(ctx, CALO_BAD_USAGE, "--band is for a rough mask; give --mask MASK");
    if (!params->key && !isnan(params->tolerance))
        return calo_fail(ctx, CALO_BAD_USAGE, "--tolerance is for a screen; give --key COLOUR");
    const bool names_colour = params->key && strcasecmp(params->key, "auto") != 0;
    return names_colour ? calo_check_colour(ctx, "key", params->key) : CALO_OK;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_matte_params *params = data;
    const calo_image *picture = inputs.images[0];
    CALO_TRY(check_hints(ctx, params, picture));
    CALO_SCOPED calo_image *shown = NULL;
    CALO_TRY(CALO_DISPATCH(calo_replace_hidden)(ctx, picture, &shown));
    calo_screen screen = {0};
    CALO_SCOPED calo_image *alpha = NULL;
    CALO_TRY(find_alpha(ctx, params, picture, shown, &screen, result, &alpha));

    calo_stage(ctx, "colours", 0.1);
    if (params->emit == CALO_MATTE_ALPHA) {
        const calo_type wanted = calo_context_settings(ctx)->type;
        CALO_TRY(calo_mask_new(ctx, picture->width, picture->height,
                               wanted ? wanted : picture->type, &result->image));
        result->image->meta.depth = picture->meta.depth ? picture->meta.depth : picture->type;
        calo_blob_assign(&result->image->meta.name, picture->meta.name);
    } else {
        const calo_layout layout = {.channels = calo_colours(picture) + 1};
        CALO_TRY(calo_image_like(ctx, picture, layout, &result->image));
    }
    CALO_TRY(CALO_DISPATCH(calo_unmix)(ctx, shown, alpha, result->image));
    if (params->key && params->emit == CALO_MATTE_CUTOUT && params->spill > 0)
        return CALO_DISPATCH(calo_remove_spill)(ctx, &screen, (float)params->spill, result->image);
    return CALO_OK;
}

const calo_op calo_matte_op = {
    .name = "matte",
    .summary = "cut a subject out, with its hair and soft edges",
    .input_label = "PHOTO",
    .description = "Finds how much of each pixel the subject covers, and the subject's own colour "
                   "there, so that no fringe of the old background is left. Mark the subject with "
                   "a trimap, a few strokes, a rough mask, or the colour of the screen behind it. "
                   "Write the cut-out in a format with alpha, such as PNG, or pipe it to calo "
                   "background.",
    .examples =
        "# from a trimap\n"
        "calo matte portrait.jpg --trimap trimap.png -o cutout.png\n"
        "# a rough selection, refined to a soft mask\n"
        "calo matte dog.jpg --mask rough.png --emit alpha -o alpha.png\n"
        "# from a green screen to a beach\n"
        "calo matte studio.jpg --key auto | calo background --picture beach.jpg -o out.jpg\n",
    .params = table,
    .params_size = sizeof(calo_matte_params),
    .check = check,
    .run = run,
};

calo_matte_params calo_matte_defaults(void)
{
    calo_matte_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_matte(calo_context *ctx, const calo_image *image, const calo_matte_params *params,
                       calo_result *result)
{
    return calo_run_one(ctx, &calo_matte_op, image, params, result);
}
