/* Adaptive homogeneity-directed demosaicing: Hirakawa and Parks, 2005.
 *
 * The picture is interpolated twice, along rows and along columns, and each site takes the version
 * in which more of its neighbours resemble it. Medians of the colour differences then remove the
 * remaining specks. Unlike the paper's, they leave the measured samples alone, which keeps much
 * more detail; and green moves halfway to what the site's measured colour implies. */
#include "core/lab.h"
#include "math/nine.h"
#include "ops/camera/demosaic/sites.h"

enum {
    MEDIAN_ROUNDS = 3
};

typedef struct version {
    field colour[3], lab[3];
    field homogeneity;
} version;

/* Colour differences are smooth, so they are interpolated bilinearly. */
VF_INLINE void interpolate_along(const bayer_patch *patch, step axis, const version *v)
{
    field mosaic = patch->mosaic, green = v->colour[GREEN];
    field excess = v->homogeneity; /* borrowed until it is measured */
    EACH_RED_OR_BLUE (s, patch, MEDIAN_ROUNDS + 4)
        put(excess, s, colour_difference(mosaic, s, axis));
    EACH_RED_OR_BLUE (s, patch, MEDIAN_ROUNDS + 3) {
        put(v->colour[colour_of(s)], s, here(mosaic, s));
        put(green, s, here(mosaic, s) + here(excess, s));
        put(v->colour[BLUE - colour_of(s)], s, here(green, s) - ring(excess, s, falling, 1) / 4);
    }
    EACH_GREEN (s, patch, MEDIAN_ROUNDS + 3) {
        vf own = here(mosaic, s);
        put(green, s, own);
        put(v->colour[colour_of(moved(s, across, 1))], s, own - pair(excess, s, across, 1) / 2);
        put(v->colour[colour_of(moved(s, down, 1))], s, own - pair(excess, s, down, 1) / 2);
    }
}

/* The primaries are taken for sRGB's, and a square stands in for its curve. */
static void convert_to_lab(const bayer_patch *patch, const version *v)
{
    const calo_space srgb = calo_space_named(CALO_LINEAR_SRGB);
    const calo_matrix matrix = calo_lab_matrix(&srgb);
    const int margin = MEDIAN_ROUNDS + 3;
    calo_block block = {{0, 0, 2 * PATCH_PITCH, patch->rows + 2 * margin}, 3};
    for (int c = 0; c < 3; c++) {
        EACH_SITE (s, patch, margin) {
            vf value = here(v->colour[c], s);
            put(v->lab[c], s, value * vf_abs(value));
        }
        block.colour[c] = (calo_plane){NULL, address_of(v->lab[c], (site){.top = -margin}),
                                       block.area.width, block.area.width, block.area.height};
    }
    calo_block_to_lab(&block, &matrix);
}

typedef struct distance {
    vf lightness, chroma; /* the second is squared */
} distance;

VF_INLINE distance distance_to(const version *v, site s, step by, int times)
{
    vf d[3];
    EACH_UNROLLED (c, 0, 3)
        d[c] = here(v->lab[c], s) - along(v->lab[c], s, by, times);
    return (distance){vf_abs(d[0]), d[1] * d[1] + d[2] * d[2]};
}

VF_INLINE distance farther_neighbour(const version *v, site s, step axis)
{
    distance a = distance_to(v, s, axis, 1), b = distance_to(v, s, axis, -1);
    return (distance){vf_max(a.lightness, b.lightness), vf_max(a.chroma, b.chroma)};
}

/* -1 where it is within the tolerance. */
VF_INLINE vi within(distance d, distance tolerance)
{
    return (d.lightness <= tolerance.lightness) & (d.chroma <= tolerance.chroma);
}

/* Counts the sites within a radius of 2 that are as like this one as its neighbours along the
 * smoother axis are. */
static void measure_homogeneity(const bayer_patch *patch, const version versions[2])
{
    EACH_SITE (s, patch, MEDIAN_ROUNDS + 1) {
        distance a = farther_neighbour(&versions[0], s, across);
        distance b = farther_neighbour(&versions[1], s, down);
        distance tolerance = {vf_min(a.lightness, b.lightness), vf_min(a.chroma, b.chroma)};
        for (const version *v = versions; v < versions + 2; v++) {
            vi count = {0};
            EACH_SIDE (i, side, across) {
                count -= within(distance_to(v, s, side, 1), tolerance);
                count -= within(distance_to(v, s, side, 2), tolerance);
                count -= within(distance_to(v, s, side_of(falling, i), 1), tolerance);
            }
            put(v->homogeneity, s, vf_from_int(count));
        }
    }
}

static void choose(const bayer_patch *patch, const version versions[2])
{
    EACH_SITE (s, patch, MEDIAN_ROUNDS) {
        vf lead =
            nine_around(versions[1].homogeneity, s, 1) - nine_around(versions[0].homogeneity, s, 1);
        vf second = vf_clamp(0.5f + lead, 0, 1); /* a tie takes the mean */
        for (int c = 0; c < 3; c++)
            put(patch->colour[c], s,
                vf_lerp(here(versions[0].colour[c], s), here(versions[1].colour[c], s), second));
    }
}

VF_INLINE vf median_of_nine(field f, site s)
{
    vf square[9];
    EACH_UNROLLED (row, 0, 3)
        EACH_UNROLLED (column, 0, 3)
            square[3 * row + column] = along(f, moved(s, down, row - 1), across, column - 1);
    return vf_median_of_nine(square);
}

static void reduce_artefacts(const bayer_patch *patch, const field excess[3], int margin)
{
    const field *colour = patch->colour;
    EACH_SITE (s, patch, margin + 1) {
        put(excess[RED], s, here(colour[RED], s) - here(colour[GREEN], s));
        put(excess[BLUE], s, here(colour[BLUE], s) - here(colour[GREEN], s));
    }
    EACH_SITE (s, patch, margin) {
        const int own = colour_of(s);
        const vf median[3] = {median_of_nine(excess[RED], s), {0}, median_of_nine(excess[BLUE], s)};
        vf green = here(colour[GREEN], s);
        if (own != GREEN)
            green = (green + here(patch->mosaic, s) - median[own]) / 2;
        EACH_UNROLLED (c, 0, 3)
            if (c != own)
                put(colour[c], s, green + median[c]);
    }
}

static void interpolate(const bayer_patch *patch)
{
    version versions[2];
    for (version *v = versions; v < versions + 2; v++) {
        for (int c = 0; c < 3; c++) {
            v->colour[c] = calo_patch_field(patch);
            v->lab[c] = calo_patch_field(patch);
        }
        v->homogeneity = calo_patch_field(patch);
    }
    interpolate_along(patch, across, &versions[0]);
    interpolate_along(patch, down, &versions[1]);
    convert_to_lab(patch, &versions[0]);
    convert_to_lab(patch, &versions[1]);
    measure_homogeneity(patch, versions);
    choose(patch, versions);
    for (int left = MEDIAN_ROUNDS - 1; left >= 0; left--)
        reduce_artefacts(patch, versions[0].colour, left);
}

const calo_demosaicer calo_ahd = {interpolate, 10, .perceptual = true};
