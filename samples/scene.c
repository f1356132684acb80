#include "scene.h"

#include "core/image.h"
#include "render.h"

const char *const scene_view_names[] = {"room", "books", "table", "tree", NULL};

/* After the room's own view. */
static const struct {
    vec3 eye, target;
    float half_view;
} close_ups[] = {
    {{-0.75f, 1.35f, -1.75f}, {-1.55f, 1.4f, -0.2f}, 0.42f},
    {{0.35f, 1.25f, -2.5f}, {1.15f, 0.95f, -0.55f}, 0.42f},
    {{0.1f, 1.3f, -2.5f}, {-1.7f, 1.25f, -0.95f}, 0.4f},
    [SCENE_LAKE - 1] = {{0.3f, 1.5f, 0.5f}, {0.3f, 1.53f, 1.5f}, 0.2f},
};

static scene_room *new_room(calo_context *ctx, int view)
{
    scene_room *room = calo_alloc_zeroed(ctx, 1, sizeof *room);
    if (!room)
        return NULL;
    scene_furnish(room);
    if (view > 0) {
        room->eye = close_ups[view - 1].eye;
        room->target = close_ups[view - 1].target;
        room->half_view = close_ups[view - 1].half_view;
    }
    return room;
}

calo_status scene_view(calo_context *ctx, int view, int width, int height, int passes,
                       calo_image **radiance)
{
    CALO_SCOPED scene_room *room = new_room(ctx, view);
    if (!room)
        return CALO_SYSTEM_FAILURE;
    CALO_SCOPED calo_image *image = NULL;
    CALO_TRY(calo_image_new(ctx, width, height, 3, CALO_F32, &image));
    CALO_TRY(CALO_DISPATCH(scene_render)(ctx, room, passes, image));
    *radiance = CALO_TAKE(image);
    return CALO_OK;
}

calo_status scene_radiance(calo_context *ctx, int width, int height, int passes,
                           calo_image **radiance)
{
    return scene_view(ctx, 0, width, height, passes, radiance);
}

calo_status scene_geometry_of(calo_context *ctx, int view, int width, int height,
                              scene_geometry *geometry)
{
    CALO_SCOPED scene_room *room = new_room(ctx, view);
    if (!room)
        return CALO_SYSTEM_FAILURE;
    CALO_SCOPED calo_image *depth = NULL;
    CALO_SCOPED calo_image *normals = NULL;
    CALO_TRY(calo_image_new(ctx, width, height, 1, CALO_F32, &depth));
    CALO_TRY(calo_image_new(ctx, width, height, 3, CALO_F32, &normals));
    depth->kind = normals->kind = CALO_DATA;
    CALO_DISPATCH(scene_measure)(room, depth, normals);
    *geometry =
        (scene_geometry){CALO_TAKE(depth), CALO_TAKE(normals), width / (2.0 * room->half_view)};
    return CALO_OK;
}
