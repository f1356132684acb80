#include "io/tiff/handle.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

#include "io/config.h"
#include "io/ifd.h"
#include "io/library.h"

/* clang-format off */
#define FUNCTIONS(f) \
    f(TIFFClientOpenExt) f(TIFFClose) f(TIFFComputeStrip) f(TIFFComputeTile) f(TIFFGetField) \
    f(TIFFGetFieldDefaulted) f(TIFFIsCODECConfigured) f(TIFFIsTiled) f(TIFFOpenOptionsAlloc) \
    f(TIFFOpenOptionsFree) f(TIFFOpenOptionsSetErrorHandlerExtR) \
    f(TIFFOpenOptionsSetMaxSingleMemAlloc) f(TIFFOpenOptionsSetWarningHandlerExtR) \
    f(TIFFReadEncodedStrip) f(TIFFReadEncodedTile) f(TIFFRGBAImageBegin) f(TIFFRGBAImageEnd) \
    f(TIFFRGBAImageGet) f(TIFFSetField)
/* clang-format on */

CALO_LIBRARY(libtiff, CALO_LIBTIFF, "reading TIFF", FUNCTIONS);

struct calo_tiff_handle {
    TIFF *tiff;
    calo_bytes file;
    uint64_t position;
    calo_tiff_form form;
    /* Subsampled YCbCr outside JPEG is left to libtiff's renderer, which gives 8-bit RGBA. */
    bool rendered;
    TIFFRGBAImage renderer;
    char error[1024]; /* the first since it was cleared; as long as the renderer needs */
};

static tmsize_t read_bytes(thandle_t user, void *to, tmsize_t wanted)
{
    calo_tiff_handle *h = user;
    if (wanted <= 0 || h->position >= h->file.size)
        return 0;
    size_t left = h->file.size - h->position, size = (size_t)wanted < left ? (size_t)wanted : left;
    memcpy(to, h->file.data + h->position, size);
    h->position += size;
    return (tmsize_t)size;
}

static toff_t file_size(thandle_t user)
{
    return ((calo_tiff_handle *)user)->file.size;
}

static toff_t seek(thandle_t user, toff_t offset, int whence)
{
    calo_tiff_handle *h = user;
    h->position = offset + (whence == SEEK_SET   ? 0
                            : whence == SEEK_CUR ? h->position
                                                 : h->file.size);
    return h->position;
}

static int map(thandle_t user, void **base, toff_t *size)
{
    *base = (void *)((calo_tiff_handle *)user)->file.data;
    *size = file_size(user);
    return true;
}

static int close_nothing(thandle_t user)
{
    (void)user;
    return 0;
}

CALO_PRINTF(4, 0)
static int note_error(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list values)
{
    (void)tiff, (void)module;
    calo_tiff_handle *h = user;
    if (!h->error[0])
        vsnprintf(h->error, sizeof h->error, format, values);
    return true;
}

/* The JPEG and fax decoders only warn when their data runs out, and make up the rest. */
CALO_PRINTF(4, 0)
static int note_warning(TIFF *tiff, void *user, const char *module, const char *format,
                        va_list values)
{
    calo_tiff_handle *h = user;
    bool clear = !h->error[0];
    note_error(tiff, user, module, format, values);
    if (clear && !strcasestr(h->error, "premature end") && !strstr(h->error, "Premature EOF"))
        h->error[0] = 0;
    return true;
}

static calo_status damaged(calo_context *ctx, const calo_tiff_handle *h)
{
    return calo_fail(ctx, CALO_BAD_INPUT, "the TIFF file is damaged or cut short (%s)",
                     h->error[0] ? h->error : "too little data");
}

static void destroy(void *object)
{
    calo_tiff_handle *h = object;
    if (h->rendered)
        libtiff.TIFFRGBAImageEnd(&h->renderer);
    if (h->tiff)
        libtiff.TIFFClose(h->tiff);
}

/* Has libtiff undo the encodings of colour that belong to a compression. */
static calo_status choose_output(calo_context *ctx, calo_tiff_handle *h, int compression)
{
    calo_tiff_form *form = &h->form;
    bool ycbcr = form->photometric == PHOTOMETRIC_YCBCR;
    if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24) {
        libtiff.TIFFSetField(h->tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
        form->bits = 32;
        form->format = SAMPLEFORMAT_IEEEFP;
    } else if (ycbcr && form->samples == 1) {
        form->photometric = PHOTOMETRIC_MINISBLACK;
    } else if (ycbcr && compression == COMPRESSION_JPEG && !form->planar) {
        libtiff.TIFFSetField(h->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        form->photometric = PHOTOMETRIC_RGB;
    } else if (ycbcr) {
        h->rendered = libtiff.TIFFRGBAImageBegin(&h->renderer, h->tiff, true, h->error);
        if (!h->rendered)
            return calo_fail(ctx, CALO_BAD_INPUT, "this YCbCr TIFF is not supported (%s)",
                             h->error);
        h->renderer.req_orientation = h->renderer.orientation;
        *form = (calo_tiff_form){form->width,
                                 form->height,
                                 PHOTOMETRIC_RGB,
                                 SAMPLEFORMAT_UINT,
                                 8,
                                 4,

                                 .piece_width = form->width,
                                 .piece_height = form->piece_height};
    }
    return CALO_OK;
}

static calo_status read_form(calo_context *ctx, calo_tiff_handle *h)
{
    calo_tiff_form *form = &h->form;
    uint16_t planar, compression;
    libtiff.TIFFGetField(h->tiff, TIFFTAG_IMAGEWIDTH, &form->width);
    libtiff.TIFFGetField(h->tiff, TIFFTAG_IMAGELENGTH, &form->height);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_BITSPERSAMPLE, &form->bits);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_SAMPLESPERPIXEL, &form->samples);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_SAMPLEFORMAT, &form->format);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_INKSET, &form->ink_set);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_EXTRASAMPLES, &form->extra_count, &form->extras);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_PLANARCONFIG, &planar);
    libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_COMPRESSION, &compression);
    libtiff.TIFFGetField(h->tiff, TIFFTAG_COLORMAP, &form->palette[0], &form->palette[1],
                         &form->palette[2]);
    if (!libtiff.TIFFGetField(h->tiff, TIFFTAG_PHOTOMETRIC, &form->photometric))
        form->photometric = form->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    form->planar = planar == PLANARCONFIG_SEPARATE && form->samples > 1;
    if (libtiff.TIFFIsTiled(h->tiff)) {
        libtiff.TIFFGetField(h->tiff, TIFFTAG_TILEWIDTH, &form->piece_width);
        libtiff.TIFFGetField(h->tiff, TIFFTAG_TILELENGTH, &form->piece_height);
    } else {
        libtiff.TIFFGetFieldDefaulted(h->tiff, TIFFTAG_ROWSPERSTRIP, &form->piece_height);
        form->piece_width = form->width;
        form->piece_height = form->piece_height < form->height ? form->piece_height : form->height;
    }
    if (!libtiff.TIFFIsCODECConfigured(compression))
        return calo_fail(ctx, CALO_BAD_INPUT, "TIFF compression %d is not supported", compression);
    if (compression == COMPRESSION_JPEG && form->bits != 8)
        return calo_fail(ctx, CALO_BAD_INPUT, "%d-bit JPEG in TIFF is not supported", form->bits);
    return choose_output(ctx, h, compression);
}

calo_status calo_tiff_open(calo_context *ctx, calo_bytes file, calo_tiff_handle **handle)
{
    CALO_TRY(calo_library_load(ctx, &libtiff.library));
    CALO_SCOPED calo_tiff_handle *h = calo_alloc_object(ctx, sizeof *h, destroy);
    if (!h)
        return CALO_SYSTEM_FAILURE;
    h->file = file;
    TIFFOpenOptions *options = libtiff.TIFFOpenOptionsAlloc();
    if (!options)
        return calo_fail(ctx, CALO_SYSTEM_FAILURE, "out of memory while opening a TIFF file");
    libtiff.TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, h);
    libtiff.TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, h);
    libtiff.TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                                (tmsize_t)calo_context_settings(ctx)->max_memory);
    /* "O" looks up only the strips that this handle reads. Nothing is ever written. */
    h->tiff = libtiff.TIFFClientOpenExt("TIFF", "rO", h, read_bytes, read_bytes, seek,
                                        close_nothing, file_size, map, NULL, options);
    libtiff.TIFFOpenOptionsFree(options);
    if (!h->tiff)
        return damaged(ctx, h);
    CALO_TRY(read_form(ctx, h));
    *handle = CALO_TAKE(h);
    return CALO_OK;
}

const calo_tiff_form *calo_tiff_form_of(const calo_tiff_handle *handle)
{
    return &handle->form;
}

static bool render(calo_tiff_handle *h, int y, uint32_t *to, size_t count)
{
    h->renderer.row_offset = y;
    bool done = libtiff.TIFFRGBAImageGet(&h->renderer, to, h->form.width, count / h->form.width);
    for (size_t i = 0; CALO_HOST_BIG_ENDIAN && i < count; i++)
        to[i] = __builtin_bswap32(to[i]);
    return done;
}

calo_status calo_tiff_read_piece(calo_context *ctx, calo_tiff_handle *handle, int x, int y,
                                 int plane, void *to, size_t size)
{
    TIFF *tiff = handle->tiff;
    const tmsize_t wanted = (tmsize_t)size;
    bool done;
    handle->error[0] = 0;
    if (handle->rendered)
        done = render(handle, y, to, size / sizeof(uint32_t));
    else if (libtiff.TIFFIsTiled(tiff))
        done = libtiff.TIFFReadEncodedTile(tiff, libtiff.TIFFComputeTile(tiff, x, y, 0, plane), to,
                                           wanted) == wanted;
    else
        done = libtiff.TIFFReadEncodedStrip(tiff, libtiff.TIFFComputeStrip(tiff, y, plane), to,
                                            wanted) == wanted;
    return done && !handle->error[0] ? CALO_OK : damaged(ctx, handle);
}
