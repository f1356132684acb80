/* A key that maps colour straight to alpha needs an evenly lit screen. This one only says which
 * pixels are surely screen and which surely subject, by measures that ignore brightness, and leaves
 * the rest to the solver, which sees the screen's colour beside each edge.
 *
 * Spill is Vlahos's excess of the screen's channel over the others, as told by Smith and Blinn,
 * "Blue screen matting" (1996), turned to suit any hue. */
#include "ops/layer/matte/key.h"

#include "math/blur.h"
#include "math/shrink.h"
#include "ops/layer/tile.h"

/* Added to brightness, so that the noise in black has no hue. */
static const float veil = 0.05f;

/* What may be a screen: this saturated, and within the angle whose tangent this is of the hue. */
static const float least_saturation = 0.25f, hue_tangent = 0.9f;

/* The tolerance, in mean distances of the screen's pixels, and its limits. */
static const float tolerance_spread = 3, least_tolerance = 0.15f, most_tolerance = 0.5f;

/* The subject has less than this share of the screen's excess. */
static const float subject_excess = 0.2f;

/* Dark hair over a screen has the hue of a shadow, but is fine: it differs from a blur of this
 * sigma by this share of the brightness. */
static const float strand_sigma = 1.5f, strand_contrast = 0.04f;

/* Dense brown hair over green is olive, like some cloth. But its colour flickers from strand to
 * strand, to the screen's hue and back, whereas cloth changes in brightness and noise goes every
 * way. Where a colour is less than `opposed` away from the hue, more flicker than this is hair.
 * Both are shares of the screen's saturation, tuned on synthetic hair. */
static const float opposed = 0.1f, most_flicker = 0.006f;

/* Known regions keep clear of all else: they hold less than `stray` of it under a blur whose sigma
 * is this share of the picture's size. A lone noisy pixel is less than that. */
static const float margin_share = 1 / 300.f, least_margin = 3, stray = 0.025f;

static const float inverse_root3 = 0.57735f;

enum {
    SURVEY_PIXELS = 1 << 16,
    SURVEY_ROUNDS = 4,
};

/* A colour's part along a hue, and its part at right angles to that and to grey. */
typedef struct chroma {
    vf along, across;
} chroma;

VF_INLINE chroma chroma_of(rgb colour, const calo_screen *screen)
{
    const float *hue = screen->hue;
    const float normal[] = {hue[1] - hue[2], hue[2] - hue[0], hue[0] - hue[1]};
    return (chroma){rgb_dot(colour, rgb_splat(hue)),
                    rgb_dot(colour, rgb_splat(normal)) * inverse_root3};
}

/* Positive within 60 degrees of the hue: for green, where it exceeds both red and blue. */
VF_INLINE vf excess_of(chroma colour)
{
    return colour.along - vf_abs(colour.across) * inverse_root3;
}

VF_INLINE rgb without_brightness(rgb colour)
{
    const vf mean = rgb_mean(colour), scale = 1 / (mean + veil);
    return (rgb){
        {(colour.c[0] - mean) * scale, (colour.c[1] - mean) * scale, (colour.c[2] - mean) * scale}};
}

/* Of a colour without brightness. One more saturated than the screen is no further from it. */
VF_INLINE vf distance_from(const calo_screen *screen, chroma colour)
{
    const vf short_by = vf_at_least(screen->saturation - colour.along, 0);
    return vf_sqrt(short_by * short_by + colour.across * colour.across) / screen->saturation;
}

typedef struct keying {
    const calo_image *picture, *trimap;
    const calo_screen *screen;
    calo_gaussian strands, margin;
    float amount;
} keying;

enum {
    COLOUR, /* three */
    DISTANCE = 3,
    MATCHING,
    EVERY,
    SUMS
};

/* Until the screen's saturation is known, any pixel of about its hue matches. */
static void survey_tile(calo_tile *tile, const void *data)
{
    const keying *job = data;
    const calo_screen *screen = job->screen;
    const calo_block block = calo_block_load(tile, (calo_view){job->picture}, tile->area);
    vf sums[SUMS] = {0};
    CALO_EACH_VECTOR (x, y, block.area) {
        const vi real = vf_first(block.area.width - x);
        const vf u =
            (vf_iota() + (float)(block.area.x + x) + 0.5f) / (float)job->picture->width - 0.5f;
        const float v = ((float)(block.area.y + y) + 0.5f) / (float)job->picture->height - 0.5f;
        const vf weight = u * u + v * v + 0.01f; /* the subject is mostly in the middle */
        const rgb colour = without_brightness(rgb_at(&block, x, y));
        const chroma parts = chroma_of(colour, screen);
        const vf distance = screen->saturation > 0 ? distance_from(screen, parts) : (vf){0};
        const vi matches = real & (parts.along > least_saturation) &
                           (vf_abs(parts.across) < hue_tangent * parts.along) &
                           (distance < most_tolerance);
        for (int c = 0; c < 3; c++)
            sums[COLOUR + c] += vf_keep(matches, weight * colour.c[c]);
        sums[DISTANCE] += vf_keep(matches, weight * distance);
        sums[MATCHING] += vf_keep(matches, weight);
        sums[EVERY] += vf_keep(real, weight);
    }
    for (int i = 0; i < SUMS; i++)
        tile->sums[i] = vf_sum(sums[i]);
}

/* Gives the colour's chroma. */
static float set_hue(calo_screen *screen, double red, double green, double blue)
{
    const double mean = (red + green + blue) / 3, hue[] = {red - mean, green - mean, blue - mean};
    const double length = sqrt(hue[0] * hue[0] + hue[1] * hue[1] + hue[2] * hue[2]);
    for (int c = 0; c < 3; c++)
        screen->hue[c] = hue[c] / length;
    return length;
}

calo_status calo_find_screen(calo_context *ctx, const calo_image *guide, const float colour[3],
                             calo_screen *screen)
{
    CALO_SCOPED calo_image *small = NULL;
    const int factor = calo_shrink_factor(guide->width, guide->height, SURVEY_PIXELS);
    CALO_TRY(calo_shrink(ctx, (calo_view){guide}, factor, &small));
    *screen = (calo_screen){0};
    set_hue(screen, colour[0], colour[1], colour[2]);
    for (int round = 0; round < SURVEY_ROUNDS; round++) {
        double sums[SUMS];
        CALO_TRY(calo_tiles(ctx, &(calo_job){small->width, small->height, survey_tile,
                                             &(keying){small, .screen = screen}, .sums = sums,
                                             .sum_count = SUMS}));
        screen->share = sums[MATCHING] / sums[EVERY];
        if (sums[MATCHING] == 0)
            break;
        screen->saturation =
            set_hue(screen, sums[COLOUR], sums[COLOUR + 1], sums[COLOUR + 2]) / sums[MATCHING];
        screen->tolerance = calo_clampf(tolerance_spread * sums[DISTANCE] / sums[MATCHING],
                                        least_tolerance, most_tolerance);
        screen->uneven = screen->tolerance == most_tolerance;
    }
    return CALO_OK;
}

/* A new plane, smaller by the blur's radius on every side. */
static calo_plane blurred(calo_tile *tile, calo_plane plane, const calo_gaussian *gaussian)
{
    const int rim = 2 * gaussian->radius;
    const calo_plane result = calo_tile_plane(tile, plane.width - rim, plane.height - rim);
    calo_blur_tile(tile, plane, gaussian, result);
    return result;
}

/* A measure of each pixel of an area, and its blur. */
typedef struct measure {
    calo_plane own, smooth;
} measure;

VF_INLINE vf detail_at(measure of, int x, int y)
{
    return vf_abs(vf_at(of.own, x, y) - vf_at(of.smooth, x, y));
}

typedef struct appearance {
    measure brightness, along, across;
} appearance;

/* `plane` has a rim beyond the area, which is at least the blur's radius. */
static measure measured(calo_tile *tile, calo_plane plane, int rim, const calo_gaussian *gaussian)
{
    const calo_rect inner = calo_rect_grow((calo_rect){0, 0, plane.width, plane.height}, -rim);
    const calo_plane needed = calo_plane_crop(plane, calo_rect_grow(inner, gaussian->radius));
    return (measure){calo_plane_crop(plane, inner), blurred(tile, needed, gaussian)};
}

/* Colour is compared with the wider blur, as a JPEG keeps little of its finest detail. */
static appearance appearance_of(calo_tile *tile, const keying *job, calo_rect area)
{
    const int rim = job->margin.radius;
    const calo_rect around = calo_rect_grow(area, rim);
    const calo_block block = calo_block_load(tile, (calo_view){job->picture}, around);
    const calo_block made = calo_block_new(tile, around, 3, false);
    const calo_plane *planes = made.colour;
    CALO_EACH_VECTOR (x, y, around) {
        const rgb colour = rgb_at(&block, x, y);
        const chroma parts = chroma_of(without_brightness(colour), job->screen);
        vf_put(planes[0], x, y, rgb_mean(colour) + veil);
        vf_put(planes[1], x, y, parts.along);
        vf_put(planes[2], x, y, parts.across);
    }
    return (appearance){measured(tile, planes[0], rim, &job->strands),
                        measured(tile, planes[1], rim, &job->margin),
                        measured(tile, planes[2], rim, &job->margin)};
}

static void key_tile(calo_tile *tile, const void *data)
{
    const keying *job = data;
    const calo_screen *screen = job->screen;
    const calo_rect area = calo_rect_grow(tile->area, job->margin.radius);
    const appearance look = appearance_of(tile, job, area);
    const calo_plane not_screen = calo_tile_plane(tile, area.width, area.height);
    const calo_plane not_subject = calo_tile_plane(tile, area.width, area.height);
    const calo_plane swing = calo_tile_plane(tile, area.width, area.height);
    CALO_EACH_VECTOR (x, y, area) {
        const chroma parts = {vf_at(look.along.own, x, y), vf_at(look.across.own, x, y)};
        const vi alike = distance_from(screen, parts) <= screen->tolerance;
        const vi tinted = excess_of(parts) > subject_excess * screen->saturation;
        const vi strand = detail_at(look.brightness, x, y) >
                          strand_contrast * vf_at(look.brightness.smooth, x, y);
        const vi leaning = vf_at(look.along.smooth, x, y) > -opposed * screen->saturation;
        vf_put(not_screen, x, y, vf_keep(~alike | strand, vf_splat(1)));
        vf_put(not_subject, x, y, vf_keep(alike | tinted, vf_splat(1)));
        vf_put(swing, x, y,
               vf_keep(leaning, detail_at(look.along, x, y) - detail_at(look.across, x, y)));
    }
    const calo_plane back = blurred(tile, not_screen, &job->margin);
    const calo_plane front = blurred(tile, not_subject, &job->margin);
    const calo_plane flicker = blurred(tile, swing, &job->margin);
    CALO_EACH_VECTOR (x, y, front) {
        const vi steady = vf_at(flicker, x, y) < most_flicker * screen->saturation;
        vf_put(front, x, y,
               vf_trimap(steady & (vf_at(front, x, y) < stray), vf_at(back, x, y) < stray));
    }
    store_grey(tile, job->trimap, front);
}

calo_status calo_trimap_from_screen(calo_context *ctx, const calo_image *guide,
                                    const calo_screen *screen, const calo_image *trimap)
{
    const float margin =
        calo_clampf(margin_share * sqrtf((float)guide->width * (float)guide->height), least_margin,
                    CALO_GAUSSIAN_MAX_SIGMA);
    const keying job = {guide, trimap, screen, calo_gaussian_of(strand_sigma),
                        calo_gaussian_of(margin)};
    return calo_tiles(ctx, &(calo_job){guide->width, guide->height, key_tile, &job, 256, 192});
}

/* The tint is taken out at constant luma, so that the subject does not darken. */
static void despill_tile(calo_tile *tile, const void *data)
{
    const keying *job = data;
    const float *hue = job->screen->hue;
    const vf luma =
        rgb_dot(rgb_splat(hue), rgb_splat(calo_space_luminance(&job->picture->space).weight));
    const calo_block block = calo_block_load(tile, (calo_view){job->picture}, tile->area);
    CALO_EACH_VECTOR (x, y, block.area) {
        const rgb colour = rgb_at(&block, x, y);
        const vf spill = job->amount * vf_at_least(excess_of(chroma_of(colour, job->screen)), 0);
        for (int c = 0; c < 3; c++)
            vf_put(block.colour[c], x, y, vf_at_least(colour.c[c] - spill * (hue[c] - luma), 0));
    }
    calo_block_store(tile, (calo_view){job->picture}, &block);
}

calo_status calo_remove_spill(calo_context *ctx, const calo_screen *screen, float amount,
                              const calo_image *cutout)
{
    /* The nearest primary or secondary: a bluish green's own hue would leave lime in fair hair. */
    calo_screen pure = {0};
    set_hue(&pure, screen->hue[0] > 0, screen->hue[1] > 0, screen->hue[2] > 0);
    const keying job = {cutout, .screen = &pure, .amount = amount};
    return calo_tiles(ctx, &(calo_job){cutout->width, cutout->height, despill_tile, &job});
}
