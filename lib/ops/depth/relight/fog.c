/* Fog. A map gives each pixel to one surface, but a pixel on an outline shows some of two, and
 * fogging it as either would draw stairs. Its colour tells how much of each it shows, as in He, Sun
 * and Tang, "Guided image filtering" (2010): over 3 by 3 pixels, fog is fitted as a linear function
 * of colour. */
#include "math/rgb.h"
#include "ops/depth/relight/set.h"

/* Fog that differs by this much among neighbours is partly, and then wholly, that of an outline. */
static const float faint_outline = 0.01f, plain_outline = 0.03f;

/* Colours that differ by less than this share of the brightest nearby may be noise. */
static const float colour_noise = 0.01f;

/* The colours are heeded partly, and then wholly, where they explain this share of the fog's
 * variance. Checked on discs cut from photographs, and laid over others. */
static const float poor_fit = 0.2f, good_fit = 0.6f;

/* The share of each surface's light that the fog replaces. */
static calo_plane density_of(calo_tile *tile, const calo_set *set, calo_plane nearness)
{
    const float log_clear = log2f(calo_maxf(1 - set->fog_amount, 1e-3f));
    const calo_plane density = calo_tile_plane(tile, nearness.width, nearness.height);
    CALO_EACH_VECTOR (x, y, density) {
        const vf z = 1 / vf_at_least(vf_at(nearness, x, y), CALO_HORIZON);
        const vf way = vf_at_least((z - set->fog_from) / (set->fog_to - set->fog_from), 0);
        vf_put(density, x, y,
               set->fog == CALO_FOG_LINEAR ? vf_min(way * set->fog_amount, vf_splat(1))
                                           : 1 - vf_exp2(way * log_clear));
    }
    return density;
}

/* The pixels around one, which is number 4, as departures from their weighted means. */
typedef struct window {
    vf weight[9], fog[9], mean_fog;
    rgb colour[9]; /* as shares of `brightest` */
    vf brightest;
} window;

static window window_at(const calo_block *light, calo_plane density, int x, int y)
{
    window w = {.brightest = vf_splat(1e-12f)};
    vf total = {0};
    for (int i = 0; i < 9; i++) {
        const int at_x = x + i % 3, at_y = y + i / 3;
        w.weight[i] = vf_splat(i == 4 ? 4 : i % 2 ? 2 : 1);
        if (light->alpha.data && i != 4)
            w.weight[i] *= vf_clamp(vf_at(light->alpha, at_x, at_y), 0, 1);
        w.fog[i] = vf_at(density, at_x, at_y);
        w.colour[i] = rgb_at(light, at_x, at_y);
        for (int c = 0; c < 3; c++)
            w.brightest = vf_max(vf_keep(w.weight[i] > 0, vf_abs(w.colour[i].c[c])), w.brightest);
        total += w.weight[i];
    }
    rgb mean = {0};
    for (int i = 0; i < 9; i++) {
        w.weight[i] /= total;
        w.colour[i] = rgb_times(w.colour[i], vf_keep(w.weight[i] > 0, 1 / w.brightest));
        w.mean_fog += w.weight[i] * w.fog[i];
        for (int c = 0; c < 3; c++)
            mean.c[c] += w.weight[i] * w.colour[i].c[c];
    }
    for (int i = 0; i < 9; i++) {
        w.fog[i] -= w.mean_fog;
        w.colour[i] = rgb_minus(w.colour[i], mean);
    }
    return w;
}

typedef struct mixture {
    vf fog;       /* the mean over the pixel */
    rgb contrast; /* the change in colour for a unit of fog, from one surface to the other */
} mixture;

/* Where the colours tell nothing, the pixel is taken to show a little of its neighbours. */
static mixture mixture_of(const window *w)
{
    rgb trend = {0};
    vf fog_variance = vf_splat(1e-12f), variance = vf_splat(colour_noise * colour_noise);
    for (int i = 0; i < 9; i++) {
        fog_variance += w->weight[i] * w->fog[i] * w->fog[i];
        for (int c = 0; c < 3; c++)
            trend.c[c] += w->weight[i] * w->fog[i] * w->colour[i].c[c];
    }
    const vf square = rgb_dot(trend, trend) + 1e-20f;
    for (int i = 0; i < 9; i++)
        variance +=
            w->weight[i] * rgb_dot(w->colour[i], trend) * rgb_dot(w->colour[i], trend) / square;
    const vf trust = vf_smoothstep(square / (variance * fog_variance), poor_fit, good_fit);
    return (mixture){w->mean_fog +
                         vf_lerp(w->fog[4] / 2, rgb_dot(w->colour[4], trend) / variance, trust),
                     rgb_times(trend, trust * w->brightest / fog_variance)};
}

/* Gives the fog on a vector of pixels. On an outline it hides more of the farther surface's colour
 * than of the nearer one's, which `lost` makes up for. */
VF_INLINE vf fog_at(const calo_block *light, calo_plane density, int x, int y, rgb *lost)
{
    const vf own = vf_at(density, x + 1, y + 1);
    vf low = own, high = own;
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++) {
        low = vf_min(low, vf_at(density, x + i % 3, y + i / 3));
        high = vf_max(high, vf_at(density, x + i % 3, y + i / 3));
    }
    if (!vf_any((high - low > faint_outline) & vf_first(density.width - 2 - x)))
        return own;
    const window w = window_at(light, density, x, y);
    const mixture mixed = mixture_of(&w);
    const vf outline = vf_smoothstep(high - low, faint_outline, plain_outline);
    const vf fog = vf_lerp(own, vf_min(vf_max(mixed.fog, low), high), outline);
    *lost = rgb_times(mixed.contrast, outline * (fog - low) * (high - fog));
    return fog;
}

calo_block calo_add_fog(calo_tile *tile, const calo_set *set, const calo_block *light,
                        calo_plane nearness)
{
    const calo_plane density = density_of(tile, set, nearness);
    calo_block seen = calo_block_new(tile, tile->area, light->colours, false);
    if (light->alpha.data)
        seen.alpha = calo_plane_inset(light->alpha, 1);
    CALO_EACH_VECTOR (x, y, seen.area) {
        rgb lost = {0};
        const vf fog = fog_at(light, density, x, y, &lost);
        for (int c = 0; c < seen.colours; c++) {
            const vf left = vf_at(light->colour[c], x + 1, y + 1) * (1 - fog);
            vf_put(seen.colour[c], x, y,
                   left - vf_min(lost.c[c], vf_at_least(left, 0)) + set->fog_colour[c] * fog);
        }
    }
    return seen;
}
