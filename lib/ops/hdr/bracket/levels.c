/* Black and white: the stored values that more or less exposure no longer changes. */
#include <math.h>

#include "ops/hdr/bracket/bracket.h"

enum {
    BINS = 1024,
    ONE_CODE = BINS / 256,
    STEP = 3, /* between the preview pixels that are counted */
};

typedef struct tally {
    float below[BINS + 1]; /* the share of the samples under each bin */
    float highest;
} tally;

/* The bins run from 0 to `span`. */
static tally count_values(const calo_exposure *frame, int colour, float span)
{
    const calo_plane values = frame->preview[colour];
    tally t = {0};
    for (int y = 0; y < values.height; y += STEP)
        for (int x = 0; x < values.width; x += STEP)
            if (calo_row(frame->cover, y)[x] > 0.99f) {
                float value = calo_row(values, y)[x];
                t.below[1 + (int)calo_clampf(value / span * BINS, 0, BINS - 1)]++;
                t.highest = calo_maxf(t.highest, value);
            }
    for (int i = 1; i <= BINS; i++)
        t.below[i] += t.below[i - 1];
    for (int i = 1; i <= BINS; i++)
        t.below[i] /= calo_maxf(t.below[BINS], 1);
    return t;
}

static int quantile_bin(const tally *t, float share)
{
    int bin = 0;
    while (bin < BINS - 1 && t->below[bin + 1] < share)
        bin++;
    return bin;
}

static float share_between(const tally *t, int first, int end)
{
    return t->below[calo_clampi(end, 0, BINS)] - t->below[calo_clampi(first, 0, BINS)];
}

static bool is_brighter(const tally *a, const tally *b)
{
    const float shares[] = {0.5f, 0.9f, 0.999f};
    for (int i = 0; i < CALO_COUNT(shares); i++)
        if (quantile_bin(a, shares[i]) > quantile_bin(b, shares[i]) * 11 / 10 + 1)
            return true;
    return false;
}

/* Deep linear frames may fill only the bottom of their range, as 10-bit counts in a 16-bit file do.
 * The bins then cover only that. */
static float span_of(const calo_bracket *bracket)
{
    const calo_exposure *brightest = &bracket->frame[bracket->count - 1];
    if (brightest->image->type == CALO_U8 || !calo_curve_is_linear(&brightest->image->space.curve))
        return 1;
    float highest = 0;
    for (int c = 0; c < bracket->colours; c++)
        highest = calo_maxf(highest, count_values(brightest, c, 1).highest);
    return highest > 1e-6f && highest < 0.125f ? 2 * highest : 1;
}

/* Black is raised by film's fog, or a sensor's offset. These shares of a frame lie below its
 * shadows, and below its midtones. */
static const float shadows = 0.15f, midtones = 0.35f;

/* Whether a bin is no higher than the darkest frame's shadows, and those are raised. */
static bool is_fog(const tally *darkest, int bin)
{
    const int black = quantile_bin(darkest, shadows);
    return black > 4 * ONE_CODE && black < BINS / 4 && bin <= black + ONE_CODE + black / 16;
}

/* The share of two frames that lies below their deepest shadows, with a scan's black border. */
static float deep_shadows(const tally *darkest, const tally *next)
{
    return 0.04f + calo_maxf(darkest->below[ONE_CODE], next->below[ONE_CODE]);
}

/* How many times higher a frame's values are at one share than at a lower one. */
static float contrast_between(const tally *t, float lower, float higher)
{
    return (float)(quantile_bin(t, higher) + 1) / (float)(quantile_bin(t, lower) + 1);
}

/* Tones that the next frame tells well apart are all at one raised level in the darkest. Without
 * fog, less exposure would leave them as many times apart, or more. */
static bool is_veiled(const tally *darkest, const tally *next)
{
    const float clearly = 1.3f, deep = deep_shadows(darkest, next);
    for (int percent = 15; percent <= 85; percent += 5) {
        const float share = (float)percent / 100;
        if (share > deep && is_fog(darkest, quantile_bin(darkest, share)) &&
            contrast_between(next, deep, share) > clearly * contrast_between(darkest, deep, share))
            return true;
    }
    return false;
}

/* The darkest frame's shadows, less what light lifts them by. Against the next frame's, its dark
 * tones lie near a line, and black is where that makes the two equal. */
static float black_level(const tally *darkest, const tally *next)
{
    const float steepest = 0.75f, deep = deep_shadows(darkest, next);
    const int grain = 2 * ONE_CODE, level = quantile_bin(darkest, shadows);
    const int rise = quantile_bin(darkest, midtones) - quantile_bin(darkest, deep) - grain;
    const int run = calo_maxi(quantile_bin(next, midtones) - quantile_bin(next, deep), 1);
    const float slope = calo_clampf((float)rise / (float)run, 0, steepest);
    const int gain = calo_maxi(quantile_bin(next, shadows) - level, 0);
    return calo_maxf((float)level - (float)gain * slope / (1 - slope), 0) / BINS;
}

/* There is fog where the shadows of the two darkest frames stand at one level. Frames that are far
 * apart do not show that, but then the darkest is veiled in some colour. A colour that is well lit
 * throughout says little of its own fog, which is then taken to be nearly as high as the others'.
 */
static void find_blacks(const tally *darkest, const tally *next, int colours, float *blacks)
{
    const float alike = 0.75f;
    bool veiled = false;
    for (int c = 0; c < colours; c++)
        veiled |= is_veiled(&darkest[c], &next[c]);
    float highest = 0;
    for (int c = 0; c < colours; c++)
        if (is_fog(&darkest[c], quantile_bin(veiled ? &darkest[c] : &next[c], shadows))) {
            blacks[c] = black_level(&darkest[c], &next[c]);
            highest = calo_maxf(highest, blacks[c]);
        }
    for (int c = 0; veiled && c < colours; c++)
        blacks[c] =
            calo_maxf(blacks[c],
                      calo_minf(alike * highest, (float)quantile_bin(&darkest[c], shadows) / BINS));
}

/* Clipped values pile up in the brightest frame, with nothing above them but a codec's overshoot.
 */
static float white_level(const tally *brightest, float span)
{
    const float least_share = 0.002f, piling = 4;
    int top = quantile_bin(brightest, 0.9998f), width = calo_maxi(top / 128, 1);
    int white = top;
    for (int bin = top; bin >= top - top / 16; bin--)
        if (share_between(brightest, bin, bin + 1) > share_between(brightest, white, white + 1))
            white = bin;
    float pile = share_between(brightest, white - width, white + width);
    float under = share_between(brightest, white - 4 * width, white - 2 * width);
    bool clipped = pile > least_share && pile > piling * under && white > BINS / 20;
    return clipped ? span * (float)(white + 1) / BINS : 1;
}

calo_levels calo_bracket_levels(const calo_bracket *bracket)
{
    const int colours = bracket->colours, last = bracket->count - 1;
    const float span = span_of(bracket);
    tally darkest[3], next[3], brightest[3];
    /* Between frames of one exposure, a level that does not move is only a plain surface. */
    bool first_step = false, any_step = false;
    float highest = 0;
    for (int c = 0; c < colours; c++) {
        darkest[c] = count_values(&bracket->frame[0], c, span);
        next[c] = count_values(&bracket->frame[calo_mini(1, last)], c, span);
        brightest[c] = count_values(&bracket->frame[last], c, span);
        first_step |= is_brighter(&next[c], &darkest[c]);
        any_step |= is_brighter(&brightest[c], &darkest[c]);
        highest = calo_maxf(highest, brightest[c].highest);
    }

    calo_levels levels = {.white = 1};
    if (first_step)
        find_blacks(darkest, next, colours, levels.black);
    for (int c = 0; c < colours; c++) {
        levels.black[c] *= span;
        /* A colour that the scene lacks piles up too, but far below the others. */
        float white = any_step ? white_level(&brightest[c], span) : 1;
        if (white > 0.75f * highest)
            levels.white = calo_minf(levels.white, white);
    }
    /* Float frames may be on any scale. Their brightest value is taken to be clipped. */
    if (highest > 1.25f && bracket->frame[last].image->type == CALO_F32)
        levels.white = highest;
    return levels;
}

bool calo_is_blown(const calo_bracket *bracket, const calo_exposure *frame)
{
    for (int c = 0; c < bracket->colours; c++) {
        const tally values = count_values(frame, c, bracket->response.levels.white);
        if (quantile_bin(&values, 0.001f) >= (int)(CALO_FADE_START * BINS))
            return true;
    }
    return false;
}
