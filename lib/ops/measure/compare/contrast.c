/* Lu, Xu and Jia, "Contrast preserving decolorization with perception-based quality metrics"
 * (2014). Over pairs of pixels, CCPR is the share of the contrasts in colour that the grey keeps,
 * CCFR the share of those in grey that the colours had, and the E-score their harmonic mean. A
 * contrast is a distance in Lab of at least a threshold; each score is its mean over the thresholds
 * 1 to 40. */
#include "core/random.h"
#include "core/simd.h"
#include "ops/measure/compare/metrics.h"

enum {
    THRESHOLDS = 40,
    /* The pairs are drawn at random, in rows. So many leave a score within about 0.001. */
    ROW_PAIRS = 1024,
    ROWS = 256,
};

/* Histograms of distances: the whole part, up to the last threshold. */
enum {
    IN_COLOUR,
    IN_GREY,
    IN_BOTH, /* the lesser of the two */
    HISTOGRAMS,
    BINS = THRESHOLDS + 1,
};

typedef struct sampling {
    const calo_image *colour, *grey;
    calo_rect area;
} sampling;

/* One end of each of the tile's pairs, in Lab. */
static calo_block draw(calo_tile *tile, const calo_image *image, calo_rect area, int end)
{
    const size_t size = calo_pixel_size(image);
    uint8_t *pixels = calo_tile_alloc(tile, ROW_PAIRS, size);
    for (int i = 0; i < ROW_PAIRS; i++) {
        const uint64_t pair = (uint64_t)tile->index * ROW_PAIRS + i;
        const int x = area.x + calo_random_below(end, 2 * pair, area.width);
        const int y = area.y + calo_random_below(end, 2 * pair + 1, area.height);
        memcpy(pixels + i * size, (const uint8_t *)calo_image_row(image, y) + x * size, size);
    }
    const calo_image drawn = {ROW_PAIRS, 1, image->channels, image->type, pixels, ROW_PAIRS * size};
    calo_block block = calo_block_load(tile, (calo_view){&drawn}, (calo_rect){0, 0, ROW_PAIRS, 1});
    calo_stored_to_lab(tile, &block, &image->space);
    return block;
}

/* Between the ends of each pair, in the first `planes` of L*, a* and b*. */
static const float *distances(calo_tile *tile, const calo_image *image, calo_rect area, int planes)
{
    const calo_block from = draw(tile, image, area, 0), to = draw(tile, image, area, 1);
    for (int x = 0; x < ROW_PAIRS; x += VF_LANES) {
        vf squares = {0};
        for (int c = 0; c < planes; c++) {
            const vf step = vf_at(to.colour[c], x, 0) - vf_at(from.colour[c], x, 0);
            squares += step * step;
        }
        vf_put(to.colour[0], x, 0, vf_clamp(vf_sqrt(squares), 0, THRESHOLDS));
    }
    return to.colour[0].data;
}

static void count_tile(calo_tile *tile, const void *data)
{
    const sampling *job = data;
    const float *in_colour = distances(tile, job->colour, job->area, 3);
    const float *in_grey = distances(tile, job->grey, job->area, 1);
    for (int i = 0; i < ROW_PAIRS; i++) {
        tile->sums[IN_COLOUR * BINS + (int)in_colour[i]]++;
        tile->sums[IN_GREY * BINS + (int)in_grey[i]]++;
        tile->sums[IN_BOTH * BINS + (int)calo_minf(in_colour[i], in_grey[i])]++;
    }
}

calo_status calo_measure_contrast(calo_context *ctx, const calo_image *colour,
                                  const calo_image *grey, calo_rect area,
                                  calo_contrast_scores *scores)
{
    double counts[HISTOGRAMS * BINS];
    CALO_TRY(
        calo_tiles(ctx, &(calo_job){ROW_PAIRS, ROWS, count_tile, &(sampling){colour, grey, area},
                                    ROW_PAIRS, 1, counts, CALO_COUNT(counts)}));

    /* A threshold that no two colours reach says nothing, and is left out. */
    calo_contrast_scores sum = {0};
    double in_colour = 0, in_grey = 0, in_both = 0, used = 0;
    for (int threshold = THRESHOLDS; threshold >= 1; threshold--) {
        in_colour += counts[IN_COLOUR * BINS + threshold];
        in_grey += counts[IN_GREY * BINS + threshold];
        in_both += counts[IN_BOTH * BINS + threshold];
        if (in_colour == 0)
            continue;
        sum.ccpr += in_both / in_colour;
        sum.ccfr += in_grey > 0 ? in_both / in_grey : 1;
        sum.e_score += 2 * in_both / (in_colour + in_grey);
        used++;
    }
    const double still_plain = in_grey == 0; /* all that can be asked of a plain picture */
    *scores = used > 0
                  ? (calo_contrast_scores){sum.ccpr / used, sum.ccfr / used, sum.e_score / used}
                  : (calo_contrast_scores){1, still_plain, still_plain};
    return CALO_OK;
}
