#include "support/measures.h"

bool is_finite(const calo_image *image)
{
    if (image->type != CALO_F32)
        return true;
    EACH_SAMPLE (image, x, y, c)
        if (!isfinite(sample_at(image, x, y, c)))
            return false;
    return true;
}

double luminance_at(const calo_image *image, int x, int y)
{
    if (image->channels < 3)
        return sample_at(image, x, y, 0);
    return 0.2126 * sample_at(image, x, y, 0) + 0.7152 * sample_at(image, x, y, 1) +
           0.0722 * sample_at(image, x, y, 2);
}

double mean_luminance(const calo_image *image)
{
    double sum = 0;
    for (int i = 0; i < image->width * image->height; i++)
        sum += luminance_at(image, i % image->width, i / image->width);
    return sum / image->width / image->height;
}

static double mean_power(const calo_image *a, const calo_image *b, int power)
{
    ck_assert(a->width == b->width && a->height == b->height && a->channels == b->channels);
    double sum = 0;
    EACH_SAMPLE (a, x, y, c)
        sum += pow(fabs(sample_at(a, x, y, c) - sample_at(b, x, y, c)), power);
    return sum / a->width / a->height / a->channels;
}

double mean_error(const calo_image *a, const calo_image *b)
{
    return mean_power(a, b, 1);
}

double rms_error(const calo_image *a, const calo_image *b)
{
    return sqrt(mean_power(a, b, 2));
}

double decibels(const calo_image *a, const calo_image *b)
{
    return -20 * log10(rms_error(a, b));
}
