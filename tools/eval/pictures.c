#include "pictures.h"

#include <calotype/geometry.h>
#include <calotype/tonemap.h>
#include <math.h>
#include <stdlib.h>

enum {
    MEDIAN_SIDE = 256, /* pixels looked at along each side, at most */
};

static const double middle_grey = 0.18, mu = 5000;

void free_picture_variable(calo_image *const *variable)
{
    calo_image_free(*variable);
}

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

area area_inside(area wanted, const calo_image *picture)
{
    int width = clamp(wanted.width, 1, picture->width);
    int height = clamp(wanted.height, 1, picture->height);
    return (area){clamp(wanted.x, 0, picture->width - width),
                  clamp(wanted.y, 0, picture->height - height), width, height};
}

bool is_same_size(const calo_image *a, const calo_image *b)
{
    return a->width == b->width && a->height == b->height;
}

uint8_t *picture_row(const calo_image *picture, int y)
{
    return (uint8_t *)picture->pixels + y * picture->stride;
}

static const float *float_row(const calo_image *picture, int y)
{
    return (const float *)picture_row(picture, y);
}

calo_status share_picture(calo_context *ctx, const calo_image *picture, calo_image **shared)
{
    return calo_image_convert(ctx, picture, &(calo_conversion){0}, shared);
}

static calo_status replace(calo_image **picture, calo_image *made)
{
    calo_image_free(*picture);
    *picture = made;
    return CALO_OK;
}

calo_status convert_picture(calo_context *ctx, calo_image **picture, calo_conversion conversion)
{
    calo_image *converted;
    TRY(calo_image_convert(ctx, *picture, &conversion, &converted));
    return replace(picture, converted);
}

calo_status drop_alpha(calo_context *ctx, calo_image **picture)
{
    return convert_picture(ctx, picture,
                           (calo_conversion){.channels = (*picture)->channels < 3 ? 1 : 3});
}

static calo_status apply(calo_context *ctx, const calo_op *op, const void *params,
                         calo_image **picture)
{
    calo_result result;
    TRY(calo_run(ctx, op, (calo_frames){(const calo_image *const *)picture, 1}, params, &result));
    replace(picture, result.image);
    result.image = NULL;
    calo_result_clear(&result);
    return CALO_OK;
}

calo_status crop_picture(calo_context *ctx, calo_image **picture, area kept)
{
    if (kept.width == (*picture)->width && kept.height == (*picture)->height)
        return CALO_OK;
    calo_warp_params params = calo_warp_defaults();
    params.crop = (calo_numbers){4, {kept.x, kept.y, kept.width, kept.height}};
    return apply(ctx, &calo_warp_op, &params, picture);
}

calo_status stretch_picture(calo_context *ctx, calo_image **picture, int width, int height)
{
    calo_resize_params params = calo_resize_defaults();
    params.width = width;
    params.height = height;
    params.fit = CALO_RESIZE_STRETCH;
    params.filter = width < (*picture)->width ? CALO_BOX : CALO_NEAREST;
    return apply(ctx, &calo_resize_op, &params, picture);
}

calo_status tone_map_picture(calo_context *ctx, calo_image **picture)
{
    calo_context_settings(ctx)->type = CALO_U8;
    calo_status status = apply(ctx, &calo_tonemap_op, NULL, picture);
    calo_context_settings(ctx)->type = CALO_TYPE_AUTO;
    return status;
}

static double level_at(const calo_image *picture, int x, int y)
{
    double sum = 0;
    for (int c = 0; c < picture->channels; c++)
        sum += float_row(picture, y)[x * picture->channels + c];
    return sum / picture->channels;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Black and broken pixels have no say. */
static double median_gain(const calo_image *picture, const calo_image *model)
{
    SCOPED double *gains = new_array(MEDIAN_SIDE * MEDIAN_SIDE, sizeof *gains);
    int count = 0;
    for (int y = 0; y < picture->height; y += picture->height / MEDIAN_SIDE + 1)
        for (int x = 0; x < picture->width; x += picture->width / MEDIAN_SIDE + 1) {
            double gain = (model ? level_at(model, x, y) : middle_grey) / level_at(picture, x, y);
            if (isfinite(gain) && gain > 0)
                gains[count++] = gain;
        }
    qsort(gains, count, sizeof *gains, compare_numbers);
    return count ? gains[count / 2] : 1;
}

/* Multiplies float samples by a gain, and passes them through a curve. */
static calo_status map_samples(calo_context *ctx, calo_image **picture, float gain,
                               float (*curve)(float))
{
    const calo_image *from = *picture;
    calo_image *to;
    TRY(calo_image_new(ctx, from->width, from->height, from->channels, CALO_F32, &to));
    calo_image_set_space(to, &from->space);
    for (int y = 0; y < from->height; y++)
        for (int i = 0; i < from->width * from->channels; i++)
            ((float *)picture_row(to, y))[i] = curve(gain * float_row(from, y)[i]);
    to->meta.name = from->meta.name; /* handed over, since it seeds the noise */
    (*picture)->meta.name = NULL;
    return replace(picture, to);
}

static float as_light(float sample)
{
    return isfinite(sample) && sample > 0 ? sample : 0;
}

static float mu_law(float sample)
{
    return (float)(log1p(mu * (sample < 1 ? sample : 1)) / log1p(mu));
}

calo_status expose_radiance(calo_context *ctx, calo_image **picture, const calo_image *model)
{
    calo_space linear = calo_space_named(CALO_LINEAR_SRGB);
    linear.to_xyz = (model ? model : *picture)->space.to_xyz;
    TRY(convert_picture(ctx, picture, (calo_conversion){CALO_F32, .space = &linear}));
    return map_samples(ctx, picture, (float)median_gain(*picture, model), as_light);
}

calo_status compress_radiance(calo_context *ctx, calo_image **picture, double white)
{
    TRY(map_samples(ctx, picture, (float)(1 / white), mu_law));
    const calo_space srgb = calo_space_named(CALO_SRGB);
    calo_image_set_space(*picture, &srgb);
    (*picture)->kind = CALO_DISPLAY;
    return CALO_OK;
}

double brightest_sample(const calo_image *picture)
{
    float brightest = 0;
    for (int y = 0; y < picture->height; y++)
        for (int i = 0; i < picture->width * picture->channels; i++)
            brightest = fmaxf(brightest, as_light(float_row(picture, y)[i]));
    return brightest;
}
