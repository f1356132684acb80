/* Saving: check the options, conform the picture, and encode it, within a size if one is set. */
#include <math.h>

#include "core/numeric.h"
#include "file/conform.h"
#include "file/load.h"
#include "file/output.h"
#include "io/metadata.h"
#include "io/metadata/notes.h"
#include "io/pipe.h"

enum {
    DEFAULT_QUALITY = 92
};

typedef struct request {
    const calo_image *image;
    calo_save_options options; /* with the format and the quality filled in */
} request;

static calo_status check_format(calo_context *ctx, calo_format format)
{
    if (!calo_format_info_of(format)->name)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "no format is named; use an extension such as .png or .jpg, or --format");
    if (!calo_format_writable(format))
        return calo_fail(ctx, CALO_BAD_USAGE, "%s cannot be written; use PNG, JPEG or TIFF",
                         calo_format_name(format));
    return CALO_OK;
}

static calo_status make_request(calo_context *ctx, const calo_image *image, const char *path,
                                const calo_save_options *options, request *wanted)
{
    calo_save_options o = options ? *options : (calo_save_options){0};
    if (o.format == CALO_FORMAT_UNKNOWN && path)
        o.format = calo_format_of_path(path);
    o.quality = o.quality ? o.quality : DEFAULT_QUALITY;
    *wanted = (request){image, o};

    CALO_TRY(check_format(ctx, o.format));
    if (!image || !image->pixels)
        return calo_fail(ctx, CALO_BAD_USAGE, "the picture has no pixels");
    if (o.quality < 1 || o.quality > 100)
        return calo_fail(ctx, CALO_BAD_USAGE, "the quality is 1 to 100, not %d", o.quality);
    if ((unsigned)o.depth > CALO_F32)
        return calo_fail(ctx, CALO_BAD_USAGE, "the depth is 8, 16 or 32 bits");
    if (o.max_bytes && !calo_format_info_of(o.format)->lossy)
        return calo_fail(ctx, CALO_BAD_USAGE,
                         "%s has no quality to lower for --max-bytes; use JPEG or WebP",
                         calo_format_name(o.format));
    return CALO_OK;
}

/* The search for the best quality under a size. */

typedef struct trial {
    int quality;
    double size; /* 0: not tried */
} trial;

/* The logarithm of a file's size runs nearly straight against that of the quantiser's step, which
 * libjpeg derives from the quality like this. The 4 stands for the rounding to whole steps. */
static double fineness(int quality)
{
    return -log((quality < 50 ? 5000.0 / quality : 200 - 2 * quality) + 4);
}

/* The highest quality that should fit, by the line through the last two trials. */
static int predict_quality(trial last, trial before, double limit)
{
    double slope = 0.65; /* a first guess, for photographs as JPEG */
    if (before.size > 0 && before.size != last.size)
        slope = log(last.size / before.size) / (fineness(last.quality) - fineness(before.quality));
    double wanted = fineness(last.quality) + log(limit / last.size) / slope;
    int quality = 100;
    while (quality > 1 && fineness(quality) > wanted)
        quality--;
    return quality;
}

static calo_status encode_within(calo_context *ctx, calo_encoder *encode, const calo_image *image,
                                 calo_encoding_options options, size_t limit, calo_sink *sink)
{
    const int guided_trials = 7; /* after which the sizes evidently defy the model */
    CALO_SCOPED calo_sink *best = NULL;
    trial last = {0}, fits = {0}, too_large = {options.quality + 1};
    for (int trials = 1;; trials++) {
        CALO_SCOPED calo_sink *attempt = NULL;
        CALO_TRY(calo_sink_to_memory(ctx, &attempt));
        CALO_TRY(encode(ctx, image, &options, attempt));
        size_t size = calo_sink_bytes(attempt).size;
        calo_report(ctx, CALO_DETAIL, "quality %d: %zu bytes", options.quality, size);
        trial before = last;
        last = (trial){options.quality, (double)size};
        *(size <= limit ? &fits : &too_large) = last;
        if (size <= limit) {
            calo_release(best);
            best = CALO_TAKE(attempt);
        }
        if (too_large.quality == fits.quality + 1)
            break;
        int next = trials < guided_trials ? predict_quality(last, before, (double)limit)
                                          : (fits.quality + too_large.quality) / 2;
        options.quality = calo_clampi(next, fits.quality + 1, too_large.quality - 1);
    }
    if (!best)
        return calo_fail(ctx, CALO_BAD_INPUT,
                         "takes %.0f bytes even at quality 1, which is over %zu; make the picture "
                         "smaller, add --strip all, or raise --max-bytes",
                         too_large.size, limit);
    return calo_sink_write(ctx, sink, calo_sink_bytes(best).data, calo_sink_bytes(best).size);
}

static calo_status prepare(calo_context *ctx, const request *wanted, calo_image **image,
                           const calo_blob **profile)
{
    CALO_TRY(calo_conform(ctx, wanted->image, &wanted->options, image, profile));
    CALO_TRY(calo_metadata_prepare(ctx, *image, wanted->options.strip));
    return calo_notes_to_xmp(ctx, &(*image)->meta, wanted->options.format);
}

static calo_status save(calo_context *ctx, calo_sink *sink, const void *data)
{
    const request *wanted = data;
    const calo_save_options *options = &wanted->options;
    CALO_SCOPED calo_image *image = NULL;
    CALO_SCOPED const calo_blob *profile = NULL;
    CALO_TRY(prepare(ctx, wanted, &image, &profile));

    calo_encoder *encode = calo_format_info_of(options->format)->encode;
    calo_encoding_options encoding = {options->quality, profile, options->depth};
    if (options->max_bytes)
        return encode_within(ctx, encode, image, encoding, options->max_bytes, sink);
    return encode(ctx, image, &encoding, sink);
}

calo_status calo_save(calo_context *ctx, const calo_image *image, const char *path,
                      const calo_save_options *options)
{
    request wanted;
    CALO_TRY(calo_blame(ctx, make_request(ctx, image, path, options, &wanted), path));
    return calo_write_file(ctx, path, wanted.options.replace, save, &wanted);
}

calo_status calo_save_fd(calo_context *ctx, const calo_image *image, int fd,
                         const calo_save_options *options)
{
    request wanted;
    CALO_TRY(make_request(ctx, image, NULL, options, &wanted));
    return calo_write_fd(ctx, fd, save, &wanted);
}

calo_status calo_save_memory(calo_context *ctx, const calo_image *image,
                             const calo_save_options *options, const calo_blob **file)
{
    request wanted;
    CALO_SCOPED calo_sink *sink = NULL;
    CALO_TRY(make_request(ctx, image, NULL, options, &wanted));
    CALO_TRY(calo_sink_to_memory(ctx, &sink));
    CALO_TRY(save(ctx, sink, &wanted));
    return calo_blob_new(ctx, calo_sink_bytes(sink).data, calo_sink_bytes(sink).size, file);
}

static calo_status relay_by_pipe(calo_context *ctx, const request *wanted, calo_assume assume,
                                 calo_image **relayed)
{
    CALO_SCOPED calo_image *image = NULL;
    CALO_SCOPED const calo_blob *profile = NULL;
    CALO_SCOPED calo_decoded decoded = {0};
    CALO_TRY(prepare(ctx, wanted, &image, &profile));
    CALO_TRY(calo_pipe_pass(ctx, image, profile, &decoded));
    CALO_TRY(calo_settle_decoded(ctx, &decoded, assume));
    *relayed = CALO_TAKE(decoded.image);
    return CALO_OK;
}

calo_status calo_relay(calo_context *ctx, const calo_image *image, const calo_save_options *saving,
                       calo_assume assume, calo_image **relayed)
{
    *relayed = NULL;
    calo_save_options options = saving ? *saving : (calo_save_options){0};
    options.format = options.format ? options.format : CALO_FORMAT_PIPE;
    if (options.format == CALO_FORMAT_PIPE) {
        request wanted;
        CALO_TRY(make_request(ctx, image, NULL, &options, &wanted));
        return relay_by_pipe(ctx, &wanted, assume, relayed);
    }
    CALO_SCOPED const calo_blob *file = NULL;
    CALO_TRY(calo_save_memory(ctx, image, &options, &file));
    return calo_load_memory(ctx, file->data, file->size, &(calo_load_options){assume}, relayed);
}
