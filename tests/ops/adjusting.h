/* Calling calo_adjust as a shell would. */
#ifndef CALO_TESTS_OPS_ADJUSTING_H
#define CALO_TESTS_OPS_ADJUSTING_H

#include <calotype/adjust.h>

#include "support/options.h"

/* From a text such as "--hue 20 --levels auto". */
static inline calo_adjust_params options(const char *text)
{
    calo_adjust_params params = calo_adjust_defaults();
    set_options(&calo_adjust_op, text, &params);
    return params;
}

static inline calo_result adjust_with(const calo_image *image, calo_adjust_params params)
{
    calo_result result;
    OK(calo_adjust(ctx, image, &params, &result));
    keep_result(&result);
    return result;
}

static inline calo_image *adjust(const calo_image *image, const char *text)
{
    return adjust_with(image, options(text)).image;
}

/* One pixel: a display colour if it is 16-bit, radiance if it is float. */
static inline calo_image *colour(calo_type type, double red, double green, double blue)
{
    calo_image *image = flat_picture(1, 1, 3, type, red);
    set_sample(image, 0, 0, 1, green);
    set_sample(image, 0, 0, 2, blue);
    return image;
}

static inline calo_image *rgb(double red, double green, double blue)
{
    return colour(CALO_U16, red, green, blue);
}

#define SAME(a, b, tolerance) ck_assert_double_le(worst_error(a, b), tolerance)

#endif
