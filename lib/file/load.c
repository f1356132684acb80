/* Loading: recognise, decode, turn upright, and settle what the values mean. */
#include "file/load.h"

#include <string.h>
#include <unistd.h>

#include "core/space.h"
#include "core/tiles.h"
#include "file/input.h"
#include "file/raw.h"
#include "io/formats.h"
#include "io/metadata.h"
#include "io/seams.h"
#include "math/turn.h"

typedef struct request {
    const char *name; /* NULL for memory */
    const calo_load_options *options;
    calo_image **image;
    bool streamed;      /* so a name that travels with the picture says more than this one */
    bool in_set;        /* a raw file is left for the caller to develop, with the others */
    calo_format format; /* as found */
} request;

static bool is_accepted(calo_format format, uint32_t accept)
{
    uint32_t names = 1u << format;
    if (format == CALO_FORMAT_PGM || format == CALO_FORMAT_PPM || format == CALO_FORMAT_PAM)
        names |= 1u << CALO_FORMAT_PNM;
    if (format == CALO_FORMAT_PIPE)
        names |= 1u << CALO_FORMAT_TIFF;
    return accept == 0 || (accept & names);
}

static calo_status check_accepted(calo_context *ctx, calo_format format, uint32_t accept)
{
    if (is_accepted(format, accept))
        return CALO_OK;
    return calo_fail(ctx, CALO_BAD_INPUT, "its format is %s, which --accept does not list",
                     calo_format_name(format));
}

/* "Linear" speaks of the curve alone, so the file's primaries stay. */
static void apply_assumption(calo_image *image, calo_assume assume)
{
    if (assume == CALO_ASSUME_NOTHING)
        return;
    bool linear = assume == CALO_ASSUME_LINEAR;
    calo_space space = linear ? (calo_space){calo_curve_gamma(1), image->space.to_xyz}
                              : calo_space_named(CALO_SRGB);
    calo_image_set_space(image, &space);
    image->kind = assume == CALO_ASSUME_DATA          ? CALO_DATA
                  : linear && image->type == CALO_F32 ? CALO_RADIANCE
                                                      : CALO_DISPLAY;
    image->meta.assumed = true;
    image->meta.merged &= image->kind == CALO_RADIANCE;
}

calo_status calo_settle_decoded(calo_context *ctx, calo_decoded *decoded, calo_assume assume)
{
    CALO_TRY(calo_metadata_clean(ctx, decoded->image, &decoded->orientation));
    CALO_TRY(calo_turn_upright(ctx, &decoded->image, decoded->orientation));
    apply_assumption(decoded->image, assume);
    return CALO_OK;
}

static calo_status name_picture(calo_context *ctx, const request *wanted, calo_metadata *meta)
{
    if (!wanted->name || (wanted->streamed && meta->name))
        return CALO_OK;
    calo_blob_assign(&meta->name, NULL);
    return calo_blob_new(ctx, wanted->name, strlen(wanted->name), &meta->name);
}

static calo_status decode(calo_context *ctx, calo_source *source, request *wanted)
{
    const calo_load_options *options = wanted->options ? wanted->options : &(calo_load_options){0};
    if (options->dump.width)
        wanted->format = CALO_FORMAT_DUMP;
    else
        CALO_TRY(calo_format_sniff(ctx, source, &wanted->format));
    CALO_TRY(check_accepted(ctx, wanted->format, options->accept));

    CALO_SCOPED calo_decoded decoded = {0};
    CALO_TRY(calo_format_info_of(wanted->format)->decode(ctx, source, options, &decoded));
    CALO_TRY(name_picture(ctx, wanted, &decoded.image->meta));
    const bool is_raw = wanted->format == CALO_FORMAT_RAW;
    CALO_TRY(calo_settle_decoded(ctx, &decoded, is_raw ? CALO_ASSUME_NOTHING : options->assume));
    if (is_raw)
        calo_raw_prepare(decoded.image, options);
    if (is_raw && !wanted->in_set)
        CALO_TRY(calo_raw_develop_all(ctx, &decoded.image, 1, options));
    *wanted->image = CALO_TAKE(decoded.image);
    return CALO_OK;
}

static calo_status load(calo_context *ctx, calo_source *source, void *data)
{
    request *wanted = data;
    const char *subject = calo_set_subject(ctx, wanted->name);
    calo_status status = decode(ctx, source, wanted);
    calo_set_subject(ctx, subject);
    return status;
}

calo_status calo_load(calo_context *ctx, const char *path, const calo_load_options *options,
                      calo_image **image)
{
    *image = NULL;
    return calo_read_file(ctx, path, load, &(request){path, options, image});
}

calo_status calo_load_memory(calo_context *ctx, const void *data, size_t size,
                             const calo_load_options *options, calo_image **image)
{
    *image = NULL;
    CALO_SCOPED calo_source *source = NULL;
    CALO_TRY(calo_source_from_memory(ctx, (calo_bytes){size ? data : "", size}, &source));
    return load(ctx, source, &(request){NULL, options, image});
}

/* Several files at once. */

typedef struct file_set {
    const char *const *paths;
    const calo_load_options *options;
    calo_image **images;
} file_set;

static calo_status load_member(calo_context *ctx, int index, void *data)
{
    const file_set *set = data;
    request wanted = {set->paths[index], set->options, &set->images[index], .in_set = true};
    return calo_read_file(ctx, wanted.name, load, &wanted);
}

calo_status calo_load_all(calo_context *ctx, const char *const *paths, int count,
                          const calo_load_options *options, calo_image **images)
{
    for (int i = 0; i < count; i++)
        images[i] = NULL;
    file_set set = {paths, options, images};
    /* A file that would be left over, with the other threads idle, gets all of them. */
    int side_by_side = count - (count % calo_context_threads(ctx) == 1);
    calo_status status = calo_tasks(ctx, side_by_side, load_member, &set);
    if (status == CALO_OK && side_by_side < count)
        status = load_member(ctx, side_by_side, &set);
    if (status == CALO_OK)
        status =
            calo_raw_develop_all(ctx, images, count, options ? options : &(calo_load_options){0});
    for (int i = 0; i < count && status != CALO_OK; i++)
        calo_release(CALO_TAKE(images[i]));
    return status;
}

/* Streams of pictures. */

struct calo_reader {
    calo_source *source;
    calo_format format; /* unknown before the first picture */
    bool streamed;
    bool more_frames; /* behind a seam */
    bool has_doubted; /* one notice serves the whole stream */
    char name[];
};

static void destroy_reader(void *object)
{
    calo_release(((calo_reader *)object)->source);
}

calo_status calo_reader_new(calo_context *ctx, int fd, const char *name, calo_reader **reader)
{
    name = name ? name : "the stream";
    CALO_SCOPED calo_reader *made =
        calo_alloc_object(ctx, sizeof *made + strlen(name) + 1, destroy_reader);
    if (!made)
        return CALO_SYSTEM_FAILURE;
    memcpy(made->name, name, strlen(name) + 1);
    made->streamed = fd == STDIN_FILENO || lseek(fd, 0, SEEK_CUR) < 0;
    CALO_TRY(calo_blame(ctx, calo_source_from_fd(ctx, fd, &made->source), name));
    *reader = CALO_TAKE(made);
    return CALO_OK;
}

/* Whether another picture follows the last one, after any white space. */
static calo_status find_next(calo_context *ctx, calo_reader *reader, bool *found)
{
    *found = reader->more_frames || calo_format_info_of(reader->format)->chains;
    while (*found && !reader->more_frames) {
        calo_bytes next;
        CALO_TRY(calo_source_peek(ctx, reader->source, 1, &next));
        *found = next.size > 0;
        if (!*found || next.data[0] > ' ')
            break;
        CALO_TRY(calo_source_read(ctx, reader->source, NULL, 1));
    }
    return CALO_OK;
}

/* Looks as far ahead as it takes to find the next picture's end. Sets `frame` only if that is a
 * seam, with another picture behind it. */
static calo_status find_frame(calo_context *ctx, const calo_reader *reader, uint32_t accept,
                              calo_bytes *frame, bool *doubtful)
{
    calo_format format;
    CALO_TRY(calo_format_glance(ctx, reader->source, &format));
    const bool may_be_accepted =
        is_accepted(format, accept) ||
        (format == CALO_FORMAT_TIFF && is_accepted(CALO_FORMAT_RAW, accept));
    bool goes_on = may_be_accepted && !calo_format_info_of(format)->chains;
    for (size_t size = 32 << 10; goes_on; size *= 2) {
        calo_bytes ahead;
        CALO_TRY(calo_source_peek(ctx, reader->source, size, &ahead));
        const calo_seam seam = calo_find_seam(format, ahead, ahead.size < size);
        *frame = (calo_bytes){ahead.data, seam.at};
        *doubtful = seam.doubtful;
        goes_on = frame->size == 0 && ahead.size == size;
    }
    return CALO_OK;
}

static calo_status load_frame(calo_context *ctx, calo_source *source, calo_bytes frame,
                              request *wanted)
{
    CALO_SCOPED calo_source *alone = NULL;
    CALO_TRY(calo_source_from_memory(ctx, frame, &alone));
    CALO_TRY(load(ctx, alone, wanted));
    return calo_source_read(ctx, source, NULL, frame.size);
}

static void report_doubt(calo_context *ctx, const char *name, calo_format format)
{
    if (format == CALO_FORMAT_JPEG)
        calo_report(ctx, CALO_NOTICE,
                    "%s: took a JPEG that trails a photograph for its preview; if it is a picture "
                    "of its own, name the files instead",
                    name);
    else
        calo_report(ctx, CALO_NOTICE,
                    "%s: this %s file does not show where it ends, so a picture behind it could "
                    "be missed; if there are several, name the files instead",
                    name, calo_format_name(format));
}

static calo_status load_next(calo_context *ctx, calo_reader *reader, request *wanted)
{
    const calo_load_options *options = wanted->options ? wanted->options : &(calo_load_options){0};
    calo_bytes frame = {0};
    bool doubtful = false;
    if (!options->dump.width)
        CALO_TRY(find_frame(ctx, reader, options->accept, &frame, &doubtful));
    reader->more_frames = frame.size > 0;
    CALO_TRY(reader->more_frames ? load_frame(ctx, reader->source, frame, wanted)
                                 : load(ctx, reader->source, wanted));
    if (doubtful && reader->streamed && !reader->has_doubted)
        report_doubt(ctx, reader->name, wanted->format);
    reader->has_doubted |= doubtful;
    return CALO_OK;
}

calo_status calo_reader_next(calo_context *ctx, calo_reader *reader,
                             const calo_load_options *options, calo_image **image)
{
    *image = NULL;
    bool found = true;
    if (reader->format != CALO_FORMAT_UNKNOWN)
        CALO_TRY(calo_blame(ctx, find_next(ctx, reader, &found), reader->name));
    if (!found)
        return CALO_OK;
    request wanted = {reader->name, options, image, reader->streamed};
    CALO_TRY(calo_blame(ctx, load_next(ctx, reader, &wanted), reader->name));
    reader->format = wanted.format;
    return CALO_OK;
}

calo_format calo_reader_format(const calo_reader *reader)
{
    return reader->format;
}

void calo_reader_free(calo_reader *reader)
{
    calo_release(reader);
}
