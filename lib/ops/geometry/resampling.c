#include "ops/geometry/resampling.h"

#include "core/copy.h"
#include "math/history.h"
#include "math/project.h"
#include "math/rescale.h"
#include "math/turn.h"
#include "ops/layer/colour.h"

const calo_choice calo_filter_choices[] = {
    {"lanczos-clamped", CALO_LANCZOS_CLAMPED, "sharp, without rings around highlights"},
    {"lanczos", CALO_LANCZOS, "three lobes: the sharpest, but it rings"},
    {"bicubic", CALO_BICUBIC, "Keys's cubic with a = -0.5 (Catmull-Rom)"},
    {"mitchell", CALO_MITCHELL, "Mitchell and Netravali's cubic: softer"},
    {"tent", CALO_TENT, "bilinear: soft, and never overshoots"},
    {"box", CALO_BOX, "the mean over each new pixel's area"},
    {"nearest", CALO_NEAREST, "no mixing at all, for labels and pixel art"},
    {"auto", CALO_LANCZOS_CLAMPED},
    {"bilinear", CALO_TENT},
    {"area", CALO_BOX},
    {0},
};

/* A position that is off by less, in pixels, is so by rounding alone. */
static const double negligible = 2e-3;

/* A picture, and the map into it from a canvas of a size that is known to be allowed. */
typedef struct placement {
    calo_image *image; /* first, for CALO_SCOPED */
    calo_homography map;
    int width, height;
} placement;

/* Narrows the picture to a part of it, on the same samples. */
static void narrow(placement *p, calo_rect part)
{
    *p->image = calo_image_part(p->image, part);
    const calo_homography shift = calo_homography_scale_shift(1, -part.x, -part.y);
    p->map = calo_homography_compose(&p->map, &shift);
}

static bool is_close(const placement *p, const calo_homography *other)
{
    /* One pixel more, so that even a single pixel has corners that tell maps apart. */
    return calo_homography_distance(&p->map, other, p->width + 1, p->height + 1) < negligible;
}

/* The map with each term rounded: equal to it, if it only moves whole pixels about. */
static calo_homography rounded(const calo_homography *map)
{
    calo_homography whole = calo_homography_identity();
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            whole.m[i][j] = round(map->m[i][j] / map->m[2][2]);
    return whole;
}

/* If the map keeps rows and columns as such, or swaps them, it is tidied to say so exactly. */
static bool snap_to_axes(placement *p)
{
    const bool swaps = fabs(p->map.m[0][1]) > fabs(p->map.m[0][0]);
    calo_homography aligned = calo_homography_identity();
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            aligned.m[i][j] = j == (swaps ? i : 1 - i) ? 0 : p->map.m[i][j] / p->map.m[2][2];
    if (!(p->map.m[2][2] > 0 && is_close(p, &aligned)))
        return false;
    p->map = aligned;
    return true;
}

/* Turns the picture until a map along the axes runs forwards on both. */
static calo_status turn_to_match(calo_context *ctx, placement *p)
{
    static const int orientations[2][2][2] = {{{1, 2}, {4, 3}}, {{5, 8}, {6, 7}}};
    const bool swaps = p->map.m[0][0] == 0;
    const bool from_right = p->map.m[0][swaps] < 0, from_bottom = p->map.m[1][!swaps] < 0;
    calo_homography turn = {.m[2][2] = 1};
    turn.m[swaps][0] = from_right ? -1 : 1;
    turn.m[swaps][2] = from_right ? p->image->width - 1 : 0;
    turn.m[!swaps][1] = from_bottom ? -1 : 1;
    turn.m[!swaps][2] = from_bottom ? p->image->height - 1 : 0;
    p->map = calo_homography_compose(&p->map, &turn);
    return calo_turn_upright(ctx, &p->image, orientations[swaps][from_bottom][from_right]);
}

/* Whether the picture fills the canvas. It is convex, so the canvas's corners decide. */
static bool fills_canvas(const placement *p)
{
    const double inset = 0.5 - 2 * negligible, *w = p->map.m[2];
    for (int i = 0; i < 4; i++) {
        const calo_point corner = {i & 1 ? p->width - 1 + inset : -inset,
                                   i & 2 ? p->height - 1 + inset : -inset};
        const calo_point at = calo_homography_apply(&p->map, corner);
        if (!(w[0] * corner.x + w[1] * corner.y + w[2] > 0 && at.x >= -0.5 && at.y >= -0.5 &&
              at.x <= p->image->width - 0.5 && at.y <= p->image->height - 0.5))
            return false;
    }
    return true;
}

static calo_encoding encoding_for(calo_filter filter)
{
    return filter == CALO_NEAREST ? CALO_STORED : CALO_PREMULTIPLIED;
}

/* The three ways. */

static calo_status cut_out(calo_context *ctx, placement *p, int x, int y, calo_image **result)
{
    narrow(p, (calo_rect){x, y, p->width, p->height});
    calo_image_inherit(p->image, p->image); /* which drops the gain map */
    const calo_conversion conversion = {calo_context_settings(ctx)->type};
    return calo_image_convert(ctx, p->image, &conversion, result);
}

static calo_status rescale(calo_context *ctx, const placement *p, calo_filter filter,
                           calo_image **result)
{
    CALO_TRY(calo_image_like(ctx, p->image, (calo_layout){p->width, p->height}, result));
    const calo_axis across = {p->map.m[0][2], p->map.m[0][0], p->image->width};
    const calo_axis down = {p->map.m[1][2], p->map.m[1][1], p->image->height};
    /* Stretching pixels that are not square is meant to square them, not to change the picture. */
    double *dpi = (*result)->meta.dpi;
    if (dpi[0] != dpi[1])
        dpi[1] *= across.step / down.step;
    const calo_encoding encoding = encoding_for(filter);
    return CALO_DISPATCH(calo_rescale)(ctx, (calo_view){p->image, encoding}, across, down, filter,
                                       (calo_view){*result, encoding});
}

static calo_backdrop backdrop_of(const calo_numbers *colour, calo_view view)
{
    const calo_image *image = view.image;
    if (colour->count == 0)
        return (calo_backdrop){.alpha = image->kind == CALO_DATA && !calo_has_alpha(image)};
    const bool as_stored = image->kind == CALO_DATA || view.encoding == CALO_STORED;
    calo_backdrop backdrop = {.alpha = 1};
    for (int c = 0; c < 3; c++)
        backdrop.colour[c] = (float)colour->values[c % colour->count] / 255;
    calo_colour_as_stored(image, backdrop.colour);
    for (int c = 0; c < 3 && !as_stored; c++)
        backdrop.colour[c] = calo_curve_decode(&image->space.curve, backdrop.colour[c]);
    return backdrop;
}

static bool is_coloured(const calo_numbers *colour)
{
    return colour->count == 3 &&
           (colour->values[0] != colour->values[1] || colour->values[0] != colour->values[2]);
}

static calo_status project(calo_context *ctx, const placement *p, calo_filter filter,
                           const calo_numbers *background, calo_image **result)
{
    const calo_encoding encoding = encoding_for(filter);
    const calo_backdrop backdrop = backdrop_of(background, (calo_view){p->image, encoding});
    const bool shows = !fills_canvas(p);
    const bool alpha = calo_has_alpha(p->image) || (shows && backdrop.alpha == 0);
    const int channels = (shows && is_coloured(background) ? 3 : calo_colours(p->image)) + alpha;
    CALO_TRY(calo_image_like(ctx, p->image, (calo_layout){p->width, p->height, channels}, result));
    return CALO_DISPATCH(calo_project)(ctx, (calo_view){p->image, encoding}, &p->map, filter,
                                       shows ? &backdrop : NULL, (calo_view){*result, encoding});
}

static calo_status draw(calo_context *ctx, placement *p, calo_filter filter,
                        const calo_numbers *background, calo_image **result)
{
    if (!snap_to_axes(p))
        return project(ctx, p, filter, background, result);
    CALO_TRY(turn_to_match(ctx, p));
    const calo_homography whole = rounded(&p->map);
    int x, y;
    const bool moves_samples =
        is_close(p, &whole) && calo_homography_is_whole_shift(&whole, &x, &y);
    if (moves_samples) {
        p->map = whole;
        filter = CALO_NEAREST;
    }
    if (!fills_canvas(p))
        return project(ctx, p, filter, background, result);
    /* Floats are copied even so, which rids them of NaN. */
    if (moves_samples && p->image->type != CALO_F32)
        return cut_out(ctx, p, x, y, result);
    return rescale(ctx, p, filter, result);
}

/* Whether the canvas is the whole picture at another scale, of one shape but for rounding. */
static bool shows_whole(const calo_image *image, const calo_canvas *canvas)
{
    const double dx = image->width / canvas->width, dy = image->height / canvas->height;
    const calo_homography whole = calo_spanning((calo_point){0, 0}, dx, dy);
    return fabs(dx / dy - 1) <= 1 / fmin(canvas->width, canvas->height) &&
           calo_homography_distance(&canvas->to_input, &whole, (int)canvas->width + 1,
                                    (int)canvas->height + 1) < negligible;
}

calo_status calo_resample(calo_context *ctx, const calo_image *image, calo_rect crop,
                          const calo_canvas *canvas, calo_filter filter,
                          const calo_numbers *background, calo_image **result)
{
    const double beyond_any = 1e18;
    CALO_TRY(calo_check_size(ctx, (int64_t)fmin(canvas->width, beyond_any),
                             (int64_t)fmin(canvas->height, beyond_any)));
    calo_stage(ctx, "resample", 1);
    CALO_SCOPED placement p = {NULL, canvas->to_input, (int)canvas->width, (int)canvas->height};
    CALO_TRY(calo_image_share(ctx, image, &p.image));
    narrow(&p, crop);
    CALO_TRY(draw(ctx, &p, filter, background, result));
    if (!shows_whole(image, canvas))
        calo_note_geometry(*result, image, &canvas->to_input);
    return CALO_OK;
}
