/* Tells noise from texture in a survey.
 *
 * Texture only ever adds to a patch's energy, so the noise is what the flattest patches hold. As in
 * Ponomarenko, Lukin, Zriakhov, Kaarna and Astola, "An automatic approach to lossy compression of
 * AVIRIS images" (2007), patches are chosen by other bands than the one measured, so that choosing
 * does not bias it. Two checks guard a picture that has no flat patch: noise is Gaussian, and its
 * spectrum levels off towards coarse scales, where that of a scene keeps rising.
 *
 * A band is a level and a channel. The noise is a size for each band times one curve over
 * brightness, and both are held as logarithms. The constants were tuned on 84
 * photographs: clean, with white noise, and through a simulated camera with JPEG compression. */
#include <math.h>

#include "math/linear.h"
#include "math/quantile.h"
#include "ops/restore/denoise/survey.h"

enum {
    LEVELS = CALO_SURVEY_LEVELS,
    KNOTS = CALO_NOISE_STEPS + 1,
};

typedef struct patch {
    float position;        /* of its brightness among the knots */
    float size[LEVELS][3]; /* of its details, less the curve */
    float unevenness;      /* of luma at level 1 */
    float diagonal_size, diagonal_unevenness;
    float ground; /* from ground_of; the curve is not taken off */
    float score;  /* from find_flattest or score_excess, whichever ran last */
} patch;

typedef struct fit {
    int count, colours;
    patch *patches;
    float *values; /* scratch, one for each patch */
    float curve[KNOTS];
    float size[LEVELS][3]; /* of the noise, less the curve */
} fit;

static float curve_at(const float curve[KNOTS], float position)
{
    const int knot = calo_mini((int)position, KNOTS - 2);
    return calo_lerpf(curve[knot], curve[knot + 1], position - (float)knot);
}

/* Scores each patch by how busy its luma is, leaving out one level or none. Gives the score below
 * which `share` of them lie. */
static float find_flattest(fit *f, float share, int unseen_level)
{
    const float weight[LEVELS] = {1, 0.3f, 0.1f, 0}, unevenness_weight = 0.25f;
    for (int i = 0; i < f->count; i++) {
        patch *p = &f->patches[i];
        p->score = unevenness_weight * p->unevenness;
        for (int level = 0; level < LEVELS; level++)
            p->score += level == unseen_level ? 0 : weight[level] * p->size[level][0];
        f->values[i] = p->score;
    }
    return calo_select_quantile(f->values, f->count, share);
}

/* The median of a field, given as the first patch's, over those that score up to `limit`. */
static float median_below(const fit *f, float limit, const float *field)
{
    const ptrdiff_t offset = (const char *)field - (const char *)f->patches;
    int count = 0;
    for (int i = 0; i < f->count; i++)
        if (f->patches[i].score <= limit)
            f->values[count++] = *(const float *)((const char *)&f->patches[i] + offset);
    return calo_select_quantile(f->values, count, 0.5f);
}

static void measure_bands(fit *f, float share)
{
    for (int c = 0; c < f->colours; c++)
        for (int level = 0; level < LEVELS; level++) {
            /* The median of a mean of few squares falls short of the variance. */
            const int side = CALO_SURVEY_SIDE >> (level + 1), freedom = 3 * side * side - 2;
            const float limit = find_flattest(f, share, c == 0 ? level : -1);
            f->size[level][c] =
                median_below(f, limit, &f->patches->size[level][c]) + 1 / (3 * (float)freedom);
        }
}

/* Scores each patch by how far its noise lies above the model. The bands that stray least have the
 * say: under white noise those are the chromas, which see it even through texture. A band with next
 * to nothing in it, such as the chroma of a toned print, has none. */
static void score_excess(fit *f)
{
    const float negligible = 1.6f, least_scatter = 0.02f, unevenness_allowance = 0.33f;
    float weight[LEVELS][3] = {0}, total = 0;
    for (int level = 0; level < LEVELS - 1; level++)
        for (int c = 0; c < f->colours; c++) {
            float scatter = 0;
            for (int i = 0; i < f->count; i++)
                scatter += fabsf(f->patches[i].size[level][c] - f->size[level][c]);
            if (f->size[level][c] > f->size[0][0] - negligible)
                weight[level][c] = powf(scatter / (float)f->count + least_scatter, -4);
            total += weight[level][c];
        }
    for (patch *p = f->patches; p < f->patches + f->count; p++) {
        p->score = -unevenness_allowance * p->unevenness;
        for (int level = 0; level < LEVELS - 1; level++)
            for (int c = 0; c < f->colours; c++)
                p->score += weight[level][c] / total * (p->size[level][c] - f->size[level][c]);
    }
}

/* What the patches of one brightness say about the curve. */
typedef struct evidence {
    float height, weight;
} evidence;

/* Noise piles its patches up just above the lowest; texture spreads them out. */
static evidence weigh_knot(const fit *f, int knot)
{
    const float lowest = 0.05f, typical = 0.45f, noise_spread = 0.08f, sparse_share = 0.03f;
    int count = 0;
    for (int i = 0; i < f->count; i++)
        if (lroundf(f->patches[i].position) == knot)
            f->values[count++] = f->patches[i].score;
    if (count == 0)
        return (evidence){0};
    const float low = calo_select_quantile(f->values, count, lowest);
    const float spread = (calo_select_quantile(f->values, count, typical) - low) / noise_spread;
    const float support = (float)count / ((float)count + sparse_share * (float)f->count);
    return (evidence){f->curve[knot] + low, support / (1 + spread * spread)};
}

/* A smooth curve through the evidence. What lay far above the `last` one is likely texture. */
static void fit_curve(const evidence knots[KNOTS], const float last[KNOTS], float curve[KNOTS])
{
    const double slope_cost = 0.05, bend_cost = 0.2, far_above = 0.7;
    calo_least_squares system = {KNOTS};
    for (int k = 0; k < KNOTS; k++) {
        double height[KNOTS + 2] = {0}, slope[KNOTS + 2] = {0}, bend[KNOTS + 2] = {0};
        height[k] = slope[k] = bend[k] = bend[k + 2] = 1;
        slope[k + 1] = -1;
        bend[k + 1] = -2;
        const double above = fmax(knots[k].height - last[k], 0) / far_above;
        calo_least_squares_add(&system, height, knots[k].height,
                               knots[k].weight / (1 + above * above));
        calo_least_squares_add(&system, slope, 0, k + 1 < KNOTS ? slope_cost : 0);
        calo_least_squares_add(&system, bend, 0, k + 2 < KNOTS ? bend_cost : 0);
    }
    double solution[KNOTS] = {0};
    calo_least_squares_solve(&system, solution); /* flat, if the evidence is too slight */
    for (int k = 0; k < KNOTS; k++)
        curve[k] = (float)solution[k];
}

static void follow_brightness(fit *f)
{
    evidence knots[KNOTS];
    score_excess(f);
    for (int k = 0; k < KNOTS; k++)
        knots[k] = weigh_knot(f, k);
    float curve[KNOTS];
    fit_curve(knots, f->curve, curve);
    fit_curve(knots, curve, curve);
    for (patch *p = f->patches; p < f->patches + f->count; p++) {
        const float change = curve_at(curve, p->position) - curve_at(f->curve, p->position);
        p->diagonal_size -= change;
        for (int level = 0; level < LEVELS; level++)
            for (int c = 0; c < f->colours; c++)
                p->size[level][c] -= change;
    }
    for (int k = 0; k < KNOTS; k++)
        f->curve[k] = curve[k];
}

/* How much the chromas grow from a level to the next. */
static float chroma_rise(const fit *f, int level)
{
    const float *fine = f->size[level], *coarse = f->size[level + 1];
    return calo_maxf(coarse[1] + coarse[2] - fine[1] - fine[2], 0) / 2;
}

/* What to take off a size, because details that are not Gaussian are mostly the scene's. */
static float discount_for(float unevenness)
{
    const float severity = 130;
    return severity * unevenness * unevenness;
}

/* A size that is noise even where every patch has edges: what all channels have alike at the finest
 * level. Without colour, the best that is left is the finest diagonal details, if they are
 * Gaussian. */
static float certain_size(const fit *f, float limit)
{
    const float colourless = 4, rise_share = 0.2f, *finest = f->size[0];
    if (f->colours == 1 || calo_maxf(finest[1], finest[2]) < finest[0] - colourless)
        return median_below(f, limit, &f->patches->diagonal_size) -
               discount_for(median_below(f, limit, &f->patches->diagonal_unevenness));
    return calo_minf(finest[0], calo_minf(finest[1], finest[2])) - rise_share * chroma_rise(f, 0);
}

/* `excuse` is the share of the unevenness that has another cause. */
static void discount_texture(fit *f, float share, float excuse)
{
    const float chroma_share = 0.5f, limit = find_flattest(f, share, 1);
    const float discount =
        discount_for((1 - excuse) * median_below(f, limit, &f->patches->unevenness));
    const float certain = certain_size(f, limit);
    for (int level = 0; level < LEVELS; level++)
        for (int c = 0; c < f->colours; c++) {
            float *size = &f->size[level][c];
            *size = calo_clampf(certain, *size - (c ? chroma_share : 1) * discount, *size);
        }
}

/* Each rise from level to level is at most a share of the last. Luma rises no faster than chroma,
 * which cameras smooth more, unless chroma has too little noise to go by. */
static void level_off(fit *f)
{
    const float steepest_luma = 0.75f, fading[3] = {0.57f, 0.72f, 0.72f}, faint_chroma = 0.7f;
    const float lead = f->size[0][0] - calo_maxf(f->size[0][1], f->size[0][2]);
    const float slack = calo_maxf(lead - faint_chroma, 0) / 2;
    for (int c = f->colours - 1; c >= 0; c--) {
        float most = c == 0 ? steepest_luma : INFINITY;
        for (int level = 0; level < LEVELS - 1; level++) {
            if (c == 0 && f->colours == 3)
                most = calo_minf(most, chroma_rise(f, level) + slack);
            const float rise = calo_minf(f->size[level + 1][c] - f->size[level][c], most);
            f->size[level + 1][c] = f->size[level][c] + rise;
            most = fading[c] * calo_maxf(rise, 0);
        }
    }
}

/* A camera smooths flat areas most, so elsewhere its noise is larger by these factors. It is known
 * by its rise from the finest level. */
static void allow_for_smoothing(fit *f)
{
    const float factor[3] = {1.1f, 1.35f, 1.35f}, full_rise = 0.5f;
    const float rise = f->colours == 3 ? chroma_rise(f, 0) : f->size[1][0] - f->size[0][0];
    for (int level = 0; level < LEVELS; level++)
        for (int c = 0; c < f->colours; c++)
            f->size[level][c] += calo_clampf(rise / full_rise, 0, 1) * logf(factor[c]);
}

/* The curve's height for the picture as a whole. */
static float mean_height(const fit *f)
{
    float sum = 0;
    for (int i = 0; i < f->count; i++)
        sum += curve_at(f->curve, f->patches[i].position);
    return sum / (float)f->count;
}

/* Whether finest details of this size are strong, and far above a ground of that size. */
static bool stands_out(float size, float ground)
{
    const float strong = 8.f / 255, times = 2;
    return size > logf(strong) && size > ground + logf(times);
}

/* Small print can be so dense that no patch is flat, and its details are Gaussian. But between the
 * strokes the ground is far calmer than strong noise would leave it, and has all the noise. */
static void see_through_print(fit *f)
{
    const float height = mean_height(f);
    const float ground = median_below(f, INFINITY, &f->patches->ground);
    if (!stands_out(f->size[0][0] + height, ground))
        return;
    for (int level = 0; level < LEVELS; level++)
        for (int c = 0; c < f->colours; c++)
            f->size[level][c] = calo_minf(f->size[level][c] + height, ground);
    for (int k = 0; k < KNOTS; k++)
        f->curve[k] = 0;
}

static void fit_survey(fit *f, float jpeg_step)
{
    const float first_share = 0.1f, last_share = 0.08f, jpeg_reach = 1.8f;
    for (int round = 0; round < 2; round++) {
        measure_bands(f, first_share);
        follow_brightness(f);
    }
    measure_bands(f, last_share);
    /* JPEG wipes weak noise from some blocks and leaves it in others, which is not Gaussian. */
    const float wiped = jpeg_reach * jpeg_step;
    discount_texture(f, last_share, wiped / (wiped + expf(f->size[1][0] + mean_height(f))));
    level_off(f);
    allow_for_smoothing(f);
    see_through_print(f);
}

static calo_noise model_of(const fit *f, float jpeg_step)
{
    /* What the quantiser has wiped from flat patches and added to busy ones, in its steps: by
     * level, for luma and for chroma. */
    const float jpeg_error[LEVELS][2] = {{0.75f, 0.25f}, {1.1f, 0.85f}, {1.5f, 1.9f}, {1.5f, 2.5f}};
    const float step = jpeg_step / expf(mean_height(f));
    float bands[CALO_NOISE_LEVELS * 3] = {0}, curve[KNOTS];
    for (int level = 0; level < CALO_NOISE_LEVELS; level++)
        for (int c = 0, last = calo_mini(level, LEVELS - 1); c < f->colours; c++)
            bands[3 * level + c] = hypotf(expf(f->size[last][c]), step * jpeg_error[last][c > 0]);
    for (int k = 0; k < KNOTS; k++)
        curve[k] = expf(f->curve[k]);
    return calo_noise_of(bands, curve);
}

static float size_of(float energy)
{
    const float least_energy = 1e-11f; /* about the rounding of 16 bits */
    return logf(energy + least_energy) / 2;
}

static float unevenness_of(calo_details details)
{
    return calo_maxf(CALO_GAUSSIAN_EVENNESS - details.evenness, 0);
}

/* The size of the noise between a patch's strokes; infinite if it cannot be print. Coarse noise
 * that clips has a calm ground too, but is never so strong. */
static float ground_of(const calo_surveyed *seen)
{
    const float size = size_of(seen->bands[0][0].energy), calm = size_of(seen->calm);
    const float beyond_coarse_noise = 40.f / 255;
    const bool print = stands_out(size, calm) && (!seen->clips || size > logf(beyond_coarse_noise));
    return print ? calm : INFINITY;
}

static patch patch_of(const calo_surveyed *seen)
{
    patch made = {calo_clampf(seen->brightness, 0, 1) * CALO_NOISE_STEPS,
                  .unevenness = unevenness_of(seen->bands[1][0]),
                  .diagonal_size = size_of(seen->diagonal.energy), .ground = ground_of(seen),
                  .diagonal_unevenness = unevenness_of(seen->diagonal)};
    for (int level = 0; level < LEVELS; level++)
        for (int c = 0; c < 3; c++)
            made.size[level][c] = size_of(seen->bands[level][c].energy);
    return made;
}

calo_status calo_fit_noise(calo_context *ctx, const calo_noise_survey *survey, float jpeg_step,
                           calo_noise *noise)
{
    CALO_SCOPED patch *patches = calo_alloc(ctx, survey->count, sizeof *patches);
    CALO_SCOPED float *values = calo_alloc(ctx, survey->count, sizeof *values);
    if (!patches || !values)
        return CALO_SYSTEM_FAILURE;
    for (int i = 0; i < survey->count; i++)
        patches[i] = patch_of(&survey->patches[i]);
    fit f = {survey->count, survey->colours, patches, values};
    fit_survey(&f, jpeg_step);
    *noise = model_of(&f, jpeg_step);
    return CALO_OK;
}
