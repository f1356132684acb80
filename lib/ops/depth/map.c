#include "ops/depth/map.h"

#include <math.h>

#include "math/rescale.h"

const calo_choice calo_polarities[] = {
    {"auto", CALO_NEAR_AUTO, "as the bottom and the middle of the map do"},
    {"bright", CALO_NEAR_BRIGHT, "disparity, as from stereo and most networks"},
    {"dark", CALO_NEAR_DARK, "distance, as from range sensors and renderers"},
    {0},
};

const calo_choice calo_zeros[] = {
    {"auto", CALO_ZERO_AUTO, "judged from the map"},
    {"unknown", CALO_ZERO_UNKNOWN, "a hole, filled from its farther side"},
    {"sky", CALO_ZERO_SKY, "infinitely far"},
    {"value", CALO_ZERO_VALUE, "one more depth"},
    {0},
};

/* Networks often give a square map for any photograph, so other proportions are allowed. */
static calo_status check_shape(calo_context *ctx, const calo_image *file,
                               const calo_image *photograph)
{
    const double own = (double)file->width / file->height;
    const double wanted = (double)photograph->width / photograph->height;
    const double leeway = 0.03 + 1.0 / calo_mini(file->width, file->height);
    if (fabs(log(own / wanted)) <= leeway)
        return CALO_OK;
    if (fabs(log(own * wanted)) <= leeway)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the map is %dx%d but %s is %dx%d; turn the map upright with calo warp",
                         file->width, file->height, calo_image_name(photograph), photograph->width,
                         photograph->height);
    calo_report(ctx, CALO_NOTICE, "the map is %dx%d, and is stretched to %dx%d", file->width,
                file->height, photograph->width, photograph->height);
    return CALO_OK;
}

static void free_map(void *object)
{
    const calo_map *map = object;
    for (int i = 0; i < map->count; i++)
        calo_release(map->plane[i].storage);
    calo_release(map->guide);
}

/* Stored values at another size. */
static calo_status reduce(calo_context *ctx, const calo_image *from, calo_filter filter,
                          calo_plane like, calo_image **to)
{
    return CALO_DISPATCH(calo_rescaled)(
        ctx, (calo_view){from}, calo_axis_whole(from->width, like.width),
        calo_axis_whole(from->height, like.height), filter, like.width, like.height, to);
}

static bool is_sized(const calo_image *image, calo_plane like)
{
    return image->width == like.width && image->height == like.height;
}

calo_status calo_map_new(calo_context *ctx, const calo_image *file, const calo_image *photograph,
                         double most_pixels, calo_map **map, calo_image **samples)
{
    CALO_TRY(check_shape(ctx, file, photograph));
    const int width = calo_mini(file->width, photograph->width);
    const int height = calo_mini(file->height, photograph->height);
    const double scale = fmin(1, sqrt(most_pixels / width / height));
    CALO_SCOPED calo_map *made = calo_alloc_object(ctx, sizeof *made, free_map);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    *made = (calo_map){.count = 1, .photograph = photograph};
    CALO_TRY(calo_plane_new(ctx, (int)ceil(width * scale), (int)ceil(height * scale), made->plane));
    if (!is_sized(photograph, made->plane[0]))
        CALO_TRY(reduce(ctx, photograph, CALO_BOX, made->plane[0], &made->guide));
    /* An average would invent depths between surfaces, and between a surface and a hole. */
    CALO_TRY(is_sized(file, made->plane[0])
                 ? calo_image_share(ctx, file, samples)
                 : reduce(ctx, file, CALO_NEAREST, made->plane[0], samples));
    *map = CALO_TAKE(made);
    return CALO_OK;
}

calo_status calo_map_add_planes(calo_context *ctx, calo_map *map, int count)
{
    for (; map->count < count; map->count++)
        CALO_TRY(calo_plane_new(ctx, map->plane[0].width, map->plane[0].height,
                                &map->plane[map->count]));
    return CALO_OK;
}

calo_status calo_check_point(calo_context *ctx, const char *option, const calo_image *picture,
                             double x, double y)
{
    if (x >= 0 && y >= 0 && x <= picture->width && y <= picture->height)
        return CALO_OK;
    return calo_fail(ctx, CALO_BAD_USAGE, "--%s: %g,%g is outside %s, which is %dx%d", option, x, y,
                     calo_image_name(picture), picture->width, picture->height);
}

double calo_focal_length(const calo_depth_params *params, const calo_image *photograph)
{
    const double normal = 50,
                 recorded = photograph->meta.shot.focal_length * photograph->meta.shot.crop_factor;
    if (!isnan(params->focal_length))
        return params->focal_length;
    return recorded >= 4 && recorded <= 2000 ? recorded : normal;
}

double calo_pixels_per_millimetre(const calo_image *photograph)
{
    return hypot(photograph->width, photograph->height) / hypot(36, 24);
}
