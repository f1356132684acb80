/* Taking the samples over from LibRaw: one black level for all, and the level at which they really
 * clip, which for many cameras lies below the one that LibRaw or the file states. */
#include "core/tiles.h"
#include "io/raw/parts.h"

enum {
    BINS = 256,       /* over the range from black to white */
    FIRST_BIN = 144,  /* no camera clips this low, so darker samples are not counted */
    PILE_BINS = 3,    /* the clip level varies this much from column to column */
    SLOPE_BINS = 8,   /* below the pile, for comparison */
    BAND_HEIGHT = 64, /* of a tile */
};

typedef struct rows_job {
    const libraw_data_t *raw;
    const calo_image *image;
    const calo_sensor *sensor;
} rows_job;

/* Adds every `step`th of `count` samples to their colour's histogram. */
static void tally(calo_tile *tile, const calo_sensor *sensor, int colour, const uint16_t *samples,
                  int count, int step)
{
    const float per_bin = sensor->range[colour] / BINS, black = sensor->black;
    const int lowest = (int)(black + FIRST_BIN * per_bin);
    double *bins = tile->sums + colour * BINS;
    for (int i = 0; i < count; i += step)
        if (samples[i] > lowest)
            bins[calo_mini((int)(((float)samples[i] - black) / per_bin), BINS - 1)]++;
}

static double sum_of(const double *bins, int first, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += bins[first + i];
    return sum;
}

/* The highest bin in use, passing over a few stuck pixels. */
static int top_bin(const double *bins)
{
    const double strays = 4 + 1e-4 * sum_of(bins, 0, BINS);
    int top = BINS - 1;
    for (double above = bins[top]; above <= strays && top > FIRST_BIN; above += bins[top])
        top--;
    return top;
}

/* Clipped samples pile up against a cliff, where a scene's highlights tail off. Gives the pile's
 * first bin, or BINS if there is none. */
static int find_pile(const double *bins)
{
    const double piling = 4, fewest = 16;
    const int first = top_bin(bins) + 1 - PILE_BINS;
    const double usual = sum_of(bins, first - SLOPE_BINS, SLOPE_BINS) / SLOPE_BINS;
    if (first - SLOPE_BINS < FIRST_BIN ||
        sum_of(bins, first, PILE_BINS) < fewest + piling * PILE_BINS * usual)
        return BINS;
    int pile = first;
    while (bins[pile] <= piling * usual)
        pile++;
    return pile;
}

/* A colour without a pile is taken to clip where the others do, unless it goes higher. */
static void find_clips(double (*bins)[BINS], calo_sensor *sensor)
{
    int piles[4], lowest = BINS - 1;
    for (int c = 0; c < sensor->colours; c++) {
        piles[c] = find_pile(bins[c]);
        lowest = calo_mini(lowest, piles[c]);
    }
    for (int c = 0; c < sensor->colours; c++) {
        const int unseen = top_bin(bins[c]) < lowest + PILE_BINS ? lowest : BINS - 1;
        sensor->clip[c] = (float)(piles[c] < BINS ? piles[c] : unseen) / BINS;
    }
}

static calo_status take_over(calo_context *ctx, void (*run)(calo_tile *, const void *),
                             const libraw_data_t *raw, const calo_image *image, calo_sensor *sensor)
{
    double bins[4][BINS];
    CALO_TRY(calo_tiles(ctx, &(calo_job){image->width, image->height, run,
                                         &(rows_job){raw, image, sensor}, image->width, BAND_HEIGHT,
                                         (double *)bins, 4 * BINS}));
    find_clips(bins, sensor);
    return CALO_OK;
}

/* Bayer mosaics. */

/* The sum of a level for all, one for each colour, and a repeating pattern. */
static int black_at(const libraw_data_t *raw, int x, int y)
{
    const unsigned *levels = raw->color.cblack, rows = levels[4], columns = levels[5];
    const unsigned colour = raw->idata.filters >> (4 * (y % 8) + 2 * (x % 2)) & 3;
    const bool patterned = rows && columns && (uint64_t)rows * columns <= LIBRAW_CBLACK_SIZE - 6;
    const unsigned pattern = patterned ? levels[6 + y % rows * columns + x % columns] : 0;
    return (uint16_t)(raw->color.black + levels[colour] + pattern);
}

/* A distance across and down at which the black levels repeat. */
static int black_period(const libraw_data_t *raw, int axis)
{
    return 2 * calo_clampi((int)raw->color.cblack[5 - axis], 1, LIBRAW_CBLACK_SIZE);
}

/* Some cameras store their known bad pixels as zero. */
static void fill_zeros(uint16_t *row, int width)
{
    for (int x = 0; x < width; x++)
        if (row[x] == 0) {
            int left = row[calo_mirror(x - 2, width)], right = row[calo_mirror(x + 2, width)];
            row[x] = (uint16_t)(left && right ? (left + right) / 2 : left + right);
        }
}

static void level_mosaic_rows(calo_tile *tile, const void *data)
{
    const rows_job *job = data;
    const int width = job->image->width, period = black_period(job->raw, 0);
    for (int y = tile->area.y; y < tile->area.y + tile->area.height; y++) {
        uint16_t *row = calo_image_row(job->image, y);
        if (job->raw->rawdata.ioparams.zero_is_bad)
            fill_zeros(row, width);
        for (int first = 0; first < period; first++) {
            const int excess = black_at(job->raw, first, y) - (int)job->sensor->black;
            for (int x = first; x < width && excess > 0; x += period)
                row[x] = (uint16_t)calo_maxi(row[x] - excess, 0);
        }
        for (int x = 0; x < 2; x++)
            tally(tile, job->sensor, calo_raw_colour_at(job->sensor->pattern, x, y), row + x,
                  width - x, 2);
    }
}

calo_status calo_raw_level_mosaic(calo_context *ctx, const libraw_data_t *raw, calo_image *image,
                                  calo_sensor *sensor)
{
    int lowest = UINT16_MAX, highest = 0;
    for (int y = 0; y < calo_mini(black_period(raw, 1), image->height); y++)
        for (int x = 0; x < calo_mini(black_period(raw, 0), image->width); x++) {
            lowest = calo_mini(lowest, black_at(raw, x, y));
            highest = calo_maxi(highest, black_at(raw, x, y));
        }
    if (raw->color.maximum <= (unsigned)highest)
        return calo_fail(ctx, CALO_BAD_INPUT, "the raw file's levels are damaged");
    sensor->black = (float)lowest;
    for (int c = 0; c < sensor->colours; c++)
        sensor->range[c] = (float)(raw->color.maximum - highest);
    return take_over(ctx, level_mosaic_rows, raw, image, sensor);
}

/* Interpolated pictures, from which LibRaw has taken the black level. */

static void copy_pixel_rows(calo_tile *tile, const void *data)
{
    const rows_job *job = data;
    const int width = job->image->width, colours = job->sensor->colours;
    for (int y = tile->area.y; y < tile->area.y + tile->area.height; y++) {
        uint16_t *row = calo_image_row(job->image, y),
                 (*from)[4] = job->raw->image + (size_t)y * width;
        for (int c = 0; c < colours; c++) {
            for (int x = 0; x < width; x++)
                row[x * colours + c] = from[x][c];
            tally(tile, job->sensor, c, row + c, width * colours - c, colours);
        }
    }
}

calo_status calo_raw_copy_pixels(calo_context *ctx, const libraw_data_t *raw, const float gains[4],
                                 calo_image *image, calo_sensor *sensor)
{
    for (int c = 0; c < sensor->colours; c++)
        sensor->range[c] = calo_maxf(UINT16_MAX * gains[c], 1);
    return take_over(ctx, copy_pixel_rows, raw, image, sensor);
}
