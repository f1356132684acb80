/* calo-samples: writes a bracket of the sample room and its true radiance, or with --views the
 * pictures that calo eval uses when it is given none. */
#include <calotype/file.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/context.h"
#include "scene.h"

enum {
    USUAL_WIDTH = 1200,
    MAX_WIDTH = 16384,
};

/* From one that holds the clouds to one that shows what is under the table. */
static const double bracket[] = {1.0 / 500, 1.0 / 125, 1.0 / 30, 1.0 / 8, 1.0 / 2, 2};

static calo_status save(calo_context *ctx, const calo_image *image, const char *folder,
                        const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return calo_fail(ctx, CALO_BAD_USAGE, "the folder's name is too long");
    return calo_save(ctx, image, path, NULL);
}

static calo_status write_bracket(calo_context *ctx, const char *folder, int width)
{
    CALO_SCOPED calo_image *radiance = NULL;
    CALO_TRY(scene_radiance(ctx, width, (2 * width + 1) / 3, SCENE_FINE, &radiance));
    for (int i = 0; i < CALO_COUNT(bracket); i++) {
        CALO_SCOPED calo_image *frame = NULL;
        CALO_TRY(camera_shoot(ctx, radiance, camera_defaults(bracket[i]), &frame));
        char name[32];
        snprintf(name, sizeof name, "room-%d.jpg", i + 1);
        CALO_TRY(save(ctx, frame, folder, name));
    }
    return save(ctx, radiance, folder, "radiance.pfm");
}

static calo_status write_views(calo_context *ctx, const char *folder, int width)
{
    for (int i = 0; scene_view_names[i]; i++) {
        CALO_SCOPED calo_image *radiance = NULL;
        CALO_TRY(scene_view(ctx, i, width, (2 * width + 1) / 3, SCENE_FINE, &radiance));
        char name[32];
        snprintf(name, sizeof name, "%s.pfm", scene_view_names[i]);
        CALO_TRY(save(ctx, radiance, folder, name));
    }
    return CALO_OK;
}

static calo_status write_samples(calo_context *ctx, bool views, const char *folder, int width)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "%s: %s", folder, strerror(errno));
    return (views ? write_views : write_bracket)(ctx, folder, width);
}

int main(int argc, char **argv)
{
    bool views = argc > 1 && strcmp(argv[1], "--views") == 0;
    argc -= views;
    argv += views;
    char *rest = "";
    long width = argc == 3 ? strtol(argv[2], &rest, 10) : USUAL_WIDTH;
    if (argc < 2 || argc > 3 || argv[1][0] == '-' || *rest || width < 1 || width > MAX_WIDTH) {
        fprintf(stderr,
                "usage: calo-samples [--views] DIR [WIDTH]\n"
                "Writes the bracket room-*.jpg and the true radiance.pfm, replacing no file.\n"
                "With --views it writes the radiance of several views of the room instead.\n"
                "WIDTH is from 1 to %d pixels, and %d by default.\n",
                MAX_WIDTH, USUAL_WIDTH);
        return CALO_BAD_USAGE;
    }
    calo_context *ctx = calo_context_new(NULL);
    calo_status status = ctx ? write_samples(ctx, views, argv[1], (int)width) : CALO_SYSTEM_FAILURE;
    if (status != CALO_OK)
        fprintf(stderr, "calo-samples: %s\n", ctx ? calo_message(ctx) : "out of memory");
    calo_context_free(ctx);
    return (int)status;
}
