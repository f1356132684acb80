/* Yu and Sapiro, "DCT image denoising: a simple and effective image denoising algorithm" (2011),
 * with the Wiener stage and the patch weights of Pierazzo, Morel and Facciolo, "Multi-scale DCT
 * denoising" (2017).
 *
 * Each lane has a patch of its own, and a strip of them slides down the plane. A row is transformed
 * across once as it enters the strip, and back once as it leaves; only the transform down is done
 * for every patch. */
#include "math/sliding_dct.h"

#include <assert.h>

#include "math/dct.h"

enum {
    SIDE = CALO_DCT_SIDE,
    MAX_STEP = 4,
};

/* Deals a run of `step` vectors into as many, like cards; and gathers them up again. */

VF_INLINE void deal(vf *v, int step)
{
    for (int round = 1; round < step; round *= 2) {
        vf dealt[MAX_STEP];
        for (int i = 0; i < step / 2; i++) {
            dealt[i] = vf_even(v[2 * i], v[2 * i + 1]);
            dealt[i + step / 2] = vf_odd(v[2 * i], v[2 * i + 1]);
        }
        for (int i = 0; i < step; i++)
            v[i] = dealt[i];
    }
}

VF_INLINE void collect(vf *v, int step)
{
    for (int round = 1; round < step; round *= 2) {
        vf run[MAX_STEP];
        for (int i = 0; i < step / 2; i++) {
            run[2 * i] = vf_zip_low(v[i], v[i + step / 2]);
            run[2 * i + 1] = vf_zip_high(v[i], v[i + step / 2]);
        }
        for (int i = 0; i < step; i++)
            v[i] = run[i];
    }
}

/* Sample i of each lane's patch, for the first `step` values of i. */
VF_INLINE void load_dealt(const float *from, int step, vf *v)
{
    for (int i = 0; i < step; i++)
        v[i] = vf_load(from + i * VF_LANES);
    deal(v, step);
}

/* The rows that a strip's patches cover, transformed across. Row y is at y % SIDE. */
typedef struct strip {
    vf noisy[SIDE][SIDE], pilot[SIDE][SIDE];
    vf sum[SIDE][SIDE], weight[SIDE]; /* of the patches so far */
    vf patch[SIDE][SIDE];             /* by column, then row from its top */
    /* Run i is the `step` samples from i on of every patch in a leaving row, between zeros. */
    float runs[SIDE][(MAX_STEP + 2) * CALO_MAX_LANES];
    /* By column: thresholds or, with a pilot, variances. */
    float limit[SIDE][SIDE];
} strip;

/* The planes have zeros as far to the right as a strip reaches. */
typedef struct slide {
    calo_plane noisy, pilot, scale;
    calo_plane sum;
    calo_plane weight; /* of all patches that start at a sample's step and cover its row */
} slide;

VF_INLINE void enter_row(const float *from, int step, vf row[SIDE])
{
    vf v[SIDE];
    for (int i = 0; i < SIDE; i += step)
        load_dealt(from + i, step, v + i);
    calo_dct8(v);
    for (int i = 0; i < SIDE; i++)
        row[i] = v[i];
}

VF_INLINE void leave_row(strip *s, const slide *planes, int x, int y, int step)
{
    vf v[SIDE];
    for (int i = 0; i < SIDE; i++) {
        v[i] = s->sum[y % SIDE][i];
        s->sum[y % SIDE][i] = vf_splat(0);
    }
    calo_inverse_dct8(v);
    for (int i = 0; i < SIDE; i += step) {
        collect(v + i, step);
        for (int k = 0; k < step; k++)
            vf_store(s->runs[i] + SIDE + k * VF_LANES, v[i + k]);
    }
    /* The runs are summed before the plane sees them: GCC 12 miscompiles a loop that adds to
     * vectors in memory which overlap each other. */
    for (int at = 0; at < step * VF_LANES + SIDE - step; at += VF_LANES) {
        vf sum = vf_at(planes->sum, x + at, y);
        for (int i = 0; i < SIDE; i += step)
            sum += vf_load(s->runs[i] + SIDE + at - i);
        vf_put(planes->sum, x + at, y, sum);
    }
    for (int k = 0; k < step; k++)
        v[k] = s->weight[y % SIDE];
    s->weight[y % SIDE] = vf_splat(0);
    collect(v, step);
    for (int k = 0; k < step; k++)
        vf_put(planes->weight, x + k * VF_LANES, y, v[k]);
}

VF_INLINE void transform_column(vf rows[SIDE][SIDE], unsigned top, int column, vf v[SIDE])
{
    for (unsigned i = 0; i < SIDE; i++)
        v[i] = rows[(top + i) % SIDE][column];
    calo_dct8(v);
}

VF_INLINE void restore_column(vf v[SIDE], vf column[SIDE])
{
    calo_inverse_dct8(v);
    for (int i = 0; i < SIDE; i++)
        column[i] = v[i];
}

/* Both fill `patch`, and give the noise that is left in it, counted in coefficients. */

static vf threshold_patches(strip *s, int top, vf scale)
{
    vi kept = {0};
    for (int column = 0; column < SIDE; column++) {
        vf v[SIDE];
        transform_column(s->noisy, top, column, v);
        for (int i = 0; i < SIDE; i++) {
            const vi signal = vf_abs(v[i]) >= s->limit[column][i] * scale;
            v[i] = vf_keep(signal, v[i]);
            kept -= signal;
        }
        restore_column(v, s->patch[column]);
    }
    return vf_from_int(kept);
}

static vf attenuate_patches(strip *s, int top, vf scale)
{
    const float least_variance = 1e-30f; /* so that no signal and no noise is a gain of 1 */
    vf left = {0};
    for (int column = 0; column < SIDE; column++) {
        vf v[SIDE], pilot[SIDE];
        transform_column(s->noisy, top, column, v);
        transform_column(s->pilot, top, column, pilot);
        for (int i = 0; i < SIDE; i++) {
            const vf noise = s->limit[column][i] * (scale * scale);
            const vf gain = 1 - noise / (pilot[i] * pilot[i] + least_variance + noise);
            v[i] *= gain;
            left += gain * gain;
        }
        restore_column(v, s->patch[column]);
    }
    return left;
}

static void aggregate_patches(strip *s, unsigned top, vf weight)
{
    for (unsigned i = 0; i < SIDE; i++) {
        const unsigned row = (top + i) % SIDE;
        for (int column = 0; column < SIDE; column++)
            s->sum[row][column] += weight * s->patch[column][i];
        s->weight[row] += weight;
    }
}

VF_INLINE void slide_strip(strip *s, const slide *planes, int x, int step)
{
    const vi inside = vf_first((planes->noisy.width - SIDE - x) / step + 1);
    int entered = 0, left = 0;
    for (int top = 0; top + SIDE <= planes->noisy.height; top += step) {
        for (; entered < top + SIDE; entered++) {
            enter_row(calo_row(planes->noisy, entered) + x, step, s->noisy[entered % SIDE]);
            if (planes->pilot.data)
                enter_row(calo_row(planes->pilot, entered) + x, step, s->pilot[entered % SIDE]);
        }
        vf scale[MAX_STEP] = {vf_splat(1)};
        if (planes->scale.data)
            load_dealt(calo_row(planes->scale, top + SIDE / 2) + x + SIDE / 2, step, scale);
        const vf noise = planes->pilot.data ? attenuate_patches(s, top, scale[0])
                                            : threshold_patches(s, top, scale[0]);
        aggregate_patches(s, top, vf_keep(inside, 1 / noise));

        const bool last = top + step + SIDE > planes->noisy.height;
        for (; left < top + (last ? SIDE : step); left++)
            leave_row(s, planes, x, left, step);
    }
}

static strip *new_strip(calo_tile *tile, const calo_sliding_dct *settings)
{
    strip *s = calo_tile_alloc(tile, 1, sizeof *s);
    memset(s, 0, sizeof *s);
    for (int column = 0; column < SIDE; column++)
        for (int row = column == 0; row < SIDE; row++) {
            const float sigma =
                settings->sigma[row][column] * calo_dct_gain[row] * calo_dct_gain[column];
            s->limit[column][row] =
                settings->pilot.data ? sigma * sigma : CALO_DCT_THRESHOLD * sigma;
        }
    return s;
}

/* A copy of `from`, or zeros if it has no data, with zeros on both sides as far as strips reach. */
static calo_plane padded(calo_tile *tile, calo_plane from, int step)
{
    const int width = CALO_MAX_LANES + from.width + (step + 1) * VF_LANES;
    const calo_plane wide = calo_tile_plane(tile, width, from.height);
    const calo_plane copy =
        calo_plane_crop(wide, (calo_rect){CALO_MAX_LANES, 0, from.width, from.height});
    for (int y = 0; y < from.height; y++) {
        int x = -CALO_MAX_LANES;
        for (; x < 0; x += VF_LANES)
            vf_put(copy, x, y, vf_splat(0));
        for (; from.data && x < from.width; x += VF_LANES)
            vf_put(copy, x, y, vf_keep(vf_first(from.width - x), vf_at(from, x, y)));
        for (; x < from.width + (step + 1) * VF_LANES; x += VF_LANES)
            vf_put(copy, x, y, vf_splat(0));
    }
    return copy;
}

/* Divides the sums by the weights. */
VF_INLINE void average(const slide *planes, int step, calo_plane to)
{
    CALO_EACH_VECTOR (x, y, to) {
        vf weight = {0};
        for (int i = 0; i < SIDE; i += step)
            weight += vf_at(planes->weight, x - i, y);
        const vf mean = vf_at(planes->sum, x, y) / (weight * (float)(SIDE * SIDE));
        vf_put(to, x, y, vf_select(weight > 0, mean, vf_at(planes->noisy, x, y)));
    }
}

VF_INLINE void slide_plane(strip *s, const slide *planes, int step, calo_plane to)
{
    for (int x = 0; x + SIDE <= to.width; x += step * VF_LANES)
        slide_strip(s, planes, x, step);
    average(planes, step, to);
}

void calo_slide_dct(calo_tile *tile, calo_plane from, const calo_sliding_dct *settings,
                    calo_plane to)
{
    const int step = settings->step;
    assert(step == 1 || step == 2 || step == MAX_STEP);
    const size_t mark = calo_tile_mark(tile);
    const calo_plane zeros = {.width = from.width, .height = from.height};
    slide planes = {padded(tile, from, step), .sum = padded(tile, zeros, step),
                    .weight = padded(tile, zeros, step)};
    if (settings->pilot.data)
        planes.pilot = padded(tile, settings->pilot, step);
    if (settings->scale.data)
        planes.scale = padded(tile, settings->scale, step);

    /* Each step has its own code, for the sake of the shuffles. */
    strip *s = new_strip(tile, settings);
    if (step == 1)
        slide_plane(s, &planes, 1, to);
    else if (step == 2)
        slide_plane(s, &planes, 2, to);
    else
        slide_plane(s, &planes, MAX_STEP, to);
    calo_tile_rewind(tile, mark);
}

calo_sliding_dct calo_sliding_dct_white(float sigma, int step)
{
    calo_sliding_dct settings = {.step = step};
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            settings.sigma[row][column] = sigma;
    return settings;
}
