#include "strips.h"

#include <stdlib.h>
#include <string.h>

#include "archive.h"
#include "console.h"
#include "folders.h"
#include "lettering.h"
#include "names.h"
#include "saving.h"
#include "template.h"

enum {
    GAP = 1, /* between panels, in pixels before zooming */
    WHITE = 255,
};

static char *new_pattern(const eval_options *options)
{
    const char *typed = options->crops;
    if (!names_folder(typed))
        return new_text("%s", typed);
    return new_text("%s%s{name}.png", typed, *base_name(typed) ? "/" : "");
}

static char *new_path(const request *asked, scene_id scene)
{
    const eval_options *options = asked->own.values;
    bindings values = {0};
    bind_scene(&values, scene);
    /* A joined document names the picture, and must not choose the folder. */
    SCOPED char *name = new_path_part(bound_value(&values, "name"));
    bind_value(&values, "name", name);
    SCOPED char *pattern = new_pattern(options);
    char *path = fill_placeholders(pattern, &values);
    bindings_clear(&values);
    return path;
}

calo_status strips_check(const request *asked)
{
    const eval_options *options = asked->own.values;
    bindings known = {0};
    bind_scene(&known, (scene_id){"", "", ""});
    calo_status status = check_placeholders("crops", options->crops, &known);
    bindings_clear(&known);
    SCOPED char *pattern = new_pattern(options);
    return status == CALO_OK ? check_picture_file(asked, pattern, true) : status;
}

static calo_status new_sheet(calo_context *ctx, int width, int height, calo_image **sheet)
{
    TRY(calo_image_new(ctx, width, height, 3, CALO_U8, sheet));
    memset((*sheet)->pixels, WHITE, (*sheet)->stride * height);
    return CALO_OK;
}

static void paste(const calo_image *from, area part, const calo_image *to, int x, int y)
{
    for (int row = 0; row < part.height; row++)
        memcpy(picture_row(to, y + row) + 3 * x, picture_row(from, part.y + row) + 3 * part.x,
               3 * (size_t)part.width);
}

/* Without captions, which a paper sets in its own type, nothing else says it. */
static void tell_order(strips *all, const char *path, const views *shown)
{
    char *legend = new_joined(&shown->names, ", ");
    if (!all->legend || strcmp(legend, all->legend) != 0)
        print_report(CALO_NOTICE, "%s shows, from the left: %s; --captions writes that in it", path,
                     legend);
    free(all->legend);
    all->legend = legend;
}

/* The distance between lines of a caption, in pixels after zooming. */
static int line_height(const request *asked, int panel_width)
{
    const eval_options *options = asked->own.values;
    const int lines_across = 10, least = 12;
    const int height = panel_width * options->zoom / lines_across;
    return height > least ? height : least;
}

calo_status strips_add(strips *all, scene_id scene, const views *shown, area crop,
                       text_list captions)
{
    const eval_options *options = all->asked->own.values;
    calo_context *ctx = all->asked->ctx;
    SCOPED char *path = new_path(all->asked, scene);
    all->rows = needed(reallocarray(all->rows, all->paths.count + 1, sizeof(strip)));
    strip *row = &all->rows[all->paths.count];
    *row = (strip){NULL, crop.width, crop.height, captions};
    text_list_add(&all->paths, path);
    TRY(check_picture_file(all->asked, path, true));

    const int lettering = CAPTION_LINES * line_height(all->asked, crop.width);
    const int below = captions.count ? lettering / options->zoom + 1 : 0, pitch = crop.width + GAP;
    TRY(reported(
        ctx, new_sheet(ctx, shown->names.count * pitch - GAP, crop.height + below, &row->panels)));
    for (int i = 0; i < shown->names.count; i++)
        if (shown->pictures[i])
            paste(shown->pictures[i], crop, row->panels, i * pitch, 0);
    if (!captions.count)
        tell_order(all, path, shown);
    return CALO_OK;
}

static calo_status stack_rows(calo_context *ctx, const strips *all, const char *path,
                              calo_image **sheet)
{
    int width = 0, height = 0;
    for (int i = 0; i < all->paths.count; i++)
        if (strcmp(all->paths.items[i], path) == 0) {
            const calo_image *row = all->rows[i].panels;
            width = row->width > width ? row->width : width;
            height += row->height + GAP;
        }
    TRY(new_sheet(ctx, width, height - GAP, sheet));
    for (int i = 0, y = 0; i < all->paths.count; i++)
        if (strcmp(all->paths.items[i], path) == 0) {
            const calo_image *row = all->rows[i].panels;
            paste(row, (area){0, 0, row->width, row->height}, *sheet, 0, y);
            y += row->height + GAP;
        }
    return CALO_OK;
}

/* On the zoomed sheet, where the row starts at `top`. */
static void write_captions(const request *asked, const strip *row, int top, const calo_image *sheet)
{
    const eval_options *options = asked->own.values;
    const int zoom = options->zoom, height = line_height(asked, row->panel_width);
    for (int i = 0; i < row->captions.count; i++) {
        const int panel = i / CAPTION_LINES, line = i % CAPTION_LINES;
        draw_text(sheet, row->captions.items[i],
                  (area){panel * (row->panel_width + GAP) * zoom,
                         top + row->panel_height * zoom + line * height, row->panel_width * zoom,
                         height});
    }
}

static calo_status write_file(attempt *work, const strips *all, const char *path)
{
    const eval_options *options = all->asked->own.values;
    SCOPED_PICTURE calo_image *sheet = NULL;
    TRY(stack_rows(work->ctx, all, path, &sheet));
    TRY(stretch_picture(work->ctx, &sheet, sheet->width * options->zoom,
                        sheet->height * options->zoom));
    for (int i = 0, top = 0; i < all->paths.count; i++)
        if (strcmp(all->paths.items[i], path) == 0) {
            write_captions(all->asked, &all->rows[i], top, sheet);
            top += (all->rows[i].panels->height + GAP) * options->zoom;
        }
    return save_picture(work, sheet, path, all->asked->common.save.replace);
}

calo_status strips_write(const strips *all)
{
    attempt work = {all->asked->ctx};
    for (int i = 0; i < all->paths.count; i++) {
        const text_list earlier = {all->paths.items, i};
        if (!text_list_has(&earlier, all->paths.items[i]))
            TRY(attempt_told(&work, write_file(&work, all, all->paths.items[i])));
    }
    return CALO_OK;
}

void strips_clear(strips *all)
{
    for (int i = 0; i < all->paths.count; i++) {
        calo_image_free(all->rows[i].panels);
        text_list_clear(&all->rows[i].captions);
    }
    free(all->rows);
    free(all->legend);
    text_list_clear(&all->paths);
}
