#include "support/bracket.h"

calo_image *room_radiance(int width, int height, int passes)
{
    calo_image *radiance = NULL;
    OK(scene_radiance(ctx, width, height, passes, &radiance));
    return keep(radiance);
}

calo_image *room(int width, int height)
{
    calo_image *radiance = room_radiance(width, height, SCENE_DRAFT);
    EACH_SAMPLE (radiance, x, y, c)
        set_sample(radiance, x, y, c, 0.3 * sample_at(radiance, x, y, c));
    return radiance;
}

calo_image *copy_of(const calo_image *image)
{
    calo_image *copy = NULL;
    OK(calo_image_like(ctx, image, (calo_layout){.type = CALO_F32}, &copy));
    EACH_SAMPLE (copy, x, y, c)
        set_sample(copy, x, y, c, sample_at(image, x, y, c));
    return keep(copy);
}

calo_image *with_walker(const calo_image *radiance, int left)
{
    calo_image *scene = copy_of(radiance);
    EACH_SAMPLE (scene, x, y, c)
        if (x >= left && x < left + scene->width / 12 && y > scene->height / 5 &&
            y < scene->height * 4 / 5)
            set_sample(scene, x, y, c, c == 2 ? 0.3 : 0.1);
    return scene;
}

calo_image *shoot(const calo_image *radiance, camera_settings camera)
{
    calo_image *frame = NULL;
    OK(camera_shoot(ctx, radiance, camera, &frame));
    return keep(frame);
}

double bracket_seconds(int frame)
{
    return exp2(2 * frame - 8);
}

calo_frames bracket_of(const calo_image *radiance)
{
    const calo_image **frames = keep(calo_alloc(ctx, BRACKET_FRAMES, sizeof(calo_image *)));
    for (int i = 0; i < BRACKET_FRAMES; i++)
        frames[i] = shoot(radiance, camera_defaults(bracket_seconds(i)));
    return (calo_frames){frames, BRACKET_FRAMES};
}
