/* Parts of pictures, and how near two pictures are. */
#ifndef CALO_TESTS_PARTS_H
#define CALO_TESTS_PARTS_H

#include "support/test.h"

/* On the same samples. */
static inline calo_image *part_of(const calo_image *image, int x, int y, int width, int height)
{
    calo_image *part;
    OK(calo_image_wrap(ctx, width, height, image->channels, image->type,
                       (char *)calo_image_row(image, y) + x * calo_pixel_size(image), image->stride,
                       &part));
    part->kind = image->kind;
    return keep(part);
}

static inline double rms_error(const calo_image *a, const calo_image *b)
{
    double sum = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            for (int c = 0; c < a->channels; c++)
                sum += pow(sample_at(a, x, y, c) - sample_at(b, x, y, c), 2);
    return sqrt(sum / a->width / a->height / a->channels);
}

/* PSNR. */
static inline double decibels(const calo_image *a, const calo_image *b)
{
    return -20 * log10(rms_error(a, b));
}

#endif
