/* Lensfun supplies the coefficients, interpolated for the shot. They are restated here for a
 * calo_lens, and none of its own code touches a pixel. */
#include "ops/lens/database.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "io/config.h"
#include "io/library.h"
#include "ops/lens/database_match.h"

/* clang-format off */
#define FUNCTIONS(f) \
    f(lf_db_new) f(lf_db_load) f(lf_db_get_cameras) f(lf_db_get_lenses) f(lf_db_get_mounts) \
    f(lf_lens_interpolate_distortion) f(lf_lens_interpolate_tca) \
    f(lf_lens_interpolate_vignetting) f(lf_lens_interpolate_real_focal)
/* clang-format on */
CALO_LIBRARY(lensfun, CALO_LIBLENSFUN, "looking up a lens", FUNCTIONS);

/* EXIF seldom says how far away the subject was, and vignetting hardly depends on it. In metres. */
static const float far_away = 1000;

/* Of a 36 by 24 mm frame, which crop factors refer to. */
static const double half_diagonal_mm = 21.6333;

static lfDatabase *database;
static calo_catalogue catalogue; /* empty if the database could not be read */

/* LeakSanitizer's, and NULL without it. */
void pause_leak_check(void) __asm__("__lsan_disable") __attribute__((weak));
void resume_leak_check(void) __asm__("__lsan_enable") __attribute__((weak));

/* Lensfun 0.3.3 leaks one path here, which would fail every program that is checked for leaks. */
static lfError load_files(void)
{
    if (pause_leak_check)
        pause_leak_check();
    const lfError error = lensfun.lf_db_load(database);
    if (resume_leak_check)
        resume_leak_check();
    return error;
}

/* Lensfun parses numbers by the locale. It switches the process's to "C" and back, which would not
 * reach a thread that has a locale of its own. */
static void read_database(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return;
    const locale_t before = uselocale(plain);
    database = lensfun.lf_db_new();
    if (load_files() == LF_NO_ERROR)
        catalogue = (calo_catalogue){lensfun.lf_db_get_cameras(database),
                                     lensfun.lf_db_get_lenses(database),
                                     lensfun.lf_db_get_mounts(database)};
    uselocale(before);
    freelocale(plain);
}

static calo_status open_database(calo_context *ctx)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (calo_library_load(ctx, &lensfun.library) != CALO_OK)
        return CALO_BAD_INPUT;
    pthread_once(&once, read_database);
    if (!catalogue.lenses)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "Lensfun's database cannot be read; install it (liblensfun-data-v1)");
    return CALO_OK;
}

/* The settings that a correction depends on. */
typedef struct setting {
    float focal_length, f_number;
    double crop_factor;
} setting;

/* An entry's radii are in half diagonals of the sensor that it was measured on, for vignetting, and
 * otherwise in half its height. These give both in half diagonals of the photograph. */

static double corner_unit(const lfLens *entry, const setting *at)
{
    return at->crop_factor / entry->CropFactor;
}

static double height_unit(const lfLens *entry, const setting *at)
{
    return corner_unit(entry, at) / hypot(entry->AspectRatio, 1);
}

/* As calo_distortion has it; NaN for a lens that is no fisheye. */
static double projection_of(const lfLens *entry)
{
    switch (entry->Type) {
    case LF_FISHEYE:
        return 0;
    case LF_FISHEYE_STEREOGRAPHIC:
        return 0.5;
    case LF_FISHEYE_EQUISOLID:
        return -0.5;
    case LF_FISHEYE_ORTHOGRAPHIC:
        return -1;
    default:
        return NAN;
    }
}

/* A measured focal length includes the scale that the polynomial has in the middle. */
static void add_projection(const lfLens *entry, const setting *at, double *k)
{
    lfLensCalibRealFocal measured;
    double millimetres = at->focal_length;
    if (lensfun.lf_lens_interpolate_real_focal(entry, at->focal_length, &measured))
        millimetres = measured.RealFocal / (1 - k[0] - k[1] - k[2]);
    k[3] = millimetres * at->crop_factor / half_diagonal_mm / height_unit(entry, at);
    k[4] = projection_of(entry);
}

static bool take_distortion(const lfLens *entry, const setting *at, calo_lens *lens)
{
    lfLensCalibDistortion found;
    if (!lensfun.lf_lens_interpolate_distortion(entry, at->focal_length, &found))
        return false;
    lens->distortion = calo_distortion_from_lensfun(&found);
    if (lens->distortion.model == CALO_LENS_PTLENS && !isnan(projection_of(entry)))
        add_projection(entry, at, lens->distortion.k);
    const double half_height = fmin(lens->width, lens->height) / 2;
    lens->camera.fx = lens->camera.fy = height_unit(entry, at) * calo_half_diagonal(lens);
    lens->camera.cx += entry->CenterX * half_height;
    lens->camera.cy += entry->CenterY * half_height;
    return true;
}

/* The terms alternate between red and blue, from the constant up. */
static bool take_fringes(const lfLens *entry, const setting *at, calo_lens *lens)
{
    lfLensCalibTCA found;
    if (!lensfun.lf_lens_interpolate_tca(entry, at->focal_length, &found))
        return false;
    for (size_t power = 0; power < (found.Model == LF_TCA_MODEL_LINEAR ? 1 : 3); power++) {
        const double unit = pow(height_unit(entry, at), (double)power);
        lens->fringes.red[power] = found.Terms[2 * power] / unit - (power == 0);
        lens->fringes.blue[power] = found.Terms[2 * power + 1] / unit - (power == 0);
    }
    return true;
}

static bool take_vignetting(const lfLens *entry, const setting *at, calo_lens *lens)
{
    lfLensCalibVignetting found;
    if (at->f_number == 0 || !lensfun.lf_lens_interpolate_vignetting(
                                 entry, at->focal_length, at->f_number, far_away, &found))
        return false;
    for (int i = 0; i < 3; i++)
        lens->vignetting.k[i] = found.Terms[i] / pow(corner_unit(entry, at), 2 * (i + 1));
    return true;
}

/* A lens may have been measured on several sensors, and for other faults on each. One that is
 * smaller than ours says nothing of our corners; of the rest, the smallest serves best. */
static const lfLens *entry_for(const lfLens *named, const setting *at, calo_lens_fault fault)
{
    const double same_format = 1.08; /* APS-C spans crop factors of 1.5 to 1.61 */
    const lfLens *best = NULL;
    for (const lfLens *const *each = catalogue.lenses; *each; each++) {
        const lfLens *entry = *each;
        if (strcmp(entry->Model, named->Model) != 0 || strcmp(entry->Maker, named->Maker) != 0 ||
            !(calo_measured_faults(entry) & fault) ||
            entry->CropFactor > at->crop_factor * same_format)
            continue;
        if (!best ||
            fabs(entry->CropFactor - at->crop_factor) < fabs(best->CropFactor - at->crop_factor))
            best = entry;
    }
    return best;
}

static calo_status take_faults(calo_context *ctx, const lfLens *named, const setting *at,
                               calo_lens *lens)
{
    bool (*const take[])(const lfLens *, const setting *,
                         calo_lens *) = {take_distortion, take_fringes, take_vignetting};
    for (int bit = 0; bit < CALO_COUNT(take); bit++) {
        const lfLens *entry = entry_for(named, at, (calo_lens_fault)(1 << bit));
        if (entry && take[bit](entry, at, lens))
            lens->known |= 1u << bit;
    }
    if (!lens->known && named->CropFactor > at->crop_factor)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "Lensfun knows '%s' only on a smaller sensor; if the camera cropped the "
                         "picture, give --crop-factor %.3g",
                         named->Model, named->CropFactor);
    return CALO_OK;
}

static double given_or(double given, double otherwise)
{
    return given > 0 ? given : otherwise;
}

/* EXIF's own figure is rough, but it alone tells of a crop mode or a digital zoom. */
static double crop_factor_of(const lfCamera *camera, const calo_shot *shot)
{
    return camera && shot->crop_factor < 1.2 * camera->CropFactor ? camera->CropFactor
                                                                  : shot->crop_factor;
}

calo_status calo_lens_look_up(calo_context *ctx, const calo_image *image,
                              const calo_lens_query *query, calo_lens *lens)
{
    const calo_shot *shot = &image->meta.shot;
    if (!query->name && !shot->model[0] && !shot->lens[0])
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "has no EXIF that names its lens; name it with --lens");
    CALO_TRY(open_database(ctx));
    const lfCamera *camera = calo_match_camera(&catalogue, shot);
    const calo_wanted_lens wanted = {query->name ? query->name : shot->lens, query->name != NULL,
                                     camera, given_or(query->focal_length, shot->focal_length),
                                     query->wanted};
    const lfLens *named = NULL;
    CALO_TRY(calo_match_lens(ctx, &catalogue, &wanted, &named));

    const double only_length = named->MinFocal == named->MaxFocal ? named->MinFocal : 0;
    const setting at = {(float)given_or(wanted.focal_length, only_length),
                        (float)given_or(query->f_number, shot->f_number),
                        given_or(query->crop_factor, crop_factor_of(camera, shot))};
    if (at.focal_length == 0)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "its EXIF does not say how far the lens was zoomed; give --focal-length");
    if (at.crop_factor == 0)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "the size of its camera's sensor is unknown; give --crop-factor, such as "
                         "1.5 for APS-C");

    const calo_history taken = calo_history_of(image);
    *lens = calo_lens_ideal(taken.width, taken.height);
    lens->focal_length = at.focal_length;
    snprintf(lens->name, sizeof lens->name, "%s", named->Model);
    snprintf(lens->camera_name, sizeof lens->camera_name, "%s", shot->model);
    return take_faults(ctx, named, &at, lens);
}
