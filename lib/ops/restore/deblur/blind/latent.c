/* The sharp picture behind a window, by expectation propagation in the form of Rangan, Schniter and
 * Fletcher's vector approximate message passing.
 *
 * Two opinions on the picture's gradient take turns. The blur's is a linear filter, and the sparse
 * prior's acts on each sample alone. Each passes on only what it added to the other's, with the
 * variance of its error. The prior's is therefore a picture of the edges that does not echo the
 * kernel in use, and a kernel fitted to it is not drawn towards "no blur". */
#include "math/spectrum.h"
#include "ops/restore/deblur/blind/parts.h"
#include "ops/restore/deblur/periodogram.h"

/* All tuned on photographs that were blurred by random trails. */

/* The prior is a mixture of Gaussians. Each has `widening` times the variance of the last, and is
 * rarer by that to the power `rarity`. */
enum {
    GAUSSIANS = 6,
    FIRST_STEPS = 3,
};
static const float narrowest = 0.06f, widening = 4.5f, rarity = 0.4f;

static const float news_share = 0.8f; /* the share of a belief that one step replaces */
static const float noise_margin = 1.2f;
static const float inertia = 2;      /* of the kernel, at frequencies where edges say little */
static const float overshoot = 1.2f; /* of the kernel's step */
static const float shading = 0.005f; /* the roughness below which a frequency is left out */

typedef struct latent {
    const calo_fft_plan *plan;
    calo_window *window;
    float noise; /* the variance that the blur's opinion allows for */
    calo_plane picture, scrap, across, down;
    calo_spectrum kernel, blurred, work;
    const float *roughness_across, *roughness_down;
} latent;

/* The squared gain of the gradient. */
VF_INLINE vf roughness_at(const latent *l, int x, int y)
{
    return vf_load(l->roughness_across + x) + l->roughness_down[y] + 1e-9f;
}

/* A table with `repeat` entries for each frequency. */
static const float *roughness_table(calo_tile *tile, int period, int count, int repeat)
{
    float *table = calo_tile_alloc(tile, count, sizeof *table);
    for (int i = 0; i < count; i++) {
        const int cycles = i / repeat;
        table[i] = calo_difference_power((float)cycles / (float)period);
    }
    return table;
}

static void believe_nothing(const calo_fft_plan *plan, calo_window *window)
{
    calo_fft_forward(plan, window->seen, window->filled);
    calo_plane_fill(window->across, 0);
    calo_plane_fill(window->down, 0);
    calo_plane_fill(calo_spectrum_parts(window->guide), 0);
    window->doubt = 1;
    window->noise =
        calo_noise_power(window->filled) / (float)(window->seen.width * window->seen.height);
}

static latent latent_new(calo_tile *tile, const calo_fft_plan *plan, calo_window *window,
                         calo_plane kernel, float slack)
{
    const int width = window->seen.width, height = window->seen.height;
    const latent l = {
        .plan = plan,
        .window = window,
        .noise = slack + noise_margin * window->noise,
        .picture = calo_tile_plane(tile, width, height),
        .scrap = calo_tile_plane(tile, width, height),
        .across = calo_tile_plane(tile, width, height),
        .down = calo_tile_plane(tile, width, height),
        .kernel = calo_tile_spectrum(tile, width, height),
        .blurred = calo_tile_spectrum(tile, width, height),
        .work = calo_tile_spectrum(tile, width, height),
        .roughness_across = roughness_table(tile, width, width + CALO_MAX_LANES, 2),
        .roughness_down = roughness_table(tile, height, height, 1),
    };
    calo_wrap_centred(kernel, l.scrap);
    calo_fft_forward(plan, l.scrap, l.kernel);
    return l;
}

/* The blur's opinion: the picture that best fits both what was seen and the believed gradient.
 * Gives the share of its gradient that merely repeats the belief. */
static float deconvolve(const latent *l)
{
    const calo_window *window = l->window;
    const float pull = l->noise / window->doubt;
    const int floats = window->seen.width + 2;
    vf repeated = {0};
    CALO_EACH_VECTOR (x, y, calo_spectrum_parts(l->work)) {
        const vf kernel = vf_bins_at(l->kernel, x, y), held = pull * roughness_at(l, x, y);
        const vf scale = 1 / (vf_bins_power(kernel) + held);
        const vf seen = vf_bins_times(vf_bins_conjugate(kernel), vf_bins_at(window->filled, x, y));
        const vf sharp = scale * (seen + pull * vf_bins_at(window->guide, x, y));
        repeated += vf_keep(vf_first(floats - x), held * scale);
        vf_bins_put(l->work, x, y, sharp);
        vf_bins_put(l->blurred, x, y, vf_bins_times(kernel, sharp));
    }
    calo_fft_backward(l->plan, l->work, l->picture);
    /* A gradient has two numbers for each of the picture's. */
    return calo_maxf(vf_sum(repeated) / (float)(2 * floats * window->seen.height), 1e-6f);
}

/* Where nothing trustworthy was seen, takes the blurred picture as seen. */
static void fill_in(const latent *l)
{
    const calo_window *window = l->window;
    calo_fft_backward(l->plan, l->blurred, l->scrap);
    CALO_EACH_VECTOR (x, y, l->scrap)
        vf_put(
            l->scrap, x, y,
            vf_lerp(vf_at(l->scrap, x, y), vf_at(window->seen, x, y), vf_at(window->trust, x, y)));
    calo_fft_forward(l->plan, l->scrap, window->filled);
}

/* The picture's gradient, less the share that repeats the belief. */
static void take_gradient(const latent *l, float repeated)
{
    const calo_plane picture = l->picture;
    const float scale = 1 / (1 - repeated);
    for (int y = 0; y < picture.height; y++)
        calo_row(picture, y)[picture.width] = calo_row(picture, y)[0];
    CALO_EACH_VECTOR (x, y, picture) {
        const vf across = vf_at(picture, x + 1, y) - vf_at(picture, x, y);
        const vf down =
            vf_at(picture, x, y + 1 < picture.height ? y + 1 : 0) - vf_at(picture, x, y);
        vf_put(l->across, x, y, scale * (across - repeated * vf_at(l->window->across, x, y)));
        vf_put(l->down, x, y, scale * (down - repeated * vf_at(l->window->down, x, y)));
    }
}

/* For a gradient of square q, Gaussian i has the odds 2^(odds - rate q) against the widest, and
 * would keep `gain` of it. */
typedef struct mixture {
    float odds[GAUSSIANS], rate[GAUSSIANS], gain[GAUSSIANS];
} mixture;

static mixture mixture_under(float noise)
{
    mixture m;
    float variance = narrowest;
    for (int i = 0; i < GAUSSIANS; i++, variance *= widening) {
        m.odds[i] = -rarity * log2f(variance) - log2f(variance + noise);
        m.rate[i] = (float)M_LOG2E / (2 * (variance + noise));
        m.gain[i] = variance / (variance + noise);
    }
    for (int i = 0; i < GAUSSIANS; i++) {
        m.odds[i] -= m.odds[GAUSSIANS - 1];
        m.rate[i] -= m.rate[GAUSSIANS - 1];
    }
    return m;
}

/* The prior's opinion: leaves in `scrap` how much of each noisy gradient to keep. Gives the share
 * of the result that merely repeats them, which is its mean derivative. */
static float shrink(const latent *l, float noise)
{
    const mixture m = mixture_under(noise);
    vf repeated = {0}, trusted = {0};
    CALO_EACH_VECTOR (x, y, l->scrap) {
        const vf across = vf_at(l->across, x, y), down = vf_at(l->down, x, y);
        const vf square = across * across + down * down;
        vf total = vf_splat(1), gain = vf_splat(m.gain[GAUSSIANS - 1]), gain_squared = gain * gain;
        for (int i = 0; i < GAUSSIANS - 1; i++) {
            const vf odds = vf_exp2(m.odds[i] - m.rate[i] * square);
            total += odds;
            gain += odds * m.gain[i];
            gain_squared += odds * (m.gain[i] * m.gain[i]);
        }
        gain /= total;
        const vf unsure = gain_squared / total - gain * gain, trust = vf_at(l->window->trust, x, y);
        repeated += trust * (gain + unsure * square * (0.5f / noise));
        trusted += trust;
        vf_put(l->scrap, x, y, gain);
    }
    return calo_clampf(vf_sum(repeated) / (vf_sum(trusted) + 1), 0.01f, 0.95f);
}

static void believe(const latent *l, float noise, float repeated)
{
    calo_window *window = l->window;
    const calo_plane across = window->across, down = window->down;
    window->doubt = calo_lerpf(window->doubt, noise * repeated / (1 - repeated), news_share);
    CALO_EACH_VECTOR (x, y, across) {
        const vf gain = (vf_at(l->scrap, x, y) - repeated) * (news_share / (1 - repeated));
        vf_put(across, x, y,
               (1 - news_share) * vf_at(across, x, y) + gain * vf_at(l->across, x, y));
        vf_put(down, x, y, (1 - news_share) * vf_at(down, x, y) + gain * vf_at(l->down, x, y));
    }
    for (int y = 0; y < across.height; y++)
        calo_row(across, y)[-1] = calo_row(across, y)[across.width - 1];
    CALO_EACH_VECTOR (x, y, across)
        vf_put(l->scrap, x, y,
               vf_at(across, x - 1, y) - vf_at(across, x, y) +
                   vf_at(down, x, (y > 0 ? y : down.height) - 1) - vf_at(down, x, y));
    calo_fft_forward(l->plan, l->scrap, window->guide);
}

static void exchange_opinions(const latent *l, int times)
{
    for (int i = 0; i < times; i++) {
        const float repeated = deconvolve(l);
        const float noise = l->window->doubt * repeated / (1 - repeated);
        fill_in(l);
        take_gradient(l, repeated);
        believe(l, noise, shrink(l, noise));
    }
}

/* What was seen is the kernel times the believed picture, plus noise, plus the blurred texture that
 * the belief lacks. Each frequency counts by the inverse of the variance of those two. */
static void write_equations(const latent *l, const calo_kernel_equations *equations)
{
    const calo_window *window = l->window;
    const float samples = (float)(window->seen.width * window->seen.height);
    CALO_EACH_VECTOR (x, y, calo_spectrum_parts(l->work)) {
        const vf roughness = roughness_at(l, x, y), kernel = vf_bins_at(l->kernel, x, y);
        const vf sharp = vf_bins_at(window->guide, x, y) / roughness;
        const vf texture = window->doubt / roughness, blurred = vf_bins_power(kernel) * texture;
        const vf certainty = 1 / (l->noise + blurred);
        const vf weight = certainty * roughness / (samples * (roughness + shading));
        const vf self =
            weight * (vf_bins_power(sharp) + inertia * samples * texture * blurred * certainty);
        const vf misfit = vf_bins_at(window->filled, x, y) - vf_bins_times(kernel, sharp);
        const vf step = weight * vf_bins_times(vf_bins_conjugate(sharp), misfit);
        vf_bins_put(l->work, x, y, (self + vf_bins_conjugate(self)) / 2);
        vf_bins_put(l->blurred, x, y, self * kernel + overshoot * step);
    }
    calo_fft_backward(l->plan, l->work, l->scrap);
    calo_unwrap_centred(l->scrap, equations->self);
    calo_fft_backward(l->plan, l->blurred, l->scrap);
    calo_unwrap_centred(l->scrap, equations->cross);
}

void calo_latent_step(calo_tile *tile, const calo_fft_plan *plan, calo_window *window,
                      calo_plane kernel, float slack, const calo_kernel_equations *equations)
{
    const bool first = window->doubt == 0;
    if (first)
        believe_nothing(plan, window);
    const latent l = latent_new(tile, plan, window, kernel, slack);
    exchange_opinions(&l, first ? FIRST_STEPS : 1);
    write_equations(&l, equations);
}

calo_plane calo_latent_picture(calo_tile *tile, const calo_fft_plan *plan, calo_window *window,
                               calo_plane kernel, float slack)
{
    believe_nothing(plan, window);
    const latent l = latent_new(tile, plan, window, kernel, slack);
    exchange_opinions(&l, FIRST_STEPS);
    deconvolve(&l);
    return l.picture;
}
