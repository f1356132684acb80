#include "strips.h"

#include <stdlib.h>
#include <string.h>

#include "archive.h"
#include "console.h"
#include "plan.h"
#include "template.h"

enum {
    GAP = 1, /* between panels, in pixels before zooming */
    WHITE = 255,
};

static char *new_path(const request *asked, scene_id scene)
{
    const eval_options *options = asked->own.values;
    bindings values = {0};
    bind_scene(&values, scene);
    /* A joined document names the picture, and must not choose the folder. */
    SCOPED char *name = new_path_part(bound_value(&values, "name"));
    bind_value(&values, "name", name);
    char *path = fill_placeholders(options->crops, &values);
    bindings_clear(&values);
    return path;
}

static calo_status check_path(const request *asked, char *path)
{
    if (is_device(path))
        return FAIL(CALO_BAD_USAGE, "--crops takes the name of a file");
    output file = {path, .format = calo_format_of_path(path), .creates_folders = true};
    return check_output(&asked->common, &file);
}

calo_status strips_check(const request *asked)
{
    const eval_options *options = asked->own.values;
    bindings known = {0};
    bind_scene(&known, (scene_id){"", "", ""});
    calo_status status = check_placeholders("crops", options->crops, &known);
    bindings_clear(&known);
    SCOPED char *pattern = new_text("%s", options->crops);
    return status == CALO_OK ? check_path(asked, pattern) : status;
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

/* A paper sets its own captions, so the panels have none. */
static void tell_order(strips *all, const char *path, const views *shown)
{
    char *legend = new_joined(&shown->names, ", ");
    if (!all->legend || strcmp(legend, all->legend) != 0)
        print_report(CALO_NOTICE, "%s shows, from the left: %s", path, legend);
    free(all->legend);
    all->legend = legend;
}

calo_status strips_add(strips *all, scene_id scene, const views *shown, area crop)
{
    calo_context *ctx = all->asked->ctx;
    SCOPED char *path = new_path(all->asked, scene);
    TRY(check_path(all->asked, path));
    calo_image *row;
    const int pitch = crop.width + GAP;
    TRY(reported(ctx, new_sheet(ctx, shown->names.count * pitch - GAP, crop.height, &row)));
    for (int i = 0; i < shown->names.count; i++)
        if (shown->pictures[i])
            paste(shown->pictures[i], crop, row, i * pitch, 0);
    all->rows = needed(reallocarray(all->rows, all->paths.count + 1, sizeof row));
    all->rows[all->paths.count] = row;
    text_list_add(&all->paths, path);
    tell_order(all, path, shown);
    return CALO_OK;
}

static calo_status stack_rows(calo_context *ctx, const strips *all, const char *path,
                              calo_image **sheet)
{
    int width = 0, height = 0;
    for (int i = 0; i < all->paths.count; i++)
        if (strcmp(all->paths.items[i], path) == 0) {
            width = all->rows[i]->width > width ? all->rows[i]->width : width;
            height += all->rows[i]->height + GAP;
        }
    TRY(new_sheet(ctx, width, height - GAP, sheet));
    for (int i = 0, y = 0; i < all->paths.count; i++)
        if (strcmp(all->paths.items[i], path) == 0) {
            const calo_image *row = all->rows[i];
            paste(row, (area){0, 0, row->width, row->height}, *sheet, 0, y);
            y += row->height + GAP;
        }
    return CALO_OK;
}

static calo_status write_file(attempt *work, const strips *all, const char *path)
{
    const eval_options *options = all->asked->own.values;
    SCOPED_PICTURE calo_image *sheet = NULL;
    TRY(stack_rows(work->ctx, all, path, &sheet));
    TRY(stretch_picture(work->ctx, &sheet, sheet->width * options->zoom,
                        sheet->height * options->zoom));
    return save_picture(work, sheet, path, all->asked->common.save.replace);
}

calo_status strips_write(const strips *all)
{
    attempt work = {all->asked->ctx};
    for (int i = 0; i < all->paths.count; i++) {
        const text_list earlier = {all->paths.items, i};
        calo_status status = text_list_has(&earlier, all->paths.items[i])
                                 ? CALO_OK
                                 : write_file(&work, all, all->paths.items[i]);
        if (status != CALO_OK)
            return FAIL(status, "%s", attempt_message(&work));
    }
    return CALO_OK;
}

void strips_clear(strips *all)
{
    for (int i = 0; i < all->paths.count; i++)
        calo_image_free(all->rows[i]);
    free(all->rows);
    free(all->legend);
    text_list_clear(&all->paths);
}
