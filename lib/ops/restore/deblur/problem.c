#include "ops/restore/deblur/problem.h"

enum {
    MARGIN = CALO_MAX_LANES,
    WRAP_GAP = 4, /* pixels between the scenes of a block's two ends, so that they can differ */
};

/* Typical gradients, in stored values: of grey, and of the opponent channels. */
static const float grey_contrast = 0.05f, opponent_contrast[3] = {0.087f, 0.016f, 0.012f};

/* A kernel's error acts as noise that falls with frequency as the scene does, from the knee up.
 * These give its strength in luma and chroma, and the knee's roughness. Tuned. */
static const float luma_mismatch = 4, chroma_mismatch = 1.8f, mismatch_knee = 0.17f;

/* Errors of every kind gather at edges: this share of the step over four pixels. Tuned. */
static const float edge_noise = 0.02f;

calo_block calo_load_light(calo_tile *tile, const calo_image *image, calo_rect area)
{
    const calo_block block = calo_block_load(tile, (calo_view){image, CALO_LINEAR}, area);
    const calo_rect inside = calo_rect_clip(area, image->width, image->height);
    if (image->type != CALO_F32)
        return block;
    for (int y = inside.y; y < inside.y + inside.height; y++) {
        const float *stored = calo_image_row(image, y);
        for (int x = inside.x; x < inside.x + inside.width; x++)
            for (int c = 0; c < block.colours; c++)
                if (isnan(stored[x * image->channels + c]))
                    calo_row(block.colour[c], y - area.y)[x - area.x] = CALO_HUGE;
    }
    return block;
}

calo_plane calo_problem_plane(const calo_problem *problem)
{
    const calo_rect area = {MARGIN, MARGIN, problem->work.width, problem->work.height};
    const calo_rect whole = calo_rect_grow(area, MARGIN);
    return calo_plane_crop(calo_tile_plane(problem->tile, whole.width, whole.height), area);
}

void calo_wrap_margins(calo_plane plane, int margin)
{
    for (int y = 0; y < plane.height; y++) {
        float *row = calo_row(plane, y);
        memcpy(row - margin, row + plane.width - margin, margin * sizeof *row);
        memcpy(row + plane.width, row, margin * sizeof *row);
    }
    const calo_rect above = {-margin, -margin, plane.width + 2 * margin, margin};
    const calo_plane top = calo_plane_crop(plane, above);
    for (int y = 0; y < margin; y++) {
        const size_t size = top.width * sizeof(float);
        memcpy(calo_row(top, y), calo_row(top, y + plane.height), size);
        memcpy(calo_row(top, margin + plane.height + y), calo_row(top, margin + y), size);
    }
}

void calo_problem_filter(const calo_problem *problem, calo_plane from, calo_spectrum factors,
                         calo_sense sense, calo_plane to)
{
    calo_fft_forward(problem->optics->fft, from, problem->work);
    calo_spectrum_multiply(problem->work, factors, sense);
    calo_fft_backward(problem->optics->fft, problem->work, to);
}

float calo_noise_to_contrast(const calo_problem *problem, int channel)
{
    return problem->plan->grain.sigma /
           (problem->seen.colours == 1 ? grey_contrast : opponent_contrast[channel]);
}

/* A straight line or a disc wipes out some low frequencies. What is hidden at a block's edge then
 * echoes right across it, however well it was guessed, unless those near them are given up too. */
static float echo_damping(const calo_optics *optics)
{
    const float most = 0.0032f, full_length = 45; /* chosen by eye, on a line of that length */
    const float harmless_echo = 0.05f;            /* a crooked shake has less, a line twice that */
    const float need = calo_clampf(optics->echo / harmless_echo - 1, 0, 1);
    return most * need * powf(calo_minf((float)optics->length / full_length, 1), 2);
}

calo_evidence calo_problem_evidence(const calo_problem *problem, int channel)
{
    const calo_deblur_plan *plan = problem->plan;
    const calo_optics *optics = problem->optics;
    const calo_plane seen = problem->seen.colour[channel];
    const calo_spectrum spectrum = calo_tile_spectrum(problem->tile, seen.width, seen.height);
    calo_fft_forward(optics->fft, seen, spectrum);
    calo_spectrum_multiply(spectrum, optics->blur, CALO_CORRELATE);
    calo_evidence evidence = {calo_spectrum_parts(spectrum), optics->power};
    const float mismatch = (channel == 0 ? luma_mismatch : chroma_mismatch) *
                           powf(plan->kernel_error / calo_noise_to_contrast(problem, 0), 2);
    const float echoing = echo_damping(optics) / powf(calo_noise_to_contrast(problem, 0), 2);
    const float echo_knee = powf((float)M_PI / (float)optics->length, 2);
    if (mismatch == 0 && echoing == 0)
        return evidence;

    evidence.weight = calo_tile_plane(problem->tile, optics->power.width, optics->power.height);
    CALO_EACH_VECTOR (x, y, evidence.sum) {
        const vf roughness = vf_at(optics->roughness, x, y);
        const vf trust =
            1 / (1 + mismatch / (roughness + mismatch_knee) + echoing / (roughness + echo_knee));
        vf_put(evidence.sum, x, y, trust * vf_at(evidence.sum, x, y));
        vf_put(evidence.weight, x, y, trust * vf_at(optics->power, x, y));
    }
    return evidence;
}

void calo_map_noise(const calo_problem *problem)
{
    const size_t mark = calo_tile_mark(problem->tile);
    const calo_plane light = calo_problem_plane(problem), variance = calo_problem_plane(problem);
    calo_block_luminance(&problem->seen, (calo_luminance){{1.f / 3, 1.f / 3, 1.f / 3}}, light);
    calo_wrap_margins(light, 2);
    CALO_EACH_VECTOR (x, y, light) {
        const vf sigma = calo_grain_at(&problem->plan->grain, vf_at(light, x, y));
        const vf dx = edge_noise * (vf_at(light, x + 2, y) - vf_at(light, x - 2, y));
        const vf dy = edge_noise * (vf_at(light, x, y + 2) - vf_at(light, x, y - 2));
        vf_put(variance, x, y, sigma * sigma + dx * dx + dy * dy);
    }
    const calo_plane noise = problem->noise;
    calo_problem_filter(problem, variance, problem->optics->spread, CALO_CONVOLVE, noise);
    /* Beside a bright light, the transform's rounding can outweigh a shadow's variance. */
    CALO_EACH_VECTOR (x, y, noise)
        vf_put(noise, x, y, vf_sqrt(vf_max(vf_at(noise, x, y), vf_at(variance, x, y) / 4)));
    calo_wrap_margins(noise, 1);
    calo_tile_rewind(problem->tile, mark);
}

/* The part of the block that lies in the picture, and whose light comes from within the block. */
static calo_rect window_of(const calo_problem *problem)
{
    const calo_rect area = problem->seen.area;
    const calo_image *image = problem->plan->image;
    const int dx = problem->plan->kernel.width / 2 + WRAP_GAP;
    const int dy = problem->plan->kernel.height / 2 + WRAP_GAP;
    const calo_rect inner = {area.x + dx, area.y + dy, area.width - 2 * dx, area.height - 2 * dy};
    const calo_rect inside = calo_rect_clip(inner, image->width, image->height);
    return (calo_rect){inside.x - area.x, inside.y - area.y, inside.width, inside.height};
}

static calo_plane find_hidden(const calo_problem *problem, int colour, calo_rect window)
{
    const calo_plane least = calo_problem_plane(problem), seen = problem->seen.colour[colour];
    const float near_white = calo_near_white(problem->plan->image);
    CALO_EACH_VECTOR (x, y, least) {
        const vf light = vf_at(seen, x, y);
        vi shown = vf_first(window.x + window.width - x) & ~vf_first(window.x - x);
        shown &= -(y >= window.y && y < window.y + window.height) &
                 calo_is_shown(&problem->seen, colour, x, y);
        const vf bound = vf_select(calo_is_clipped(light, near_white), light, vf_splat(CALO_KNOWN));
        vf_put(least, x, y, vf_select(shown, bound, vf_splat(CALO_MISSING)));
    }
    return least;
}

/* Scratch memory that grows bit by bit keeps all that it outgrew, which for a long kernel's block
 * is hundreds of megabytes. */
static void reserve_scratch(calo_tile *tile, calo_rect area, int colours)
{
    const int planes = 8 + 3 * colours;
    const size_t mark = calo_tile_mark(tile);
    calo_tile_alloc(tile, planes * calo_plane_footprint(area.width, area.height), sizeof(float));
    calo_tile_rewind(tile, mark);
}

void calo_problem_pose(calo_problem *problem, calo_rect area)
{
    reserve_scratch(problem->tile, area, calo_colours(problem->plan->image));
    problem->work = calo_tile_spectrum(problem->tile, area.width, area.height);
    problem->seen = calo_load_light(problem->tile, problem->plan->image, area);
    for (int c = 0; c < problem->seen.colours; c++)
        problem->least[c] = find_hidden(problem, c, window_of(problem));
    problem->noise = calo_problem_plane(problem);
}
