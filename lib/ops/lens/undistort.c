#include <calotype/lens.h>

#include "core/operation.h"
#include "ops/geometry/resampling.h"
#include "ops/lens/undistort/lens.h"

#define AT(field) offsetof(calo_undistort_params, field)

static const calo_choice models[] = {
    {"brown", CALO_LENS_BROWN, "Brown-Conrady, as in OpenCV: k1,k2,p1,p2,k3,k4,k5,k6"},
    {"ptlens", CALO_LENS_PTLENS, "as in Hugin and Lensfun: a,b,c"},
    {"fisheye", CALO_LENS_FISHEYE, "as in OpenCV's fisheye module: k1,k2,k3,k4"},
    {"none", CALO_LENS_IDEAL, "leave distortion alone, whatever is known of the lens"},
    {0},
};

static const calo_choice fits[] = {
    {"crop", CALO_UNDISTORT_CROP, "the same size, showing the most without an empty border"},
    {"all", CALO_UNDISTORT_ALL, "the whole picture, on a canvas to suit"},
    {"none", CALO_UNDISTORT_NONE, "the same size and camera matrix"},
    {0},
};

static const calo_param table[] = {
    {"profile", CALO_PARAM_TEXT_FILE, AT(profile), .unit = "FILE",
     .help = "a lens profile, as 'calo calibrate' writes"},
    {"coeffs", CALO_PARAM_NUMBERS, AT(coeffs), NULL, -1e6, 1e6, .unit = "LIST",
     .help = "the model's coefficients; those left out are zero"},
    {"camera", CALO_PARAM_NUMBERS, AT(camera), NULL, -CALO_MAX_SIDE, CALO_MAX_SIDE, .count = 4,
     .unit = "FX,FY,CX,CY", .help = "the camera matrix that goes with them, in pixels"},
    {"model", CALO_PARAM_CHOICE, AT(model), "brown", .choices = models, .unit = "NAME",
     .help = "what the coefficients mean"},
    {"lens", CALO_PARAM_TEXT, AT(lens), .unit = "NAME",
     .help = "the lens in Lensfun's database, in place of the one that EXIF names"},
    {"focal-length", CALO_PARAM_NUMBER, AT(focal_length), NULL, 0.5, 10000, .unit = "MM",
     .help = "for Lensfun, in place of what EXIF says"},
    {"f-number", CALO_PARAM_NUMBER, AT(f_number), NULL, 0.5, 256, .unit = "N",
     .help = "likewise, the aperture"},
    {"crop-factor", CALO_PARAM_NUMBER, AT(crop_factor), NULL, 0.1, 20, .unit = "FACTOR",
     .help = "of the sensor, where Lensfun does not know the camera"},
    {"ca", CALO_PARAM_TEXT, AT(ca), .unit = "auto|lens|off|R,B",
     .help = "colour fringes: measured, as the lens's data say, left, or by the scales of red and "
             "blue; by default the lens's, if the picture shows them"},
    {"vignetting", CALO_PARAM_FLAG, AT(vignetting),
     .help = "also brighten the corners, as the profile or Lensfun says"},
    {"fit", CALO_PARAM_CHOICE, AT(fit), "crop", .choices = fits, .unit = "NAME",
     .help = "how to frame the result"},
    {"filter", CALO_PARAM_CHOICE, AT(filter), "bicubic", .choices = calo_filter_choices,
     .unit = "NAME",
     .help = "how to interpolate; for radiance or alpha, bicubic means lanczos-clamped"},
    {"inverse", CALO_PARAM_FLAG, AT(inverse), .help = "add the lens's faults instead"},
    {0},
};

static calo_status run(calo_context *ctx, calo_frames inputs, const void *untyped,
                       calo_result *result)
{
    const calo_undistort_params *params = untyped;
    const calo_image *image = inputs.images[0];
    calo_correction correction;
    calo_stage(ctx, "lens", 0.1);
    CALO_TRY(calo_choose_lens(ctx, image, params, &correction, result));
    if (!correction.lens.known)
        return calo_image_share(ctx, image, &result->image);

    calo_stage(ctx, "resample", 0.7);
    CALO_TRY(calo_correction_frame(ctx, image, params->fit, &correction));
    const calo_layout layout = {correction.width, correction.height};
    CALO_TRY(calo_image_like(ctx, image, layout, &result->image));
    calo_correction_record(&correction, image, result->image);
    return CALO_DISPATCH(calo_correction_apply)(ctx, image, &correction, params->filter,
                                                result->image);
}

const calo_op calo_undistort_op = {
    .name = "undistort",
    .summary = "straighten lines that the lens bent, and remove its colour fringes",
    .input_label = "PHOTO",
    .description = "Corrects distortion, colour fringes and, on request, vignetting, in one "
                   "resampling. With no options the lens is looked up in Lensfun's database by the "
                   "photograph's EXIF. What was corrected is recorded in the metadata, and is "
                   "never corrected twice.",
    .examples = "# a folder, with each lens found by its EXIF\n"
                "calo undistort shoot/*.jpg --vignetting -o straight/\n"
                "# a camera of your own, calibrated once\n"
                "calo undistort frame.png --profile lens.json -o straight.png\n"
                "# OpenCV's camera matrix and coefficients\n"
                "calo undistort in.png --camera 800,800,319.5,239.5 --coeffs=-0.2,0.05 --fit none "
                "-o out.png\n"
                "# colour fringes from any lens, measured in the picture\n"
                "calo undistort old.tif --ca auto -o clean.tif\n",
    .params = table,
    .params_size = sizeof(calo_undistort_params),
    .check = calo_check_lens_options,
    .run = run,
};

calo_undistort_params calo_undistort_defaults(void)
{
    calo_undistort_params params;
    calo_params_init(table, &params);
    return params;
}

calo_status calo_undistort(calo_context *ctx, const calo_image *image,
                           const calo_undistort_params *params, calo_result *result)
{
    return calo_run_one(ctx, &calo_undistort_op, image, params, result);
}
