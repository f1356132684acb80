/* Camera shake draws a trail: nowhere negative, thin, and mostly in one piece. */
#include "math/kernel.h"
#include "math/spectrum.h"
#include "ops/restore/deblur/blind/parts.h"

/* All tuned on photographs that were blurred by random trails. */
static const float usual_peak = 0.1f, following = 0.6f; /* see yardstick */
static const float in_use_share = 0.12f; /* of the peak, at which a tap's price has halved */
static const float least_room = 4, room_share = 0.18f; /* to grow: in taps, and as a share */

enum {
    FIT_STEPS = 50
};

calo_status calo_trail_point(calo_context *ctx, calo_plane *kernel)
{
    CALO_TRY(calo_plane_new(ctx, 1, 1, kernel));
    calo_plane_fill(*kernel, 1);
    return CALO_OK;
}

/* A kernel with nothing in it becomes a point. */
static void normalise(calo_plane kernel)
{
    double sum = 0;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            sum += calo_row(kernel, y)[x];
    if (!(sum > 1e-6 && sum < 1e6)) {
        calo_plane_fill(kernel, 0);
        calo_row(kernel, kernel.height / 2)[kernel.width / 2] = 1;
        return;
    }
    CALO_EACH_VECTOR (x, y, kernel)
        vf_put(kernel, x, y, vf_at(kernel, x, y) / (float)sum);
}

/* What faintness is measured against. It follows the peak only part of the way: else a point could
 * never spread, and nothing would stop a haze from spreading further. */
static float yardstick(calo_plane kernel)
{
    return usual_peak * powf(calo_kernel_peak(kernel) / usual_peak, following);
}

/* The equations' matrix, which acts as a convolution. */
typedef struct matrix {
    const calo_fft_plan *plan;
    calo_plane grid;
    calo_spectrum factors, work;
} matrix;

calo_status calo_trail_plan(calo_context *ctx, const calo_kernel_equations *equations,
                            calo_fft_plan **plan)
{
    return calo_fft_plan_new(ctx, calo_fft_quick_size(equations->self.width),
                             calo_fft_quick_size(equations->self.height), plan);
}

/* With `smooth` times the Laplacian added. */
static matrix matrix_of(calo_tile *tile, const calo_fft_plan *plan, calo_plane self, float smooth)
{
    const int width = calo_fft_quick_size(self.width), height = calo_fft_quick_size(self.height);
    const matrix m = {plan, calo_tile_plane(tile, width, height),
                      calo_tile_spectrum(tile, width, height),
                      calo_tile_spectrum(tile, width, height)};
    calo_wrap_centred(self, m.grid);
    float *first = calo_row(m.grid, 0);
    first[0] += 4 * smooth;
    first[1] -= smooth;
    first[width - 1] -= smooth;
    calo_row(m.grid, 1)[0] -= smooth;
    calo_row(m.grid, height - 1)[0] -= smooth;
    calo_fft_forward(plan, m.grid, m.factors);
    return m;
}

static void multiply(const matrix *m, calo_plane from, calo_plane to)
{
    calo_wrap_centred(from, m->grid);
    calo_fft_forward(m->plan, m->grid, m->work);
    calo_spectrum_multiply(m->work, m->factors, CALO_CONVOLVE);
    calo_fft_backward(m->plan, m->work, m->grid);
    calo_unwrap_centred(m->grid, to);
}

/* Solves m kernel = goal as well as taps of zero or more can, by projected gradients with
 * Nesterov's momentum. */
static void solve(calo_tile *tile, const matrix *m, calo_plane goal, calo_plane kernel)
{
    const calo_plane ahead = calo_tile_plane(tile, kernel.width, kernel.height);
    const calo_plane made = calo_tile_plane(tile, kernel.width, kernel.height);
    const float stride = 1 / calo_kernel_peak(calo_spectrum_parts(m->factors));
    calo_plane_copy(kernel, ahead);
    for (int step = 0; step < FIT_STEPS; step++) {
        multiply(m, ahead, made);
        const float momentum = (float)step / (float)(step + 3);
        CALO_EACH_VECTOR (x, y, kernel) {
            const vf downhill = vf_at(goal, x, y) - vf_at(made, x, y);
            const vf next = vf_at_least(vf_at(ahead, x, y) + stride * downhill, 0);
            vf_put(ahead, x, y, next + momentum * (next - vf_at(kernel, x, y)));
            vf_put(kernel, x, y, next);
        }
    }
}

typedef struct tap {
    int x, y;
} tap;

/* Moves the taps that are joined to `first` from `left` into a list, and gives their number. */
static int take_island(calo_plane left, tap first, tap *island)
{
    int count = 0;
    island[count++] = first;
    calo_row(left, first.y)[first.x] = 0;
    for (int i = 0; i < count; i++) {
        const calo_rect near = calo_rect_clip((calo_rect){island[i].x - 1, island[i].y - 1, 3, 3},
                                              left.width, left.height);
        for (int y = near.y; y < near.y + near.height; y++)
            for (int x = near.x; x < near.x + near.width; x++)
                if (calo_row(left, y)[x] > 0) {
                    calo_row(left, y)[x] = 0;
                    island[count++] = (tap){x, y};
                }
    }
    return count;
}

static void drop_specks(calo_tile *tile, calo_plane kernel, float speck)
{
    const calo_plane left = calo_tile_plane(tile, kernel.width, kernel.height);
    tap *island = calo_tile_alloc(tile, (size_t)kernel.width * kernel.height, sizeof *island);
    calo_plane_copy(kernel, left);
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++) {
            if (calo_row(left, y)[x] == 0)
                continue;
            const int count = take_island(left, (tap){x, y}, island);
            float weight = 0;
            for (int i = 0; i < count; i++)
                weight += calo_row(kernel, island[i].y)[island[i].x];
            for (int i = 0; weight < speck && i < count; i++)
                calo_row(kernel, island[i].y)[island[i].x] = 0;
        }
}

void calo_trail_fit(calo_tile *tile, const calo_fft_plan *plan,
                    const calo_kernel_equations *equations, const calo_pruning *pruning,
                    calo_plane kernel)
{
    const calo_plane self = equations->self;
    const float energy = calo_row(self, self.height / 2)[self.width / 2];
    if (!(energy > 0))
        return;
    const matrix m = matrix_of(tile, plan, self, pruning->smooth * energy);

    /* A logarithmic penalty on each tap, made linear about its present weight. */
    const float price = pruning->price * yardstick(kernel) * energy;
    const float in_use = in_use_share * calo_kernel_peak(kernel);
    const calo_plane goal = calo_tile_plane(tile, kernel.width, kernel.height);
    CALO_EACH_VECTOR (x, y, kernel)
        vf_put(goal, x, y,
               vf_at(equations->cross, x, y) - price * in_use / (in_use + vf_at(kernel, x, y)));
    solve(tile, &m, goal, kernel);
    normalise(kernel);

    const float faint = pruning->faint * yardstick(kernel);
    CALO_EACH_VECTOR (x, y, kernel)
        vf_put(kernel, x, y, vf_keep(vf_at(kernel, x, y) > faint, vf_at(kernel, x, y)));
    drop_specks(tile, kernel, pruning->speck);
    normalise(kernel);
}

static calo_rect bounds_of(calo_plane kernel)
{
    int left = kernel.width, right = 0, top = kernel.height, bottom = 0;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            if (calo_row(kernel, y)[x] > 0) {
                left = calo_mini(left, x), right = calo_maxi(right, x);
                top = calo_mini(top, y), bottom = calo_maxi(bottom, y);
            }
    return (calo_rect){left, top, right - left + 1, bottom - top + 1};
}

/* Catmull and Rom's cubic. */
static float cubic(float t)
{
    t = fabsf(t);
    return t < 1 ? 1 + t * t * (1.5f * t - 2.5f) : t < 2 ? 2 - t * (4 - t * (2.5f - 0.5f * t)) : 0;
}

static float value_at(calo_plane kernel, float x, float y)
{
    const calo_rect near = calo_rect_clip((calo_rect){(int)floorf(x) - 1, (int)floorf(y) - 1, 4, 4},
                                          kernel.width, kernel.height);
    float sum = 0;
    for (int j = near.y; j < near.y + near.height; j++)
        for (int i = near.x; i < near.x + near.width; i++)
            sum += calo_row(kernel, j)[i] * cubic(x - (float)i) * cubic(y - (float)j);
    return calo_maxf(sum, 0);
}

calo_status calo_trail_enlarge(calo_context *ctx, calo_plane *kernel, float zoom, int longest)
{
    CALO_SCOPED const calo_plane old = *kernel;
    *kernel = (calo_plane){0};
    const calo_rect bounds = bounds_of(old);
    const float room =
        least_room + room_share * zoom * (float)calo_maxi(bounds.width, bounds.height);
    const int across = calo_mini((int)(zoom * (float)bounds.width + room), longest - 1) / 2;
    const int down = calo_mini((int)(zoom * (float)bounds.height + room), longest - 1) / 2;
    const int middle_x = bounds.x + bounds.width / 2, middle_y = bounds.y + bounds.height / 2;
    CALO_TRY(calo_plane_new(ctx, 2 * across + 1, 2 * down + 1, kernel));
    for (int y = -down; y <= down; y++)
        for (int x = -across; x <= across; x++)
            calo_row(*kernel, y + down)[x + across] =
                value_at(old, (float)middle_x + (float)x / zoom, (float)middle_y + (float)y / zoom);
    normalise(*kernel);
    return CALO_OK;
}

typedef struct moments {
    float x, y; /* the centroid */
    calo_spread spread;
} moments;

static moments moments_of(calo_plane kernel)
{
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int j = 0; j < kernel.height; j++)
        for (int i = 0; i < kernel.width; i++) {
            const double weight = calo_row(kernel, j)[i];
            x += weight * i, y += weight * j;
            xx += weight * i * i, xy += weight * i * j, yy += weight * j * j;
        }
    return (moments){
        (float)x, (float)y, {(float)(xx - x * x), (float)(xy - x * y), (float)(yy - y * y)}};
}

calo_spread calo_trail_spread(calo_plane kernel)
{
    return moments_of(kernel).spread;
}

float calo_trail_fill(calo_plane kernel)
{
    float squares = 0;
    for (int y = 0; y < kernel.height; y++)
        for (int x = 0; x < kernel.width; x++)
            squares += calo_row(kernel, y)[x] * calo_row(kernel, y)[x];
    return 1 / (squares * 4 * (float)M_PI * calo_spread_major(calo_trail_spread(kernel)));
}

typedef struct bell {
    float x, y, variance;
} bell;

/* The weight that a kernel shares with a round Gaussian, which is then moved to the centroid of
 * what lies under it. */
static float shift_bell(calo_plane kernel, bell *at)
{
    double shared = 0, under = 0, x = 0, y = 0;
    for (int j = 0; j < kernel.height; j++)
        for (int i = 0; i < kernel.width; i++) {
            const float weight = calo_row(kernel, j)[i];
            if (weight == 0)
                continue;
            const float dx = (float)i - at->x, dy = (float)j - at->y;
            const float height = expf(-(dx * dx + dy * dy) / (2 * at->variance));
            shared += calo_minf(weight, height / (2 * (float)M_PI * at->variance));
            under += weight * height;
            x += weight * height * dx, y += weight * height * dy;
        }
    if (under > 0)
        at->x += (float)(x / under), at->y += (float)(y / under);
    return (float)shared;
}

/* The Gaussian starts as wide as the kernel, and climbs to its densest part as it narrows. */
float calo_trail_roundness(calo_plane kernel)
{
    const float narrowest = 0.4f, narrowing = 0.85f; /* of its variance */
    const moments m = moments_of(kernel);
    bell at = {m.x, m.y, calo_spread_major(m.spread) + narrowest};
    float most = 0;
    while (at.variance >= narrowest) {
        most = calo_maxf(most, shift_bell(kernel, &at));
        at.variance *= narrowing;
    }
    return most;
}

calo_status calo_trail_centre(calo_context *ctx, calo_plane kernel, calo_plane *centred)
{
    const moments m = moments_of(kernel);
    CALO_SCOPED calo_plane roomy = {0};
    CALO_TRY(calo_plane_new(ctx, 2 * kernel.width + 1, 2 * kernel.height + 1, &roomy));
    calo_plane_fill(roomy, 0);
    const calo_rect place = {kernel.width - (int)lroundf(m.x), kernel.height - (int)lroundf(m.y),
                             kernel.width, kernel.height};
    calo_plane_copy(kernel, calo_plane_crop(roomy, place));
    const calo_rect allowed = calo_rect_clip(
        calo_rect_grow((calo_rect){kernel.width, kernel.height, 1, 1}, CALO_KERNEL_MAX_SIDE / 2),
        roomy.width, roomy.height);
    return calo_kernel_tidy(ctx, calo_plane_crop(roomy, allowed), centred);
}
