#include <calotype/gradient.h>

#include <math.h>

#include "core/operation.h"
#include "ops/gradient/rebuild.h"
#include "ops/gradient/region.h"
#include "ops/gradient/tiling.h"
#include "ops/layer/holes.h"

#define AT(field) offsetof(calo_poisson_params, field)

static const calo_choice methods[] = {
    {"auto", CALO_POISSON_AUTO, "normal with a source, else fill"},
    {"fast", CALO_POISSON_AUTO},
    {"best", CALO_POISSON_AUTO},
    {"normal", CALO_POISSON_NORMAL, "clone the source"},
    {"mixed", CALO_POISSON_MIXED, "clone, letting the target's stronger detail show through"},
    {"monochrome", CALO_POISSON_MONOCHROME, "clone the source's texture, not its colour"},
    {"fill", CALO_POISSON_FILL, "fill the region smoothly from its surroundings"},
    {"flatten", CALO_POISSON_FLATTEN, "wash out texture and keep edges"},
    {"illumination", CALO_POISSON_ILLUMINATION, "lift shadows and tame highlights"},
    {"colour", CALO_POISSON_COLOUR, "recolour a loosely selected object"},
    {"color", CALO_POISSON_COLOUR},
    {"tile", CALO_POISSON_TILE, "make the picture repeat without seams"},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "the edit to make"},
    {"source", CALO_PARAM_PICTURE, AT(source), .unit = "FILE", .help = "the picture to clone"},
    {"mask", CALO_PARAM_MASK, AT(mask), .unit = "MASK", .sized_like = "source",
     .help = "the region, from half grey up: of the source, or of the target if there is none"},
    {"at", CALO_PARAM_NUMBERS, AT(at), "0,0", -CALO_MAX_SIDE, CALO_MAX_SIDE, 2, .unit = "X,Y",
     .help = "where the source's top left lands; may be negative"},
    {"threshold", CALO_PARAM_NUMBER, AT(threshold), "auto", 0, 255, .unit = "LEVELS",
     .help = "flatten: the least slope of an edge, in 255ths per pixel"},
    {"sigma", CALO_PARAM_NUMBER, AT(sigma), "auto", 0, CALO_GAUSSIAN_MAX_SIGMA, .unit = "PIXELS",
     .help = "flatten: the blur under which edges are sought"},
    {"shading", CALO_PARAM_NUMBER, AT(shading), "auto", 0, 1e6, .unit = "PIXELS",
     .help = "flatten: shading broader than this sigma is kept; 0 keeps none"},
    {"alpha", CALO_PARAM_NUMBER, AT(alpha), "0.2", 0.01, 10, .unit = "SHARE",
     .help = "illumination: the gradient that is left as it is, over the mean one"},
    {"beta", CALO_PARAM_NUMBER, AT(beta), "0.2", 0, 1, .unit = "POWER",
     .help = "illumination: how strongly the light is evened"},
    {"gains", CALO_PARAM_NUMBERS, AT(gains), "1.5,0.5,0.5", 0, 100, 3, .unit = "R,G,B",
     .help = "colour: what each channel's contrast is multiplied by"},
    {0},
};

static calo_poisson_params with_method(const calo_poisson_params *given)
{
    calo_poisson_params params = *given;
    if (params.method == CALO_POISSON_AUTO)
        params.method = params.source ? CALO_POISSON_NORMAL : CALO_POISSON_FILL;
    return params;
}

static calo_status check(calo_context *ctx, const void *untyped)
{
    const calo_poisson_params settled = with_method(untyped), *params = &settled;
    const calo_poisson_method method = params->method;
    const char *name = calo_param_choice(&table[0], params);
    const bool clones = method == CALO_POISSON_NORMAL || method == CALO_POISSON_MIXED ||
                        method == CALO_POISSON_MONOCHROME;
    const bool moved = params->at.count && (params->at.values[0] != 0 || params->at.values[1] != 0);
    if (clones && !params->source)
        return calo_fail(ctx, CALO_BAD_USAGE, "--method %s clones; give --source FILE", name);
    if (!clones && params->source)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--method %s works on the target alone; leave out --source", name);
    if (moved && !params->source)
        return calo_fail(ctx, CALO_BAD_USAGE, "--at places a source; give --source FILE");
    if (method == CALO_POISSON_FILL && !params->mask)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "nothing to do; give --source FILE to clone, or --mask MASK to fill");
    if (method == CALO_POISSON_TILE && params->mask)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--method tile works on the whole picture; leave out --mask");
    if (method == CALO_POISSON_COLOUR && params->gains.count == 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "--method colour needs --gains R,G,B");
    return CALO_OK;
}

/* The picture is cloned whole into a frame whose opposite sides agree. */
static calo_status make_tile(calo_context *ctx, calo_edit *edit, calo_result *result)
{
    const calo_image *picture = edit->target;
    CALO_SCOPED calo_image *framed = NULL;
    CALO_TRY(calo_frame_for_tiling(ctx, picture, &framed));
    if (picture->width <= 2 || picture->height <= 2) {
        result->image = CALO_TAKE(framed);
        return CALO_OK;
    }
    CALO_SCOPED calo_image *interior = NULL;
    CALO_TRY(calo_region_whole(ctx, picture->width - 2, picture->height - 2, &interior));
    edit->canvas = edit->target = framed;
    edit->region = (calo_domain){picture->width, picture->height, interior, 1, 1};
    return CALO_DISPATCH(calo_rebuild)(ctx, edit, result);
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *given,
                       calo_result *result)
{
    const calo_image *canvas = inputs.images[0];
    calo_edit edit = {with_method(given), canvas, canvas, canvas};
    calo_poisson_params *params = &edit.params;
    if (params->method != ((const calo_poisson_params *)given)->method)
        calo_estimated(result, "--method %s", calo_param_choice(&table[0], params));
    if (params->method == CALO_POISSON_TILE)
        return make_tile(ctx, &edit, result);

    CALO_SCOPED calo_image *target = NULL;
    CALO_TRY(CALO_DISPATCH(calo_replace_hidden)(ctx, canvas, &target));
    edit.target = target;
    edit.guide = params->source ? params->source : target;
    if (params->at.count) {
        edit.guide_x = (int)lround(params->at.values[0]);
        edit.guide_y = (int)lround(params->at.values[1]);
    }
    CALO_SCOPED calo_image *mask = NULL;
    CALO_TRY(calo_region_of(ctx, params->mask, edit.guide, params->source != NULL, &mask));
    edit.region = (calo_domain){target->width, target->height, mask, edit.guide_x, edit.guide_y};
    return CALO_DISPATCH(calo_rebuild)(ctx, &edit, result);
}

const calo_op calo_poisson_op = {
    .name = "poisson",
    .summary = "clone, fill or retouch a region without a seam",
    .input_label = "TARGET",
    .description = "Rebuilds a region from gradients, so that it meets its surroundings without a "
                   "seam (Perez, Gangnet and Blake, 2003). A loose selection is enough. A source "
                   "with alpha needs no mask, and one with neither is cloned whole. Pixels outside "
                   "the region keep their values.",
    .examples = "# put a bear in a pool\n"
                "calo poisson pool.jpg --source bear.jpg --mask bear-mask.png --at 10,210 "
                "-o out.jpg\n"
                "# write on a wall, whose texture shows through\n"
                "calo poisson wall.jpg --source note.png --at 300,120 --method mixed -o out.jpg\n"
                "# remove a speck from the sky\n"
                "calo poisson photo.jpg --mask ellipse:400,300,12,12 -o out.jpg\n"
                "# a texture that repeats\n"
                "calo poisson stones.png --method tile -o tile.png\n",
    .params = table,
    .params_size = sizeof(calo_poisson_params),
    .check = check,
    .run = run,
};

calo_poisson_params calo_poisson_defaults(void)
{
    calo_poisson_params params = {0};
    calo_params_init(table, &params);
    return params;
}

calo_status calo_poisson(calo_context *ctx, const calo_image *target,
                         const calo_poisson_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_poisson_op, target, params, result);
}
