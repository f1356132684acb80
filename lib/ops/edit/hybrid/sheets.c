/* Pictures that explain a hybrid: how it looks from ever further away, and its spectra. */
#include <math.h>
#include <string.h>

#include "core/copy.h"
#include "math/blur.h"
#include "math/fft.h"
#include "math/mix.h"
#include "math/planes.h"
#include "math/pyramid.h"
#include "math/rescale.h"
#include "math/shrink.h"
#include "ops/edit/hybrid/parts.h"

enum {
    /* The preview halves down to this many pixels on the longer side, where no near detail is left,
     * and shows at least a few sizes. */
    SMALLEST_PREVIEW = 48,
    FEWEST_PREVIEWS = 4,
    /* The spectra are of copies no longer than this, which hold every cut-off that is of use. */
    LONGEST_SPECTRUM = 512,
};

enum {
    FAR,
    FAR_LOW,
    NEAR,
    NEAR_DETAIL,
    HYBRID,
    PANELS
};

/* Black and white in a spectrum, as powers of ten of a wave's amplitude. */
static const float faintest_wave = -5.5f, strongest_wave = -1.5f;

static void whiten_tile(calo_tile *tile, const void *sheet)
{
    calo_block white = CALO_DISPATCH(calo_block_new)(tile, tile->area, 1, false);
    calo_plane_fill(white.colour[0], 1);
    CALO_DISPATCH(calo_block_store)(tile, (calo_view){sheet}, &white);
}

static calo_status whiten(calo_context *ctx, const calo_image *sheet)
{
    return calo_tiles(ctx, &(calo_job){sheet->width, sheet->height, whiten_tile, sheet});
}

static int gap_for(int side)
{
    return calo_pieces(side, 64);
}

/* Places the sizes along a common foot, and gives their number. */
static int lay_out_sizes(const calo_image *hybrid, calo_rect places[CALO_MAX_LEVELS])
{
    calo_rect place = {0, 0, hybrid->width, hybrid->height};
    for (int count = 1;; count++) {
        places[count - 1] = place;
        if (count >= FEWEST_PREVIEWS && calo_maxi(place.width, place.height) <= SMALLEST_PREVIEW)
            return count;
        const int width = calo_pieces(place.width, 2), height = calo_pieces(place.height, 2);
        place = (calo_rect){place.x + place.width + gap_for(hybrid->width), hybrid->height - height,
                            width, height};
    }
}

calo_status calo_hybrid_preview(calo_context *ctx, const calo_image *hybrid, calo_image **sheet)
{
    calo_rect places[CALO_MAX_LEVELS];
    const int count = lay_out_sizes(hybrid, places);
    const calo_layout layout = {places[count - 1].x + places[count - 1].width,
                                .type = hybrid->type};
    CALO_TRY(calo_image_like(ctx, hybrid, layout, sheet));
    CALO_TRY(whiten(ctx, *sheet));

    calo_image larger = calo_image_part(*sheet, places[0]);
    for (int y = 0; y < hybrid->height; y++)
        memcpy(calo_image_row(&larger, y), calo_image_row(hybrid, y),
               hybrid->width * calo_pixel_size(hybrid));
    for (int i = 1; i < count; i++) {
        const calo_image smaller = calo_image_part(*sheet, places[i]);
        CALO_TRY(CALO_DISPATCH(calo_rescale)(ctx, (calo_view){&larger, CALO_PREMULTIPLIED},
                                             calo_axis_whole(larger.width, smaller.width),
                                             calo_axis_whole(larger.height, smaller.height),
                                             CALO_LANCZOS_CLAMPED,
                                             (calo_view){&smaller, CALO_PREMULTIPLIED}));
        larger = smaller;
    }
    return CALO_OK;
}

/* Fills a plane that is `factor` times smaller than the picture. */
static calo_status small_luma(calo_context *ctx, const calo_image *image, int factor,
                              calo_plane luma)
{
    CALO_SCOPED calo_image *small = NULL;
    CALO_TRY(CALO_DISPATCH(calo_shrink)(ctx, (calo_view){image}, factor, &small));
    const calo_luminance weights = calo_space_luminance(&image->space);
    calo_plane_fill(luma, 0);
    for (int y = 0; y < small->height; y++) {
        const float *pixel = calo_image_row(small, y);
        for (int x = 0; x < small->width; x++, pixel += small->channels)
            for (int c = 0; c < 3; c++)
                calo_row(luma, y)[x] += weights.weight[c] * pixel[c % calo_colours(small)];
    }
    return CALO_OK;
}

/* Hann's window, scaled so that it adds up to 1. */
static float taper(int index, int count)
{
    return (1 - cosf(2 * (float)M_PI * (index + 1) / (count + 1))) / (count + 1);
}

/* Draws log amplitude in a square panel, with zero frequency in the middle. The plane is tapered,
 * or the step from one edge to the other would streak the axes. */
static calo_status draw_spectrum(calo_context *ctx, calo_plane plane, calo_image panel)
{
    const int side = panel.width;
    CALO_SCOPED calo_plane square = {0};
    CALO_TRY(calo_plane_new(ctx, side, side, &square));
    calo_plane_fill(square, 0);
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            calo_row(square, y)[x] =
                calo_row(plane, y)[x] * taper(x, plane.width) * taper(y, plane.height);
    CALO_SCOPED calo_spectrum spectrum = {0};
    CALO_TRY(calo_fft(ctx, square, &spectrum));

    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const int u = x - side / 2, v = u < 0 ? side / 2 - y : y - side / 2;
            const calo_bin bin = calo_spectrum_row(spectrum, (v + side) % side)[u < 0 ? -u : u];
            float level = (log10f(hypotf(bin.real, bin.imaginary)) - faintest_wave) /
                          (strongest_wave - faintest_wave);
            ((uint8_t *)calo_image_row(&panel, y))[x] = lrintf(255 * calo_clampf(level, 0, 1));
        }
    return CALO_OK;
}

static calo_status fill_planes(calo_context *ctx, const calo_hybrid_plan *plan,
                               const calo_image *hybrid, int factor,
                               const calo_plane planes[PANELS])
{
    const calo_plane far = planes[FAR], near = planes[NEAR], detail = planes[NEAR_DETAIL];
    CALO_TRY(small_luma(ctx, plan->far, factor, far));
    CALO_TRY(small_luma(ctx, plan->placed, factor, near));
    CALO_TRY(small_luma(ctx, hybrid, factor, planes[HYBRID]));
    CALO_TRY(CALO_DISPATCH(calo_blur_plane)(ctx, far, plan->sigma_far / factor, planes[FAR_LOW]));
    CALO_TRY(CALO_DISPATCH(calo_blur_plane)(ctx, near, plan->sigma_near / factor, detail));
    return CALO_DISPATCH(calo_plane_mix)(ctx, (calo_mix){plan->gain, near, -plan->gain, detail},
                                         detail);
}

calo_status calo_hybrid_spectra(calo_context *ctx, const calo_hybrid_plan *plan,
                                const calo_image *hybrid, calo_image **sheet)
{
    const int factor = calo_pieces(calo_maxi(hybrid->width, hybrid->height), LONGEST_SPECTRUM);
    CALO_SCOPED calo_planes room = {0};
    CALO_TRY(calo_planes_new(ctx, calo_pieces(hybrid->width, factor),
                             calo_pieces(hybrid->height, factor), PANELS, &room));
    calo_plane planes[PANELS];
    for (int i = 0; i < PANELS; i++)
        planes[i] = calo_planes_take(&room);
    CALO_TRY(fill_planes(ctx, plan, hybrid, factor, planes));

    const int side = calo_fft_size(calo_maxi(planes->width, planes->height)), gap = gap_for(side);
    CALO_TRY(calo_image_new(ctx, PANELS * (side + gap) - gap, side, 1, CALO_U8, sheet));
    CALO_TRY(whiten(ctx, *sheet));
    for (int i = 0; i < PANELS; i++)
        CALO_TRY(draw_spectrum(
            ctx, planes[i], calo_image_part(*sheet, (calo_rect){i * (side + gap), 0, side, side})));
    return CALO_OK;
}
