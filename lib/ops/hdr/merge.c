#include <calotype/merge.h>
#include <math.h>

#include "core/text.h"
#include "ops/hdr/bracket/bracket.h"

#define AT(field) offsetof(calo_merge_params, field)

static const calo_choice methods[] = {
    {"auto", CALO_MERGE_AUTO, "debevec, unless the frames are known to be linear or sRGB"},
    {"debevec", CALO_MERGE_DEBEVEC, "recover the response by Debevec and Malik's least squares"},
    {"robertson", CALO_MERGE_ROBERTSON, "recover it by Robertson's iteration"},
    {"srgb", CALO_MERGE_SRGB, "the frames have the sRGB curve"},
    {"linear", CALO_MERGE_LINEAR, "the frames are proportional to light"},
    {"best", CALO_MERGE_AUTO},
    {"fast", CALO_MERGE_AUTO},
    {0},
};

static const calo_param table[] = {
    {"method", CALO_PARAM_CHOICE, AT(method), "auto", .choices = methods, .unit = "NAME",
     .help = "how stored values are turned back into light"},
    {"times", CALO_PARAM_PER_FRAME, AT(times), NULL, 1e-9, 1e9, .unit = "LIST|FILE",
     .help = "exposure times instead of EXIF's: 1/16,1/4,1 in the frames' order, or a file with "
             "lines of 'name seconds'"},
    {"refine", CALO_PARAM_CHOICE, AT(refine), "auto", .choices = calo_switch_choices,
     .unit = "WHEN", .help = "correct exposures that the pixels contradict"},
    {"response", CALO_PARAM_TEXT_FILE, AT(response), .unit = "FILE",
     .help = "use a saved camera response"},
    {"save-response", CALO_PARAM_OUTPUT, AT(save_response), .unit = "FILE",
     .help = "save the camera response", .is_text = true},
    CALO_STACK_PARAMS(calo_merge_params),
    CALO_DEGHOST_PARAMS(calo_merge_params),
    {0},
};

/* Refuses exposures that are a mere guess, and tells of those that are not as stated. */
static calo_status review_times(calo_context *ctx, const calo_bracket *bracket)
{
    const float notable = 0.4f; /* stops */
    bool estimated = false;
    for (const calo_exposure *f = bracket->frame; f + 1 < bracket->frame + bracket->count; f++) {
        const char *dark = calo_image_name(f[0].image), *bright = calo_image_name(f[1].image);
        float gap = log2f(f[1].time / f[0].time);
        /* A blown frame has no weight, so once others are related its exposure does not matter. */
        if (isnan(f->stated_gap) && !f->linked &&
            !(bracket->frame->linked && calo_is_blown(bracket, f + 1)))
            return calo_fail(ctx, CALO_BAD_INPUT,
                             "no exposure is known for %s and %s, and they share no well-exposed "
                             "part to estimate it from; give --times",
                             dark, bright);
        if (fabsf(gap - f->stated_gap) > notable)
            calo_report(ctx, CALO_NOTICE, "%s and %s are %.1f stops apart, not %.1f as stated",
                        dark, bright, gap, f->stated_gap);
        if (calo_leaves_gap(bracket, f))
            calo_report(ctx, CALO_NOTICE,
                        "%s and %s are %.1f stops apart, so some tones are in neither and come out "
                        "flat; add a frame between them",
                        dark, bright, gap);
        estimated |= isnan(f->stated_gap) && gap != 0;
    }
    if (estimated)
        calo_report(ctx, CALO_NOTICE,
                    "the frames do not state their exposures, so these were "
                    "estimated; --times gives truer contrast");
    return CALO_OK;
}

/* In the inputs' order, and in seconds if the reference states any. */
static void record_times(const calo_bracket *bracket, const calo_merge_params *params,
                         calo_result *result)
{
    const calo_exposure *reference = &bracket->frame[bracket->reference];
    double unit = params->times.count > 0 ? params->times.values[reference->input]
                                          : reference->image->meta.shot.seconds;
    double times[CALO_MAX_NUMBERS];
    for (int i = 0; i < bracket->count; i++)
        times[bracket->frame[i].input] = bracket->frame[i].time * (unit > 0 ? unit : 1);
    char list[CALO_MAX_NUMBERS * 12] = "";
    for (int i = 0; i < bracket->count; i++)
        calo_append(list, sizeof list, i > 0 ? ",%.5g" : "%.5g",
                    calo_param_clamp(table, "times", times[i]));
    calo_estimated(result, "--times %s --reference %d", list, reference->input + 1);
}

static calo_status run(calo_context *ctx, calo_frames frames, const void *untyped,
                       calo_result *result)
{
    const calo_merge_params *params = untyped;
    if (params->times.count > 0 && params->times.count != frames.count)
        return calo_fail(ctx, CALO_BAD_USAGE, "--times has %d values for %d frames",
                         params->times.count, frames.count);
    CALO_SCOPED calo_stack stack = {0};
    CALO_TRY(calo_stack_prepare(ctx, frames, params->reference, params->align, &stack));
    CALO_SCOPED calo_bracket *bracket = NULL;
    CALO_TRY(calo_bracket_new(ctx, &stack, params, &bracket));
    CALO_TRY(review_times(ctx, bracket));
    record_times(bracket, params, result);

    if (params->save_response)
        CALO_TRY(calo_response_write(ctx, &bracket->response,
                                     &calo_result_add(result, "save-response")->text));
    if (params->ghost_map)
        CALO_TRY(CALO_DISPATCH(calo_bracket_ghost_map)(ctx, bracket, result));
    calo_stage(ctx, "merging", 1);
    return CALO_DISPATCH(calo_bracket_merge)(ctx, bracket, frames.images[stack.reference],
                                             &result->image);
}

const calo_op calo_merge_op = {
    .name = "merge",
    .summary = "merge an exposure bracket into radiance",
    .input_label = "FRAME",
    .description =
        "Aligns the frames, recovers the camera's response, leaves out whatever moved, "
        "and merges them into the scene's light. The frames may come in any order. "
        "Exposures are read from EXIF and checked against the pixels, or else estimated.",
    .examples = "# a hand-held bracket to a finished picture\n"
                "calo merge IMG_42*.jpg | calo tonemap -o church.jpg\n"
                "# scans without EXIF, kept as radiance\n"
                "calo merge dark.png mid.png bright.png --times 1/250,1/60,1/15 -o scene.exr\n"
                "# every bracket on a card\n"
                "calo merge --group auto card/*.jpg -o 'hdr/{name}.exr'\n",
    .arity = CALO_MANY_TO_ONE,
    .raw = CALO_RAW_LINEAR,
    .mends = true,
    .params = table,
    .params_size = sizeof(calo_merge_params),
    .run = run,
};

calo_merge_params calo_merge_defaults(void)
{
    calo_merge_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_merge(calo_context *ctx, calo_frames frames, const calo_merge_params *params,
                       calo_result *result)
{
    return calo_run(ctx, &calo_merge_op, frames, params, result);
}
