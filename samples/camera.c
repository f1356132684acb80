/* A simulated camera: calo_degrade, set up in a photographer's terms. */
#include "scene.h"

#include <calotype/degrade.h>

#include "core/random.h"
#include "ops/measure/degrade/sensor.h"

camera_settings camera_defaults(double seconds)
{
    return (camera_settings){.seconds = seconds, .full_well = 20000, .read_noise = 3, .clip = 1};
}

float camera_response(float exposure)
{
    float power = powf(calo_clampf(exposure, 0, 1), calo_film_contrast);
    return (1 + calo_film_shoulder) * power / (power + calo_film_shoulder);
}

calo_status camera_shoot(calo_context *ctx, const calo_image *radiance, camera_settings camera,
                         calo_image **frame)
{
    calo_degrade_params params = calo_degrade_defaults();
    params.exposure = camera.seconds;
    params.shot_noise = camera.full_well;
    params.noise = camera.full_well > 0 ? 255 * camera.read_noise / camera.full_well : 0;
    params.saturation = camera.clip;
    params.response = CALO_RESPONSE_FILM;
    params.quantise = 8;
    params.seed = calo_random_below(camera.seed, llround(camera.seconds * 1e9), INT32_MAX);
    params.seed_by = CALO_SEED_BY_NOTHING;

    calo_result result;
    CALO_TRY(calo_degrade(ctx, radiance, &params, &result));
    *frame = result.image;
    return CALO_OK;
}
