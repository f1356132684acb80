/* The one pass that makes the picture: the camera's colours to the picture's, then the look. */
#include "core/simd.h"
#include "ops/camera/demosaic/bayer.h"
#include "ops/camera/develop/development.h"

/* The natural look's curve is x^contrast / (x^contrast + knee), scaled to end at 1. It keeps middle
 * grey, where its slope is then near 1.15 stops a stop, as in a camera's neutral style. */
static const float contrast = 1.35f, middle_grey = 0.18f;

/* However far the exposure is turned down, the shoulder keeps this much room. */
static const float lowest_white = 1;

typedef struct curve {
    float knee, scale;
} curve;

typedef struct rendering {
    const calo_development *job;
    const calo_image *picture;
    float matrix[3][4]; /* with the gain */
    float gain;
    curve tones;
} rendering;

static curve curve_up_to(float white)
{
    const float top = powf(white, contrast), grey = powf(middle_grey, contrast);
    const float knee = grey * top * (1 - middle_grey) / (middle_grey * top - grey);
    return (curve){knee, (top + knee) / top};
}

VF_INLINE vf toned(curve tones, vf light)
{
    const vf raised = vf_pow(light, contrast);
    return vf_min(tones.scale * raised / (raised + tones.knee), vf_splat(1));
}

/* The curve takes the highest and the lowest colour, and the third keeps its place between them.
 * That keeps the hue, also of a colour that is beyond the gamut, and fades highlights to white. */
VF_INLINE void apply_look(curve tones, vf rgb[3])
{
    const vf high = vf_max(rgb[0], vf_max(rgb[1], rgb[2])),
             low = vf_min(rgb[0], vf_min(rgb[1], rgb[2]));
    const vf new_low = toned(tones, low);
    const vf stretch = (toned(tones, high) - new_low) / vf_at_least(high - low, 1e-9f);
    for (int c = 0; c < 3; c++)
        rgb[c] = new_low + (rgb[c] - low) * stretch;
}

/* The matrix can take a clipped colour well below the others' ceiling, where it would pass for a
 * measurement. This scales the pixel back up, so that whatever is clipped has a channel at white.
 */
VF_INLINE void show_clipping(vf fill, float white, vf rgb[3])
{
    const vf peak = vf_at_least(vf_max(rgb[0], vf_max(rgb[1], rgb[2])), 0.1f * white);
    const vf lift = vf_at_least(white / peak - 1, 0) * vf_smoothstep(fill, 0.97f, 0.995f);
    for (int c = 0; c < 3; c++)
        rgb[c] *= 1 + lift;
}

static void render_tile(calo_tile *tile, const void *data)
{
    const rendering r = *(const rendering *)data;
    const int colours = r.job->sensor.colours;
    const bool natural = r.job->params.look == CALO_LOOK_NATURAL;
    const bool clips = r.job->params.highlights == CALO_HIGHLIGHTS_CLIP;
    const float ceiling = calo_lowest_ceiling(r.job);
    calo_plane camera[4];
    calo_load_balanced(tile, r.job, camera);
    const calo_block block = calo_block_new(tile, tile->area, calo_colours(r.picture), false);
    CALO_EACH_VECTOR (x, y, block.area) {
        vf rgb[3] = {0}, highest = {0};
        for (int c = 0; c < colours; c++) {
            const vf light = vf_at(camera[c], x, y);
            highest = vf_max(highest, light);
            for (int row = 0; row < 3; row++)
                rgb[row] += r.matrix[row][c] * light;
        }
        if (clips)
            show_clipping(highest / ceiling, r.gain * ceiling, rgb);
        if (natural)
            apply_look(r.tones, rgb);
        for (int c = 0; c < 3; c++)
            if (c < block.colours)
                vf_put(block.colour[c], x, y, rgb[c]);
    }
    calo_block_store(tile, (calo_view){r.picture, CALO_LINEAR}, &block);
}

calo_status calo_render_raw(calo_context *ctx, const calo_development *job,
                            const calo_image *picture)
{
    const calo_space srgb = calo_space_named(CALO_SRGB);
    const calo_matrix onward = calo_matrix_between(&srgb, &picture->space);
    rendering r = {job, picture, .gain = (float)exp2(job->params.gain + job->params.exposure)};
    for (int row = 0; row < 3; row++)
        for (int c = 0; c < job->sensor.colours; c++)
            for (int k = 0; k < 3; k++)
                r.matrix[row][c] += r.gain * onward.m[row][k] * job->sensor.to_srgb[k][c];

    /* White is where every colour has clipped. */
    const float brightest =
        calo_recovers(job) ? calo_highest_ceiling(job) : calo_lowest_ceiling(job);
    r.tones = curve_up_to(calo_maxf(r.gain * brightest, lowest_white));
    return calo_tiles(
        ctx, &(calo_job){picture->width, picture->height, render_tile, &r, CALO_DEMOSAIC_TILE_WIDTH,
                         calo_demosaic_tile_height(job->params.method), .progress = true});
}
