/* Equation 7 of Perez, Gangnet and Blake, "Poisson Image Editing" (2003).
 *
 * The unknown is the change to a collage: the guide inside the region, pasted on the target. For a
 * plain clone that is the paper's membrane, which is smooth and so is found to the last digit. */
#include "ops/gradient/rebuild.h"

#include "core/copy.h"
#include "core/simd.h"
#include "ops/gradient/guidance.h"
#include "ops/gradient/shading.h"

/* In mixed cloning the source wins a tie, however the two differences were rounded. */
static const float tie_margin = 1e-6f;

typedef struct rebuild_job {
    const calo_edit *edit;
    const calo_shading *shading;
    calo_field fields[4]; /* for each channel, the right side and then the change */
    calo_image *out;
} rebuild_job;

/* One channel in an area. */
typedef struct layers {
    calo_plane inside, guide, target, gain;
} layers;

VF_INLINE vf collage_at(const layers *in, int x, int y)
{
    return vf_select(vf_at(in->inside, x, y) > 0, vf_at(in->guide, x, y), vf_at(in->target, x, y));
}

/* How far the collage's difference from pixel (x, y) to (i, j) falls short of the wanted one. */
VF_INLINE vf shortfall(const calo_edit *edit, const layers *in, int x, int y, int i, int j)
{
    vf gain = vf_min(vf_at(in->gain, x, y), vf_at(in->gain, i, j));
    vf wanted = gain * (vf_at(in->guide, x, y) - vf_at(in->guide, i, j));
    if (edit->params.method == CALO_POISSON_MIXED) { /* equation 13 */
        vf own = vf_at(in->target, x, y) - vf_at(in->target, i, j);
        wanted = vf_select(vf_abs(own) > vf_abs(wanted) + tie_margin * edit->white, own, wanted);
    }
    vf gap = wanted - (collage_at(in, x, y) - collage_at(in, i, j));
    return vf_keep(vf_abs(gap) < CALO_BOUNDLESS, gap);
}

/* The layers are larger than `area` by a pixel all round. No link crosses the target's edge. */
static void sum_shortfalls(const calo_edit *edit, layers in, calo_rect area, calo_plane sum)
{
    const int width = edit->target->width, height = edit->target->height;
    CALO_EACH_VECTOR (x, y, area) {
        const int i = x + 1, j = y + 1;
        vf total = vf_keep(~vf_first(1 - area.x - x), shortfall(edit, &in, i, j, i - 1, j)) +
                   vf_keep(vf_first(width - 1 - area.x - x), shortfall(edit, &in, i, j, i + 1, j));
        if (area.y + y > 0)
            total += shortfall(edit, &in, i, j, i, j - 1);
        if (area.y + y < height - 1)
            total += shortfall(edit, &in, i, j, i, j + 1);
        vf_put(sum, x, y, total);
    }
}

static void right_side_tile(calo_tile *tile, const void *data)
{
    const rebuild_job *job = data;
    const calo_edit *edit = job->edit;
    const calo_rect around = calo_rect_grow(tile->area, 1);
    calo_block guide = calo_guide_load(tile, edit, around);
    calo_block target = calo_target_load(tile, edit, around);
    layers in = {calo_domain_load(tile, edit->region, around)};
    in.gain = calo_guidance_gain(tile, edit, &guide);
    for (int c = 0; c < edit->channels; c++) {
        in.guide = *calo_block_channel(&guide, c);
        in.target = *calo_block_channel(&target, c);
        const calo_plane right_side = calo_field_part(job->fields[c], tile->area);
        sum_shortfalls(edit, in, tile->area, right_side);
        if (job->shading->planes.data)
            calo_shading_restore(tile, edit, job->shading, c, right_side);
    }
}

static void paste_tile(calo_tile *tile, const void *data)
{
    const rebuild_job *job = data;
    const calo_edit *edit = job->edit;
    const calo_rect area = tile->area;
    calo_block guide = calo_guide_load(tile, edit, area);
    calo_block out = calo_block_load(tile, (calo_view){edit->canvas}, area);
    calo_plane inside = calo_domain_load(tile, edit->region, area);
    for (int c = 0; c < edit->channels; c++) {
        calo_plane value = calo_field_part(job->fields[c], area);
        calo_plane from = *calo_block_channel(&guide, c), to = *calo_block_channel(&out, c);
        CALO_EACH_VECTOR (x, y, area)
            vf_put(value, x, y, vf_at(value, x, y) + vf_at(from, x, y));
        calo_guidance_undo(edit, value);
        /* Floats are not clipped on saving, and there is no light below none. */
        const float most = c < out.colours ? CALO_HUGE : 1;
        CALO_EACH_VECTOR (x, y, area)
            vf_put(to, x, y,
                   vf_select(vf_at(inside, x, y) > 0, vf_clamp(vf_at(value, x, y), 0, most),
                             vf_at(to, x, y)));
    }
    calo_block_store(tile, (calo_view){job->out}, &out);
}

/* A quarter of a level, or for floats of a 16-bit level. */
static float tolerance_for(const calo_edit *edit, calo_type type)
{
    const float quarter = 0.25f / (type == CALO_U8 ? UINT8_MAX : UINT16_MAX);
    return edit->params.method == CALO_POISSON_ILLUMINATION ? quarter : quarter * edit->white;
}

static calo_status check_region(calo_context *ctx, const calo_edit *edit,
                                const calo_multigrid *solver)
{
    const calo_image *target = edit->target;
    if (edit->params.method == CALO_POISSON_FILL && !calo_multigrid_grounded(solver))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the mask selects everything; paint what should stay black");
    if (calo_multigrid_patches(solver)->count > 0)
        return CALO_OK;
    if (!edit->params.source)
        return calo_fail(ctx, CALO_BAD_INPUT, "the mask selects nothing; paint the region white");
    return calo_fail(ctx, CALO_BAD_INPUT,
                     "at %d,%d, no selected pixel of the source lands on the %dx%d target; "
                     "check --at and the mask",
                     edit->guide_x, edit->guide_y, target->width, target->height);
}

static void release_fields(void *object)
{
    const rebuild_job *job = object;
    for (int c = 0; c < CALO_COUNT(job->fields); c++)
        calo_release(job->fields[c].samples);
}

calo_status calo_rebuild(calo_context *ctx, calo_edit *edit, calo_result *result)
{
    calo_stage(ctx, "gradients", 0.3);
    CALO_SCOPED calo_multigrid *solver = NULL;
    CALO_TRY(calo_multigrid_new(ctx, edit->region, &solver));
    const calo_patches *patches = calo_multigrid_patches(solver);
    CALO_TRY(check_region(ctx, edit, solver));
    CALO_TRY(calo_guidance_prepare(ctx, patches, edit, result));
    CALO_SCOPED calo_shading shading = {0};
    CALO_TRY(calo_shading_measure(ctx, patches, edit, &shading));
    CALO_SCOPED rebuild_job *job = calo_alloc_object(ctx, sizeof *job, release_fields);
    if (!job)
        return CALO_SYSTEM_FAILURE;
    job->edit = edit;
    job->shading = &shading;
    for (int c = 0; c < edit->channels; c++)
        CALO_TRY(calo_field_new(ctx, patches, &job->fields[c]));
    CALO_TRY(
        calo_patches_run(ctx, patches, (calo_job){.run = right_side_tile, job, .progress = true}));

    calo_stage(ctx, "copy", 0.1);
    CALO_TRY(calo_image_copy(ctx, edit->canvas, 0, &result->image));
    job->out = result->image;

    calo_stage(ctx, "solve", 0.5);
    for (int c = 0; c < edit->channels; c++) {
        CALO_TRY(calo_multigrid_solve_field(ctx, solver, job->fields[c],
                                            tolerance_for(edit, job->out->type)));
        calo_progress(ctx, (c + 1.0) / edit->channels);
    }
    calo_stage(ctx, "paste", 0.1);
    return calo_patches_run(ctx, patches, (calo_job){.run = paste_tile, job, .progress = true});
}
