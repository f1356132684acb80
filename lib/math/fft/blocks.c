/* The transform of a block: Cooley and Tukey, "An algorithm for the machine calculation of complex
 * Fourier series" (1965), with mixed radices, on as many rows or columns at once as a vector has
 * lanes. FFTW's repeatable plans take a line at a time, and are several times slower at this.
 *
 * There is only a forward transform. The way back is that of the conjugate, conjugated. */
#include <assert.h>

#include "math/fft/butterflies.h"
#include "math/transpose.h"

enum {
    MOST_PASSES = 32
};

/* The complex transform along one side. A row's samples are taken in pairs, so it is half as long
 * as the row. */
typedef struct side {
    int length;
    int radices[MOST_PASSES]; /* of the passes in turn, then zero */
    int *places;              /* where in the line each point goes before the first pass */
    calo_bin *roots;          /* of one, at every half step round the circle */
} side;

struct calo_fft_plan {
    side across, down;
};

static void choose_radices(side *line)
{
    static const int preferred[] = {8, 4, 2, 3, 5, 7};
    int rest = line->length, count = 0;
    for (int i = 0; i < CALO_COUNT(preferred); i++)
        for (; rest % preferred[i] == 0; rest /= preferred[i])
            line->radices[count++] = preferred[i];
    assert(rest == 1);
}

/* The index with its digits reversed. Padding stays where it is. */
static int place_of(const side *line, int index)
{
    int place = 0, weight = 1, rest = line->length;
    if (index >= line->length)
        return index;
    for (const int *radix = line->radices; *radix; weight *= *radix++) {
        rest /= *radix;
        place += index / rest % *radix * weight;
    }
    return place;
}

static calo_status plan_side(calo_context *ctx, int length, side *line)
{
    const int padded = length + CALO_MAX_LANES;
    *line = (side){length, .places = calo_alloc(ctx, padded, sizeof *line->places),
                   .roots = calo_alloc(ctx, length, 2 * sizeof *line->roots)};
    if (!line->places || !line->roots)
        return CALO_SYSTEM_FAILURE;
    choose_radices(line);
    for (int i = 0; i < padded; i++)
        line->places[i] = place_of(line, i);
    for (int i = 0; i < 2 * length; i++)
        line->roots[i] = root_of_one(0.5 * i / length);
    return CALO_OK;
}

static void destroy(void *object)
{
    const calo_fft_plan *plan = object;
    calo_release(plan->across.places);
    calo_release(plan->across.roots);
    calo_release(plan->down.places);
    calo_release(plan->down.roots);
}

calo_status calo_fft_plan_new(calo_context *ctx, int width, int height, calo_fft_plan **plan)
{
    assert(width % 2 == 0);
    CALO_SCOPED calo_fft_plan *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(plan_side(ctx, width / 2, &made->across));
    CALO_TRY(plan_side(ctx, height, &made->down));
    *plan = CALO_TAKE(made);
    return CALO_OK;
}

/* Joins each `radix` neighbouring transforms of `span` points into one. */
VF_INLINE void run_pass(const side *line, int radix, int span, point *points)
{
    const int step = 2 * line->length / (radix * span);
    for (point *group = points; group < points + line->length; group += radix * span)
        for (int k = 0; k < span; k++) {
            point p[LARGEST_RADIX] = {group[k]};
#pragma GCC unroll 8
            for (int j = 1; j < radix; j++)
                p[j] = span == 1 ? group[j] : times(group[j * span + k], line->roots[j * k * step]);
            butterfly(p, radix);
#pragma GCC unroll 8
            for (int j = 0; j < radix; j++)
                group[j * span + k] = p[j];
        }
}

/* From points at their `places` to bins in order. Each radix gets a loop of its own. */
static void transform(const side *line, point *points)
{
    int span = 1;
    for (const int *radix = line->radices; *radix; span *= *radix++)
        if (*radix == 8 && span == 1)
            run_pass(line, 8, 1, points);
        else if (*radix == 8)
            run_pass(line, 8, span, points);
        else if (*radix == 7)
            run_pass(line, 7, span, points);
        else if (*radix == 5)
            run_pass(line, 5, span, points);
        else if (*radix == 4)
            run_pass(line, 4, span, points);
        else if (*radix == 3)
            run_pass(line, 3, span, points);
        else
            run_pass(line, 2, span, points);
}

/* Turns bins k and length - k of a row's pairs into those of the row itself, doubled. On their
 * conjugates, it also goes the other way. */
VF_INLINE void untangle(const side *line, int k, point *low, point *high)
{
    point even, odd;
    sum_and_difference(*low, conjugate(*high), &even, &odd);
    odd = over_i(times(odd, line->roots[k]));
    *high = conjugate(minus(even, odd));
    *low = plus(even, odd);
}

/* The rows from `y` down, one to a lane. */
static void gather_rows(calo_plane plane, int y, const int *places, point *points)
{
    for (int x = 0; x < plane.width; x += VF_LANES) {
        vf square[VF_LANES];
        vf_columns_at(plane, x, y, square);
#pragma GCC unroll 8
        for (int i = 0; i < VF_LANES / 2; i++)
            points[places[x / 2 + i]] = (point){square[2 * i], square[2 * i + 1]};
    }
}

/* The way back, for points that are in order. Each part has its own `scale`. */
static void scatter_rows(const point *points, calo_bin scale, calo_plane plane, int y)
{
    for (int x = 0; x < plane.width; x += VF_LANES) {
        vf square[VF_LANES];
#pragma GCC unroll 8
        for (int i = 0; i < VF_LANES / 2; i++) {
            square[2 * i] = points[x / 2 + i].real * scale.real;
            square[2 * i + 1] = points[x / 2 + i].imaginary * scale.imaginary;
        }
        vf_transpose(square);
#pragma GCC unroll 16
        for (int i = 0; i < VF_LANES; i++)
            vf_put(plane, x, calo_mini(y + i, plane.height - 1), square[i]);
    }
}

/* A spectrum's floats, out to a whole vector of bins. */
static calo_plane floats_of(calo_spectrum spectrum)
{
    const int bins = calo_pieces(spectrum.width / 2 + 1, CALO_MAX_LANES) * CALO_MAX_LANES;
    return (calo_plane){NULL, (float *)spectrum.bins, 2 * spectrum.stride, 2 * bins,
                        spectrum.height};
}

static point *workspace_of(calo_spectrum spectrum)
{
    return (point *)calo_spectrum_row(spectrum, spectrum.height);
}

/* A `sign` of -1 takes the conjugates first. */
static void transform_columns(const side *down, calo_spectrum spectrum, float sign)
{
    const calo_plane floats = floats_of(spectrum);
    point *points = workspace_of(spectrum);
    for (int x = 0; x <= spectrum.width; x += 2 * VF_LANES) {
        for (int y = 0; y < floats.height; y++) {
            const vf left = vf_at(floats, x, y), right = vf_at(floats, x + VF_LANES, y);
            /* The processor does not fetch ahead along so many rows. */
            __builtin_prefetch(calo_row(floats, y) + x + 2 * VF_LANES, 1, 2);
            __builtin_prefetch(calo_row(floats, y) + x + 3 * VF_LANES, 1, 2);
            points[down->places[y]] = (point){vf_even(left, right), sign * vf_odd(left, right)};
        }
        transform(down, points);
        for (int y = 0; y < floats.height; y++) {
            const point bins = points[y];
            vf_put(floats, x, y, vf_zip_low(bins.real, bins.imaginary));
            vf_put(floats, x + VF_LANES, y, vf_zip_high(bins.real, bins.imaginary));
        }
    }
}

void calo_fft_forward(const calo_fft_plan *plan, calo_plane plane, calo_spectrum spectrum)
{
    const side *across = &plan->across;
    const int last = across->length;
    point *points = workspace_of(spectrum);
    for (int y = 0; y < plane.height; y += VF_LANES) {
        gather_rows(plane, y, across->places, points);
        transform(across, points);
        memset(points + last, 0, CALO_MAX_LANES * sizeof *points);
        points[last] = points[0];
        for (int k = 0; k <= last / 2; k++)
            untangle(across, k, &points[k], &points[last - k]);
        scatter_rows(points, (calo_bin){0.5f, 0.5f}, floats_of(spectrum), y);
    }
    transform_columns(&plan->down, spectrum, 1);
}

void calo_fft_backward(const calo_fft_plan *plan, calo_spectrum spectrum, calo_plane plane)
{
    const side *across = &plan->across;
    const int last = across->length;
    const float scale = 1 / ((float)plane.width * (float)plane.height);
    point *points = workspace_of(spectrum);
    transform_columns(&plan->down, spectrum, -1);
    for (int y = 0; y < plane.height; y += VF_LANES) {
        gather_rows(floats_of(spectrum), y, across->places, points);
        points[0].imaginary = points[last].imaginary = vf_splat(0); /* as in any real row */
        for (int k = 0; k <= last / 2; k++)
            untangle(across, k, &points[across->places[k]], &points[across->places[last - k]]);
        transform(across, points);
        scatter_rows(points, (calo_bin){scale, -scale}, plane, y);
    }
}
