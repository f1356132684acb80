/* What the suites on warp share. */
#ifndef CALO_TESTS_WARPING_H
#define CALO_TESTS_WARPING_H

#include <calotype/geometry.h>

#include "core/text.h"
#include "support/options.h"

static inline calo_warp_params warp_options(const char *options)
{
    calo_warp_params params = calo_warp_defaults();
    set_options(&calo_warp_op, options, &params);
    return params;
}

/* The result lasts until the test ends. */
static inline calo_result warp_result(const calo_image *image, const char *options)
{
    const calo_warp_params params = warp_options(options);
    calo_result result;
    OK(calo_warp(ctx, image, &params, &result));
    keep_result(&result);
    return result;
}

static inline calo_image *warped(const calo_image *image, const char *options)
{
    return warp_result(image, options).image;
}

#endif
