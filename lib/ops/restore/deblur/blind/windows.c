/* Windows: the few parts of the picture, at one scale, that have the best edges. */
#include "core/simd.h"
#include "math/rescale.h"
#include "math/shrink.h"
#include "ops/restore/deblur/blind/parts.h"

enum {
    SMALL_PIXELS = 1 << 20,
    /* A window's side is about this many kernels long, within bounds in samples. */
    KERNELS_IN_SIDE = 5,
    LEAST_SIDE = 288,
    MOST_SIDE = 640,
};

calo_status calo_subject_new(calo_context *ctx, const calo_image *image,
                             const calo_edge_survey *survey, calo_subject *subject)
{
    const int factor = calo_shrink_factor(image->width, image->height, SMALL_PIXELS);
    *subject = (calo_subject){NULL, factor, image, survey};
    if (factor == 1)
        return CALO_OK;
    return calo_shrink(ctx, (calo_view){image, CALO_LINEAR}, factor, &subject->small);
}

/* An area at a scale, as pixels of the picture. */
static calo_rect at_full_size(calo_rect area, double step)
{
    return (calo_rect){(int)(area.x * step), (int)(area.y * step), (int)(area.width * step),
                       (int)(area.height * step)};
}

typedef struct load_job {
    const calo_image *image;
    const calo_image *part; /* its light, resampled */
    calo_light light;
} load_job;

static void load_tile(calo_tile *tile, const void *data)
{
    const load_job *job = data;
    const calo_block block = calo_block_load(tile, (calo_view){job->part}, tile->area);
    const calo_light light = calo_light_of(tile, job->image, &block);
    calo_plane_copy(light.value, calo_plane_crop(job->light.value, tile->area));
    calo_plane_copy(light.trust, calo_plane_crop(job->light.trust, tile->area));
}

/* The root mean square of the trusted differences. */
static float contrast_of(calo_plane value, calo_plane trust)
{
    double sum = 0;
    for (int y = 0; y + 1 < value.height; y++) {
        const float *row = calo_row(value, y), *below = calo_row(value, y + 1);
        for (int x = 0; x + 1 < value.width; x++) {
            const double across = row[x + 1] - row[x], down = below[x] - row[x];
            sum += calo_row(trust, y)[x] * (across * across + down * down);
        }
    }
    return (float)sqrt(sum / value.width / value.height);
}

/* Fills the gap after the first `width` by `height` samples with a fade between its sides. */
static void bridge_gap(calo_plane plane, int width, int height)
{
    for (int y = 0; y < height; y++) {
        float *row = calo_row(plane, y);
        for (int x = width; x < plane.width; x++)
            row[x] = calo_lerpf(row[width - 1], row[0],
                                (float)(x - width + 1) / (float)(plane.width - width + 1));
    }
    for (int y = height; y < plane.height; y++) {
        const vf t = vf_splat((float)(y - height + 1) / (float)(plane.height - height + 1));
        for (int x = 0; x < plane.width; x += VF_LANES)
            vf_put(plane, x, y, vf_lerp(vf_at(plane, x, height - 1), vf_at(plane, x, 0), t));
    }
}

static calo_status fill_window(calo_context *ctx, const calo_image *image, const calo_image *part,
                               int reach, calo_window *window)
{
    const calo_rect area = {0, 0, part->width, part->height};
    const calo_light light = {calo_plane_crop(window->seen, area),
                              calo_plane_crop(window->trust, area)};
    CALO_TRY(calo_tiles(
        ctx, &(calo_job){area.width, area.height, load_tile, &(load_job){image, part, light}}));
    CALO_TRY(calo_hide_glare(ctx, light, reach));
    window->contrast = contrast_of(light.value, light.trust);
    /* Without its level, a faint pattern on a bright ground keeps its precision. */
    window->level = calo_row(light.value, 0)[0];
    const float gain = window->contrast > 1e-12f ? 1 / window->contrast : 0;
    CALO_EACH_VECTOR (x, y, area)
        vf_put(light.value, x, y,
               vf_clamp(gain * (vf_at(light.value, x, y) - window->level), -1e4f, 1e4f));
    bridge_gap(window->seen, area.width, area.height);
    const int width = window->trust.width, height = window->trust.height;
    calo_plane_fill(
        calo_plane_crop(window->trust, (calo_rect){area.width, 0, width - area.width, area.height}),
        0);
    calo_plane_fill(
        calo_plane_crop(window->trust, (calo_rect){0, area.height, width, height - area.height}),
        0);
    return CALO_OK;
}

/* A size for the FFT that is also a whole number of vectors. */
static int with_gap(int side, int reach)
{
    return CALO_MAX_LANES * calo_fft_size(calo_pieces(side + reach + 4, CALO_MAX_LANES));
}

static void destroy(void *object)
{
    const calo_windows *windows = object;
    calo_release(windows->plan);
    for (int i = 0; i < windows->count; i++) {
        const calo_window *window = &windows->window[i];
        calo_release(window->seen.storage);
        calo_release(window->trust.storage);
        calo_release(window->across.storage);
        calo_release(window->down.storage);
        calo_release(window->filled.bins);
        calo_release(window->guide.bins);
    }
}

static calo_status window_new(calo_context *ctx, int width, int height, calo_window *window)
{
    CALO_TRY(calo_plane_new(ctx, width, height, &window->seen));
    CALO_TRY(calo_plane_new(ctx, width, height, &window->trust));
    CALO_TRY(calo_plane_new(ctx, width, height, &window->across));
    CALO_TRY(calo_plane_new(ctx, width, height, &window->down));
    CALO_TRY(calo_spectrum_new(ctx, width, height, &window->filled));
    return calo_spectrum_new(ctx, width, height, &window->guide);
}

static calo_status resample(calo_context *ctx, const calo_subject *subject, double step,
                            calo_rect area, calo_image **part)
{
    calo_view from = {subject->image, CALO_LINEAR};
    if (subject->small && step >= 1.4 * subject->factor) {
        from = (calo_view){subject->small};
        step /= subject->factor;
    }
    return calo_rescaled(
        ctx, from,
        calo_axis_spanning(area.x * step, area.width * step, area.width, from.image->width),
        calo_axis_spanning(area.y * step, area.height * step, area.height, from.image->height),
        CALO_BICUBIC, area.width, area.height, part);
}

/* The areas are of one size, and counted in samples that are `step` pixels apart. */
static calo_status cut(calo_context *ctx, const calo_subject *subject, double step, int reach,
                       const calo_rect *areas, int count, calo_windows **windows)
{
    CALO_SCOPED calo_windows *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    const int width = with_gap(areas->width, reach), height = with_gap(areas->height, reach);
    made->count = count;
    CALO_TRY(calo_fft_plan_new(ctx, width, height, &made->plan));
    for (int i = 0; i < count; i++) {
        CALO_SCOPED calo_image *part = NULL;
        CALO_TRY(resample(ctx, subject, step, areas[i], &part));
        CALO_TRY(window_new(ctx, width, height, &made->window[i]));
        CALO_TRY(fill_window(ctx, subject->image, part, reach, &made->window[i]));
    }
    *windows = CALO_TAKE(made);
    return CALO_OK;
}

calo_status calo_windows_choose(calo_context *ctx, const calo_subject *subject, double step,
                                int reach, calo_windows **windows)
{
    const int width = (int)(subject->image->width / step);
    const int height = (int)(subject->image->height / step);
    const int side = calo_clampi(KERNELS_IN_SIDE * reach, LEAST_SIDE, MOST_SIDE);
    const int across = calo_maxi((width + side / 2) / side, 1);
    const int down = calo_maxi((height + side / 2) / side, 1);
    calo_rect best[CALO_MAX_WINDOWS + 1] = {0};
    float worth[CALO_MAX_WINDOWS + 1];
    int count = 0;
    for (int i = 0; i < across * down; i++) {
        const calo_rect area = {i % across * (width / across), i / across * (height / down),
                                width / across, height / down};
        const float its = calo_survey_worth(subject->survey, at_full_size(area, step));
        int rank = count;
        for (; rank > 0 && its > worth[rank - 1]; rank--) {
            best[rank] = best[rank - 1];
            worth[rank] = worth[rank - 1];
        }
        best[rank] = area;
        worth[rank] = its;
        count = calo_mini(count + 1, CALO_MAX_WINDOWS);
    }
    return cut(ctx, subject, step, reach, best, count, windows);
}
