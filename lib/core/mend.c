#include "core/mend.h"

#include <math.h>
#include <string.h>

#include "core/block.h"

/* What is loaded as an infinity counts as one. */
static bool is_sound(float sample)
{
    return fabsf(sample) < CALO_HUGE;
}

static float *samples_at(const calo_image *image, int x, int y)
{
    return (float *)calo_image_row(image, y) + (size_t)x * image->channels;
}

static void count_tile(calo_tile *tile, const void *data)
{
    const calo_image *image = data;
    const int length = tile->area.width * image->channels;
    int count = 0;
    for (int y = 0; y < tile->area.height; y++) {
        const float *row = samples_at(image, tile->area.x, tile->area.y + y);
        for (int i = 0; i < length; i++)
            count += !is_sound(row[i]);
    }
    tile->sums[0] = count;
}

typedef struct spread {
    float least, greatest;
    double sum, count;
} spread;

/* Of the sound samples of one channel in an area. */
static spread spread_in(const calo_image *image, calo_rect area, int channel)
{
    spread found = {CALO_HUGE, -CALO_HUGE};
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++) {
            const float sample = samples_at(image, x, y)[channel];
            if (is_sound(sample))
                found = (spread){calo_minf(found.least, sample), calo_maxf(found.greatest, sample),
                                 found.sum + sample, found.count + 1};
        }
    return found;
}

typedef struct mending {
    const calo_image *from, *to;
    spread whole[4];
} mending;

static float stand_in(const mending *job, int x, int y, int channel)
{
    const calo_image *image = job->from;
    const calo_rect around =
        calo_rect_clip((calo_rect){x - 1, y - 1, 3, 3}, image->width, image->height);
    const spread near = spread_in(image, around, channel);
    const float sample = samples_at(image, x, y)[channel];
    const bool alone = near.count == around.width * around.height - 1;
    if (near.count > 0 && (alone || isnan(sample)))
        return (float)(near.sum / near.count);
    if (isnan(sample))
        return sample;
    const spread known = near.count > 0 ? near : job->whole[channel];
    if (known.count == 0)
        return sample > 0 ? 1 : 0;
    return sample > 0 ? known.greatest : known.least;
}

static void mend_tile(calo_tile *tile, const void *data)
{
    const mending *job = data;
    const calo_rect area = tile->area;
    const int channels = job->from->channels;
    for (int y = area.y; y < area.y + area.height; y++) {
        float *row = samples_at(job->to, area.x, y);
        memcpy(row, samples_at(job->from, area.x, y), area.width * calo_pixel_size(job->to));
        for (int i = 0; i < area.width * channels; i++)
            if (!is_sound(row[i]))
                row[i] = stand_in(job, area.x + i / channels, y, i % channels);
    }
}

calo_status calo_image_mend(calo_context *ctx, const calo_image *image, calo_image **mended)
{
    const int width = image->width, height = image->height;
    double unsound = 0;
    if (image->type == CALO_F32)
        CALO_TRY(calo_tiles(
            ctx, &(calo_job){width, height, count_tile, image, .sums = &unsound, .sum_count = 1}));
    if (unsound == 0)
        return calo_image_share(ctx, image, mended);

    CALO_SCOPED calo_image *copy = NULL;
    CALO_TRY(calo_image_like(ctx, image, (calo_layout){.type = CALO_F32}, &copy));
    mending job = {image, copy};
    for (int c = 0; c < image->channels; c++)
        job.whole[c] = spread_in(image, (calo_rect){0, 0, width, height}, c);
    CALO_TRY(calo_tiles(ctx, &(calo_job){width, height, mend_tile, &job}));
    *mended = CALO_TAKE(copy);
    return CALO_OK;
}
