#include "support/parts.h"

#include "math/history.h"

calo_image *part_of(const calo_image *image, int x, int y, int width, int height)
{
    calo_image *part;
    OK(calo_image_wrap(ctx, width, height, image->channels, image->type,
                       (char *)calo_image_row(image, y) + x * calo_pixel_size(image), image->stride,
                       &part));
    part->kind = image->kind;
    return keep(part);
}

static calo_image *inside(const calo_image *image, int border)
{
    return part_of(image, border, border, image->width - 2 * border, image->height - 2 * border);
}

double worst_inside(const calo_image *a, const calo_image *b, int border)
{
    return worst_error(inside(a, border), inside(b, border));
}

calo_image *rearranged(const calo_image *image, int width, int height, calo_homography map)
{
    calo_image *result = flat_picture(width, height, image->channels, image->type, 0);
    EACH_SAMPLE (result, x, y, c) {
        const calo_point from = calo_homography_apply(&map, (calo_point){x, y});
        set_sample(result, x, y, c, sample_at(image, (int)from.x, (int)from.y, c));
    }
    calo_note_geometry(result, image, &map);
    return result;
}

calo_image *converted(const calo_image *image, calo_conversion conversion)
{
    calo_image *result;
    OK(calo_image_convert(ctx, image, &conversion, &result));
    return keep(result);
}
