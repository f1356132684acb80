/* Driving LibRaw: open, check the limits, unpack, and describe the sensor. */
#include <math.h>
#include <string.h>

#include "core/numeric.h"
#include "io/config.h"
#include "io/library.h"
#include "io/raw/leash.h"
#include "io/raw/parts.h"

/* clang-format off */
#define FUNCTIONS(f) \
    f(libraw_init) f(libraw_close) f(libraw_open_buffer) f(libraw_unpack) f(libraw_COLOR) \
    f(libraw_dcraw_process) f(libraw_adjust_sizes_info_only) f(libraw_unpack_function_name) \
    f(libraw_set_dataerror_handler) f(libraw_set_progress_handler)
/* clang-format on */
CALO_LIBRARY(libraw, CALO_LIBRAW_R, "a raw file", FUNCTIONS);

enum {
    SILENT_ABOUT_MEMORY = 1, /* for libraw_init; LibRaw 0.21 always is, and has no name for it */
    UNCLIPPED = 1,           /* its highlight mode that scales no colour past 16 bits */
    BILINEAR = 0,            /* its quickest interpolation */
    FIRST_BAYER_FILTER = 1000,
    /* The bits of its `flip`. They apply to the stored picture, before it is transposed. */
    FLIP_ACROSS = 1,
    FLIP_DOWN = 2,
    FLIP_TRANSPOSE = 4,
};

typedef struct unpacking {
    calo_context *ctx;
    libraw_data_t *raw;
    void *reserve; /* never touched: it holds LibRaw's own memory against --max-memory */
    bool damaged;
} unpacking;

static void close_unpacking(void *object)
{
    unpacking *s = object;
    if (s->raw)
        libraw.libraw_close(s->raw);
    calo_release(s->reserve);
}

/* LibRaw would print this, and carry on with invented samples. */
static void note_damage(void *data, const char *file, int offset)
{
    (void)file, (void)offset;
    ((unpacking *)data)->damaged = true;
}

static int poll_cancellation(void *data, enum LibRaw_progress stage, int step, int steps)
{
    (void)stage, (void)step, (void)steps;
    return calo_cancel_pending(((unpacking *)data)->ctx);
}

static calo_status damaged(calo_context *ctx)
{
    return calo_fail(ctx, CALO_BAD_INPUT, "the raw file is damaged or cut short; copy it again");
}

static calo_status explain(const unpacking *s, int code)
{
    CALO_TRY(calo_check_cancelled(s->ctx));
    switch (code) {
    case LIBRAW_SUCCESS:
        return s->damaged ? damaged(s->ctx) : CALO_OK;
    case LIBRAW_UNSUFFICIENT_MEMORY:
        return calo_fail(s->ctx, CALO_SYSTEM_FAILURE, "out of memory in LibRaw");
    case LIBRAW_TOO_BIG:
        return calo_fail(s->ctx, CALO_BAD_INPUT, "the raw file is larger than LibRaw allows");
    case LIBRAW_FILE_UNSUPPORTED:
    case LIBRAW_NOT_IMPLEMENTED:
        return calo_fail(s->ctx, CALO_BAD_INPUT,
                         "the raw file is damaged, or of a kind that LibRaw " LIBRAW_VERSION_STR
                         " cannot read; if it is sound, convert it to a lossless DNG");
    default:
        return damaged(s->ctx);
    }
}

static calo_status load_libraw(calo_context *ctx)
{
    const calo_leash leash = calo_leash_on(ctx);
    const calo_status status = calo_library_load(ctx, &libraw.library);
    calo_leash_off(&leash);
    return status;
}

static calo_status run_step(const unpacking *s, int (*step)(libraw_data_t *raw))
{
    const calo_leash leash = calo_leash_on(s->ctx);
    const int code = step(s->raw);
    calo_leash_off(&leash);
    return explain(s, code);
}

static calo_status open_unpacking(calo_context *ctx, calo_bytes file, unpacking *s)
{
    CALO_TRY(load_libraw(ctx));
    *s = (unpacking){ctx, libraw.libraw_init(SILENT_ABOUT_MEMORY)};
    if (!s->raw)
        return explain(s, LIBRAW_UNSUFFICIENT_MEMORY);
    libraw.libraw_set_dataerror_handler(s->raw, note_damage, s);
    libraw.libraw_set_progress_handler(s->raw, poll_cancellation, s);
    s->raw->params.use_camera_wb = 1; /* which also admits a matrix that the file brings */
    s->raw->params.user_flip = 0;
    CALO_TRY(explain(s, libraw.libraw_open_buffer(s->raw, (void *)file.data, file.size)));
    return calo_check_size(ctx, s->raw->sizes.width, s->raw->sizes.height);
}

static calo_status reserve(unpacking *s, size_t bytes_per_pixel)
{
    const libraw_image_sizes_t *sizes = &s->raw->sizes;
    calo_release(s->reserve);
    s->reserve = calo_alloc(s->ctx, (size_t)sizes->raw_width * sizes->raw_height, bytes_per_pixel);
    return s->reserve ? CALO_OK : CALO_SYSTEM_FAILURE;
}

/* A few formats give degrees instead of bits. */
static int flip_of(const libraw_data_t *raw)
{
    const int flip = (raw->sizes.flip % 360 + 360) % 360;
    return flip == 90 ? 6 : flip == 180 ? 3 : flip == 270 ? 5 : flip & 7;
}

/* CALO_BAYER_UNKNOWN for all that LibRaw must interpolate: other mosaics, and Bayer ones that lie
 * diagonally, have oblong pixels, or need Phase One's corrections. */
static calo_bayer_pattern pattern_of(libraw_data_t *raw)
{
    if (!raw->rawdata.raw_image || raw->idata.filters < FIRST_BAYER_FILTER ||
        raw->idata.colors != 3 || raw->rawdata.ioparams.fuji_width ||
        raw->sizes.pixel_aspect != 1 ||
        strstr(libraw.libraw_unpack_function_name(raw), "phase_one"))
        return CALO_BAYER_UNKNOWN;
    calo_bayer_pattern pattern = CALO_BAYER_RGGB;
    for (; pattern < CALO_BAYER_UNKNOWN; pattern++) {
        bool fits = true;
        for (int site = 0; site < 16; site++) {
            int colour = libraw.libraw_COLOR(raw, site / 2, site % 2); /* 3 is the second green */
            fits &= (colour == 3 ? 1 : colour) == calo_raw_colour_at(pattern, site % 2, site / 2);
        }
        if (fits)
            break;
    }
    return pattern;
}

static calo_bayer_pattern once_upright(calo_bayer_pattern pattern, const calo_image *image,
                                       int flip)
{
    int column = ((int)pattern ^ (flip & FLIP_ACROSS ? image->width - 1 : 0)) & 1;
    int row = ((int)pattern / 2 ^ (flip & FLIP_DOWN ? image->height - 1 : 0)) & 1;
    return (calo_bayer_pattern)(flip & FLIP_TRANSPOSE ? row + 2 * column : column + 2 * row);
}

static bool are_multipliers(const float *values, int count)
{
    for (int c = 0; c < count; c++)
        if (!(values[c] > 1e-6f && values[c] < 1e9f))
            return false;
    return true;
}

static calo_sensor describe_colours(const libraw_data_t *raw)
{
    const libraw_colordata_t *colour = &raw->color;
    calo_sensor sensor = {raw->idata.colors, CALO_BAYER_UNKNOWN};
    const bool has_daylight = are_multipliers(colour->pre_mul, sensor.colours);
    const bool has_as_shot = are_multipliers(colour->cam_mul, sensor.colours);
    for (int c = 0; c < sensor.colours; c++) {
        sensor.daylight[c] = has_daylight ? colour->pre_mul[c] : 1;
        sensor.as_shot[c] = has_as_shot ? colour->cam_mul[c] : 0;
        if (has_as_shot && colour->as_shot_wb_applied) {
            sensor.daylight[c] /= sensor.as_shot[c];
            sensor.as_shot[c] = 1;
        }
        for (int row = 0; row < 3; row++)
            sensor.to_srgb[row][c] = sensor.colours == 1 ? 1 : colour->rgb_cam[row][c];
    }
    return sensor;
}

/* The samples are balanced first, as interpolation counts on grey being equal in every colour. */
static calo_status interpolate(unpacking *s, calo_sensor *sensor, calo_image **image)
{
    libraw_output_params_t *params = &s->raw->params;
    const float *balance = sensor->as_shot[0] > 0 ? sensor->as_shot : sensor->daylight;
    float most = 0;
    for (int c = 0; c < sensor->colours; c++)
        most = calo_maxf(most, balance[c]);
    float gains[4];
    for (int c = 0; c < 4; c++)
        params->user_mul[c] = gains[c] =
            balance[c < sensor->colours ? c : sensor->colours / 2] / most;
    params->use_camera_wb = 0;
    params->highlight = UNCLIPPED;
    params->adjust_maximum_thr = 0;
    params->output_color = 0;

    /* The unpacked samples, the picture, and a second one while it is stretched or turned. */
    const bool reshapes = s->raw->rawdata.ioparams.fuji_width || s->raw->sizes.pixel_aspect != 1;
    CALO_TRY(reserve(s, (s->raw->rawdata.raw_image ? 2 : 8) + (reshapes ? 24 : 8)));
    CALO_TRY(run_step(s, libraw.libraw_dcraw_process));
    CALO_TRY(calo_image_new(s->ctx, s->raw->sizes.width, s->raw->sizes.height, sensor->colours,
                            CALO_U16, image));
    return calo_raw_copy_pixels(s->ctx, s->raw, gains, *image, sensor);
}

/* The visible area of a Bayer mosaic, where LibRaw has put it. The picture keeps LibRaw open. */
static calo_status adopt_mosaic(unpacking *s, calo_image **image)
{
    const libraw_image_sizes_t *sizes = &s->raw->sizes;
    if (sizes->left_margin + sizes->width > sizes->raw_width ||
        sizes->top_margin + sizes->height > sizes->raw_height)
        return calo_fail(s->ctx, CALO_BAD_INPUT, "the raw file's margins are damaged");
    CALO_TRY(calo_image_describe(s->ctx, sizes->width, sizes->height, 1, CALO_U16, image));
    const size_t pitch = sizes->raw_pitch / sizeof(uint16_t);
    (*image)->pixels = s->raw->rawdata.raw_image + sizes->top_margin * pitch + sizes->left_margin;
    (*image)->stride = pitch * sizeof(uint16_t);
    (*image)->storage = calo_retain(s);
    return CALO_OK;
}

static calo_status unpack(unpacking *s, int flip, calo_image **image)
{
    libraw_data_t *raw = s->raw;
    CALO_TRY(reserve(s, raw->idata.filters || raw->idata.colors == 1 ? 2 : 8));
    CALO_TRY(run_step(s, libraw.libraw_unpack));
    calo_sensor sensor = describe_colours(raw);
    sensor.pattern = pattern_of(raw);
    if (sensor.pattern == CALO_BAYER_UNKNOWN) {
        CALO_TRY(interpolate(s, &sensor, image));
    } else {
        CALO_TRY(adopt_mosaic(s, image));
        CALO_TRY(calo_raw_level_mosaic(s->ctx, raw, *image, &sensor));
        sensor.pattern = once_upright(sensor.pattern, *image, flip);
    }
    return calo_blob_new(s->ctx, &sensor, sizeof sensor, &(*image)->meta.sensor);
}

static calo_status describe(unpacking *s, calo_image **image)
{
    const libraw_data_t *raw = s->raw;
    CALO_TRY(explain(s, libraw.libraw_adjust_sizes_info_only(s->raw)));
    return calo_image_describe(s->ctx, raw->sizes.iwidth, raw->sizes.iheight,
                               raw->idata.colors == 1 ? 1 : 3, CALO_U16, image);
}

calo_status calo_raw_decode(calo_context *ctx, calo_source *source,
                            const calo_load_options *options, calo_decoded *decoded)
{
    static const int orientations[] = {1, 2, 4, 3, 5, 8, 6, 7}; /* EXIF's, for each flip */
    calo_bytes file;
    CALO_TRY(calo_source_rest(ctx, source, &file));
    if (calo_raw_is_damaged(file))
        return damaged(ctx);
    CALO_SCOPED unpacking *s = calo_alloc_object(ctx, sizeof *s, close_unpacking);
    if (!s)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(open_unpacking(ctx, file, s));
    if (s->raw->idata.colors < 1 || s->raw->idata.colors == 2 || s->raw->idata.colors > 4)
        return explain(s, LIBRAW_FILE_UNSUPPORTED);

    if (options->preview > 0)
        s->raw->params.user_qual = BILINEAR;
    const int flip = flip_of(s->raw);
    decoded->orientation = orientations[flip];
    CALO_TRY(options->header_only ? describe(s, &decoded->image)
                                  : unpack(s, flip, &decoded->image));
    decoded->image->kind = CALO_DATA;
    return calo_raw_read_metadata(ctx, file, s->raw, &decoded->image->meta);
}
