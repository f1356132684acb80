#include "io/heif.h"

#include <libheif/heif.h>
#include <pthread.h>
#include <string.h>

#include "core/space.h"
#include "io/bytes.h"
#include "io/config.h"
#include "io/library.h"
#include "io/metadata/exif.h"
#include "io/stored_colour.h"

/* clang-format off */
#define FUNCTIONS(f) \
    f(heif_context_alloc) f(heif_context_free) f(heif_context_get_primary_image_handle) \
    f(heif_context_read_from_memory_without_copy) f(heif_context_set_max_decoding_threads) \
    f(heif_decode_image) f(heif_image_get_bits_per_pixel_range) f(heif_image_get_height) \
    f(heif_image_get_plane_readonly) f(heif_image_get_width) f(heif_image_handle_get_height) \
    f(heif_image_handle_get_list_of_metadata_block_IDs) \
    f(heif_image_handle_get_luma_bits_per_pixel) f(heif_image_handle_get_metadata) \
    f(heif_image_handle_get_metadata_content_type) f(heif_image_handle_get_metadata_size) \
    f(heif_image_handle_get_nclx_color_profile) f(heif_image_handle_get_raw_color_profile) \
    f(heif_image_handle_get_raw_color_profile_size) f(heif_image_handle_get_width) \
    f(heif_image_handle_has_alpha_channel) f(heif_image_handle_is_premultiplied_alpha) \
    f(heif_image_handle_release) f(heif_image_release) f(heif_init) f(heif_nclx_color_profile_free)
/* clang-format on */

CALO_LIBRARY(libheif, CALO_LIBHEIF, "reading HEIC and AVIF", FUNCTIONS);

/* All that libheif allocates while reading. */
typedef struct reader {
    struct heif_context *file;
    struct heif_image_handle *primary;
    struct heif_color_profile_nclx *codes; /* of the colour space, as in ITU-T H.273 */
    struct heif_image *decoded;
} reader;

static void destroy_reader(reader *r)
{
    if (r->decoded)
        libheif.heif_image_release(r->decoded);
    if (r->codes)
        libheif.heif_nclx_color_profile_free(r->codes);
    if (r->primary)
        libheif.heif_image_handle_release(r->primary);
    if (r->file)
        libheif.heif_context_free(r->file);
}

static calo_status check(calo_context *ctx, struct heif_error error)
{
    if (error.code == heif_error_Ok)
        return CALO_OK;
    const char *cause = error.code == heif_error_Unsupported_feature
                            ? "needs a decoder or a feature that libheif lacks"
                            : "is damaged or cut short";
    return calo_fail(ctx, CALO_BAD_INPUT, "the HEIF file %s (%s)", cause, error.message);
}

static void start_libheif(void)
{
    libheif.heif_init(NULL);
}

static calo_status open_file(calo_context *ctx, calo_bytes bytes, reader *r)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CALO_TRY(calo_library_load(ctx, &libheif.library));
    pthread_once(&once, start_libheif);
    r->file = libheif.heif_context_alloc();
    if (!r->file)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory in libheif");
    libheif.heif_context_set_max_decoding_threads(r->file, calo_context_threads(ctx));
    CALO_TRY(check(ctx, libheif.heif_context_read_from_memory_without_copy(r->file, bytes.data,
                                                                           bytes.size, NULL)));
    CALO_TRY(check(ctx, libheif.heif_context_get_primary_image_handle(r->file, &r->primary)));
    libheif.heif_image_handle_get_nclx_color_profile(r->primary, &r->codes); /* or there are none */
    return CALO_OK;
}

/* A profile overrules the codes, which then only say how to get RGB from YCbCr. */
static calo_status read_space(calo_context *ctx, const reader *r, calo_image *image)
{
    const struct heif_color_profile_nclx *codes = r->codes;
    if (codes) {
        const calo_chromaticities xy = {
            {codes->color_primary_red_x, codes->color_primary_red_y},
            {codes->color_primary_green_x, codes->color_primary_green_y},
            {codes->color_primary_blue_x, codes->color_primary_blue_y},
            {codes->color_primary_white_x, codes->color_primary_white_y}};
        CALO_TRY(calo_coded_curve(ctx, codes->transfer_characteristics, &image->space.curve));
        if (codes->color_primaries != heif_color_primaries_unspecified)
            calo_space_from_chromaticities(&xy, image->space.curve, &image->space);
    }
    size_t size = libheif.heif_image_handle_get_raw_color_profile_size(r->primary);
    if (size == 0)
        return CALO_OK;
    CALO_SCOPED uint8_t *profile = calo_alloc(ctx, 1, size);
    if (!profile)
        return CALO_SYSTEM_FAILURE;
    CALO_TRY(check(ctx, libheif.heif_image_handle_get_raw_color_profile(r->primary, profile)));
    return calo_attach_profile(ctx, image, (calo_bytes){profile, size});
}

/* The first item of metadata of a type and a media type, or NULL. */
static calo_status read_item(calo_context *ctx, const reader *r, const char *type,
                             const char *media, const calo_blob **blob)
{
    heif_item_id ids[16];
    int count = libheif.heif_image_handle_get_list_of_metadata_block_IDs(r->primary, type, ids,
                                                                         CALO_COUNT(ids));
    for (int i = 0; i < count; i++) {
        const char *its = libheif.heif_image_handle_get_metadata_content_type(r->primary, ids[i]);
        size_t size = libheif.heif_image_handle_get_metadata_size(r->primary, ids[i]);
        if (size == 0 || (media && strcmp(its, media) != 0))
            continue;
        calo_blob *made;
        uint8_t *bytes;
        CALO_TRY(calo_blob_reserve(ctx, size, &made, &bytes));
        *blob = made;
        return check(ctx, libheif.heif_image_handle_get_metadata(r->primary, ids[i], bytes));
    }
    return CALO_OK;
}

static calo_status read_metadata(calo_context *ctx, const reader *r, calo_metadata *meta)
{
    CALO_SCOPED const calo_blob *item = NULL;
    CALO_TRY(read_item(ctx, r, "mime", "application/rdf+xml", &meta->xmp));
    CALO_TRY(read_item(ctx, r, "Exif", NULL, &item));
    if (!item || item->size < 4)
        return CALO_OK;
    size_t header = 4 + (size_t)calo_get_be32(item->data);
    return calo_exif_blob(ctx, calo_bytes_after(calo_blob_bytes(item), header), &meta->exif);
}

/* Stretches samples of 9 to 16 bits over 16, by repeating their top bits. */
static void widen_row(uint16_t *row, size_t count, int bits)
{
    for (size_t i = 0; i < count; i++)
        row[i] = (uint16_t)(row[i] << (16 - bits) | row[i] >> (2 * bits - 16));
}

static enum heif_chroma interleaving(const calo_image *image)
{
    if (image->type == CALO_U8)
        return calo_has_alpha(image) ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    if (CALO_HOST_BIG_ENDIAN)
        return calo_has_alpha(image) ? heif_chroma_interleaved_RRGGBBAA_BE
                                     : heif_chroma_interleaved_RRGGBB_BE;
    return calo_has_alpha(image) ? heif_chroma_interleaved_RRGGBBAA_LE
                                 : heif_chroma_interleaved_RRGGBB_LE;
}

static calo_status read_pixels(calo_context *ctx, reader *r, calo_image *image)
{
    const enum heif_channel all = heif_channel_interleaved;
    CALO_TRY(check(ctx, libheif.heif_decode_image(r->primary, &r->decoded, heif_colorspace_RGB,
                                                  interleaving(image), NULL)));
    int stride, bits = libheif.heif_image_get_bits_per_pixel_range(r->decoded, all);
    const uint8_t *samples = libheif.heif_image_get_plane_readonly(r->decoded, all, &stride);
    if (!samples || libheif.heif_image_get_width(r->decoded, all) < image->width ||
        libheif.heif_image_get_height(r->decoded, all) < image->height || bits > 16 ||
        (bits > 8) != (image->type == CALO_U16))
        return calo_fail(ctx, CALO_BAD_INPUT, "the HEIF file's picture is not as its header says");
    CALO_TRY(calo_image_allocate(ctx, image));
    for (int y = 0; y < image->height; y++) {
        void *row = memcpy(calo_image_row(image, y), samples + (size_t)y * stride, image->stride);
        if (bits > 8)
            widen_row(row, image->stride / 2, bits);
    }
    if (calo_has_alpha(image) && libheif.heif_image_handle_is_premultiplied_alpha(r->primary))
        return CALO_DISPATCH(calo_unassociate_alpha)(ctx, image);
    return CALO_OK;
}

calo_status calo_heif_decode(calo_context *ctx, calo_source *source,
                             const calo_load_options *options, calo_decoded *decoded)
{
    calo_bytes bytes;
    CALO_TRY(calo_source_rest(ctx, source, &bytes));
    __attribute__((cleanup(destroy_reader))) reader r = {0};
    CALO_TRY(open_file(ctx, bytes, &r));
    CALO_TRY(calo_image_describe(
        ctx, libheif.heif_image_handle_get_width(r.primary),
        libheif.heif_image_handle_get_height(r.primary),
        libheif.heif_image_handle_has_alpha_channel(r.primary) ? 4 : 3,
        libheif.heif_image_handle_get_luma_bits_per_pixel(r.primary) > 8 ? CALO_U16 : CALO_U8,
        &decoded->image));
    decoded->orientation = 1; /* libheif turns the picture, and its EXIF only repeats how */
    CALO_TRY(read_space(ctx, &r, decoded->image));
    CALO_TRY(read_metadata(ctx, &r, &decoded->image->meta));
    return options->header_only ? CALO_OK : read_pixels(ctx, &r, decoded->image);
}
