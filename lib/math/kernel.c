#include "math/kernel.h"

#include <calotype/operation.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/block.h"
#include "core/text.h"
#include "math/kernel/shake.h"

calo_status calo_kernel_tidy(calo_context *ctx, calo_plane weights, calo_plane *kernel)
{
    const int middle_x = weights.width / 2, middle_y = weights.height / 2;
    int reach_x = 0, reach_y = 0;
    double sum = 0, size = 0;
    for (int y = 0; y < weights.height; y++)
        for (int x = 0; x < weights.width; x++) {
            const double weight = calo_row(weights, y)[x];
            sum += weight;
            size += fabs(weight);
            reach_x = weight != 0 ? calo_maxi(reach_x, abs(x - middle_x)) : reach_x;
            reach_y = weight != 0 ? calo_maxi(reach_y, abs(y - middle_y)) : reach_y;
        }
    const double least_share = 1e-3; /* an edge detector's sum is rounding error */
    if (!(sum > least_share * size))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the kernel's weights add up to %.3g; a blur's have a positive sum",
                         fabs(sum) > least_share * size || isinf(size) ? sum : 0);
    if (2 * calo_maxi(reach_x, reach_y) >= CALO_KERNEL_MAX_SIDE)
        return calo_fail(ctx, CALO_BAD_INPUT, "the kernel is %dx%d; the limit is %d pixels a side",
                         weights.width, weights.height, CALO_KERNEL_MAX_SIDE);

    CALO_TRY(calo_plane_new(ctx, 2 * reach_x + 1, 2 * reach_y + 1, kernel));
    calo_plane_fill(*kernel, 0);
    const calo_rect kept = calo_rect_clip(
        (calo_rect){middle_x - reach_x, middle_y - reach_y, kernel->width, kernel->height},
        weights.width, weights.height);
    for (int y = 0; y < kept.height; y++)
        for (int x = 0; x < kept.width; x++)
            calo_row(*kernel, y)[x] = (float)(calo_row(weights, kept.y + y)[kept.x + x] / sum);
    return CALO_OK;
}

float calo_kernel_peak(calo_plane kernel)
{
    float peak = 0;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            peak = calo_maxf(peak, calo_row(kernel, y)[x]);
    return peak;
}

/* Pictures. */

typedef struct reading {
    const calo_image *image;
    calo_plane weights;
} reading;

static void read_tile(calo_tile *tile, const void *data)
{
    const reading *job = data;
    const calo_block block =
        CALO_DISPATCH(calo_block_load)(tile, (calo_view){job->image, CALO_STORED}, tile->area);
    const calo_plane weights = calo_plane_crop(job->weights, tile->area);
    for (int y = 0; y < weights.height; y++)
        for (int x = 0; x < weights.width; x++) {
            float sum = 0;
            for (int c = 0; c < block.colours; c++)
                sum += calo_row(block.colour[c], y)[x];
            calo_row(weights, y)[x] = block.alpha.data ? sum * calo_row(block.alpha, y)[x] : sum;
        }
}

/* Ink on paper: the whole rim is at the peak, and something inside it is not. */
static bool is_negative(calo_plane weights)
{
    const float paper = 0.9f * calo_kernel_peak(weights);
    bool inked = false;
    for (int y = 0; y < weights.height; y++)
        for (int x = 0; x < weights.width; x++) {
            const bool rim = x == 0 || y == 0 || x == weights.width - 1 || y == weights.height - 1;
            if (rim && calo_row(weights, y)[x] < paper)
                return false;
            inked |= calo_row(weights, y)[x] < paper;
        }
    return inked;
}

calo_status calo_kernel_from_image(calo_context *ctx, const calo_image *image, calo_plane *kernel)
{
    CALO_SCOPED calo_plane weights = {0};
    CALO_TRY(calo_plane_new(ctx, image->width, image->height, &weights));
    const reading job = {image, weights};
    CALO_TRY(calo_tiles(ctx, &(calo_job){image->width, image->height, read_tile, &job}));
    if (is_negative(weights))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the kernel is dark on a light ground; invert it, so that black is zero");
    return calo_kernel_tidy(ctx, weights, kernel);
}

calo_status calo_kernel_to_image(calo_context *ctx, calo_plane kernel, float scale,
                                 calo_image **image)
{
    CALO_TRY(calo_image_new(ctx, kernel.width, kernel.height, 1, CALO_F32, image));
    (*image)->kind = CALO_DATA;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            ((float *)calo_image_row(*image, y))[x] = scale * calo_row(kernel, y)[x];
    return CALO_OK;
}

/* Formulas. Each gives the weight at x to the right of the middle and y above it. */

static double gaussian_at(const double *numbers, double x, double y)
{
    return exp(-(x * x + y * y) / (2 * numbers[0] * numbers[0]));
}

/* The share of the pixel that the disc covers, summed over thin upright strips. */
static double disc_at(const double *numbers, double x, double y)
{
    const int strips = 64;
    double covered = 0;
    for (int i = 0; i < strips; i++) {
        const double across = x - 0.5 + (i + 0.5) / strips;
        const double top = sqrt(fmax(0, numbers[0] * numbers[0] - across * across));
        covered += fmax(0, fmin(top, y + 0.5) - fmax(-top, y - 0.5));
    }
    return covered / strips;
}

/* A line one pixel wide, so that a level one of length 5 is five equal weights. */
static double motion_at(const double *numbers, double x, double y)
{
    const double angle = numbers[1] * M_PI / 180, rounding = 1e-9;
    const double along = fabs(x * cos(angle) + y * sin(angle)) - fmax(0, numbers[0] - 1) / 2;
    const double weight = 1 - hypot(fmax(0, along), y * cos(angle) - x * sin(angle));
    return weight > rounding ? weight : 0;
}

typedef struct family {
    const char *name, *form;
    double (*weight_at)(const double *numbers, double x, double y); /* NULL: it is a shake */
    int numbers;  /* the most that it takes: a size in pixels, then an angle or a seed */
    double reach; /* for each pixel of that size */
    double largest;
} family;

static const family families[] = {
    {"gaussian", "gaussian:SIGMA", gaussian_at, 1, 4, 60},
    {"disc", "disc:RADIUS", disc_at, 1, 1, 250},
    {"disk", "disk:RADIUS", disc_at, 1, 1, 250},
    {"motion", "motion:LENGTH,ANGLE", motion_at, 2, 0.5, 500},
    {"shake", "shake:SIZE,SEED", NULL, 2, 1, 250},
};

static calo_status find_family(calo_context *ctx, const char *formula, const family **found)
{
    char name[32] = "";
    calo_append(name, sizeof name, "%.*s", (int)strcspn(formula, ":"), formula);
    calo_suggestion suggestion = {name};
    for (*found = families; *found < families + CALO_COUNT(families); ++*found) {
        if (calo_span_is(calo_span_trim(calo_span_of(name)), (*found)->name))
            return CALO_OK;
        calo_suggest(&suggestion, (*found)->name);
    }
    if (suggestion.nearest)
        return calo_fail(ctx, CALO_BAD_USAGE, "there is no kernel '%s'; did you mean '%s'?", name,
                         suggestion.nearest);
    return calo_fail(ctx, CALO_BAD_USAGE,
                     "there is no kernel '%s'; give a file, gaussian:SIGMA, disc:RADIUS, "
                     "motion:LENGTH,ANGLE or shake:SIZE,SEED",
                     name);
}

static calo_status read_numbers(calo_context *ctx, const char *formula, const family *kind,
                                double *numbers)
{
    const double smallest = 0.01;
    calo_span rest = calo_span_of(formula + strcspn(formula, ":")), field;
    int count = 0;
    bool valid = true;
    while (valid && calo_next_field(&rest, ":, \t", &field))
        valid = count < kind->numbers && calo_parse_number(field, &numbers[count++]);
    if (!valid || count == 0)
        return calo_fail(ctx, CALO_BAD_USAGE, "cannot read the kernel '%s'; write %s", formula,
                         kind->form);
    if (numbers[0] < smallest || numbers[0] > kind->largest)
        return calo_fail(ctx, CALO_BAD_USAGE, "%s: %g is out of range; give %g to %g pixels",
                         formula, numbers[0], smallest, kind->largest);
    numbers[1] = fmod(numbers[1], kind->weight_at ? 360 : 0x1p53);
    return CALO_OK;
}

calo_status calo_kernel_from_formula(calo_context *ctx, const char *formula, calo_plane *kernel)
{
    const family *kind;
    double numbers[2] = {0};
    CALO_TRY(find_family(ctx, formula, &kind));
    CALO_TRY(read_numbers(ctx, formula, kind, numbers));
    const int reach = (int)ceil(kind->reach * numbers[0]);
    CALO_SCOPED calo_plane weights = {0};
    CALO_TRY(calo_plane_new(ctx, 2 * reach + 1, 2 * reach + 1, &weights));
    if (!kind->weight_at)
        calo_draw_shake(weights, numbers[0], (uint64_t)(int64_t)numbers[1]);
    for (int y = 0; kind->weight_at && y < weights.height; y++)
        for (int x = 0; x < weights.width; x++)
            calo_row(weights, y)[x] = (float)kind->weight_at(numbers, x - reach, reach - y);
    return calo_kernel_tidy(ctx, weights, kernel);
}
