/* A flat frame is shrunk and smoothed, so that its noise is not printed into the photograph. A blur
 * would flatten the falloff at the edges, just where it is steepest. Fitting a parabola around each
 * sample does not: Savitzky and Golay's filter, here with Gaussian weights. */
#include "ops/lens/devignette/flat.h"

#include "core/simd.h"
#include "math/linear.h"
#include "math/planes.h"
#include "math/shrink.h"
#include "math/transpose.h"
#include "ops/lens/devignette/gain.h"
#include "ops/lens/devignette/overlay.h"

/* The parabola's weights, in the small copy's samples. */
static const double sigma = 2;
enum {
    REACH = 6,
    MARGIN = 2, /* samples beyond each edge, so that the outermost pixels lie between samples */
};

/* A colour that is this much weaker than the strongest, at the centre, is mostly noise. */
static const double faintest_colour = 0.02;

/* The centre of a usable frame of integers is brighter than the first. No lens makes any part
 * brighter than the centre by the second. */
static const double darkest_centre = 0.002, greatest_excess = 2;

typedef struct shading {
    const calo_image *flat, *small;
    int factor;
    calo_plane light[3]; /* the small copy, smoothed, with its margin */
    int colours;
    double centre[3], strength;
    calo_overlay overlay;
} shading;

/* Smoothing. */

/* The weights of samples `first` to `last` in the fitted parabola's value at `at`. The last sample
 * along a side of `length` samples may be cut short, which moves its centre and lowers its say. */
static void parabola_weights(int at, int first, int last, double length, float *weights)
{
    const int terms = calo_mini(3, (int)ceil(length));
    double rows[2 * REACH + 1][3], says[2 * REACH + 1], solution[3] = {0};
    calo_least_squares system = {terms};
    for (int i = 0; i <= last - first; i++) {
        const double size = fmin(length - (first + i), 1);
        const double t = (first + i + (size - 1) / 2 - at) / sigma;
        memcpy(rows[i], (double[]){1, t, t * t}, sizeof rows[i]);
        says[i] = size * exp(-t * t / 2);
        calo_least_squares_add(&system, rows[i], 0, says[i]);
    }
    system.right[0] = 1; /* which solves for the first row of the inverse */
    calo_least_squares_solve(&system, solution);
    for (int i = 0; i <= last - first; i++)
        weights[i] =
            (float)(says[i] * (solution[0] + solution[1] * rows[i][1] + solution[2] * rows[i][2]));
}

/* Smooths down the columns and adds the margin, then turns the result. */
static calo_plane smooth_and_turn(calo_tile *tile, calo_plane from, double length)
{
    const calo_plane to = calo_tile_plane(tile, from.width, from.height + 2 * MARGIN);
    for (int y = 0; y < to.height; y++) {
        const int nearest = calo_clampi(y - MARGIN, 0, from.height - 1);
        const int first = calo_maxi(nearest - REACH, 0);
        const int last = calo_mini(nearest + REACH, from.height - 1);
        float weights[2 * REACH + 1];
        parabola_weights(y - MARGIN, first, last, length, weights);
        for (int x = 0; x < to.width; x += VF_LANES) {
            vf sum = {0};
            for (int j = first; j <= last; j++)
                sum += weights[j - first] * vf_at(from, x, j);
            vf_put(to, x, y, sum);
        }
    }
    return calo_transposed(tile, to);
}

/* The small copy is one tile. */
static void smooth_tile(calo_tile *tile, const void *data)
{
    const shading *job = data;
    const double width = (double)job->flat->width / job->factor;
    const double height = (double)job->flat->height / job->factor;
    const calo_block block = calo_block_load(tile, (calo_view){job->small}, tile->area);
    if (job->colours == 1)
        calo_block_luminance(&block, calo_space_luminance(&job->flat->space), block.colour[0]);
    for (int c = 0; c < job->colours; c++) {
        const calo_plane turned = smooth_and_turn(tile, block.colour[c], height);
        calo_plane_copy(smooth_and_turn(tile, turned, width), job->light[c]);
    }
}

/* Reading the smoothed frame. */

static double light_at(const shading *job, int colour, calo_point pixel)
{
    const calo_plane light = job->light[colour];
    const float shift = MARGIN - 0.5f, scale = 1 / (float)job->factor;
    const float x = calo_clampf(((float)pixel.x + 0.5f) * scale + shift, 0, (float)light.width - 1);
    const float y =
        calo_clampf(((float)pixel.y + 0.5f) * scale + shift, 0, (float)light.height - 1);
    const int left = calo_mini((int)x, light.width - 2), top = calo_mini((int)y, light.height - 2);
    const float *above = calo_row(light, top) + left, *below = above + light.stride;
    return calo_lerpf(calo_lerpf(above[0], above[1], x - (float)left),
                      calo_lerpf(below[0], below[1], x - (float)left), y - (float)top);
}

static void brightness_at(const void *data, calo_point pixel, double *brightness)
{
    const shading *job = data;
    const calo_point there = calo_overlay_point(&job->overlay, pixel);
    for (int c = 0; c < job->colours; c++) {
        const double share = light_at(job, c, there) / job->centre[c];
        brightness[c] = pow(fmin(fmax(share, 0.01), 100), job->strength);
    }
}

/* Takes each colour's level at the lens's centre. A colour that the light lacked follows the
 * strongest one. */
static calo_status meter(calo_context *ctx, shading *job)
{
    int strongest = 0;
    for (int c = 0; c < job->colours; c++) {
        job->centre[c] = light_at(job, c, job->overlay.centre);
        strongest = job->centre[c] > job->centre[strongest] ? c : strongest;
    }
    const double level = job->centre[strongest];
    if (!(level > (job->flat->type == CALO_F32 ? 0 : darkest_centre)))
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "%s is black at its centre; a flat frame shows an evenly lit blank",
                         calo_image_name(job->flat));
    for (int c = 0; c < job->colours; c++)
        if (job->centre[c] < faintest_colour * level) {
            job->light[c] = job->light[strongest];
            job->centre[c] = level;
        }
    return CALO_OK;
}

/* The share of a plane's samples above a level. */
static double share_above(calo_plane plane, double level)
{
    double count = 0;
    CALO_EACH_VECTOR (x, y, plane) {
        vi above = vf_first(plane.width - x) & (vf_at(plane, x, y) > (float)level);
        count += vf_sum(vf_keep(above, vf_splat(1)));
    }
    return count / plane.width / plane.height;
}

static void warn_of_faults(calo_context *ctx, const shading *job)
{
    double clipped = 0, excess = 0;
    for (int c = 0; c < job->colours; c++) {
        clipped = fmax(clipped, share_above(job->light[c], 0.995));
        excess = fmax(excess, share_above(job->light[c], greatest_excess * job->centre[c]));
    }
    if (job->flat->type != CALO_F32 && clipped > 0.05)
        calo_report(ctx, CALO_NOTICE, "%s is clipped, so it corrects too little; expose it less",
                    calo_image_name(job->flat));
    if (excess > 0.01)
        calo_report(ctx, CALO_NOTICE, "%s is far from evenly lit; check that it is the flat frame",
                    calo_image_name(job->flat));
}

static bool is_monochrome(const calo_image *photo)
{
    const size_t size = calo_type_size(photo->type), step = calo_pixel_size(photo);
    for (int y = 0; y < photo->height && calo_colours(photo) == 3; y++) {
        const uint8_t *pixel = calo_image_row(photo, y);
        for (int x = 0; x < photo->width; x++, pixel += step)
            if (memcmp(pixel, pixel + size, 2 * size) != 0)
                return false;
    }
    return true;
}

calo_status calo_divide_by_flat(calo_context *ctx, const calo_image *photo, const calo_image *flat,
                                double smooth, double strength, calo_image **divided)
{
    const double blur = smooth / 100 * hypot(flat->width, flat->height);
    shading job = {
        flat,
        .factor = calo_maxi((int)lround(blur / sigma), 1),
        .colours = is_monochrome(photo) ? 1 : 3, /* colour shading would only tint it */
        .strength = strength,
    };
    CALO_TRY(calo_overlay_flat(ctx, photo, flat, &job.overlay));

    calo_stage(ctx, "smoothing the flat frame", 0.35);
    CALO_SCOPED calo_image *small = NULL;
    CALO_TRY(calo_shrink(ctx, (calo_view){flat, CALO_LINEAR}, job.factor, &small));
    job.small = small;
    const int width = small->width + 2 * MARGIN, height = small->height + 2 * MARGIN;
    CALO_SCOPED calo_planes planes = {0};
    CALO_TRY(calo_planes_new(ctx, width, height, job.colours, &planes));
    for (int c = 0; c < job.colours; c++)
        job.light[c] = calo_planes_take(&planes);
    CALO_TRY(calo_tiles(ctx, &(calo_job){small->width, small->height, smooth_tile, &job,
                                         small->width, small->height}));
    CALO_TRY(meter(ctx, &job));
    warn_of_faults(ctx, &job);

    calo_stage(ctx, "brightening", 0.65);
    const calo_mesh brightness = {photo->width, photo->height, job.colours, brightness_at, &job};
    return calo_brighten(ctx, photo, &brightness, divided);
}
