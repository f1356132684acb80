#include "ops/measure/degrade/optics.h"

#include "core/simd.h"
#include "math/resample.h"
#include "math/rescale.h"
#include "ops/lens/model_mesh.h"

typedef struct optics_job {
    const calo_image *from, *to;
    calo_mesh mesh;
    const calo_curve *curve;
} optics_job;

static calo_status run(calo_context *ctx, void (*each)(calo_tile *, const void *),
                       const optics_job *job)
{
    return calo_tiles(ctx, &(calo_job){job->to->width, job->to->height, each, job, 256, 64});
}

static void position_at(const void *origin, calo_point pixel, double *position)
{
    const calo_point in_scene = calo_from_taken(origin, pixel);
    position[0] = in_scene.x;
    position[1] = in_scene.y;
}

static void resample_tile(calo_tile *tile, const void *data)
{
    const optics_job *job = data;
    calo_plane planes[2];
    calo_mesh_planes(tile, &job->mesh, planes);
    const calo_positions positions = {tile->area, planes[0], planes[1]};
    calo_block block = calo_block_resample(tile, (calo_view){job->from, CALO_PREMULTIPLIED},
                                           &positions, CALO_LANCZOS_CLAMPED);
    calo_block_settle_alpha(&block);
    calo_block_store(tile, (calo_view){job->to, CALO_PREMULTIPLIED}, &block);
}

calo_status calo_image_through_lens(calo_context *ctx, const calo_image *scene,
                                    const calo_homography *motion, const calo_lens *lens,
                                    const calo_image *to)
{
    const calo_homography camera = calo_camera_matrix(&lens->camera);
    calo_homography to_axis;
    calo_homography_invert(&camera, &to_axis);
    const calo_homography moved = calo_homography_compose(motion, &to_axis);
    const calo_origin origin = calo_origin_new(&moved, &lens->distortion, &camera);
    const optics_job job = {scene, to, {to->width, to->height, 2, position_at, &origin}};
    return run(ctx, resample_tile, &job);
}

static void brightness_at(const void *lens, calo_point pixel, double *brightness)
{
    *brightness = calo_lens_brightness(lens, pixel);
}

static void darken_tile(calo_tile *tile, const void *data)
{
    const optics_job *job = data;
    calo_plane brightness;
    calo_mesh_planes(tile, &job->mesh, &brightness);
    const calo_block block = calo_block_load(tile, (calo_view){job->from, CALO_LINEAR}, tile->area);
    for (int c = 0; c < block.colours; c++) {
        const calo_plane light = block.colour[c];
        calo_plane_decode(light, job->curve);
        CALO_EACH_VECTOR (x, y, light)
            vf_put(light, x, y, vf_at(light, x, y) * vf_at_least(vf_at(brightness, x, y), 0));
        calo_plane_encode(light, job->curve);
    }
    calo_block_store(tile, (calo_view){job->to, CALO_LINEAR}, &block);
}

calo_status calo_darken_corners(calo_context *ctx, const calo_image *from, const calo_lens *lens,
                                const calo_curve *curve, const calo_image *to)
{
    const optics_job job = {from, to, {to->width, to->height, 1, brightness_at, lens}, curve};
    return run(ctx, darken_tile, &job);
}
