#include "views.h"

#include <stdlib.h>
#include <string.h>

#include "results.h"

enum {
    CELL = 8, /* the side in pixels of the squares that differences are summed in */
};

static calo_status make_view(calo_context *ctx, const calo_image *first, bool tone_maps,
                             calo_image **view)
{
    const calo_space srgb = calo_space_named(CALO_SRGB);
    if ((*view)->kind == CALO_RADIANCE)
        TRY(tone_maps ? tone_map_picture(ctx, view) : expose_radiance(ctx, view, NULL));
    TRY(convert_picture(ctx, view, (calo_conversion){CALO_U8, 3, &srgb}));
    if (is_same_size(*view, first))
        return CALO_OK;
    return stretch_picture(ctx, view, first->width, first->height);
}

calo_status views_add(calo_context *ctx, views *all, const char *name, const calo_image *picture,
                      bool tone_maps)
{
    const int index = all->names.count;
    all->pictures = needed(reallocarray(all->pictures, index + 1, sizeof(calo_image *)));
    all->pictures[index] = NULL;
    text_list_add(&all->names, name);
    if (!picture)
        return CALO_OK;
    TRY(share_picture(ctx, picture, &all->pictures[index]));
    return make_view(ctx, index ? all->pictures[0] : picture, tone_maps, &all->pictures[index]);
}

void views_clear(views *all)
{
    for (int i = 0; i < all->names.count; i++)
        calo_image_free(all->pictures[i]);
    free(all->pictures);
    text_list_clear(&all->names);
    all->pictures = NULL;
}

/* Sums over the cells above and to the left, after a row and a column of zeros. */
typedef struct cell_sums {
    int across, down;
    double *sums;
} cell_sums;

static double *sum_at(cell_sums cells, int x, int y)
{
    return &cells.sums[(size_t)y * (cells.across + 1) + x];
}

static void add_differences(cell_sums cells, const calo_image *a, const calo_image *b)
{
    for (int y = 0; y < cells.down * CELL; y++)
        for (int x = 0; x < cells.across; x++) {
            const uint8_t *from = picture_row(a, y) + 3 * CELL * x,
                          *to = picture_row(b, y) + 3 * CELL * x;
            int sum = 0;
            for (int i = 0; i < 3 * CELL; i++)
                sum += (from[i] - to[i]) * (from[i] - to[i]);
            *sum_at(cells, x + 1, y / CELL + 1) += sum;
        }
}

/* Each view is compared with the one before it. The input would outweigh all the rest. */
static cell_sums sum_differences(const views *all)
{
    cell_sums cells = {all->pictures[0]->width / CELL, all->pictures[0]->height / CELL};
    cells.sums = new_array((size_t)(cells.across + 1) * (cells.down + 1), sizeof(double));
    const calo_image *before = all->pictures[0];
    for (int i = 1; i < all->names.count; i++)
        if (all->pictures[i] && strcmp(all->names.items[i], INPUT_NAME) != 0) {
            add_differences(cells, before, all->pictures[i]);
            before = all->pictures[i];
        }
    for (int y = 1; y <= cells.down; y++)
        for (int x = 1; x <= cells.across; x++)
            *sum_at(cells, x, y) +=
                *sum_at(cells, x - 1, y) + *sum_at(cells, x, y - 1) - *sum_at(cells, x - 1, y - 1);
    return cells;
}

/* The outermost cells are avoided, since protocols leave borders out of the scores. */
area most_telling_area(const views *all, int width, int height)
{
    const calo_image *first = all->pictures[0];
    area best = {(first->width - width) / 2, (first->height - height) / 2, width, height};
    cell_sums cells = sum_differences(all);
    const int across = (width + CELL - 1) / CELL, down = (height + CELL - 1) / CELL;
    double most = 0;
    for (int y = 1; y + down < cells.down; y++)
        for (int x = 1; x + across < cells.across; x++) {
            double sum = *sum_at(cells, x + across, y + down) - *sum_at(cells, x, y + down) -
                         *sum_at(cells, x + across, y) + *sum_at(cells, x, y);
            if (sum > most) {
                most = sum;
                best = (area){x * CELL, y * CELL, width, height};
            }
        }
    free(cells.sums);
    return area_inside(best, first);
}
