#include "ops/restore/denoise/burst.h"

#include "core/simd.h"
#include "ops/restore/encoded.h"

enum {
    /* With the halo, rows are whole vectors and a tile's planes fit the L2 cache. */
    TILE_WIDTH = 176,
    TILE_HEIGHT = 64,
};

typedef struct average_job {
    const calo_burst *burst;
    calo_image calm;
    calo_image *to;
} average_job;

typedef struct totals {
    calo_block values; /* times their weights */
    calo_plane weights, squared_weights;
} totals;

static void add_frame(calo_tile *tile, const calo_standard *standard, const calo_burst_frame *frame,
                      const totals *sums)
{
    const calo_positions positions = calo_burst_positions(tile, frame, standard->first.area);
    const calo_block aligned = calo_burst_sample(tile, frame, &positions, CALO_LANCZOS);
    const calo_plane trust = calo_trust(tile, standard, frame, &positions, &aligned);
    const totals t = *sums;
    CALO_EACH_VECTOR (x, y, trust) {
        const vf weight = vf_at(trust, x, y);
        vf_put(t.weights, x, y, vf_at(t.weights, x, y) + weight);
        vf_put(t.squared_weights, x, y, vf_at(t.squared_weights, x, y) + weight * weight);
        for (int c = 0; c < aligned.colours; c++) {
            const vf value = vf_at(aligned.colour[c], x + CALO_TRUST_HALO, y + CALO_TRUST_HALO);
            vf_put(t.values.colour[c], x, y, vf_at(t.values.colour[c], x, y) + weight * value);
        }
    }
}

/* A weighted mean keeps sum(w^2) / sum(w)^2 of the noise's variance. The calm picture, which is
 * taken to have none, gets the weight that brings this down to 1 / count. */
static void divide(const totals *sums, const calo_block *calm, int count)
{
    CALO_EACH_VECTOR (x, y, calm->area) {
        const vf total = vf_sqrt(vf_at(sums->squared_weights, x, y) * (float)count);
        const vf lacking = total - vf_at(sums->weights, x, y);
        for (int c = 0; c < calm->colours; c++) {
            const calo_plane values = sums->values.colour[c];
            vf_put(values, x, y,
                   (vf_at(values, x, y) + lacking * vf_at(calm->colour[c], x, y)) / total);
        }
    }
}

static void average_tile(calo_tile *tile, const void *data)
{
    const average_job *job = data;
    const calo_burst *burst = job->burst;
    const calo_rect area = tile->area;
    totals sums = {calo_burst_load(tile, &burst->frames->image, area),
                   calo_tile_plane(tile, area.width, area.height),
                   calo_tile_plane(tile, area.width, area.height)};
    calo_plane_fill(sums.weights, 1);
    calo_plane_fill(sums.squared_weights, 1);
    const calo_standard standard = calo_standard_of(tile, burst, area);
    const size_t mark = calo_tile_mark(tile);
    for (int i = 1; i < burst->count; i++) {
        add_frame(tile, &standard, &burst->frames[i], &sums);
        calo_tile_rewind(tile, mark);
    }
    const calo_block calm = calo_burst_load(tile, &job->calm, area);
    divide(&sums, &calm, burst->count);
    calo_burst_store(tile, &sums.values, job->to);
}

calo_status calo_average_burst(calo_context *ctx, const calo_burst *burst, const calo_image *calm,
                               calo_image *to)
{
    const average_job job = {burst, calo_encoded(calm), to};
    return calo_tiles(ctx, &(calo_job){to->width, to->height, average_tile, &job, TILE_WIDTH,
                                       TILE_HEIGHT, .progress = true});
}

void calo_limit_burst_noise(const calo_burst *burst, const calo_noise *first, float strength,
                            calo_noise *mean)
{
    const int level = 1; /* the band in which the burst measures */
    const float allowance = 1.3f, least_share = 0.5f;
    const int colours = calo_colours(&burst->frames->image);
    const float middle = burst->white / 2 * calo_brightness_per_luma(colours);
    for (int c = 0; c < colours; c++) {
        float differing = 0;
        for (int i = 0; i <= CALO_BURST_STEPS; i++)
            differing = calo_maxf(differing, strength * burst->noise[c][i]);
        const float most = allowance * differing / sqrtf((float)burst->count);
        const float measured = calo_noise_at(mean, level, c, middle);
        /* Frames that differ far less than they seem to may share their noise, as in a video. */
        if (measured <= most || differing < least_share * calo_noise_at(first, level, c, middle))
            continue;
        for (int k = 0; k < CALO_NOISE_LEVELS; k++)
            for (int i = 0; i <= CALO_NOISE_STEPS; i++)
                mean->sigma[k][c][i] *= most / measured;
    }
}
