/* Alpha from colour alone. A pixel is pure background, pure subject, or a mixture of one swatch of
 * each. Sampling methods keep the pair that explains it best; this weighs every explanation by its
 * probability, so the spread of their alphas says how far the mean can be trusted. */
#include "ops/layer/matte/palette.h"
#include "ops/layer/tile.h"

/* These were tuned on synthetic hair, fur and solid shapes over photographs. */

/* Added to every variance; and how fast a density falls with the squared miss. */
static const float noise = 1e-5f, steepness = 1.5f;

/* The odds on a pure pixel against a mixed one, and how far the guess may sway them either way. */
static const float purity = 0.6f, sway = 0.8f;

/* Trust is at most `full_trust`. It is halved where alpha's variance is `doubt`, and where the
 * probability of all explanations together is `far_fetched`. */
static const float full_trust = 0.1f, doubt = 0.003f, far_fetched = 0.1f;

/* A mean of alphas never quite reaches 0 or 1, so it is stretched. */
static const float stretch = 1.04f;

/* Sums over the explanations: of their probability, times alpha, and times its square. */
typedef struct evidence {
    vf total, alpha, square;
} evidence;

VF_INLINE void weigh(evidence *sums, vf probability, vf alpha)
{
    sums->total += probability;
    sums->alpha += probability * alpha;
    sums->square += probability * alpha * alpha;
}

/* The density, over a plane of colours, of missing by a squared distance. Its tails are heavy, as
 * the colours under an edge are never quite those that were seen beside it. */
VF_INLINE vf density(vf miss, vf variance)
{
    const vf inverse = 1 / (variance + steepness * miss), fit = variance * inverse;
    return inverse * fit * fit;
}

/* The third dimension of colour is spread over the swatch's own width. */
static void explain_as_pure(rgb pixel, const calo_palette *palette, float alpha, vf guess,
                            evidence *sums)
{
    const vf odds = purity * (1 + sway * (1 - 2 * vf_abs(guess - alpha)));
    for (const calo_swatch *s = palette->swatches; s < palette->swatches + palette->count; s++) {
        const vf miss = rgb_distance(pixel, rgb_splat(s->colour));
        const vf variance = vf_splat(s->variance + noise);
        weigh(sums,
              odds * s->weight * density(miss, variance) / vf_sqrt(variance + steepness * miss),
              vf_splat(alpha));
    }
}

/* The lines from one swatch of the background to each of the subject's. The third dimension of
 * colour is spread along them. */
typedef struct fan {
    float line[CALO_SWATCHES][3];
    float square[CALO_SWATCHES], inverse_square[CALO_SWATCHES], weight[CALO_SWATCHES];
} fan;

static void spread_fan(const calo_swatch *back, const calo_palette *front, fan *lines)
{
    for (int i = 0; i < front->count; i++) {
        const calo_swatch *swatch = &front->swatches[i];
        float square = 1e-8f;
        for (int c = 0; c < 3; c++) {
            lines->line[i][c] = swatch->colour[c] - back->colour[c];
            square += lines->line[i][c] * lines->line[i][c];
        }
        lines->square[i] = square;
        lines->inverse_square[i] = 1 / square;
        lines->weight[i] = back->weight * swatch->weight /
                           sqrtf(square + noise + (back->variance + swatch->variance) / 2);
    }
}

static void explain_as_mixed(rgb pixel, const calo_swatch *back, const calo_palette *front,
                             const fan *lines, evidence *all)
{
    const rgb offset = rgb_minus(pixel, rgb_splat(back->colour));
    const vf from_back = rgb_dot(offset, offset);
    evidence sums = *all;
    for (int i = 0; i < front->count; i++) {
        const vf along = rgb_dot(offset, rgb_splat(lines->line[i]));
        const vf alpha = vf_clamp(along * lines->inverse_square[i], 0, 1);
        const vf miss = from_back + alpha * (alpha * lines->square[i] - 2 * along);
        const vf variance = noise + alpha * alpha * front->swatches[i].variance +
                            (1 - alpha) * (1 - alpha) * back->variance;
        weigh(&sums, lines->weight[i] * density(miss, variance), alpha);
    }
    *all = sums;
}

void calo_sample_cell(calo_tile *tile, const calo_matte_level *level, const calo_palettes *palettes,
                      const calo_cell *cell, calo_opinion *opinion)
{
    const calo_palette back = calo_palette_at(palettes, CALO_BACK, cell);
    const calo_palette front = calo_palette_at(palettes, CALO_FRONT, cell);
    fan fans[CALO_SWATCHES];
    for (int i = 0; i < back.count; i++)
        spread_fan(&back.swatches[i], &front, &fans[i]);

    const calo_rect area = calo_cell_area(cell);
    const calo_block colours = calo_palette_colours(tile, level->picture, area);
    const calo_plane guess = load_grey(tile, level->alpha, area);
    CALO_EACH_VECTOR (x, y, area) {
        const rgb pixel = rgb_at(&colours, x, y);
        evidence sums = {vf_splat(1e-20f)};
        explain_as_pure(pixel, &back, 0, vf_at(guess, x, y), &sums);
        explain_as_pure(pixel, &front, 1, vf_at(guess, x, y), &sums);
        for (int i = 0; i < back.count; i++)
            explain_as_mixed(pixel, &back.swatches[i], &front, &fans[i], &sums);

        const vf mean = sums.alpha / sums.total;
        const vf variance = vf_at_least(sums.square / sums.total - mean * mean, 0);
        vf_store(&opinion->alpha[y][x], vf_clamp(0.5f + (mean - 0.5f) * stretch, 0, 1));
        vf_store(&opinion->trust[y][x],
                 full_trust * doubt / (variance + doubt) * sums.total / (sums.total + far_fetched));
    }
}
