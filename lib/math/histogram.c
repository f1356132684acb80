#include "math/histogram.h"

#include <math.h>

static float stops_at(float bin)
{
    return (bin - CALO_BINS / 2.f) / CALO_BINS_PER_STOP;
}

void calo_histogram_add(calo_histogram *histogram, float stops)
{
    int bin = (int)calo_clampf(stops * CALO_BINS_PER_STOP + CALO_BINS / 2.f, 0, CALO_BINS - 1);
    histogram->first = histogram->total ? calo_mini(histogram->first, bin) : bin;
    histogram->last = calo_maxi(histogram->last, bin);
    histogram->count[bin]++;
    histogram->total++;
}

int calo_histogram_step(int width, int height)
{
    /* Odd, so as not to fall in with a mosaic or a dither. */
    return (int)sqrt((double)width * height / CALO_HISTOGRAM_SAMPLES) | 1;
}

void calo_histogram_of(calo_plane stops, calo_plane lit, calo_histogram *histogram)
{
    *histogram = (calo_histogram){0};
    int step = calo_histogram_step(stops.width, stops.height);
    for (int y = 0; y < stops.height; y += step)
        for (int x = 0; x < stops.width; x += step)
            if (!lit.data || calo_row(lit, y)[x] > 0.5f)
                calo_histogram_add(histogram, calo_row(stops, y)[x]);
}

float calo_quantile(const calo_histogram *histogram, float share)
{
    if (histogram->total == 0)
        return 0;
    float left = share * (float)histogram->total;
    int bin = histogram->first;
    for (; bin < histogram->last && left >= (float)histogram->count[bin]; bin++)
        left -= (float)histogram->count[bin];
    return stops_at((float)bin + left / (float)histogram->count[bin]);
}

float calo_histogram_mean(const calo_histogram *histogram)
{
    double sum = 0;
    for (int bin = histogram->first; bin <= histogram->last; bin++)
        sum += (double)histogram->count[bin] * stops_at((float)bin + 0.5f);
    return histogram->total ? (float)(sum / histogram->total) : 0;
}

float calo_histogram_range(const calo_histogram *histogram)
{
    return calo_quantile(histogram, 0.995f) - calo_quantile(histogram, 0.01f);
}
