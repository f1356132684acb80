/* The rounds of dct.c, then one with the denoising network, which is too slow for more. What the
 * estimate leaves unexplained is deconvolved, and the network tells its detail from its noise. */
#include "ops/restore/deblur/problem.h"
#include "ops/restore/denoise/network.h"
#include "ops/restore/denoise/noise.h"

/* These are tuned. */
static const float caution = 0.035f;     /* the blur's power below which little is deconvolved */
static const float amplification = 2.6f; /* of the noise, by that deconvolution */
static const float strongest_noise = 10.f / 255; /* before that; more is scaled down */
static const float trust = 0.6f;       /* the share of the network's detail that is used */
static const float least_known = 0.9f; /* of the samples that bear on a pixel, for it to get any */

/* A display's curve, kept clear of black and white, where the network expects clipping. */
static const float display_power = 0.45f, toe = 0.02f, contrast = 0.85f;

/* What the network is shown, over the whole block. */
typedef struct view {
    calo_block picture; /* the estimate as a display would show it, plus `detail` */
    calo_block detail;  /* what is unexplained, times `gain`; then the part of it to keep */
    calo_plane gain;
    calo_plane noise; /* in `detail` */
    calo_rect wanted; /* of the block */
} view;

static void find_unexplained(const calo_problem *problem, int channel,
                             const calo_evidence *evidence, calo_plane unexplained)
{
    const calo_plane parts = calo_spectrum_parts(problem->work);
    calo_fft_forward(problem->optics->fft, problem->seen.colour[channel], problem->work);
    CALO_EACH_VECTOR (x, y, parts) {
        const vf weight = vf_at(evidence->weight, x, y);
        vf_put(parts, x, y,
               (vf_at(evidence->sum, x, y) - weight * vf_at(parts, x, y)) / (weight + caution));
    }
    calo_fft_backward(problem->optics->fft, problem->work, unexplained);
}

/* The network knows display values. So light goes through a gamma, and the chromas and the detail
 * through its slope, which keeps the noise from bending. */
static void display(const calo_problem *problem, const view *shown)
{
    const calo_image *image = problem->plan->image;
    const bool curved = image->kind == CALO_RADIANCE || !calo_curve_is_linear(&image->space.curve);
    const float power = curved ? display_power : 1;
    const float per_luma = calo_brightness_per_luma(problem->seen.colours);
    const float per_white = 1 / problem->plan->white;
    CALO_EACH_VECTOR (x, y, shown->gain) {
        const vf light = vf_at(problem->seen.colour[0], x, y) * (per_luma * per_white);
        const vf lifted = vf_at_least(light, 0) + toe, value = vf_pow(lifted, power);
        const vf slope = contrast * power * per_white * value / lifted;
        const vf noise = vf_at(problem->noise, x, y);
        const vf gain = vf_min(slope, strongest_noise / noise);
        vf_put(shown->gain, x, y, gain);
        vf_put(shown->noise, x, y, amplification * gain * noise);
        for (int c = 0; c < shown->picture.colours; c++) {
            const vf detail = gain * vf_at(shown->detail.colour[c], x, y);
            const vf estimate = c ? slope * vf_at(problem->seen.colour[c], x, y)
                                  : (0.5f + contrast * (value - 0.5f)) / per_luma;
            vf_put(shown->detail.colour[c], x, y, detail);
            vf_put(shown->picture.colour[c], x, y, estimate + detail);
        }
    }
}

static calo_rect pixels_of(const view *shown, calo_rect strip)
{
    const calo_rect area = calo_denoiser_pixels(strip);
    return (calo_rect){shown->wanted.x + area.x, shown->wanted.y + area.y, area.width, area.height};
}

static void fetch(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *inputs)
{
    const view *shown = data;
    calo_block block = {pixels_of(shown, strip), shown->picture.colours};
    for (int c = 0; c < block.colours; c++)
        block.colour[c] = calo_tile_window(tile, shown->picture.colour[c], block.area, CALO_MIRROR);
    calo_denoiser_show(&block, inputs);

    const calo_plane noise = calo_tile_window(tile, shown->noise, block.area, CALO_MIRROR);
    for (int map = 0; map < CALO_DENOISER_MAPS; map++) {
        const bool absent = block.colours == 1 && map >= CALO_DENOISER_MAPS / 2;
        const float factor = absent ? 0 : calo_denoiser_gain(block.colours);
        CALO_EACH_VECTOR (x, y, strip)
            vf_put(inputs[CALO_DENOISER_VALUES + map], x, y,
                   factor *
                       vf_even(vf_at(noise, 2 * x, 2 * y), vf_at(noise, 2 * x + VF_LANES, 2 * y)));
    }
}

static void deliver(calo_tile *tile, const void *data, calo_rect strip, const calo_plane *outputs)
{
    (void)tile;
    const view *shown = data;
    calo_block block = {pixels_of(shown, strip), shown->detail.colours};
    for (int c = 0; c < block.colours; c++)
        block.colour[c] = calo_plane_crop(shown->detail.colour[c], block.area);
    calo_denoiser_correct(outputs, &block);
}

/* What is unexplained of samples that were guessed is no detail. */
static void add_detail(const calo_problem *problem, const view *shown)
{
    const calo_block *seen = &problem->seen;
    const calo_plane known = shown->noise;
    CALO_EACH_VECTOR (x, y, known) {
        vi all = ~(vi){0};
        for (int c = 0; c < seen->colours; c++)
            all &= vf_at(problem->least[c], x, y) > CALO_MISSING;
        vf_put(known, x, y, vf_keep(all, vf_splat(1)));
    }
    calo_problem_filter(problem, known, problem->optics->spread, CALO_CONVOLVE, known);
    CALO_EACH_VECTOR (x, y, known) {
        const vf share =
            trust * vf_smoothstep(vf_at(known, x, y), least_known, 1) / vf_at(shown->gain, x, y);
        for (int c = 0; c < seen->colours; c++)
            vf_put(seen->colour[c], x, y,
                   vf_at(seen->colour[c], x, y) + share * vf_at(shown->detail.colour[c], x, y));
    }
}

void calo_deblur_learned(const calo_problem *problem)
{
    calo_tile *tile = problem->tile;
    const calo_block *seen = &problem->seen;
    view shown = {.detail = calo_block_new(tile, seen->area, seen->colours, false),
                  .wanted = problem->wanted};
    for (int c = 0; c < seen->colours; c++) {
        const size_t mark = calo_tile_mark(tile);
        const calo_evidence evidence = calo_problem_evidence(problem, c);
        calo_alternate(problem, c, &evidence);
        find_unexplained(problem, c, &evidence, shown.detail.colour[c]);
        calo_tile_rewind(tile, mark);
    }
    shown.picture = calo_block_new(tile, seen->area, seen->colours, false);
    shown.gain = calo_problem_plane(problem);
    shown.noise = calo_problem_plane(problem);
    shown.wanted.x -= seen->area.x;
    shown.wanted.y -= seen->area.y;
    display(problem, &shown);
    calo_network_run(
        tile, &(calo_inference){problem->network, fetch, deliver, &shown},
        (calo_rect){0, 0, calo_pieces(shown.wanted.width, 2), calo_pieces(shown.wanted.height, 2)});
    add_detail(problem, &shown);
}
