/* render-props WIDTH: writes into the current folder those of the manual's inputs that the tools
 * cannot make: each view of the room with its depth, the lake, and a printed page. */
#include <calotype/file.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "eval/lettering.h"
#include "scene.h"

static const char *const page_lines[] = {
    "TO MAKE A CALOTYPE",
    "",
    "Brush good paper with silver nitrate,",
    "dry it, and dip it in potassium iodide.",
    "Before use, wash it with gallic acid",
    "and silver. Expose it for a minute in",
    "the sun: nothing shows yet. A second",
    "wash brings the picture out, dark where",
    "the scene was light. Fix it, wax it,",
    "and print as many copies as you like.",
};

static calo_status save(calo_context *ctx, const calo_image *image, const char *name,
                        const char *ending)
{
    char path[64];
    snprintf(path, sizeof path, "%s%s", name, ending);
    return calo_save(ctx, image, path, NULL);
}

static calo_status write_view(calo_context *ctx, int view, const char *name, int width)
{
    CALO_SCOPED calo_image *radiance = NULL;
    CALO_TRY(scene_view(ctx, view, width, 2 * width / 3, SCENE_FINE, &radiance));
    return save(ctx, radiance, name, ".pfm");
}

static calo_status write_depth(calo_context *ctx, int view, const char *name, int width)
{
    scene_geometry geometry;
    CALO_TRY(scene_geometry_of(ctx, view, width, 2 * width / 3, &geometry));
    CALO_SCOPED calo_image *depth = geometry.depth;
    calo_image_free(geometry.normals);
    return save(ctx, depth, name, "-depth.pfm");
}

static calo_status write_page(calo_context *ctx)
{
    const int width = 900, height = 600, margin = 50, pitch = 50, columns = 39;
    CALO_SCOPED calo_image *page = NULL;
    CALO_TRY(calo_image_new(ctx, width, height, 3, CALO_U8, &page));
    memset(page->pixels, 255, page->stride * height);
    for (int i = 0; i < CALO_COUNT(page_lines); i++) {
        char line[64]; /* padded, since lines are centred */
        snprintf(line, sizeof line, "%-*s", columns, page_lines[i]);
        draw_text(page, line, (area){margin, margin + i * pitch, width - 2 * margin, pitch});
    }
    return save(ctx, page, "page", ".png");
}

static calo_status write_props(calo_context *ctx, int width)
{
    for (int view = 0; scene_view_names[view]; view++) {
        CALO_TRY(write_view(ctx, view, scene_view_names[view], width));
        CALO_TRY(write_depth(ctx, view, scene_view_names[view], width));
    }
    CALO_TRY(write_view(ctx, SCENE_LAKE, "lake", width));
    return write_page(ctx);
}

int main(int argc, char **argv)
{
    const long width = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (width < 3 || width > 16384) {
        fputs("usage: render-props WIDTH\n", stderr);
        return CALO_BAD_USAGE;
    }
    calo_context *ctx = calo_context_new(NULL);
    calo_status status = ctx ? write_props(ctx, (int)width) : CALO_SYSTEM_FAILURE;
    if (status != CALO_OK)
        fprintf(stderr, "render-props: %s\n", ctx ? calo_message(ctx) : "out of memory");
    calo_context_free(ctx);
    return (int)status;
}
