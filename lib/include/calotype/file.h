/* Reading and writing pictures: files, streams and memory. */
#ifndef CALOTYPE_FILE_H
#define CALOTYPE_FILE_H

#include <calotype/image.h>

typedef enum calo_format {
    CALO_FORMAT_UNKNOWN,
    CALO_FORMAT_PNG,
    CALO_FORMAT_JPEG,
    CALO_FORMAT_TIFF,
    CALO_FORMAT_PIPE, /* the TIFF that travels between tools */
    CALO_FORMAT_PNM,  /* read: every kind; written: grey or colour, as the picture is */
    CALO_FORMAT_PGM,
    CALO_FORMAT_PPM,
    CALO_FORMAT_PAM,
    CALO_FORMAT_PFM,
    CALO_FORMAT_HDR,
    CALO_FORMAT_EXR,
    CALO_FORMAT_PFS,
    CALO_FORMAT_WEBP,
    CALO_FORMAT_BMP,
    CALO_FORMAT_DUMP, /* read only when the load options describe one */
    CALO_FORMAT_HEIC,
    CALO_FORMAT_AVIF,
    CALO_FORMAT_RAW, /* any camera's */
    CALO_FORMAT_COUNT,
} calo_format;

/* From a name or an extension without its dot, in any letter case: "jpeg", "JPG". */
CALO_API calo_format calo_format_named(const char *name);
CALO_API calo_format calo_format_of_path(const char *path);
CALO_API const char *calo_format_name(calo_format format);
CALO_API const char *calo_format_extension(calo_format format);
CALO_API bool calo_format_writable(calo_format format);

typedef enum calo_assume {
    CALO_ASSUME_NOTHING,
    CALO_ASSUME_SRGB,
    CALO_ASSUME_LINEAR,
    CALO_ASSUME_DATA, /* plain numbers: masks, depth, kernels */
} calo_assume;

/* A file of grey samples and nothing else, top row first. They are loaded unscaled, so 12 bits give
 * a 16-bit picture whose samples reach 4095. */
typedef struct calo_dump {
    int width, height;
    int bits; /* 8 in one byte; 9 to 16 at either end of two; 32 is float */
    bool big_endian;
} calo_dump;

/* Zero is the default of every field, and NULL stands for all the defaults. */
typedef struct calo_load_options {
    calo_assume assume; /* what the values mean, whatever the file says */
    uint32_t accept;    /* bit (1 << format) for each format that may be decoded; 0: all */
    calo_dump dump;     /* given a width, the file is this, whatever it looks like */
    bool gain_map;      /* apply an Ultra HDR JPEG's gain map, which gives radiance */
    /* Where the format makes it cheap, decode at a reduced size with at least this many pixels on
     * the longer side. 0: full size. */
    int preview;
    bool header_only; /* describe the picture, and leave its `pixels` NULL */
    calo_raw_form raw;
    const calo_space *raw_space; /* to develop raw files into; NULL: sRGB */
} calo_load_options;

/* Pictures are recognised by content and come out upright. */
CALO_API calo_status calo_load(calo_context *ctx, const char *path,
                               const calo_load_options *options, calo_image **image);
CALO_API calo_status calo_load_memory(calo_context *ctx, const void *data, size_t size,
                                      const calo_load_options *options, calo_image **image);

/* Loads several files side by side, on the context's threads: all of them, or none. */
CALO_API calo_status calo_load_all(calo_context *ctx, const char *const *paths, int count,
                                   const calo_load_options *options, calo_image **images);

/* Pictures from a descriptor, which need not be seekable and stays the caller's to close. Those of
 * any formats may follow one another. What a camera has put behind its JPEG is passed over, and
 * where that or a raw file's end could hide a picture, a notice says so. */
typedef struct calo_reader calo_reader;

CALO_API calo_status calo_reader_new(calo_context *ctx, int fd, const char *name,
                                     calo_reader **reader);
/* Sets *image to NULL after the last picture. A stream without any is an error. */
CALO_API calo_status calo_reader_next(calo_context *ctx, calo_reader *reader,
                                      const calo_load_options *options, calo_image **image);
/* The format of the picture that was read last. */
CALO_API calo_format calo_reader_format(const calo_reader *reader);
CALO_API void calo_reader_free(calo_reader *reader);

typedef enum calo_strip {
    CALO_STRIP_NOTHING,
    CALO_STRIP_PRIVATE, /* location, serial numbers and maker notes */
    CALO_STRIP_ALL,     /* all metadata and the profile; the pixels become sRGB */
} calo_strip;

/* Zero is the default of every field, and NULL stands for all the defaults. */
typedef struct calo_save_options {
    calo_format format;      /* by default, that of the path's extension */
    calo_type depth;         /* by default the picture's, or the nearest that the format has */
    int quality;             /* 1 to 100, for JPEG and WebP; 92 by default */
    size_t max_bytes;        /* lower the quality as little as brings the file under this size */
    const calo_space *space; /* convert to this */
    calo_strip strip;
    bool replace; /* an existing file may be replaced */
} calo_save_options;

/* The file appears whole or not at all. Radiance written as integers is tone mapped where it would
 * clip, and alpha that the format cannot hold is laid over white, each with a notice. */
CALO_API calo_status calo_save(calo_context *ctx, const calo_image *image, const char *path,
                               const calo_save_options *options);
CALO_API calo_status calo_save_fd(calo_context *ctx, const calo_image *image, int fd,
                                  const calo_save_options *options);
CALO_API calo_status calo_save_memory(calo_context *ctx, const calo_image *image,
                                      const calo_save_options *options, const calo_blob **file);

/* The picture that saving and then loading would give. The format is the pipe's by default, and
 * then the samples are shared rather than copied: between operations, this gives a program the
 * very results of a pipe of tools. */
CALO_API calo_status calo_relay(calo_context *ctx, const calo_image *image,
                                const calo_save_options *saving, calo_assume assume,
                                calo_image **relayed);

/* The sample type to ask of an operation on `input` whose result will be saved with `options`:
 * the narrowest that loses nothing on the way. */
CALO_API calo_type calo_type_for_saving(const calo_image *input, const calo_save_options *options);

/* Text files, such as exposure times and response curves. Loading drops a byte-order mark and
 * gives UTF-8; saving is as careful as calo_save. */
CALO_API calo_status calo_load_text(calo_context *ctx, const char *path, const calo_blob **text);
CALO_API calo_status calo_save_text(calo_context *ctx, const calo_blob *text, const char *path,
                                    bool replace);

/* Reads an ICC profile from a file. The caller ends with calo_space_release. */
CALO_API calo_status calo_load_space(calo_context *ctx, const char *path, calo_space *space);

#endif
