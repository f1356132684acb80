/* A hidden pixel becomes a mean of the visible ones around it, under a narrow Gaussian or, where
 * that finds none, a wide one. */
#include "ops/restore/denoise/hidden.h"

#include "core/simd.h"
#include "math/blur.h"

/* In pixels. Beyond the wider one's reach the cover fades to black, too far off to matter. */
static const float near_sigma = 1.5f, far_sigma = 16;
static const float far_share = 0.01f, least_weight = 1e-5f;

struct calo_cover {
    calo_image plain;         /* the picture, with its stored values taken as light */
    calo_blurred *near, *far; /* of those times alpha */
};

static int count_hidden(calo_plane alpha)
{
    vi hidden = {0};
    CALO_EACH_VECTOR (x, y, alpha)
        hidden -= vf_first(alpha.width - x) & (vf_at(alpha, x, y) <= 0);
    return (int)vf_sum(vf_from_int(hidden));
}

static void count_tile(calo_tile *tile, const void *data)
{
    *tile->sums = count_hidden(calo_block_load(tile, (calo_view){data}, tile->area).alpha);
}

static void destroy(void *object)
{
    const calo_cover *cover = object;
    calo_release(cover->near);
    calo_release(cover->far);
}

calo_status calo_cover_new(calo_context *ctx, const calo_image *image, calo_cover **cover)
{
    double hidden = 0;
    if (calo_has_alpha(image))
        CALO_TRY(calo_tiles(ctx, &(calo_job){image->width, image->height, count_tile, image,
                                             .sums = &hidden, .sum_count = 1}));
    if (hidden == 0)
        return CALO_OK;

    CALO_SCOPED calo_cover *made = calo_alloc_object(ctx, sizeof *made, destroy);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    made->plain = *image;
    made->plain.space.curve = calo_curve_gamma(1);
    const calo_view weighted = {&made->plain, CALO_PREMULTIPLIED};
    CALO_TRY(calo_blurred_new(ctx, weighted, near_sigma, &made->near));
    CALO_TRY(calo_blurred_new(ctx, weighted, far_sigma, &made->far));
    *cover = CALO_TAKE(made);
    return CALO_OK;
}

/* `area` lies within the picture. */
static calo_block colours_of(calo_tile *tile, const calo_cover *cover, calo_rect area)
{
    const calo_block near = calo_blurred_load(tile, cover->near, area);
    const calo_block far = calo_blurred_load(tile, cover->far, area);
    CALO_EACH_VECTOR (x, y, area) {
        const vf weight = vf_at(near.alpha, x, y) + far_share * vf_at(far.alpha, x, y);
        for (int c = 0; c < near.colours; c++) {
            const vf sum = vf_at(near.colour[c], x, y) + far_share * vf_at(far.colour[c], x, y);
            vf_put(near.colour[c], x, y, sum / vf_at_least(weight, least_weight));
        }
    }
    return near;
}

static void replace_hidden(calo_plane alpha, calo_plane from, calo_plane to)
{
    CALO_EACH_VECTOR (x, y, to)
        vf_put(to, x, y, vf_select(vf_at(alpha, x, y) <= 0, vf_at(from, x, y), vf_at(to, x, y)));
}

/* The rows or columns of a picture that a span shows, when it is mirrored beyond them. */
static void find_shown(int *start, int *length, int side)
{
    int first = side, last = 0;
    for (int i = *start; i < *start + *length; i++) {
        first = calo_mini(first, calo_mirror(i, side));
        last = calo_maxi(last, calo_mirror(i, side));
    }
    *start = first;
    *length = last - first + 1;
}

calo_block calo_load_covered(calo_tile *tile, const calo_image *image, const calo_cover *cover,
                             calo_rect area)
{
    const calo_block block = calo_block_load(tile, (calo_view){image, CALO_STORED}, area);
    if (!cover || count_hidden(block.alpha) == 0)
        return block;
    const size_t mark = calo_tile_mark(tile);
    calo_rect shown = area;
    find_shown(&shown.x, &shown.width, image->width);
    find_shown(&shown.y, &shown.height, image->height);
    const calo_block colours = colours_of(tile, cover, shown);
    const calo_rect place = {area.x - shown.x, area.y - shown.y, area.width, area.height};
    for (int c = 0; c < block.colours; c++)
        replace_hidden(block.alpha, calo_tile_window(tile, colours.colour[c], place, CALO_MIRROR),
                       block.colour[c]);
    calo_tile_rewind(tile, mark);
    return block;
}

static void restore_tile(calo_tile *tile, const void *data)
{
    const calo_view *views = data;
    const calo_block before = calo_block_load(tile, views[0], tile->area);
    if (count_hidden(before.alpha) == 0)
        return;
    const calo_block after = calo_block_load(tile, views[1], tile->area);
    for (int c = 0; c < after.colours; c++)
        replace_hidden(before.alpha, before.colour[c], after.colour[c]);
    calo_block_store(tile, views[1], &after);
}

calo_status calo_restore_hidden(calo_context *ctx, const calo_image *original, calo_image *to)
{
    const calo_view views[] = {{original}, {to}};
    return calo_tiles(ctx, &(calo_job){to->width, to->height, restore_tile, views});
}
