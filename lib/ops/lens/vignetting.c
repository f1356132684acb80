#include <calotype/devignette.h>
#include <math.h>
#include <stdio.h>

#include "core/operation.h"
#include "core/tiles.h"
#include "ops/lens/devignette/evidence.h"
#include "ops/lens/profile.h"

static const calo_param table[] = {
    {"profile", CALO_PARAM_TEXT_FILE, offsetof(calo_vignetting_params, profile), .unit = "FILE",
     .help = "a lens profile to add the vignetting to, as 'calo calibrate' writes"},
    {0},
};

/* What is kept of a photograph, so that a set of any length fits in memory. */
typedef struct witness {
    calo_falloff_evidence evidence;
    calo_shot shot;
    calo_history taken;
    char name[256];
} witness;

typedef struct hearing {
    calo_frames photos;
    witness *witnesses;
} hearing;

static calo_status hear(calo_context *ctx, int index, void *data)
{
    const hearing *job = data;
    witness *own = &job->witnesses[index];
    CALO_SCOPED calo_image *photo = NULL;
    CALO_TRY(calo_frames_fetch(ctx, job->photos, index, &photo));
    own->shot = photo->meta.shot;
    own->taken = calo_history_of(photo);
    snprintf(own->name, sizeof own->name, "%s", calo_image_name(photo));
    if (own->taken.corrected & CALO_VIGNETTING)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s: vignetting has already been corrected; give the original", own->name);
    calo_progress(ctx, (double)index / job->photos.count);
    return CALO_DISPATCH(calo_evidence_add)(ctx, photo, &own->evidence);
}

/* By more than about a third of a stop, where both are known. */
static bool differ(double a, double b)
{
    return a > 0 && b > 0 && fabs(log(a / b)) > 0.13;
}

static void warn_of_mixture(calo_context *ctx, const witness *all, int count)
{
    for (const witness *other = all + 1; other < all + count; other++)
        if (differ(all->shot.focal_length, other->shot.focal_length) ||
            differ(all->shot.f_number, other->shot.f_number)) {
            calo_report(ctx, CALO_NOTICE,
                        "%s and %s differ in focal length or aperture, and so in vignetting; the "
                        "profile is a compromise",
                        all->name, other->name);
            return;
        }
}

static calo_lens lens_of(const witness *first)
{
    calo_lens lens = calo_lens_ideal(first->taken.width, first->taken.height);
    lens.focal_length = first->shot.focal_length;
    snprintf(lens.name, sizeof lens.name, "%s", first->shot.lens);
    snprintf(lens.camera_name, sizeof lens.camera_name, "%s", first->shot.model);
    return lens;
}

static calo_status run(calo_context *ctx, calo_frames inputs, const void *data, calo_result *result)
{
    const calo_vignetting_params *params = data;
    calo_lens lens;
    if (params->profile)
        CALO_TRY(calo_lens_from_json(ctx, params->profile, &lens));
    CALO_SCOPED witness *all = calo_alloc_zeroed(ctx, inputs.count, sizeof *all);
    if (!all)
        return CALO_SYSTEM_FAILURE;
    calo_stage(ctx, "estimating", 1);
    CALO_TRY(calo_tasks(ctx, inputs.count, hear, &(hearing){inputs, all}));
    warn_of_mixture(ctx, all, inputs.count);

    calo_falloff_evidence pooled = {0};
    for (int i = 0; i < inputs.count; i++)
        for (int s = 0; s < CALO_FALLOFF_SHAPES; s++)
            for (int d = 0; d < CALO_FALLOFF_DEPTHS; d++)
                pooled.support[s][d] += all[i].evidence.support[s][d];
    if (!params->profile)
        lens = lens_of(all);
    lens.vignetting = calo_evidence_verdict(&pooled);
    lens.known |= CALO_VIGNETTING;
    calo_report(ctx, CALO_NOTICE, "corners are %.1f stops dark",
                calo_stops_lost(&lens.vignetting, 1));
    calo_falloff_estimated(&lens.vignetting, result);
    return calo_lens_to_json(ctx, &lens, NULL, &result->text);
}

const calo_op calo_vignetting_op = {
    .name = "vignetting",
    .summary = "measure a lens's vignetting from ordinary photographs",
    .input_label = "PHOTO",
    .description = "Estimates one falloff from photographs taken with one lens, focal length and "
                   "aperture, and writes it as a lens profile for devignette and undistort. Ten "
                   "varied scenes do well, and so does one plain wall.",
    .examples = "# measure the lens, then correct the whole shoot alike\n"
                "calo vignetting shoot/*.jpg -o lens.json\n"
                "calo devignette shoot/*.jpg --profile lens.json -o even/\n"
                "# one profile with both distortion and vignetting\n"
                "calo vignetting shoot/*.jpg --profile calibrated.json -o lens.json\n",
    .arity = CALO_MANY_TO_ONE,
    .raw = CALO_RAW_PLAIN,
    .fetches = true,
    .text_extension = "json",
    .params = table,
    .params_size = sizeof(calo_vignetting_params),
    .run = run,
};

calo_vignetting_params calo_vignetting_defaults(void)
{
    calo_vignetting_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_vignetting(calo_context *ctx, calo_frames photos,
                            const calo_vignetting_params *params, calo_result *result)
{
    return calo_run(ctx, &calo_vignetting_op, photos, params, result);
}
