#include "core/operation.h"
#include "ops/idle.h"
#include "ops/restore/deinterlace/fields.h"
#include "ops/restore/encoded.h"

#define AT(field) offsetof(calo_deinterlace_params, field)

static const calo_choice fields[] = {
    {"top", CALO_FIELD_TOP, "the first row, the third, and so on"},
    {"bottom", CALO_FIELD_BOTTOM, "the second row, the fourth, and so on"},
    {"upper", CALO_FIELD_TOP},
    {"lower", CALO_FIELD_BOTTOM},
    {0},
};

static const calo_choice methods[] = {
    {"auto", CALO_DEINTERLACE_EDGE},
    {"fast", CALO_DEINTERLACE_LINEAR},
    {"best", CALO_DEINTERLACE_EDGE},
    {"edge", CALO_DEINTERLACE_EDGE, "interpolate along edges, so that slopes stay smooth"},
    {"linear", CALO_DEINTERLACE_LINEAR, "the mean of the rows above and below"},
    {"double", CALO_DEINTERLACE_DOUBLE, "repeat each row"},
    {0},
};

static const calo_param table[] = {
    {"field", CALO_PARAM_CHOICE, AT(field), "top", .choices = fields, .unit = "NAME",
     .help = "the field to keep"},
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "how to replace the other's rows"},
    {"sensitivity", CALO_PARAM_NUMBER, AT(sensitivity), "1", 0.1, 10, .unit = "FACTOR",
     .help = "more takes fainter combs for motion; less keeps more detail"},
    {"everywhere", CALO_PARAM_FLAG, AT(everywhere), .help = "replace them in still areas too"},
    {0},
};

static calo_status run(calo_context *ctx, calo_frames inputs, const void *untyped,
                       calo_result *result)
{
    const calo_deinterlace_params *params = untyped;
    const calo_image frame = calo_encoded(inputs.images[0]);
    const calo_view from = {&frame, CALO_PREMULTIPLIED};
    calo_note_idle(ctx, params->everywhere && params->sensitivity != 1, "sensitivity",
                   "with --everywhere");
    CALO_SCOPED calo_plane motion = {0};
    if (!params->everywhere) {
        calo_stage(ctx, "finding motion", 0.3);
        CALO_TRY(CALO_DISPATCH(calo_find_combs)(ctx, from, (float)params->sensitivity, &motion));
    }
    calo_stage(ctx, "interpolating", 1);
    CALO_TRY(calo_image_like(ctx, inputs.images[0], (calo_layout){0}, &result->image));
    const calo_image made = calo_encoded(result->image);
    return CALO_DISPATCH(calo_replace_field)(ctx, from, params, motion,
                                             (calo_view){&made, CALO_PREMULTIPLIED});
}

const calo_op calo_deinterlace_op = {
    .name = "deinterlace",
    .summary = "remove the comb from a frame of interlaced video",
    .input_label = "FRAME",
    .description = "A frame's odd and even rows were taken at different moments, so whatever moved "
                   "has a comb along its edges. There, one field is kept and the other's rows are "
                   "interpolated. Still areas keep both fields, and so their full detail.",
    .examples = "# a still from a tape\n"
                "calo deinterlace grab.png -o still.png\n"
                "# the other moment of each frame\n"
                "calo deinterlace frames/*.png --field bottom -o later/\n"
                "# plain line doubling\n"
                "calo deinterlace grab.png --method double --everywhere -o doubled.png\n",
    .params = table,
    .params_size = sizeof(calo_deinterlace_params),
    .run = run,
};

calo_deinterlace_params calo_deinterlace_defaults(void)
{
    calo_deinterlace_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_deinterlace(calo_context *ctx, const calo_image *image,
                             const calo_deinterlace_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_deinterlace_op, image, params, result);
}
