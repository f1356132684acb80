/* Lamps and glints. They are so much brighter than their surroundings, and so much of them is
 * clipped, that any linear filter rings all over the picture. Richardson-Lucy does not, because it
 * keeps light positive. So it restores the lights, and their glare is hidden from the method
 * proper: the division of Whyte, Sivic and Zisserman, "Deblurring shaken and partially saturated
 * images" (2014). */
#include "math/sliding_dct.h"
#include "ops/restore/deblur/problem.h"

enum {
    LUCY_STEPS = 20
};

/* These were chosen by eye, on lamps of 3 to 50 times white. All light is in units of white. */
static const float search_caution = 0.01f; /* of the Wiener filter that looks for lamps */
static const float lamp_from = 1.6f;       /* more than the overshoot at a white edge */
static const float glare_from = 1.3f;      /* the light that the methods can bear */
static const float least_glare = 0.02f;    /* that hides a sample */
static const float least_nearness = 1e-3f; /* to glare, that hides a clipped sample */
static const float lucy_noise = 2;         /* times the picture's */
/* As this share of a pixel's light comes to be hidden, Richardson-Lucy takes over. */
static const float handover[2] = {0.02f, 0.3f};

static void brightest_of(const calo_block *block, calo_plane to)
{
    CALO_EACH_VECTOR (x, y, to) {
        vf light = vf_at(block->colour[0], x, y);
        for (int c = 1; c < block->colours; c++)
            light = vf_max(light, vf_at(block->colour[c], x, y));
        vf_put(to, x, y, light);
    }
}

/* Light up to this rings too faintly to show in the noise of the shadows. Tuned on photographs as
 * floats, and on a room with a window. */
static float harmless_light(const calo_grain *grain)
{
    return 1000 * grain->by_light[0];
}

/* What is summed over the pixels that have any light to tell. */
enum {
    PIXELS,
    STOPS,
    HARMFUL_PIXELS,
    SUM_COUNT
};

static void survey_light(calo_tile *tile, const void *data)
{
    const calo_deblur_plan *plan = data;
    const calo_block block = calo_load_light(tile, plan->image, tile->area);
    brightest_of(&block, block.colour[0]);
    vf sums[SUM_COUNT] = {0};
    CALO_EACH_VECTOR (x, y, block.area) {
        const vf light = vf_at(block.colour[0], x, y);
        const vi counts = vf_first(block.area.width - x) & calo_is_shown(&block, 0, x, y);
        sums[PIXELS] += vf_keep(counts, vf_splat(1));
        sums[STOPS] += vf_keep(counts, vf_log2(vf_at_least(light, plan->grain.darkest)));
        sums[HARMFUL_PIXELS] +=
            vf_keep(counts & (light > harmless_light(&plan->grain)), vf_splat(1));
    }
    for (int i = 0; i < SUM_COUNT; i++)
        tile->sums[i] = vf_sum(sums[i]);
}

/* Radiance has no white. Where its range is wide, its shadows will be looked into, so little must
 * be left to ring in them. Where it is only a photograph's, few things need count as lamps. */
calo_status calo_find_white(calo_context *ctx, calo_deblur_plan *plan)
{
    /* Times the geometric mean. The least was tuned on a window, a church and a landscape. */
    const float least = 2, most = 16;
    const double few = 0.01;
    double sums[SUM_COUNT];
    plan->white = 1;
    if (plan->image->kind != CALO_RADIANCE)
        return CALO_OK;
    CALO_TRY(calo_tiles(ctx, &(calo_job){plan->image->width, plan->image->height, survey_light,
                                         plan, .sums = sums, .sum_count = SUM_COUNT}));
    const float mean = (float)exp2(sums[STOPS] / fmax(sums[PIXELS], 1));
    plan->white = least * mean;
    if (sums[HARMFUL_PIXELS] < few * sums[PIXELS])
        plan->white = calo_clampf(harmless_light(&plan->grain), least * mean, most * mean);
    return CALO_OK;
}

/* By a cautious Wiener filter, which spoils `light`. */
static bool has_lights(const calo_problem *problem, calo_plane light, float white)
{
    const calo_optics *optics = problem->optics;
    calo_fft_forward(optics->fft, light, problem->work);
    calo_optics_invert(optics, search_caution, problem->work);
    calo_fft_backward(optics->fft, problem->work, light);
    vi found = {0};
    CALO_EACH_VECTOR (x, y, light)
        found |= (vf_at(light, x, y) > lamp_from * white) &
                 (vf_at(problem->least[0], x, y) > CALO_MISSING);
    return vf_any(found);
}

static calo_block restore_lights(const calo_problem *problem)
{
    const calo_block sharp =
        calo_block_new(problem->tile, problem->seen.area, problem->seen.colours, false);
    calo_sliding_dct denoiser = calo_sliding_dct_white(lucy_noise, 2);
    denoiser.scale = problem->noise;
    for (int c = 0; c < sharp.colours; c++) {
        calo_run_lucy(problem, c, LUCY_STEPS, true, sharp.colour[c]);
        calo_slide_dct(problem->tile, sharp.colour[c], &denoiser, sharp.colour[c]);
    }
    return sharp;
}

/* 1 at the samples on which the lights glare, else 0. */
static void find_glare(const calo_problem *problem, const calo_block *sharp, float white,
                       calo_plane glare)
{
    brightest_of(sharp, glare);
    CALO_EACH_VECTOR (x, y, glare)
        vf_put(glare, x, y, vf_at_least(vf_at(glare, x, y) - glare_from * white, 0));
    calo_problem_filter(problem, glare, problem->optics->blur, CALO_CONVOLVE, glare);
    CALO_EACH_VECTOR (x, y, glare)
        vf_put(glare, x, y, vf_keep(vf_at(glare, x, y) > least_glare * white, vf_splat(1)));
}

/* Adds the clipped samples nearby: they say too little for the whole of a light to be found. */
static void widen_glare(const calo_problem *problem, calo_plane glare)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane near = calo_problem_plane(problem);
    calo_problem_filter(problem, glare, problem->optics->blur, CALO_CORRELATE, near);
    calo_problem_filter(problem, near, problem->optics->blur, CALO_CONVOLVE, near);
    for (int c = 0; c < problem->seen.colours; c++)
        CALO_EACH_VECTOR (x, y, glare) {
            const vi clipped = vf_abs(vf_at(problem->least[c], x, y)) < CALO_KNOWN;
            const vi joins = clipped & (vf_at(near, x, y) > least_nearness);
            vf_put(glare, x, y, vf_select(joins, vf_splat(1), vf_at(glare, x, y)));
        }
    calo_tile_rewind(problem->tile, mark);
}

static void hide(const calo_problem *problem, calo_plane glare)
{
    for (int c = 0; c < problem->seen.colours; c++)
        CALO_EACH_VECTOR (x, y, glare)
            vf_put(problem->least[c], x, y,
                   vf_select(vf_at(glare, x, y) > 0, vf_splat(CALO_MISSING),
                             vf_at(problem->least[c], x, y)));
    calo_guess_hidden(problem);
}

calo_block calo_set_lights_aside(const calo_problem *problem)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane spare = calo_problem_plane(problem);
    brightest_of(&problem->seen, spare);
    const float white = problem->plan->white;
    if (!has_lights(problem, spare, white)) {
        calo_tile_rewind(problem->tile, mark);
        return (calo_block){0};
    }
    calo_block lights = restore_lights(problem);
    find_glare(problem, &lights, white, spare);
    widen_glare(problem, spare);
    hide(problem, spare);
    calo_problem_filter(problem, spare, problem->optics->blur, CALO_CORRELATE, spare);
    lights.alpha = spare;
    CALO_EACH_VECTOR (x, y, spare)
        vf_put(spare, x, y, vf_smoothstep(vf_at(spare, x, y), handover[0], handover[1]));
    return lights;
}

void calo_put_lights_back(const calo_block *lights, const calo_block *sharp)
{
    for (int c = 0; c < lights->colours; c++)
        CALO_EACH_VECTOR (x, y, lights->area)
            vf_put(sharp->colour[c], x, y,
                   vf_lerp(vf_at(sharp->colour[c], x, y), vf_at(lights->colour[c], x, y),
                           vf_at(lights->alpha, x, y)));
}
