/* What a depth map's numbers mean. No file says, so a few thousand of its samples decide. */
#include <math.h>

#include "core/operation.h"
#include "math/quantile.h"
#include "ops/depth/map.h"
#include "ops/idle.h"

enum {
    GRID = 256, /* samples along each side, at most */
};

/* This share of the samples at either end may be strays. */
static const float strays = 0.002f;

/* Zero is no depth if all the others are above this share of their median. */
static const float gap = 0.05f;

/* Zeros are sky if they take this share of the map, in runs of this share of its width. */
static const float least_sky = 0.08f, least_sky_run = 0.1f;

/* A map that gives only an order is spread between this nearness and 1, as in a room. */
static const float assumed_farthest = 0.25f;

typedef struct probe {
    float value, next; /* a sample, and the one to its right */
    float below;
    float nearness; /* what its place in the frame suggests; 0 on average */
} probe;

typedef struct survey {
    int count, coloured;
    probe probes[GRID * GRID];
    float values[2 * GRID * GRID]; /* room for finding quantiles */
} survey;

static float sample(const calo_image *file, int x, int y, int channel)
{
    const int index = calo_mini(x, file->width - 1) * file->channels + channel;
    const void *row = calo_image_row(file, calo_mini(y, file->height - 1));
    return file->type == CALO_U8    ? ((const uint8_t *)row)[index] / 255.f
           : file->type == CALO_U16 ? ((const uint16_t *)row)[index] / 65535.f
                                    : ((const float *)row)[index];
}

/* A clear pixel counts as NaN. */
static float depth_at(const calo_image *file, int x, int y)
{
    const float value = sample(file, x, y, 0);
    const bool clear = calo_has_alpha(file) && sample(file, x, y, file->channels - 1) < 0.5f;
    return clear ? NAN : fabsf(value) >= CALO_ENDLESS ? INFINITY : value;
}

/* A renderer's float file may hold depth in red alone. */
static bool is_coloured(const calo_image *file, int x, int y)
{
    return calo_colours(file) == 3 && file->type != CALO_F32 &&
           fabsf(sample(file, x, y, 0) - sample(file, x, y, 1)) +
                   fabsf(sample(file, x, y, 0) - sample(file, x, y, 2)) >
               0.1f;
}

/* Each row's probes are shifted, so that they miss no upright edge. */
static void take_probes(const calo_image *file, survey *s)
{
    const int across = calo_mini(file->width, GRID), down = calo_mini(file->height, GRID);
    for (int j = 0; j < down; j++)
        for (int i = 0; i < across; i++) {
            const double u = (i + 0.5) / across, v = (j + 0.5) / down;
            const int x = (int)((i + fmod(j * 0.618034, 1)) / across * file->width);
            const int y = (int)(v * file->height);
            s->coloured += !isnan(depth_at(file, x, y)) && is_coloured(file, x, y);
            s->probes[s->count++] =
                (probe){depth_at(file, x, y), depth_at(file, x + 1, y), depth_at(file, x, y + 1),
                        (float)(v - 0.5 + 0.25 - fabs(u - 0.5))};
        }
}

static bool is_blank(float value)
{
    return value <= 0 || isnan(value);
}

static bool is_depth(float value, calo_depth_zero zero)
{
    return isfinite(value) && (value > 0 || zero == CALO_ZERO_VALUE);
}

/* Of the probes that hold a depth; NaN if none does. */
static float quantile(survey *s, calo_depth_zero zero, float share)
{
    int count = 0;
    for (int i = 0; i < s->count; i++)
        if (is_depth(s->probes[i].value, zero))
            s->values[count++] = s->probes[i].value;
    return count ? calo_select_quantile(s->values, count, share) : NAN;
}

static calo_depth_zero judge_zero(survey *s, int width)
{
    if (!(quantile(s, CALO_ZERO_UNKNOWN, strays) > gap * quantile(s, CALO_ZERO_UNKNOWN, 0.5f)))
        return CALO_ZERO_VALUE;
    float zeros = 0, run_ends = 0;
    for (const probe *p = s->probes; p < s->probes + s->count; p++) {
        zeros += is_blank(p->value);
        run_ends += is_blank(p->value) != is_blank(p->next);
    }
    const bool solid = 2 * zeros > least_sky_run * (float)width * run_ends;
    return solid && zeros > least_sky * (float)s->count ? CALO_ZERO_SKY : CALO_ZERO_UNKNOWN;
}

/* The ground is nearer than the sky, and a subject nearer than its surroundings. */
static bool judge_bright(survey *s, calo_depth_zero zero)
{
    const float median = quantile(s, zero, 0.5f);
    double products = 0, sides = 0, places = 0, count = 0;
    for (const probe *p = s->probes; p < s->probes + s->count; p++)
        if (is_depth(p->value, zero)) {
            const int side = (p->value > median) - (p->value < median);
            products += side * (double)p->nearness;
            sides += side;
            places += p->nearness;
            count++;
        }
    return products * count >= sides * places;
}

/* Whether a step is the unit of the others, and not just the gentlest of some smooth slopes. */
static bool divides(float step, const float *steps, int count)
{
    int multiples = 0;
    for (int i = 0; i < count; i++)
        multiples += fabsf(remainderf(steps[i], step)) < step / 8;
    return multiples > count / 4 * 3;
}

/* The step between terraces, in the map's own numbers; 0 if it has none. */
static float find_quantum(survey *s, const calo_image *file, calo_depth_zero zero, float range)
{
    int level = 0, steps = 0;
    for (const probe *p = s->probes; p < s->probes + s->count; p++)
        for (int way = 0; way < 2; way++) {
            const float other = way ? p->below : p->next;
            if (!is_depth(p->value, zero) || !is_depth(other, zero))
                continue;
            if (other == p->value)
                level++;
            else
                s->values[steps++] = fabsf(other - p->value);
        }
    if (!steps || (file->type != CALO_U8 && 4 * level < steps))
        return 0;
    const float step = calo_select_quantile(s->values, steps, 0.1f);
    /* Finer steps do not show, and coarser ones are the edges of flat things. */
    if (step < range / 4096 || step > range / 8)
        return 0;
    return file->type == CALO_U8 || divides(step, s->values, steps) ? step : 0;
}

/* Floats are taken for metres and 16 bits for millimetres, where that gives a likely distance. */
static float metres_of(const calo_image *file, float low, float high)
{
    const float unit = file->type == CALO_U16 ? 65.535f : 1;
    const bool normalised = file->type == CALO_U8 || (high <= 1 && high > 0.99f);
    return !normalised && low * unit >= 0.1f && low * unit <= 50 ? low * unit : NAN;
}

static bool has_sky(const survey *s, const calo_depth_reading *r)
{
    int count = 0;
    for (const probe *p = s->probes; p < s->probes + s->count; p++)
        count +=
            isinf(p->value) ? !r->near_is_bright : is_blank(p->value) && r->zero == CALO_ZERO_SKY;
    return (float)count > strays * (float)s->count;
}

/* With no probe of either kind, the zeros are so few that they are not missed. */
static bool zero_was_nan(const survey *s, const calo_image *file)
{
    int lead = 0;
    for (const probe *p = s->probes; p < s->probes + s->count; p++)
        lead += (isnan(p->value) != 0) - (p->value == 0);
    return file->type == CALO_F32 && lead >= 0;
}

static void find_scale(survey *s, const calo_image *file, calo_depth_reading *r)
{
    const float low = quantile(s, r->zero, strays), high = quantile(s, r->zero, 1 - strays);
    r->has_sky = has_sky(s, r);
    if (r->zero == CALO_ZERO_VALUE) {
        const float rise = high > low ? (1 - assumed_farthest) / (high - low) : 0;
        r->gain = r->near_is_bright ? rise : -rise;
        r->offset = 1 - r->gain * (r->near_is_bright ? high : low);
        r->farthest = high > low ? assumed_farthest : 1;
    } else {
        r->inverts = !r->near_is_bright;
        r->gain = r->inverts ? low : 1 / high;
        r->farthest = low / high;
        if (r->inverts)
            r->metres = metres_of(file, low, high);
    }
    r->quantum =
        find_quantum(s, file, r->zero, high - low) * (r->inverts ? 1 / low : fabsf(r->gain));
}

static calo_status survey_file(calo_context *ctx, const calo_image *file,
                               calo_depth_polarity polarity, calo_depth_reading *reading)
{
    CALO_SCOPED survey *s = calo_alloc_zeroed(ctx, 1, sizeof *s);
    if (!s)
        return CALO_SYSTEM_FAILURE;
    take_probes(file, s);
    if (s->coloured > s->count / 4)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the depth map, %s, is in colour; save it as plain grey numbers",
                         calo_image_name(file));
    if (reading->zero == CALO_ZERO_AUTO)
        reading->zero = judge_zero(s, file->width);
    if (isnan(quantile(s, reading->zero, 0.5f)))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the depth map, %s, is all holes; check that it is the right file",
                         calo_image_name(file));
    reading->near_is_bright =
        polarity == CALO_NEAR_AUTO ? judge_bright(s, reading->zero) : polarity == CALO_NEAR_BRIGHT;
    reading->zero_was_nan = zero_was_nan(s, file);
    find_scale(s, file, reading);
    return CALO_OK;
}

calo_status calo_depth_survey(calo_context *ctx, const calo_depth_params *params,
                              const calo_image **file, calo_depth_reading *reading,
                              calo_result *result)
{
    *file = params->map ? params->map : params->disparity;
    *reading = (calo_depth_reading){.zero = params->zero, .metres = NAN};
    if (params->disparity && (params->map || params->polarity == CALO_NEAR_DARK))
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "--disparity is a map in which near is bright; leave out %s",
                         params->map ? "--depth" : "--near dark");
    calo_note_idle(ctx, !*file && params->polarity != CALO_NEAR_AUTO, "near", "without --depth");
    calo_note_idle(ctx, !*file && params->zero != CALO_ZERO_AUTO, "zero", "without --depth");
    if (!*file)
        return CALO_OK;
    const calo_depth_polarity polarity = params->disparity ? CALO_NEAR_BRIGHT : params->polarity;
    CALO_TRY(survey_file(ctx, *file, polarity, reading));
    if (polarity == CALO_NEAR_AUTO)
        calo_estimated(result, "--near %s", reading->near_is_bright ? "bright" : "dark");
    if (params->zero == CALO_ZERO_AUTO)
        calo_estimated(result, "--zero %s", calo_zeros[reading->zero].name);
    return CALO_OK;
}
