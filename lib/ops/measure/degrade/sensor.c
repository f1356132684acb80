#include "ops/measure/degrade/sensor.h"

#include "core/random.h"
#include "core/samples.h"
#include "math/convolve.h"
#include "math/filter.h"
#include "ops/camera/demosaic/mosaic.h"

/* Noise. A sample's depends on the seed and on its place alone. */

enum {
    SHOT_STREAM,
    READ_STREAM,
    FEW_PHOTONS = 12, /* below this mean the series is too coarse, and the sum is short */
};

/* Two uniform numbers for each sample of a row: the first above 0, the second below 1. */
typedef struct draws {
    float *first, *second;
} draws;

static void draw(draws to, uint64_t seed, uint64_t counter, int count)
{
    for (int i = 0; i < calo_pieces(count, VF_LANES) * VF_LANES; i++) {
        const uint64_t bits = calo_random_bits(seed, counter + i);
        to.first[i] = (float)((int32_t)(bits >> 40) + 1) * 0x1p-24f;
        to.second[i] = (float)(int32_t)(bits & 0xffffff) * 0x1p-24f;
    }
}

/* calo_random_normal, a vector at a time. */
VF_INLINE vf normal_at(draws from, int x)
{
    const vf half_turns = 2 * vf_abs(vf_load(from.second + x) - 0.5f) - 0.5f;
    const vf square = vf_log2(vf_load(from.first + x)) * (float)(-2 * M_LN2);
    return vf_sqrt(vf_at_least(square, 0)) * ((float)M_PI * half_turns * sinc(half_turns));
}

VF_INLINE vf nearest_whole(vf v)
{
    return vf_select(vf_abs(v) < 0x1p22f, vf_from_int(vf_round(v)), v);
}

/* Poisson's distribution, inverted by adding up its terms. Rounding may leave their sum short of
 * `uniform`, so it stops where they no longer count. */
VF_INLINE vf count_few(vf mean, vf uniform, vi wanted)
{
    vf count = {0}, term = vf_exp2(mean * (float)-M_LOG2E), rest = uniform - term;
    for (int k = 1; vf_any(wanted &= (rest > 0) & (term > 0x1p-25f)); k++) {
        count += vf_keep(wanted, vf_splat(1));
        term *= mean * (1.f / (float)k);
        rest -= term;
    }
    return count;
}

/* The same from a normal deviate, by the series in Giles, "Approximation of the inverse Poisson
 * cumulative distribution function" (2016). */
VF_INLINE vf count_many(vf mean, vf w)
{
    const vf root = vf_sqrt(vf_at_least(mean, FEW_PHOTONS));
    const vf count = mean + root * w + (w * w - 1) * (1.f / 6) - w * (w * w + 2) / (72 * root);
    return vf_at_least(nearest_whole(count), 0);
}

/* What is below zero has no photons, and stays as it is. */
static void add_shot_noise(float *row, int width, float photons, draws random)
{
    for (int x = 0; x < width; x += VF_LANES) {
        const vf value = vf_load(row + x), mean = vf_at_least(value, 0) * photons;
        const vi few = (mean < (float)FEW_PHOTONS) & vf_first(width - x);
        vf count = count_many(mean, normal_at(random, x));
        if (vf_any(few))
            count = vf_select(few, count_few(mean, vf_load(random.second + x), few), count);
        vf_store(row + x, count / photons + vf_min(value, vf_splat(0)));
    }
}

static void add_noise(calo_tile *tile, const calo_simulated_sensor *sensor, const calo_image *frame,
                      int channel, calo_plane plane)
{
    const calo_plane scratch = calo_tile_plane(tile, plane.width, 2);
    const draws random = {calo_row(scratch, 0), calo_row(scratch, 1)};
    for (int y = 0; y < plane.height; y++) {
        const uint64_t line = (uint64_t)channel * frame->height + tile->area.y + y;
        const uint64_t counter = line * frame->width + tile->area.x;
        float *row = calo_row(plane, y);
        if (sensor->photons > 0) {
            draw(random, calo_random_bits(sensor->seed, SHOT_STREAM), counter, plane.width);
            add_shot_noise(row, plane.width, sensor->photons, random);
        }
        if (sensor->sigma > 0) {
            draw(random, calo_random_bits(sensor->seed, READ_STREAM), counter, plane.width);
            for (int x = 0; x < plane.width; x += VF_LANES)
                vf_store(row + x, vf_load(row + x) + sensor->sigma * normal_at(random, x));
        }
    }
}

/* The other steps. */

static void respond_as_film(calo_plane plane)
{
    CALO_EACH_VECTOR (x, y, plane) {
        const vf exposure = vf_at(plane, x, y),
                 power = vf_pow(vf_abs(exposure), calo_film_contrast);
        const vf value = (1 + calo_film_shoulder) * power / (power + calo_film_shoulder);
        vf_put(plane, x, y, vf_with_sign(value, exposure));
    }
}

static void convert(const calo_simulated_sensor *sensor, calo_plane plane)
{
    const float lowest = sensor->lowest, highest = sensor->highest, levels = sensor->levels;
    CALO_EACH_VECTOR (x, y, plane)
        vf_put(plane, x, y, vf_clamp(vf_at(plane, x, y), lowest, highest));
    if (sensor->film)
        respond_as_film(plane);
    else
        calo_plane_encode(plane, &sensor->curve);
    if (levels > 0)
        CALO_EACH_VECTOR (x, y, plane)
            vf_put(plane, x, y, nearest_whole(vf_at(plane, x, y) * levels) / levels);
}

typedef struct recording {
    calo_view light;
    const calo_convolved *blurred; /* if not NULL, it stands for the light */
    const calo_image *frame;
    const calo_simulated_sensor *sensor;
} recording;

static void record_tile(calo_tile *tile, const void *data)
{
    const recording *job = data;
    const float gain = job->sensor->gain;
    calo_block block = job->blurred ? calo_convolved_load(tile, job->blurred)
                                    : calo_block_load(tile, job->light, tile->area);
    if (block.colours > calo_colours(job->frame))
        calo_keep_sites(job->sensor->mosaic, &block);
    for (int c = 0; c < block.colours; c++) {
        const calo_plane plane = block.colour[c];
        if (gain != 1)
            CALO_EACH_VECTOR (x, y, plane)
                vf_put(plane, x, y, vf_clamp(vf_at(plane, x, y) * gain, -CALO_HUGE, CALO_HUGE));
        add_noise(tile, job->sensor, job->frame, c, plane);
        convert(job->sensor, plane);
    }
    calo_block_store(tile, (calo_view){job->frame}, &block);
}

calo_status calo_record(calo_context *ctx, const calo_image *light,
                        const calo_simulated_sensor *sensor, const calo_image *frame)
{
    recording data = {{light, CALO_LINEAR}, NULL, frame, sensor};
    const calo_job job = {frame->width, frame->height, record_tile, &data, .progress = true};
    if (!sensor->blur.data)
        return calo_tiles(ctx, &job);
    CALO_SCOPED calo_convolved *blurred = NULL;
    CALO_TRY(calo_convolved_new(ctx, data.light, sensor->blur, &blurred));
    data.blurred = blurred;
    return calo_convolved_tiles(ctx, blurred, job);
}

/* Looking at the scene. */

enum {
    STOPS,
    LIT_PIXELS,
    SUM_COUNT,
};

static void meter_tile(calo_tile *tile, const void *data)
{
    const calo_image *radiance = data;
    const calo_block block = calo_block_load(tile, (calo_view){radiance, CALO_LINEAR}, tile->area);
    const calo_plane luminance = block.colour[0];
    calo_block_luminance(&block, calo_space_luminance(&radiance->space), luminance);
    vf stops = {0}, lit_pixels = {0};
    CALO_EACH_VECTOR (x, y, luminance) {
        const vf light = vf_at(luminance, x, y);
        const vi lit = (light > 0) & vf_first(luminance.width - x);
        stops += vf_keep(lit, vf_log2(light));
        lit_pixels += vf_keep(lit, vf_splat(1));
    }
    tile->sums[STOPS] = vf_sum(stops);
    tile->sums[LIT_PIXELS] = vf_sum(lit_pixels);
}

calo_status calo_gain_to_mid_grey(calo_context *ctx, const calo_image *radiance, double *gain)
{
    const double mid_grey = 0.18;
    double sums[SUM_COUNT];
    CALO_TRY(calo_tiles(ctx, &(calo_job){radiance->width, radiance->height, meter_tile, radiance,
                                         .sums = sums, .sum_count = SUM_COUNT}));
    *gain = sums[LIT_PIXELS] > 0 ? mid_grey / exp2(sums[STOPS] / sums[LIT_PIXELS]) : 1;
    return CALO_OK;
}

uint64_t calo_fingerprint(const calo_image *image)
{
    uint64_t hash = 0;
    for (int i = 0; i < 256; i++) {
        float pixel[4][VF_LANES];
        calo_unpack_row(image, calo_random_below(0, i, image->width),
                        calo_random_below(1, i, image->height), 1,
                        (float *[]){pixel[0], pixel[1], pixel[2], pixel[3]});
        hash = calo_random_bits(hash, (uint64_t)lrintf(255 * calo_clampf(pixel[0][0], 0, 1e6f)));
    }
    return hash;
}
